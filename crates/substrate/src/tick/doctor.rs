//! `doctor`: checks what the settings need, and names the fix for each failure.

use std::{fmt::Display, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::config;
use crate::{Context, Engine, Error, Reply, Result, child};

/// One line of `doctor`. `timer install` also runs these in the timer's environment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub(super) name: String,
    pub(super) result: Verdict,
    pub(super) detail: String,
    pub(super) fix: Option<String>,
    /// Where a program was found, which must be the same for a timer.
    pub(super) program: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Ok,
    Warning,
    Failed,
}

impl Check {
    pub fn ok(name: &str, detail: impl Display) -> Self {
        let (name, detail) = (name.to_owned(), detail.to_string());
        Self { name, result: Verdict::Ok, detail, fix: None, program: None }
    }

    /// The engine runs, but could do more.
    pub fn warning(name: &str, detail: impl Display, fix: impl Display) -> Self {
        Self { result: Verdict::Warning, fix: Some(fix.to_string()), ..Self::ok(name, detail) }
    }

    /// Passes with the value as its detail, or fails with the error's message and next step.
    pub fn of(name: &str, result: Result<impl Display>) -> Self {
        result.map_or_else(|error| Self::failed(name, &error), |detail| Self::ok(name, detail))
    }

    pub fn failed(name: &str, error: &Error) -> Self {
        let fix = error.next_step().map(str::to_owned);
        Self { result: Verdict::Failed, fix, ..Self::ok(name, error.message()) }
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
        if self.result == Verdict::Failed {
            self.result = Verdict::Warning;
        }
        self
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Findings {
    engine: String,
    ok: bool,
    pub checks: Vec<Check>,
}

pub(super) fn examine<E: Engine>(cx: &Context, engine: &Result<E>) -> Findings {
    let config = cx.dir().join(config::FILE);
    let mut checks = vec![match engine {
        Err(error) => Check::failed("config", error),
        Ok(_) if config.exists() => Check::ok("config", config.display()),
        Ok(_) => Check::ok("config", format!("the defaults; `{} init` writes a file", cx.name())),
    }];
    let writable = tempfile::tempfile_in(cx.dir()).map_err(|e| Error::io("write in", cx.dir(), e));
    let readable = writable
        .and_then(|_| cx.recover())
        .and_then(|()| cx.set_aside())
        .and_then(|_| cx.check_clock());
    checks.push(Check::of("state", readable.map(|()| cx.dir().display())));
    if let Ok(engine) = engine {
        if let Some(line) = &cx.settings.tick.on_attention {
            checks.push(Check::program(&cx.program_path(line).to_string_lossy()));
        }
        for name in &cx.settings.tick.pass_env {
            checks.push(Check::of(name, cx.require_secret(name).map(|_| "set")).optional());
        }
        if cx.profile.papers {
            checks.extend(crate::papers::checks(cx));
        }
        checks.extend(crate::model::health::checks(cx));
        checks.extend(engine.doctor(cx));
        // Damaged state shows here, unless a check above has already named the cause.
        if let Err(error) = engine.status(cx)
            && checks.iter().all(|check| check.result != Verdict::Failed)
        {
            checks.push(Check::failed("work", &error));
        }
    }
    let ok = checks.iter().all(|check| check.result != Verdict::Failed);
    Findings { engine: cx.name().to_owned(), ok, checks }
}

impl Findings {
    pub(super) fn reply(&self) -> Result<Reply> {
        let width = self.checks.iter().map(|check| check.name.chars().count()).max().unwrap_or(0);
        let mut text = String::new();
        for Check { name, result, detail, fix, .. } in &self.checks {
            let mark = match result {
                Verdict::Ok => "ok  ",
                Verdict::Warning => "warn",
                Verdict::Failed => "FAIL",
            };
            text.push_str(&format!("{mark}  {name:width$}  {detail}\n"));
            text.extend(fix.iter().map(|fix| format!("      {:width$}  fix: {fix}\n", "")));
        }
        Ok(Reply::new(text, self)?.exit_code(u8::from(!self.ok)))
    }
}
