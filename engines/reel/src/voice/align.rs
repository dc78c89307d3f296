//! Finds when each word is spoken, from its phonemes and the audio alone, so that it serves any voice.
//!
//! Every phoneme has an expected length and a broad acoustic class. The search stretches that sequence
//! over the audio so that pauses fall on silence, vowels on loud frames and fricatives on noisy ones.

use super::phones::Phone;
use super::sound::Sound;

/// Analysis frames a second.
const RATE: f64 = 100.0;
/// How far, in frames, the search may stray from an even pace.
const BAND: usize = 250;
/// The longest pause between two words, in frames.
const LONGEST_PAUSE: usize = 200;

/// When a word is heard, in seconds.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

/// What is known about a word before listening.
#[derive(Debug, Clone)]
pub struct Expected {
    pub phones: Vec<Phone>,
    pub ends_phrase: bool,
}

/// The words at an even pace, with a breath after each phrase.
pub fn paced(words: &[Expected]) -> Vec<Span> {
    let mut clock = 0.0;
    let span = |word: &Expected| {
        let start = clock;
        let end = start + word.phones.iter().map(|phone| phone.seconds()).sum::<f64>().max(0.12);
        clock = end + if word.ends_phrase { 0.2 } else { 0.0 };
        Span { start, end }
    };
    words.iter().map(span).collect()
}

/// One span for each word, in order and within the sound.
pub fn align(words: &[Expected], sound: &Sound) -> Vec<Span> {
    search(words, &Costs::of(sound)).unwrap_or_else(|| {
        // The audio cannot hold these phonemes (a voice that skips a script, say): spread the words evenly.
        let spans = paced(words);
        let scale = sound.seconds() / spans.last().map_or(1.0, |last| last.end);
        spans.iter().map(|span| Span { start: span.start * scale, end: span.end * scale }).collect()
    })
}

/// One stretch of the audio to be placed.
#[derive(Clone, Copy)]
enum Step {
    Phone(Phone),
    /// The gap after a word, usually empty.
    Gap {
        expected: bool,
    },
}

fn search(words: &[Expected], costs: &Costs) -> Option<Vec<Span>> {
    let steps: Vec<Step> = words
        .iter()
        .flat_map(|word| {
            word.phones
                .iter()
                .map(|p| Step::Phone(*p))
                .chain([Step::Gap { expected: word.ends_phrase }])
        })
        .collect();
    let total: f64 = words.iter().flat_map(|word| &word.phones).map(|phone| phone.seconds()).sum();
    let frames = costs.frames;
    if total == 0.0 || steps.len().saturating_mul(frames) > 50_000_000 {
        return None;
    }
    let tempo = costs.sounding as f64 / total;

    // `best[t]` is the least cost of ending the steps so far at frame `t`.
    let mut best = vec![f32::INFINITY; frames + 1];
    best[0] = 0.0;
    let mut lengths = Vec::with_capacity(steps.len());
    let mut elapsed = 0.0;
    for step in &steps {
        let (fit, priors) = match *step {
            Step::Phone(phone) => {
                elapsed += phone.seconds();
                (&costs.phones[phone as usize], length_costs(phone.seconds() * tempo))
            }
            Step::Gap { expected } => (&costs.silence, gap_costs(expected)),
        };
        let centre = (elapsed / total * frames as f64) as usize;
        let mut next = vec![f32::INFINITY; frames + 1];
        let mut chosen = vec![0u8; frames + 1];
        for end in centre.saturating_sub(BAND)..=frames.min(centre + BAND) {
            for (length, prior) in priors.iter().enumerate().take(end + 1) {
                let cost = best[end - length] + prior + fit[end] - fit[end - length];
                if cost < next[end] {
                    (next[end], chosen[end]) = (cost, length as u8);
                }
            }
        }
        best = next;
        lengths.push(chosen);
    }
    if !best[frames].is_finite() {
        return None;
    }

    let mut at = frames;
    let mut back = |count: usize| {
        for chosen in lengths.drain(lengths.len() - count..).rev() {
            at -= usize::from(chosen[at]);
        }
        at as f64 / RATE
    };
    let mut spans: Vec<Span> = words
        .iter()
        .rev()
        .map(|word| Span { end: back(1), start: back(word.phones.len()) })
        .collect();
    spans.reverse();
    Some(spans)
}

/// The cost of each length, in frames, for a phoneme expected to last `usual`.
fn length_costs(usual: f64) -> Vec<f32> {
    let longest = ((usual * 3.0) as usize).clamp(4, 60);
    (0..=longest)
        .map(|length| (4.0 * ((length as f64 + 1.0) / (usual + 1.0)).ln().powi(2)) as f32)
        .collect()
}

