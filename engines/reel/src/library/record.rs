//! `<slug>.json`: what a reel says and when. Its presence marks the reel as done.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use substrate::Stamp;
use substrate::artifact::{Fingerprint, Paper};
use substrate::store::Versioned;

use crate::film::Passage;
use crate::picture::Aspect;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub slug: String,
    pub title: String,
    /// The commit at which the paper was read.
    pub commit: String,
    /// The paper's git blob, which tells whether it has changed.
    pub blob: String,
    pub fingerprint: Fingerprint,
    pub rendered: Stamp,
    pub voice: String,
    /// The file name of its track.
    pub music: Option<String>,
    #[serde(default)]
    pub aspect: Aspect,
    /// In seconds.
    pub duration: f64,
    /// What the first seconds show and say.
    pub opening: Option<String>,
    /// The paper's own address.
    pub link: Option<String>,
    pub quotables: Vec<Quoted>,
    /// Digests of the files written beside this one; a file with another is not ours to replace.
    pub digests: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Quoted {
    /// Its place in the paper, from 1.
    pub number: usize,
    pub text: String,
    pub source: Option<String>,
    pub url: Option<String>,
    pub cards: Vec<Cue>,
}

/// Text and when it is shown, in seconds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cue {
    pub text: String,
    pub start: f64,
    pub end: f64,
}

impl Versioned for Record {
    const VERSION: u32 = 1;
}

impl Record {
    /// What a caption leads with: the hook, or the whole Quotable that the reel opens on, or else the first.
    pub fn lead(&self) -> &str {
        let opening = self.opening.as_deref().unwrap_or(&self.title);
        let words = opening.trim_end_matches('…').to_lowercase();
        let quoted = match self
            .quotables
            .iter()
            .find(|quoted| quoted.text.to_lowercase().contains(&words))
        {
            _ if self.title.to_lowercase().starts_with(&words) => self.quotables.first(),
            Some(quoted) => Some(quoted),
            None => return opening,
        };
        quoted.map_or("", |quoted| &quoted.text)
    }

    /// How many of its Quotables this version of the paper does not have.
    pub fn lost_from(&self, paper: &Paper) -> usize {
        self.quotables.iter().filter(|quoted| !paper.contains_quotable(&quoted.text)).count()
    }
}

impl Quoted {
    pub fn of(passage: &Passage) -> Self {
        Self {
            number: passage.number,
            text: passage.script.text.clone(),
            source: passage.source.as_ref().map(|source| source.name.clone()),
            url: passage.source.as_ref().and_then(|source| source.url.clone()),
            cards: passage.script.cards.iter().map(|words| Cue::of(passage, words)).collect(),
        }
    }
}

impl Cue {
    pub fn of(passage: &Passage, words: &std::ops::Range<usize>) -> Self {
        let span = passage.span(words);
        Self {
            text: passage.script.slice(words).to_owned(),
            start: to_millisecond(span.start),
            end: to_millisecond(span.end),
        }
    }
}

pub fn to_millisecond(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

/// "1:05".
pub fn minutes(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
