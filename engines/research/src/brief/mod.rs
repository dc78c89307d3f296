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

use quote::Quote;
use reading::Reading;
use select::{Said, Selector};
pub use survey::survey;
use survey::{Bearing, Role};
pub use topic::Topic;
use weights::Weights;

use crate::gates::Profile;
use crate::source::{Source, Standing};

/// The `writer` of a brief's front matter.
pub const WRITER: &str = "extractive";
/// About ten minutes' reading, with the summary and the introductions.
const BODY_WORDS: f64 = 1_400.0;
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
pub fn write(assignment: &Assignment, sources: &[Source]) -> String {
    let ranked = rank(sources, &assignment.topic);
    let readings: Vec<Reading> =
        ranked.iter().map(|(at, _)| Reading::new(&sources[*at], &assignment.topic)).collect();
    let weights = Weights::of_each(&readings);
    let mut said = Said::default();
    let mut selectors = Vec::new();
    for (((at, bearing), reading), weights) in ranked.iter().zip(&readings).zip(&weights) {
        let quotes = quote::quotes(reading, bearing.role, weights, assignment);
        let mut selector = Selector::new(reading, bearing.role, weights, quotes);
        let wanted =
            selectors.len() < if selector.role() == Role::Devoted { MOST_SOURCES } else { FILL_TO };
        if wanted && selector.summarise(&mut said) {
            selectors.push((*at, share(bearing, reading.source), selector));
        }
    }
    let shares: f64 = selectors.iter().map(|(_, share, _)| share).sum();
    let mut chapters = Vec::new();
    for (at, share, selector) in selectors {
        let budget = (BODY_WORDS * share / shares).min(2.0 * share * 250.0);
        chapters.extend(selector.chapter(budget as usize, &mut said).map(|chapter| (at, chapter)));
    }
    chapters.sort_by_key(|(at, chapter)| {
        (chapter.role, chapter.source.date.is_none(), chapter.source.date, *at)
    });
    let chapters: Vec<Chapter> = chapters.into_iter().map(|(_, chapter)| chapter).collect();
    render::paper(assignment, &chapters, &quotables::choose(&chapters))
}

/// The sources worth reading closely, by index, strongest first.
fn rank(sources: &[Source], topic: &Topic) -> Vec<(usize, Bearing)> {
    let usable = |(at, bearing): &(usize, Bearing)| {
        bearing.is_relevant() && sources[*at].standing() != Standing::Abandoned
    };
    let mut ranked: Vec<(usize, Bearing)> =
        survey(sources, topic).into_iter().enumerate().filter(usable).collect();
    ranked.sort_by(|(_, a), (_, b)| a.role.cmp(&b.role).then(b.strength.total_cmp(&a.strength)));
    ranked.truncate(2 * MOST_SOURCES);
    ranked
}

/// A source's claim on the reader's time.
fn share(bearing: &Bearing, source: &Source) -> f64 {
    let by_role = if bearing.role == Role::Devoted { 1.0 } else { 0.4 };
    by_role * if source.standing() == Standing::Current { 1.0 } else { 0.35 }
}
