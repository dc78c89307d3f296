//! Which post is composed next: a new paper's first, and else a single finding of an older one.

use std::collections::{BTreeMap, HashSet};

use substrate::papers::{self, Ineligible, Shelf};
use substrate::{Pick, Result, Stamp, View, count};

use super::step::Step;
use crate::placing::{Calendar, PAPER_GAP};
use crate::queue::{History, Outcome, Queue, Record, post_id};

/// What to do about a paper that has no Quotables.
pub const GET_QUOTABLES: &str = "list a few of its findings under a heading `## Quotable Findings`, \
    or let `research quotables FILE --write` propose them, and commit it";

/// The step for the next post that can have a slot, or why there is none.
pub fn next(cx: &View, calendar: Calendar, history: &History, shelf: &Shelf) -> Result<Pick<Step>> {
    let queue = calendar.queue;
    let open: Vec<Stamp> = calendar.open().collect();
    let unposted = unposted(cx, queue, history, shelf)?;
    let [for_backlog, for_news] = [false, true].map(|news| calendar.displaceable(news).is_some());
    let mut placeable = unposted.iter().filter(|paper| {
        let can_displace = if history.is_backlog(&paper.slug) { for_backlog } else { for_news };
        !open.is_empty() || can_displace || queue.reserved.contains_key(&paper.slug)
    });
    let drafting = queue.drafting.as_ref().map(|drafting| &drafting.slug);
    let begun = placeable.clone().find(|paper| Some(&paper.slug) == drafting);
    if let Some(paper) = begun.or_else(|| placeable.next()) {
        let slug = paper.slug.clone();
        return Ok(Pick::Work(match calendar.xpost.known(cx)?.original(queue, history, paper) {
            Some(original) => Step::Inherit { slug, original: original.into() },
            None => Step::Compose { id: slug.clone(), slug },
        }));
    }

    let sequels = sequels(calendar, history, shelf);
    let reserved = sequels.iter().find(|sequel| queue.reserved.contains_key(&sequel.id));
    // Each slot goes to the paper that has had the fewest posts, and then waited longest.
    let for_slot = |slot: &Stamp| {
        let rested = sequels.iter().filter(|sequel| sequel.earliest <= *slot);
        rested.min_by_key(|sequel| (sequel.is_deferred, sequel.number, sequel.earliest))
    };
    Ok(match reserved.or_else(|| open.iter().find_map(for_slot)) {
        Some(Sequel { id, paper, .. }) => {
            Pick::Work(Step::Compose { id: id.clone(), slug: paper.slug.clone() })
        }
        None if !unposted.is_empty() => Pick::Idle(format!(
            "the calendar is full, with {} to follow",
            count(unposted.len(), "paper")
        )),
        None if !sequels.is_empty() => Pick::Idle(format!(
            "{}, with findings of {} to follow",
            if open.is_empty() {
                "the calendar is full"
            } else {
                "a paper's posts stay days apart"
            },
            count(sequels.len(), "paper")
        )),
        None => Pick::Idle(nothing_to_post(queue, history, shelf)),
    })
}

/// The papers that could get their first post, newest first.
pub fn unposted<'a>(
    cx: &View,
    queue: &Queue,
    history: &History,
    shelf: &'a Shelf,
) -> Result<Vec<&'a papers::Entry>> {
    let set_aside = cx.set_aside()?;
    let queued: HashSet<&str> = queue.posts.iter().map(|entry| entry.id.as_str()).collect();
    let mut papers: Vec<_> = shelf
        .eligible()
        .filter(|paper| history.standing(&paper.slug, &paper.blob).is_none())
        .filter(|paper| !queued.contains(paper.slug.as_str()))
        .filter(|paper| set_aside.reason(&paper.slug, &paper.blob).is_none())
        .collect();
    papers.sort_by(|a, b| b.date.cmp(&a.date).then_with(|| a.slug.cmp(&b.slug)));
    Ok(papers)
}

