//! `undo`: puts the posts that the last command changed back as they were.

use substrate::{Context, Error, Result};

use super::decide::{end, end_pause, report, start_pause};
use crate::events::EventKind;
use crate::queue::undo::{Done, Earlier, Undo};
use crate::queue::{Change, Delivery, Entry};
use crate::{Xpost, post};

pub fn undo(xpost: &Xpost, cx: &Context) -> Result<String> {
    let mut refusal = None;
    let mut too_late = Vec::new();
    let said = report(xpost, cx, |change| {
        let mut undo: Undo = change.tx.load()?;
        let Some(Done { command, paused, posts }) = undo.commands.pop() else {
            return Err(
                Error::usage("there is no command to undo").hint("`xpost log` shows what was done")
            );
        };
        // Even a command that cannot be undone is dropped, so that those before it can be.
        change.tx.save(&undo)?;
        let (sent, unsent): (Vec<_>, Vec<_>) =
            posts.into_iter().partition(|was| is_sent(change, was));
        too_late = sent.into_iter().map(|was| was.id).collect();
        if unsent.is_empty() && !too_late.is_empty() {
            let ids = too_late.join(", ");
            let error = Error::attention(format!(
                "`{command}` cannot be undone: {ids} has been sent, or may have been"
            ));
            refusal = Some(error.hint(
                "only you delete public posts; another `xpost undo` takes back the command before",
            ));
            return Ok(());
        }
        change.log(EventKind::Undone, "", format!("`{command}`"));
        match paused {
            Some(since) => start_pause(change, since),
            None => end_pause(change)?,
        }
        // What the command added leaves first, so that the others find their slots free.
        let (added, changed): (Vec<_>, Vec<_>) =
            unsent.into_iter().partition(|was| was.entry.is_none());
        added.into_iter().chain(changed).try_for_each(|was| restore(change, was))
    })?;
    let too_late =
        too_late.iter().map(|id| format!("\n{id} stays as it is, since it has been sent."));
    refusal.map_or(Ok(said + &too_late.collect::<String>()), Err)
}

/// Whether any of the post is public, or may be, other than by the operator's own word.
fn is_sent(change: &Change, was: &Earlier) -> bool {
    let is_going = |entry: &Entry| !entry.is_unsent();
    let queued = change.queue.entry(&was.id);
    let is_due_there = queued.and_then(Entry::copy).is_some_and(|copy| copy.slot <= change.now);
    let record = change.history.posts.get(&was.id);
    let was_out = was.record.as_ref().is_some_and(|record| record.is_out());
    was.entry.as_ref().is_some_and(is_going)
        || queued.is_some_and(is_going)
        || is_due_there
        || (record.is_some_and(|record| record.is_out() && !record.by_hand) && !was_out)
}

fn restore(change: &mut Change, was: Earlier) -> Result<()> {
    let Earlier { id, slug, entry, record, text, print, closed } = was;
    let current = change.queue.entry(&id).cloned();
    let replaced = change.post(&id).ok().filter(|now| Some(now) != text.as_ref());
    match closed {
        true => change.history.closed.insert(id.clone()),
        false => change.history.closed.remove(&id),
    };
    match (entry, &current) {
        (Some(mut entry), _) => {
            // What the service holds is a fact, which the next tick brings into line.
            (entry.delivery, entry.look_at) = (Delivery::None, None);
            if let Some(current) = &current {
                entry.delivery = current.delivery.clone();
                entry.revision = current.revision + u32::from(replaced.is_some());
            }
            if let Some(file) = replaced.filter(|_| current.is_some_and(|current| current.edited)) {
                change.keep_text(&id, post::render(&file.post.parts).into());
            }
            let waits = entry.awaits_approval(change.xpost.require_approval);
            change.seat(entry)?;
            let when = change.xpost.slots.show(change.entry(&id)?.slot);
            let state = if waits { "it waits for `xpost approve`," } else { "it is queued" };
            change.log(EventKind::Restored, &id, format!("{state} for {when}"));
        }
        (None, Some(_)) => {
            return end(change, &id, record.map(|record| record.outcome), "by `undo`");
        }
        (None, None) => match record {
            Some(record) => drop(change.history.posts.insert(id.clone(), record)),
            None => return change.forget(&id),
        },
    }
    if let Some(print) = print {
        change.known()?.papers.entry(slug).or_insert(print);
    }
    text.map_or(Ok(()), |text| change.save_post(&id, &text))
}
