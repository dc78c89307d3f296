//! `status`: the last tick, the work queued, and whatever needs a person.

use std::{fmt, path::PathBuf, time::Duration};

use serde::Serialize;

use super::{heartbeat::Heartbeat, timer};
use crate::{Outcome, Reply, Result, Stamp, View, clock::spoken, store::Lock};

const LONG_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// An engine's part of `status`.
#[derive(Debug, Clone, Default)]
pub struct Status {
    queued: usize,
    facts: Vec<Fact>,
    pub(super) needs: Vec<Need>,
}

#[derive(Debug, Clone, Serialize)]
struct Fact {
    label: String,
    value: String,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Need {
    subject: Option<String>,
    detail: String,
    fault: bool,
}

impl Status {
    /// `queued` counts the units of work that ticks have yet to do.
    pub fn new(queued: usize) -> Self {
        Self { queued, ..Self::default() }
    }

    /// Adds a line. `label` is a word or two, capitalised.
    pub fn fact(&mut self, label: &str, value: impl fmt::Display) {
        self.facts.push(Fact { label: label.to_owned(), value: value.to_string() });
    }

    /// Something is wrong until a person acts, so `status --check` fails. `detail` ends with the
    /// next step and holds no countdown, because `on_attention` runs for each new wording.
    pub fn fault(&mut self, subject: impl fmt::Display, detail: impl fmt::Display) {
        self.need(subject.to_string(), detail.to_string(), true);
    }

    /// It is a person's turn, as with an approval. Like [`Self::fault`], but healthy.
    pub fn awaits(&mut self, subject: impl fmt::Display, detail: impl fmt::Display) {
        self.need(subject.to_string(), detail.to_string(), false);
    }

    fn need(&mut self, subject: String, detail: String, fault: bool) {
        self.needs.push(Need { subject: Some(subject).filter(|s| !s.is_empty()), detail, fault });
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Some(subject) => write!(f, "{subject}: {}", self.detail),
            None => f.write_str(&self.detail),
        }
    }
}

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
    if let Err(error) = crate::model::health::describe(cx, &mut status) {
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
        } else if let Some(wait) = long_wait(cx, beat) {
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

/// An outage needs nobody at first, and somebody after a day.
pub(super) fn long_wait(cx: &View, beat: &Heartbeat) -> Option<String> {
    let since = beat.waiting_since.filter(|&since| cx.now().since(since) >= LONG_WAIT)?;
    Some(format!("every tick since {since} has had to wait: {}", beat.detail))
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
