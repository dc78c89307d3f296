//! A tick: ask `plan` for the next step, do it, and ask again until nothing is left.
//!
//! Every step starts from the stored queue and ends by changing it, so a tick can stop anywhere.

mod compose;
mod pick;
mod plan;
mod recheck;
mod scheduled;
mod send;
mod step;
mod survey;

use std::rc::Rc;
use std::time::Duration;

use substrate::{Error, ErrorKind, Locked, Pick, Report, Result, redact};

use crate::events::EventKind;
use crate::placing::DAY;
use crate::publish::{Fault, Service, Timing};
use crate::queue::{Change, Note, Queue, Stage, Trouble};
use crate::{Xpost, paths};
pub use compose::Order;
pub use pick::{GET_QUOTABLES, Sequel, sequels, unposted};
pub use plan::{account_problem, plan, publisher_problem};
pub use recheck::DRIFT_FLAGS;
pub use step::Step;
pub use survey::already_there;

/// Just under the timer's interval, so that a wait of this length ends by the next tick.
const SOON: Duration = Duration::from_secs(4 * 60);
const HOUR: Duration = Duration::from_secs(60 * 60);
const ONE_A_TICK: &str = "one post a tick";

/// What this tick has done that it does only once.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    surveyed: bool,
    composed: bool,
}

/// Runs `first` and the steps that follow from it.
pub fn run(xpost: &Xpost, cx: &Locked, first: Step) -> Result<Report> {
    let mut tick = Tick {
        xpost,
        cx,
        service: None,
        progress: Progress::default(),
        news: Vec::new(),
        failure: None,
    };
    let mut step = first;
    let mut repeats = 0;
    let idle = loop {
        cx.checkpoint()?;
        if let Err(fault) = tick.take(&step) {
            return Err(tick.trouble(fault));
        }
        // Composing comes last, and only a service that schedules has more to do with the result.
        if tick.progress.composed && xpost.publisher.timing() != Timing::Ahead {
            break ONE_A_TICK.into();
        }
        match plan(xpost, cx, tick.progress)? {
            Pick::Idle(reason) => break reason,
            Pick::Work(next) => {
                repeats = if next == step { repeats + 1 } else { 0 };
                // No step needs more turns than a thread has parts.
                if repeats > 30 {
                    return Err(Error::outage(format!("no progress in trying to {step}")));
                }
                step = next;
            }
        }
    };
    tick.report(idle)
}

/// A running tick.
struct Tick<'a> {
    xpost: &'a Xpost,
    cx: &'a Locked<'a>,
    service: Option<Rc<dyn Service>>,
    progress: Progress,
    /// What is worth reporting.
    news: Vec<Note>,
    /// A post that failed. The others go on, and the tick then ends with this.
    failure: Option<Error>,
}

