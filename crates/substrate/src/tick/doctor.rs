//! `doctor`: checks what the settings need, and names the fix for each failure.

use serde::{Deserialize, Serialize};

use super::config;
use crate::{Check, Context, Engine, Error, Reply, Result, system::check::CheckResult};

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
        for name in &cx.pass_env {
            checks.push(Check::of(name, cx.require_secret(name).map(|_| "set")).optional());
        }
        if cx.profile.papers {
            checks.extend(cx.papers.checks(cx));
        }
        checks.extend(crate::model::health::checks(&cx.models()));
        checks.extend(engine.doctor(cx));
        // Damaged state shows here, unless a check above has already named the cause.
        if let Err(error) = engine.status(cx)
            && checks.iter().all(|check| check.result != CheckResult::Failed)
        {
            checks.push(Check::failed("work", &error));
        }
    }
    let ok = checks.iter().all(|check| check.result != CheckResult::Failed);
    Findings { engine: cx.name().to_owned(), ok, checks }
}

impl Findings {
    pub(super) fn reply(&self) -> Result<Reply> {
        let width = self.checks.iter().map(|check| check.name.chars().count()).max().unwrap_or(0);
        let mut text = String::new();
        for Check { name, result, detail, fix, .. } in &self.checks {
            let mark = match result {
                CheckResult::Ok => "ok  ",
                CheckResult::Warning => "warn",
                CheckResult::Failed => "FAIL",
            };
            text.push_str(&format!("{mark}  {name:width$}  {detail}\n"));
            text.extend(fix.iter().map(|fix| format!("      {:width$}  fix: {fix}\n", "")));
        }
        Ok(Reply::new(text, self)?.exit_code(u8::from(!self.ok)))
    }
}
