//! Chooses one source's passages: the one for the summary, then the best of its sections.

use std::collections::{BTreeSet, HashMap};

use substrate::text::Source as Evidence;

use super::quotables::appeal;
use super::quote::Quote;
use super::reading::Reading;
use super::survey::Role;
use super::weights::Weights;
use super::zone::{self, Zone};
use super::{Chapter, Group, Passage, wording};
use crate::gates;
use crate::prose::markdown;

/// The least score of a sentence that opens a passage, and of one that continues it.
const WORTH_QUOTING: f64 = 1.7;
const WORTH_CONTINUING: f64 = 0.6;
const PASSAGE_WORDS: usize = 85;
const PASSAGES_A_GROUP: usize = 3;

/// The terms of every sentence chosen so far, from any source.
#[derive(Default)]
pub struct Said(Vec<BTreeSet<String>>);

impl Said {
    fn has(&self, quote: &Quote) -> bool {
        self.0.iter().any(|said| {
            let shared = said.intersection(&quote.terms).count();
            shared * 10 >= quote.terms.len() * 7
                || said.len() >= 6
                    && shared * 10 >= said.len() * 9
                    && shared * 2 > quote.terms.len()
        })
    }
}

pub struct Selector<'a, 'r> {
    reading: &'r Reading<'a>,
    role: Role,
    weights: &'r Weights,
    /// Those not yet used.
    quotes: HashMap<usize, Quote>,
    evidence: Evidence,
    summary: Passage,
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
            evidence: gates::evidence_of(reading.source),
            summary: Vec::new(),
        }
    }

    pub fn role(&self) -> Role {
        self.role
    }

    /// Sets aside the source's main point for the summary. Returns whether it has one.
    pub fn summarise(&mut self, said: &mut Said) -> bool {
        let mut heads = self.ranked();
        if self.role == Role::Devoted {
            let in_lead = |line: &usize| self.reading.lines[*line].zone == Zone::Lead;
            let first = heads.iter().copied().filter(in_lead).min();
            heads.splice(0..0, self.reading.thesis.filter(|line| heads.contains(line)).or(first));
        }
        let Some(mut passage) = heads.into_iter().find_map(|head| self.take(head, 60, said)) else {
            return false;
        };
        if passage.first().is_some_and(|head| head.cut) {
            // The thesis names what is new without saying what it is for, so a definition goes with it.
            let defines = |line: &usize| {
                self.quotes
                    .get(line)
                    .is_some_and(|q| q.defines && self.weights.names_coinage(&q.text))
            };
            let definitions: Vec<usize> = self.ranked().into_iter().filter(defines).collect();
            if let Some(definition) =
                definitions.into_iter().find_map(|head| self.take(head, 0, said))
            {
                passage.extend(definition);
            }
        }
        self.summary = passage;
        true
    }

    /// Fills the source's own chapter with about `budget` words.
    pub fn chapter(mut self, budget: usize, said: &mut Said) -> Option<Chapter<'a>> {
        let mut groups: Vec<(Option<usize>, Vec<Passage>)> = Vec::new();
        let mut spent = 0;
        let mut heads = self.ranked();
        // The best candidate for a Quotable has to be in the body.
        let appeal_of =
            |line: &usize| Some((*line, appeal(self.quotes.get(line)?, self.reading.source)?));
        let showpiece = heads
            .iter()
            .filter_map(appeal_of)
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        heads.splice(0..0, showpiece.map(|(line, _)| line));
        for head in heads {
            let heading = self.theme_of(head);
            let group = groups.iter().position(|(theme, _)| *theme == heading);
            let room = match group.and_then(|at| groups.get(at)) {
                Some((theme, passages)) => {
                    passages.len() < PASSAGES_A_GROUP + usize::from(theme.is_none())
                }
                None => groups.len() <= budget / 70,
            };
            let worthy = self.quotes.get(&head).is_some_and(|quote| quote.score >= self.bar());
            if spent >= budget || !room || !worthy {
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
        let group = |(heading, mut passages): (Option<usize>, Vec<Passage>)| {
            passages.sort_by_key(|passage| passage.first().map(|quote| quote.line));
            let theme =
                heading.and_then(|at| zone::theme(&self.reading.prose.headings.get(at)?.text));
            Group { theme: theme.map(str::to_owned), passages }
        };
        let groups: Vec<Group> = groups.into_iter().map(group).collect();
        let chapter =
            Chapter { source: self.reading.source, role: self.role, summary: self.summary, groups };
        let is_empty = chapter.quotes().next().is_none();
        (!is_empty).then_some(chapter)
    }

    /// A source that is about something else has to say more to earn a place.
    fn bar(&self) -> f64 {
        WORTH_QUOTING + if self.role == Role::Devoted { 0.0 } else { 0.6 }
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
            !zone::is_title(prose, *at) && zone::theme(&prose.headings[*at].text).is_some()
        };
        let trail = std::iter::successors(self.reading.block(line).heading, parent);
        trail.filter(|_| line.zone != Zone::Problem).find(is_theme)
    }

    /// Takes a sentence and those that continue it, up to `most` words.
    fn take(&mut self, head: usize, most: usize, said: &mut Said) -> Option<Passage> {
        let first =
            self.quotes.remove(&head).filter(|quote| self.is_new_and_faithful(quote, said))?;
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
                words + next.words <= most && passage.len() < 3 && self.continues(next, &passage);
            if !(fits || wording::qualifies(&next.text)) || !self.is_new_and_faithful(next, said) {
                break;
            }
            words += next.words;
            said.0.push(next.terms.clone());
            passage.extend(self.quotes.remove(&line));
        }
        Some(passage)
    }

    fn continues(&self, next: &Quote, passage: &Passage) -> bool {
        let before: Vec<&str> = passage.iter().map(|quote| quote.text.as_str()).collect();
        let from_the_top = passage
            .first()
            .is_some_and(|head| !head.cut && self.reading.lines[head.line].opens_block);
        let is_narrative = self.reading.thesis.is_none() && self.role == Role::Devoted;
        (from_the_top || wording::is_resolved_by(&next.text, &before.join(" ")))
            && (next.score >= WORTH_CONTINUING || is_narrative && next.score >= 0.0)
            && (self.role == Role::Devoted || next.on_topic || !wording::is_new_subject(&next.text))
    }

    /// The gates' own check, so that an edit which changed the meaning costs a sentence, not the paper.
    fn is_new_and_faithful(&self, quote: &Quote, said: &Said) -> bool {
        (self.reading.thesis == Some(quote.line) && !said.0.contains(&quote.terms)
            || !said.has(quote))
            && gates::unfinished(&quote.text).is_none()
            && self.evidence.check(&markdown(&quote.text)).is_supported()
    }
}
