//! What a sentence is worth to a brief: how relevant it is to the topic, how central to its
//! source, and how well it does without the text around it.

use std::collections::HashMap;

use substrate::Result;
use substrate::text::{names, numbers, terms};

use super::grammar;
use super::lines::{Line, Terms};
use crate::dossier::Dossier;
use crate::gather::{Question, encoder::Nearness};
use crate::prose::{code_spans, plain, without_code};

/// Of one source, besides the sentences that follow them.
const MOST_LINES: usize = 80;
/// The most sentences that are encoded.
const SHORTLIST: usize = 120;
/// So many answers to a question make a brief by themselves.
const ENOUGH: usize = 6;

/// The topic, as weighted terms.
pub struct Subject {
    pub title: Terms,
    note: Terms,
    pub keywords: HashMap<String, f64>,
}

impl Subject {
    pub fn new(title: &str, note: &str, dossier: &Dossier) -> Self {
        let [title, note]: [Terms; 2] =
            [title, note].map(|text| terms(&plain(text)).into_iter().collect());
        let mut keywords: HashMap<String, f64> = dossier.keywords.clone().into_iter().collect();
        for term in title.iter().chain(&note) {
            *keywords.entry(term.clone()).or_default() += 0.5;
        }
        Self { title, note, keywords }
    }

    /// Weighs the lines of each source, and keeps those that stand a chance, in order. A line whose
    /// words the other sources use too is about the subject, and one whose words they lack is about
    /// an example.
    pub fn weigh(&self, sources: impl Iterator<Item = Vec<Line>>) -> Vec<Line> {
        let (mut kept, mut spread, mut all) =
            (Vec::<Line>::new(), HashMap::<String, usize>::new(), 0);
        for lines in sources {
            let uses = uses(&lines);
            kept.extend(self.best_of(lines, &uses));
            uses.into_keys().for_each(|term| *spread.entry(term).or_default() += 1);
            all += 1;
        }
        for line in kept.iter_mut().filter(|line| all > 2 && !line.is_thesis) {
            let is_own = |term: &&String| {
                spread[*term] == 1 && !line.defined.contains(*term) && !self.is_known(term)
            };
            let own =
                line.terms.iter().filter(is_own).count() as f64 / line.terms.len().max(1) as f64;
            line.worth *= 1.0 - 0.6 * own;
        }
        kept
    }

    fn best_of(&self, mut lines: Vec<Line>, uses: &HashMap<String, f64>) -> Vec<Line> {
        let centrality = |line: &Line| best_sum(line.terms.iter().map(|term| uses[term].ln()), 8);
        let most_central = lines.iter().map(centrality).fold(1.0, f64::max);
        let all = lines.len() as f64;
        // In a source that says what is so, the past tense tells of an example.
        let part = |has: fn(&&Line) -> bool| lines.iter().filter(has).count() as f64 / all;
        let explains = part(|line| grammar::is_past(&line.text)) < 0.3;
        // In one that seldom says "we", that is how it shows its reader around.
        let guides = if part(|line| line.is_voiced) < 0.15 { 0.8 } else { 0.2 };
        for (at, line) in lines.iter_mut().enumerate() {
            line.relevance =
                0.65 * self.relevance(&line.terms) + 0.35 * self.relevance(&line.paragraph.terms);
            // A source gives its gist at its start and its end, and the details between.
            let place = at as f64 / all;
            let prominence = 0.35 * (1.0 - place).powi(3)
                + 0.15 * place.powi(8)
                + 0.15 / (1.0 + line.paragraph.depth as f64);
            let merit = 0.3 + 0.4 * centrality(line) / most_central + prominence + self.shape(line);
            let steer = 1.0 + 0.5 * share(&self.note, &line.terms).sqrt();
            let voice = guides * f64::from(line.is_voiced);
            // A thesis is written for someone who has read nothing else.
            let discount = |faults: f64| (1.0 + faults).powi(if line.is_thesis { 0 } else { -2 });
            (line.worth, line.independence) = (
                merit * steer * discount(self.detail(line, explains) + voice),
                discount(self.reliance(line)),
            );
        }
        let opens = |line: &&Line| line.stands_alone;
        let mut values: Vec<f64> = lines.iter().filter(opens).map(Line::value).collect();
        values.sort_by(|a, b| b.total_cmp(a));
        let least = values.get(MOST_LINES).copied().unwrap_or(0.0);
        let mut kept = None;
        lines.retain(|line| {
            kept = Some(line.place.0)
                .filter(|&block| line.stands_alone && line.value() >= least || kept == Some(block));
            kept.is_some() && !line.paragraph.terms.is_empty()
        });
        lines
    }

    fn relevance(&self, terms: &Terms) -> f64 {
        let weight = best_sum(terms.iter().filter_map(|term| self.keywords.get(term).copied()), 6);
        0.7 * weight / (weight + 1.5) + 0.3 * share(&self.title, terms)
    }

    /// A thesis or a definition says the most in a line.
    fn shape(&self, line: &Line) -> f64 {
        let when = |holds: bool, worth: f64| if holds { worth } else { 0.0 };
        let is_key = |term: &&String| self.is_known(term);
        let defines =
            line.defined.iter().filter(is_key).count() as f64 / line.defined.len().max(1) as f64;
        when(line.is_thesis, 0.4) + when(!line.defined.is_empty(), 0.1) + 0.3 * defines
    }

