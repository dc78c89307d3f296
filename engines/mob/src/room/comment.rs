//! An editor's comment, and the turn in which the author rules on it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use substrate::text;

use crate::{citation::Citation, quotation::Edit, story::agent::Agent};

/// The share of their words that two comments must have in common to be the same one.
const SAME_WORDS: f64 = 0.7;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Comment {
    pub agent: Agent,
    pub summary: String,
    pub text: String,
    pub citations: Vec<Citation>,
    pub edits: Vec<Edit>,
    pub origin: Origin,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Model,
    /// `blank` is an edit whose replacement the author's own words complete.
    Code {
        blank: Option<Edit>,
    },
    /// It came in with a manuscript, from the person named.
    Imported {
        id: String,
        author: String,
    },
    /// A finding of the report.
    Report {
        id: String,
    },
}

impl Comment {
    /// One citation that fails is enough: the rest of the comment may lean on it.
    pub fn is_advisory(&self) -> bool {
        let is_unsupported =
            self.citations.is_empty() || self.citations.iter().any(|c| c.excerpt().is_err());
        is_unsupported && !matches!(self.origin, Origin::Imported { .. })
    }

    /// What names it from one review to the next, if it was made outside any.
    pub fn id(&self) -> Option<&str> {
        match &self.origin {
            Origin::Imported { id, .. } | Origin::Report { id } => Some(id),
            Origin::Model | Origin::Code { .. } => None,
        }
    }

    /// The editor or the person who makes it.
    pub fn speaker(&self) -> String {
        match &self.origin {
            Origin::Imported { author, .. } => author.clone(),
            _ => self.agent.to_string(),
        }
    }

    /// Whether this makes the same edit as `earlier`, or the same point in much the same words.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let same = |a: &str, b: &str| text::fold_lower(a) == text::fold_lower(b);
        let has = |new: &Edit| {
            earlier
                .edits
                .iter()
                .any(|old| same(&old.find, &new.find) && same(&old.replace, &new.replace))
        };
        if self.id().is_some() {
            return self.id() == earlier.id();
        }
        if matches!(self.origin, Origin::Code { .. }) {
            return self.summary == earlier.summary;
        }
        let [new, old] = [self, earlier].map(|c| BTreeSet::from_iter(text::terms(&c.text)));
        let shared = new.intersection(&old).count() as f64 / new.union(&old).count().max(1) as f64;
        self.edits.iter().any(has) || shared >= SAME_WORDS
    }

    /// The sources on one line, with a file named once for a run of its anchors.
    pub fn cited(&self) -> String {
        let mut last = "";
        let sources = self.citations.iter().map(|Citation { source, .. }| {
            let (file, anchor) = source.split_at(source.find('#').unwrap_or(source.len()));
            let again = std::mem::replace(&mut last, file) == file && !anchor.is_empty();
            if again { anchor } else { source }
        });
        sources.collect::<Vec<_>>().join(", ")
    }

    pub fn sources(&self) -> Vec<String> {
        self.citations.iter().map(|citation| citation.source.clone()).collect()
    }
}

/// What an editor has to say when its turn comes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opinion {
    Comment(Comment),
    /// With the reason.
    Pass(String),
    /// The editor gave no usable reply, which says nothing of the artifact.
    Unchecked(String),
}

/// The author's reply to a comment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub comment: String,
    pub reply: String,
}

/// A comment with the author's ruling.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ruling {
    pub round: u32,
    pub comment: Comment,
    pub resolution: Resolution,
    /// The author's reason, or ours.
    pub note: String,
    pub exchanges: Vec<Exchange>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Accepted,
    Rejected,
    Deferred,
}

impl Resolution {
    /// The word that the author knows it by.
    pub fn word(self) -> &'static str {
        ["accepted", "rejected", "parked"][self as usize]
    }
}

impl Ruling {
    pub fn is_delta(&self) -> bool {
        self.resolution == Resolution::Accepted && !self.comment.edits.is_empty()
    }

    /// An advisory comment can be accepted in no other way.
    pub fn is_override(&self) -> bool {
        self.resolution == Resolution::Accepted && self.comment.is_advisory()
    }
}
