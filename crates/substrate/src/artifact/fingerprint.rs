//! Recognising a paper under a new name by its Quotables.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::text::fold_lower;

/// A short hash of each of a paper's Quotables. It is stored as one string, so how it is
/// computed must never change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint {
    /// Sorted, without repeats.
    hashes: Vec<u32>,
    /// One bit for each hash, which rules out nearly every comparison at a glance.
    sketch: [u64; 4],
}

impl Fingerprint {
    /// From display texts. Their order, case and punctuation make no difference.
    pub fn of<'a>(quotables: impl IntoIterator<Item = &'a str>) -> Self {
        let hash = |text| {
            let mut letters = fold_lower(text);
            letters.retain(char::is_alphanumeric);
            let digest = Sha256::digest(letters);
            u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
        };
        Self::from_hashes(quotables.into_iter().map(hash).collect())
    }

    /// Whether most of this paper's Quotables are in `known`, of which it is then a rename or copy.
    pub fn same_paper(&self, known: &Self) -> bool {
        let pairs = self.sketch.iter().zip(known.sketch);
        let surely_new: u32 = pairs.map(|(ours, theirs)| (ours & !theirs).count_ones()).sum();
        let shared = self.hashes.iter().filter(|hash| known.hashes.binary_search(hash).is_ok());
        (surely_new as usize) * 2 < self.hashes.len() && shared.count() * 2 > self.hashes.len()
    }

    fn from_hashes(mut hashes: Vec<u32>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        let mut sketch = [0; 4];
        for hash in &hashes {
            sketch[(hash / 64 % 4) as usize] |= 1 << (hash % 64);
        }
        Self { hashes, sketch }
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.hashes.iter().map(|hash| format!("{hash:08x}")).collect()
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hash = |at| u32::from_str_radix(text.get(at..at + 8)?, 16).ok();
        let hashes: Option<_> = (0..text.len()).step_by(8).map(hash).collect();
        hashes.map(Self::from_hashes).ok_or("a fingerprint is groups of eight hexadecimal digits")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_shares_most_of_its_quotables() {
        let known = Fingerprint::of(["It's one.", "Two.", "Three.", "Four."]);
        assert!(Fingerprint::of(["two", "IT’S ONE!", "Five."]).same_paper(&known));
        assert!(!Fingerprint::of(["Two.", "Five."]).same_paper(&known));
        assert!(!known.same_paper(&Fingerprint::of(["Two."])));
        assert!(!Fingerprint::default().same_paper(&Fingerprint::default()));
    }

    #[test]
    fn the_stored_form_is_stable() {
        let fingerprint = Fingerprint::of(["A, b c."]);
        assert_eq!(serde_json::to_string(&fingerprint).unwrap(), "\"ba7816bf\"");
        assert_eq!(serde_json::from_str::<Fingerprint>("\"ba7816bf\"").unwrap(), fingerprint);
        assert!(serde_json::from_str::<Fingerprint>("\"ba78\"").is_err());
    }
}
