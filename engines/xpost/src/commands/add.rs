//! `add`: composes and queues the post of a paper that a person has chosen, ahead of the backlog.

use substrate::papers::{self, Ineligible};
use substrate::{Context, Error, Result, quote};

use super::decide::{bring_back, decide, vet_time};
use crate::Xpost;
use crate::compose::{Composed, NoPost};
use crate::events::EventKind;
use crate::placing::Calendar;
use crate::queue::files::Known;
use crate::queue::{Change, Entry, History, Queue};
use crate::tick::{GET_QUOTABLES, Order, Sequel};

pub fn add(
    xpost: &Xpost,
    cx: &Context,
    slug: &str,
    time: Option<&str>,
    force: bool,
) -> Result<String> {
    let time = time.map(|time| xpost.slots.parse(time)).transpose()?;
    let (shelf, queue) = (cx.require_papers()?, cx.load::<Queue>()?);
    let (listed, history) = (shelf.require(slug)?, queue.history(cx)?);
    match &listed.ineligible {
        Some(Ineligible::NoQuotables) => return Err(no_post(slug, &NoPost::NoQuotables)),
        Some(why) => {
            return Err(Error::usage(format!("{slug} cannot be posted: {why}"))
                .hint("commit the change that frees it"));
        }
        None => {}
    }
    if let Some(original) = cx.load::<Known>()?.original(&queue, &history, listed)
        && !(force || queue.knows(&history, slug))
    {
        return Err(Error::usage(format!("{slug} is a rename or copy of {original}"))
            .hint("add --force to post it all the same"));
    }
    let id = &next_post(Calendar { xpost, queue: &queue, now: cx.now() }, &history, listed)?;
    let gives_way = |other: &Entry| !other.timed && other.is_unsent() && other.ending.is_none();
    let vet = |change: &Change| {
        time.map_or(Ok(String::new()), |at| vet_time(change, id, slug, at, gives_way))
    };
    // A model is not paid for a post that would be refused.
    let warning = xpost.change(cx, |change| vet(change))?;

    let paper = shelf.load(listed)?;
    let order = Order { id, listed, paper: &paper, force };
    let is_kept = history.posts.get(id).is_some_and(|record| record.kept.is_some());
    let composed = (!is_kept).then(|| compose_now(xpost, cx, &order)).transpose()?;
    let said = decide(xpost, cx, &format!("add {slug}"), |change| {
        vet(change)?;
        if next_post(change.calendar(), &change.history, listed)? != *id {
            return Err(
                Error::usage(format!("a tick has just queued {id}")).hint("run `xpost queue`")
            );
        }
        let Some(composed) = composed else {
            bring_back(change, id)?;
            let mut entry = change.entry(id)?.clone();
            time.into_iter().for_each(|time| entry.pin(time));
            return change.seat(entry);
        };
        change.note_backlog(shelf);
        change.history.backlog.get_or_insert_default().remove(id);
        change.stop_drafting(id)?;
        if force {
            change.log(
                EventKind::Forced,
                id,
                "by the operator, with no check for repeats and no control of the reviewer",
            );
        }
        order.enqueue(change, composed, time)
    })?;
    Ok(said + &warning)
}

/// The id of the paper's next post: its first, or once that is out, a single finding.
fn next_post(calendar: Calendar, history: &History, paper: &papers::Entry) -> Result<String> {
    let (Calendar { xpost, queue, .. }, slug) = (calendar, &paper.slug);
    if let Some(entry) = queue.entry(slug) {
        return Err(Error::usage(format!(
            "{slug} is queued already, for {}",
            xpost.slots.show(entry.slot)
        ))
        .hint(format!("`xpost move {} TIME` gives it another time", quote(slug))));
    }
    let Some(record) = history.posts.get(slug).filter(|record| record.is_out()) else {
        return Ok(slug.clone());
    };
    Sequel::of(paper, calendar, history).map(|sequel| sequel.id).ok_or_else(|| {
        Error::usage(format!("{slug} is {}, and nothing is posted twice", record.describe()))
            .hint("with a higher `posts_per_paper`, its unused findings can follow")
    })
}

/// Composes at once, waiting for a running tick only if a model is to write.
pub fn compose_now(xpost: &Xpost, cx: &Context, order: &Order) -> Result<Composed> {
    let locked = order.writer(cx).map(|_| cx.lock()).transpose()?;
    let rejected = |attempt: u32, reasons: &str| {
        substrate::say(format!("Attempt {attempt} was rejected: {reasons}"));
        Ok(())
    };
    order
        .compose(xpost, cx, locked.as_ref(), rejected)?
        .map_err(|why| no_post(&order.listed.slug, &why))
}

fn no_post(slug: &str, why: &NoPost) -> Error {
    let typed = quote(slug);
    Error::bad_item(format!("{slug} can have no post: {why}")).hint(match why {
        NoPost::NoQuotables => GET_QUOTABLES.into(),
        NoPost::Repeats(_) | NoPost::Untrusted(_) => {
            format!("`xpost add {typed} --force` overrules this")
        }
        _ => format!("change the paper or the blocklist, or run `xpost retry {typed}`"),
    })
}
