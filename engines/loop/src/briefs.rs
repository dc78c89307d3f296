//! The two briefs, `input.md` and `criteria.md`, as the journal knows them.

use serde::{Deserialize, Serialize};
use substrate::files;

/// Holds each version of a brief, under its hash.
const KEPT: &str = "briefs";

/// The SHA-256 of `input.md` and of `criteria.md`, without a BOM and with line ends folded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hashes {
    pub input: String,
    pub criteria: String,
}

impl Hashes {
    #[cfg(test)]
    pub fn of(input: &str, criteria: &str) -> Self {
        Self { input: files::digest(input), criteria: files::digest(criteria) }
    }

    /// A brief that differs from a `known` one only in its final line ends
    /// keeps that one's hash. `known` has the newest first.
    pub fn among<'a>(
        input: &str,
        criteria: &str,
        known: impl Iterator<Item = &'a Self> + Clone,
    ) -> Self {
        Self {
            input: hash_among(input, known.clone().map(|hashes| &hashes.input)),
            criteria: hash_among(criteria, known.map(|hashes| &hashes.criteria)),
        }
    }

    /// Where the copies of this version's input and criteria are, relative to the loop.
    pub fn kept_paths(&self) -> [String; 2] {
        [("input", &self.input), ("criteria", &self.criteria)].map(|(name, hash)| {
            // A loop may come from someone else, and a hash of theirs could be a path.
            let digits: String = hash.chars().filter(char::is_ascii_hexdigit).take(12).collect();
            format!("{KEPT}/{name}-{digits}.md")
        })
    }

    /// Names the files that differ, if any do.
    pub fn differences(&self, other: &Self) -> Option<&'static str> {
        match (self.input == other.input, self.criteria == other.criteria) {
            (true, true) => None,
            (false, true) => Some("input.md"),
            (true, false) => Some("criteria.md"),
            (false, false) => Some("input.md and criteria.md"),
        }
    }
}

fn hash_among<'a>(text: &str, mut known: impl Iterator<Item = &'a String>) -> String {
    let bare = text.trim_end_matches('\n');
    let alike = [0, 1, 2, 3].map(|ends| files::digest(bare.to_owned() + &"\n".repeat(ends)));
    known.find(|hash| alike.contains(hash)).cloned().unwrap_or_else(|| files::digest(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_final_line_ends_are_no_edit() {
        let known = [Hashes::of("a", "b\n")];
        assert_eq!(Hashes::among("a\n\n", "b", known.iter()), known[0]);
        assert_eq!(Hashes::among("\na", "b \n", known.iter()), Hashes::of("\na", "b \n"));
    }
}
