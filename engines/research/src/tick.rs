//! Chooses the paper to work on: the one in flight, else the best of the backlog.

use std::fmt;

use substrate::document::Folder;
use substrate::{Error, Pick, Result, View, count};

use crate::config::{Config, has_writer};
use crate::progress::{PaperDir, Phase};
use crate::roadmap::{Entry, Roadmap, Slug, Status};
use crate::ship;
use crate::source::folder;

pub struct Work {
    pub(crate) slug: Slug,
    why: Why,
}

enum Why {
    Resume(Phase),
    Start(String),
}

pub fn pick(cx: &View, config: &Config) -> Result<Pick<Work>> {
    let roadmap = Roadmap::load(cx)?;
    if let Some(error) = no_repository(cx) {
        return Ok(Pick::Idle(error.to_string()));
    }
    let mut awaiting = Vec::new();
    for entry in roadmap.queue(Status::InFlight) {
        let progress = PaperDir::of(cx, &entry.slug).progress(cx)?;
        if !progress.awaits_approval(config.require_approval) {
            return Ok(Pick::Work(Work {
                slug: entry.slug.clone(),
                why: Why::Resume(progress.phase),
            }));
        }
        awaiting.push(format!("{0} awaits `research approve {0}`", entry.slug));
    }
    let backlog = roadmap.queue(Status::Backlog);
    let (for_model, ready): (Vec<&Entry>, Vec<&Entry>) =
        backlog.into_iter().partition(|entry| entry.needs_model && !has_writer(cx));
    let (ready, stranded): (Vec<&Entry>, Vec<&Entry>) =
        ready.into_iter().partition(|entry| config.no_sources(Some(entry)).is_none());
    let mut reasons = Vec::new();
    let next = match ready.first() {
        Some(entry) => Some(*entry),
        None => with_new_sources(cx, config, &roadmap)?,
    };
    match next {
        Some(entry) if started_today(cx, &roadmap, entry) < config.papers_per_day => {
            return Ok(Pick::Work(Work { slug: entry.slug.clone(), why: Why::Start(rank(entry)) }));
        }
        Some(_) => reasons.push(format!(
            "papers_per_day ({}) is used up until midnight UTC, with {} in the backlog",
            config.papers_per_day,
            count(ready.len().max(1), "topic")
        )),
        None if !stranded.is_empty() => {
            reasons.extend(config.no_sources(None).map(|error| error.to_string()))
        }
        None if awaiting.is_empty() && for_model.is_empty() => {
            reasons.push("the backlog is empty. Next: `research add \"A topic\"`".to_owned())
        }
        None => {}
    }
    reasons.extend(awaiting);
    let blocked = roadmap.queue(Status::Blocked).into_iter();
    reasons.extend(
        blocked.map(|entry| format!("{0} is blocked, as `research show {0}` explains", entry.slug)),
    );
    reasons.extend(for_model.iter().map(|entry| format!("{} {}", entry.slug, wants_model(entry))));
    reasons.extend(roadmap.problems.iter().cloned());
    // With nothing to ship, a repository that is away holds nothing up; `status` reports it.
    let gone = ship::departed(cx, config.push, &roadmap, !cx.read_only()).unwrap_or_default();
    reasons.extend(
        gone.iter().map(|slug| format!("{slug} was shipped but is no longer on the branch")),
    );
    Ok(Pick::Idle(reasons.join("; ")))
}

/// The best topic that was blocked for want of sources, and whose files have changed since.
fn with_new_sources<'a>(
    cx: &View,
    config: &Config,
    roadmap: &'a Roadmap,
) -> Result<Option<&'a Entry>> {
    let mut listing = None;
    for entry in roadmap.queue(Status::Blocked) {
        let dir = PaperDir::of(cx, &entry.slug);
        let Some(lacked) = dir.progress(cx)?.lacked else { continue };
        // A draft that the owner has begun to mend is theirs.
        if dir
            .draft_if_present()?
            .is_some_and(|draft| dir.written().is_ok_and(|ours| ours != draft))
        {
            continue;
        }
        let listing = listing.get_or_insert_with(|| config.listing(cx));
        let is_away =
            |listing: &Folder| listing.files.is_empty() && config.sources.folder.is_some();
        if let Ok(listing) = listing
            && !is_away(listing)
            && (has_writer(cx) || !entry.needs_model)
            && folder::digest(listing, &config.own_files(entry)) != lacked
        {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

pub fn no_repository(cx: &View) -> Option<Error> {
    cx.paper_settings().repo.is_none().then(ship::no_repository)
}

pub fn wants_model(entry: &Entry) -> String {
    format!(
        "was added for a model to write, and none is set; set one, or `research retry {}` accepts a brief instead",
        entry.slug
    )
}

pub fn rank(entry: &Entry) -> String {
    match entry.status {
        Status::Blocked => "blocked for want of sources, which have since changed".to_owned(),
        _ => format!(
            "first in the backlog, with tier {} and priority {}",
            entry.tier, entry.priority
        ),
    }
}

/// A paper that is started again on the same day counts once.
fn started_today(cx: &View, roadmap: &Roadmap, besides: &Entry) -> usize {
    let today = cx.now().day();
    let is_counted = |entry: &&Entry| {
        entry.slug != besides.slug && entry.started.is_some_and(|at| at.day() == today)
    };
    roadmap.entries().filter(is_counted).count()
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.why {
            Why::Resume(phase) => {
                write!(f, "go on with {}, which is in flight, at its {phase} phase", self.slug)
            }
            Why::Start(rank) => write!(f, "start {}, {rank}", self.slug),
        }
    }
}
