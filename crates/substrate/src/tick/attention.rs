//! Runs `on_attention` once for each thing that starts to need a person.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::heartbeat::Heartbeat;
use crate::{
    CommandLine, Context, Error, ErrorKind, Event, Result, Status, Stored, Versioned, files,
    printable, say, store::EventKind,
};

/// Some mailers send in the background, and systemd ends what a tick leaves running.
const MAILER_WAIT: Duration = Duration::from_secs(10);

/// Digests of the needs that have been announced and still stand.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Announced {
    needs: BTreeSet<String>,
}

impl Versioned for Announced {
    const VERSION: u32 = 1;
}

impl Stored for Announced {
    const FILE: &'static str = "attention.json";
}

pub(super) fn notify(
    cx: &Context,
    failure: Option<&Error>,
    beat: &Heartbeat,
    status: impl FnOnce() -> Result<Status>,
) {
    let Some(command) = &cx.settings.tick.on_attention else { return };
    let status = status().ok();
    let mut needs: Vec<_> =
        status.iter().flat_map(|status| &status.needs).map(ToString::to_string).collect();
    // `status` may meet the tick's own outage, which needs nobody until it has lasted.
    let outage = failure.filter(|error| error.kind() == ErrorKind::Outage);
    needs.retain(|need| !outage.is_some_and(|outage| need.contains(outage.message())));
    // An item with attempts left needs nobody yet; the engine lists it once it is set aside.
    let failure = failure.filter(|error| error.kind() == ErrorKind::Attention);
    // What `status` lists stands from tick to tick, while the failure may come and go.
    let failure = failure.filter(|error| !needs.iter().any(|need| need.contains(error.message())));
    needs.extend(failure.map(Error::to_string));
    let mut needs: BTreeMap<_, _> =
        needs.into_iter().map(|need| (files::digest(&need), need)).collect();
    // An outage is one need, however its wording varies from tick to tick.
    needs.extend(beat.long_wait(cx).map(|wait| ("waiting".to_owned(), wait)));
    // What was due stops being so while the clock is behind.
    let complete = status.is_some() && outage.is_none() && cx.check_clock().is_ok();
    if let Err(error) = announce(cx, command, &needs, complete) {
        say(format!("warning: on_attention: {error}"));
    }
}

/// Unless the list is `complete`, a need that is missing from it may still stand.
fn announce(
    cx: &Context,
    command: &CommandLine,
    needs: &BTreeMap<String, String>,
    complete: bool,
) -> Result<()> {
    let before: Announced = cx.load()?;
    let mut after = Announced { needs: needs.keys().cloned().collect() };
    if !complete {
        after.needs.extend(before.needs.iter().cloned());
    }
    if after == before {
        return Ok(());
    }
    let new = needs.iter().filter(|(key, _)| !before.needs.contains(*key));
    let message: String = new.clone().map(|(_, need)| format!("{}: {need}\n", cx.name())).collect();
    if message.is_empty() {
        return cx.update(|change| change.save(&after));
    }
    // A disk that cannot record the message would have it sent at every tick.
    cx.update(|change| change.save(&before))?;
    let command = cx.command(command).dir(cx.home()).wait_for_group(MAILER_WAIT);
    if let Err(error) = command.stdin(printable(&message)).run() {
        cx.log_condition(&Event::new(EventKind::NotNotified, "", error.message()))?;
        return Err(error);
    }
    // Recorded last: a crash may repeat a message, but never loses one.
    cx.update(|change| {
        new.for_each(|(_, need)| change.log(Event::new(EventKind::Notified, "", need)));
        change.save(&after)
    })
}
