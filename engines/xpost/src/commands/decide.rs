//! Commands that record a decision. None waits for a tick or touches the network.

use substrate::{Context, Error, Result, Stamp, count, model, quote};

use super::{Named, name};
use crate::Xpost;
use crate::events::EventKind;
use crate::placing::{MARGIN, PAPER_GAP, SAME_SLOT};
use crate::publish::{Created, Timing};
use crate::queue::{Change, Entry, Note, Outcome, Stage};
use crate::slots::{CATCH_UP_GAP, apart};

/// Applies a decision that `undo` can take back. `command` is how it was typed.
pub fn decide(
    xpost: &Xpost,
    cx: &Context,
    command: &str,
    decision: impl FnOnce(&mut Change) -> Result<()>,
) -> Result<String> {
    report(xpost, cx, |change| change.undoably(command, decision))
}

/// Makes a change, and says what it logged and what the next tick has left to do.
pub fn report(
    xpost: &Xpost,
    cx: &Context,
    edit: impl FnOnce(&mut Change) -> Result<()>,
) -> Result<String> {
    let (pending, notes) = xpost.change_noting(cx, |change| {
        edit(change)?;
        let queue = &change.queue;
        let is_stale = |entry: &&Entry| {
            entry
                .copy()
                .is_some_and(|copy| !xpost.keeps_copy(queue, entry) || copy.slot != entry.slot)
        };
        let pending = queue.posts.iter().filter(is_stale).count();
        // Taking a post back must not wait out a back-off.
        if let Some(trouble) = change.queue.trouble.as_mut().filter(|_| pending > 0) {
            trouble.retry_at = None;
        }
        Ok(pending)
    })?;
    let line = |Note { subject, text }| {
        if subject.is_empty() { text } else { format!("{subject}: {text}") }
    };
    let mut lines: Vec<String> = notes.into_iter().map(line).collect();
    if lines.is_empty() {
        lines.push("Nothing had to change.".into());
    }
    if pending > 0 {
        let posts = count(pending, "post");
        lines.push(format!(
            "The service still has {posts} unchanged until the next tick. Run `xpost tick` to do it now."
        ));
    }
    Ok(lines.join("\n"))
}

pub fn approve(xpost: &Xpost, cx: &Context, mut ids: Vec<String>, all: bool) -> Result<String> {
    let command = format!("approve {}", if all { "--all".into() } else { ids.join(" ") });
    let mut left = Vec::new();
    let said = decide(xpost, cx, &command, |change| {
        for entry in change
            .queue
            .posts
            .iter()
            .filter(|entry| all && entry.awaits_approval(xpost.require_approval))
        {
            // Nobody overrules a correction by a habit.
            if entry.unbacked.is_some() { &mut left } else { &mut ids }.push(entry.id.clone());
        }
        for id in &ids {
            let entry = change.entry(id)?;
            let (when, unbacked) = (xpost.slots.show(entry.slot), entry.unbacked.take());
            match (std::mem::replace(&mut entry.approved, true), unbacked) {
                (_, Some(why)) => {
                    change.log(EventKind::Approved, id, format!("for {when}, although {why}"))
                }
                (false, None) => change.log(EventKind::Approved, id, format!("for {when}")),
                (true, None) => {}
            }
        }
        Ok(())
    })?;
    let left = left.iter().map(|id| {
        format!("\n{id} still waits, since its paper no longer backs it; approve it by name.")
    });
    Ok(said + &left.collect::<String>())
}

pub fn unapprove(xpost: &Xpost, cx: &Context, id: &str) -> Result<String> {
    decide(xpost, cx, &format!("unapprove {id}"), |change| {
        let entry = change.entry(id)?;
        if !entry.awaits_approval(xpost.require_approval) {
            (entry.approved, entry.held_back, entry.look_at) = (false, true, None);
            change.log(EventKind::Unapproved, id, "it waits for `xpost approve`");
        }
        Ok(())
    })
}

