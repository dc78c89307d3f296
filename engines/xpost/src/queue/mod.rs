//! `queue.json`: the posts still to go out, and one line of history for every paper that is settled.
//!
//! Queue and history share a file so that neither can be lost without the other, and without the
//! adoption that lets a live publisher send. Texts and fingerprints are in `files`, so an idle tick
//! reads only this.

mod change;
mod entry;
pub mod files;
mod history;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use substrate::store::{Stored, Versioned};
use substrate::{Error, Result, Stamp};

use crate::config::Publisher;
pub use change::Change;
pub use entry::{Copy, CopyState, Ending, Entry, Stage, Standing};
pub use history::{Outcome, Record, Version};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    /// In slot order.
    pub posts: Vec<Entry>,
    /// When `pause` was run.
    pub paused: Option<Stamp>,
    /// The live account that a person has adopted.
    pub adopted: Option<Adoption>,
    /// When the service's calendar is next read, if nothing needs it sooner.
    pub next_listing: Option<Stamp>,
    /// The times of recent and coming posts that are at the service but not in this queue.
    pub taken: BTreeSet<Stamp>,
    pub last_sent: Option<Sent>,
    pub trouble: Option<Trouble>,
    pub drafting: Option<Drafting>,
    /// The papers that were there at the first tick and are not settled. Any other is news.
    pub backlog: Option<BTreeSet<String>>,
    pub history: BTreeMap<String, Record>,
}

impl Versioned for Queue {
    const VERSION: u32 = 1;
}

impl Stored for Queue {
    const FILE: &'static str = "queue.json";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adoption {
    pub publisher: Publisher,
    pub account: Account,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub id: String,
    pub username: String,
}

/// The latest moment at which something may have appeared on the account.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sent {
    pub slug: String,
    pub at: Stamp,
    /// Whether that post had missed its slot.
    pub late: bool,
}

/// The service's last fault, kept until a tick gets through.
#[derive(Debug, Serialize, Deserialize)]
pub struct Trouble {
    pub reason: String,
    pub since: Stamp,
    pub failures: u32,
    pub needs_person: bool,
    /// The service is left alone until then.
    pub retry_at: Option<Stamp>,
}

/// The paper that a model is writing about. It keeps its turn through outages and waits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drafting {
    pub slug: String,
    pub version: Version,
    /// Attempts whose rejection is in the log.
    pub rejected: u32,
}

impl Queue {
    pub fn entry(&self, slug: &str) -> Option<&Entry> {
        self.posts.iter().find(|entry| entry.slug == slug)
    }

    pub fn entry_mut(&mut self, slug: &str) -> Option<&mut Entry> {
        self.posts.iter_mut().find(|entry| entry.slug == slug)
    }

    /// The post that a command names.
    pub fn require(&mut self, slug: &str) -> Result<&mut Entry> {
        let why = self.history.get(slug).map(|record| format!(": it is {}", record.describe()));
        self.entry_mut(slug).ok_or_else(|| {
            Error::usage(format!("`{slug}` has no post in the queue{}", why.unwrap_or_default()))
                .hint("run `xpost queue` to see those that have")
        })
    }

    /// Whether the paper has a post in the queue or an outcome of its own, which a copy inherits.
    pub fn knows(&self, slug: &str) -> bool {
        let own = |record: &Record| !matches!(record.outcome, Outcome::SameAs(_));
        self.history.get(slug).is_some_and(own) || self.entry(slug).is_some()
    }

    /// The record that keeps a paper, now at `blob`, from getting a post.
    pub fn record(&self, slug: &str, blob: &str) -> Option<&Record> {
        self.history.get(slug).filter(|record| record.stands(blob))
    }

    pub fn is_backlog(&self, slug: &str) -> bool {
        self.backlog.as_ref().is_none_or(|backlog| backlog.contains(slug))
    }

    /// Every time at which a post other than `except` has lately appeared or is set to appear.
    /// A slot up to `missed` counts only if the service has the post.
    pub fn times<'a>(&'a self, except: &'a str, missed: Stamp) -> impl Iterator<Item = Stamp> + 'a {
        let others = self.posts.iter().filter(move |entry| entry.slug != except);
        let ours = others.flat_map(move |entry| {
            let slot = (entry.slot > missed || entry.copy.is_some()).then_some(entry.slot);
            [slot, entry.copy.as_ref().map(|copy| copy.slot)]
        });
        ours.flatten()
            .chain(self.taken.iter().copied())
            .chain(self.last_sent.as_ref().map(|sent| sent.at))
    }

    /// Refuses to leave the adopted publisher while it holds, or may hold, part of a queued post.
    pub fn refuse_leaving(&self) -> Result<()> {
        let held =
            self.posts.iter().filter(|entry| entry.copy.is_some() || !entry.is_unsent()).count();
        let Some(old) =
            self.adopted.as_ref().filter(|_| held > 0).map(|adoption| adoption.publisher)
        else {
            return Ok(());
        };
        Err(Error::attention(format!("cannot leave the `{old}` publisher, which still holds {}", substrate::count(held, "queued post")))
            .hint(format!("set publisher = \"{old}\" again, run `xpost pause` and `xpost tick` to withdraw what it holds, settle what `xpost status` lists, and then switch")))
    }

    /// Forgets what is true only of the adopted account.
    pub fn leave_service(&mut self) {
        (self.adopted, self.next_listing, self.trouble) = (None, None, None);
        self.taken.clear();
        self.posts.iter_mut().for_each(|entry| entry.after = None);
    }
}