fn gap_costs(expected: bool) -> Vec<f32> {
    let (none, some, longest) = if expected { (2.0, 0.0, LONGEST_PAUSE) } else { (0.0, 4.0, 40) };
    (0..=longest)
        .map(|length| if length == 0 || (expected && length < 5) { none } else { some })
        .collect()
}

/// For each class, the running sum of how badly each frame fits it.
struct Costs {
    frames: usize,
    /// Frames that are not part of a pause.
    sounding: usize,
    phones: [Vec<f32>; 5],
    silence: Vec<f32>,
}

impl Costs {
    fn of(sound: &Sound) -> Self {
        let frames = (sound.seconds() * RATE) as usize;
        let edge =
            |frame: usize| (frame * sound.rate as usize / RATE as usize).min(sound.samples.len());
        let measures: Vec<(f32, f32)> = (0..frames)
            .map(|n| measure(&sound.samples[edge(n)..edge(n + 1)], sound.rate))
            .collect();
        let mut levels: Vec<f32> = measures.iter().map(|(level, _)| *level).collect();
        levels.sort_by(f32::total_cmp);
        let loud = levels.get(frames * 9 / 10).copied().unwrap_or(0.0);

        let ramp = |value: f32, from: f32, to: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
        let mut costs = Self {
            frames,
            sounding: 0,
            phones: std::array::from_fn(|_| vec![0.0]),
            silence: vec![0.0],
        };
        let mut quiet_run = 0;
        for (level, pitch) in measures {
            let below = loud - level;
            let (quiet, noisy) = (ramp(below, 22.0, 38.0), ramp(pitch, 1500.0, 3000.0));
            let vowel = ramp(below, 5.0, 20.0) + noisy + quiet;
            let hum = 0.2 + ramp(below, 12.0, 28.0) + noisy + quiet;
            let hiss = 0.8 * (1.0 - noisy) + 0.5 * quiet;
            let stop = 0.25 + 0.8 * ramp(below, 16.0, 3.0);
            for (sums, cost) in costs.phones.iter_mut().chain([&mut costs.silence]).zip([
                vowel,
                vowel,
                hum,
                hiss,
                stop,
                0.1 + 2.0 * (1.0 - quiet),
            ]) {
                sums.push(sums.last().copied().unwrap_or(0.0) + cost);
            }
            quiet_run = if quiet > 0.9 { quiet_run + 1 } else { 0 };
            costs.sounding += usize::from(quiet_run < 7);
        }
        costs
    }
}

/// A frame's level in decibels, and the frequency in hertz round which its energy lies.
fn measure(samples: &[f32], rate: u32) -> (f32, f32) {
    let energy = samples.iter().map(|sample| sample * sample).sum::<f32>() + 1e-9;
    let change: f32 = samples.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    (10.0 * energy.log10(), (change / energy).sqrt() * rate as f32 / std::f32::consts::TAU)
}

#[cfg(test)]
mod tests {
    use super::Phone::{Hiss, Long};
    use super::*;

    fn words(phrase_ends: &[bool]) -> Vec<Expected> {
        phrase_ends
            .iter()
            .map(|ends| Expected { phones: vec![Hiss, Long], ends_phrase: *ends })
            .collect()
    }

    #[test]
    fn words_of_equal_spelling_follow_uneven_speech() {
        // Each word is a hiss, then a vowel of this many seconds, then this much silence.
        let spoken = [(0.08, 0.0), (0.3, 0.6), (0.1, 0.0), (0.28, 0.0), (0.09, 0.0)];
        let mut sound = Sound::silence(16000, 0.0);
        let mut starts = Vec::new();
        for (vowel, pause) in spoken {
            starts.push(sound.seconds());
            for (seconds, level, step) in [(0.1, 0.2, 2.5), (vowel, 0.6, 0.1), (pause, 0.0, 0.0)] {
                sound.samples.extend(
                    (0..(seconds * 16000.0) as usize).map(|n| level * (n as f32 * step).sin()),
                );
            }
        }
        let spans = align(&words(&[false, true, false, false, true]), &sound);
        for (span, start) in spans.iter().zip(starts) {
            assert!((span.start - start).abs() < 0.025, "{span:?} should start at {start}");
        }
    }

    #[test]
    fn audio_that_cannot_fit_the_words_still_gives_ordered_spans() {
        for seconds in [0.0, 0.02, 30.0] {
            let spans = align(&words(&[false; 4]), &Sound::silence(8000, seconds));
            assert_eq!(spans.len(), 4);
            assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start + 1e-9));
            assert!(spans[3].end <= seconds + 1e-9);
        }
    }
}
