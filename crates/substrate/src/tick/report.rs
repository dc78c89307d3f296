//! What a tick or a command has to say, as text and as JSON.

use std::{fmt::Display, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, ErrorKind, Result, print, store::EventKind};

/// What a tick will do.
pub enum Pick<W> {
    /// This unit of work.
    Work(W),
    /// The reason is logged whenever it changes, so it should hold no countdown.
    Idle(String),
}

/// The result of one tick.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[must_use]
pub struct Report {
    pub(crate) outcome: Outcome,
    pub(crate) subject: Option<String>,
    pub(crate) detail: String,
    pub(crate) outputs: Vec<PathBuf>,
}

/// How a tick ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// Work advanced.
    Worked,
    /// There is none.
    Idle,
    /// Another run holds the lock.
    Busy,
    /// The next tick tries again.
    Waiting,
    /// A person must act, or an item used an attempt.
    Failed,
}

impl Outcome {
    /// How a run that did no work is logged.
    pub(super) fn event(self) -> EventKind {
        match self {
            Self::Worked | Self::Idle | Self::Busy => EventKind::Idle,
            Self::Waiting => EventKind::Waiting,
            Self::Failed => EventKind::Failed,
        }
    }

    pub(crate) fn exit_code(self) -> u8 {
        match self {
            Self::Worked | Self::Idle | Self::Busy => 0,
            Self::Failed => ErrorKind::Attention.exit_code(),
            Self::Waiting => ErrorKind::Waiting.exit_code(),
        }
    }
}

impl Report {
    /// An empty `subject` means none.
    pub fn worked(subject: impl Display, detail: impl Display) -> Self {
        let subject = Some(subject.to_string()).filter(|subject| !subject.is_empty());
        Self { subject, ..Self::new(Outcome::Worked, detail) }
    }

    /// For work that turned out to need nothing.
    pub fn idle(detail: impl Display) -> Self {
        Self::new(Outcome::Idle, detail)
    }

    /// Adds a file that the work made.
    pub fn output(mut self, path: impl Into<PathBuf>) -> Self {
        self.outputs.push(path.into());
        self
    }

    pub(crate) fn new(outcome: Outcome, detail: impl Display) -> Self {
        Self { outcome, subject: None, detail: detail.to_string(), outputs: Vec::new() }
    }

    pub(crate) fn of(error: &Error) -> Self {
        let outcome = match error.kind() {
            ErrorKind::Deadline => Outcome::Worked,
            ErrorKind::Outage | ErrorKind::Waiting => Outcome::Waiting,
            ErrorKind::Usage | ErrorKind::Attention | ErrorKind::BadItem => Outcome::Failed,
        };
        Self { subject: error.subject().map(str::to_owned), ..Self::new(outcome, error) }
    }

    /// The report as a command's reply, for commands that do a tick's work on request.
    pub fn reply(&self, engine: &str) -> Result<Reply> {
        #[derive(Serialize)]
        struct Named<'a> {
            engine: &'a str,
            #[serde(flatten)]
            report: &'a Report,
        }
        let subject = self.subject.as_ref().map(|s| format!("{s}: ")).unwrap_or_default();
        let mut text = format!("{engine} {}: {subject}{}", self.outcome, self.detail);
        for output in &self.outputs {
            text.push_str(&format!("\n  {}", output.display()));
        }
        Ok(Reply::new(text, &Named { engine, report: self })?.exit_code(self.outcome.exit_code()))
    }
}

/// The result of a command.
#[derive(Debug, Clone)]
#[must_use]
pub struct Reply {
    text: String,
    json: Option<Value>,
    code: u8,
}

impl Reply {
    /// `text` for people, and `data` for `--json`.
    pub fn new(text: impl Display, data: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_value(data).map_err(|cause| {
            Error::attention(format!("cannot write the result as JSON: {cause}"))
                .hint("use only paths that are valid Unicode")
        })?;
        Ok(Self { text: text.to_string(), json: Some(json), code: 0 })
    }

    /// A confirmation. Its JSON is `{"detail": …}`.
    pub fn done(text: impl Display) -> Self {
        let text = text.to_string();
        Self { json: Some(serde_json::json!({ "detail": text })), text, code: 0 }
    }

    /// For a command that has printed as it went.
    pub fn silent() -> Self {
        Self { text: String::new(), json: None, code: 0 }
    }

    /// Replaces the 0.
    pub fn exit_code(mut self, code: u8) -> Self {
        self.code = code;
        self
    }

    /// Prints it, and returns the exit code.
    pub(crate) fn emit(&self, json: bool) -> u8 {
        match &self.json {
            Some(value) if json => print(&value.to_string()),
            _ if self.text.is_empty() => {}
            _ => print(&self.text),
        }
        self.code
    }
}
