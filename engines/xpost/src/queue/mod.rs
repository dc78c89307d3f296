//! `queue.json`: the posts still to go out, and the adoption that lets a live publisher send.
//!
//! It is all that an idle tick reads, so it holds nothing that grows with the years. The rest is
//! in `history` and `files`, and `change` alters them all together.

mod change;
mod entry;
pub mod files;
mod history;
mod migrate;
mod rename;
pub mod reread;
mod sorted;
pub mod undo;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use substrate::store::{Stored, Versioned};
use substrate::{Error, Result, Stamp, View};

use crate::publish::Account;
pub use change::{Change, Note};
pub use entry::{
    Copy, CopyState, Delivery, Ending, Entry, Outcome, Stage, Standing, Version, post_id,
};
pub use history::{History, Record};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    /// The times that a person chose for posts that are being composed anew.
    #[serde(default)]
    pub reserved: BTreeMap<String, Stamp>,
    /// What went out in the last two days that had posts, oldest first.
    pub recent: Vec<Sent>,
    pub trouble: Option<Trouble>,
    pub drafting: Option<Drafting>,
    /// A digest of `history.json`, once there is one.
    pub history_digest: Option<String>,
    /// The history of a file of version 1, until the next change moves it out.
    #[serde(default, skip_serializing)]
    unsplit: Option<History>,
}

impl Versioned for Queue {
    const VERSION: u32 = 2;

    fn migrate(_: u32, queue: &mut Value) -> Result<(), String> {
        migrate::from_first_version(queue);
        Ok(())
    }
}

impl Stored for Queue {
    const FILE: &'static str = "queue.json";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adoption {
    /// Its name in the settings.
    pub publisher: String,
    pub account: Account,
}

/// A moment at which something may have appeared on the account.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sent {
    pub id: String,
    pub at: Stamp,
    /// Whether that post had missed its slot.
    pub late: bool,
}

/// The service's last fault, kept until a tick gets through.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// The history that goes with this queue. Without it papers would be posted again, so its
    /// loss stops the engine.
    pub fn history(&self, cx: &View) -> Result<History> {
        if let Some(history) = &self.unsplit {
            return Ok(history.clone());
        }
        match cx.load_at(History::FILE)? {
            None if self.history_digest.is_some() => {
                let path = cx.dir().join(History::FILE);
                Err(Error::attention(format!("{} is missing", path.display()))
                    .hint("restore it, or delete the state's JSON files and run `xpost adopt`"))
            }
            found => Ok(found.unwrap_or_default()),
        }
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.posts.iter().find(|entry| entry.id == id)
    }

    pub fn entry_mut(&mut self, id: &str) -> Option<&mut Entry> {
        self.posts.iter_mut().find(|entry| entry.id == id)
    }

    /// A paper's queued posts.
    pub fn of_paper<'a>(&'a self, slug: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.posts.iter().filter(move |entry| entry.slug == slug)
    }

    /// Whether the post is in the queue or has an outcome of its own, which a copy inherits.
    pub fn knows(&self, history: &History, id: &str) -> bool {
        let own = |record: &Record| !matches!(record.outcome, Outcome::SameAs(_));
        history.posts.get(id).is_some_and(own) || self.entry(id).is_some()
    }

    /// Notes that a post has gone out, or may have.
    pub fn note_sent(&mut self, sent: Sent) {
        const KEPT: Duration = Duration::from_secs(2 * 24 * 60 * 60);
        self.recent.retain(|old| old.id != sent.id && crate::slots::apart(old.at, sent.at) < KEPT);
        self.recent.push(sent);
        self.recent.sort_by_key(|sent| sent.at);
    }

    /// Every time at which a post other than `except` has lately appeared or is set to appear.
    /// A slot up to `missed` counts only if the service has the post.
    pub fn times<'a>(&'a self, except: &'a str, missed: Stamp) -> impl Iterator<Item = Stamp> + 'a {
        let others = self.posts.iter().filter(move |entry| entry.id != except);
        let ours = others.flat_map(move |entry| {
            let slot = (entry.slot > missed || entry.copy().is_some()).then_some(entry.slot);
            [slot, entry.copy().map(|copy| copy.slot)]
        });
        let reserved = self.reserved.iter().filter(move |(id, _)| *id != except);
        ours.flatten()
            .chain(reserved.map(|(_, at)| *at))
            .chain(self.taken.iter().copied())
            .chain(self.recent.iter().map(|sent| sent.at))
    }

    /// Refuses to leave the adopted publisher while it holds, or may hold, part of a queued post.
    pub fn refuse_leaving(&self) -> Result<()> {
        let is_held = |entry: &&Entry| entry.copy().is_some() || !entry.is_unsent();
        let held = self.posts.iter().filter(is_held).count();
        let Some(Adoption { publisher: old, .. }) = self.adopted.as_ref().filter(|_| held > 0)
        else {
            return Ok(());
        };
        let held = substrate::count(held, "queued post");
        Err(Error::attention(format!(
            "cannot leave the `{old}` publisher, which still holds {held}"
        ))
        .hint(format!(
            "set publisher = \"{old}\" again, run `xpost pause` and `xpost tick` to withdraw \
                 what it holds, settle what `xpost status` lists, and then switch"
        )))
    }

    /// Forgets what is true only of the adopted account.
    pub fn leave_service(&mut self) {
        (self.adopted, self.next_listing, self.trouble) = (None, None, None);
        self.taken.clear();
        for entry in self.posts.iter_mut().filter(|entry| entry.is_unsent()) {
            if matches!(entry.delivery, Delivery::Parts { .. }) {
                entry.delivery = Delivery::None;
            }
        }
    }
}
