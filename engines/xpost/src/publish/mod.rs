//! The publishers, one to a file. Nothing here retries or stores anything.

pub mod bluesky;
mod fault;
pub mod mastodon;
pub mod omnisocials;
pub mod outbox;
mod trace;
pub mod x;

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use substrate::{Result, Stamp, View};

use crate::network::Network;
pub use fault::Fault;
pub use trace::{Marks, Trace};

/// A way to publish, as it is configured.
pub trait Publisher: Send + Sync {
    /// Its name in the settings.
    fn name(&self) -> &'static str;

    fn network(&self) -> Network;

    fn timing(&self) -> Timing;

    /// What posting costs, as a sentence, if it costs anything.
    fn price(&self) -> Option<&'static str> {
        None
    }

    /// What [`Service::try_reading`] costs.
    fn price_of_reading(&self) -> &'static str {
        "free"
    }

    /// Asks the service which account the keys lead to. `None` where a person posts by hand.
    fn connect(&self, cx: &View) -> Result<Option<Box<dyn Service>>, Fault>;
}

/// When a post leaves xpost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// A person pastes it.
    ByHand,
    /// A tick sends it when its slot comes, and it is public at once.
    AtSlot,
    /// It is given to a service that keeps a [`Calendar`].
    Ahead,
}

/// One account at a live service.
pub trait Service {
    fn account(&self) -> &Account;

    /// Refuses an account on which nothing could be published.
    fn check_connection(&self) -> Result<()> {
        Ok(())
    }

    /// The account's posts, oldest first. A service with no calendar starts after the id `after`.
    fn list(&self, after: Option<&str>) -> Result<Vec<Remote>, Fault>;

    /// Reads a few posts in one request, to show that the keys may.
    fn try_reading(&self) -> Result<(), Fault>;

    /// What to store before the first request for the post `id`, so that [`Self::find`] can tell
    /// what became of it. `newest` is the last id that the account has listed.
    fn bookmark(&self, _id: &str, newest: Option<String>) -> Option<String> {
        newest
    }

    /// Makes one request that creates the next part, the whole thread or a draft.
    fn create(&self, post: &Outgoing) -> Result<Created, Fault>;

    /// Looks for what an unanswered [`Self::create`] made. It is none of the posts in `ours`.
    fn find(&self, post: &Outgoing, ours: &BTreeSet<String>) -> Result<Search, Fault> {
        let sought = Trace::of(post.next_part(), &[]);
        let listing = self.list(post.sent.last().map(String::as_str).or(post.bookmark))?;
        let mut unclaimed = listing.into_iter().filter(|remote| !ours.contains(&remote.id));
        Ok(match unclaimed.find(|remote| remote.trace().reads_like(&sought)) {
            Some(remote) => Search::Found(Created::Parts(vec![remote.id])),
            None => Search::NotListed,
        })
    }

    /// Where a person can see the post with this id.
    fn address(&self, id: &str) -> String {
        format!("post {id} at the service")
    }

    fn calendar(&self) -> Option<&dyn Calendar> {
        None
    }
}

/// The posts that a service holds until their time. Each request is by id, so it can be repeated.
pub trait Calendar {
    /// The post with this id, if the service has it.
    fn get(&self, id: &str) -> Result<Option<Remote>, Fault>;

    /// Confirms a draft, or moves a scheduled post. `None`: the service does not have it.
    fn schedule(&self, id: &str, slot: Stamp) -> Result<Option<Remote>, Fault>;

    fn delete(&self, id: &str) -> Result<(), Fault>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub id: String,
    pub username: String,
}

/// A post on its way out.
pub struct Outgoing<'a> {
    pub parts: &'a [String],
    /// The ids of the parts that are out already.
    pub sent: &'a [String],
    /// See [`Service::bookmark`].
    pub bookmark: Option<&'a str>,
    pub slot: Stamp,
    /// The paper's address, title and subtitle, for a link card.
    pub link: Option<&'a str>,
    pub title: &'a str,
    pub subtitle: Option<&'a str>,
}

impl Outgoing<'_> {
    pub fn next_part(&self) -> &str {
        self.parts.get(self.sent.len()).map_or("", String::as_str)
    }
}

/// What a request has made.
pub enum Created {
    /// The ids of further parts, which are public.
    Parts(Vec<String>),
    /// A copy in the service's calendar.
    Copy(Remote),
}

/// What a look for an unanswered request shows.
pub enum Search {
    Found(Created),
    /// A list lacks it, but a list may lag.
    NotListed,
    /// It is not there, and a second request could not double it.
    Absent,
}

/// A post at a service.
#[derive(Clone, Debug)]
pub struct Remote {
    pub id: String,
    pub state: State,
    /// When it appears, or appeared.
    pub at: Option<Stamp>,
    pub parts: Vec<String>,
    /// Where each part is listed by itself, the id of an earlier part of its thread.
    pub follows: Option<String>,
    /// The targets of its shortened links.
    pub links: Vec<String>,
    /// Whether it is only text for this one account, so that xpost could create it again.
    pub plain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Draft,
    Scheduled,
    /// Going out now, or in a state that we do not know.
    Posting,
    Published,
    /// A person at the service has turned it down.
    Rejected,
    Failed(String),
    PartlyFailed(String),
}

impl Remote {
    fn published(id: String, at: Option<Stamp>, text: String, links: Vec<String>) -> Self {
        let (state, parts) = (State::Published, vec![text]);
        Self { id, state, at, parts, follows: None, links, plain: true }
    }

    pub fn trace(&self) -> Trace {
        Trace::of(&self.parts.join("\n"), &self.links)
    }

    /// Whether it begins in the middle of a sentence.
    fn continues(&self) -> bool {
        self.parts.first().is_some_and(|part| part.starts_with("… "))
    }

    /// Whether the public has seen it or will.
    pub fn counts(&self) -> bool {
        !matches!(self.state, State::Draft | State::Rejected | State::Failed(_))
    }
}

/// The posts that count, each joined with the parts that continue its last sentence.
pub fn traces(listing: &[Remote]) -> Vec<(&Remote, Trace)> {
    let mut traces: Vec<(&Remote, Trace)> = Vec::new();
    for remote in listing.iter().filter(|remote| remote.counts()) {
        match traces.last_mut().filter(|_| remote.continues()) {
            Some((_, trace)) => trace.extend(&remote.trace()),
            None => traces.push((remote, remote.trace())),
        }
    }
    traces
}

/// The posts that count as whole threads, each with its first part, however far apart the parts
/// went out.
pub fn threads(listing: &[Remote]) -> Vec<(&Remote, Trace)> {
    let mut threads: Vec<(&Remote, Trace)> = Vec::new();
    let mut places = HashMap::new();
    for remote in listing.iter().filter(|remote| remote.counts()) {
        let earlier = remote.follows.as_ref().unwrap_or(&remote.id);
        // A person who pastes the rest of a sentence may not make it a reply.
        let continued = threads.len().checked_sub(1).filter(|_| remote.continues());
        let place = *places.entry(earlier).or_insert(continued.unwrap_or(threads.len()));
        places.insert(&remote.id, place);
        match threads.get_mut(place) {
            Some((_, thread)) => thread.extend(&remote.trace()),
            None => threads.push((remote, remote.trace())),
        }
    }
    threads
}
