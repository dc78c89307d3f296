//! What became of a paper that has left the queue.

use serde::{Deserialize, Serialize};
use substrate::Stamp;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub outcome: Outcome,
    pub at: Stamp,
    /// The version of the paper that the outcome is about, or was last checked against.
    /// Absent once the paper is gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Published,
    /// The service has a post about it, with this id, that xpost does not manage.
    Found(String),
    Cancelled,
    Skipped,
    Unpostable(String),
    /// It is a rename or a copy of this other paper.
    SameAs(String),
}

/// The start of a paper's blob id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Version(String);

impl Version {
    pub fn of(blob: &str) -> Self {
        Self(blob.chars().take(12).collect())
    }

    pub fn is(&self, blob: &str) -> bool {
        blob.starts_with(&self.0)
    }
}

impl Record {
    /// Whether it keeps the paper, now at `blob`, from getting a post.
    pub fn stands(&self, blob: &str) -> bool {
        match self.outcome {
            Outcome::Unpostable(_) | Outcome::SameAs(_) => self.is_about(blob),
            Outcome::Published | Outcome::Found(_) | Outcome::Cancelled | Outcome::Skipped => true,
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
        }
    }
}
