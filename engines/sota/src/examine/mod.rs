//! Holds a text to its sources: `checker` finds what code can be sure of, and `judge` asks a model
//! about the meaning of each claim.

mod advice;
mod checker;
mod claim;
mod controls;
mod finding;
pub mod judge;

pub use advice::prescriptive;
pub use checker::{Checker, Voice};
pub use claim::{Claim, Exhibit};
pub use finding::{Coverage, Finding, Kind, listed};
pub use judge::Judge;

use crate::cite::marks;

/// What is known of one text. The judge completes it.
#[derive(Default)]
pub struct Examined<'a> {
    pub findings: Vec<Finding>,
    pub claims: Vec<Claim<'a>>,
    /// The places of the claims that the judge found unsupported.
    pub rejected: Vec<usize>,
    pub coverage: Coverage,
}

impl Examined<'_> {
    pub fn extend(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.claims.extend(other.claims);
        self.coverage.add(&other.coverage);
    }

    /// The text with `flag` after the last citation of each sentence that the judge rejected.
    pub fn flagged(&self, text: &str, flag: &str) -> String {
        let rejected =
            self.rejected.iter().map(|&at| &self.claims[at]).filter(|c| c.cell.is_none());
        let sentences: std::collections::BTreeSet<_> =
            rejected.map(|claim| &claim.sentence).collect();
        sentences.into_iter().fold(text.to_owned(), |text, sentence| {
            let end = marks::all(sentence).last().map_or(sentence.len(), |mark| mark.range.end);
            text.replace(sentence, &format!("{} {flag}{}", &sentence[..end], &sentence[end..]))
        })
    }

    /// Whether the judge rejected the cell in this row and column.
    pub fn rejects(&self, row: usize, column: usize) -> bool {
        self.rejected.iter().any(|&at| self.claims[at].cell == Some((row, column)))
    }
}
