//! Three starts of a step that end with no result set its item aside, unless the fault is not the
//! item's own: kills far apart are forgotten, and a failure that strikes two items is an outage.
//!
//! `started.json` exists while a step runs, so one that is found later marks a crash. An outage
//! only deletes it, which works on a full disk too.

use std::{collections::BTreeMap, sync::PoisonError, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    Error, ErrorKind, Event, Locked, Pick, Result, Stamp, Stored, Transaction, Versioned, View,
    files, model, redact,
    store::{
        self, EventKind,
        durable::{self, Op},
        log::gist,
    },
};

const LIMIT: u32 = 3;
const STARTED: &str = "started.json";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default, Serialize, Deserialize)]
struct Attempts {
    items: BTreeMap<String, Failures>,
}

impl Versioned for Attempts {
    const VERSION: u32 = 1;
}

impl Stored for Attempts {
    const FILE: &'static str = "attempts.json";
}

/// Release 0.1.0 wrote the first three fields alone, so what it set aside never heals.
#[derive(Default, Serialize, Deserialize)]
struct Failures {
    revision: String,
    count: u32,
    reason: String,
    /// The time of the last.
    #[serde(default)]
    at: Option<Stamp>,
    /// How many of `count` were crashes.
    #[serde(default)]
    kills: u32,
    /// Since when another item has failed alike. The item is then stalled, and has used no attempt.
    #[serde(default)]
    alike_since: Option<Stamp>,
}

impl Failures {
    fn forget_kills(&mut self) {
        self.count = self.count.saturating_sub(std::mem::take(&mut self.kills));
    }

    /// A stalled item waits a quarter as long as its outage has lasted, and a day at most.
    fn is_resting(&self, now: Stamp) -> bool {
        let Some((since, at)) = self.alike_since.zip(self.at) else { return false };
        (at..at.plus(DAY.min(at.since(since) / 4))).contains(&now)
    }

    /// With one item, its own fault cannot be told from a passing one. So it gets another try a
    /// day after it was set aside, and then after two, four and eight days more.
    fn is_due_another_try(&self, now: Stamp) -> bool {
        let extra = self.count.checked_sub(LIMIT).filter(|extra| *extra < 4);
        extra.zip(self.at).is_some_and(|(extra, at)| now.since(at) >= DAY * (1 << extra))
    }

    fn outage(&self) -> Error {
        Error::outage(format!("several items fail alike: {}", self.reason))
            .hint("fix the cause if it lasts; they use no attempt, and go on by themselves")
    }
}

#[derive(Serialize, Deserialize)]
struct Started {
    subject: String,
    revision: String,
    #[serde(default)]
    at: Option<Stamp>,
}

impl Versioned for Started {
    const VERSION: u32 = 1;
}

/// The items that have used all their attempts.
pub struct SetAside(Attempts);

impl SetAside {
    /// The last failure of this revision of the item, if it is set aside.
    pub fn reason(&self, subject: &str, revision: &str) -> Option<&str> {
        let failures = self.0.items.get(subject)?;
        (failures.revision == revision && failures.count >= LIMIT).then_some(&failures.reason)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.items.values().all(|failures| failures.count < LIMIT)
    }
}

impl View {
    /// The items that `pick` must pass over.
    pub fn set_aside(&self) -> Result<SetAside> {
        let mut attempts: Attempts = self.load()?;
        if let Some(passed_over) = &*self.passed_over.lock().unwrap_or_else(PoisonError::into_inner)
        {
            attempts.items.retain(|_, failures| !failures.is_due_another_try(self.now()));
            let stalled = attempts.items.iter_mut().filter(|(name, _)| passed_over.contains(name));
            stalled.for_each(|(_, failures)| failures.count = LIMIT);
        }
        Ok(SetAside(attempts))
    }

    /// Calls `pick` while the stalled items seem to be set aside: all of them, then all but one in
    /// turn, and then none. So they hold up neither other work nor each other.
    pub(super) fn pick_in_turn<W>(&self, pick: impl Fn() -> Result<Pick<W>>) -> Result<Pick<W>> {
        let mut stalled = Vec::from_iter(self.load::<Attempts>()?.items);
        stalled.retain(|(_, failures)| failures.alike_since.is_some());
        stalled.sort_by_key(|(_, failures)| (failures.is_resting(self.now()), failures.at));
        let names: Vec<_> = stalled.into_iter().map(|(name, _)| name).collect();
        let pass_over =
            |names| *self.passed_over.lock().unwrap_or_else(PoisonError::into_inner) = names;
        let mut turns =
            [None].into_iter().chain(names.iter().map(Some)).filter(|_| !names.is_empty());
        let work = turns.find_map(|turn| {
            pass_over(Some(names.iter().filter(|name| Some(*name) != turn).cloned().collect()));
            pick().ok().filter(|pick| matches!(pick, Pick::Work(_)))
        });
        pass_over(Some(Vec::new()));
        let picked = work.map_or_else(pick, Ok);
        pass_over(None);
        picked
    }
}

impl Transaction {
    /// Gives an item its attempts back, for `retry`. Tells whether it had used any.
    pub fn reset_attempts(&mut self, subject: &str) -> Result<bool> {
        let mut attempts: Attempts = self.load()?;
        let had_failed = attempts.items.remove(subject).is_some();
        if had_failed {
            self.save(&attempts)?;
        }
        Ok(had_failed)
    }
}

