//! Which slot a post gets, and when it must have another.

use std::time::Duration;

use substrate::{Error, Result, Stamp};

use crate::Xpost;
use crate::publish::Timing;
use crate::queue::{Change, Entry, Queue, Sent, Stage};
use crate::slots::{CATCH_UP_GAP, apart};

/// Two posts closer than this share a slot.
pub const SAME_SLOT: Duration = Duration::from_secs(60);
/// How far ahead a post is given to a service that schedules.
pub const LEAD: Duration = Duration::from_secs(10 * 60);
/// This close to its time, a scheduled post may be going out, and is not changed.
pub const MARGIN: Duration = Duration::from_secs(2 * 60);
/// A post sent later than this after its slot has missed it.
pub const ON_TIME: Duration = Duration::from_secs(15 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// The least time between two posts of one paper: two days, less the hour of a clock change.
pub const PAPER_GAP: Duration = Duration::from_secs(47 * 60 * 60);

/// The queue's slots at one moment.
#[derive(Clone, Copy)]
pub struct Calendar<'a> {
    pub xpost: &'a Xpost,
    pub queue: &'a Queue,
    pub now: Stamp,
}

impl<'a> Calendar<'a> {
    /// The slots that no post has, from now on and beyond the horizon.
    pub fn free(self) -> impl Iterator<Item = Stamp> + use<'a> {
        self.free_for("")
    }

    /// As [`Self::free`], for a post that is leaving its slot and so no longer fills its day.
    fn free_for<'b>(self, id: &'b str) -> impl Iterator<Item = Stamp> + use<'a, 'b> {
        let Self { xpost, queue, now } = self;
        let late = queue.posts.iter().filter(|entry| entry.late).map(|entry| entry.slot);
        let late = late.chain(queue.recent.iter().filter(|sent| sent.late).map(|sent| sent.at));
        let mut busy: Vec<(Stamp, Duration)> = late.map(|at| (at, CATCH_UP_GAP)).collect();
        busy.extend(queue.times("", now).map(|at| (at, SAME_SLOT)));
        xpost.slots.after(self.start()).filter(move |slot| {
            busy.iter().all(|(at, distance)| apart(*slot, *at) >= *distance)
                && !self.is_day_full(*slot, id)
        })
    }

    /// The free slots up to the horizon.
    pub fn open(self) -> impl Iterator<Item = Stamp> + use<'a> {
        self.free().take_while(move |slot| *slot <= self.end())
    }

    /// Whether the day of `at` has as many posts as slots, without the post `except`. One that a
    /// person put between the slots is an extra.
    pub fn is_day_full(self, at: Stamp, except: &str) -> bool {
        let (slots, queue) = (&self.xpost.slots, self.queue);
        let is_sent = |id: &str| queue.recent.iter().any(|sent| sent.id == id);
        let coming =
            queue.posts.iter().filter(|entry| entry.slot > self.now || entry.copy().is_some());
        let coming = coming.filter(|entry| !entry.timed && !is_sent(&entry.id));
        let sent = queue.recent.iter().map(|sent| (&sent.id, sent.at));
        let all = coming.map(|entry| (&entry.id, entry.slot)).chain(sent);
        let near = all.filter(|(id, other)| *id != except && apart(*other, at) <= 2 * DAY);
        near.filter(|(_, other)| slots.day(*other) == slots.day(at)).count() >= slots.per_day()
    }

    /// The first free slot that is days from the paper's other queued posts.
    pub fn slot_for(self, entry: &Entry) -> Result<Stamp> {
        let others = self.queue.of_paper(&entry.slug).filter(|other| other.id != entry.id);
        // One that is overdue goes out now, unless it comes after this one and will move too.
        let others = others.filter(|other| other.slot > self.now || other.slot < entry.slot);
        let times: Vec<Stamp> = others.map(|other| other.slot.max(self.now)).collect();
        self.free_for(&entry.id)
            .find(|slot| times.iter().all(|at| apart(*at, *slot) >= PAPER_GAP))
            .ok_or_else(|| {
                Error::attention("the calendar has no slot left").hint("check this machine's clock")
            })
    }

    /// The earliest post that would give its slot to a paper's first post. Single findings make
    /// way for any, and the backlog for news.
    pub fn displaceable(self, for_news: bool) -> Option<&'a Entry> {
        let coming = |entry: &&Entry| entry.slot > self.start() && entry.slot <= self.end();
        let yields =
            |entry: &&Entry| entry.yields && !entry.late && (for_news || entry.is_finding());
        self.queue.posts.iter().filter(coming).filter(yields).find(|entry| is_movable(entry))
    }

    /// The first post that must have another slot, and why.
    pub fn misplaced(self) -> Option<(&'a Entry, &'static str)> {
        let Self { xpost, queue, now } = self;
        let movable = || queue.posts.iter().filter(|entry| is_movable(entry));
        let is_stray = |entry: &&Entry| {
            !entry.timed
                && entry.slot > self.end().plus(DAY)
                && self.open().next().is_some()
                && self.slot_for(entry).is_ok_and(|slot| slot <= self.end())
        };
        if let Some(entry) = movable().find(is_stray) {
            return Some((entry, "back within the horizon"));
        }
        let due = movable().filter(|entry| entry.slot <= now && xpost.is_cleared(queue, entry));
        let due: Vec<_> = due.filter(|_| xpost.publisher.timing() == Timing::AtSlot).collect();
        let is_missed = |entry: &&&Entry| now.since(entry.slot) > ON_TIME;
        // One post catches up, and the others take coming slots.
        if let Some(entry) = due.iter().filter(is_missed).nth(1) {
            return Some((entry, "because it missed its slot"));
        }
        let first = due.first().filter(|entry| !entry.timed || is_missed(entry))?;
        let is_today =
            |sent: &&Sent| sent.id != first.id && xpost.slots.day(sent.at) == xpost.slots.day(now);
        let today: Vec<_> = queue.recent.iter().filter(is_today).collect();
        let is_catching_up = is_missed(&first) || today.iter().any(|sent| sent.late);
        let is_full = is_catching_up && today.len() >= xpost.slots.per_day();
        is_full.then_some((first, "because today has had a post for each of its slots"))
    }

    /// Any post must be later than this.
    pub fn start(self) -> Stamp {
        if self.xpost.publisher.timing() == Timing::Ahead { self.now.plus(LEAD) } else { self.now }
    }

    fn end(self) -> Stamp {
        self.start().plus(self.xpost.slots.horizon())
    }
}

