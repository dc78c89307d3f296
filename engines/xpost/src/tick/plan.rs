//! What to do next: a function of the queue, the committed papers and the time.
//!
//! Whatever keeps a post from the public comes first, and still runs while the papers cannot be read.

use std::time::Duration;

use substrate::papers::{self, Shelf};
use substrate::{Error, Pick, Result, Stamp, View, count};

use super::{DAY, MARGIN, ONE_A_TICK, Progress, Step, pick, review};
use crate::Xpost;
use crate::config::Publisher;
use crate::queue::{CopyState, Entry, Queue, Stage};
use crate::slots::CATCH_UP_GAP;

/// A post sent later than this after its slot has missed it.
pub const ON_TIME: Duration = Duration::from_secs(15 * 60);

pub fn plan(xpost: &Xpost, cx: &View, progress: Progress) -> Result<Pick<Step>> {
    // Reading the branch and parsing years of history take about as long, and are most of a tick.
    let queue: Queue = std::thread::scope(|scope| {
        scope.spawn(|| cx.papers_despite_holds().is_ok());
        cx.load()
    })?;
    if let Some(problem) = publisher_problem(xpost, &queue) {
        return Err(problem);
    }
    let planner = Planner { xpost, cx, queue: &queue, now: cx.now(), progress };
    let shelf = cx.papers_despite_holds();
    if let Some(step) = planner.local(shelf.clone().ok().flatten()).or_else(|| planner.urgent()) {
        return planner.permit(step);
    }
    let Some(shelf) = cx.papers()? else {
        return Ok(Pick::Idle(papers::no_repo(cx)));
    };
    if let Some(step) = planner.outward().or_else(|| review::next_drift(&queue, shelf)) {
        return planner.permit(step);
    }
    if queue.paused.is_some() {
        return Ok(Pick::Idle("paused; run `xpost resume` to go on".into()));
    }
    if progress.composed {
        return Ok(Pick::Idle(ONE_A_TICK.into()));
    }
    match pick::next(xpost, cx, &queue, shelf)? {
        Pick::Work(Step::Compose(_))
            if xpost.publisher == Publisher::Omnisocials && !progress.surveyed =>
        {
            planner.permit(Step::Survey)
        }
        Pick::Work(step) => planner.permit(step),
        Pick::Idle(reason) => Ok(Pick::Idle(planner.waiting_for_person() + &reason)),
    }
}

/// Why the configured publisher cannot be used yet, if it cannot.
pub fn publisher_problem(xpost: &Xpost, queue: &Queue) -> Option<Error> {
    let adopted = queue.adopted.as_ref().map(|adoption| adoption.publisher);
    if adopted == Some(xpost.publisher) {
        return None;
    }
    queue.refuse_leaving().err().or_else(|| {
        (xpost.publisher != Publisher::Outbox).then(|| {
            Error::attention(format!(
                "the `{}` publisher sends nothing until it is adopted",
                xpost.publisher
            ))
            .hint("run `xpost adopt` to see what the account has and what would be posted")
        })
    })
}

/// The error of a tick that leaves the service alone.
pub fn backing_off(reason: &str, retry_at: Stamp) -> Error {
    Error::outage(format!(
        "{}; the queue is kept, and the next try is at {retry_at}",
        reason.trim_end_matches('.')
    ))
}

struct Planner<'a> {
    xpost: &'a Xpost,
    cx: &'a View,
    queue: &'a Queue,
    now: Stamp,
    progress: Progress,
}

