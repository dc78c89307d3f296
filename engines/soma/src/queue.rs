//! The trends that wait, the runs that are not over, and the feed items that have had their turn.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use substrate::{Stamp, Stored, Versioned, files};

use crate::{source::Source, trend::Trend};

const REMEMBERED_RUNS: usize = 200;
const REMEMBERED_DIGESTS: usize = 10_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    /// Oldest first.
    pub trends: Vec<Queued>,
    /// Each has a file in `runs/`.
    pub runs: Vec<Open>,
    /// The latest runs that were completed or cancelled.
    ended: Vec<String>,
    /// How many trends have ever been added.
    added: u64,
    /// The last day on which a tick started a run, and how many were started on it.
    started: (String, u32),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Queued {
    pub id: String,
    pub trend: Trend,
    /// The vault that was set when it was added.
    pub vault: Option<PathBuf>,
    /// Since when one of its links has been unreachable.
    pub unreachable_since: Option<Stamp>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Open {
    pub id: String,
    /// Set when an agent has failed. The run then waits for `resume` or `cancel`.
    pub failure: Option<String>,
    /// The failure was the service's, so a tick resumes the run once the service answers.
    #[serde(default)]
    pub is_passing: bool,
}

impl Versioned for Queue {
    const VERSION: u32 = 1;
}

impl Stored for Queue {
    const FILE: &'static str = "queue.json";
}

impl Queue {
    /// Returns the trend's id.
    pub fn add(&mut self, trend: Trend, vault: Option<PathBuf>) -> String {
        self.added = self.added.saturating_add(1);
        let id = format!("trend-{}", self.added);
        self.trends.push(Queued { id: id.clone(), trend, vault, unreachable_since: None });
        id
    }

    pub fn run(&self, id: &str) -> Option<&Open> {
        self.runs.iter().find(|run| run.id == id)
    }

    /// The ids of the runs that a tick can go on with.
    pub fn unfinished(&self) -> impl Iterator<Item = &str> {
        self.runs.iter().filter(|run| run.failure.is_none()).map(|run| run.id.as_str())
    }

    pub fn set_failure(&mut self, id: &str, failure: Option<String>, is_passing: bool) {
        if let Some(run) = self.runs.iter_mut().find(|run| run.id == id) {
            (run.failure, run.is_passing) = (failure, is_passing);
        }
    }

    pub fn end(&mut self, id: &str) {
        self.runs.retain(|run| run.id != id);
        self.ended.push(id.to_owned());
        keep_last(&mut self.ended, REMEMBERED_RUNS);
    }

    /// The ended runs that are not among the `latest`.
    pub fn ended_before(&self, latest: usize) -> &[String] {
        &self.ended[..self.ended.len().saturating_sub(latest)]
    }

    pub fn has_ended(&self, id: &str) -> bool {
        self.ended.iter().any(|ended| ended == id)
    }

    pub fn started_on(&self, day: &str) -> u32 {
        if self.started.0 == day { self.started.1 } else { 0 }
    }

    pub fn count_start(&mut self, day: &str) {
        self.started = (day.to_owned(), self.started_on(day).saturating_add(1));
    }
}

/// The articles that runs have used, and the feeds that did not answer when last read.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Seen {
    digests: Vec<String>,
    pub dead_feeds: Vec<String>,
}

impl Versioned for Seen {
    const VERSION: u32 = 1;
}

impl Stored for Seen {
    const FILE: &'static str = "seen.json";
}

impl Seen {
    pub fn has(&self, source: &Source) -> bool {
        digests(source).iter().any(|digest| self.digests.contains(digest))
    }

    pub fn add(&mut self, source: &Source) {
        if !self.has(source) {
            self.digests.extend(digests(source));
            keep_last(&mut self.digests, REMEMBERED_DIGESTS);
        }
    }
}

pub fn digests(source: &Source) -> [String; 2] {
    source.identities().map(|identity| files::digest(identity)[..16].to_owned())
}

fn keep_last(list: &mut Vec<String>, most: usize) {
    list.drain(..list.len().saturating_sub(most));
}
