//! The three agents, and the ways in which a call to one can be wasted.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most calls that an agent gets.
pub const CALLS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Ti,
    Hw,
    Cr,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Ti, Self::Hw, Self::Cr];

    pub fn role(self) -> &'static str {
        ["ti", "hw", "cr"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["Trend Intelligence", "Hook Writer", "Content Repurposer"][self as usize]
    }

    /// The agent whose reply this one is given.
    pub fn previous(self) -> Option<Self> {
        (self as usize).checked_sub(1).map(|index| Self::ALL[index])
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["TI", "HW", "CR"][*self as usize])
    }
}

/// A call that was used up without a reply to go on with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Miss {
    pub kind: MissKind,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MissKind {
    Timeout,
    /// The server or the program failed.
    Error,
    Sentinel,
    /// The reply was unreadable, or had problems worth the spare call.
    Flawed,
    /// The server would not take the request.
    Refused,
}

impl MissKind {
    /// Whether it may pass by itself.
    pub fn is_the_services(self) -> bool {
        matches!(self, Self::Timeout | Self::Error)
    }

    pub fn because(self, reason: impl fmt::Display) -> Miss {
        Miss { kind: self, reason: reason.to_string() }
    }
}
