//! The one error type: what went wrong, what to do next, and a kind that picks the exit code.

#[cfg(feature = "engine")]
mod handling;

use std::{fmt, io, path::Path, sync::Arc};

use serde::Serialize;

/// A result whose error is usually [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The message gives the object and the cause; the hint gives the next step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<Box<str>>,
    subject: Option<Box<str>>,
    setting: Option<Box<str>>,
    logged: bool,
    disk_full: bool,
    cause: Cause,
}

/// The error that led to this one. The message already tells of it, so comparisons pass it over.
#[derive(Debug, Clone)]
struct Cause(Option<Arc<dyn std::error::Error + Send + Sync>>);

impl PartialEq for Cause {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cause {}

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

impl Error {
    /// An error with no next step yet.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            hint: None,
            subject: None,
            setting: None,
            logged: false,
            disk_full: false,
            cause: Cause(None),
        }
    }

    /// The command line is wrong.
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// A person must fix something.
    pub fn attention(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Attention, message)
    }

    /// One piece of work failed, which uses one of its attempts.
    pub fn bad_item(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadItem, message)
    }

    /// Something outside is unreachable for now.
    pub fn outage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Outage, message)
    }

    /// "cannot VERB PATH: cause", with the usual remedy for that cause.
    pub fn io(verb: &str, path: impl AsRef<Path>, cause: io::Error) -> Self {
        use io::ErrorKind as Io;
        let message = format!("cannot {verb} {}: {cause}", path.as_ref().display());
        let hint = match cause.kind() {
            Io::StorageFull | Io::QuotaExceeded => {
                return Self::disk_full(message).caused_by(cause);
            }
            Io::PermissionDenied | Io::ReadOnlyFilesystem => "give this user access to it",
            Io::NotFound => "check the path, and that its disk is mounted",
            _ => "check that path, then try again",
        };
        Self::attention(message).hint(hint).caused_by(cause)
    }

    /// Keeps the error that led to this one, as its `source`.
    #[must_use]
    pub fn caused_by(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { cause: Cause(Some(Arc::new(cause))), ..self }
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
            self.hint = Some(next_step.to_string().into());
        }
        self
    }

    /// Names the piece of work, for the subject field of the log and the report.
    #[must_use]
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.subject = Some(subject.to_string().into());
        self
    }

    /// Names the dotted key whose value `Engine::new` refuses. The message then gets the line,
    /// variable or flag that set it, and the exit code that goes with that.
    #[must_use]
    pub fn in_setting(mut self, key: &str) -> Self {
        self.setting = Some(key.into());
        self
    }

    /// Who must act.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The object and the cause, without the next step.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What [`Self::hint`] set.
    pub fn next_step(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// What [`Self::about`] set.
    pub fn subject(&self) -> Option<&str> {
        self.subject.as_deref()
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

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause.0.as_deref()?)
    }
}
