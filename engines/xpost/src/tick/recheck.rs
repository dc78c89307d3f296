//! Keeping posts true to papers that change: holds, cancellations and `drift-flags.md`.

use substrate::artifact::Paper;
use substrate::papers::{self, Ineligible, Shelf};
use substrate::{ErrorKind, Result, text};

use super::Tick;
use super::step::Step;
use crate::events::EventKind;
use crate::queue::files::{Known, PostFile};
use crate::queue::{Change, Entry, History, Outcome, Queue, Record, Version};
use crate::{check, paths};

pub const DRIFT_FLAGS: &str = "drift-flags.md";
/// Published posts checked in one step.
const BATCH: usize = 25;
/// The hold on a person's post whose paper has been deleted.
const GONE: &str = "its paper is gone; restore the paper, or cancel the post";

/// The first queued post whose paper is not as it was last seen.
pub fn next(queue: &Queue, shelf: &Shelf) -> Option<Step> {
    let differs = |entry: &&Entry| match shelf.entry(&entry.slug) {
        Some(paper) => entry.held != hold(paper) || !entry.version.is(&paper.blob),
        None => entry.held.as_deref() != Some(GONE),
    };
    let mut staying = queue.posts.iter().filter(|entry| entry.ending.is_none());
    staying.find(differs).map(|entry| Step::Recheck(entry.id.clone()))
}

/// Published posts whose papers are not as they were last seen.
pub fn next_drift(history: &History, shelf: &Shelf) -> Option<Step> {
    let differs = |(id, record): &(&String, &Record)| match shelf.entry(record.slug(id)) {
        Some(paper) => !record.is_about(&paper.blob),
        None => record.version.is_some(),
    };
    let published = history.posts.iter().filter(|(_, record)| record.outcome == Outcome::Published);
    let ids: Vec<String> =
        published.filter(differs).take(BATCH).map(|(id, _)| id.clone()).collect();
    (!ids.is_empty()).then_some(Step::Drift(ids))
}

/// Why a paper's post must wait. A paper that cannot be read may yet be repaired.
fn hold(paper: &papers::Entry) -> Option<String> {
    let why = paper.ineligible.as_ref().filter(|why| **why != Ineligible::NoQuotables);
    why.map(ToString::to_string)
}

/// Where a paper that is gone is now, if it was renamed.
fn successor<'a>(known: &Known, shelf: &'a Shelf, slug: &str) -> Option<&'a papers::Entry> {
    shelf.find(slug, &known.papers.get(slug)?.get()).filter(|paper| paper.slug != slug)
}

impl Tick<'_> {
    pub(super) fn recheck(&mut self, id: &str) -> Result<()> {
        let Some(shelf) = self.cx.papers_despite_holds()? else { return Ok(()) };
        let Some(entry) = self.cx.load::<Queue>()?.entry(id).cloned() else { return Ok(()) };
        let (slug, commit) = (&entry.slug, shelf.short_commit());
        let Some(listed) = shelf.entry(slug) else {
            let renamed = successor(&self.cx.load()?, shelf, slug);
            return self.change(|change| {
                let renamed = renamed.filter(|new| !change.queue.knows(&change.history, &new.slug));
                match (renamed, change.queue.entry_mut(id)) {
                    (Some(new), Some(_)) => change.rename(slug, new)?,
                    (None, Some(entry)) if entry.is_owned() && entry.is_unsent() => {
                        (entry.held, entry.look_at) = (Some(GONE.into()), None);
                        change.log(EventKind::Held, id, GONE);
                    }
                    (None, Some(entry)) => {
                        entry.end(None, format!("its paper is gone at {commit}"))
                    }
                    (_, None) => {}
                }
                Ok(())
            });
        };
        let paper = if entry.version.is(&listed.blob) { None } else { readable(shelf, listed)? };
        self.change(|change| {
            let Some(was_held) = change.queue.entry(id).map(|entry| entry.held.clone()) else {
                return Ok(());
            };
            if let Some(paper) = &paper {
                compare(change, id, listed, paper, commit)?;
            }
            let (held, entry) = (hold(listed), change.entry(id)?);
            (entry.held, entry.version, entry.look_at) =
                (held.clone(), Version::of(&listed.blob), None);
            match &held {
                _ if entry.ending.is_some() || held == was_held => {}
                Some(why) => change.log(EventKind::Held, id, why),
                None => change.log(EventKind::Released, id, "its hold has ended"),
            }
            Ok(())
        })
    }

    pub(super) fn drift(&mut self, ids: &[String]) -> Result<()> {
        let (xpost, shelf) = (self.xpost, self.cx.require_papers()?);
        let (known, history) = (self.cx.load()?, self.cx.load::<Queue>()?.history(self.cx)?);
        let mut checked = Vec::new();
        for (id, record) in ids.iter().filter_map(|id| history.posts.get_key_value(id)) {
            let slug = record.slug(id);
            let file = self.cx.load_at::<PostFile>(paths::post(id))?;
            let listed = shelf.entry(slug);
            let paper = listed.map(|listed| readable(shelf, listed)).transpose()?.flatten();
            let renamed = listed.is_none().then(|| successor(&known, shelf, slug)).flatten();
            let is_stale = |file: &PostFile, new| {
                let link = file.link.clone().or_else(|| xpost.link_to(slug, slug));
                link != xpost.link(new)
                    && link.is_some_and(|link| file.post.parts.concat().contains(&link))
            };
            let finding = file.as_ref().and_then(|file| match (listed, &paper, renamed) {
                (None, _, None) => Some("the paper was deleted".into()),
                (None, _, Some(new)) => is_stale(file, new)
                    .then(|| format!("the paper is now {}, so the link may be dead", new.slug)),
                (_, paper, _) => paper.as_ref().and_then(|paper| lost_from(file, paper)),
            });
            checked.push((id, slug, listed, renamed, file, finding));
        }
        self.change(|change| {
            for (id, slug, listed, renamed, file, finding) in checked {
                if let Some(new) =
                    renamed.filter(|new| !change.queue.knows(&change.history, &new.slug))
                {
                    change.rename(slug, new)?;
                }
                let Some(record) = change.history.posts.get_mut(id) else { continue };
                record.version = listed.map(|paper| Version::of(&paper.blob));
                let state = record.describe();
                if let Some(paper) = listed.filter(|paper| paper.quotables > 0) {
                    change.remember(paper)?;
                }
                let Some(file) = file.filter(|file| file.flagged != finding) else { continue };
                if let Some(finding) = &finding {
                    flag(change, id, &state, shelf.short_commit(), finding)?;
                }
                change.save_post(id, &PostFile { flagged: finding, ..file })?;
            }
            Ok(())
        })
    }
}

