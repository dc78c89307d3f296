//! One line of `doctor`.

use std::{fmt::Display, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result, child};

/// Something that was tried, and how to fix it. `timer install` also runs these in the timer's environment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub(crate) name: String,
    pub(crate) result: CheckResult,
    pub(crate) detail: String,
    pub(crate) fix: Option<String>,
    /// Where a program was found, which must be the same for a timer.
    pub(crate) program: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CheckResult {
    Ok,
    Warning,
    Failed,
}

impl Check {
    /// It passed.
    pub fn ok(name: &str, detail: impl Display) -> Self {
        let (name, detail) = (name.to_owned(), detail.to_string());
        Self { name, result: CheckResult::Ok, detail, fix: None, program: None }
    }

    /// The engine runs, but could do more.
    pub fn warning(name: &str, detail: impl Display, fix: impl Display) -> Self {
        Self { result: CheckResult::Warning, fix: Some(fix.to_string()), ..Self::ok(name, detail) }
    }

    /// Passes with the value as its detail, or fails with the error's message and next step.
    pub fn of(name: &str, result: Result<impl Display>) -> Self {
        result.map_or_else(|error| Self::failed(name, &error), |detail| Self::ok(name, detail))
    }

    /// It failed, and the error's next step is the fix.
    pub fn failed(name: &str, error: &Error) -> Self {
        let fix = error.next_step().map(str::to_owned);
        Self { result: CheckResult::Failed, fix, ..Self::ok(name, error.message()) }
    }

    /// Looks for a program, by name on PATH or by path.
    pub fn program(name: &str) -> Self {
        match child::locate(name) {
            Ok(path) => Self { program: Some(path.clone()), ..Self::ok(name, path.display()) },
            Err(error) => Self::failed(name, &error),
        }
    }

    /// Turns a failure into a warning, for something that only some commands need.
    #[must_use]
    pub fn optional(mut self) -> Self {
        if self.result == CheckResult::Failed {
            self.result = CheckResult::Warning;
        }
        self
    }
}

/// A real call to a service, which `doctor --live` announces before it makes any.
pub struct LiveCheck<'a> {
    pub(crate) name: String,
    pub(crate) cost: String,
    pub(crate) call: Box<dyn FnOnce() -> Result<String> + 'a>,
}

impl<'a> LiveCheck<'a> {
    /// `cost` reads like "one search, free". `call` says in a few words what came back.
    pub fn new(name: &str, cost: impl Display, call: impl FnOnce() -> Result<String> + 'a) -> Self {
        Self { name: name.to_owned(), cost: cost.to_string(), call: Box::new(call) }
    }
}
