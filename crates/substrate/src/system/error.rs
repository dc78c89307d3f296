//! The one error type: what went wrong, what to do next, and a kind that picks the exit code.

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
    outage: Option<Outage>,
    bad_reply: Option<BadReply>,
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

/// How a call to a model failed, for an engine whose rules count some outages and not others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outage {
    /// No connection was made.
    Unreachable,
    /// The server asks for fewer calls.
    RateLimited,
    /// The server says that it is too busy, with a 503 or a 529.
    Overloaded,
    /// Something other than the service answered, such as a gateway or a captive portal.
    Foreign,
    /// The model answers every question with nothing.
    Empty,
    /// A server error, a broken connection or a failing program.
    Failed,
    /// No reply came in time.
    TimedOut,
}

/// Why a model's replies made an item a bad one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BadReply {
    Refused,
    Unusable,
}

impl ErrorKind {
    /// The code that a run ends with.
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
    /// An error with no next step yet.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            hint: None,
            subject: None,
            setting: None,
            outage: None,
            bad_reply: None,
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

    /// A budget is spent, or a reply is not yet supplied.
    pub fn waiting(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Waiting, message)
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

    /// Puts "CONTEXT: " before the message.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    /// Changes who must act.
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

    /// Who must act.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn of_reply(why: BadReply, message: impl fmt::Display) -> Self {
        Self { bad_reply: Some(why), ..Self::bad_item(message) }
    }

    pub(crate) fn is_of_reply(&self) -> bool {
        self.bad_reply.is_some()
    }

    /// Whether the model, or its provider, refused the item. Asking again would not help.
    pub fn is_refusal(&self) -> bool {
        self.bad_reply == Some(BadReply::Refused)
    }

    pub(crate) fn with_outage(mut self, outage: Outage) -> Self {
        self.outage = Some(outage);
        self
    }

    /// How a call to a model failed, if that is what happened.
    pub fn outage_kind(&self) -> Option<Outage> {
        self.outage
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

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause.0.as_deref()?)
    }
}
