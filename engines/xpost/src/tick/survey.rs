//! Reading the account: which slots others have taken, and which papers they have posted.

use std::collections::BTreeMap;

use substrate::{Result, Stamp};

use super::pick::{SAME_SLOT, free_slots};
use super::{HOUR, Tick};
use crate::Xpost;
use crate::config::Publisher;
use crate::publish::{self, Fault, Marks, Remote, State, Trace};
use crate::queue::files::Seen;
use crate::queue::{Change, CopyState, Entry, Outcome, Queue};
use crate::slots::{CATCH_UP_GAP, apart};

impl Tick<'_> {
    pub(super) fn survey(&mut self) -> Result<(), Fault> {
        let xpost = self.xpost;
        self.service()?.check_connection().map_err(Fault::stopped)?;
        let seen: Seen = self.cx.load()?;
        let listing = self.listing(seen.newest.clone())?;
        let is_new = |remote: &Remote, trace: &Trace| {
            !seen.ours.contains(&remote.id) && seen.others.get(&remote.id) != Some(trace)
        };
        let mut new = publish::traces(&listing);
        new.retain(|(remote, trace)| is_new(remote, trace));
        let twins = self.twins(&new)?;
        self.progress.surveyed = true;
        Ok(self.change(|change| {
            absorb(xpost, change, &listing)?;
            for (slug, id) in twins {
                let why = format!(
                    "post {id} at the service already has its link or one of its Quotables"
                );
                change
                    .queue
                    .entry_mut(&slug)
                    .into_iter()
                    .for_each(|entry| entry.end(Some(Outcome::Found(id.clone())), &why));
            }
            if xpost.publisher == Publisher::Omnisocials {
                compare_copies(change, &listing);
                give_way(xpost, change);
            }
            Ok(())
        })?)
    }

    /// The queued papers that someone else has posted, each with the id of that post.
    fn twins(&self, new: &[(&Remote, Trace)]) -> Result<Vec<(String, String)>> {
        let mut twins = Vec::new();
        let (queue, shelf) = (self.cx.load::<Queue>()?, self.cx.require_papers()?);
        for entry in queue.posts.iter().filter(|entry| !new.is_empty() && entry.is_unsent()) {
            let readable = |paper: &&substrate::papers::Entry| paper.quotables > 0;
            let Some(listed) = shelf.entry(&entry.slug).filter(readable) else { continue };
            let paper = shelf.load(listed)?;
            let marks = Marks::of(&paper, self.xpost.link(&entry.slug).as_deref());
            let twin = new.iter().find(|(_, trace)| marks.are_on(trace));
            twins.extend(twin.map(|(remote, _)| (entry.slug.clone(), remote.id.clone())));
        }
        Ok(twins)
    }
}

/// Stores what a listing shows of other people's posts, for picking papers and slots.
pub fn absorb(xpost: &Xpost, change: &mut Change, listing: &[Remote]) -> Result<()> {
    let mut seen: Seen = change.tx.load()?;
    let foreign =
        publish::traces(listing).into_iter().filter(|(remote, _)| !seen.ours.contains(&remote.id));
    let foreign: BTreeMap<String, Trace> =
        foreign.map(|(remote, trace)| (remote.id.clone(), trace)).collect();
    if xpost.publisher == Publisher::X {
        seen.others.extend(foreign);
        seen.newest = listing.last().map(|remote| remote.id.clone()).or(seen.newest);
    } else {
        // A lagging list still shows what we have withdrawn, so our own posts count only once out.
        let occupies =
            |remote: &&Remote| foreign.contains_key(&remote.id) || remote.state == State::Published;
        let queued = |remote: &&Remote| {
            change
                .queue
                .posts
                .iter()
                .any(|entry| entry.copy.as_ref().is_some_and(|copy| copy.id == remote.id))
        };
        let recent = |at: &Stamp| *at > change.now.minus(CATCH_UP_GAP);
        let times = listing
            .iter()
            .filter(occupies)
            .filter(|remote| !queued(remote))
            .filter_map(|remote| remote.at);
        change.queue.taken = times.filter(recent).collect();
        let sooner = change
            .queue
            .next_listing
            .filter(|at| *at > change.now && at.since(change.now) <= Entry::SECOND_LOOK);
        change.queue.next_listing = sooner.or(Some(change.now.plus(HOUR)));
        if seen.others == foreign {
            return Ok(());
        }
        seen.others = foreign;
    }
    change.tx.save(&seen)
}

/// A list may lag, so where it disagrees with the queue it only prompts a look at that post.
fn compare_copies(change: &mut Change, listing: &[Remote]) {
    for entry in change.queue.posts.iter_mut().filter(|entry| entry.look_at.is_none()) {
        let Some(copy) = entry.copy.as_ref().filter(|copy| copy.state == CopyState::Scheduled)
        else {
            continue;
        };
        let agrees = |remote: &Remote| {
            remote.id == copy.id && remote.state == State::Scheduled && remote.at == Some(copy.slot)
        };
        if !listing.iter().any(agrees) {
            entry.look_at = Some(change.now);
        }
    }
}

/// Moves each post whose slot someone else has taken.
fn give_way(xpost: &Xpost, change: &mut Change) {
    let (now, taken) = (change.now, &change.queue.taken);
    let clashes = |entry: &&Entry| {
        entry.slot > now && taken.iter().any(|at| apart(*at, entry.slot) < SAME_SLOT)
    };
    let movable =
        change.queue.posts.iter().filter(|entry| entry.is_unsent() && entry.ending.is_none());
    let slugs: Vec<String> = movable.filter(clashes).map(|entry| entry.slug.clone()).collect();
    for slug in slugs {
        let free = free_slots(xpost, &change.queue, now).next();
        if let (Some(slot), Some(entry)) = (free, change.queue.entry_mut(&slug)) {
            entry.move_to(slot);
            change.log(
                "moved",
                &slug,
                format!(
                    "to {}, because another post at the service has its slot",
                    xpost.slots.show(slot)
                ),
            );
        }
    }
}
