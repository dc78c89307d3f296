//! Which reel goes out when, and why the others do not. Nothing here writes.

use std::cmp::Reverse;

use substrate::papers::Shelf;
use substrate::{Result, Stamp, View, quote};

use super::{Publisher, Publishing};
use crate::posts::{Post, Posts, State};
use crate::queue::Queue;

/// The queued reels, in the order in which they go out.
pub struct Schedule<'a> {
    publishing: &'a Publishing,
    pub posts: Posts,
    now: Stamp,
}

/// What keeps a queued reel from its slot.
pub enum Obstacle {
    Unapproved,
    /// It passes by itself, or is the owner's wish.
    Withheld(String),
    /// The owner must render it again.
    Stale(String),
}

impl<'a> Schedule<'a> {
    pub fn read(publishing: &'a Publishing, cx: &View) -> Result<Self> {
        Ok(Self { publishing, posts: cx.load()?, now: cx.now() })
    }

    /// The reels whose outcome a tick has yet to learn.
    pub fn unsettled(&self) -> impl Iterator<Item = &String> {
        let is_open = |post: &Post| match post.state {
            State::Publishing { .. } => self.publishing.publisher == Publisher::Omnisocials,
            State::Running => true,
            _ => false,
        };
        self.posts.reels.iter().filter(move |(_, post)| is_open(post)).map(|(slug, _)| slug)
    }

    /// The reel for the slot that has come, if no other has had that slot.
    pub fn due(&self, queue: &Queue, shelf: &Shelf) -> Option<&String> {
        let slot = self
            .publishing
            .slots
            .current(self.now)
            .filter(|_| self.publishing.publisher != Publisher::None)?;
        if self
            .posts
            .reels
            .values()
            .any(|post| post.sent.is_some_and(|sent| (slot..=self.now).contains(&sent)))
        {
            return None;
        }
        // A time still to come was written by a wrong clock.
        let is_ready = |post: &Post| post.ready <= slot || post.ready > self.now;
        let mut ready = self.queued(shelf).into_iter().filter(|(_, post)| is_ready(post));
        ready
            .find(|(slug, post)| self.obstacle(slug, post, queue, shelf).is_none())
            .map(|(slug, _)| slug)
    }

    /// A new paper's reel goes before the backlog.
    pub fn queued(&self, shelf: &Shelf) -> Vec<(&String, &Post)> {
        let mut queued: Vec<_> =
            self.posts.reels.iter().filter(|(_, post)| post.state == State::Queued).collect();
        queued.sort_by_cached_key(|(slug, post)| {
            Reverse((post.arrived.min(self.now), shelf.entry(slug).and_then(|entry| entry.date)))
        });
        queued
    }

    /// The paper is read again before each sending, so a hold or a correction always comes in time.
    pub fn obstacle(
        &self,
        slug: &str,
        post: &Post,
        queue: &Queue,
        shelf: &Shelf,
    ) -> Option<Obstacle> {
        let record = queue.library.record(slug).ok().flatten();
        let Some(record) = record.filter(|_| queue.library.path(slug, "mp4").is_file()) else {
            return Some(Obstacle::Withheld("its files are not in the library".into()));
        };
        let Some(entry) = shelf.find(slug, &record.fingerprint) else {
            return Some(Obstacle::Withheld("its paper is gone".into()));
        };
        if let Some(reason) = &entry.ineligible {
            return Some(Obstacle::Withheld(format!("its paper is not to be published: {reason}")));
        }
        if queue.ledger.is_skipped(entry) {
            return Some(Obstacle::Withheld("it is skipped".into()));
        }
        let is_intact = || shelf.load(entry).is_ok_and(|paper| record.lost_from(&paper) == 0);
        if entry.blob != record.blob && !is_intact() {
            return Some(Obstacle::Stale(entry.slug.clone()));
        }
        (self.publishing.require_approval && !post.approved).then_some(Obstacle::Unapproved)
    }
}

impl Obstacle {
    pub fn explain(&self, slug: &str) -> String {
        match self {
            Self::Unapproved => {
                format!("awaits approval; watch it, then run `reel approve {}`", quote(slug))
            }
            Self::Withheld(reason) => format!("not posted while {reason}"),
            Self::Stale(paper) => {
                format!(
                    "not posted, as it quotes words that its paper no longer has; run `reel render {} --force`",
                    quote(paper)
                )
            }
        }
    }
}
