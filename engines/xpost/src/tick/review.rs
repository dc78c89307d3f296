//! Keeping posts true to papers that change: holds, cancellations and `drift-flags.md`.

use substrate::artifact::Paper;
use substrate::papers::{self, Ineligible, Shelf};
use substrate::{ErrorKind, Result, text};

use super::{Step, Tick};
use crate::check;
use crate::queue::files::{Known, PostFile};
use crate::queue::{Change, Entry, Outcome, Queue, Record, Version};

pub const DRIFT_FLAGS: &str = "drift-flags.md";
/// Published posts checked in one step.
const BATCH: usize = 25;

/// The first queued post whose paper is not as it was last seen.
pub fn next(queue: &Queue, shelf: &Shelf) -> Option<Step> {
    let differs = |entry: &&Entry| {
        shelf
            .entry(&entry.slug)
            .is_none_or(|paper| entry.held != hold(paper) || !entry.version.is(&paper.blob))
    };
    queue
        .posts
        .iter()
        .filter(|entry| entry.ending.is_none())
        .find(differs)
        .map(|entry| Step::Review(entry.slug.clone()))
}

/// Published posts whose papers are not as they were last seen.
pub fn next_drift(queue: &Queue, shelf: &Shelf) -> Option<Step> {
    let differs = |(slug, record): &(&String, &Record)| match shelf.entry(slug) {
        Some(paper) => !record.is_about(&paper.blob),
        None => record.version.is_some(),
    };
    let published = queue.history.iter().filter(|(_, record)| record.outcome == Outcome::Published);
    let slugs: Vec<String> =
        published.filter(differs).take(BATCH).map(|(slug, _)| slug.clone()).collect();
    (!slugs.is_empty()).then_some(Step::Drift(slugs))
}

/// Why a paper's post must wait. A paper that cannot be read may yet be repaired.
fn hold(paper: &papers::Entry) -> Option<String> {
    paper
        .ineligible
        .as_ref()
        .filter(|why| matches!(why, Ineligible::Held(_) | Ineligible::Malformed(_)))
        .map(ToString::to_string)
}

impl Tick<'_> {
    pub(super) fn refile(&mut self) -> Result<()> {
        let xpost = self.xpost;
        self.change(|change| {
            match change.queue.adopted.as_ref().map(|adoption| adoption.publisher) {
                Some(old) if old != xpost.publisher => {
                    change.queue.refuse_leaving()?;
                    change.queue.leave_service();
                    change.log("switched", "", format!("from {old} to the outbox"));
                }
                _ => change.log("refiled", "", "the outbox follows the changed settings"),
            }
            Ok(())
        })
    }

    pub(super) fn review(&mut self, slug: &str) -> Result<()> {
        let Some(shelf) = self.cx.papers_despite_holds()? else { return Ok(()) };
        let commit = shelf.short_commit();
        let Some(listed) = shelf.entry(slug) else {
            return self.change(|change| {
                change
                    .queue
                    .entry_mut(slug)
                    .into_iter()
                    .for_each(|entry| entry.end(None, format!("its paper is gone at {commit}")));
                Ok(())
            });
        };
        let edited = self
            .cx
            .load::<Queue>()?
            .entry(slug)
            .is_some_and(|entry| !entry.version.is(&listed.blob));
        let paper = if edited { readable(shelf, listed)? } else { None };
        self.change(|change| {
            let Some(entry) = change.queue.entry(slug) else { return Ok(()) };
            let was_held = entry.held.clone();
            if let Some(paper) = &paper {
                if let Some(why) = objection(&change.post(slug)?, paper) {
                    change.queue.require(slug)?.end(None, format!("at {commit}, {why}"));
                    return Ok(());
                }
                change.remember(listed)?;
                change.log(
                    "rechecked",
                    slug,
                    format!("its paper changed at {commit}, and the post still holds"),
                );
            }
            let held = hold(listed);
            match &held {
                Some(why) if held != was_held => change.log("held", slug, why),
                None if was_held.is_some() => change.log("released", slug, "its hold has ended"),
                _ => {}
            }
            let entry = change.queue.require(slug)?;
            (entry.held, entry.version, entry.look_at) = (held, Version::of(&listed.blob), None);
            Ok(())
        })
    }

    pub(super) fn drift(&mut self, slugs: &[String]) -> Result<()> {
        let (xpost, shelf) = (self.xpost, self.cx.require_papers()?);
        let known: Known = self.cx.load()?;
        let mut checked = Vec::new();
        for slug in slugs {
            let file = self.cx.load_at::<PostFile>(PostFile::path(slug))?;
            let listed = shelf.entry(slug);
            let paper = listed.map(|listed| readable(shelf, listed)).transpose()?.flatten();
            let renamed = known
                .papers
                .get(slug)
                .filter(|_| listed.is_none())
                .and_then(|print| shelf.find(slug, &print.get()));
            let linked = |file: &PostFile| {
                xpost.link(slug).is_some_and(|link| file.post.parts.concat().contains(&link))
            };
            let finding = file.as_ref().and_then(|file| match (listed, &paper, renamed) {
                (None, _, None) => Some("the paper was deleted".into()),
                (None, _, Some(new)) => linked(file)
                    .then(|| format!("the paper is now {}, so the link may be dead", new.slug)),
                (_, paper, _) => paper.as_ref().and_then(|paper| lost_from(file, paper)),
            });
            checked.push((slug, listed, renamed, file, finding));
        }
        self.change(|change| {
            for (slug, listed, renamed, file, finding) in checked {
                let Some(record) = change.queue.history.get_mut(slug) else { continue };
                let before = record.clone();
                record.version = listed.map(|paper| Version::of(&paper.blob));
                if let Some(paper) = listed.filter(|paper| paper.quotables > 0) {
                    change.remember(paper)?;
                }
                let Some(mut file) = file else { continue };
                if let Some(new) = renamed.filter(|new| !change.queue.knows(&new.slug)) {
                    change.queue.history.insert(new.slug.clone(), before.clone());
                    change.remember(new)?;
                    change.save_post(&new.slug, &file)?;
                    change.log(
                        "inherited",
                        &new.slug,
                        format!("it is {slug} renamed, which was {}", before.describe()),
                    );
                }
                if finding != file.flagged {
                    finding.iter().try_for_each(|finding| {
                        flag(change, slug, &before, shelf.short_commit(), finding)
                    })?;
                    file.flagged = finding;
                    change.save_post(slug, &file)?;
                }
            }
            Ok(())
        })
    }
}

