//! Commands that record a decision. None waits for a tick or touches the network.

use substrate::{Context, Error, Reply, Result, count, model, quote};

use crate::Xpost;
use crate::config::Publisher;
use crate::queue::{Change, Entry, Outcome, Stage};
use crate::slots::apart;
use crate::tick::{MARGIN, SAME_SLOT, free_slots, part_is_out};

/// Applies a decision and replies with what it logged, and with what the next tick has left to do.
pub fn decide(
    xpost: &Xpost,
    cx: &Context,
    decision: impl FnOnce(&mut Change) -> Result<()>,
) -> Result<Reply> {
    let (pending, logged) = xpost.change_noting(cx, |change| {
        decision(change)?;
        let queue = &change.queue;
        let stale = |entry: &&Entry| {
            entry
                .copy
                .as_ref()
                .is_some_and(|copy| !xpost.keeps_copy(queue, entry) || copy.slot != entry.slot)
        };
        let pending = queue.posts.iter().filter(stale).count();
        // Taking a post back must not wait out a back-off.
        if let Some(trouble) = change.queue.trouble.as_mut().filter(|_| pending > 0) {
            trouble.retry_at = None;
        }
        Ok(pending)
    })?;
    let line = |(slug, what): &(String, String)| {
        if slug.is_empty() { what.clone() } else { format!("{slug}: {what}") }
    };
    let mut lines: Vec<String> = logged.iter().map(line).collect();
    if lines.is_empty() {
        lines.push("Nothing had to change.".into());
    }
    if pending > 0 {
        lines.push(format!("The service still has {} unchanged until the next tick. Run `xpost tick` to do it now.", count(pending, "post")));
    }
    Ok(Reply::done(lines.join("\n")))
}

pub fn approve(xpost: &Xpost, cx: &Context, mut slugs: Vec<String>, all: bool) -> Result<Reply> {
    decide(xpost, cx, |change| {
        let waiting = change
            .queue
            .posts
            .iter()
            .filter(|entry| all && entry.awaits_approval(xpost.require_approval));
        slugs.extend(waiting.map(|entry| entry.slug.clone()));
        for slug in &slugs {
            let entry = change.queue.require(slug)?;
            let slot = entry.slot;
            if !std::mem::replace(&mut entry.approved, true) {
                change.log("approved", slug, format!("for {}", xpost.slots.show(slot)));
            }
        }
        Ok(())
    })
}

pub fn move_post(xpost: &Xpost, cx: &Context, slug: &str, time: &str) -> Result<Reply> {
    let slot = xpost.slots.parse(time)?;
    let shown = xpost.slots.show(slot);
    decide(xpost, cx, |change| {
        let now = change.now;
        changeable(change, slug)?;
        let lead = if xpost.publisher == Publisher::Omnisocials { now.plus(MARGIN) } else { now };
        let taken = change.queue.times(slug, now).any(|at| apart(at, slot) < SAME_SLOT);
        if slot <= lead || taken {
            let free =
                free_slots(xpost, &change.queue, now).next().map(|free| xpost.slots.show(free));
            let fault =
                if slot <= lead { "is past, or too near" } else { "is taken by another post" };
            return Err(Error::usage(format!("{shown} {fault}")).hint(format!(
                "choose another time; the first free slot is {}",
                free.unwrap_or_default()
            )));
        }
        change.queue.require(slug)?.move_to(slot);
        change.pin(slug);
        change.log("moved", slug, format!("to {shown}"));
        Ok(())
    })
}

/// Refuses to change the time or text of a post that may be public already.
pub fn changeable(change: &mut Change, slug: &str) -> Result<()> {
    let soon = change.now.plus(MARGIN);
    let entry = change.queue.require(slug)?;
    if entry.is_unsent()
        && entry.ending.is_none()
        && entry.copy.as_ref().is_none_or(|copy| copy.slot > soon)
    {
        return Ok(());
    }
    Err(Error::usage(format!(
        "the post for {slug} is going out or being cancelled, so it cannot be changed"
    ))
    .hint("run `xpost tick`, then `xpost status`"))
}

pub fn cancel(xpost: &Xpost, cx: &Context, slug: &str) -> Result<Reply> {
    decide(xpost, cx, |change| end(change, slug, Some(Outcome::Cancelled), &undo(slug)))
}

pub fn skip(xpost: &Xpost, cx: &Context, slug: &str) -> Result<Reply> {
    // A queued post can be stopped even while the papers cannot be read.
    let paper = cx.require_papers().and_then(|shelf| shelf.require(slug));
    decide(xpost, cx, |change| {
        if change.queue.entry(slug).is_some() {
            return end(change, slug, Some(Outcome::Skipped), &undo(slug));
        }
        match change.queue.history.get(slug).map(|record| &record.outcome) {
            Some(Outcome::Published | Outcome::Found(_) | Outcome::Skipped) => Ok(()),
            _ => {
                change.log("skipped", slug, undo(slug));
                change.settle(paper?, Outcome::Skipped)
            }
        }
    })
}

