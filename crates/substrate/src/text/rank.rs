//! Ranking passages for a query with BM25 over stems.

use std::collections::{BTreeSet, HashMap};

use super::Language;

/// How soon repeats of a term stop counting, and how much a passage's length counts against it.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;

/// An inverted index of passages: build it once and query it often.
#[derive(Clone, Debug)]
pub struct Ranker {
    language: Language,
    /// For each term, the passages that have it and how often.
    postings: HashMap<String, Vec<(usize, u32)>>,
    lengths: Vec<usize>,
    mean_length: f64,
}

/// A passage, by its place among those given to [`Ranker::new`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// From 0.
    pub index: usize,
    /// Above zero; comparable only within one query.
    pub score: f64,
}

impl Ranker {
    /// Indexes the passages.
    pub fn new(language: Language, passages: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut stems: HashMap<String, String> = HashMap::new();
        let mut postings: HashMap<String, Vec<(usize, u32)>> = HashMap::new();
        let mut lengths = Vec::new();
        for (index, passage) in passages.into_iter().enumerate() {
            let words = language.content_words(passage.as_ref());
            lengths.push(words.len());
            for word in words {
                let stem = stems.entry(word).or_insert_with_key(|word| language.stem(word));
                let list = postings.entry(stem.clone()).or_default();
                match list.last_mut() {
                    Some((last, count)) if *last == index => *count += 1,
                    _ => list.push((index, 1)),
                }
            }
        }
        let mean_length = lengths.iter().sum::<usize>() as f64 / lengths.len().max(1) as f64;
        Self { language, postings, lengths, mean_length }
    }

    /// The best passages that share a term with the query. Of equals, the earlier comes first.
    pub fn rank(&self, query: &str, limit: usize) -> Vec<Hit> {
        let mut scores = vec![0.0; self.len()];
        for term in BTreeSet::from_iter(self.language.terms(query)) {
            let weight = self.weight(&term);
            for &(index, count) in self.postings(&term) {
                let length = self.lengths[index] as f64 / self.mean_length;
                let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
                let count = f64::from(count);
                scores[index] += weight * count * (SATURATION + 1.0) / (count + damping);
            }
        }
        let scored = scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0);
        let mut hits: Vec<_> = scored.map(|(index, score)| Hit { index, score }).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(limit);
        hits
    }

    /// How rare a stem is among the passages: its inverse document frequency, always above zero.
    pub fn weight(&self, term: &str) -> f64 {
        let having = self.postings(term).len() as f64;
        ((self.len() as f64 - having + 0.5) / (having + 0.5)).ln_1p()
    }

    /// How many passages there are.
    pub fn len(&self) -> usize {
        self.lengths.len()
    }

    /// Whether there are no passages.
    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    /// Whether a passage has a stem.
    pub(super) fn has(&self, index: usize, term: &str) -> bool {
        self.postings(term).binary_search_by_key(&index, |(at, _)| *at).is_ok()
    }

    pub(super) fn postings(&self, term: &str) -> &[(usize, u32)] {
        self.postings.get(term).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_terms_and_short_passages_rank_first() {
        let passages = [
            "The harbour is busy with ships, ferries, tugs and barges.",
            "Nothing relevant.",
            "The harbour is deep.",
            "Dredgers dredged the channel.",
        ];
        let ranker = Ranker::new(Language::English, passages);
        let order = |limit| -> Vec<_> {
            ranker.rank("dredging harbours", limit).iter().map(|hit| hit.index).collect()
        };
        assert_eq!(order(9), [3, 2, 0]);
        assert_eq!(order(1), [3]);
        assert!(ranker.rank("the", 9).is_empty());
    }

    #[test]
    fn a_phrase_outranks_its_scattered_characters_in_chinese_and_japanese() {
        for (query, passages) in [
            (
                "潮汐发电",
                ["电车出发，潮湿的汐。", "东海的潮汐发电站已经运行了四十年之久。", "港口很忙。"],
            ),
            (
                "ノリの養殖",
                ["ノートとリボンと養子と繁殖。", "有明海ではノリの養殖が盛んだ。", "港の船。"],
            ),
        ] {
            let hits = Ranker::new(Language::English, passages).rank(query, 9);
            assert_eq!(hits.iter().map(|hit| hit.index).collect::<Vec<_>>(), [1, 0], "{query}");
        }
    }
}
