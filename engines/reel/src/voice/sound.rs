//! Audio in memory: reading and writing WAV, trimming, and loudness.

use ebur128::{EbuR128, Mode};

/// The integrated loudness of a finished reel.
const TARGET_LUFS: f64 = -14.0;
/// The highest sample, −2 dBFS, which leaves room for resampling and AAC to overshoot.
const CEILING: f32 = 0.79;

/// Samples between −1 and 1.
#[derive(Debug, Clone)]
pub struct Sound {
    pub rate: u32,
    /// 1, or 2 with the samples interleaved.
    pub channels: usize,
    pub samples: Vec<f32>,
}

impl Sound {
    pub fn silence(rate: u32, seconds: f64) -> Self {
        Self { rate, channels: 1, samples: vec![0.0; (seconds * f64::from(rate)).round() as usize] }
    }

    pub fn seconds(&self) -> f64 {
        (self.samples.len() / self.channels) as f64 / f64::from(self.rate)
    }

    /// Cuts it to this length, or fills it up with silence.
    pub fn resize(&mut self, seconds: f64) {
        self.samples.resize((seconds * f64::from(self.rate)).round() as usize * self.channels, 0.0);
    }

    pub fn is_silent(&self) -> bool {
        self.samples.iter().all(|sample| *sample == 0.0)
    }

    /// Reads headerless little-endian 16-bit samples.
    pub fn from_pcm(rate: u32, channels: usize, bytes: &[u8]) -> Self {
        let samples =
            bytes.as_chunks().0.iter().map(|pair| f32::from(i16::from_le_bytes(*pair)) / 32768.0);
        Self { rate, channels, samples: samples.collect() }
    }

    /// Reads 16-bit or float WAV. A program that streams cannot know its length, so one too long is accepted.
    pub fn from_wav(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes.strip_prefix(b"RIFF")?.get(4..)?.strip_prefix(b"WAVE")?;
        let mut format: &[u8] = &[];
        let data = loop {
            let length = u32::from_le_bytes(rest.get(4..8)?.try_into().ok()?) as usize;
            let body = &rest[8..];
            match &rest[..4] {
                b"data" => {
                    break body.get(..length).filter(|data| !data.is_empty()).unwrap_or(body);
                }
                b"fmt " => format = body.get(..length)?,
                _ => {}
            }
            rest = body.get(length + length % 2..)?;
        };
        let field = |at: usize| Some(u16::from_le_bytes(format.get(at..at + 2)?.try_into().ok()?));
        let rate = u32::from_le_bytes(format.get(4..8)?.try_into().ok()?);
        let encoding = field(0).filter(|tag| *tag != 0xFFFE).or_else(|| field(24))?;
        let interleaved: Vec<f32> = match (encoding, field(14)?) {
            (1, 16) => Self::from_pcm(rate, 1, data).samples,
            (3, 32) => data.as_chunks().0.iter().map(|b| f32::from_le_bytes(*b)).collect(),
            _ => return None,
        };
        let channels = usize::from(field(2)?);
        let usable = channels > 0
            && (8000..=192_000).contains(&rate)
            && interleaved.iter().all(|s| s.is_finite());
        usable.then(|| {
            let mix = |frame: &[f32]| frame.iter().sum::<f32>() / channels as f32;
            Self {
                rate,
                channels: 1,
                samples: interleaved.chunks_exact(channels).map(mix).collect(),
            }
        })
    }

    /// Headerless little-endian 16-bit samples.
    pub fn to_pcm(&self) -> Vec<u8> {
        self.samples.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect()
    }

    /// Drops the silence at both ends, so that gaps between Quotables are the ones we set.
    pub fn trim(&mut self) {
        let floor = (self.peak() * 0.01).max(1e-4);
        let audible = |sample: &f32| sample.abs() > floor;
        let margin = self.rate as usize / 200;
        let end = self.samples.iter().rposition(audible).map_or(0, |last| last + margin);
        self.samples.truncate(end.next_multiple_of(self.channels));
        let start = self.samples.iter().position(audible).unwrap_or(0).saturating_sub(margin);
        self.samples.drain(..start - start % self.channels);
    }

    /// Brings it to the target loudness. Silence is left alone.
    pub fn normalise(&mut self) {
        if self.is_silent() {
            return;
        }
        // Limiting takes back part of each gain, so the level is approached in a few rounds.
        for _ in 0..4 {
            let Some(shortfall) = self.loudness().map(|lufs| TARGET_LUFS - lufs) else { return };
            if shortfall.abs() < 0.2 && self.peak() <= CEILING {
                return;
            }
            self.amplify(10f32.powf(shortfall as f32 / 20.0));
        }
    }

    fn peak(&self) -> f32 {
        self.samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    /// Integrated, in LUFS. Silence has none.
    pub fn loudness(&self) -> Option<f64> {
        let mut meter = EbuR128::new(self.channels as u32, self.rate, Mode::I).ok()?;
        meter.add_frames_f32(&self.samples).ok()?;
        meter.loudness_global().ok().filter(|lufs| lufs.is_finite())
    }

    /// Applies `gain`, easing it down ahead of each peak that would pass the ceiling and up again after.
    fn amplify(&mut self, gain: f32) {
        let mut gains: Vec<f32> =
            self.samples.iter().map(|sample| gain.min(CEILING / sample.abs())).collect();
        let step = |seconds: f32| gain / (seconds * self.rate as f32 * self.channels as f32);
        let (attack, release) = (step(0.005), step(0.06));
        for at in (1..gains.len()).rev() {
            gains[at - 1] = gains[at - 1].min(gains[at] + attack);
        }
        let mut level = gain;
        for (sample, most) in self.samples.iter_mut().zip(gains) {
            level = most.min(level + release);
            *sample *= level;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wav(channels: u8, declared: u32, data: &[u8]) -> Vec<u8> {
        let format = [1, 0, channels, 0, 0x80, 0x3e, 0, 0, 0, 0, 0, 0, 2, 0, 16, 0];
        [
            b"RIFF\0\0\0\0WAVEFLLR\x01\0\0\0x\0fmt \x10\0\0\0",
            &format[..],
            b"data",
            &declared.to_le_bytes(),
            data,
        ]
        .concat()
    }

    #[test]
    fn wav_is_read_with_padding_chunks_stereo_and_a_streamed_length() {
        let data = [0, 0x40, 0, 0x20];
        assert_eq!(Sound::from_wav(&wav(1, u32::MAX, &data)).unwrap().samples, [0.5, 0.25]);
        assert_eq!(Sound::from_wav(&wav(2, 4, &data)).unwrap().samples, [0.375]);
        assert!(Sound::from_wav(&wav(0, 4, &data)).is_none());
        let whole = wav(1, 4, &data);
        assert!((0..whole.len() - 4).all(|cut| Sound::from_wav(&whole[..cut]).is_none()));
    }

    #[test]
    fn quiet_and_loud_speech_reach_the_target_without_clipping() {
        for level in [0.02, 1.0] {
            let sample =
                |n: usize| level * (n as f32 * 0.2).sin() * if n % 8000 < 40 { 1.0 } else { 0.15 };
            let mut sound =
                Sound { rate: 16000, channels: 1, samples: (0..48000).map(sample).collect() };
            sound.normalise();
            assert!(
                (sound.loudness().unwrap() - TARGET_LUFS).abs() < 0.5,
                "{:?}",
                sound.loudness()
            );
            assert!(sound.peak() <= CEILING + 1e-3);
        }
    }
}
