//! A tick: ask `plan` for the next step, do it, and ask again until nothing is left.
//!
//! Every step starts from the stored queue and ends by changing it, so a tick can stop anywhere.

mod direct;
mod pick;
mod plan;
mod review;
mod schedule;
mod scheduled;
mod settle;
mod survey;

use std::fmt;
use std::time::Duration;

use substrate::{Error, ErrorKind, Locked, Pick, Report, Result, redact};

use crate::Xpost;
use crate::config::Publisher;
use crate::publish::{Fault, Remote, Service, outbox};
use crate::queue::files::Seen;
use crate::queue::{Change, Entry, Queue, Stage, Trouble};
pub use direct::part_is_out;
pub use pick::{SAME_SLOT, candidates, free_slots};
pub use plan::{plan, publisher_problem};
pub use review::DRIFT_FLAGS;
pub use schedule::compose;
pub use survey::absorb;

/// How far ahead a post is given to a service that schedules.
pub const LEAD: Duration = Duration::from_secs(10 * 60);
/// This close to its time, a scheduled post may be going out, and is not changed.
pub const MARGIN: Duration = Duration::from_secs(2 * 60);
/// Just under the timer's interval, so that a wait of this length ends by the next tick.
const SOON: Duration = Duration::from_secs(4 * 60);
const ONE_A_TICK: &str = "one paper a tick";
const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Forget a live publisher that is no longer configured, and refill the outbox.
    Refile,

    /// Compare a queued post with its paper, which has changed, gone, or been held or released.
    Review(String),
    /// Compare published posts with their changed papers.
    Drift(Vec<String>),
    /// Look for a post whose fate is unknown.
    Settle(String),
    /// Read the service's calendar.
    Survey,
    /// Give a post to a service that schedules.
    Place(String),
    /// Bring the service's copy into line, or learn what became of it.
    Update(String),
    /// Post the next part on X.
    Send(String),
    /// Record that a paper is a rename or a copy.
    Inherit {
        slug: String,
        original: String,
    },
    Compose(String),
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refile => write!(f, "bring the outbox into line with the settings"),

            Self::Review(slug) => {
                write!(f, "review the post for {slug}, whose paper or hold has changed")
            }
            Self::Drift(slugs) => {
                write!(f, "check published posts against changed papers: {}", slugs.join(", "))
            }
            Self::Settle(slug) => {
                write!(f, "look at the service for {slug}, whose outcome is unknown")
            }
            Self::Survey => write!(f, "read the service's list of posts"),
            Self::Place(slug) => write!(f, "schedule {slug} at the service"),
            Self::Update(slug) => write!(f, "reconcile {slug} with its copy at the service"),
            Self::Send(slug) => write!(f, "post {slug}, whose slot has come"),
            Self::Inherit { slug, original } => {
                write!(f, "record {slug} as a rename or copy of {original}")
            }
            Self::Compose(slug) => {
                write!(f, "compose a post for {slug}, the newest paper without one")
            }
        }
    }
}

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
        listing: None,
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
        if tick.progress.composed && xpost.publisher != Publisher::Omnisocials {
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
    service: Option<Service>,
    /// The last listing, with the id that it starts after.
    listing: Option<(Option<String>, Vec<Remote>)>,
    progress: Progress,
    /// What is worth reporting, as a slug and a detail.
    news: Vec<(String, String)>,
    /// A post that failed. The others go on, and the tick then ends with this.
    failure: Option<Error>,
}

