//! Reading the account: which slots others have taken, and which papers they have posted.

use std::collections::BTreeMap;

use substrate::{Result, Stamp};

use super::{HOUR, Tick};
use crate::placing::SAME_SLOT;
use crate::publish::{self, Fault, Marks, Remote, State, Timing, Trace};
use crate::queue::files::{PostFile, Seen};
use crate::queue::{Change, CopyState, Entry, Outcome, Queue};
use crate::slots::{CATCH_UP_GAP, apart};

/// Why a paper gets no post.
pub fn already_there(id: &str) -> String {
    format!("post {id} at the service already has its link or one of its Quotables")
}

impl Tick<'_> {
    pub(super) fn survey(&mut self) -> Result<(), Fault> {
        let service = self.service()?;
        service.check_connection().map_err(Fault::stopped)?;
        let seen: Seen = self.cx.load()?;
        let listing = service.list(seen.newest.as_deref())?;
        let mut new = publish::traces(&listing);
        new.retain(|(remote, trace)| {
            !seen.ours.contains(&remote.id) && seen.others.get(&remote.id) != Some(trace)
        });
        let twins = self.twins(&new)?;
        self.progress.surveyed = true;
        Ok(self.change(|change| {
            change.absorb(&listing)?;
            for (id, there) in twins {
                if let Some(entry) = change.queue.entry_mut(&id) {
                    entry.end(Some(Outcome::Found(there.clone())), already_there(&there));
                }
            }
            compare_copies(change, &listing);
            give_way(change)
        })?)
    }

    /// The queued posts that someone else has made already, each with the id at the service.
    fn twins(&self, new: &[(&Remote, Trace)]) -> Result<Vec<(String, String)>> {
        let mut twins = Vec::new();
        let (queue, shelf) = (self.cx.load::<Queue>()?, self.cx.require_papers()?);
        for entry in queue.posts.iter().filter(|entry| !new.is_empty() && entry.is_unsent()) {
            let Some(listed) = shelf.entry(&entry.slug).filter(|paper| paper.quotables > 0) else {
                continue;
            };
            let paper = shelf.load(listed)?;
            let marks = Marks::of(&paper, self.xpost.link(listed).as_deref());
            // Another post about the paper does not make a finding old news.
            let finding =
                entry.is_finding().then(|| PostFile::load(self.cx, &entry.id)).transpose()?;
            let twin = new.iter().find(|(_, trace)| match &finding {
                Some(file) => file.post.quotes.iter().any(|quote| marks.quote_is_on(quote, trace)),
                None => marks.are_on(trace),
            });
            twins.extend(twin.map(|(remote, _)| (entry.id.clone(), remote.id.clone())));
        }
        Ok(twins)
    }
}

impl Change<'_> {
    /// Stores what a listing shows of other people's posts, for picking papers and slots.
    pub fn absorb(&mut self, listing: &[Remote]) -> Result<()> {
        let mut seen: Seen = self.tx.load()?;
        let traces = publish::traces(listing).into_iter();
        let foreign = traces.filter(|(remote, _)| !seen.ours.contains(&remote.id));
        let foreign: BTreeMap<String, Trace> =
            foreign.map(|(remote, trace)| (remote.id.clone(), trace)).collect();
        if self.xpost.publisher.timing() == Timing::AtSlot {
            seen.others.extend(foreign);
            seen.newest = listing.last().map(|remote| remote.id.clone()).or(seen.newest);
            return self.tx.save(&seen);
        }
        let (now, queue) = (self.now, &mut self.queue);
        // A lagging list still shows what we have withdrawn, so our own posts count only once out.
        let occupies = |remote: &&Remote| {
            let mut copies = queue.posts.iter().filter_map(Entry::copy);
            (foreign.contains_key(&remote.id) || remote.state == State::Published)
                && !copies.any(|copy| copy.id == remote.id)
        };
        let times = listing.iter().filter(occupies).filter_map(|remote| remote.at);
        queue.taken = times.filter(|at| *at > now.minus(CATCH_UP_GAP)).collect();
        let is_soon = |at: &Stamp| *at > now && at.since(now) <= Entry::SECOND_LOOK;
        queue.next_listing = queue.next_listing.filter(is_soon).or(Some(now.plus(HOUR)));
        if seen.others == foreign {
            return Ok(());
        }
        self.tx.save(&Seen { others: foreign, ..seen })
    }
}

/// A list may lag, so where it disagrees with the queue it only prompts a look at that post.
fn compare_copies(change: &mut Change, listing: &[Remote]) {
    for entry in change.queue.posts.iter_mut().filter(|entry| entry.look_at.is_none()) {
        let Some(copy) = entry.copy().filter(|copy| copy.state == CopyState::Scheduled) else {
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
fn give_way(change: &mut Change) -> Result<()> {
    let (now, Queue { posts, taken, .. }) = (change.now, &change.queue);
    let clashes = |entry: &&Entry| {
        entry.slot > now && taken.iter().any(|at| apart(*at, entry.slot) < SAME_SLOT)
    };
    let movable = posts.iter().filter(|entry| entry.is_unsent() && entry.ending.is_none());
    let ids: Vec<String> = movable.filter(clashes).map(|entry| entry.id.clone()).collect();
    ids.iter()
        .try_for_each(|id| change.reslot(id, "because another post at the service has its slot"))
}
