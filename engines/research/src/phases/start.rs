//! Takes a topic into flight, and out of it when it is blocked.

use substrate::{Error, Event, Locked, Result, model};

use crate::config::Config;
use crate::dossier::Dossier;
use crate::events::EventKind;
use crate::progress::{PaperDir, Phase, Progress};
use crate::prose::plain;
use crate::roadmap::{Entry, Roadmap, Slug, Status};
use crate::source::folder;
use crate::tick;

/// The [`folder::digest`] of a topic's files. A folder that is away is no fault of the topic, and
/// must not use up one of the day's starts.
pub fn require_sources(cx: &Locked, config: &Config, entry: &Entry) -> Result<String> {
    let (listing, own) = (config.listing(cx)?, config.own_files(entry));
    let has_others = !config.sources.providers().is_empty()
        || !entry.urls.is_empty()
        || own.iter().any(|path| path.exists());
    match &config.sources.folder {
        Some(root) if listing.files.is_empty() && !has_others => Err(Error::outage(format!(
            "the source folder {} holds no source",
            root.display()
        ))
        .hint(
            "mount it, or put Markdown, text, HTML or PDF files there; the next tick then goes on",
        )),
        _ => Ok(folder::digest(&listing, &own)),
    }
}

/// Unless the operator has changed its status since it was `picked`.
pub fn start(cx: &Locked, picked: &Entry, dir: &PaperDir) -> Result<()> {
    let slug = &picked.slug;
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let Some(entry) = roadmap.get(slug).filter(|entry| entry.status == picked.status) else {
            return Ok(());
        };
        if is_stale(cx, entry, dir) {
            let detail = "roadmap.json was replaced by an older copy, so the work on disk is kept";
            tx.log(Event::new(EventKind::Resumed, slug, detail));
        } else {
            tx.log(Event::new(EventKind::Started, slug, tick::rank(entry)));
            tx.reset_attempts(slug.as_str())?;
            model::ask_afresh(tx, slug.as_str())?;
            dir.clear(tx)?;
        }
        roadmap.change(slug, |entry| {
            (entry.status, entry.started, entry.reason) = (Status::InFlight, Some(cx.now()), None)
        });
        roadmap.save(tx)
    })
}

/// Whether an entry does not know of work that was done on it, as when an editor saves a copy that
/// it opened earlier. After `retry` it still has the times of that work.
fn is_stale(cx: &Locked, entry: &Entry, dir: &PaperDir) -> bool {
    let is_behind = |progress: Progress| {
        entry.started.is_none() && progress.phase != Phase::Gather
            || entry.shipped.is_none() && progress.commit.is_some()
    };
    let is_same_topic =
        |dossier: Dossier| dossier.topic.is_none_or(|topic| topic == plain(&entry.title));
    entry.status == Status::Backlog
        && dir.progress(cx).is_ok_and(is_behind)
        && dir.dossier(cx).is_ok_and(is_same_topic)
}

/// Returns the error with which the tick ends. With `lacked`, a digest of the files that did not
/// suffice, the topic is tried again when they change.
pub fn block(cx: &Locked, picked: &Entry, reason: &str, lacked: Option<String>) -> Result<Error> {
    let (slug, dir) = (&picked.slug, PaperDir::of(cx, &picked.slug));
    let is_second_look = picked.status == Status::Blocked && lacked.is_some();
    let progress = Progress { lacked, busy_since: None, ..dir.progress(cx)? };
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        if roadmap.get(slug).is_some_and(|entry| entry.status == Status::InFlight) {
            roadmap.change(slug, |entry| {
                (entry.status, entry.reason) = (Status::Blocked, Some(reason.to_owned()));
                // A look that found nothing new is not one of the day's starts.
                entry.started = if is_second_look { picked.started } else { entry.started };
            });
            roadmap.save(tx)?;
        }
        dir.save(tx, &progress)?;
        tx.log(Event::new(EventKind::Blocked, slug, reason));
        model::finish_calls(tx, slug.as_str())
    })?;
    Ok(Error::bad_item(format!("{slug} is blocked: {reason}"))
        .hint(unblock(slug, &progress))
        .logged())
}

/// What the operator can do about a blocked topic.
pub fn unblock(slug: &Slug, progress: &Progress) -> String {
    let first = match progress.lacked {
        Some(_) => "add sources to the folder, and a tick takes it up; or change the topic",
        None => "remove the cause",
    };
    let force = match progress.phase {
        Phase::Verify | Phase::Ship => {
            format!(" ship the draft as it stands with `research approve {slug} --force`,")
        }
        _ => String::new(),
    };
    format!(
        "{first} and run `research retry {slug}`,{force} or drop it with `research reject {slug}`"
    )
}