pub fn move_post(xpost: &Xpost, cx: &Context, id: &str, time: &str) -> Result<String> {
    let slot = xpost.slots.parse(time)?;
    let mut warning = String::new();
    let said = decide(xpost, cx, &format!("move {id} {}", quote(time)), |change| {
        changeable(change, id)?;
        let slug = change.entry(id)?.slug.clone();
        warning = vet_time(change, id, &slug, slot, |_| false)?;
        change.entry(id)?.pin(slot);
        change.log(EventKind::Moved, id, format!("to {}", xpost.slots.show(slot)));
        Ok(())
    })?;
    Ok(said + &warning)
}

/// Refuses a time that is past, or taken by a post that does not `give_way`. Returns a warning, on
/// a line of its own, if another post is near.
pub fn vet_time(
    change: &Change,
    id: &str,
    slug: &str,
    slot: Stamp,
    give_way: impl Fn(&Entry) -> bool,
) -> Result<String> {
    let (Change { xpost, queue, now, .. }, slots) = (change, &change.xpost.slots);
    let soonest = if xpost.publisher.timing() == Timing::Ahead { now.plus(MARGIN) } else { *now };
    let sitter =
        queue.posts.iter().find(|other| other.id != id && apart(other.slot, slot) < SAME_SLOT);
    let is_taken = queue.times(id, *now).any(|at| apart(at, slot) < SAME_SLOT)
        && !sitter.is_some_and(&give_way);
    if slot <= soonest || is_taken {
        let free = change.calendar().free().next().map(|free| slots.show(free)).unwrap_or_default();
        let sitter = sitter.map_or("another post", |other| &other.id);
        let fault = if slot <= soonest {
            "is past, or too near".into()
        } else {
            format!("is taken by {sitter}")
        };
        return Err(Error::usage(format!("{} {fault}", slots.show(slot)))
            .hint(format!("choose another time; the first free slot is {free}")));
    }
    let warning = |other: &Entry| {
        let gap = apart(other.slot, slot);
        let is_crowded =
            gap < CATCH_UP_GAP && !(slots.contains(slot) && slots.contains(other.slot));
        let of_paper = if other.slug == slug { ", of the same paper," } else { "" };
        (is_crowded || (other.slug == slug && gap < PAPER_GAP)).then(|| {
            let (near, when) = (&other.id, slots.show(other.slot));
            format!("\nWarning: this clashes with {near}{of_paper} at {when}. `xpost undo` takes it back.")
        })
    };
    let others =
        queue.posts.iter().filter(|other| other.id != id && apart(other.slot, slot) >= SAME_SLOT);
    Ok(others.filter_map(warning).collect())
}

/// Refuses to change the time or text of a post that may be public already.
pub fn changeable(change: &mut Change, id: &str) -> Result<()> {
    let soon = change.now.plus(MARGIN);
    let entry = change.entry(id)?;
    if entry.is_unsent()
        && entry.ending.is_none()
        && entry.copy().is_none_or(|copy| copy.slot > soon)
    {
        return Ok(());
    }
    Err(Error::usage(format!(
        "the post {id} is going out or being cancelled, so it cannot be changed"
    ))
    .hint("run `xpost tick`, then `xpost status`"))
}

pub fn cancel(xpost: &Xpost, cx: &Context, id: &str) -> Result<String> {
    decide(xpost, cx, &format!("cancel {id}"), |change| {
        end(change, id, Some(Outcome::Cancelled), &how_to_undo(id))?;
        end_findings(change, id, &Outcome::Cancelled)
    })
}

pub fn skip(xpost: &Xpost, cx: &Context, id: &str) -> Result<String> {
    // A queued post can be stopped even while the papers cannot be read.
    let paper = cx.require_papers().and_then(|shelf| shelf.require(id));
    decide(xpost, cx, &format!("skip {id}"), |change| {
        let why = how_to_undo(id);
        match change.history.posts.get(id) {
            _ if change.queue.entry(id).is_some() => end(change, id, Some(Outcome::Skipped), &why)?,
            Some(record) if record.finding_of.is_some() || record.outcome == Outcome::Skipped => {}
            Some(record) if record.is_out() => {
                if change.history.closed.insert(id.into()) {
                    change.log(
                        EventKind::Skipped,
                        id,
                        format!("no further finding of it is posted, {why}"),
                    );
                }
            }
            earlier => {
                let kept = earlier.and_then(|record| record.kept.clone());
                change.log(EventKind::Skipped, id, why);
                change.settle(id, paper?, Outcome::Skipped)?.kept = kept;
            }
        }
        end_findings(change, id, &Outcome::Skipped)
    })
}

