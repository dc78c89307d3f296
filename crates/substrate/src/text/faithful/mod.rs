//! The faithful-text check: does a sentence say only what its source says?
//!
//! It needs no model and catches the commonest inventions. It does not prove support.

mod mentions;
mod stance;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use super::prose::{Block, Options, comments};
use super::{Language, Number, Ranker, fold};
use mentions::Mentions;

/// Source text, plain or Markdown, prepared so that each check against it is cheap.
#[derive(Clone, Debug)]
pub struct Source {
    language: Language,
    passages: Vec<Passage>,
    /// Each passage, folded.
    folded: Vec<String>,
    /// Each passage's place, by its [`wording`].
    wordings: HashMap<String, usize>,
    ranker: Ranker,
    mentions: Mentions,
}

/// A sentence of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// Where it is in the source text.
    pub range: Range<usize>,
    /// Its display text.
    pub text: String,
}

/// What the check found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    /// Every way in which the sentence seems to depart from the source.
    pub findings: Vec<Finding>,
    /// Those of the findings that are certain: a figure, name or quotation that the source lacks.
    pub vetoes: Vec<Finding>,
    /// How much of the sentence the passages cover, from 0 to 1.
    pub score: f64,
    /// The closest passage, then up to two that cover what it does not.
    pub passages: Vec<Passage>,
    /// The sentence is one of the source's own.
    pub verbatim: bool,
}

/// One way in which a sentence departs from its source, with the words concerned.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Finding {
    /// The source lacks it, or has it only about something else and gives another for this.
    Number(String),
    /// The source lacks this name.
    Name(String),
    /// The source lacks these words in this order.
    Quotation(String),
    /// The source's hedge, which the sentence lacks.
    DroppedHedge(String),
    /// The source's clause, which the sentence turns round.
    ReversedNegation(String),
}

impl Check {
    /// The score from which a sentence counts as drawn from its source.
    pub const SUPPORTED: f64 = 0.5;

    /// The findings that are only guesses, for a judge who can read to weigh.
    pub fn notes(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !self.vetoes.contains(finding))
    }

    /// Nothing was invented or turned round. Enough for a hook or connecting prose.
    pub fn is_faithful(&self) -> bool {
        self.findings.is_empty()
    }

    /// Faithful, and mostly covered by the source. What a cited claim needs.
    pub fn is_supported(&self) -> bool {
        self.is_faithful() && self.score >= Self::SUPPORTED
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(text) => {
                write!(f, "the number \"{text}\" is not in the source for this claim")
            }
            Self::Name(text) => write!(f, "the name \"{text}\" is not in the source"),
            Self::Quotation(text) => write!(f, "the quotation \"{text}\" is not in the source"),
            Self::DroppedHedge(text) => write!(f, "the source's hedge \"{text}\" was dropped"),
            Self::ReversedNegation(text) => {
                write!(f, "a negation is reversed: the source says \"{text}\"")
            }
        }
    }
}

impl Source {
    /// Prepares an English source.
    pub fn new(text: &str) -> Self {
        Self::in_language(Language::English, text)
    }

    /// Prepares a source. Its comments are no part of what it says.
    pub fn in_language(language: Language, text: &str) -> Self {
        let mut text = text.to_owned();
        for comment in comments(&text) {
            text.replace_range(comment.clone(), &" ".repeat(comment.len()));
        }
        let text = text.as_str();
        let passage = |range: Range<usize>| Passage { text: shown(&text[range.clone()]), range };
        let passages: Vec<_> = pieces(language, text).into_iter().map(passage).collect();
        let folded: Vec<_> = passages.iter().map(|passage| fold(&passage.text)).collect();
        let numbers: Vec<_> = folded.iter().map(|text| language.numbers(text)).collect();
        let ranked = folded.iter().zip(&numbers).map(|(text, numbers)| with_values(text, numbers));
        Self {
            language,
            wordings: (folded.iter().enumerate().rev())
                .map(|(index, text)| (wording(text), index))
                .collect(),
            ranker: Ranker::new(language, ranked),
            mentions: Mentions::new(&folded, numbers),
            passages,
            folded,
        }
    }

    /// Checks a sentence. Given several, it reports all their findings and the lowest score.
    pub fn check(&self, sentence: &str) -> Check {
        if let Some(check) = self.verbatim(&fold(&shown(sentence))) {
            return check;
        }
        let mut checks = self.check_all(sentence).into_iter().map(|(_, check)| check);
        let mut all = checks.next().unwrap_or_default();
        let mut known: HashSet<_> = all.findings.iter().cloned().collect();
        for check in checks {
            for new in check.findings.into_iter().filter(|new| known.insert(new.clone())) {
                all.vetoes.extend(check.vetoes.contains(&new).then(|| new.clone()));
                all.findings.push(new);
            }
            extend_distinct(&mut all.passages, check.passages);
            all.passages.truncate(SHARES.len());
            all.score = all.score.min(check.score);
            all.verbatim &= check.verbatim;
        }
        all
    }

