//! A title or a note, as the words that the sources have for it.

use std::ops::RangeInclusive;

use substrate::text::{Language, content_words};

use super::index::{Index, Term};

/// Stems that share this many first letters, where one is all of the other, are akin: "Jackson"
/// and "Jacksonian".
const ROOT: usize = 6;
const YEARS: RangeInclusive<u16> = 1_000..=2_199;

/// One word of a query.
#[derive(Clone)]
pub struct Word {
    /// In lower case.
    pub typed: String,
    /// The terms that count for it, and how much.
    pub forms: Vec<(Term, f64)>,
    pub rarity: f64,
    /// A date narrows a topic, but no source need name it.
    pub is_date: bool,
}

/// The content words of `text`, each once. Two years stand for all those between them.
pub fn words(index: &Index, text: &str) -> Vec<Word> {
    let mut typed = content_words(text);
    let years: Vec<u16> = typed.iter().filter_map(|word| year(word)).collect();
    let mut stems = std::collections::HashSet::new();
    typed.retain(|word| year(word).is_none() && stems.insert(Language::English.stem(word)));
    let spelled = typed.into_iter().map(|typed| {
        let own = stem(index, &typed);
        Word::new(index, typed, false, |stem| match stem {
            _ if stem == own => Some(1.0),
            _ => is_akin(stem, &own).then_some(0.5),
        })
    });
    let period = years.iter().min().zip(years.iter().max()).map(|(&first, &last)| {
        let within = |stem: &str| (first..=last).contains(&year(stem)?).then_some(1.0);
        Word::new(index, first.to_string(), true, within)
    });
    spelled.chain(period).collect()
}

pub fn is_akin(stem: &str, other: &str) -> bool {
    (stem.starts_with(other) || other.starts_with(stem))
        && stem.chars().count().min(other.chars().count()) >= ROOT
}

/// The runs of content words between the punctuation and the grammar of `text`.
pub fn phrases(text: &str) -> Vec<String> {
    let clauses = text.split([':', ',', ';', '.', '?', '!', '(', ')', '–', '—', '：', '，', '、']);
    let of_clause = |clause: &str| -> Vec<String> {
        let words: Vec<&str> = clause.split_whitespace().collect();
        words.split(|word| content_words(word).is_empty()).map(|run| run.join(" ")).collect()
    };
    clauses.flat_map(of_clause).filter(|phrase| !phrase.is_empty()).collect()
}

/// The stemmer leaves "richer" and "biggest" as they are. If no source has such a word, it stands
/// for the plain adjective.
fn stem(index: &Index, word: &str) -> String {
    let own = Language::English.stem(word);
    let root = word.strip_suffix("er").or(word.strip_suffix("est")).filter(|root| root.len() > 2);
    let plain = root.into_iter().flat_map(|root| {
        let shorter = &root[..root.floor_char_boundary(root.len() - 1)];
        let undoubled = shorter.ends_with(&root[shorter.len()..]).then(|| shorter.to_owned());
        [root.to_owned(), format!("{root}e")].into_iter().chain(undoubled)
    });
    let mut stems =
        [own.clone()].into_iter().chain(plain.map(|word| Language::English.stem(&word)));
    stems.find(|stem| index.stems.contains(stem)).unwrap_or(own)
}

/// Of "1832" or "1830s".
fn year(word: &str) -> Option<u16> {
    word.strip_suffix('s').unwrap_or(word).parse().ok().filter(|year| YEARS.contains(year))
}

impl Word {
    fn new(
        index: &Index,
        typed: String,
        is_date: bool,
        form: impl Fn(&str) -> Option<f64>,
    ) -> Self {
        let forms: Vec<(Term, f64)> =
            (0..).zip(&index.stems).filter_map(|(term, stem)| Some((term, form(stem)?))).collect();
        let having = index.parts.iter().filter(|part| part.uses(&forms, 1.0) > 0.0).count();
        Self { typed, forms, rarity: index.rarity(having), is_date }
    }
}