impl Change<'_> {
    pub fn calendar(&self) -> Calendar<'_> {
        Calendar { xpost: self.xpost, queue: &self.queue, now: self.now }
    }

    /// Moves a post to the first slot that suits it, and logs `why`.
    pub fn reslot(&mut self, id: &str, why: &str) -> Result<()> {
        let entry = self.entry(id)?.clone();
        let slot = self.calendar().slot_for(&entry)?;
        self.entry(id)?.timed = false;
        self.move_post(id, slot, why)
    }

    /// Frees the slot of the post `id`. Its paper's later posts each move one place down, so that
    /// they keep their order.
    pub fn push_back(&mut self, id: &str, why: &str) -> Result<()> {
        let first = self.entry(id)?.clone();
        let later = self.queue.of_paper(&first.slug).filter(|other| other.slot > first.slot);
        let later = later.filter(|other| other.yields && is_movable(other));
        let chain: Vec<Entry> = std::iter::once(&first).chain(later).cloned().collect();
        let earliest = chain[1..].last().map_or(self.now, |last| last.slot.plus(PAPER_GAP));
        let is_clear = |slot: &Stamp| {
            let mut others = self.queue.of_paper(&first.slug).filter(|other| other.id != id);
            *slot >= earliest && others.all(|other| apart(other.slot, *slot) >= PAPER_GAP)
        };
        let last = self.calendar().free_for(id).find(is_clear);
        let slots = chain[1..].iter().map(|entry| entry.slot).chain(last);
        chain.iter().zip(slots).try_for_each(|(entry, slot)| self.move_post(&entry.id, slot, why))
    }

    /// Puts a post back into the queue: at its own time, unless that has passed or a person has
    /// given it to another.
    pub fn seat(&mut self, entry: Entry) -> Result<()> {
        let (id, slot) = (entry.id.clone(), entry.slot);
        let is_gone = slot <= self.now && self.xpost.publisher.timing() != Timing::ByHand;
        let is_gone = is_gone && entry.copy().is_none();
        self.history.posts.remove(&id);
        self.queue.reserved.remove(&id);
        self.queue.posts.retain(|other| other.id != id);
        let sits_there =
            |other: &&Entry| other.ending.is_none() && apart(other.slot, slot) < SAME_SLOT;
        let sitter = self.queue.posts.iter().find(sits_there).cloned();
        self.queue.posts.push(entry);
        match sitter {
            _ if is_gone => self.reslot(&id, "because its time has passed"),
            Some(other) if slot > self.calendar().start() && !other.timed && is_movable(&other) => {
                self.push_back(&other.id, &format!("to make way for {id}"))
            }
            Some(other) if slot > self.now => {
                self.reslot(&id, &format!("because {} has its time", other.id))
            }
            _ => Ok(()),
        }
    }
}

fn is_movable(entry: &Entry) -> bool {
    entry.stage == Stage::Ready && entry.sent().is_empty() && entry.ending.is_none()
}
