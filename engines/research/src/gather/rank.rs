//! One ranking from three: BM25 on the topic's words, the encoder's nearness in meaning, and BM25
//! on the words that the best sources so far have in common.

use std::collections::BTreeMap;

use substrate::Result;

use super::encoder::Nearness;
use super::index::{Index, Term};
use super::query::Word;

/// BM25's k1. It is high because whole documents are ranked, in which ten uses say more than two.
const SATURATION: f64 = 6.0;
/// Beside the topic's own words, which weigh 1.
const MEANING: f64 = 1.5;
const FEEDBACK: f64 = 1.0;
const FEEDBACK_PARTS: usize = 5;
const FEEDBACK_TERMS: usize = 25;
/// Kept for choosing sentences.
const KEYWORDS: usize = 150;
/// The most parts that are encoded for one topic.
const SHORTLIST: usize = 200;

pub struct Ranking {
    /// For each part, from 0 to 1.
    pub scores: Vec<f64>,
    /// The cosines of the shortlist, highest first. Empty without an encoder.
    pub cosines: Vec<f64>,
    /// The stems that mark the subject, from 0 to 1.
    pub keywords: BTreeMap<String, f64>,
}

/// `note` is the operator's, and together its words weigh no more than half of the title's.
pub fn rank(index: &Index, title: &[Word], note: &[Word], nearness: Nearness) -> Result<Ranking> {
    let of_note = 0.5 * (title.len().max(1) as f64 / note.len() as f64).min(1.0);
    let weighted =
        title.iter().map(|word| (word, 1.0)).chain(note.iter().map(|word| (word, of_note)));
    let query: Vec<_> = weighted
        .map(|(word, weight)| (word.forms.clone(), weight * salience(index, word)))
        .collect();
    let by_words = bm25(index, &query);
    let mut scores = with_feedback(index, &by_words, FEEDBACK);

    let shortlist: Vec<usize> = best_first(&scores).into_iter().take(SHORTLIST).collect();
    let openings: Vec<&str> =
        shortlist.iter().map(|&at| index.parts[at].opening.as_str()).collect();
    let mut cosines = nearness(&openings)?;
    if !cosines.is_empty() {
        let unsorted = cosines.clone();
        cosines.sort_by(|a, b| b.total_cmp(a));
        // What any source of the folder scores, unless most of them are on the topic.
        let floor = cosines[cosines.len() / 2].min(0.6 * cosines[0]);
        let mut fused = by_words;
        for (&at, above) in
            shortlist.iter().zip(scaled(unsorted.iter().map(|cosine| cosine - floor)))
        {
            fused[at] += MEANING * above;
        }
        scores = with_feedback(index, &scaled(fused), 0.7 * FEEDBACK);
    }
    let shared = shared_terms(index, &scores, KEYWORDS);
    let weights = scaled(shared.iter().map(|(_, weight)| *weight));
    let stems = shared.iter().map(|(term, _)| index.stems[*term as usize].clone());
    Ok(Ranking { scores, cosines, keywords: stems.zip(weights).collect() })
}

/// A word counts by its rarity, and by how far any source dwells on it: of a headline's words, those
/// that name the subject are used again and again.
fn salience(index: &Index, word: &Word) -> f64 {
    let length = index.mean_length();
    let most = index.parts.iter().map(|part| part.uses(&word.forms, length)).fold(0.0, f64::max);
    (word.rarity + 0.5) * most / (most + 6.0)
}

/// The places of the scores, highest first; of equals, the earlier.
pub fn best_first(scores: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..scores.len());
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}

fn bm25(index: &Index, query: &[(Vec<(Term, f64)>, f64)]) -> Vec<f64> {
    let length = index.mean_length();
    scaled(index.parts.iter().map(|part| {
        let of_word = |(forms, weight): &(Vec<_>, f64)| {
            let uses = part.uses(forms, length);
            weight * uses / (uses + SATURATION)
        };
        query.iter().map(of_word).sum()
    }))
}

fn with_feedback(index: &Index, scores: &[f64], share: f64) -> Vec<f64> {
    let shared = shared_terms(index, scores, FEEDBACK_TERMS).into_iter();
    let query =
        shared.map(|(term, weight)| (vec![(term, 1.0)], weight * index.rarity(index.spread(term))));
    let alike = bm25(index, &Vec::from_iter(query));
    scaled(scores.iter().zip(alike).map(|(score, alike)| score + share * alike))
}

/// The terms that the best parts use much and the others little. One that a single part has can
/// find no other.
fn shared_terms(index: &Index, scores: &[f64], most: usize) -> Vec<(Term, f64)> {
    let mut weights: BTreeMap<Term, f64> = BTreeMap::new();
    for at in best_first(scores).into_iter().take(FEEDBACK_PARTS).filter(|&at| scores[at] > 0.0) {
        let part = &index.parts[at];
        for (term, count) in part.counts.iter().filter(|(term, _)| index.spread(*term) > 1) {
            let share = f64::from(count.in_text + count.prominent) / part.length.max(1.0);
            *weights.entry(*term).or_default() +=
                scores[at].powi(2) * share.sqrt() * index.rarity(index.spread(*term));
        }
    }
    let mut weights = Vec::from_iter(weights);
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    weights.truncate(most);
    weights
}

/// From 0 to 1, with nothing below zero.
pub fn scaled(scores: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let scores = Vec::from_iter(scores);
    let best = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    scores.into_iter().map(|score| score.max(0.0) / best).collect()
}
