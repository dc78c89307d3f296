//! The words that set one source apart from the others: what it, in particular, is about.

use std::collections::{BTreeSet, HashMap};

use substrate::text::terms;

use super::quote::identifiers;
use super::reading::Reading;
use crate::prose::{code_spans, plain};

/// How many of a sentence's words count towards its centrality.
const KEY_WORDS: usize = 4;

pub struct Weights {
    of_term: HashMap<String, f64>,
    best: f64,
    /// The names in code that the source announces as its own.
    coinages: BTreeSet<String>,
}

impl Weights {
    /// TF-IDF across the sources, doubled for the words of the title and the thesis.
    pub fn of_each(readings: &[Reading]) -> Vec<Self> {
        let counts: Vec<HashMap<String, f64>> = readings.iter().map(term_counts).collect();
        let mut spread: HashMap<&str, f64> = HashMap::new();
        for term in counts.iter().flat_map(HashMap::keys) {
            *spread.entry(term).or_default() += 1.0;
        }
        let weigh = |(reading, counts): (&Reading, &HashMap<String, f64>)| {
            let thesis = reading.lead().next().map(|line| line.text.as_str()).unwrap_or_default();
            let headline = plain(&format!("{} {thesis}", reading.source.subject()));
            let headline = BTreeSet::from_iter(terms(&headline));
            let weight = |(term, count): (&String, &f64)| {
                let rarity =
                    (readings.len() as f64 / spread.get(term.as_str()).unwrap_or(&1.0)).ln_1p();
                (
                    term.clone(),
                    count.ln_1p() * rarity * if headline.contains(term) { 2.0 } else { 1.0 },
                )
            };
            let of_term: HashMap<String, f64> = counts.iter().map(weight).collect();
            Self { best: top_sum(of_term.values().copied()), of_term, coinages: coinages(reading) }
        };
        readings.iter().zip(&counts).map(weigh).collect()
    }

    /// From 0 to 1: how much of the source's own subject these terms hold.
    pub fn centrality(&self, terms: &BTreeSet<String>) -> f64 {
        top_sum(terms.iter().filter_map(|term| self.of_term.get(term).copied()))
            / self.best.max(f64::EPSILON)
    }

    pub fn names_coinage(&self, text: &str) -> bool {
        code_spans(text).flat_map(identifiers).any(|name| self.coinages.contains(name))
    }
}

fn term_counts(reading: &Reading) -> HashMap<String, f64> {
    let mut counts = HashMap::new();
    for term in reading.lines.iter().flat_map(|line| terms(&plain(&line.text))) {
        *counts.entry(term).or_default() += 1.0;
    }
    counts
}

fn top_sum(weights: impl Iterator<Item = f64>) -> f64 {
    let mut weights: Vec<f64> = weights.collect();
    weights.sort_by(|a, b| b.total_cmp(a));
    weights.iter().take(KEY_WORDS).sum()
}

/// The first name in code after each "we introduce", and all those of the thesis.
fn coinages(reading: &Reading) -> BTreeSet<String> {
    let later = reading.lines.iter().filter(|_| reading.thesis.is_some());
    later.flat_map(|line| line.coinages().take(1)).chain(reading.thesis_coinages()).collect()
}