impl Locked<'_> {
    /// Runs one step of an item. A crash or an [`ErrorKind::BadItem`] uses an attempt and is
    /// logged; a success gives all back. A new `revision` (a blob id, say) starts from none.
    /// Attempts do not nest.
    pub fn attempt<T>(
        &self,
        subject: &str,
        revision: &str,
        step: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let _span = tracing::info_span!("phase", subject, revision).entered();
        self.count_crash()?;
        let earlier = self.load::<Attempts>()?.items.remove(subject);
        let earlier = earlier.filter(|item| item.revision == revision).unwrap_or_default();
        if self.tick.get().is_some() && earlier.is_resting(self.now()) {
            return Err(earlier.outage().about(subject));
        }
        let (marker, at) = (self.dir().join(STARTED), Some(self.now()));
        let started = Started { subject: subject.to_owned(), revision: revision.to_owned(), at };
        durable::replace_unflushed(&marker, &store::to_json(&started)?)?;
        let result = step().map_err(|error| error.about(subject));
        let outcome = match result {
            Err(error) if error.kind() == ErrorKind::BadItem => {
                self.count_failure(&started, Some(&error)).and_then(Err)
            }
            // The step can end alive, so it was not what killed the earlier runs.
            Err(error) if earlier.kills > 0 => {
                let _ = self.update(|change| {
                    let mut attempts: Attempts = change.load()?;
                    attempts.items.entry(subject.to_owned()).and_modify(Failures::forget_kills);
                    change.save(&attempts)
                });
                Err(error)
            }
            Err(error) => Err(error),
            Ok(value) => self.update(|change| succeed(change, subject)).map(|()| value),
        };
        durable::perform(&marker, Op::Remove)?;
        outcome
    }

    /// Counts the step that an earlier run began and never ended.
    pub(super) fn count_crash(&self) -> Result<()> {
        let marker = self.dir().join(STARTED);
        let Some(bytes) = files::read_if_present(&marker, u64::MAX)? else {
            return Ok(());
        };
        match store::from_json::<Started>(&marker, &bytes) {
            Ok(started) => self.count_failure(&started, None).map(drop),
            // It is never flushed, so a power cut may leave it empty.
            Err(_) => durable::perform(&marker, Op::Remove),
        }
    }

    /// Records an `error`, or without one a crash, and returns what the tick is to report.
    fn count_failure(&self, started: &Started, error: Option<&Error>) -> Result<Error> {
        let (Started { subject, revision, .. }, at) = (started, started.at.unwrap_or(self.now()));
        let killed = Error::bad_item("an earlier run was killed during this step");
        self.update(|change| {
            let mut attempts: Attempts = change.load()?;
            let earlier = attempts.items.remove(subject).filter(|item| item.revision == *revision);
            let mut own = Failures { revision: revision.clone(), ..earlier.unwrap_or_default() };
            let is_apart = |last| at.since(last) > (DAY / 2).max(2 * self.interval());
            if own.count < LIMIT && own.at.is_some_and(is_apart) {
                own.forget_kills();
            }
            (own.at, own.reason) = (Some(at), redact(error.unwrap_or(&killed).message()));
            let stalled =
                error.map(|_| attempts.stall_alike(subject, &mut own)).unwrap_or_default();
            let report = if stalled.is_empty() {
                (own.count, own.alike_since) = (own.count.saturating_add(1), None);
                own.kills += u32::from(error.is_none());
                let (event, context) = match own.count {
                    count @ ..LIMIT => (EventKind::Failed, format!("attempt {count} of {LIMIT}")),
                    count => (EventKind::SetAside, format!("set aside after {count} attempts")),
                };
                let error = error.unwrap_or(&killed).clone().context(context);
                change.log(Event::new(event, subject, &error));
                error.logged()
            } else {
                // The stored replies would only fail again.
                for unit in stalled.iter().filter(|_| error.and_then(Error::bad_reply).is_some()) {
                    model::ask_afresh(change, unit)?;
                }
                own.outage().about(subject)
            };
            attempts.items.insert(subject.clone(), own);
            change.remove(STARTED);
            change.save(&attempts).map(|()| report)
        })
    }
}

impl Attempts {
    /// If another item has failed as `own` did, within a day or without end, gives both their
    /// attempts back. Returns `subject` and the items that have only now stalled with it.
    fn stall_alike(&mut self, subject: &str, own: &mut Failures) -> Vec<String> {
        let cause = |name: &str, item: &Failures| gist(&item.reason.replace(name, "")).into_owned();
        let (own_cause, now) = (cause(subject, own), own.at.unwrap_or_default());
        let mut stalled = Vec::new();
        for (name, other) in &mut self.items {
            let is_recent = other.at.is_some_and(|at| now.since(at) <= DAY);
            if (is_recent || other.alike_since.is_some()) && cause(name, other) == own_cause {
                stalled.extend(other.alike_since.is_none().then(|| name.clone()));
                own.alike_since.get_or_insert(now);
                other.alike_since.get_or_insert(now);
                (other.count, other.kills, own.count, own.kills) = (0, 0, 0, 0);
                stalled.push(subject.to_owned());
            }
        }
        stalled.sort();
        stalled.dedup();
        stalled
    }
}

/// Gives the item its attempts back. If it was stalled, the outage is over for the others too.
fn succeed(change: &mut Transaction, subject: &str) -> Result<()> {
    let mut attempts: Attempts = change.load()?;
    let Some(own) = attempts.items.remove(subject) else { return Ok(()) };
    if own.alike_since.is_some() {
        attempts.items.retain(|_, other| other.alike_since.is_none());
    }
    change.save(&attempts)
}