    /// Checks prose sentence by sentence.
    pub fn check_all(&self, prose: &str) -> Vec<(Range<usize>, Check)> {
        let check = |range: Range<usize>| {
            let sentence = fold(&shown(&prose[range.clone()]));
            (range, self.verbatim(&sentence).unwrap_or_else(|| self.compare(&sentence)))
        };
        pieces(self.language, prose).into_iter().map(check).collect()
    }

    fn verbatim(&self, sentence: &str) -> Option<Check> {
        let passage = self.passages[*self.wordings.get(&wording(sentence))?].clone();
        Some(Check { score: 1.0, passages: vec![passage], verbatim: true, ..Check::default() })
    }

    fn compare(&self, sentence: &str) -> Check {
        let query = with_values(sentence, &self.language.numbers(sentence));
        let terms = BTreeSet::from_iter(self.language.terms(&query));
        // The floor keeps a word that fills a short source from counting for nothing.
        let weigh = |term: &String| 1.0 + self.ranker.weight(term);
        let total: f64 = terms.iter().map(weigh).sum();
        let share = |index: usize, terms: &BTreeSet<String>| {
            let covered = terms.iter().filter(|term| self.ranker.has(index, term));
            covered.map(weigh).sum::<f64>() / total
        };
        let hits = self.ranker.rank(&query, CANDIDATES);

        let (mut chosen, mut score, mut left) = (Vec::<usize>::new(), 0.0, terms.clone());
        for worth in SHARES {
            let gains = hits.iter().rev().map(|hit| {
                let next_door = chosen.iter().any(|index| index.abs_diff(hit.index) == 1);
                (hit.index, share(hit.index, &left) * if next_door { 1.0 } else { worth })
            });
            let best = gains.filter(|(_, gain)| *gain > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((index, gain)) = best else { break };
            left.retain(|term| !self.ranker.has(index, term));
            chosen.push(index);
            score += gain;
        }

        let (mut findings, mut vetoes) = (Vec::new(), Vec::new());
        for (finding, is_certain) in self.missing(sentence) {
            extend_distinct(&mut vetoes, Vec::from_iter(is_certain.then(|| finding.clone())));
            extend_distinct(&mut findings, vec![finding]);
        }
        let closest = chosen.first().map_or(0.0, |index| share(*index, &terms));
        if let Some(&index) = chosen.first() {
            let misplaced = self.misplaced(sentence, index, |index, value| {
                let others = terms.iter().filter(|term| *term != value).cloned().collect();
                share(index, &others)
            });
            extend_distinct(&mut findings, misplaced);
        }
        // Of passages that are equally close, the sentence may be restating any.
        let rivals = hits.iter().filter(|hit| share(hit.index, &terms) >= closest - 1e-9);
        let mut seen = BTreeSet::new();
        let stances = (rivals.map(|hit| &self.folded[hit.index]))
            .filter(|passage| seen.insert(*passage))
            .map(|passage| stance::compare(self.language, sentence, passage, closest));
        extend_distinct(&mut findings, stances.min_by_key(Vec::len).unwrap_or_default());
        let passages = chosen.into_iter().map(|index| self.passages[index].clone()).collect();
        Check { findings, vetoes, score: f64::min(score, 1.0), passages, verbatim: false }
    }
}

/// How many ranked passages are looked at.
const CANDIDATES: usize = 30;

/// What the first, second and third passage's cover is worth, unless it adjoins one already
/// taken. Words gathered from all over a long source are weak evidence.
const SHARES: [f64; 3] = [1.0, 0.7, 0.5];

/// The bytes beyond which a "sentence" is text without stops, such as a transcript.
const LONGEST_SENTENCE: usize = 4_000;

/// The sentences, with each overlong one cut at spaces. Left whole, it would seem to cover any
/// claim, and comparing its clauses would take quadratic time.
fn pieces(language: Language, text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    for Range { mut start, end } in language.sentences(text) {
        while end - start > LONGEST_SENTENCE {
            let half = &text[start..text.floor_char_boundary(start + LONGEST_SENTENCE / 2)];
            let length = half.rfind([' ', '\n']).filter(|at| *at > 0).unwrap_or(half.len());
            pieces.push(start..start + length);
            start = end - text[start + length..end].trim_start().len();
        }
        pieces.push(start..end);
    }
    pieces
}

/// The text with each number as its value, so that `$1.2B` and `1.2 billion dollars` are one term.
fn with_values(text: &str, numbers: &[Number]) -> String {
    let (mut plain, mut from) = (String::new(), 0);
    for Number { range, value, .. } in numbers {
        plain.extend([&text[from..range.start], " ", value, " "]);
        from = range.end;
    }
    plain + &text[from..]
}

fn shown(markdown: &str) -> String {
    let line = one_line(markdown);
    Block::inline(&line, &Options::default()).text
}

/// The lines joined, without the `>` that continues a blockquote.
fn one_line(markdown: &str) -> String {
    let lines = markdown.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']));
    lines.collect::<Vec<_>>().join(" ")
}

/// A folded sentence without what quoting it may change: case, markup, outer quotes, the stop.
fn wording(folded: &str) -> String {
    let plain = folded.to_lowercase().replace(['*', '_', '`', '\\'], "");
    plain.trim_matches(['"', '\'', '.', ' ']).to_owned()
}

fn extend_distinct<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !all.contains(&item) {
            all.push(item);
        }
    }
}
