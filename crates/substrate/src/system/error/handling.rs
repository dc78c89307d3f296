//! An error on its way up through an engine, to the log and the exit code.

use std::fmt;

use super::{Error, ErrorKind};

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
    /// A budget is spent, or a reply is not yet supplied.
    pub fn waiting(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Waiting, message)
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

    pub(crate) fn setting(&self) -> Option<&str> {
        self.setting.as_deref()
    }

    pub(crate) fn is_logged(&self) -> bool {
        self.logged
    }
}
