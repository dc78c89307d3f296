//! `history.json`: what became of each post that has left the queue. An idle tick does not read it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use substrate::Stamp;
use substrate::store::{Stored, Versioned};

use super::entry::{Entry, Outcome, Version};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// By the post's id, which for a paper's first post is the paper's slug.
    #[serde(deserialize_with = "super::sorted::map")]
    pub posts: BTreeMap<String, Record>,
    /// The papers that were there at the first tick and are not settled. Any other is news.
    pub backlog: Option<BTreeSet<String>>,
    /// Published papers that are to get no further post.
    #[serde(default)]
    pub closed: BTreeSet<String>,
}

impl Versioned for History {
    const VERSION: u32 = 1;
}

impl Stored for History {
    const FILE: &'static str = "history.json";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub outcome: Outcome,
    pub at: Stamp,
    /// The version of the paper that the outcome is about, or was last checked against.
    /// Absent once the paper is gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
    /// For a single finding, its paper.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding_of: Option<String>,
    /// Only a person's word says that it was published, and that can be taken back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
    /// A post that a person had edited, approved or timed, which `retry` brings back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Box<Entry>>,
}

impl History {
    /// The record that keeps a post from being composed for a paper that is now at `blob`.
    pub fn standing(&self, id: &str, blob: &str) -> Option<&Record> {
        self.posts.get(id).filter(|record| record.stands(blob))
    }

    /// The records of a paper's first post and of its findings, each with its id.
    pub fn of_paper<'a>(&'a self, slug: &'a str) -> impl Iterator<Item = (&'a String, &'a Record)> {
        let later = self.posts.range(format!("{slug}+")..format!("{slug},"));
        let findings = later.filter(move |(_, record)| record.finding_of.as_deref() == Some(slug));
        self.posts.get_key_value(slug).into_iter().chain(findings)
    }

    pub fn is_deferred(&self, id: &str, blob: &str) -> bool {
        let record = self.posts.get(id);
        record.is_some_and(|record| record.outcome == Outcome::Deferred && record.is_about(blob))
    }

    pub fn is_backlog(&self, slug: &str) -> bool {
        self.backlog.as_ref().is_none_or(|backlog| backlog.contains(slug))
    }
}

impl Record {
    /// The paper of the post `id`, whose record this is.
    pub fn slug<'a>(&'a self, id: &'a str) -> &'a str {
        self.finding_of.as_deref().unwrap_or(id)
    }

    /// Whether the public has seen the post, or will.
    pub fn is_out(&self) -> bool {
        matches!(self.outcome, Outcome::Published | Outcome::Found(_))
    }

    fn stands(&self, blob: &str) -> bool {
        match self.outcome {
            Outcome::Unpostable(_) | Outcome::SameAs(_) | Outcome::Spent(_) => self.is_about(blob),
            Outcome::Published | Outcome::Found(_) | Outcome::Cancelled | Outcome::Skipped => true,
            Outcome::Deferred => false,
        }
    }

    pub fn is_about(&self, blob: &str) -> bool {
        self.version.as_ref().is_some_and(|version| version.is(blob))
    }

    pub fn describe(&self) -> String {
        let day = self.at.day();
        match &self.outcome {
            Outcome::Published => format!("published on {day}"),
            Outcome::Found(id) => format!("already at the service as post {id}"),
            Outcome::Cancelled => format!("cancelled on {day}"),
            Outcome::Skipped => format!("skipped on {day}"),
            Outcome::Unpostable(why) => format!("unpostable: {why}"),
            Outcome::SameAs(original) => format!("a rename or copy of {original}"),
            Outcome::Spent(why) => why.clone(),
            Outcome::Deferred => "kept for a slot that nothing better fills".into(),
        }
    }
}