/// The single finding that a paper could get next.
pub struct Sequel<'a> {
    pub paper: &'a papers::Entry,
    pub id: String,
    /// Its place among the paper's posts, from 1.
    pub number: usize,
    /// Days after the paper's last post.
    pub earliest: Stamp,
    /// See [`Outcome::Deferred`].
    is_deferred: bool,
}

impl<'a> Sequel<'a> {
    pub fn of(paper: &'a papers::Entry, calendar: Calendar, history: &History) -> Option<Self> {
        let Calendar { xpost, queue, now } = calendar;
        let slug = &paper.slug;
        let is_posted = match queue.entry(slug) {
            Some(entry) => entry.ending.is_none() && entry.unbacked.is_none(),
            None => history.posts.get(slug)?.is_out(),
        };
        if !is_posted || history.closed.contains(slug) {
            return None;
        }
        let past = history.of_paper(slug).filter(|(_, record)| record.is_out());
        // Only a wrong clock can have dated a publication in the future.
        let when = |record: &Record| {
            if record.outcome == Outcome::Published { record.at.min(now) } else { record.at }
        };
        let times = past
            .map(|(_, record)| when(record))
            .chain(queue.of_paper(slug).map(|entry| entry.slot));
        let earliest = times.max()?.plus(PAPER_GAP);
        for number in 2..=xpost.posts_per_paper {
            let id = post_id(slug, number);
            match history.standing(&id, &paper.blob).map(|record| &record.outcome) {
                Some(Outcome::Spent(_)) => return None,
                None if queue.entry(&id).is_none() => {
                    let is_deferred = history.is_deferred(&id, &paper.blob);
                    return Some(Self { paper, id, number, earliest, is_deferred });
                }
                _ => {}
            }
        }
        None
    }
}

pub fn sequels<'a>(calendar: Calendar, history: &History, shelf: &'a Shelf) -> Vec<Sequel<'a>> {
    let papers = shelf.eligible().filter(|_| calendar.xpost.posts_per_paper > 1);
    let sequels = papers.filter_map(|paper| Sequel::of(paper, calendar, history));
    // A paper may itself be called `tides+2`.
    sequels.filter(|sequel| shelf.entry(&sequel.id).is_none()).collect()
}

/// "nothing to post: of 12 papers, 9 queued, 3 without Quotables".
fn nothing_to_post(queue: &Queue, history: &History, shelf: &Shelf) -> String {
    const WITHOUT: (u8, &str) = (6, "without Quotables");
    let mut counts: BTreeMap<(u8, &str), usize> = BTreeMap::new();
    for paper in shelf.entries() {
        let record = history.standing(&paper.slug, &paper.blob);
        let kind = match (record.map(|record| &record.outcome), &paper.ineligible) {
            (Some(Outcome::Published | Outcome::Found(_)), _) => (1, "published"),
            (Some(Outcome::Cancelled | Outcome::Skipped), _) => (2, "skipped or cancelled"),
            (Some(Outcome::SameAs(_)), _) => (3, "renamed or copied"),
            (Some(Outcome::Spent(_)), _) => (3, "with no new finding"),
            (_, Some(Ineligible::Held(_))) => (4, "held"),
            (_, Some(Ineligible::NoQuotables)) => WITHOUT,
            (_, Some(Ineligible::Malformed(_))) => (7, "malformed"),
            (_, Some(Ineligible::Draft)) => (5, "in draft"),
            (_, Some(Ineligible::Retracted)) => (8, "retracted"),
            (None, None) if queue.entry(&paper.slug).is_some() => (0, "queued"),
            (_, None) => (8, "unpostable"),
        };
        *counts.entry(kind).or_default() += 1;
    }
    if counts.is_empty() {
        return "nothing to post: no paper is committed; commit one that has a Quotables section"
            .into();
    }
    let advice = if counts.contains_key(&WITHOUT) { ", and says how to get Quotables" } else { "" };
    let counts: Vec<String> =
        counts.into_iter().map(|((_, kind), papers)| format!("{papers} {kind}")).collect();
    format!(
        "nothing to post: of {}, {}; `xpost papers` has each reason{advice}",
        count(shelf.entries().len(), "paper"),
        counts.join(", ")
    )
}