impl Tick<'_> {
    fn take(&mut self, step: &Step) -> Result<(), Fault> {
        match step {
            Step::Refile => self.refile()?,
            Step::Recheck(id) => self.recheck(id)?,
            Step::Drift(ids) => self.drift(ids)?,
            Step::Reslot(_) => self.reslot()?,
            Step::Inherit { slug, original } => self.inherit(slug, original)?,
            Step::Compose { id, slug } => self.compose(id, slug)?,
            Step::Settle(id) => self.settle(id)?,
            Step::Survey => self.survey()?,
            Step::Update(id) => self.update(id)?,
            Step::Send(id) => self.send(id)?,
        }
        Ok(())
    }

    /// Changes the queue, and notes what the change logs for the tick's report.
    fn change<T>(&mut self, edit: impl FnOnce(&mut Change) -> Result<T>) -> Result<T> {
        let (value, mut logged) = self.xpost.change_noting(self.cx, edit)?;
        self.news.append(&mut logged);
        Ok(value)
    }

    /// The service, once it has shown that the account is still the adopted one.
    fn service(&mut self) -> Result<Rc<dyn Service>, Fault> {
        if let Some(service) = &self.service {
            return Ok(Rc::clone(service));
        }
        let service = self.xpost.publisher.connect(self.cx)?;
        let service =
            service.ok_or_else(|| Error::attention("the outbox is not a live publisher"))?;
        if let Some(problem) = account_problem(&self.cx.load()?, service.account()) {
            return Err(Fault::stopped(problem));
        }
        Ok(Rc::clone(self.service.insert(service.into())))
    }

    fn refile(&mut self) -> Result<()> {
        self.change(|change| {
            match change.queue.adopted.as_ref().map(|adoption| adoption.publisher.clone()) {
                Some(old) if old != change.xpost.publisher.name() => {
                    change.queue.refuse_leaving()?;
                    change.queue.leave_service();
                    change.log(EventKind::Switched, "", format!("from {old} to the outbox"));
                }
                _ => change.log(EventKind::Refiled, "", "the outbox follows the changed settings"),
            }
            Ok(())
        })
    }

    fn reslot(&mut self) -> Result<()> {
        self.change(|change| {
            for _ in 0..change.queue.posts.len() {
                let Some((entry, why)) = change.calendar().misplaced() else { break };
                change.reslot(&entry.id.clone(), why)?;
            }
            Ok(())
        })
    }

    /// Leaves a post for a person, in the stage `Failed` or `Undecided`.
    fn fail(&mut self, id: &str, stage: Stage, also: impl FnOnce(&mut Change)) -> Result<()> {
        let (event, stage) = match stage {
            Stage::Failed(why) => (EventKind::Failed, Stage::Failed(redact(&why))),
            Stage::Undecided(why) => (EventKind::Unknown, Stage::Undecided(redact(&why))),
            other => (EventKind::Unknown, other),
        };
        let problem = self.change(|change| {
            also(change);
            let now = change.now;
            let entry = change.entry(id)?;
            (entry.stage, entry.look_at) = (stage, None);
            let problem = entry.problem(now).unwrap_or_default();
            change.log(event, id, &problem);
            Ok(problem)
        })?;
        self.failure = Some(Error::bad_item(problem).about(id).logged());
        Ok(())
    }

    /// Stores a fault of the service, with the time to try again, and returns the tick's error.
    fn trouble(&mut self, fault: Fault) -> Error {
        let asked = match &fault {
            Fault::Local(error) => return error.clone(),
            Fault::Stopped { wait, .. } => *wait,
            _ => None,
        };
        let error = Error::from(fault);
        let needs_person = error.kind() != ErrorKind::Outage;
        let stored = self.change(|change| {
            let (since, failures) = change
                .queue
                .trouble
                .as_ref()
                .map_or((change.now, 0), |old| (old.since, old.failures));
            let wait = (SOON * 2_u32.pow(failures.min(4)))
                .min(HOUR)
                .max(asked.unwrap_or_default().min(DAY));
            // A person may fix a key at any moment, and should see the next tick work.
            let retry_at = (!needs_person).then(|| change.now.plus(wait));
            let reason = redact(&error.to_string());
            change.queue.trouble = Some(Trouble {
                reason,
                since,
                failures: failures.saturating_add(u32::from(!needs_person)),
                needs_person,
                retry_at,
            });
            Ok(retry_at)
        });
        match stored {
            Ok(Some(retry_at)) => plan::backing_off(&redact(&error.to_string()), retry_at),
            Ok(None) => error,
            Err(local) => local,
        }
    }

    fn report(mut self, idle: String) -> Result<Report> {
        if self.service.is_some()
            && let Some(trouble) = self.cx.load::<Queue>()?.trouble
        {
            self.change(|change| {
                change.queue.trouble = None;
                change.log(
                    EventKind::Recovered,
                    "",
                    format!("the service answers again, after trouble since {}", trouble.since),
                );
                Ok(())
            })?;
        }
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let about_a_post = self.news.iter().rfind(|note| !note.subject.is_empty());
        let Some(Note { subject, text }) = about_a_post.or(self.news.last()) else {
            return Ok(Report::idle(idle));
        };
        let report = match self.news.iter().filter(|other| other.subject != *subject).count() {
            0 => Report::worked(subject, text),
            others => {
                let others = substrate::count(others, "other event");
                Report::worked(subject, format!("{text} (and {others} in the log)"))
            }
        };
        let file = self.cx.dir().join(paths::outbox(subject));
        Ok(if file.exists() { report.output(file) } else { report })
    }
}