impl Planner<'_> {
    /// Steps that bring the queue into line with the settings and the papers.
    fn local(&self, shelf: Option<&Shelf>) -> Option<Step> {
        let posts = &self.queue.posts;
        let review = shelf.and_then(|shelf| review::next(self.queue, shelf));
        let left = self.xpost.publisher == Publisher::Outbox && self.queue.adopted.is_some();
        let misfiled =
            || posts.iter().any(|entry| entry.filed != self.xpost.to_file(self.queue, entry));
        review.or_else(|| (left || misfiled()).then_some(Step::Refile))
    }

    /// Withdrawals, then unknown outcomes, then news of what was due.
    fn urgent(&self) -> Option<Step> {
        let copies = || self.queue.posts.iter().filter(|entry| entry.copy.is_some());
        let withdraw = copies()
            .find(|entry| !self.xpost.keeps_copy(self.queue, entry) && self.may_look(entry));
        let settle = || {
            let in_flight = |entry: &&Entry| {
                matches!(entry.stage, Stage::Sending { .. } | Stage::Unknown { .. })
            };
            self.queue.posts.iter().filter(in_flight).find(|entry| self.may_look(entry))
        };
        let learn = || {
            let is_due = |entry: &&Entry| {
                entry.look_at.map_or(entry.slot <= self.now, |at| self.reached(at))
            };
            copies().filter(|entry| is_in_step(entry)).find(is_due)
        };
        let update = |entry: &Entry| Step::Update(entry.slug.clone());
        withdraw
            .map(update)
            .or_else(|| settle().map(|entry| Step::Settle(entry.slug.clone())))
            .or_else(|| learn().map(update))
    }

    /// Steps that put a post before the public, each after a fresh look at the account.
    fn outward(&self) -> Option<Step> {
        let cleared =
            || self.queue.posts.iter().filter(|entry| self.xpost.is_cleared(self.queue, entry));
        let step = match self.xpost.publisher {
            Publisher::Outbox => None,
            Publisher::X => {
                if let Some(begun) = cleared().find(|entry| !entry.sent.is_empty()) {
                    return Some(Step::Send(begun.slug.clone()));
                }
                cleared()
                    .next()
                    .filter(|entry| self.may_start(entry))
                    .map(|entry| Step::Send(entry.slug.clone()))
            }
            Publisher::Omnisocials => {
                let ready = || {
                    cleared().filter(|entry| self.may_look(entry) && !self.slot_is_in_use(entry))
                };
                let change = ready().find(|entry| entry.copy.is_some() && !is_in_step(entry));
                let place = || {
                    ready()
                        .find(|entry| entry.copy.is_none())
                        .map(|entry| Step::Place(entry.slug.clone()))
                };
                let hourly = || {
                    let due = self.queue.next_listing.is_none_or(|at| self.reached(at));
                    (due && !self.progress.surveyed && self.queue.paused.is_none())
                        .then_some(Step::Survey)
                };
                change.map(|entry| Step::Update(entry.slug.clone())).or_else(place).or_else(hourly)
            }
        };
        step.map(|step| if self.progress.surveyed { step } else { Step::Survey })
    }

    /// Refuses a step that the clock or a back-off forbids.
    fn permit(&self, step: Step) -> Result<Pick<Step>> {
        let remote = matches!(
            step,
            Step::Settle(_) | Step::Survey | Step::Place(_) | Step::Update(_) | Step::Send(_)
        );
        // A wrong clock would also choose wrong slots.
        if remote || (matches!(step, Step::Compose(_)) && self.xpost.publisher != Publisher::Outbox)
        {
            self.cx.check_clock()?;
        }
        if remote
            && let Some(trouble) = &self.queue.trouble
            && let Some(retry_at) = trouble.retry_at.filter(|at| !self.reached(*at))
        {
            return Err(backing_off(&trouble.reason, retry_at));
        }
        Ok(Pick::Work(step))
    }

    /// Whether a post may begin on X: it is due, none is unsettled, and it would be no burst.
    fn may_start(&self, entry: &Entry) -> bool {
        let unsettled = |other: &Entry| {
            matches!(other.stage, Stage::Sending { .. } | Stage::Unknown { duplicate: false, .. })
        };
        let on_time = self.now.since(entry.slot) <= ON_TIME;
        let spaced = self.queue.last_sent.as_ref().is_none_or(|last| {
            last.slug == entry.slug
                || (on_time && !last.late)
                || self.reached(last.at.plus(CATCH_UP_GAP))
        });
        entry.slot <= self.now && spaced && !self.queue.posts.iter().any(unsettled)
    }

    /// Whether the service still has another post at this one's coming slot.
    fn slot_is_in_use(&self, entry: &Entry) -> bool {
        let others = self.queue.posts.iter().filter(|other| other.slug != entry.slug);
        entry.slot > self.now.plus(MARGIN)
            && others.filter_map(|other| other.copy.as_ref()).any(|copy| copy.slot == entry.slot)
    }

    fn may_look(&self, entry: &Entry) -> bool {
        entry.look_at.is_none_or(|at| self.reached(at))
    }

    /// Whether a wait has ended. None lasts over a day, so a later end comes from a wrong clock.
    fn reached(&self, end: Stamp) -> bool {
        end <= self.now || end.since(self.now) > DAY + CATCH_UP_GAP
    }

    /// The start of the idle reason, when it is the operator's turn.
    fn waiting_for_person(&self) -> String {
        let posts = || self.queue.posts.iter();
        let unapproved =
            posts().filter(|entry| entry.awaits_approval(self.xpost.require_approval)).count();
        let due = posts().filter(|entry| entry.filed.is_some() && entry.slot <= self.now).count();
        let stuck = posts().filter(|entry| entry.problem(self.now).is_some()).count();
        [
            (stuck, "stuck (see `xpost status`)"),
            (unapproved, "awaiting `xpost approve`"),
            (due, "due in the outbox"),
        ]
        .into_iter()
        .filter(|(posts, _)| *posts > 0)
        .map(|(posts, state)| format!("{} {state}; ", count(posts, "post")))
        .collect()
    }
}

/// Whether the service has the post scheduled just as the queue has it.
fn is_in_step(entry: &Entry) -> bool {
    entry
        .copy
        .as_ref()
        .is_some_and(|copy| copy.state == CopyState::Scheduled && copy.slot == entry.slot)
}
