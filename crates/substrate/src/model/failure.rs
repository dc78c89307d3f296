//! How a call failed. An error carries it as its cause.

use std::{error::Error as _, fmt::Display};

use crate::Error;

/// How a call to a model failed, for an engine whose rules count some outages and not others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, thiserror::Error)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, thiserror::Error)]
pub(crate) enum BadReply {
    Refused,
    Unusable,
}

impl Error {
    pub(crate) fn of_reply(why: BadReply, message: impl Display) -> Self {
        Self::bad_item(message).caused_by(why)
    }

    pub(crate) fn bad_reply(&self) -> Option<BadReply> {
        self.source()?.downcast_ref().copied()
    }

    /// Whether the model, or its provider, refused the item. Asking again would not help.
    pub fn is_refusal(&self) -> bool {
        self.bad_reply() == Some(BadReply::Refused)
    }

    /// How a call to a model failed, if that is what happened.
    pub fn outage_kind(&self) -> Option<Outage> {
        self.source()?.downcast_ref().copied()
    }
}
