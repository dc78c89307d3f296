//! The one error type: what went wrong, what to do next, and a kind that picks the exit code.

use std::{fmt, io, path::Path};

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The message gives the object and the cause; the hint gives the next step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    subject: Option<String>,
    setting: Option<Box<str>>,
    outage: Option<Outage>,
    logged: bool,
    disk_full: bool,
}

/// Who must act. Only [`ErrorKind::BadItem`] uses one of an item's attempts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The command line is wrong. Exit 2.
    Usage,
    /// A person must fix something. Exit 1.
    Attention,
    /// One piece of work failed; others may not. Exit 1.
    BadItem,
    /// Something outside is unreachable for now. Exit 75.
    Outage,
    /// A budget is spent, or a reply is not yet supplied. Exit 75.
    Waiting,
    /// The tick's time is up, or it was asked to stop, with its work saved. Exit 0.
    Deadline,
}

/// How a call to a model failed, for an engine whose rules count some outages and not others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outage {
    Unreachable,
    RateLimited,
    /// A server error, a broken connection or a failing program.
    Failed,
    TimedOut,
}

impl ErrorKind {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Deadline => 0,
            Self::Attention | Self::BadItem => 1,
            Self::Usage => 2,
            Self::Outage | Self::Waiting => 75,
        }
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            hint: None,
            subject: None,
            setting: None,
            outage: None,
            logged: false,
            disk_full: false,
        }
    }

    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub fn attention(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Attention, message)
    }

    pub fn bad_item(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadItem, message)
    }

    pub fn outage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Outage, message)
    }

    pub fn waiting(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Waiting, message)
    }

    /// "cannot VERB PATH: cause", with the usual remedy for that cause.
    pub fn io(verb: &str, path: impl AsRef<Path>, cause: io::Error) -> Self {
        use io::ErrorKind as Io;
        let message = format!("cannot {verb} {}: {cause}", path.as_ref().display());
        let hint = match cause.kind() {
            Io::StorageFull | Io::QuotaExceeded => return Self::disk_full(message),
            Io::PermissionDenied | Io::ReadOnlyFilesystem => "give this user access to it",
            Io::NotFound => "check the path, and that its disk is mounted",
            _ => "check that path, then try again",
        };
        Self::attention(message).hint(hint)
    }

    /// It keeps its kind and its next step, whatever a caller takes the cause to be, so a full disk
    /// never uses an attempt.
    pub(crate) fn disk_full(message: impl fmt::Display) -> Self {
        let error = Self::attention(message).hint("free some disk space; the work then resumes");
        Self { disk_full: true, ..error }
    }

    /// Sets the next step.
    #[must_use]
    pub fn hint(mut self, next_step: impl fmt::Display) -> Self {
        if !self.disk_full {
            self.hint = Some(next_step.to_string());
        }
        self
    }

    /// Names the piece of work, for the subject field of the log and the report.
    #[must_use]
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.subject = Some(subject.to_string());
        self
    }

    /// Names the dotted key whose value `Engine::new` refuses. The message then gets the line,
    /// variable or flag that set it, and the exit code that goes with that.
    #[must_use]
    pub fn in_setting(mut self, key: &str) -> Self {
        self.setting = Some(key.into());
        self
    }

    /// Puts "CONTEXT: " before the message.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        if !self.disk_full {
            self.kind = kind;
        }
        self
    }

    /// Marks a failure that is already in `log.md`, so that it is not written there again.
    #[must_use]
    pub fn logged(mut self) -> Self {
        self.logged = true;
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn with_outage(mut self, outage: Outage) -> Self {
        self.outage = Some(outage);
        self
    }

    pub fn outage_kind(&self) -> Option<Outage> {
        self.outage
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn next_step(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    pub fn subject(&self) -> Option<&str> {
        self.subject.as_deref()
    }

    pub(crate) fn setting(&self) -> Option<&str> {
        self.setting.as_deref()
    }

    pub(crate) fn is_logged(&self) -> bool {
        self.logged
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{}. Next: {hint}", self.message.trim_end_matches('.')),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
