//! What to do next: a function of the queue, the committed papers and the time.
//!
//! Whatever keeps a post from the public comes first, and still runs while the papers cannot be read.

use std::hash::{DefaultHasher, Hash, Hasher};

use substrate::papers::{self, Shelf};
use substrate::{Error, Pick, Result, Stamp, View, count};

use super::step::Step;
use super::{ONE_A_TICK, Progress, pick, recheck};
use crate::Xpost;
use crate::placing::{Calendar, DAY, MARGIN, ON_TIME};
use crate::publish::{Account, Timing};
use crate::queue::{CopyState, Entry, Queue, Stage};
use crate::slots::CATCH_UP_GAP;

/// The cache of the last finding that the history and the papers leave nothing to do.
const IDLE: &str = "idle";

pub fn plan(xpost: &Xpost, cx: &View, progress: Progress) -> Result<Pick<Step>> {
    let queue: Queue = cx.load()?;
    if let Some(problem) = publisher_problem(xpost, &queue) {
        return Err(problem);
    }
    let planner = Planner { xpost, cx, queue: &queue, now: cx.now(), progress };
    if let Some(reason) = planner.still_idle() {
        return Ok(Pick::Idle(planner.waiting_for_person() + &reason));
    }
    let shelf = cx.papers_despite_holds().ok().flatten();
    if let Some(step) = planner.local(shelf).or_else(|| planner.urgent()) {
        return planner.permit(step);
    }
    let Some(shelf) = cx.papers()? else {
        return Ok(Pick::Idle(papers::no_repo(cx)));
    };
    if let Some(step) = planner.reslot().or_else(|| planner.outward()) {
        return planner.permit(step);
    }
    let must_survey = xpost.publisher.timing() == Timing::Ahead && !progress.surveyed;
    match planner.remembering(shelf)? {
        Pick::Work(step @ Step::Drift(_)) => planner.permit(step),
        _ if queue.paused.is_some() => Ok(Pick::Idle("paused; run `xpost resume` to go on".into())),
        _ if progress.composed => Ok(Pick::Idle(ONE_A_TICK.into())),
        Pick::Work(Step::Compose { .. }) if must_survey => planner.permit(Step::Survey),
        Pick::Work(step) => planner.permit(step),
        Pick::Idle(reason) => {
            cx.save_idle(planner.grounds().finish(), &reason);
            Ok(Pick::Idle(planner.waiting_for_person() + &reason))
        }
    }
}

/// Why the configured publisher cannot be used yet, if it cannot.
pub fn publisher_problem(xpost: &Xpost, queue: &Queue) -> Option<Error> {
    let name = xpost.publisher.name();
    if queue.adopted.as_ref().is_some_and(|adoption| adoption.publisher == name) {
        return None;
    }
    queue.refuse_leaving().err().or_else(|| {
        (xpost.publisher.timing() != Timing::ByHand).then(|| {
            Error::attention(format!("the `{name}` publisher sends nothing until it is adopted"))
                .hint("run `xpost adopt` to see what the account has and what would be posted")
        })
    })
}