/// Holds a queued post against a new version of its paper. One that the paper no longer backs is
/// composed again, unless a person has put something into it: that one waits for them.
fn compare(
    change: &mut Change,
    id: &str,
    listed: &papers::Entry,
    paper: &Paper,
    commit: &str,
) -> Result<()> {
    let (now, mut file) = (change.now, change.post(id)?);
    let entry = change.entry(id)?.clone();
    let is_kept = entry.is_owned() && entry.is_unsent();
    let lost = lost_from(&file, paper).filter(|_| entry.filed().is_some() && entry.slot <= now);
    if let Some(finding) = lost {
        flag(change, id, "due in the outbox, and perhaps posted", commit, &finding)?;
    }
    let withdrawn = (listed.ineligible == Some(Ineligible::Draft) && !is_kept)
        .then(|| "the paper became a draft".into());
    let objection = withdrawn.or_else(|| objection(&file, paper));
    match objection.map(|why| format!("at {commit}, {why}")) {
        Some(why) if !is_kept => {
            change.entry(id)?.end(None, why);
            return Ok(());
        }
        Some(why) => {
            let typed = substrate::quote(id);
            let next = format!("your text is kept for `xpost edit {typed}`, `approve` or `retry`");
            change.log(EventKind::Unbacked, id, format!("{why}; {next}"));
            change.entry(id)?.unbacked = Some(why);
        }
        None => {
            let detail = format!("its paper changed at {commit}, and the post still holds");
            change.log(EventKind::Rechecked, id, detail);
            change.entry(id)?.unbacked = None;
        }
    }
    // The front matter may have given the page another address.
    let link = change.xpost.link(listed);
    if entry.is_unsent() && file.link.is_some() && link.is_some() && file.link != link {
        file.relink(None, link);
        change.entry(id)?.revision += 1;
        change.save_post(id, &file)?;
    }
    if listed.quotables > 0 { change.remember(listed) } else { Ok(()) }
}

/// The paper, unless it is malformed.
fn readable(shelf: &Shelf, listed: &papers::Entry) -> Result<Option<Paper>> {
    match shelf.load(listed) {
        Err(error) if error.kind() == ErrorKind::BadItem => Ok(None),
        loaded => loaded.map(Some),
    }
}

/// Why a queued post must not go out for this version of its paper.
fn objection(file: &PostFile, paper: &Paper) -> Option<String> {
    let retitled =
        file.title != paper.title && file.post.parts.iter().any(|part| part.contains(&file.title));
    check::drift(&file.post, paper).or_else(|| retitled.then(|| "the paper's title changed".into()))
}

/// What a published post says that its paper no longer does. A Quotable that has only moved
/// into the body is still there.
fn lost_from(file: &PostFile, paper: &Paper) -> Option<String> {
    let mut post = file.post.clone();
    if post.quotes.iter().any(|quote| !paper.contains_quotable(quote)) {
        let body = text::prose::Prose::markdown(paper.body()).text();
        post.quotes.retain(|quote| !text::contains_folded(&body, quote));
    }
    check::drift(&post, paper)
}

fn flag(change: &mut Change, id: &str, state: &str, commit: &str, finding: &str) -> Result<()> {
    let earlier = change.tx.read_text(DRIFT_FLAGS)?;
    let heading = match &earlier {
        Some(earlier) if earlier.text.is_empty() || earlier.text.ends_with('\n') => "",
        Some(_) => "\n",
        None => {
            "# Drift flags\n\nThese posts are public, or may be, and their papers have changed since. Correct or delete each\npost yourself if it needs it, then delete its line here.\n\n"
        }
    };
    let line = format!("{} | {id} | {state} | at {commit}, {finding}", change.now);
    let plain = substrate::printable(&line)
        .replace(['\n', '\r'], " ")
        .replace('<', "&lt;")
        .replace('[', "\\[");
    let form = earlier.unwrap_or_default().form;
    change.tx.append(DRIFT_FLAGS, form.encode_markdown(&format!("{heading}- {plain}\n")));
    change.log(EventKind::Drift, id, format!("{finding}; noted in {DRIFT_FLAGS}"));
    Ok(())
}
