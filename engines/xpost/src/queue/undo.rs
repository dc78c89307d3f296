//! `undo.json`: for each of the operator's last commands, the posts that it changed, as they were.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use substrate::store::{Stored, Versioned};
use substrate::{Result, Stamp};

use super::files::{Known, PostFile, Print};
use super::{Change, Delivery, Entry, History, Queue, Record};
use crate::paths;

/// How many commands can be taken back.
const DEPTH: usize = 50;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Undo {
    /// Oldest first.
    pub commands: Vec<Done>,
}

impl Versioned for Undo {
    const VERSION: u32 = 1;
}

impl Stored for Undo {
    const FILE: &'static str = "undo.json";
}

/// A command that changed something.
#[derive(Debug, Serialize, Deserialize)]
pub struct Done {
    /// As it was typed, such as `cancel tides`.
    pub command: String,
    /// When the queue had been paused, if it had.
    pub paused: Option<Stamp>,
    pub posts: Vec<Earlier>,
}

/// One post before a command.
#[derive(Debug, Serialize, Deserialize)]
pub struct Earlier {
    pub id: String,
    pub slug: String,
    pub entry: Option<Entry>,
    pub record: Option<Record>,
    pub text: Option<PostFile>,
    pub print: Option<Print>,
    pub closed: bool,
}

impl Change<'_> {
    /// Runs a person's `decision`, and stores what `undo` needs to take it back.
    pub fn undoably(
        &mut self,
        command: &str,
        decision: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (queue, history) = (self.queue.clone(), self.history.clone());
        decision(self)?;
        self.release_ended()?;

        let mut ids: BTreeSet<&String> =
            history.posts.keys().chain(self.history.posts.keys()).collect();
        ids.extend(queue.posts.iter().chain(&self.queue.posts).map(|entry| &entry.id));
        ids.retain(|id| wishes(&queue, &history, id) != wishes(&self.queue, &self.history, id));
        if ids.is_empty() && queue.paused == self.queue.paused {
            return Ok(());
        }
        let prints = self.cx.load::<Known>()?.papers;
        let earlier = |id: &String| {
            let (entry, record) = (queue.entry(id), history.posts.get(id));
            let queued = entry.or(self.queue.entry(id)).map(|entry| entry.slug.as_str());
            let slug = queued.or(record.map(|record| record.slug(id))).unwrap_or(id);
            Ok(Earlier {
                id: id.clone(),
                slug: slug.into(),
                entry: entry.cloned(),
                record: record.cloned(),
                text: self.cx.load_at(paths::post(id))?,
                print: prints.get(slug).cloned(),
                closed: history.closed.contains(id),
            })
        };
        let posts = ids.into_iter().map(earlier).collect::<Result<_>>()?;
        let mut undo: Undo = self.tx.load()?;
        undo.commands.push(Done { command: command.into(), paused: queue.paused, posts });
        undo.commands.drain(..undo.commands.len().saturating_sub(DEPTH));
        self.tx.save(&undo)
    }
}

/// What commands decide about a post, without what ticks keep track of.
fn wishes<'a>(
    queue: &Queue,
    history: &'a History,
    id: &str,
) -> (Option<Entry>, Option<&'a Record>, bool) {
    let wished = |entry: &Entry| Entry { delivery: Delivery::None, look_at: None, ..entry.clone() };
    (queue.entry(id).map(wished), history.posts.get(id), history.closed.contains(id))
}
