//! How near texts are in meaning to a topic, by a sentence encoder that runs in this process.

use std::collections::HashMap;

use candle_core::{Error, bail};
use sha2::{Digest, Sha256};
use substrate::{Check, Locked, Progress, Result, View, count};

use crate::neural::{self, Folder, Settings, Task, Transformer};

/// For each text its cosine with the topic; or nothing, if there is no encoder that can read them.
pub type Nearness<'a> = &'a mut dyn FnMut(&[&str]) -> Result<Vec<f64>>;

/// Tokens of a text that are read. Sentence encoders are trained on about this many.
const LONGEST: usize = 128;
/// A model that knows a language has a token for about every four bytes of it. With fewer than
/// this it is spelling the words out, and its vectors say only which script they are in.
const LEAST_BYTES_A_TOKEN: f64 = 3.3;
const CACHE: &str = "vectors.bin";
/// About 15 MB. Beyond that the cache starts afresh.
const MOST_CACHED: usize = 10_000;
/// Texts between one save of the cache and the next.
const BATCH: usize = 64;
/// Texts that go through the model together.
const GROUP: usize = 8;

/// The hash of a model's name and a text.
type Key = [u8; 32];

pub struct Encoder<'a> {
    cx: &'a Locked<'a>,
    folder: Folder,
    transformer: Transformer,
    vectors: HashMap<Key, Vec<f32>>,
    /// It has met texts in a language that it does not know.
    pub is_lost: bool,
}

impl<'a> Encoder<'a> {
    /// The one that the settings name, downloaded if need be.
    pub fn load(cx: &'a Locked<'a>, settings: &Settings) -> Result<Option<Self>> {
        if !settings.names_a_model() {
            return Ok(None);
        }
        let folder = neural::provide(cx, Task::Similarity, settings)?;
        let transformer =
            Transformer::load(&folder, LONGEST).map_err(|cause| folder.broken(cause))?;
        let vectors = cx.load_cache(CACHE).and_then(|bytes| unpacked(&bytes)).unwrap_or_default();
        Ok(Some(Self { cx, folder, transformer, vectors, is_lost: false }))
    }

    /// See [`Nearness`]. The operator's `note` counts half as much as the title. The tick's
    /// deadline may end this early, and then the next tick repeats none of the work.
    pub fn nearness(&mut self, title: &str, note: &str, texts: &[&str]) -> Result<Vec<f64>> {
        if !self.can_read(texts) {
            self.is_lost = true;
            return Ok(Vec::new());
        }
        let topic = [(title, 1.0), (note, 0.5)].into_iter().filter(|(text, _)| !text.is_empty());
        self.encode(topic.clone().map(|(text, _)| text).chain(texts.iter().copied()))?;
        let vector = |text| &self.vectors[&self.key(text)];
        let mut aim = vec![0.0; vector(title).len()];
        for (text, weight) in topic {
            aim.iter_mut().zip(vector(text)).for_each(|(sum, part)| *sum += weight * part);
        }
        let aim = unit(aim);
        Ok(texts.iter().map(|text| f64::from(dot(&aim, vector(text)))).collect())
    }

    fn can_read(&self, texts: &[&str]) -> bool {
        let samples =
            texts.iter().take(30).map(|text| &text[..text.floor_char_boundary(2 * LONGEST)]);
        let tokens = |text: &str| {
            self.transformer.tokenizer.encode_fast(text, false).map_or(0, |all| all.len())
        };
        let bytes = samples.clone().map(str::len).sum::<usize>() as f64;
        bytes >= LEAST_BYTES_A_TOKEN * samples.map(tokens).sum::<usize>() as f64
    }

    fn encode<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> Result<()> {
        let new: Vec<&str> =
            texts.filter(|text| !self.vectors.contains_key(&self.key(text))).collect();
        let progress = (new.len() > BATCH).then(|| {
            Progress::new(format!("Encoding {}", count(new.len(), "text")), new.len() as u64)
        });
        for (number, batch) in new.chunks(BATCH).enumerate() {
            if number > 0 {
                self.cx.checkpoint()?;
            }
            let (transformer, groups) = (&self.transformer, Vec::from_iter(batch.chunks(GROUP)));
            let encoded = neural::side_by_side(&groups, |group| vectors(transformer, group));
            for (group, vectors) in groups.into_iter().zip(encoded) {
                let vectors = vectors.map_err(|cause| self.folder.broken(cause))?;
                for (text, vector) in group.iter().zip(vectors) {
                    self.vectors.insert(self.key(text), vector);
                }
            }
            self.cx.save_cache(CACHE, &packed(&self.vectors));
            progress.iter().for_each(|progress| progress.advance(batch.len() as u64));
        }
        Ok(())
    }

    fn key(&self, text: &str) -> Key {
        Sha256::new_with_prefix(&self.folder.name)
            .chain_update([0])
            .chain_update(text)
            .finalize()
            .into()
    }
}

/// For `doctor`, if an encoder is set.
pub fn check(cx: &View, settings: &Settings) -> Option<Check> {
    let trial =
        |folder: &Folder| vectors(&Transformer::load(folder, LONGEST)?, &["It rains."]).map(drop);
    settings.names_a_model().then(|| neural::check(cx, Task::Similarity, settings, trial))
}

fn vectors(transformer: &Transformer, texts: &[&str]) -> candle_core::Result<Vec<Vec<f32>>> {
    let tokens = |text: &&str| transformer.tokenizer.encode_fast(*text, true).map_err(Error::msg);
    let inputs = texts.iter().map(tokens).collect::<candle_core::Result<Vec<_>>>()?;
    let means = transformer.means(&Vec::from_iter(inputs.iter().map(|input| input.get_ids())))?;
    if !means.iter().flatten().all(|part| part.is_finite()) {
        bail!("it gives values that are not numbers");
    }
    Ok(means.into_iter().map(unit).collect())
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.into_iter().map(|part| part / length).collect()
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// Each key, its vector's length and the vector, in little-endian order; then a hash of all that.
fn packed(vectors: &HashMap<Key, Vec<f32>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (key, vector) in vectors {
        bytes.extend(key);
        bytes.extend((vector.len() as u32).to_le_bytes());
        vector.iter().for_each(|part| bytes.extend_from_slice(&part.to_le_bytes()));
    }
    bytes.extend(Sha256::digest(&bytes));
    bytes
}

fn unpacked(bytes: &[u8]) -> Option<HashMap<Key, Vec<f32>>> {
    let (mut rest, _) =
        bytes.split_last_chunk::<32>().filter(|(rest, sum)| Sha256::digest(rest)[..] == sum[..])?;
    let mut vectors = HashMap::new();
    while let Some((key, after)) = rest.split_first_chunk() {
        let (length, after) = after.split_first_chunk()?;
        let vector;
        (vector, rest) = after.split_at_checked(4 * u32::from_le_bytes(*length) as usize)?;
        vectors.insert(
            *key,
            vector.as_chunks().0.iter().map(|part| f32::from_le_bytes(*part)).collect(),
        );
    }
    (vectors.len() < MOST_CACHED).then_some(vectors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cache_is_as_good_as_none() {
        let vectors = HashMap::from([([1; 32], vec![0.5, -2.0]), ([2; 32], vec![1.0])]);
        let mut bytes = packed(&vectors);
        assert_eq!(unpacked(&bytes), Some(vectors));
        assert_eq!(unpacked(&bytes[..bytes.len() - 1]), None);
        bytes[37] ^= 1;
        assert_eq!(unpacked(&bytes), None);
    }
}
