//! The commands that decide whether a reel goes out.

use substrate::{Context, Error, Event, Reply, Result, quote};

use crate::events::EventKind;
use crate::library::web_address;
use crate::posts::{Post, Posts, State};
use crate::publish::{Publisher, Schedule, describe};
use crate::queue::Queue;
use crate::reel::Reel;

pub fn approve(reel: &Reel, cx: &Context, name: &str) -> Result<Reply> {
    let (queue, slug) = find(reel, cx, name)?;
    if reel.publishing.publisher == Publisher::None {
        return Err(Error::attention(format!("there is no publisher to send {slug}")).hint(
            format!("set `publisher`, or post it yourself and run `reel done {}`", quote(&slug)),
        ));
    }
    decide(cx, &queue, &slug, EventKind::Approved, |post| {
        match post.state {
            State::Queued if post.approved => return Ok(false),
            State::Queued if !reel.publishing.require_approval => {}
            State::Unsent | State::Queued | State::Failed { .. } => post.ready = cx.now(),
            _ => return Err(refusal(&slug, post)),
        }
        post.approved = true;
        post.set(State::Queued);
        Ok(true)
    })?;
    let schedule = Schedule::read(&reel.publishing, cx)?;
    let shelf = cx.require_papers()?;
    let obstacle = schedule
        .posts
        .reels
        .get(&slug)
        .and_then(|post| schedule.obstacle(&slug, post, &queue, shelf));
    Ok(Reply::done(match (obstacle, reel.publishing.slots.next(cx.now())) {
        (Some(obstacle), _) => format!("{slug} is approved, but {}", obstacle.explain(&slug)),
        (None, Some(slot)) => format!(
            "{slug} is approved and queued; the next slot is {}",
            reel.publishing.slots.show(slot)
        ),
        (None, None) => format!("{slug} is approved and queued"),
    }))
}

pub fn done(reel: &Reel, cx: &Context, name: &str, more: Vec<String>) -> Result<Reply> {
    if let Some(url) = more.iter().find(|url| web_address(Some(url)).is_none()) {
        return Err(Error::usage(format!("`{url}` is not a web address"))
            .hint("give the whole address, with https://"));
    }
    let (queue, slug) = find(reel, cx, name)?;
    decide(cx, &queue, &slug, EventKind::Posted, |post| {
        let (at, mut urls) = match &post.state {
            State::Running | State::Publishing { .. } => return Err(refusal(&slug, post)),
            State::Posted { at, urls, .. } => (*at, urls.clone()),
            _ => (cx.now(), Vec::new()),
        };
        urls.extend(more.into_iter().filter(|url| !urls.contains(url)).collect::<Vec<_>>());
        let state = State::Posted { at, urls, refused: None };
        Ok(std::mem::replace(&mut post.state, state.clone()) != state)
    })?;
    Ok(Reply::done(format!("{slug} is marked as posted, and will not be sent")))
}

pub fn resolve(reel: &Reel, cx: &Context, name: &str, sent: bool) -> Result<Reply> {
    // A tick that is sending it knows better.
    let cx = cx.lock()?;
    let (queue, slug) = find(reel, &cx, name)?;
    decide(&cx, &queue, &slug, EventKind::Resolved, |post| {
        match post.state {
            State::Unknown { .. } | State::Running | State::Publishing { .. } => {}
            // This undoes `done`.
            State::Posted { .. } if !sent && post.sent.is_none() => {}
            _ => return Err(refusal(&slug, post)),
        }
        post.set(match (sent, post.sent) {
            (true, at) => {
                State::Posted { at: at.unwrap_or(cx.now()), urls: Vec::new(), refused: None }
            }
            (false, Some(_)) => State::Queued,
            (false, None) => State::Unsent,
        });
        Ok(true)
    })?;
    let posts: Posts = cx.load()?;
    Ok(Reply::done(format!(
        "{slug} is {}",
        posts.reels.get(&slug).map_or_else(String::new, |post| describe(&slug, &post.state))
    )))
}

/// Queues a reel again if the publisher refused it, and tells whether it had.
pub fn retry(cx: &Context, queue: &Queue, slug: &str) -> Result<bool> {
    decide(cx, queue, slug, EventKind::Retried, |post| {
        let failed = matches!(post.state, State::Failed { .. });
        post.set(State::Queued);
        Ok(failed)
    })
}

/// Saves and logs what `decision` does to a reel's post, if it says that it changed anything.
fn decide(
    cx: &Context,
    queue: &Queue,
    slug: &str,
    kind: EventKind,
    decision: impl FnOnce(&mut Post) -> Result<bool>,
) -> Result<bool> {
    cx.update(|change| {
        let mut posts: Posts = change.load()?;
        let post = posts
            .reels
            .entry(slug.to_owned())
            .or_insert_with(|| Post { state: State::Unsent, ..Post::queued(cx.now(), cx.now()) });
        if !decision(post)? {
            return Ok(false);
        }
        change.log(Event::new(
            kind,
            slug,
            format!("{}, by the operator", describe(slug, &post.state)),
        ));
        change.save(&posts)?;
        queue.library.refresh_gallery(change).map(|()| true)
    })
}

/// The reel that a person named, by its own name or its paper's.
fn find(reel: &Reel, cx: &Context, name: &str) -> Result<(Queue, String)> {
    let queue = Queue::read(cx, reel.library(cx))?;
    let own = name.strip_suffix(".mp4").unwrap_or(name);
    if queue.library.slugs()?.contains(own) || cx.load::<Posts>()?.reels.contains_key(own) {
        return Ok((queue, own.to_owned()));
    }
    let entry = cx.require_papers()?.require(name)?;
    let slug = queue.reel_of(entry).ok_or_else(|| {
        Error::attention(format!("{} has no reel", entry.slug))
            .hint(format!("`reel render {}` makes one", quote(&entry.slug)))
    })?;
    Ok((queue, slug))
}

fn refusal(slug: &str, post: &Post) -> Error {
    Error::attention(format!("{slug}: {}", describe(slug, &post.state)))
        .hint("nothing was changed; `reel status` shows what waits for you")
}
