//! `tick`: lock, recover, pick, work, log.

use std::time::{Duration, Instant};

use super::{attention, heartbeat::Heartbeat, signals};
use crate::{
    Context, Engine, Error, ErrorKind, Event, Locked, Outcome, Pick, Reply, Report, Result,
    store::{
        EventKind, Lock, journal,
        log::{self, Tail},
    },
};

#[derive(Debug, clap::Args)]
pub(super) struct TickFlags {
    /// Say what would be done and why, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Started by `watch`: on SIGTERM, finish the current step first
    #[arg(long, hide = true)]
    watched: bool,
}

/// `engine` is an error if the settings were refused, which a tick logs like any other failure.
pub(super) fn tick<E: Engine>(
    cx: &Context,
    engine: &Result<E>,
    flags: &TickFlags,
) -> Result<Reply> {
    let engine = engine.as_ref().map_err(Clone::clone);
    if flags.dry_run {
        return dry_run(cx, engine?)?.reply(cx.name());
    }
    if let Err(error) = &engine
        && error.kind() == ErrorKind::Usage
    {
        return Err(error.clone());
    }
    if flags.watched {
        signals::on_stop(|| {})?;
    }
    // `status` probes the lock for an instant, which should not cost a tick.
    let Some(lock) = Lock::take(&cx.tick_lock_path(), Duration::from_millis(20))? else {
        return Report::new(Outcome::Busy, "another run holds tick.lock").reply(cx.name());
    };
    let locked = Locked::new(cx, lock, Some(Instant::now() + cx.settings.tick.tick_minutes.0));

    let last = Heartbeat::read(cx);
    let known = last.as_ref().ok().and_then(Option::as_ref);
    let logged = Tail::read(&cx.dir().join(log::FILE))?.entries().find_map(|entry| entry.tick());
    let number = logged.max(known.map(|beat| beat.tick)).unwrap_or(0).saturating_add(1);
    let _span = tracing::info_span!("tick", number).entered();
    let mut beat = Heartbeat::begin(cx, *cx.tick.get_or_init(|| number), known);
    for event in known.iter().flat_map(|last| last.aftermath(cx, cx.interval())) {
        // On a full disk the tick must still go on, since its first steps free some space.
        let _ = cx.log_condition(&event);
    }

    let result = match &last {
        Ok(_) => advance(&locked, engine.clone(), &beat),
        Err(damaged) => Err(damaged.clone()),
    };
    let report = result.clone().unwrap_or_else(|error| Report::of(&error));
    beat.end(&report);
    let recorded = record(cx, &result, &report).and(last.and_then(|_| beat.save(cx)));
    attention::notify(cx, result.as_ref().err(), &beat, || engine?.status(cx));

    match result {
        // The engine's own failure says more than the failure to log it.
        Err(error) if error.kind() != ErrorKind::Deadline => Err(error),
        _ => recorded.and_then(|()| report.reply(cx.name())),
    }
}

fn advance<E: Engine>(cx: &Locked<'_>, engine: Result<&E>, beat: &Heartbeat) -> Result<Report> {
    cx.recover()?;
    cx.count_crash()?;
    cx.clear_scratch()?;
    let engine = engine?;
    cx.models().prune(|| cx.check_clock().is_ok())?;
    match pick(cx, engine)? {
        Pick::Idle(reason) => Ok(Report::idle(reason)),
        Pick::Work(work) => {
            beat.save(cx)?;
            let report = tracing::info_span!("work", %work).in_scope(|| engine.work(cx, work));
            cx.clear_scratch().and(report)
        }
    }
}

fn pick<E: Engine>(cx: &Context, engine: &E) -> Result<Pick<E::Work>> {
    tracing::info_span!("pick").in_scope(|| cx.pick_in_turn(|| engine.pick(cx)))
}

/// Logs how the tick ended, unless the engine has.
fn record(cx: &Context, result: &Result<Report>, report: &Report) -> Result<()> {
    let kind = match result {
        Ok(report) if report.outcome == Outcome::Worked => return Ok(()),
        Err(error) if error.is_logged() => return Ok(()),
        Err(error) if error.kind() == ErrorKind::Deadline => EventKind::Stopped,
        _ => report.outcome.event(),
    };
    cx.log_condition(&Event::new(kind, report.subject.as_deref().unwrap_or(""), &report.detail))
}

fn dry_run<E: Engine>(cx: &Context, engine: &E) -> Result<Report> {
    if journal::needs_recovery(cx.dir()) {
        return Ok(Report::idle("dry run: would first finish a change that was interrupted"));
    }
    Ok(match pick(cx, engine)? {
        Pick::Idle(reason) => Report::idle(reason),
        Pick::Work(work) => Report::idle(format!("dry run: would {work}")),
    })
}

/// The one object that `tick --json` prints when the tick ends in an error.
pub(super) fn failure(engine: &str, error: &Error) -> Result<Reply> {
    Report::of(error).reply(engine)
}
