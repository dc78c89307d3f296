//! The engine's part of `status` and `doctor`.

use substrate::{Check, Error, Result, Status, View, count};

use crate::config::Config;
use crate::progress::Desk;
use crate::roadmap::{self, Roadmap, Status as Stage};
use crate::ship::{self, Destination};
use crate::source::folder;
use crate::{phases, pick};

pub fn status(cx: &View, config: &Config) -> Result<Status> {
    let roadmap = Roadmap::load(cx)?;
    let (backlog, mut working, mut awaiting) =
        (roadmap.queue(Stage::Backlog), Vec::new(), Vec::new());
    for entry in roadmap.queue(Stage::InFlight) {
        match Desk::of(cx, &entry.slug).progress(cx)? {
            progress if progress.awaits_approval(config.require_approval) => {
                awaiting.push(&entry.slug)
            }
            progress => working.push(format!("{}, at its {} phase", entry.slug, progress.phase)),
        }
    }
    let mut status = Status::new(backlog.len() + working.len());
    working.iter().for_each(|paper| status.fact("In flight", paper));
    backlog.iter().take(1).for_each(|entry| status.fact("Next", &entry.slug));
    status.fact("Shipped", count(roadmap.queue(Stage::Shipped).len(), "paper"));

    for slug in awaiting {
        status.awaits(slug, format!("read the draft with `research show {slug}`, then `research approve {slug}` or `research reject {slug}`"));
    }
    for entry in roadmap.queue(Stage::Proposed) {
        status.awaits(
            &entry.slug,
            format!(
                "a proposed topic; `research approve {0}` or `research reject {0}`",
                entry.slug
            ),
        );
    }
    for entry in roadmap.queue(Stage::Blocked) {
        let reason = entry.reason.as_deref().unwrap_or("no reason is given");
        status.fault(
            &entry.slug,
            format!("blocked: {reason}. Next: {}", phases::unblock(&entry.slug)),
        );
    }
    for entry in backlog.iter().filter(|entry| entry.needs_model && config.model().is_none()) {
        status.fault(&entry.slug, format!("it {}", pick::wants_model(entry)));
    }
    if !backlog.is_empty() {
        let obstacles =
            [pick::no_repository(cx), config.folder().err(), config.refuse_model().err()];
        obstacles.into_iter().flatten().for_each(|error| status.fault("", error));
    }
    for problem in &roadmap.problems {
        status.fault(
            "",
            format!("{problem}. Next: correct {}", cx.dir().join(roadmap::FILE).display()),
        );
    }
    match ship::departed(cx, config.push, &roadmap) {
        Ok(slugs) => slugs.iter().for_each(|slug| {
            status.fault(slug, format!("it was shipped but is no longer on the branch. Next: restore it, or accept that with `research reject {slug}`"));
        }),
        Err(error) => status.fault("", error),
    }
    Ok(status)
}

pub fn doctor(cx: &View, config: &Config) -> Vec<Check> {
    let roadmap = Roadmap::load(cx).and_then(|roadmap| match roadmap.problems.first() {
        Some(problem) => Err(Error::attention(problem)
            .hint(format!("correct {}", cx.dir().join(roadmap::FILE).display()))),
        None => Ok(count(roadmap.entries().count(), "topic")),
    });
    vec![
        Check::of(
            "commits",
            Destination::find(cx, config.push).and_then(|destination| destination.probe(cx)),
        ),
        sources(config),
        Check::of("writer", config.refuse_model().map(|()| "evidence briefs, with no model")),
        Check::of("roadmap", roadmap),
    ]
}

fn sources(config: &Config) -> Check {
    let (path, listing) =
        match config.folder().and_then(|path| Ok((path.display(), folder::list(path)?))) {
            Ok(found) => found,
            Err(error) => return Check::failed("sources", &error),
        };
    let detail = format!("{} in {path}", count(listing.files.len(), "file"));
    match listing.skipped.first() {
        _ if listing.files.is_empty() => Check::failed(
            "sources",
            &Error::attention(detail).hint("put Markdown or text files there"),
        ),
        Some(first) => Check::warning(
            "sources",
            format!("{detail}, and {} more that are skipped: {first}", listing.skipped.len()),
            "save them as Markdown or text",
        ),
        None => Check::ok("sources", detail),
    }
}
