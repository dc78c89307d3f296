//! `tick.json`: the number, time and outcome of the last tick.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    Event, Instance, Outcome, Report, Result, Stamp, Versioned,
    clock::spoken,
    files, redact,
    store::{self, EventKind, durable},
};

/// A laptop that sleeps for a night is not worth a line.
const LONG_GAP: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Heartbeat {
    pub tick: u64,
    pub at: Stamp,
    /// `None` from the start of the tick's work until its end.
    pub outcome: Option<Outcome>,
    pub detail: String,
    /// When the current run of `waiting` ticks began.
    pub waiting_since: Option<Stamp>,
    /// The latest time that any tick saw, and that any tick without `--now` saw. A rehearsal of
    /// next year must not hold back real ticks.
    latest: Stamp,
    latest_real: Option<Stamp>,
}

impl Versioned for Heartbeat {
    const VERSION: u32 = 1;
}

impl Heartbeat {
    pub(super) const FILE: &str = "tick.json";

    pub(super) fn read(cx: &Instance) -> Result<Option<Self>> {
        let path = cx.dir().join(Self::FILE);
        // It is never flushed, so a power cut may leave it empty or full of zeros.
        let bytes = files::read_if_present(&path, u64::MAX)?;
        let bytes = bytes.filter(|bytes| bytes.iter().any(|&byte| byte != 0));
        bytes.map(|bytes| store::from_json(&path, &bytes)).transpose()
    }

    pub(super) fn begin(cx: &Instance, tick: u64, last: Option<&Self>) -> Self {
        let at = cx.now();
        let real = cx.fixed_now.is_none().then_some(at);
        Self {
            tick,
            at,
            outcome: None,
            detail: String::new(),
            waiting_since: last.and_then(|last| last.waiting_since),
            latest: last.map_or(at, |last| last.latest.max(at)),
            latest_real: last.and_then(|last| last.latest_real).max(real),
        }
    }

    /// What has happened since this tick that no run could log at the time.
    pub(super) fn aftermath(&self, cx: &Instance, interval: Duration) -> Vec<Event> {
        let (Self { tick, at, .. }, now) = (self, cx.now());
        let mut events = Vec::new();
        let mut tell = |kind, detail: String| events.push(Event::new(kind, "", detail));
        let cause = "was killed, or the disk was full";
        if self.outcome.is_none() {
            tell(
                EventKind::Interrupted,
                format!("tick {tick}, begun at {at}, did not end: it {cause}"),
            );
        } else if durable::staged_path(&cx.dir().join(Self::FILE)).exists() {
            tell(
                EventKind::Interrupted,
                format!("the ticks after {at} left no record: one {cause}"),
            );
        }
        let Some(latest) = self.latest(cx) else { return events };
        if now < latest.min(*at) {
            let span = spoken(at.since(now));
            tell(
                EventKind::Clock,
                format!("set back by {span} or more; nothing is sent before {latest}"),
            );
        } else if *at < latest && latest <= now {
            tell(EventKind::Clock, "it is no longer behind".to_owned());
        }
        if now.since(latest) > LONG_GAP + interval {
            let span = spoken(now.since(latest));
            tell(EventKind::Woke, format!("no tick was recorded for {span}, since {latest}"));
        }
        events
    }

    pub(super) fn end(&mut self, report: &Report) {
        let waiting = report.outcome == Outcome::Waiting;
        self.waiting_since = waiting.then(|| self.waiting_since.unwrap_or(self.at));
        self.outcome = Some(report.outcome);
        self.detail = redact(&report.detail);
    }

    /// An outage needs nobody at first, and somebody after a day.
    pub(super) fn long_wait(&self, cx: &Instance) -> Option<String> {
        let since = self.waiting_since.filter(|&since| cx.now().since(since) >= LONG_GAP)?;
        Some(format!("every tick since {since} has had to wait: {}", self.detail))
    }

    /// The caller holds `tick.lock`.
    pub(super) fn save(&self, cx: &Instance) -> Result<()> {
        durable::replace_unflushed(&cx.dir().join(Self::FILE), &store::to_json(self)?)
    }

    /// The time that this run's clock should not be before.
    pub(super) fn latest(&self, cx: &Instance) -> Option<Stamp> {
        if cx.fixed_now.is_some() { Some(self.latest) } else { self.latest_real }
    }
}
