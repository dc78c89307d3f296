//! The evidence brief: a paper made only of its sources' own sentences, with no model.
//!
//! [`survey`] finds the sources that bear on the topic. In each, [`quote`] keeps and scores the
//! sentences that survive quoting, and [`select`] joins the best into passages. Nothing here does
//! I/O, and the same dossier always gives the same paper.

mod quotables;
mod quote;
mod reading;
mod render;
mod select;
mod survey;
#[cfg(test)]
pub mod tests;
mod topic;
mod weights;
mod wording;
mod zone;

use std::collections::BTreeSet;

pub use quotables::has_quantity;
use quote::Quote;
pub use quote::{figures, is_first_person, total};
use reading::Reading;
pub use render::credit;
use select::{Said, Selector, Substance};
pub use survey::survey;
use survey::{Bearing, Role};
pub use topic::Topic;
use weights::Weights;
pub use wording::{Footing, footing, opens_with_bare_definite};
pub use zone::{Zone, zones};

use crate::gates::{LEAST_SOURCES, Profile, QUOTABLES};
use crate::prose;
use crate::source::{Source, Standing};

/// The `writer` of a brief's front matter.
pub const WRITER: &str = "extractive";
/// About ten minutes' reading, with the summary and the introductions.
const BODY_WORDS: f64 = 1_400.0;
/// For one source.
const LEAST_WORDS: f64 = 50.0;
const MOST_WORDS: f64 = 550.0;
/// A summary with fewer points than this takes one from a source on another subject.
const LEAST_POINTS: usize = 3;
const MOST_SOURCES: usize = 9;
/// Sources that cover the topic only in part are added up to this many in all.
const FILL_TO: usize = 6;

/// What to write.
pub struct Assignment {
    pub title: String,
    pub topic: Topic,
    /// Terms of the operator's note on what matters; sentences that have them are preferred.
    pub steer: BTreeSet<String>,
    pub date: String,
    pub authors: Vec<String>,
    pub profile: Profile,
}

/// Sentences that follow each other in their source.
type Passage = Vec<Quote>;

/// All that is quoted from one source.
struct Chapter<'a> {
    source: &'a Source,
    role: Role,
    /// Its main point, printed in the summary and not again; it may be empty.
    summary: Passage,
    groups: Vec<Group>,
}

/// The passages under one of the source's own headings, or under none worth printing.
struct Group {
    theme: Option<String>,
    passages: Vec<Passage>,
}

impl Chapter<'_> {
    fn quotes(&self) -> impl Iterator<Item = &Quote> {
        self.summary.iter().chain(self.groups.iter().flat_map(|group| &group.passages).flatten())
    }
}

/// The paper's Markdown. Thin sources give a thin paper, which the gates then refuse.
pub fn write(mut assignment: Assignment, sources: &[Source]) -> String {
    let bearings;
    (assignment.topic, bearings) = survey(sources, &assignment.topic);
    let ranked = rank(sources, bearings);
    let readings: Vec<Reading> =
        ranked.iter().map(|(at, _)| Reading::new(&sources[*at], &assignment.topic)).collect();
    let weights = Weights::of_each(&readings);
    let mut candidates: Vec<(Substance, Role, Chosen)> = Vec::new();
    for ((&(at, bearing), reading), weights) in ranked.iter().zip(&readings).zip(&weights) {
        let quotes = quote::quotes(reading, bearing.role, weights, &assignment);
        let selector = Selector::new(reading, bearing.role, weights, quotes);
        let (substance, share) = (selector.substance(), share(bearing, reading.source));
        candidates.extend(
            substance.map(|substance| {
                (substance, bearing.role, Chosen { at, share, reading, selector })
            }),
        );
    }
    candidates.sort_by_key(|(substance, ..)| *substance);
    let devoted = candidates.iter().filter(|(_, role, _)| *role == Role::Devoted).count();
    let solid = candidates.iter().filter(|(substance, ..)| *substance == Substance::Solid).count();
    let mut taken = solid.min(FILL_TO).max(devoted).min(MOST_SOURCES);
    let mut showpieces = 1;
    // Weaker sentences and sources are let in a few at a time, and only while the brief
    // would fail or its Quotables are poor.
    loop {
        let chosen = candidates.iter().take(taken).map(|(.., chosen)| chosen.clone()).collect();
        let chapters = chapters(chosen, showpieces, &assignment);
        let quotables = quotables::choose(&chapters);
        let (has_sources, has_quotables) =
            (chapters.len() >= LEAST_SOURCES, QUOTABLES.contains(&quotables.len()));
        let most_showpieces = if has_quotables { 3 } else { *QUOTABLES.start() };
        if has_sources
            && !quotables::are_fair(&quotables, &chapters)
            && showpieces < most_showpieces
        {
            showpieces += 1;
        } else if !(has_sources && has_quotables) && taken < candidates.len() {
            taken += 1;
        } else {
            return render::paper(&assignment, &chapters, &quotables);
        }
    }
}

