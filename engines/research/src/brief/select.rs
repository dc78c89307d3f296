//! Chooses one source's passages: the one for the summary, then the best of its sections.

use std::collections::{BTreeSet, HashMap};
use std::{cell::OnceCell, rc::Rc};

use substrate::text::Source as Evidence;

use super::quotables::appeal;
use super::quote::{Quote, is_first_person};
use super::reading::Reading;
use super::survey::Role;
use super::weights::Weights;
use super::zone::{self, Zone};
use super::{Chapter, Group, Passage, wording};
use crate::gates;
use crate::prose::markdown;

/// The least score of a sentence that opens a passage, and of one that continues it.
const WORTH_QUOTING: f64 = 2.0;
/// The same for a brief that would fail without it.
const WORTH_A_LAST_PLACE: f64 = 1.4;
const WORTH_CONTINUING: f64 = 0.9;
const SUMMARY_WORDS: usize = 80;
const DEFINITION_WORDS: usize = 50;
const PASSAGE_WORDS: usize = 85;
const PASSAGES_A_GROUP: usize = 3;
/// On average.
const WORDS_A_PASSAGE: usize = 30;

/// The terms of every sentence chosen so far, from any source.
#[derive(Default)]
pub struct Said(Vec<BTreeSet<String>>);

impl Said {
    /// The last `own` sentences are those of its passage, whose words it is bound to share.
    fn has(&self, quote: &Quote, own: usize) -> bool {
        self.0.iter().rev().skip(own).any(|said| {
            let shared = said.intersection(&quote.terms).count();
            let mostly = |whole: usize, percent: usize| 100 * shared >= percent * whole;
            mostly(quote.terms.len(), 75) && mostly(said.len(), 40)
                || mostly(said.len(), 80) && mostly(quote.terms.len(), 50)
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Substance {
    Solid,
    /// One fair sentence, which earns a place only in a brief that is short of sources.
    Slight,
}

#[derive(Clone)]
pub struct Selector<'a, 'r> {
    reading: &'r Reading<'a>,
    role: Role,
    weights: &'r Weights,
    /// Those not yet used.
    quotes: HashMap<usize, Quote>,
    evidence: Rc<OnceCell<Evidence>>,
    summary: Passage,
    testimony: Option<Quote>,
}

impl<'a, 'r> Selector<'a, 'r> {
    pub fn new(
        reading: &'r Reading<'a>,
        role: Role,
        weights: &'r Weights,
        quotes: HashMap<usize, Quote>,
    ) -> Self {
        Self {
            reading,
            role,
            weights,
            quotes,
            evidence: Rc::default(),
            summary: Vec::new(),
            testimony: None,
        }
    }

    /// How much the source has to say, or `None` if nothing in it is worth quoting.
    pub fn substance(&self) -> Option<Substance> {
        let worthy =
            || self.quotes.values().filter(|quote| quote.opens && quote.score >= self.bar());
        match worthy().count() {
            _ if self.role == Role::Devoted => {
                self.quotes.values().any(|quote| quote.opens).then_some(Substance::Solid)
            }
            0 => self
                .quotes
                .values()
                .any(|quote| quote.opens && quote.score >= WORTH_A_LAST_PLACE)
                .then_some(Substance::Slight),
            1 if worthy().all(|quote| quote.score < self.bar() + 1.0) => Some(Substance::Slight),
            _ => Some(Substance::Solid),
        }
    }

    /// Sets aside the source's main point for the summary, and tells whether it has one. A source
    /// on another subject gives its best passage only if the summary is `thin`.
    pub fn summarise(&mut self, thin: bool, said: &mut Said) -> bool {
        let ranked = self.ranked();
        let in_lead = |line: &&usize| self.reading.lines[**line].zone == Zone::Lead;
        let opening = ranked.iter().filter(in_lead).min().filter(|_| self.role == Role::Devoted);
        let mut heads: Vec<usize> = self
            .reading
            .thesis
            .iter()
            .filter(|line| ranked.contains(line))
            .chain(opening)
            .copied()
            .collect();
        if self.role == Role::Devoted || thin && self.reading.thesis.is_none() {
            heads.extend(&ranked);
        }
        let most = |head: usize| {
            if self.quotes.get(&head).is_some_and(|quote| quote.cut) { 0 } else { SUMMARY_WORDS }
        };
        let heads: Vec<(usize, usize)> = heads.into_iter().map(|head| (head, most(head))).collect();
        self.summary = heads
            .into_iter()
            .find_map(|(head, most)| self.take(head, most, said))
            .unwrap_or_default();
        !self.summary.is_empty()
    }

    /// Makes up for a thesis that cannot stand alone, with another source's word on this one, or
    /// else with a definition of what the thesis only names.
    pub fn supplement(&mut self, testimony: Vec<Quote>, said: &mut Said) {
        let Some(thesis) = self.summary.first().filter(|_| self.role == Role::Devoted) else {
            return;
        };
        let (cut, source) = (thesis.cut, self.reading.source);
        if appeal(thesis, source).is_some() && !is_first_person(&thesis.text) {
            return;
        }
        let defines = |line: &usize| {
            self.quotes
                .get(line)
                .is_some_and(|q| cut && q.defines && self.weights.names_coinage(&q.text))
        };
        let definitions: Vec<usize> = self.ranked().into_iter().filter(defines).collect();
        let definition =
            definitions.into_iter().find_map(|head| self.take(head, DEFINITION_WORDS, said));
        let best = testimony.into_iter().max_by_key(|quote| appeal(quote, source).is_some());
        said.0.extend(best.iter().map(|quote| quote.terms.clone()));
        self.summary.extend(definition.unwrap_or_default());
        self.testimony = best;
    }

    /// Fills the source's own chapter with about `budget` words. A Quotable has to be in the body,
    /// so the best `showpieces` candidates go in first.
    pub fn chapter(
        mut self,
        budget: usize,
        showpieces: usize,
        said: &mut Said,
    ) -> Option<Chapter<'a>> {
        let mut groups: Vec<(Option<usize>, Vec<Passage>)> = Vec::new();
        let mut spent = 0;
        let mut heads = self.ranked();
        let appeal_of =
            |line: &usize| Some((*line, appeal(self.quotes.get(line)?, self.reading.source)?));
        let mut best: Vec<(usize, f64)> = heads.iter().filter_map(appeal_of).collect();
        best.sort_by(|a, b| b.1.total_cmp(&a.1));
        best.truncate(showpieces);
        heads.splice(0..0, best.iter().map(|(line, _)| *line));
        // A source with few headings would otherwise be heard less than one with many.
        let themes = BTreeSet::from_iter(heads.iter().map(|head| self.theme_of(*head))).len();
        let per_group = PASSAGES_A_GROUP.max(budget / WORDS_A_PASSAGE / themes.max(1));
        for (place, head) in heads.into_iter().enumerate() {
            let heading = self.theme_of(head);
            let group = groups.iter().position(|(theme, _)| *theme == heading);
            let room = match group.and_then(|at| groups.get(at)) {
                Some((theme, passages)) => {
                    passages.len() < per_group + usize::from(theme.is_none())
                }
                None => groups.len() <= budget / 55,
            };
            // A source on the very topic is worth hearing even where it has few fine sentences.
            let on_topic = self.quotes.get(&head).is_some_and(|quote| quote.on_topic);
            let allowance = match self.role {
                Role::Devoted if on_topic && spent < 2 * budget / 3 => 0.5,
                Role::Devoted if spent < budget / 3 => 0.4,
                _ => 0.0,
            };
            let score = self.quotes.get(&head).map_or(f64::MIN, |quote| quote.score);
            let is_needed = (groups.is_empty() && place >= best.len()
                || place < best.len() && showpieces > 1)
                && score >= WORTH_A_LAST_PLACE;
            if !is_needed && (spent >= budget || !room || score + allowance < self.bar()) {
                continue;
            }
            let Some(passage) = self.take(head, PASSAGE_WORDS, said) else { continue };
            spent += passage.iter().map(|quote| quote.words).sum::<usize>();
            match group.and_then(|at| groups.get_mut(at)) {
                Some((_, passages)) => passages.push(passage),
                None => groups.push((heading, vec![passage])),
            }
        }
        groups.sort_by_key(|(heading, _)| *heading);
        if let Some(quote) = self.testimony.take() {
            match groups.first_mut() {
                Some((None, passages)) => passages.push(vec![quote]),
                _ => groups.insert(0, (None, vec![vec![quote]])),
            }
        }
        let group = |(heading, mut passages): (Option<usize>, Vec<Passage>)| {
            passages.sort_by_key(|passage| {
                passage
                    .first()
                    .map(|quote| (quote.source == self.reading.source.sha256, quote.line))
            });
            let theme =
                heading.and_then(|at| zone::theme(&self.reading.prose.headings.get(at)?.text));
            Group { theme: theme.map(str::to_owned), passages }
        };
        let groups: Vec<Group> = groups.into_iter().map(group).collect();
        let mut chapter =
            Chapter { source: self.reading.source, role: self.role, summary: self.summary, groups };
        if chapter.groups.is_empty() && !chapter.summary.is_empty() {
            // Its one passage is better under its introduction than far from an empty section.
            chapter
                .groups
                .push(Group { theme: None, passages: vec![std::mem::take(&mut chapter.summary)] });
        }
        (!chapter.groups.is_empty()).then_some(chapter)
    }

    /// A source that is about something else has to say more to earn a place.
    fn bar(&self) -> f64 {
        WORTH_QUOTING + if self.role == Role::Devoted { 0.0 } else { 0.3 }
    }

    /// The lines that may open a passage, best first.
    fn ranked(&self) -> Vec<usize> {
        let mut heads: Vec<&Quote> = self.quotes.values().filter(|quote| quote.opens).collect();
        heads.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.line.cmp(&b.line)));
        heads.iter().map(|quote| quote.line).collect()
    }

    /// The nearest heading above a line that names a theme.
    fn theme_of(&self, line: usize) -> Option<usize> {
        let (prose, line) = (&self.reading.prose, &self.reading.lines[line]);
        let parent = |at: &usize| prose.headings.get(*at)?.parent;
        let is_theme = |at: &usize| {
            !prose.is_title(*at)
                && zone::theme(&prose.headings[*at].text).is_some()
                && (prose.headings[*at].level <= 3 || self.role == Role::Partial)
        };
        let trail = std::iter::successors(self.reading.block(line).heading, parent);
        trail.filter(|_| line.zone != Zone::Problem).find(is_theme)
    }

    /// Takes a sentence and those that continue it, up to `most` words.
    fn take(&mut self, head: usize, most: usize, said: &mut Said) -> Option<Passage> {
        let first =
            self.quotes.remove(&head).filter(|quote| self.is_new_and_faithful(quote, said, 0))?;
        let mut words = first.words;
        said.0.push(first.terms.clone());
        let mut passage = vec![first];
        for line in head + 1.. {
            let Some(next) =
                self.quotes.get(&line).filter(|_| !self.reading.lines[line].opens_block)
            else {
                break;
            };
            let fits =
                words + next.words <= most && passage.len() < 4 && self.continues(next, &passage);
            if !(fits || wording::qualifies(&next.text))
                || !self.is_new_and_faithful(next, said, passage.len())
            {
                break;
            }
            words += next.words;
            said.0.push(next.terms.clone());
            passage.extend(self.quotes.remove(&line));
        }
        // "This has many uses." is only a bridge to a sentence that did not fit.
        if passage.len() > 1
            && passage
                .last()
                .is_some_and(|last| last.terms.len() <= 5 && last.text.starts_with("This "))
        {
            passage.pop();
        }
        Some(passage)
    }

    fn continues(&self, next: &Quote, passage: &Passage) -> bool {
        let before: Vec<&str> = passage.iter().map(|quote| quote.text.as_str()).collect();
        let from_the_top = passage.first().is_some_and(|head| head.leads);
        let is_narrative = self.reading.thesis.is_none() && self.role == Role::Devoted;
        (from_the_top && is_narrative || wording::is_resolved_by(&next.text, &before.join(" ")))
            && (next.score >= WORTH_CONTINUING
                || (is_narrative || !next.opens && passage.len() == 1) && next.score >= 0.3)
            && (self.role == Role::Devoted || next.on_topic || !wording::is_new_subject(&next.text))
    }

    /// The gates' own check, so that an edit which changed the meaning costs a sentence, not the paper.
    fn is_new_and_faithful(&self, quote: &Quote, said: &Said, own: usize) -> bool {
        (self.reading.thesis == Some(quote.line) && !said.0.contains(&quote.terms)
            || !said.has(quote, own))
            && gates::unfinished(&quote.text).is_none()
            && self
                .evidence
                .get_or_init(|| gates::evidence_of(self.reading.source))
                .check(&markdown(&quote.text))
                .is_supported()
    }
}
