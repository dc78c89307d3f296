//! One paper's own copy of its sources, and how they were found. Nothing outside it can be cited.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use substrate::Versioned;

use crate::source::Source;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Dossier {
    /// The title that they were gathered for.
    #[serde(default)]
    pub topic: Option<String>,
    /// The sources' own word for what the title asks the cause of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub sources: Vec<Source>,
    /// Every document that was looked at, best first.
    #[serde(default)]
    pub considered: Vec<Considered>,
    /// The stems that mark the subject in these sources, weighed from 0 to 1.
    #[serde(default)]
    pub keywords: BTreeMap<String, f64>,
    /// Why the sources may not cover the topic. The paper then waits for approval.
    #[serde(default)]
    pub doubt: Option<String>,
}

impl Versioned for Dossier {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Considered {
    /// Of one that could not be read, its name and the cause.
    pub title: String,
    /// Its file or its address.
    pub place: Option<String>,
    /// Its place in [`Dossier::sources`], if it was taken.
    pub source: Option<usize>,
    /// From 0 to 1, against the best source.
    pub score: f64,
    pub choice: Choice,
}

/// Why a document is in the dossier or not.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    #[strum(to_string = "you asked for it")]
    Required,
    #[strum(to_string = "the paper cited it before")]
    Kept,
    #[strum(to_string = "among the nearest to the topic")]
    Near,
    #[strum(to_string = "found for one of the writer's questions")]
    Sought,
    #[strum(to_string = "near the topic, but nearer sources took the room")]
    Outranked,
    #[strum(to_string = "too far from the topic")]
    Far,
    #[strum(to_string = "rejected or withdrawn")]
    Abandoned,
    #[strum(to_string = "a copy of another source")]
    Copy,
    #[strum(to_string = "it could not be read")]
    Unread,
}

impl Dossier {
    /// Adds sources that a later search found.
    pub fn extend(&mut self, sources: impl IntoIterator<Item = Source>) {
        for source in sources {
            let (title, place) = (crate::prose::plain(&source.title), source.place());
            let earlier =
                self.considered.iter().position(|one| one.place == place && one.title == title);
            let score = earlier.map_or(0.0, |at| self.considered.remove(at).score);
            let at = Some(self.sources.len());
            self.considered.push(Considered {
                title,
                place,
                source: at,
                score,
                choice: Choice::Sought,
            });
            self.sources.push(source);
        }
        self.sources = Self::of(std::mem::take(&mut self.sources)).sources;
    }

    /// Numbers the sources that a reader could not otherwise tell apart.
    pub fn of(sources: impl IntoIterator<Item = Source>) -> Self {
        let mut references = HashSet::new();
        let distinct = |mut source: Source| {
            let (title, mut copy) = (source.title.clone(), 1);
            while !references.insert(source.reference()) {
                copy += 1;
                source.title = format!("{title} ({copy})");
            }
            source
        };
        Self { sources: sources.into_iter().map(distinct).collect(), ..Self::default() }
    }

    /// Whether its sources are numbered and dated, and so build on each other.
    pub fn is_series(&self) -> bool {
        self.sources.iter().all(|source| source.date.is_some() && source.label().is_some())
    }

    /// How a source was found. A dossier of release 0.1.0 does not say.
    pub fn finding(&self, source: usize) -> Option<&Considered> {
        self.considered.iter().find(|one| one.source == Some(source))
    }

    /// From 0 to 1: how much a source has to do with the topic. One that the operator named has much.
    pub fn weight(&self, source: usize) -> f64 {
        let score = self.finding(source).map_or(1.0, |found| found.score);
        if self.is_required(source) { score.max(0.7) } else { score }
    }

    /// Whether the operator named it.
    pub fn is_required(&self, source: usize) -> bool {
        self.finding(source).is_some_and(|found| found.choice == Choice::Required)
    }
}
