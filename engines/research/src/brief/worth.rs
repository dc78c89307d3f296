//! What a sentence is worth to a brief: how relevant it is to the topic, how central to its
//! source, and how well it does without the text around it.

use std::collections::HashMap;

use substrate::Result;
use substrate::text::{names, numbers, terms};

use super::lines::{Line, Terms};
use crate::dossier::Dossier;
use crate::gather::encoder::Nearness;
use crate::prose::{code_spans, plain, without_code};

/// Of one source, besides the sentences that follow them.
const MOST_LINES: usize = 120;
/// The most sentences that are encoded.
const SHORTLIST: usize = 120;

/// The topic, as weighted terms.
pub struct Subject {
    pub title: Terms,
    note: Terms,
    keywords: HashMap<String, f64>,
}

impl Subject {
    pub fn new(title: &str, note: &str, dossier: &Dossier) -> Self {
        let [title, note]: [Terms; 2] =
            [title, note].map(|text| terms(&plain(text)).into_iter().collect());
        let mut keywords: HashMap<String, f64> = dossier.keywords.clone().into_iter().collect();
        title
            .iter()
            .chain(&note)
            .for_each(|term| *keywords.entry(term.clone()).or_default() += 0.5);
        Self { title, note, keywords }
    }

    /// Weighs one source's lines, and keeps those that stand a chance, in order.
    pub fn best_of(&self, mut lines: Vec<Line>) -> Vec<Line> {
        let mut uses: HashMap<String, f64> = HashMap::new();
        lines
            .iter()
            .flat_map(|line| &line.terms)
            .for_each(|term| *uses.entry(term.clone()).or_default() += 1.0);
        let centrality = |line: &Line| best_sum(line.terms.iter().map(|term| uses[term].ln()), 8);
        let most_central = lines.iter().map(centrality).fold(1.0, f64::max);
        let all = lines.len() as f64;
        for (at, line) in lines.iter_mut().enumerate() {
            line.relevance =
                0.65 * self.relevance(&line.terms) + 0.35 * self.relevance(&line.paragraph.terms);
            let earliness =
                0.25 * (1.0 - at as f64 / all).powi(2) + 0.15 / (1.0 + line.paragraph.depth as f64);
            let merit = 0.3 + 0.4 * centrality(line) / most_central + earliness + self.shape(line);
            let steer = 1.0 + 0.5 * share(&self.note, &line.terms).sqrt();
            line.worth = merit * steer * self.independence(line);
        }
        let mut values: Vec<f64> = lines.iter().map(Line::value).collect();
        values.sort_by(|a, b| b.total_cmp(a));
        let least = values.get(MOST_LINES).copied().unwrap_or(0.0);
        let mut kept = None;
        lines.retain(|line| {
            kept = Some(line.place.0)
                .filter(|&block| line.value() >= least || line.is_thesis || kept == Some(block));
            kept.is_some() && line.relevance > 0.0
        });
        lines
    }

    fn relevance(&self, terms: &Terms) -> f64 {
        let weight = best_sum(terms.iter().filter_map(|term| self.keywords.get(term).copied()), 6);
        0.7 * weight / (weight + 1.5) + 0.3 * share(&self.title, terms)
    }

    /// Authors put the point of a paragraph first, and a definition says the most in a line.
    fn shape(&self, line: &Line) -> f64 {
        let when = |holds: bool, worth: f64| if holds { worth } else { 0.0 };
        let headed = Terms::from_iter(terms(&line.paragraph.headings.join(" ")));
        let is_key = |term: &&String| headed.contains(*term) || self.is_known(term);
        let defines =
            line.defined.iter().filter(is_key).count() as f64 / line.defined.len().max(1) as f64;
        when(line.place.1 == 0, 0.15)
            + when(line.is_thesis, 0.4)
            + when(!line.defined.is_empty(), 0.1)
            + 0.3 * defines
    }

    fn is_known(&self, term: &str) -> bool {
        self.keywords.get(term).is_some_and(|weight| *weight > 0.3)
    }

    /// From 0 to 1. A worked example has names and figures that mean nothing outside it.
    fn independence(&self, line: &Line) -> f64 {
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
        let letters = bare
            .split([' ', ',', '.'])
            .skip(1)
            .filter(|word| {
                word.len() <= 2
                    && *word != "I"
                    && word.starts_with(char::is_uppercase)
                    && !word.ends_with(char::is_lowercase)
            })
            .count();
        let faults = 0.25 * strange_code as f64
            + 0.08 * strange_names as f64
            + 0.3 * (letters + line.pointers) as f64
            + 0.2 * line.recalled.iter().filter(|term| !self.is_known(term)).count() as f64
            + 0.15 * numbers(&bare).len().saturating_sub(2) as f64
            + 0.02 * (line.words.abs_diff(24).saturating_sub(12)) as f64
            + 0.3 * f64::from(line.paragraph.is_detail)
            + 0.1 * code_spans(&line.text).count().saturating_sub(2) as f64
            + 0.15 * f64::from(line.is_voiced && !line.is_thesis);
        // A thesis is written for someone who has read nothing else.
        1.0 / (1.0 + faults).powi(if line.is_thesis { 0 } else { 2 })
    }
}

impl Line {
    pub fn value(&self) -> f64 {
        self.relevance * self.worth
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
        line.relevance = 0.5 * line.relevance + 0.4 * (cosine / highest).max(0.0);
    }
    Ok(())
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
