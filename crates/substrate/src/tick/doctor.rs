//! `doctor`: checks what the settings need, and names the fix for each failure.

use serde::{Deserialize, Serialize};

use super::config;
use crate::{
    Check, Context, Engine, Error, LiveCheck, Reply, Result,
    clock::spoken,
    model::health::{self, Trial},
    say,
    system::check::CheckResult,
};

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
        checks.extend(health::checks(&cx.models()));
        checks.extend(engine.doctor(cx));
        // Damaged state shows here, unless a check above has already named the cause.
        if let Err(error) = engine.status(cx)
            && checks.iter().all(|check| check.result != CheckResult::Failed)
        {
            checks.push(Check::failed("work", &error));
        }
    }
    let mut findings = Findings { engine: cx.name().to_owned(), ok: true, checks: Vec::new() };
    findings.add(checks);
    findings
}

/// `--live`. A model's call has a receipt and counts against the budget, like any other.
pub(super) fn call_services(cx: &Context, engine: &impl Engine) -> Vec<Check> {
    const UNIT: &str = "doctor --live";
    let ask = |(request, cost)| {
        LiveCheck::new("model", cost, move || {
            let locked = cx.lock()?;
            let answer = cx.ask_afresh(UNIT).and_then(|()| locked.ask::<Trial>(&request));
            cx.finish_calls(UNIT)?;
            let answer = answer?;
            let (model, time, tokens) =
                (answer.model, spoken(answer.duration), answer.usage.tokens());
            Ok(format!(
                "{model} said that 2 + 3 is {}, in {time} and {tokens} tokens",
                answer.value.sum
            ))
        })
    };
    let models = health::trials(&cx.models(), UNIT).into_iter().map(ask);
    let calls: Vec<_> = models.chain(engine.live_checks(cx)).collect();
    if calls.is_empty() {
        return vec![Check::ok("live", "no service is configured")];
    }
    let costs: String =
        calls.iter().map(|call| format!("\n  {}: {}", call.name, call.cost)).collect();
    say(format!("Making these real calls, which publish nothing:{costs}"));
    calls.into_iter().map(|live| Check::of(&format!("live {}", live.name), (live.call)())).collect()
}

impl Findings {
    pub(super) fn add(&mut self, checks: Vec<Check>) {
        self.ok &= checks.iter().all(|check| check.result != CheckResult::Failed);
        self.checks.extend(checks);
    }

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
