//! Scores the output of `research support` against claims that people labelled: WiCE and FEVER.

use std::{collections::HashMap, fmt, path::Path};

use anyhow::Result;
use serde_json::Value;

use crate::workspace;

/// In percent.
pub struct Figures {
    precision: f64,
    recall: f64,
}

impl Figures {
    /// A claim has several rows of evidence, and counts as supported if any row supports it.
    pub fn new(file: &Path, rulings: &str) -> Result<Self> {
        let mut claims: HashMap<String, (bool, bool)> = HashMap::new();
        for (row, ruling) in workspace::read(file)?.lines().zip(rulings.lines()) {
            let (row, ruling): (Value, Value) =
                (serde_json::from_str(row)?, serde_json::from_str(ruling)?);
            let (labelled, judged) = claims.entry(row["meta"]["id"].to_string()).or_default();
            *labelled = row["label"] == "supported";
            *judged |= ruling["supported"] == true;
        }
        let count = |test: fn(&&(bool, bool)) -> bool| claims.values().filter(test).count() as f64;
        let both = 100.0 * count(|claim| claim.0 && claim.1);
        Ok(Self { precision: both / count(|claim| claim.1), recall: both / count(|claim| claim.0) })
    }

    pub fn f1(&self) -> f64 {
        2.0 * self.precision * self.recall / (self.precision + self.recall)
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { precision, recall } = self;
        write!(f, "F1 {:.1}, precision {precision:.1}, recall {recall:.1}", self.f1())
    }
}

/// The percentages of the refuted and of the supported claims of symmetric FEVER that were passed.
pub fn fever(file: &Path, rulings: &str) -> Result<(f64, f64)> {
    let [mut refuted, mut supported] = [(0.0, 0.0); 2];
    for (row, ruling) in workspace::read(file)?.lines().zip(rulings.lines()) {
        let (row, ruling): (Value, Value) =
            (serde_json::from_str(row)?, serde_json::from_str(ruling)?);
        let (passed, all) = if row["label"] == "REFUTES" { &mut refuted } else { &mut supported };
        *passed += f64::from(ruling["supported"] == true);
        *all += 1.0;
    }
    Ok((100.0 * refuted.0 / refuted.1, 100.0 * supported.0 / supported.1))
}
