//! How an engine's part of the demo ended, in the form that the page and the terminal show.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::exhibit::Exhibit;

#[derive(Debug)]
pub struct Outcome {
    pub engine: &'static str,
    pub ending: Ending,
    /// The requests of the `files` provider that have no reply yet.
    pub requests: Vec<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "state", content = "what", rename_all = "snake_case")]
pub enum Ending {
    Made(Box<Made>),
    Failed(String),
    /// The next run carries on.
    Waiting(String),
    /// It was not tried, for want of a paper or a program.
    Skipped(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Made {
    pub headline: String,
    /// A sentence of the result, for the terminal.
    pub taste: String,
    /// The main result first.
    pub links: Vec<Link>,
    pub exhibit: Exhibit,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Link {
    pub label: String,
    /// From the demo's folder.
    pub path: PathBuf,
}

/// An error that is not a failure.
#[derive(Debug)]
pub enum Pause {
    Waiting(String),
    Skipped(String),
}

impl std::fmt::Display for Pause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::Waiting(why) | Self::Skipped(why)) = self;
        f.write_str(why)
    }
}

impl std::error::Error for Pause {}

impl From<anyhow::Result<Made>> for Ending {
    fn from(result: anyhow::Result<Made>) -> Self {
        match result.map_err(anyhow::Error::downcast) {
            Ok(made) => Self::Made(Box::new(made)),
            Err(Ok(Pause::Waiting(why))) => Self::Waiting(why),
            Err(Ok(Pause::Skipped(why))) => Self::Skipped(why),
            Err(Err(error)) => Self::Failed(format!("{error:#}")),
        }
    }
}

/// `1 note`, `3 notes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
