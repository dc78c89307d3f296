//! One heartbeat of one loop: evaluate a pending candidate, or else create one and evaluate it.

mod creator;
mod evaluator;

use std::time::Duration;

use substrate::{Locked, Result, Stamp, View, count, files};

pub use creator::Direction;

use crate::{finalizer::Finalizer, journal::Fact, project::Project, rescore};

pub const CREATOR: &str = "creator";
pub const EVALUATOR: &str = "evaluator";

/// Rounds whose receipts are kept and pruned together.
const BATCH: u32 = 100;
/// A turn is dated when its call ends, and timers drift. Neither may cost a whole interval.
const MOST_SLACK: Duration = Duration::from_secs(5 * 60);

pub enum Step {
    Create,
    /// The entry with this name.
    Evaluate(String),
    /// Queue the leaders under the earlier briefs again, and evaluate the first.
    Rescore,
}

/// Why a loop takes no step. Each text ends with what would change that.
pub enum Rest {
    /// It needs a brief, a self-test or a model.
    Unready(String),
    Stopped(String),
    /// A cadence holds it back, or a person plays the part whose turn it is.
    Waiting(String),
}

/// Who asks for the step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Timer,
    /// `run`, which needs no self-test and keeps no cadence.
    Person,
}

pub fn next_step(cx: &View, project: &Project, caller: Caller) -> Result<Step, Rest> {
    if let Some(advice) = project.unwritten() {
        return Err(Rest::Unready(advice));
    }
    if caller == Caller::Timer && !project.selftest_passed() {
        return Err(Rest::Unready(format!("run {}", project.command("selftest"))));
    }
    let (cadence, journal) = (project.rules.cadence, &project.journal);
    let (step, role, minutes, last) = match (project.standing.next_pending(), project.standing.stop)
    {
        (Some(entry), _) => {
            let turn = |fact: &Fact| {
                matches!(fact, Fact::Evaluated { .. } | Fact::EvaluationFailed { .. })
            };
            let last = journal.last(|fact| turn(fact).then_some(()));
            (Step::Evaluate(entry.name().to_owned()), EVALUATOR, cadence.evaluator, last)
        }
        (None, _) if !rescore::due(project).is_empty() => (Step::Rescore, EVALUATOR, 0, None),
        (None, Some(stop)) => {
            let advice = format!("edit a brief, or raise `{}` in loop.toml", stop.key());
            return Err(Rest::Stopped(format!("stopped: {stop}; to go on, {advice}")));
        }
        (None, None) => {
            let last = journal.last(|fact| match fact {
                Fact::Submitted(submission) => submission.is_round().then_some(()),
                Fact::Fruitless { .. } => Some(()),
                _ => None,
            });
            (Step::Create, CREATOR, cadence.creator, last)
        }
    };
    if let Err(missing) = cx.require_model(role) {
        let by_hand = project.command(&format!("prepare-{role}"));
        let other = if role == CREATOR { EVALUATOR } else { CREATOR };
        let reason = format!("the {role} has no model; play it with {by_hand}");
        return Err(match cx.model_for(other) {
            Some(_) => Rest::Waiting(reason),
            None => {
                Rest::Unready(format!("{reason}, or {}", missing.next_step().unwrap_or("set one")))
            }
        });
    }
    if caller == Caller::Timer && last.is_some_and(|(at, ())| !is_due(at, minutes, cx.now())) {
        return Err(Rest::Waiting(format!("the {role} runs every {minutes} minutes")));
    }
    Ok(step)
}

fn is_due(last: Stamp, minutes: u32, now: Stamp) -> bool {
    let every = Duration::from_secs(u64::from(minutes) * 60);
    // A turn that is dated in the future came from a rehearsal, or from another machine's clock.
    last > now || now.since(last) + (every / 5).min(MOST_SLACK) >= every
}

/// Takes `step`, and evaluates what it created if that is due. Returns what happened.
pub fn beat(
    cx: &Locked<'_>,
    finalizer: &mut Finalizer<'_>,
    step: Step,
    caller: Caller,
) -> Result<String> {
    finalizer.commit_if_behind()?;
    cx.checkpoint()?;
    let created = match step {
        Step::Evaluate(entry) => return evaluator::evaluate(cx, finalizer, &entry),
        Step::Create => creator::create(cx, finalizer)?,
        Step::Rescore => {
            finalizer.rescore_leaders()?;
            finalizer.commit()?;
            let pending = count(finalizer.project.standing.counts().pending, "earlier candidate");
            format!("queued {pending} to be scored under the present briefs")
        }
    };
    let Ok(Step::Evaluate(entry)) = next_step(cx, &finalizer.project, caller) else {
        return Ok(created);
    };
    cx.checkpoint()?;
    Ok(format!("{created}; {}", evaluator::evaluate(cx, finalizer, &entry)?))
}

/// The name under which the loop's model calls are kept. It differs between loops of one name,
/// and changes every [`BATCH`] rounds so that a loop that never ends has its receipts pruned.
pub fn unit(project: &Project) -> String {
    let born = project.journal.records.first().map(|record| record.at).unwrap_or_default();
    let batch = project.standing.all_rounds / BATCH;
    let digest = files::digest(format!("{}\n{born}\n{batch}", project.folder.display()));
    format!("{} {}", project.name(), &digest[..6])
}

impl Rest {
    pub fn reason(&self) -> &str {
        let (Self::Unready(reason) | Self::Stopped(reason) | Self::Waiting(reason)) = self;
        reason
    }
}
