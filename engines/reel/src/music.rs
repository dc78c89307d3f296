//! The owner's music under the voice: looped, faded, and ducked while anything is said.

use std::path::{Path, PathBuf};

use substrate::{Error, ErrorKind, Result, View, files};

use crate::voice::{Sound, Span};

const EXTENSIONS: [&str; 9] = ["aac", "aif", "aiff", "flac", "m4a", "mp3", "ogg", "opus", "wav"];
const HINT: &str = "set `music` to an audio file or a folder of them, or remove the key";
const RATE: u32 = 48_000;
/// How far the music is below the voice, in loudness units: while it speaks, and while it does not.
const DUCKED: f32 = 17.0;
const OPEN: f32 = 7.0;
/// In seconds.
const FADE_IN: f64 = 0.3;
const FADE_OUT: f64 = 1.5;
const CROSSFADE: f64 = 1.0;
/// The music sinks over this long before a word and rises as slowly after one, so it stays down in a short pause.
const SWELL: f64 = 0.6;

/// The track for a reel. From a folder, the slug picks it, so that a reel keeps its track.
pub fn choose(music: &Path, slug: &str) -> Result<PathBuf> {
    let unreadable = |cause| Error::io("read", music, cause).context("`music`").hint(HINT);
    if music.metadata().map_err(unreadable)?.is_file() {
        return Ok(music.to_owned());
    }
    let is_track = |path: &PathBuf| {
        let is_hidden =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let has = |extension: &&str| {
            path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
        };
        path.is_file() && !is_hidden && EXTENSIONS.iter().any(has)
    };
    let tracks = std::fs::read_dir(music)
        .map_err(unreadable)?
        .flatten()
        .map(|entry| entry.path())
        .filter(is_track);
    let lot = |path: &PathBuf| files::digest(format!("{slug}/{:?}", path.file_name()));
    tracks.min_by_key(lot).ok_or_else(|| {
        Error::attention(format!(
            "the folder {} has no music ({})",
            music.display(),
            EXTENSIONS.join(", ")
        ))
        .hint(HINT)
    })
}

/// The first `seconds` of a track, without the silence at its ends. A fault is the owner's to mend, not a paper's.
pub fn read(cx: &View, track: &Path, seconds: f64) -> Result<Sound> {
    let unusable = |error: Error| {
        error
            .context(format!("cannot use the music {}", track.display()))
            .with_kind(ErrorKind::Attention)
            .hint(HINT)
    };
    let ffmpeg = cx
        .program("ffmpeg")
        .args(["-v", "error", "-nostdin", "-protocol_whitelist", "file", "-i"])
        .arg(track);
    let output = format!(
        "-vn -af silenceremove=start_periods=1:start_threshold=-60dB -t {seconds} -ac 2 -ar {RATE} -f s16le pipe:1"
    );
    let mut music =
        Sound::from_pcm(RATE, 2, &ffmpeg.args(output.split(' ')).run().map_err(unusable)?);
    music.trim();
    match music.loudness() {
        Some(_) => Ok(music),
        None => Err(unusable(Error::attention("it is silent, or shorter than half a second"))),
    }
}

/// `voice` in stereo with the track under it, at the loudness of a finished reel. `spoken` is when it speaks.
pub fn mix(cx: &View, track: &Path, voice: &Sound, spoken: &[Span]) -> Result<Sound> {
    let music = read(cx, track, voice.seconds() + 2.0 * CROSSFADE)?;
    let arguments = format!(
        "-v error -f s16le -ar {} -ac 1 -i pipe:0 -ac 2 -ar {RATE} -f s16le pipe:1",
        voice.rate
    );
    let resampled = cx.program("ffmpeg").args(arguments.split(' ')).stdin(voice.to_pcm()).run()?;
    let mut mixed = Sound::from_pcm(RATE, 2, &resampled);
    mixed.resize(voice.seconds());
    lay_under(&mut mixed, &music, spoken);
    Ok(mixed)
}

fn lay_under(voice: &mut Sound, music: &Sound, spoken: &[Span]) {
    // Over a silent voice there is nothing to make room for.
    let level = voice.loudness().zip(music.loudness()).map(|(voice, music)| (voice - music) as f32);
    let (rate, length) = (f64::from(voice.rate), voice.seconds());
    let gain = |at: f64| {
        let away =
            spoken.iter().map(|span| (span.start - at).max(at - span.end)).fold(SWELL, f64::min);
        let open = (away / SWELL).clamp(0.0, 1.0) as f32;
        let decibels = level.map_or(0.0, |level| {
            level - DUCKED + (DUCKED - OPEN) * open * open * (3.0 - 2.0 * open)
        });
        10f32.powf(decibels / 20.0)
            * (at / FADE_IN).min((length - at) / FADE_OUT).clamp(0.0, 1.0) as f32
    };
    let frames = music.samples.as_chunks::<2>().0;
    let overlap = ((CROSSFADE * rate) as usize).min(frames.len() / 4);
    let period = frames.len() - overlap;
    let mut now = 0.0;
    for (n, frame) in voice.samples.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        if n % 32 == 0 {
            now = gain(n as f64 / rate);
        }
        // The track's end fades into its start at even power.
        let at = n % period;
        let seam = (n >= period && at < overlap)
            .then(|| (at as f32 / overlap as f32 * std::f32::consts::FRAC_PI_2).sin_cos());
        for (channel, sample) in frame.iter_mut().enumerate() {
            let start = frames[at][channel];
            *sample += now
                * seam.map_or(start, |(rising, falling)| {
                    start * rising + frames[period + at][channel] * falling
                });
        }
    }
    voice.normalise();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_track_lasts_the_reel_under_the_voice_and_fades_out() {
        // The voice is on the left and the music on the right, so that each can be measured.
        let tone = |seconds: f64, channel: usize, sounds: fn(f64) -> bool| {
            let sample = |n: usize| {
                if n % 2 == channel && sounds(n as f64 / 16_000.0) {
                    (n as f32 * 0.3).sin() * 0.3
                } else {
                    0.0
                }
            };
            Sound {
                rate: 8000,
                channels: 2,
                samples: (0..(seconds * 16_000.0) as usize).map(sample).collect(),
            }
        };
        let mut mixed = tone(12.0, 0, |at| at < 6.0);
        lay_under(&mut mixed, &tone(2.0, 1, |_| true), &[Span { start: 0.0, end: 6.0 }]);
        let decibels = |at: f64, channel: usize| {
            let samples =
                mixed.samples[(at * 16_000.0) as usize + channel..].iter().step_by(2).take(400);
            10.0 * samples.map(|sample| sample * sample).sum::<f32>().log10()
        };
        let voice = decibels(2.5, 0);
        assert!((voice - decibels(2.5, 1) - DUCKED).abs() < 1.0);
        assert!((voice - decibels(8.5, 1) - OPEN).abs() < 1.0);
        assert!(decibels(11.9, 1) < decibels(8.5, 1) - 20.0);
        assert!((mixed.loudness().unwrap() + 14.0).abs() < 0.3);
    }
}
