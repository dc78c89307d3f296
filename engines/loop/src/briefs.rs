//! The two briefs, `input.md` and `criteria.md`, as the journal knows them.

use serde::{Deserialize, Serialize};
use substrate::files;

/// The SHA-256 of `input.md` and of `criteria.md`, without a BOM and with line ends folded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hashes {
    pub input: String,
    pub criteria: String,
}

impl Hashes {
    pub fn of(input: &str, criteria: &str) -> Self {
        Self { input: files::digest(input), criteria: files::digest(criteria) }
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
