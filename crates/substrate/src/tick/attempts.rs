//! Three starts of a step that end with no result set its item aside.
//!
//! `started.json` exists while a step runs, so one that is found later marks a crash. An outage
//! only deletes it, which works on a full disk too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Error, ErrorKind, Event, Locked, Result, Stored, Transaction, Versioned, View, files, redact,
    store::{
        self, EventKind,
        durable::{self, Op},
    },
};

const LIMIT: u32 = 3;
const STARTED: &str = "started.json";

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

#[derive(Serialize, Deserialize)]
struct Failures {
    revision: String,
    count: u32,
    reason: String,
}

#[derive(Serialize, Deserialize)]
struct Started {
    subject: String,
    revision: String,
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
}

impl View {
    /// The items that `pick` must pass over.
    pub fn set_aside(&self) -> Result<SetAside> {
        self.load().map(SetAside)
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
        let marker = self.dir().join(STARTED);
        let started = Started { subject: subject.to_owned(), revision: revision.to_owned() };
        durable::replace_unflushed(&marker, &store::to_json(&started)?)?;
        let result = step().map_err(|error| error.about(subject));
        let outcome = match result {
            Err(error) if error.kind() == ErrorKind::BadItem => {
                self.count_failure(&started, &error).and_then(|counted| Err(counted.logged()))
            }
            Err(error) => Err(error),
            Ok(value) => self.update(|change| change.reset_attempts(subject)).map(|_| value),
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
            Ok(started) => {
                let error = Error::bad_item("an earlier run was killed during this step");
                self.count_failure(&started, &error).map(drop)
            }
            // It is never flushed, so a power cut may leave it empty.
            Err(_) => durable::perform(&marker, Op::Remove),
        }
    }

    fn count_failure(&self, started: &Started, error: &Error) -> Result<Error> {
        let Started { subject, revision } = started;
        self.update(|change| {
            let mut attempts: Attempts = change.load()?;
            let earlier = attempts.items.get(subject).filter(|item| item.revision == *revision);
            let count = earlier.map_or(0, |item| item.count).saturating_add(1);
            let failures =
                Failures { revision: revision.clone(), count, reason: redact(error.message()) };
            attempts.items.insert(subject.clone(), failures);
            change.save(&attempts)?;
            change.remove(STARTED);
            let (event, context) = if count < LIMIT {
                (EventKind::Failed, format!("attempt {count} of {LIMIT}"))
            } else {
                (EventKind::SetAside, format!("set aside after {count} attempts"))
            };
            let error = error.clone().context(context);
            change.log(Event::new(event, subject, &error));
            Ok(error)
        })
    }
}