/// Why nothing may be sent to `account`, if it is not the adopted one.
pub fn account_problem(queue: &Queue, Account { id, username }: &Account) -> Option<Error> {
    let old = &queue.adopted.as_ref().filter(|adoption| adoption.account.id != *id)?.account;
    let error = Error::attention(format!(
        "the account has changed from @{} (id {}) to @{username} (id {id}), so nothing is sent",
        old.username, old.id
    ));
    Some(
        error.hint(
            "restore the old keys and settings, or run `xpost adopt` to take on this account",
        ),
    )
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
        let recheck = shelf.and_then(|shelf| recheck::next(self.queue, shelf));
        let left = self.xpost.publisher.timing() == Timing::ByHand && self.queue.adopted.is_some();
        let misfiled =
            || posts.iter().any(|entry| entry.filed() != self.xpost.to_file(self.queue, entry));
        recheck.or_else(|| (left || misfiled()).then_some(Step::Refile))
    }

    /// Withdrawals, then unknown outcomes, then news of what was due.
    fn urgent(&self) -> Option<Step> {
        let copies = || self.queue.posts.iter().filter(|entry| entry.copy().is_some());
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
        let update = |entry: &Entry| Step::Update(entry.id.clone());
        withdraw
            .map(update)
            .or_else(|| settle().map(|entry| Step::Settle(entry.id.clone())))
            .or_else(|| learn().map(update))
    }

    /// By a clock that has gone back, every post would seem to be beyond the horizon.
    fn reslot(&self) -> Option<Step> {
        let (entry, _) = self.calendar().misplaced()?;
        self.cx.check_clock().ok().map(|()| Step::Reslot(entry.id.clone()))
    }

    /// The reason for doing nothing, if that can be told without reading the papers.
    fn still_idle(&self) -> Option<String> {
        let queue = self.queue;
        if queue.paused.is_some() || queue.history_digest.is_none() || self.progress.composed {
            return None;
        }
        let reason = self.cx.still_idle(self.grounds().finish())?;
        let step = self.local(None).or_else(|| self.urgent());
        step.or_else(|| self.reslot()).or_else(|| self.outward()).is_none().then_some(reason)
    }

    /// A hash of all but the papers that decides whether there is a post to check or compose.
    fn grounds(&self) -> DefaultHasher {
        let (queue, calendar) = (self.queue, self.calendar());
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), self.xpost.posts_per_paper).hash(&mut hasher);
        serde_json::to_vec(&(&queue.posts, &queue.reserved, &queue.history_digest))
            .ok()
            .hash(&mut hasher);
        calendar.open().for_each(|slot| slot.unix().hash(&mut hasher));
        [false, true].map(|news| calendar.displaceable(news).is_some()).hash(&mut hasher);
        hasher
    }

    /// Drift checks and new posts, which need the history. Years of it would be most of an idle
    /// tick, so "nothing to do" is cached under a hash of all that it was worked out from.
    fn remembering(&self, shelf: &Shelf) -> Result<Pick<Step>> {
        let (queue, calendar, mut hasher) = (self.queue, self.calendar(), self.grounds());
        let set_aside = self.cx.set_aside()?;
        for paper in shelf.entries() {
            let why = paper.ineligible.as_ref().map(std::mem::discriminant);
            (&paper.slug, &paper.blob, why, set_aside.reason(&paper.slug, &paper.blob))
                .hash(&mut hasher);
        }
        let key = format!("{:016x} ", hasher.finish());
        let cached = self.cx.load_cache(IDLE).and_then(|bytes| String::from_utf8(bytes).ok());
        let reason = cached.as_deref().and_then(|line| line.strip_prefix(&key)?.strip_suffix('\n'));
        if let Some(reason) = reason.filter(|_| queue.history_digest.is_some()) {
            return Ok(Pick::Idle(reason.into()));
        }

        let history = queue.history(self.cx)?;
        if let Some(step) = recheck::next_drift(&history, shelf) {
            return Ok(Pick::Work(step));
        }
        let next = pick::next(self.cx, calendar, &history, shelf)?;
        if let (Pick::Idle(reason), Some(_)) = (&next, &queue.history_digest) {
            self.cx.save_cache(IDLE, format!("{key}{reason}\n").as_bytes());
        }
        Ok(next)
    }

    fn calendar(&self) -> Calendar<'_> {
        Calendar { xpost: self.xpost, queue: self.queue, now: self.now }
    }

    /// Steps that put a post before the public, each after a fresh look at the account.
    fn outward(&self) -> Option<Step> {
        let cleared =
            || self.queue.posts.iter().filter(|entry| self.xpost.is_cleared(self.queue, entry));
        let step = match self.xpost.publisher.timing() {
            Timing::ByHand => None,
            Timing::AtSlot => {
                if let Some(begun) = cleared().find(|entry| !entry.sent().is_empty()) {
                    return Some(Step::Send(begun.id.clone()));
                }
                cleared()
                    .next()
                    .filter(|entry| self.may_start(entry))
                    .map(|entry| Step::Send(entry.id.clone()))
            }
            Timing::Ahead => {
                let ready = || {
                    cleared().filter(|entry| self.may_look(entry) && !self.slot_is_in_use(entry))
                };
                let change = ready().find(|entry| entry.copy().is_some() && !is_in_step(entry));
                let place = || {
                    ready()
                        .find(|entry| entry.copy().is_none())
                        .map(|entry| Step::Send(entry.id.clone()))
                };
                let hourly = || {
                    let due = self.queue.next_listing.is_none_or(|at| self.reached(at));
                    (due && !self.progress.surveyed && self.queue.paused.is_none())
                        .then_some(Step::Survey)
                };
                change.map(|entry| Step::Update(entry.id.clone())).or_else(place).or_else(hourly)
            }
        };
        step.map(|step| if self.progress.surveyed { step } else { Step::Survey })
    }

    /// Refuses a step that the clock or a back-off forbids.
    fn permit(&self, step: Step) -> Result<Pick<Step>> {
        let remote = step.is_remote();
        // A wrong clock would also choose wrong slots.
        let is_live = self.xpost.publisher.timing() != Timing::ByHand;
        if remote || (is_live && matches!(step, Step::Compose { .. })) {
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

    /// Whether a post may begin: it is due, none is unsettled, and it would be no burst.
    fn may_start(&self, entry: &Entry) -> bool {
        let unsettled = |other: &Entry| {
            matches!(other.stage, Stage::Sending { .. } | Stage::Unknown { duplicate: false, .. })
        };
        let on_time = self.now.since(entry.slot) <= ON_TIME;
        let spaced = self.queue.recent.last().is_none_or(|last| {
            last.id == entry.id
                || (on_time && !last.late)
                || self.reached(last.at.plus(CATCH_UP_GAP))
        });
        entry.slot <= self.now && spaced && !self.queue.posts.iter().any(unsettled)
    }

    /// Whether the service still has another post at this one's coming slot.
    fn slot_is_in_use(&self, entry: &Entry) -> bool {
        let others = self.queue.posts.iter().filter(|other| other.id != entry.id);
        entry.slot > self.now.plus(MARGIN)
            && others.filter_map(|other| other.copy()).any(|copy| copy.slot == entry.slot)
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
        let due = posts().filter(|entry| entry.filed().is_some() && entry.slot <= self.now).count();
        let stuck = posts().filter(|entry| entry.problem(self.now).is_some()).count();
        [
            (stuck, "stuck (see `xpost status`)"),
            (unapproved, "awaiting `xpost review`"),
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
    entry.copy().is_some_and(|copy| copy.state == CopyState::Scheduled && copy.slot == entry.slot)
}
