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
/// A clock that goes on by more than this between ticks, and then comes back, was wrong.
const LEAP: Duration = Duration::from_secs(7 * 24 * 60 * 60);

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
    /// The times before and after the clock's last [`LEAP`].
    #[serde(default)]
    leap: Option<(Stamp, Stamp)>,
    /// When the current run of ticks with the clock behind began, by that clock.
    #[serde(default)]
    behind_since: Option<Stamp>,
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
        let seen = last.and_then(|last| last.latest(cx)).unwrap_or(at);
        let (latest, latest_real) = match cx.fixed_now {
            Some(_) => (seen.max(at), last.and_then(|last| last.latest_real)),
            None => (last.map_or(at, |last| last.latest.max(at)), Some(seen.max(at))),
        };
        let ongoing = |since: Option<Stamp>| since.map(|since| since.min(at));
        let behind_since = ongoing(last.and_then(|last| last.behind_since)).unwrap_or(at);
        Self {
            tick,
            at,
            outcome: None,
            detail: String::new(),
            waiting_since: ongoing(last.and_then(|last| last.waiting_since)),
            latest,
            latest_real,
            leap: (at.since(seen) > LEAP).then_some((seen, at)).or(last.and_then(|last| last.leap)),
            behind_since: (at < seen).then_some(behind_since),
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
        if let Some(seen) = self.seen(cx).filter(|&seen| seen != latest) {
            tell(EventKind::Clock, format!("it was ahead when it said {seen}, and is trusted now"));
        } else if now < latest.min(*at) {
            let span = spoken(at.since(now));
            tell(
                EventKind::Clock,
                format!(
                    "set back by {span} or more; nothing is sent before {latest}, or for a day"
                ),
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

    /// The time that this run's clock should not be before. The earlier clock is taken to have
    /// been the wrong one if this has come back from a leap, or has run on for a day.
    pub(super) fn latest(&self, cx: &Instance) -> Option<Stamp> {
        let (seen, now) = (self.seen(cx)?, cx.now());
        let is_back = self
            .leap
            .is_some_and(|(from, to)| from <= now && to <= seen && to.since(now) > LEAP / 2);
        let has_lasted = self.behind_since.is_some_and(|since| now.since(since) >= LONG_GAP);
        Some(if is_back || has_lasted { seen.min(now) } else { seen })
    }

    fn seen(&self, cx: &Instance) -> Option<Stamp> {
        if cx.fixed_now.is_some() { Some(self.latest) } else { self.latest_real }
    }
}
