//! `status`: the last tick, the work queued, and whatever needs a person.

use std::path::PathBuf;

use serde::Serialize;

use super::{
    heartbeat::Heartbeat,
    status::{Fact, Need},
    timer,
};
use crate::{Outcome, Reply, Result, Stamp, Status, View, clock::spoken, model, store::Lock};

#[derive(Serialize)]
struct Summary {
    engine: &'static str,
    state: PathBuf,
    healthy: bool,
    running: bool,
    last_tick: Option<LastTick>,
    queued: usize,
    facts: Vec<Fact>,
    attention: Vec<Need>,
}

#[derive(Serialize)]
struct LastTick {
    number: u64,
    at: Stamp,
    outcome: Option<Outcome>,
    detail: String,
}

pub(super) fn show(cx: &View, engine: Result<Status>, check: bool) -> Result<Reply> {
    let trouble = engine.as_ref().err().map(ToString::to_string);
    let mut status = engine.unwrap_or_default();
    if let Some(trouble) = &trouble {
        status.fault("", trouble);
    }
    if let Err(error) = describe_models(cx, &mut status) {
        status.fault("", error);
    }
    let beat = Heartbeat::read(cx).unwrap_or_else(|error| {
        status.fault("", error);
        None
    });
    let installed = timer::describe(cx, &mut status);
    let running = Lock::is_held(&cx.tick_lock_path());
    let last = beat.as_ref().map(|beat| beat.at);
    if running {
        check_lock(cx, last, &mut status);
    } else {
        check_pulse(cx, last.max(installed), &mut status);
    }
    if let Some(beat) = &beat
        && trouble.as_ref() != Some(&beat.detail)
    {
        if beat.outcome == Some(Outcome::Failed) {
            status.fault("", format!("the last tick failed: {}", beat.detail));
        } else if let Some(wait) = beat.long_wait(cx) {
            status.fault("", wait);
        }
    }
    let summary = Summary {
        engine: cx.name(),
        state: cx.dir().to_owned(),
        healthy: !status.needs.iter().any(|need| need.fault),
        running,
        last_tick: beat.map(|Heartbeat { tick, at, outcome, detail, .. }| LastTick {
            number: tick,
            at,
            outcome,
            detail,
        }),
        queued: status.queued,
        facts: status.facts,
        attention: status.needs,
    };
    Ok(Reply::new(summary.text(cx), &summary)?.exit_code(u8::from(check && !summary.healthy)))
}

fn describe_models(cx: &View, status: &mut Status) -> Result<()> {
    if let Some(models) = model::health::in_use(&cx.models()) {
        status.fact("Model", models);
        status.fact("Tokens today", model::health::spent_today(&cx.models())?);
        model::health::open_requests(cx)?.into_iter().for_each(|need| status.awaits("", need));
    }
    Ok(())
}

fn check_lock(cx: &View, last_tick: Option<Stamp>, status: &mut Status) {
    let path = cx.tick_lock_path();
    // A holder that is not an engine leaves no mark; no tick has got in since it came.
    let modified = || {
        let time = path.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH);
        Some(Stamp::from_unix(time.ok()?.as_secs().try_into().ok()?))
    };
    if let Some(since) = Lock::marked(&path).or(last_tick).or_else(modified)
        && cx.now().since(since) > cx.timeout()
    {
        let (limit, path) = (spoken(cx.timeout()), crate::quote(&path));
        status.fault(
            "",
            format!(
                "tick.lock is stuck: held since {since}, past its timeout of {limit}. \
                 Next: find the holder with `lsof {path}` and end it; do not delete the file"
            ),
        );
    }
}

fn check_pulse(cx: &View, last_sign: Option<Stamp>, status: &mut Status) {
    let name = cx.name();
    if let Some(silence) = last_sign.map(|at| cx.now().since(at))
        && silence > 2 * cx.interval() + cx.timeout()
    {
        let (silence, interval) = (spoken(silence), spoken(cx.interval()));
        status.fault(
            "",
            format!(
                "ticks have stopped: none for {silence}, and the interval is {interval}. \
                 Next: run `{name} timer install` or `{name} watch`"
            ),
        );
    }
}

impl Summary {
    fn text(&self, cx: &View) -> String {
        let last = match &self.last_tick {
            None => format!("none yet; run `{} tick`", self.engine),
            Some(LastTick { number, at, outcome, detail }) => {
                let ending = match outcome {
                    Some(outcome) => format!("{outcome}: {detail}"),
                    None if self.running => "running now".to_owned(),
                    None => "cut short; the next tick resumes its work".to_owned(),
                };
                format!("{number}, {} ago ({at}), {ending}", spoken(cx.now().since(*at)))
            }
        };
        let mut rows = vec![
            ("State", self.state.display().to_string()),
            ("Last tick", last),
            ("Queued", self.queued.to_string()),
        ];
        rows.extend(self.facts.iter().map(|fact| (fact.label.as_str(), fact.value.clone())));
        let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        let health = if self.healthy { "healthy" } else { "needs attention" };
        let mut text = format!("{}: {health}\n", self.engine);
        for (label, value) in rows {
            text.push_str(&format!("  {label:width$}  {value}\n"));
        }
        for (heading, fault) in [("Needs attention", true), ("Waiting for you", false)] {
            let mut needs = self.attention.iter().filter(|need| need.fault == fault).peekable();
            if needs.peek().is_some() {
                text.push_str(&format!("\n{heading}:\n"));
            }
            text.extend(needs.map(|need| format!("  - {need}\n")));
        }
        text
    }
}