    fn is_known(&self, term: &str) -> bool {
        self.keywords.get(term).is_some_and(|weight| *weight > 0.3)
    }

    /// Signs that a line needs the text before it. Authors put the point of a paragraph first.
    fn reliance(&self, line: &Line) -> f64 {
        let is_recalled =
            grammar::definite_subject(&line.text).is_some_and(|noun| !self.is_known(&noun));
        0.15 * grammar::doubts(&line.text) as f64
            + 0.25 * f64::from(is_recalled)
            + 0.18 * f64::from(line.place.1 > 0 && line.defined.is_empty())
    }

    /// Signs of a worked example or a detail, whose names and figures mean nothing to a newcomer.
    fn detail(&self, line: &Line, explains: bool) -> f64 {
        let bare = without_code(&line.text);
        let is_strange = |name: &str| {
            let mut headings = line.paragraph.headings.iter();
            !headings.any(|heading| heading.contains(name))
                && !terms(name).iter().any(|term| self.is_known(term))
        };
        let strange_code = code_spans(&line.text).filter(|code| is_strange(code)).count();
        let strange_names = names(&bare)
            .iter()
            .filter(|name| name.text != "Code" && is_strange(&name.text))
            .count();
        let is_symbol = |word: &&str| {
            let is_short = word.len() <= 2 && *word != "I";
            is_short && word.starts_with(char::is_uppercase) && !word.ends_with(char::is_lowercase)
        };
        let letters = bare.split([' ', ',', '.']).skip(1).filter(is_symbol).count();
        let figures = numbers(&bare);
        let is_dated = grammar::year(&bare).is_some();
        // After a listing, a strange name is one that the listing made up.
        (0.25 + f64::from(line.paragraph.is_detail)) * strange_code as f64
            + 0.08 * strange_names as f64
            + 0.3 * letters as f64
            + 0.1 * bare.matches('(').count() as f64
            + 0.25 * f64::from(explains && !is_dated && strange_names > 0 && !figures.is_empty())
            + 0.15 * figures.len().saturating_sub(2) as f64
            + 0.02 * (line.words.abs_diff(24).saturating_sub(12)) as f64
            + 0.12 * f64::from(line.paragraph.is_detail)
            + 0.3 * f64::from(line.paragraph.is_example)
            + 0.35 * f64::from(explains && !is_dated && grammar::is_past(&line.text))
            + 0.1 * code_spans(&line.text).count().saturating_sub(2) as f64
    }
}

impl Line {
    pub fn is_answer(&self) -> bool {
        self.answer.is_some_and(|answer| answer >= 0.5)
    }

    /// As the first of a passage.
    pub fn value(&self) -> f64 {
        self.relevance * self.worth * self.independence
    }
}

/// Makes an answer worth two other lines. Where enough can open a passage, only they stay, each
/// with the line after it, and the lines of a source that the operator named.
pub fn answer(lines: &mut Vec<Line>, question: &Question, dossier: &Dossier) {
    for line in lines.iter_mut() {
        let answer = question.answer(&line.text);
        (line.answer, line.worth) = (Some(answer), line.worth * (1.0 + answer));
    }
    if lines.iter().filter(|line| line.is_answer() && line.stands_alone).count() >= ENOUGH {
        let mut next = None;
        lines.retain_mut(|line| {
            line.stands_alone &= line.is_answer() || dossier.is_required(line.source);
            let stays = line.stands_alone || next == Some((line.source, line.place));
            next = line.stands_alone.then_some((line.source, (line.place.0, line.place.1 + 1)));
            stays
        });
    }
}

/// Lets the encoder's reading of the best lines count as much as their words. The rest are
/// taken to be as near as the furthest of those.
pub fn refine(lines: &mut [Line], nearness: Nearness) -> Result<()> {
    let mut best: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].stands_alone).collect();
    best.sort_by(|&a, &b| lines[b].value().total_cmp(&lines[a].value()));
    best.truncate(SHORTLIST);
    let texts: Vec<&str> = best.iter().map(|&at| lines[at].text.as_str()).collect();
    let cosines = nearness(&texts)?;
    let mut sorted = cosines.clone();
    sorted.sort_by(f64::total_cmp);
    let Some(&highest) = sorted.last().filter(|highest| **highest > 0.0) else { return Ok(()) };
    let of_line: HashMap<usize, f64> = best.into_iter().zip(cosines).collect();
    for (at, line) in lines.iter_mut().enumerate() {
        let cosine = of_line.get(&at).unwrap_or(&sorted[sorted.len() / 4]);
        line.cosine = Some(*cosine);
        line.relevance = 0.5 * line.relevance + 0.45 * (cosine / highest).max(0.0).powf(1.5);
    }
    Ok(())
}

/// How many lines have each term.
fn uses(lines: &[Line]) -> HashMap<String, f64> {
    let mut uses = HashMap::new();
    for term in lines.iter().flat_map(|line| &line.terms) {
        *uses.entry(term.clone()).or_default() += 1.0;
    }
    uses
}

/// How much of `wanted` is in `terms`.
fn share(wanted: &Terms, terms: &Terms) -> f64 {
    wanted.intersection(terms).count() as f64 / wanted.len().max(1) as f64
}

fn best_sum(weights: impl Iterator<Item = f64>, most: usize) -> f64 {
    let mut weights = Vec::from_iter(weights);
    weights.sort_by(|a, b| b.total_cmp(a));
    weights.iter().take(most).sum()
}