/// Ends a paper's queued findings. Those that nobody has touched will be composed again.
pub fn end_findings(change: &mut Change, slug: &str, outcome: &Outcome) -> Result<()> {
    let findings = change.queue.of_paper(slug).filter(|entry| entry.is_finding());
    let findings: Vec<_> = findings.map(|entry| (entry.id.clone(), entry.is_owned())).collect();
    findings.iter().try_for_each(|(id, is_owned)| {
        end(change, id, is_owned.then(|| outcome.clone()), &format!("with the rest of {slug}"))
    })
}

pub fn retry(xpost: &Xpost, cx: &Context, typed: &str) -> Result<String> {
    let shelf = cx.require_papers();
    decide(xpost, cx, &format!("retry {typed}"), |change| {
        let is_failed = |entry: &&mut Entry| {
            (entry.id == typed || entry.slug == typed) && matches!(entry.stage, Stage::Failed(_))
        };
        if let Some(entry) = change.queue.posts.iter_mut().find(is_failed) {
            (entry.stage, entry.look_at) = (Stage::Ready, None);
            let id = entry.id.clone();
            change.log(EventKind::Retried, &id, "the next tick sends it again");
            return Ok(());
        }
        let id = &match change.history.posts.get(typed).map(|record| &record.outcome) {
            Some(Outcome::SameAs(original)) if shelf.clone()?.entry(original).is_some() => {
                let error = Error::usage(format!(
                    "{typed} is a copy of {original}, and shares its history"
                ));
                return Err(error.hint(format!("run `xpost retry {}`", quote(original))));
            }
            Some(Outcome::SameAs(original)) => original.clone(),
            _ => typed.to_owned(),
        };
        let is_reopened = change.history.closed.remove(id);
        if is_reopened {
            change.log(EventKind::Retried, id, "its findings may be posted again");
        }
        if bring_back(change, id)? || is_reopened {
            return Ok(());
        }
        model::ask_afresh(change.tx, id)?;
        if let Some(entry) = change.queue.entry_mut(id) {
            entry.ending.take_if(|ending| ending.outcome != Some(Outcome::Published));
            let timed = entry.timed.then_some((id.clone(), entry.slot));
            changeable(change, id)?;
            change.queue.reserved.extend(timed);
            return end(change, id, None, "by `retry`; the next tick composes a new post");
        }
        let set_aside = change.tx.reset_attempts(id)?;
        let drafting = change.queue.drafting.as_ref().is_some_and(|drafting| drafting.slug == *id);
        match change.history.posts.get(id) {
            Some(record) if record.outcome == Outcome::Published => {
                let undo =
                    if record.by_hand { "`xpost undo` takes back a mistaken `done`; " } else { "" };
                return Err(Error::usage(format!(
                    "{id} was {}, and nothing is posted twice",
                    record.describe()
                ))
                .hint(format!(
                    "{undo}to repeat it by hand, copy it from `xpost preview {}`",
                    quote(id)
                )));
            }
            None if !set_aside && !drafting => return shelf?.require(id).map(drop),
            _ => {}
        }
        change.stop_drafting(id)?;
        change.log(EventKind::Retried, id, "it may be picked again, with three new attempts");
        change.forget(id)
    })
}

/// Returns to the queue what a person had edited, approved or timed and then cancelled, of the
/// post or paper `id`. Says whether the post `id` itself is among it.
pub fn bring_back(change: &mut Change, id: &str) -> Result<bool> {
    let is_leaving = |entry: &&Entry| {
        let outcome = entry.ending.as_ref().and_then(|ending| ending.outcome.as_ref());
        (entry.id == id || entry.slug == id)
            && entry.is_owned()
            && outcome.is_some_and(|outcome| *outcome != Outcome::Published)
    };
    let leaving = change.queue.posts.iter().filter(is_leaving);
    let kept = change.history.of_paper(id).filter_map(|(_, record)| record.kept.as_deref());
    let entries: Vec<Entry> = leaving.chain(kept).cloned().collect();
    for entry in &entries {
        change.log(EventKind::Restored, &entry.id, "with your edits, approval and time");
        change.seat(Entry { ending: None, look_at: None, ..entry.clone() })?;
    }
    Ok(entries.iter().any(|entry| entry.id == id))
}