pub fn retry(xpost: &Xpost, cx: &Context, slug: &str) -> Result<Reply> {
    let paper = cx.require_papers().and_then(|shelf| shelf.require(slug));
    decide(xpost, cx, |change| {
        if let Some(entry) =
            change.queue.entry_mut(slug).filter(|entry| matches!(entry.stage, Stage::Failed(_)))
        {
            (entry.stage, entry.look_at) = (Stage::Ready, None);
            change.log("retried", slug, "the next tick sends it again");
            return Ok(());
        }
        model::ask_afresh(change.tx, slug)?;
        if let Some(entry) = change.queue.entry_mut(slug) {
            entry.ending.take_if(|ending| ending.outcome != Some(Outcome::Published));
            changeable(change, slug)?;
            return end(change, slug, None, "by `retry`; the next tick composes a new post");
        }
        let set_aside = change.tx.reset_attempts(slug)?;
        let drafting = change.queue.drafting.as_ref().is_some_and(|drafting| drafting.slug == slug);
        match change.queue.history.get(slug) {
            Some(record) if record.outcome == Outcome::Published => {
                return Err(Error::usage(format!(
                    "{slug} was {}, and no paper is posted twice",
                    record.describe()
                ))
                .hint(format!(
                    "to repeat it by hand, copy it from `xpost preview {}`",
                    quote(slug)
                )));
            }
            Some(record) if let Outcome::SameAs(original) = &record.outcome => {
                return Err(Error::usage(format!(
                    "{slug} is {}, and shares its history",
                    record.describe()
                ))
                .hint(format!("run `xpost retry {}`", quote(original))));
            }
            None if !set_aside && !drafting => return paper.map(drop),
            _ => {}
        }
        change.stop_drafting(slug)?;
        change.log("retried", slug, "it may be picked again, with three new attempts");
        change.forget(slug)
    })
}

pub fn done(xpost: &Xpost, cx: &Context, slug: &str) -> Result<Reply> {
    decide(xpost, cx, |change| {
        if change.queue.history.get(slug).is_some_and(|record| record.outcome == Outcome::Published)
        {
            return Ok(());
        }
        let entry = change.queue.require(slug)?;
        if entry.copy.is_some() || entry.is_in_doubt() {
            return end(change, slug, Some(Outcome::Published), "it was posted by hand");
        }
        change.published(slug, "posted by hand")
    })
}

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("outcome").required(true))]
pub struct Resolve {
    /// The paper whose post is in doubt
    #[arg(value_parser = super::slug)]
    slug: String,
    /// It is on the account: never send it again
    #[arg(long, group = "outcome")]
    sent: bool,
    /// It is not on the account: send it
    #[arg(long, group = "outcome")]
    not_sent: bool,
    /// The id on X of the part in doubt, so that the rest of the thread can follow it
    #[arg(long, requires = "sent", conflicts_with = "not_sent")]
    id: Option<u64>,
}

pub fn resolve(
    xpost: &Xpost,
    cx: &Context,
    Resolve { slug, sent, id, .. }: &Resolve,
) -> Result<Reply> {
    decide(xpost, cx, |change| {
        let entry = change.queue.require(slug)?;
        if !matches!(entry.stage, Stage::Unknown { .. } | Stage::Undecided(_)) {
            return Err(Error::usage(format!("the outcome of {slug} is not unknown"))
                .hint("run `xpost tick`, then `xpost queue`"));
        }
        (entry.stage, entry.look_at) = (Stage::Ready, None);
        match (sent, id) {
            (true, Some(id)) if xpost.publisher == Publisher::X => {
                part_is_out(change, slug, &id.to_string(), "resolved")
            }
            (true, _) => {
                change.published(slug, "the operator saw it on the account; no more of it is sent")
            }
            (false, _) => {
                change.log("resolved", slug, "the operator saw that it is not on the account");
                Ok(())
            }
        }
    })
}

pub fn pause(xpost: &Xpost, cx: &Context) -> Result<Reply> {
    decide(xpost, cx, |change| {
        if change.queue.paused.is_none() {
            change.queue.paused = Some(change.now);
            change.queue.posts.iter_mut().for_each(|entry| entry.look_at = None);
            change.log("paused", "", "nothing is composed or sent until `xpost resume`");
        }
        Ok(())
    })
}

pub fn resume(xpost: &Xpost, cx: &Context) -> Result<Reply> {
    decide(xpost, cx, |change| {
        let Some(since) = change.queue.paused.take() else { return Ok(()) };
        let now = change.now;
        // A long pause would otherwise end in days of catching up.
        let passed = |entry: &&Entry| {
            entry.slot > since && entry.slot <= now && entry.is_unsent() && entry.copy.is_none()
        };
        let slugs: Vec<String> =
            change.queue.posts.iter().filter(passed).map(|entry| entry.slug.clone()).collect();
        for (slug, slot) in slugs.iter().zip(free_slots(xpost, &change.queue, now)) {
            change.queue.require(slug)?.move_to(slot);
            change.log(
                "moved",
                slug,
                format!("to {}, because its slot fell in the pause", xpost.slots.show(slot)),
            );
        }
        change.log("resumed", "", format!("paused since {}", xpost.slots.show(since)));
        Ok(())
    })
}

/// Asks for a post to leave the queue, which it does at once unless the service may have it.
fn end(change: &mut Change, slug: &str, outcome: Option<Outcome>, why: &str) -> Result<()> {
    let entry = change.queue.require(slug)?;
    entry.end(outcome, why);
    if entry.copy.is_some() || entry.is_in_doubt() {
        change.log("cancelling", slug, why);
    }
    Ok(())
}

fn undo(slug: &str) -> String {
    format!("by the operator; `xpost retry {}` undoes it", quote(slug))
}
