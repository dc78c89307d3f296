//! Which paper is next, and which slot it gets.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use substrate::papers::{self, Ineligible, Shelf};
use substrate::{Pick, Result, Stamp, View, count};

use super::{LEAD, Step};
use crate::Xpost;
use crate::config::Publisher;
use crate::queue::files::Known;
use crate::queue::{Entry, Outcome, Queue, Stage};
use crate::slots::{CATCH_UP_GAP, apart};

/// Two posts closer than this share a slot.
pub const SAME_SLOT: Duration = Duration::from_secs(60);

/// The step for the next paper that can have a slot, or why there is none.
pub fn next(xpost: &Xpost, cx: &View, queue: &Queue, shelf: &Shelf) -> Result<Pick<Step>> {
    let candidates = candidates(cx, queue, shelf)?;
    if candidates.is_empty() {
        return Ok(Pick::Idle(nothing_to_post(queue, shelf)));
    }
    let now = cx.now();
    let has_room = first_free(xpost, queue, now).is_some();
    let can_displace = displaceable(xpost, queue, now).is_some();
    let placeable = || {
        candidates
            .iter()
            .filter(|paper| has_room || (can_displace && !queue.is_backlog(&paper.slug)))
    };
    let begun = queue
        .drafting
        .as_ref()
        .and_then(|drafting| placeable().find(|paper| paper.slug == drafting.slug));
    let Some(paper) = begun.or_else(|| placeable().next()) else {
        return Ok(Pick::Idle(format!(
            "the calendar is full, with {} to follow",
            count(candidates.len(), "paper")
        )));
    };
    let slug = paper.slug.clone();
    Ok(Pick::Work(match cx.load::<Known>()?.original(queue, paper) {
        Some(original) => Step::Inherit { slug, original: original.into() },
        None => Step::Compose(slug),
    }))
}

/// The papers that could get a post, newest first.
pub fn candidates<'a>(
    cx: &View,
    queue: &Queue,
    shelf: &'a Shelf,
) -> Result<Vec<&'a papers::Entry>> {
    let set_aside = cx.set_aside()?;
    let queued: HashSet<&str> = queue.posts.iter().map(|entry| entry.slug.as_str()).collect();
    let mut candidates: Vec<_> = shelf
        .eligible()
        .filter(|paper| queue.record(&paper.slug, &paper.blob).is_none())
        .filter(|paper| {
            !queued.contains(paper.slug.as_str())
                && set_aside.reason(&paper.slug, &paper.blob).is_none()
        })
        .collect();
    candidates.sort_by(|a, b| b.date.cmp(&a.date).then_with(|| a.slug.cmp(&b.slug)));
    Ok(candidates)
}

/// A slot for a new post.
pub struct Placement {
    pub slot: Stamp,
    /// The backlog post that had it, with that post's new slot.
    pub displaced: Option<(String, Stamp)>,
}

/// The first free slot; for news, an earlier one that a backlog post holds.
pub fn placement(xpost: &Xpost, queue: &Queue, slug: &str, now: Stamp) -> Option<Placement> {
    let free = free_slots(xpost, queue, now).next()?;
    let earlier = displaceable(xpost, queue, now)
        .filter(|entry| entry.slot < free && !queue.is_backlog(slug));
    Some(match earlier {
        Some(entry) => Placement { slot: entry.slot, displaced: Some((entry.slug.clone(), free)) },
        None => Placement { slot: free, displaced: None },
    })
}

/// The slots that no post has, from now on and beyond the horizon.
pub fn free_slots<'a>(
    xpost: &'a Xpost,
    queue: &Queue,
    now: Stamp,
) -> impl Iterator<Item = Stamp> + use<'a> {
    let recent = now.minus(CATCH_UP_GAP);
    let late = queue.posts.iter().filter(|entry| entry.late).map(|entry| entry.slot);
    let late = late.chain(queue.last_sent.as_ref().filter(|sent| sent.late).map(|sent| sent.at));
    let mut busy: Vec<(Stamp, Duration)> = late.map(|at| (at, CATCH_UP_GAP)).collect();
    busy.extend(queue.times("", now).filter(|at| *at > recent).map(|at| (at, SAME_SLOT)));
    let slots = xpost.slots.after(earliest(xpost, now));
    slots.filter(move |slot| busy.iter().all(|(at, distance)| apart(*slot, *at) >= *distance))
}

fn first_free(xpost: &Xpost, queue: &Queue, now: Stamp) -> Option<Stamp> {
    let end = earliest(xpost, now).plus(xpost.slots.horizon());
    free_slots(xpost, queue, now).next().filter(|slot| *slot <= end)
}

/// The earliest backlog post that can still move.
fn displaceable<'a>(xpost: &Xpost, queue: &'a Queue, now: Stamp) -> Option<&'a Entry> {
    let start = earliest(xpost, now);
    let movable = |entry: &&Entry| {
        entry.stage == Stage::Ready && entry.sent.is_empty() && entry.ending.is_none()
    };
    let coming = queue
        .posts
        .iter()
        .filter(|entry| entry.slot > start && entry.slot <= start.plus(xpost.slots.horizon()));
    coming.filter(movable).find(|entry| !entry.late && queue.is_backlog(&entry.slug))
}

fn earliest(xpost: &Xpost, now: Stamp) -> Stamp {
    if xpost.publisher == Publisher::Omnisocials { now.plus(LEAD) } else { now }
}

/// "nothing to post: 9 queued, 3 without Quotables".
fn nothing_to_post(queue: &Queue, shelf: &Shelf) -> String {
    let queued: HashSet<&str> = queue.posts.iter().map(|entry| entry.slug.as_str()).collect();
    let mut counts: BTreeMap<(u8, &str), usize> = BTreeMap::new();
    for paper in shelf.entries() {
        let record = queue.record(&paper.slug, &paper.blob);
        let kind = match (record.map(|record| &record.outcome), &paper.ineligible) {
            (Some(Outcome::Published | Outcome::Found(_)), _) => (1, "published"),
            (Some(Outcome::Cancelled | Outcome::Skipped), _) => (2, "skipped or cancelled"),
            (Some(Outcome::SameAs(_)), _) => (3, "renamed or copied"),
            (_, Some(Ineligible::Held(_))) => (4, "held"),
            (_, Some(Ineligible::Draft)) => (5, "in draft"),
            (_, Some(Ineligible::Retracted)) => (8, "retracted"),
            (_, Some(Ineligible::NoQuotables)) => (6, "without Quotables"),
            (_, Some(Ineligible::Malformed(_))) => (7, "malformed"),
            (None, None) if queued.contains(paper.slug.as_str()) => (0, "queued"),
            (_, None) => (8, "unpostable"),
        };
        *counts.entry(kind).or_default() += 1;
    }
    if counts.is_empty() {
        return "nothing to post: no paper is committed; commit one that has a Quotables section"
            .into();
    }
    let counts: Vec<String> =
        counts.into_iter().map(|((_, kind), papers)| format!("{papers} {kind}")).collect();
    format!(
        "nothing to post: of {}, {}; `xpost papers` has each reason",
        count(shelf.entries().len(), "paper"),
        counts.join(", ")
    )
}
