//! `candidates/journal.jsonl`: all that has happened to a loop, one line an event, never rewritten.

use std::path::Path;

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, Stamp, Versioned, files, store};

use crate::{
    briefs::Hashes,
    evaluation::{Score, Verdict},
};

pub const FILE: &str = "candidates/journal.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub at: Stamp,
    #[serde(flatten)]
    pub fact: Fact,
}

/// An `entry` is one submission, named like `000012-cand-3f2a1c9b7d04`, as are its files.
/// `scoring` is the fingerprint of the scale and weights at the time.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Fact {
    /// The two briefs were seen with these hashes.
    Briefs {
        hashes: Hashes,
        /// The leaders under earlier briefs are to be scored under these. Release 0.1.0 left that
        /// to `requeue`.
        #[serde(default)]
        rescore: bool,
    },
    /// The creator's workspace was prepared from these.
    Prepared {
        hashes: Hashes,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        revises: Option<String>,
    },
    Submitted(Submission),
    /// A creator call that added no entry: a repeat, or no usable reply.
    Fruitless {
        hashes: Hashes,
        scoring: String,
        reason: String,
        /// The reply was empty, which says nothing about whether the loop can improve.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        empty: bool,
    },
    Evaluated {
        entry: String,
        scoring: String,
        score: Score,
        verdict: Verdict,
    },
    /// A model's evaluation was unusable.
    EvaluationFailed {
        entry: String,
        reason: String,
    },
    /// An evaluation that was handed in was not accepted.
    EvaluationRefused {
        reason: String,
    },
    /// An evaluation under hashes that its candidate was never submitted under.
    StrayEvaluation {
        candidate_id: String,
        hashes: Hashes,
        file: String,
    },
    SelftestPassed,
    /// The owner chose a candidate, or none.
    Picked {
        candidate_id: Option<String>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Submission {
    pub entry: String,
    pub candidate_id: String,
    pub title: String,
    pub hashes: Hashes,
    pub scoring: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invalid: Option<String>,
    /// It is an earlier entry's text again, and so no round.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub requeued: bool,
    /// It is the text that the owner started the loop from, and so no round.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub original: bool,
    /// The id of the candidate that the creator was asked to revise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
}

impl Submission {
    pub fn is_round(&self) -> bool {
        !self.requeued && !self.original
    }
}

pub struct Journal {
    pub records: Vec<Record>,
    end: End,
}

/// How the file ends, which decides what must come before the next line.
enum End {
    NoFile,
    Whole,
    Unterminated,
    /// A line is being written just now, or a crash cut it short.
    Torn(Error),
}

/// The first line.
#[derive(Serialize, Deserialize)]
struct Header {}

impl Versioned for Header {
    const VERSION: u32 = 1;
}

impl Journal {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let bytes = files::read_if_present(&path, u64::MAX)?.unwrap_or_default();
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let Some(header) = lines.next() else {
            return Ok(Self { records: Vec::new(), end: End::NoFile });
        };
        store::from_json::<Header>(&path, header)?;
        let mut records = Vec::new();
        let mut end = if bytes.ends_with(b"\n") { End::Whole } else { End::Unterminated };
        for (line, number) in lines.zip(2_u64..).filter(|(line, _)| !line.trim_ascii().is_empty()) {
            let damaged = |cause: &dyn std::fmt::Display| {
                Error::attention(format!("{}, line {number} is damaged: {cause}", path.display()))
                    .hint("it was left untouched; repair that line, or restore the file from a backup")
            };
            match serde_json::from_slice::<Record>(line) {
                Ok(record) if record.fact.names_only_its_own_files() => records.push(record),
                Ok(_) => return Err(damaged(&"it names a file outside the archive")),
                Err(cause) if line.ends_with(b"\n") => return Err(damaged(&cause)),
                Err(cause) => end = End::Torn(damaged(&cause)),
            }
        }
        Ok(Self { records, end })
    }

    /// Adds a record, and returns the bytes to append to the file.
    pub fn push(&mut self, record: Record) -> Result<String> {
        let before = match &self.end {
            End::NoFile => format!("{{\"version\":{}}}\n", Header::VERSION),
            End::Whole => String::new(),
            End::Unterminated => "\n".to_owned(),
            End::Torn(error) => return Err(error.clone()),
        };
        let line = serde_json::json!(record);
        self.end = End::Whole;
        self.records.push(record);
        Ok(format!("{before}{line}\n"))
    }

    /// Each version of the briefs when it was seen, oldest first.
    pub fn briefs(&self) -> impl DoubleEndedIterator<Item = (Stamp, &Hashes)> + Clone {
        self.records.iter().filter_map(|record| match &record.fact {
            Fact::Briefs { hashes, .. } => Some((record.at, hashes)),
            _ => None,
        })
    }

    /// The newest fact that `pick` takes.
    pub fn last<'a, T>(&'a self, pick: impl Fn(&'a Fact) -> Option<T>) -> Option<(Stamp, T)> {
        self.records.iter().rev().find_map(|record| Some((record.at, pick(&record.fact)?)))
    }
}

impl Fact {
    /// A loop may come from someone else, and its names become paths.
    fn names_only_its_own_files(&self) -> bool {
        let plain = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        match self {
            Self::Submitted(submission) => {
                plain(&submission.entry) && plain(&submission.candidate_id)
            }
            _ => true,
        }
    }
}
