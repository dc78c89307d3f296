//! Sorts the files of a corpus by what they say on a topic.

use std::path::PathBuf;

use substrate::{say, text::Language};

use super::{
    Corpus,
    topic::{self, Phrase, Relevance},
};
use crate::text::language_of;

/// A review needs this many works.
pub const FEWEST: usize = 3;

#[derive(Default)]
pub struct Found {
    /// The most relevant first.
    pub about: Vec<PathBuf>,
    pub passing: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    pub is_bilingual: bool,
    /// The first phrase, without the words that only frame it.
    core: Option<String>,
}

/// The files on any of the phrases. If the first is a question or finds too few, its core counts too.
pub fn search(corpus: &mut Corpus, phrases: &[String]) -> Found {
    let found = Found::new(corpus, phrases);
    let is_narrow = found.about.len() < FEWEST || phrases.iter().any(|p| topic::is_question(p));
    let Some(core) = found.core.clone().filter(|_| is_narrow) else { return found };
    say(format!(
        "Searching also for “{}”, the words that the sources dwell on.",
        core.trim_end_matches('?')
    ));
    Found::new(corpus, &[phrases, &[core]].concat())
}

impl Found {
    fn new(corpus: &mut Corpus, phrases: &[String]) -> Self {
        let phrases: Vec<_> = phrases.iter().filter_map(|phrase| Phrase::new(phrase)).collect();
        let measures = corpus.survey(|document| {
            let mentions: Vec<_> = phrases.iter().map(|phrase| phrase.mentions(document)).collect();
            (mentions, language_of(&document.text))
        });
        let has = |language| measures.iter().any(|(_, (_, other))| *other == language);
        let mut found = Self {
            is_bilingual: has(Language::English) && has(Language::Spanish),
            ..Self::default()
        };
        let mut best = vec![Relevance::None; measures.len()];
        for (at, phrase) in phrases.iter().enumerate() {
            let mentions: Vec<_> =
                measures.iter().map(|(_, (mentions, _))| &mentions[at]).collect();
            for (known, relevance) in best.iter_mut().zip(topic::relevance(phrase, &mentions)) {
                if relevance > *known {
                    *known = relevance;
                }
            }
            if at == 0 {
                found.core = phrase.core(&mentions, FEWEST);
            }
        }
        let mut about = Vec::new();
        for ((file, _), relevance) in measures.into_iter().zip(best) {
            match relevance {
                Relevance::About(score) => about.push((score, file)),
                Relevance::Passing => found.passing.push(file),
                Relevance::None => found.others.push(file),
            }
        }
        about.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.about = about.into_iter().map(|(_, file)| file).collect();
        found
    }
}
