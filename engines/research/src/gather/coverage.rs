//! Whether the sources cover a topic at all. A ranking always has a best source, and nearness in
//! meaning cannot tell "Rust generics" from Python's, so the topic's rare words are weighed too.

use substrate::text::listed;

use super::index::{Index, Part};
use super::query::{self, Word};
use super::rank::{Ranking, best_first};

/// Uses are counted as if a part had this many content words.
const LENGTH: f64 = 1_000.0;
/// With this many uses, a part half dwells on a word.
const HALF: f64 = 3.0;
/// The parts that are looked at, and how many of them must bear the topic out.
const NEAREST: usize = 8;
const WITNESSES: usize = 3;
/// The cosine that speaks neither for a topic nor against it.
const NEUTRAL: f64 = 0.4;
const COVERED: f64 = 0.47;
/// A cosine this far above the neutral one excuses a word that is hardly there.
const CLEAR: f64 = 0.1;
const UNCOVERED: f64 = 0.28;
/// What a phrase of a headline, or the operator's note, is worth beside the whole title.
const IN_PART: f64 = 0.45;
/// A source that uses a word this many times as densely as any other is alone with it.
const ALONE: f64 = 8.0;

#[derive(Debug, PartialEq, Eq)]
pub enum Coverage {
    Covered,
    /// With the reason, as below.
    Doubtful(String),
    Uncovered(String),
}

pub fn coverage(index: &Index, ranking: &Ranking, title: &str, note: &str) -> Coverage {
    let order = best_first(&ranking.scores).into_iter().take(NEAREST);
    let nearest: Vec<&Part> = order.map(|at| &index.parts[at]).collect();
    let words = subject(index, title);
    let borne_out =
        |words: &[Word]| mean_of_best(nearest.iter().map(|part| dwelling(index, part, words)));
    let pieces = query::phrases(title).into_iter().chain([note.to_owned()]);
    let pieces = pieces.map(|piece| subject(index, &piece)).filter(|words| words.len() > 1);
    let by_words =
        pieces.map(|words| IN_PART * borne_out(&words)).fold(borne_out(&words), f64::max);
    // Some encoders find all texts alike, so a cosine also has to stand out from the folder's.
    let by_meaning = ranking.cosines.get(ranking.cosines.len() / 2).map_or(0.0, |median| {
        mean_of_best(ranking.cosines.iter().copied()) - NEUTRAL.max(median - 0.1)
    });
    let support = by_words + by_meaning;
    if support < UNCOVERED {
        Coverage::Uncovered(weakness(&nearest, &words))
    } else if support < COVERED || by_meaning < CLEAR && lacks_a_word(index, &nearest, &words) {
        Coverage::Doubtful(weakness(&nearest, &words))
    } else {
        lone_source(index, &words).map_or(Coverage::Covered, Coverage::Doubtful)
    }
}

/// The words that a source must have: not the dates, unless there is nothing else.
pub fn subject(index: &Index, text: &str) -> Vec<Word> {
    let mut words = query::words(index, text);
    if words.iter().any(|word| !word.is_date) {
        words.retain(|word| !word.is_date);
    }
    words
}

/// From 0 to 1: how far a part dwells on the words, the rare ones above all. A small folder says
/// little about which are rare.
pub fn dwelling(index: &Index, part: &Part, words: &[Word]) -> f64 {
    let weight = |word: &Word| word.rarity + 0.5 + 20.0 / index.parts.len() as f64;
    let dwelt = |word: &Word| {
        let uses = part.uses(&word.forms, LENGTH);
        weight(word) * uses / (uses + HALF)
    };
    words.iter().map(dwelt).sum::<f64>() / words.iter().map(weight).sum::<f64>().max(f64::EPSILON)
}

fn mean_of_best(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(|a, b| b.total_cmp(a));
    values.truncate(WITNESSES);
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn usual_uses(nearest: &[&Part], word: &Word) -> f64 {
    mean_of_best(nearest.iter().map(|part| part.uses(&word.forms, LENGTH)))
}

/// A title of two words needs both, and in one source more than in passing. A handful of
/// notes may well lack one by chance.
fn lacks_a_word(index: &Index, nearest: &[&Part], words: &[Word]) -> bool {
    let is_lacking = |word: &Word| {
        usual_uses(nearest, word) < 0.6 * HALF
            || nearest.iter().all(|part| part.uses(&word.forms, LENGTH) < 1.5 * HALF)
    };
    index.parts.len() > NEAREST && words.len() == 2 && words.iter().any(is_lacking)
}

fn weakness(nearest: &[&Part], words: &[Word]) -> String {
    let named = |test: &dyn Fn(&Word) -> bool| {
        let failing = words.iter().filter(|word| test(word)).take(4);
        Vec::from_iter(failing.map(|word| format!("“{}”", word.typed)))
    };
    let absent = named(&|word| word.forms.is_empty());
    let rare = named(&|word| usual_uses(nearest, word) < HALF);
    if !absent.is_empty() {
        format!("no document has {}", listed(&absent, "or"))
    } else if !rare.is_empty() {
        format!("too few sources dwell on {}", listed(&rare, "or"))
    } else {
        "no source is near to the whole title".to_owned()
    }
}

/// A paper that rests on one source, and is filled out with passing mentions, is not what was asked.
fn lone_source(index: &Index, words: &[Word]) -> Option<String> {
    // Of a longer title, each source may well treat one part.
    let rarest =
        words.iter().filter(|_| words.len() <= 2).max_by(|a, b| a.rarity.total_cmp(&b.rarity))?;
    let of_source = |parts: &[Part]| {
        parts.iter().map(|part| part.uses(&rarest.forms, LENGTH)).sum::<f64>() / parts.len() as f64
    };
    let uses = Vec::from_iter(index.parts.chunk_by(|a, b| a.source == b.source).map(of_source));
    let [first, second, ..] = best_first(&uses)[..] else { return None };
    (uses[first] > ALONE * uses[second].max(1.0) && uses[second] < 3.0 * HALF)
        .then(|| format!("only one source dwells on “{}”", rarest.typed))
}