/// The paper, unless it is malformed.
pub fn readable(shelf: &Shelf, listed: &papers::Entry) -> Result<Option<Paper>> {
    match shelf.load(listed) {
        Err(error) if error.kind() == ErrorKind::BadItem => Ok(None),
        loaded => loaded.map(Some),
    }
}

/// Why a queued post must not go out for this version of its paper.
fn objection(file: &PostFile, paper: &Paper) -> Option<String> {
    let retitled =
        file.title != paper.title && file.post.parts.iter().any(|part| part.contains(&file.title));
    let draft = paper.draft.then(|| "the paper became a draft".into());
    draft
        .or_else(|| check::drift(&file.post, paper))
        .or_else(|| retitled.then(|| "the paper's title changed".into()))
}

/// What a published post says that its paper no longer does. A Quotable that has only moved
/// into the body is still there.
fn lost_from(file: &PostFile, paper: &Paper) -> Option<String> {
    let mut post = file.post.clone();
    if post.quotes.iter().any(|quote| !paper.contains_quotable(quote)) {
        let body: Vec<String> = paper.body().split("\n\n").map(text::display_text).collect();
        let body = body.join("\n");
        post.quotes.retain(|quote| !text::contains_folded(&body, quote));
    }
    check::drift(&post, paper)
}

fn flag(
    change: &mut Change,
    slug: &str,
    record: &Record,
    commit: &str,
    finding: &str,
) -> Result<()> {
    let earlier = change.tx.read_text(DRIFT_FLAGS)?;
    let heading = match &earlier {
        Some(earlier) if earlier.text.is_empty() || earlier.text.ends_with('\n') => "",
        Some(_) => "\n",
        None => {
            "# Drift flags\n\nThese posts are public, and their papers have changed since. Correct or delete each\npost yourself if it needs it, then delete its line here.\n\n"
        }
    };
    let line = format!("{} | {slug} | {} | at {commit}, {finding}", change.now, record.describe());
    let plain = substrate::printable(&line)
        .replace(['\n', '\r'], " ")
        .replace('<', "&lt;")
        .replace('[', "\\[");
    let form = earlier.unwrap_or_default().form;
    change.tx.append(DRIFT_FLAGS, form.encode_markdown(&format!("{heading}- {plain}\n")));
    change.log("drift", slug, format!("{finding}; noted in {DRIFT_FLAGS}"));
    Ok(())
}