/// A source that will be quoted.
#[derive(Clone)]
struct Chosen<'a, 'r> {
    /// Its place in the dossier.
    at: usize,
    share: f64,
    reading: &'r Reading<'a>,
    selector: Selector<'a, 'r>,
}

/// Every source's main point is taken before any detail, so that no detail crowds one out as a repeat.
fn chapters<'a>(
    mut chosen: Vec<Chosen<'a, '_>>,
    showpieces: usize,
    assignment: &Assignment,
) -> Vec<Chapter<'a>> {
    let mut said = Said::default();
    let mut points = 0;
    for source in &mut chosen {
        points += usize::from(source.selector.summarise(points < LEAST_POINTS, &mut said));
    }
    let witnesses: Vec<&Reading> = chosen.iter().map(|source| source.reading).collect();
    for source in &mut chosen {
        let label = source.reading.source.label().map(|(label, _)| label);
        let testimony = label.iter().flat_map(|label| {
            witnesses.iter().flat_map(|witness| quote::testimony(witness, label, assignment))
        });
        source.selector.supplement(testimony.collect(), &mut said);
    }
    let shares: f64 = chosen.iter().map(|source| source.share).sum();
    let mut chapters = Vec::new();
    for Chosen { at, share, reading, selector } in chosen {
        // A brief that quoted all of a short source would be no shorter to read.
        let half = prose::word_count(&reading.source.text) as f64 / 2.0;
        let budget = (BODY_WORDS * share / shares).min(half).clamp(LEAST_WORDS, MOST_WORDS);
        chapters.extend(
            selector.chapter(budget as usize, showpieces, &mut said).map(|chapter| (at, chapter)),
        );
    }
    chapters.sort_by_key(|(at, chapter)| {
        (chapter.role, chapter.source.date.is_none(), chapter.source.date, *at)
    });
    chapters.into_iter().map(|(_, chapter)| chapter).collect()
}

/// The sources worth reading closely, by index, strongest first.
fn rank(sources: &[Source], bearings: Vec<Bearing>) -> Vec<(usize, Bearing)> {
    let usable = |(at, bearing): &(usize, Bearing)| {
        bearing.is_relevant() && sources[*at].standing() != Standing::Abandoned
    };
    let mut ranked: Vec<(usize, Bearing)> =
        bearings.into_iter().enumerate().filter(usable).collect();
    ranked.sort_by(|(_, a), (_, b)| a.role.cmp(&b.role).then(b.strength.total_cmp(&a.strength)));
    ranked.truncate(2 * MOST_SOURCES);
    ranked
}

/// A source's claim on the reader's time.
fn share(bearing: Bearing, source: &Source) -> f64 {
    let by_role = if bearing.role == Role::Devoted { 1.0 } else { 0.5 };
    bearing.strength.max(1.0)
        * by_role
        * if source.standing() == Standing::Current { 1.0 } else { 0.35 }
}
