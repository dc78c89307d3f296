//! Takes the best sentence that says something new, with those that complete it, until the brief is full.

use super::lines::{Line, Terms};
use crate::dossier::Dossier;

/// About seven minutes' reading.
const WORDS: usize = 1_400;
const SUMMARY_POINTS: usize = 4;
const LONGEST_PASSAGE: usize = 3;
/// Of one source. A topic that few sources treat gets a short brief, not a copy of the best one.
const MOST_PASSAGES: usize = 10;
/// The most sources that are sure of a passage.
const MOST_SOURCES: usize = 40;
/// Beside the best line's value. A brief ends early sooner than go below it.
const LEAST_VALUE: f64 = 0.2;
/// A line with this share of its terms in one that is already taken only repeats it.
const REPEAT: f64 = 0.7;

/// Sentences that follow each other in their source.
pub type Passage<'a> = &'a [Line];

/// The summary, which opens with what the subject is, and the rest, with the `wanted` lines
/// that repeat nothing.
pub fn passages<'a>(
    lines: &'a [Line],
    title: &Terms,
    wanted: &[&Line],
    dossier: &Dossier,
) -> (Vec<Passage<'a>>, Vec<Passage<'a>>) {
    let weights = Vec::from_iter((0..dossier.sources.len()).map(|at| dossier.weight(at)));
    let mut picker = Picker {
        lines,
        free: vec![true; lines.len()],
        said: Terms::new(),
        shares: weights.iter().map(|weight| weight.powi(3)).collect(),
        taken: vec![0; weights.len()],
        words: 0,
    };
    // What the subject is: a definition of its weightiest words, or what the best source sets out to do.
    let opens = |line: &Line| {
        let keyword = |term| dossier.keywords.get(term).copied().unwrap_or(0.0);
        // "A price floor" is not what "price" is.
        let apt = |term| if title.contains(term) { 1.0 } else { 0.5 * keyword(term) };
        let aptness = line.defined.iter().map(apt).reduce(f64::min).unwrap_or(0.0);
        line.relevance * (1.0 + 4.0 * aptness.powi(2) + 3.0 * f64::from(line.is_thesis))
            / (1.0 + 0.5 * f64::from(line.is_voiced))
    };
    let named =
        |line: &Line| title.intersection(&line.terms).count() as f64 / title.len().max(1) as f64;
    let mut summary =
        Vec::from_iter(picker.take(|line| opens(line) * (0.5 + named(line).powi(2)), 2));
    let points = if dossier.is_series() { SUMMARY_POINTS + 2 } else { SUMMARY_POINTS };
    for _ in 0..points.min(lines.len() / 4) {
        let taken = picker.taken.clone();
        let bias = |line: &Line| {
            let is_point = line.is_thesis || line.independence > 0.7 && !line.paragraph.is_example;
            f64::from(is_point && taken[line.source] == 0) * opens(line).sqrt() * line.relevance
        };
        summary.extend(picker.take(bias, 1));
    }
    if dossier.is_series() {
        summary.sort_by_key(|passage| dossier.sources[passage[0].source].date);
    }
    let mut sources = Vec::from_iter(0..weights.len());
    sources.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let mut body = Vec::from_iter(wanted.iter().filter_map(|&wanted| {
        picker.take(|line| f64::from(std::ptr::eq(line, wanted)), LONGEST_PASSAGE)
    }));
    let least = LEAST_VALUE
        * lines.iter().filter(|line| !line.is_thesis).map(Line::value).fold(0.0, f64::max);
    for source in sources.into_iter().take(MOST_SOURCES) {
        // A source that was taken for an answer has no other claim, unless the operator named it.
        let has_claim = |line: &Line| {
            line.source == source && (line.answer.is_none() || dossier.is_required(source))
        };
        if picker.taken[source] == 0 {
            body.extend(picker.take(|line| f64::from(has_claim(line)), LONGEST_PASSAGE));
        }
    }
    while picker.words < WORDS
        && let Some(passage) = picker.take(|line| f64::from(line.value() >= least), LONGEST_PASSAGE)
    {
        body.push(passage);
    }
    (summary, body)
}

struct Picker<'a> {
    lines: &'a [Line],
    /// Neither taken nor a repeat of one that is.
    free: Vec<bool>,
    said: Terms,
    /// For each source, its claim on the reader's time, and how many passages it has given.
    shares: Vec<f64>,
    taken: Vec<usize>,
    words: usize,
}

impl<'a> Picker<'a> {
    /// The passage of at most `longest` lines that opens best, with each opening weighed by `bias`.
    fn take(&mut self, bias: impl Fn(&Line) -> f64, longest: usize) -> Option<Passage<'a>> {
        let lines = self.lines;
        let merit = |at: usize| {
            let line = &lines[at];
            let turn =
                self.shares[line.source].max(0.01) / (1.0 + 0.12 * self.taken[line.source] as f64);
            (at, bias(line) * turn * line.independence * self.fresh_value(line))
        };
        let open = (0..lines.len()).rev().filter(|&at| {
            self.free[at] && lines[at].stands_alone && self.taken[lines[at].source] < MOST_PASSAGES
        });
        let (first, _) =
            open.map(merit).filter(|(_, merit)| *merit > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (opening, mut end) = (&lines[first], first + 1);
        let least = 0.4 * self.fresh_value(opening);
        self.mark(opening);
        while let Some(next) = lines[..lines.len().min(first + longest)].get(end)
            && (next.source, next.place)
                == (opening.source, (opening.place.0, opening.place.1 + end - first))
            && self.free[end]
            && next.is_voiced == opening.is_voiced
            && self.fresh_value(next) >= least
        {
            self.mark(next);
            end += 1;
        }
        self.taken[opening.source] += 1;
        Some(&lines[first..end])
    }

    fn fresh_value(&self, line: &Line) -> f64 {
        let new = line.terms.iter().filter(|term| !self.said.contains(*term)).count();
        line.relevance * line.worth * (0.4 + new as f64 / line.terms.len().max(8) as f64)
    }

    fn mark(&mut self, line: &Line) {
        for (other, free) in self.lines.iter().zip(&mut self.free).filter(|(_, free)| **free) {
            *free = (other.terms.intersection(&line.terms).count() as f64)
                < REPEAT * other.terms.len() as f64;
        }
        self.said.extend(line.terms.iter().cloned());
        self.words += line.words;
    }
}