pub fn done(xpost: &Xpost, cx: &Context, id: &str) -> Result<String> {
    decide(xpost, cx, &format!("done {id}"), |change| {
        if change.history.posts.get(id).is_some_and(|record| record.outcome == Outcome::Published) {
            return Ok(());
        }
        end(change, id, Some(Outcome::Published), "posted by hand")
    })
}

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("outcome").required(true))]
pub struct Resolve {
    #[command(flatten)]
    post: Named,
    /// It is on the account: never send it again
    #[arg(long, group = "outcome")]
    sent: bool,
    /// It is not on the account: send it
    #[arg(long, group = "outcome")]
    not_sent: bool,
    /// The id on X or Mastodon of the part in doubt, so that the rest of the thread can follow it
    #[arg(long, requires = "sent", conflicts_with = "not_sent")]
    id: Option<u64>,
}

pub fn resolve(xpost: &Xpost, cx: &Context, resolve: &Resolve) -> Result<String> {
    let id = &name::queued(cx, &resolve.post.slug)?;
    decide(xpost, cx, &format!("resolve {id}"), |change| {
        let entry = change.entry(id)?;
        if !matches!(entry.stage, Stage::Unknown { .. } | Stage::Undecided(_)) {
            return Err(Error::usage(format!("the outcome of {id} is not unknown"))
                .hint("run `xpost tick`, then `xpost queue`"));
        }
        (entry.stage, entry.look_at) = (Stage::Ready, None);
        let entry = entry.clone();
        match (resolve.sent, resolve.id) {
            (true, Some(part)) if xpost.publisher.timing() == Timing::AtSlot => {
                let part = Created::Parts(vec![part.to_string()]);
                change
                    .created(&entry, part, EventKind::Resolved, &|first| format!("post {first}"))?;
            }
            (true, _) => {
                change
                    .published(id, "the operator saw it on the account; no more of it is sent")?;
            }
            (false, _) => change.log(
                EventKind::Resolved,
                id,
                "the operator saw that it is not on the account",
            ),
        }
        Ok(())
    })
}

pub fn pause(xpost: &Xpost, cx: &Context) -> Result<String> {
    decide(xpost, cx, "pause", |change| {
        start_pause(change, change.now);
        Ok(())
    })
}

pub fn start_pause(change: &mut Change, since: Stamp) {
    if change.queue.paused.is_none() {
        change.queue.paused = Some(since);
        change.queue.posts.iter_mut().for_each(|entry| entry.look_at = None);
        change.log(EventKind::Paused, "", "nothing is composed or sent until `xpost resume`");
    }
}

pub fn resume(xpost: &Xpost, cx: &Context) -> Result<String> {
    decide(xpost, cx, "resume", end_pause)
}

pub fn end_pause(change: &mut Change) -> Result<()> {
    let Some(since) = change.queue.paused.take() else { return Ok(()) };
    // A long pause would otherwise end in days of catching up.
    let has_passed = |entry: &&Entry| {
        entry.slot > since
            && entry.slot <= change.now
            && entry.is_unsent()
            && entry.copy().is_none()
    };
    let ids: Vec<String> =
        change.queue.posts.iter().filter(has_passed).map(|entry| entry.id.clone()).collect();
    ids.iter().try_for_each(|id| change.reslot(id, "because its slot fell in the pause"))?;
    change.log(EventKind::Resumed, "", format!("paused since {}", change.xpost.slots.show(since)));
    Ok(())
}

/// Asks for a post to leave the queue, which it does at once unless the service may have it.
pub fn end(change: &mut Change, id: &str, outcome: Option<Outcome>, why: &str) -> Result<()> {
    let entry = change.entry(id)?;
    entry.end(outcome, why);
    if entry.copy().is_some() || entry.is_in_doubt() {
        change.log(EventKind::Cancelling, id, why);
    }
    Ok(())
}

fn how_to_undo(id: &str) -> String {
    format!("by the operator; `xpost retry {}` undoes it", quote(id))
}