impl Tick<'_> {
    fn take(&mut self, step: &Step) -> Result<(), Fault> {
        match step {
            Step::Refile => self.refile()?,

            Step::Review(slug) => self.review(slug)?,
            Step::Drift(slugs) => self.drift(slugs)?,
            Step::Inherit { slug, original } => self.inherit(slug, original)?,
            Step::Compose(slug) => self.schedule(slug)?,
            Step::Settle(slug) => self.settle(slug)?,
            Step::Survey => self.survey()?,
            Step::Place(slug) => self.place(slug)?,
            Step::Update(slug) => self.update(slug)?,
            Step::Send(slug) => self.send(slug)?,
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
    fn service(&mut self) -> Result<&Service, Fault> {
        if self.service.is_none() {
            let service = Service::connect(self.xpost, self.cx)?;
            if let Some(service) = &service {
                service.check_account(&self.cx.load()?).map_err(Fault::stopped)?;
            }
            self.service = service;
        }
        self.service
            .as_ref()
            .ok_or_else(|| Fault::Local(Error::attention("the outbox is not a live publisher")))
    }

    /// A complete listing made in this tick.
    fn listing(&mut self, after: Option<String>) -> Result<Vec<Remote>, Fault> {
        if let Some((_, listing)) = self.listing.as_ref().filter(|(start, _)| *start == after) {
            return Ok(listing.clone());
        }
        let listing = self.service()?.list(after.as_deref())?;
        self.listing = Some((after, listing.clone()));
        Ok(listing)
    }

    /// Records that a request to create a post is about to be made, and returns the post's parts.
    /// `None`: a command has stopped the post since the step was planned.
    fn intend(
        &mut self,
        slug: &str,
        prepare: impl FnOnce(&mut Change) -> Result<()>,
    ) -> Result<Option<Intent>> {
        self.change(|change| {
            if change.cleared(slug).is_none() {
                return Ok(None);
            }
            prepare(change)?;
            let parts = change.post(slug)?.post.parts;
            let newest = change.tx.load::<Seen>()?.newest;
            let since = change.now;
            let entry = change.queue.require(slug)?;
            entry.stage = Stage::Sending { since };
            entry.look_at = None;
            entry.after = entry.after.take().or(newest);
            Ok(Some(Intent { entry: entry.clone(), parts }))
        })
    }

    /// Records what a failed request to create a post means for it. A fault that stops the tick
    /// is passed on.
    fn not_created(&mut self, slug: &str, fault: Fault) -> Result<(), Fault> {
        let since = self.cx.now();
        let unknown = |duplicate| Stage::Unknown { since, absent_since: None, duplicate };
        let (stage, why) = match &fault {
            Fault::Refused(why) => return Ok(self.fail(slug, Stage::Failed(why.clone()))?),
            Fault::Stopped { .. } | Fault::Local(_) => (Stage::Ready, None),
            Fault::Uncertain(why) => {
                (unknown(false), Some(format!("{why}; it will be looked for, not sent again")))
            }
            Fault::Duplicate => {
                (unknown(true), Some("X already has this part; looking for its id".into()))
            }
        };
        self.change(|change| {
            change.queue.require(slug)?.stage = stage;
            why.into_iter().for_each(|why| change.log("unknown", slug, why));
            Ok(())
        })?;
        if matches!(fault, Fault::Duplicate) { Ok(()) } else { Err(fault) }
    }

    /// Leaves a post for a person, in the stage `Failed` or `Undecided`.
    fn fail(&mut self, slug: &str, stage: Stage) -> Result<()> {
        self.fail_with(slug, stage, |_| {})
    }

    fn fail_with(&mut self, slug: &str, stage: Stage, edit: impl FnOnce(&mut Entry)) -> Result<()> {
        let (event, stage) = match stage {
            Stage::Failed(why) => ("failed", Stage::Failed(redact(&why))),
            Stage::Undecided(why) => ("unknown", Stage::Undecided(redact(&why))),
            other => ("unknown", other),
        };
        let problem = self.change(|change| {
            let now = change.now;
            let entry = change.queue.require(slug)?;
            (entry.stage, entry.look_at) = (stage, None);
            edit(entry);
            let problem = entry.problem(now).unwrap_or_default();
            change.log(event, slug, &problem);
            Ok(problem)
        })?;
        self.failure = Some(Error::bad_item(problem).about(slug).logged());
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
                    "recovered",
                    "",
                    format!("the service answers again, after trouble since {}", trouble.since),
                );
                Ok(())
            })?;
        }
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let Some((slug, detail)) =
            self.news.iter().rfind(|(slug, _)| !slug.is_empty()).or(self.news.last())
        else {
            return Ok(Report::idle(idle));
        };
        let others = self.news.iter().filter(|(other, _)| other != slug).count();
        let report = match others {
            0 => Report::worked(slug, detail),
            _ => Report::worked(
                slug,
                format!("{detail} (and {} in the log)", substrate::count(others, "other event")),
            ),
        };
        let file = self.cx.dir().join(outbox::path(slug));
        Ok(if file.exists() { report.output(file) } else { report })
    }
}

/// A post that is recorded as being sent.
struct Intent {
    entry: Entry,
    parts: Vec<String>,
}
