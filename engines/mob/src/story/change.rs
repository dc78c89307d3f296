//! The one way that a story's files change: all or none, and with a record from which to undo it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use substrate::{Context, Error, Event, Result, Transaction, Versioned, files};

use super::{File, Story};
use crate::events::EventKind;

const RECORDS: &str = ".mob/undo";

/// New contents for some of a story's files.
pub struct Change<'a> {
    story: &'a Story,
    record: Record,
    writes: Vec<(File, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    summary: String,
    /// Whether it only moved the position. It is then undone with the commit before it.
    is_move: bool,
    files: Vec<Former>,
}

impl Versioned for Record {
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct Former {
    path: String,
    before: Option<Content>,
    /// The digest of what replaced it.
    after: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

impl<'a> Change<'a> {
    /// `summary` completes "Undid …".
    pub fn commit(story: &'a Story, summary: String) -> Self {
        let record = Record { summary, is_move: false, files: Vec::new() };
        Self { story, record, writes: Vec::new() }
    }

    pub fn movement(story: &'a Story, summary: String) -> Self {
        let mut change = Self::commit(story, summary);
        change.record.is_move = true;
        change
    }

    /// Replaces `file`, which must still be as it was read, in its own encoding and line ends.
    pub fn write(&mut self, file: &File, text: &str) {
        if file.exists() && file.text == text {
            return;
        }
        let bytes = file.form.encode(text);
        let before = file.bytes.clone().map(|bytes| {
            String::from_utf8(bytes)
                .map_or_else(|not| Content::Bytes(not.into_bytes()), Content::Text)
        });
        let path = file.relative.clone();
        self.record.files.push(Former { path, before, after: files::digest(&bytes) });
        self.writes.push((file.clone(), bytes));
    }

    pub fn paths(&self) -> Vec<String> {
        self.record.files.iter().map(|file| file.path.clone()).collect()
    }

    /// Makes the change, and whatever `also` adds to it.
    pub fn apply(
        self,
        cx: &Context,
        also: impl FnOnce(&mut Transaction) -> Result<()>,
    ) -> Result<()> {
        let cx = cx.lock()?;
        let _story = cx.lock_folder(self.story.root())?;
        let next = records(self.story).last().map_or(1, |(number, _)| u64::from(*number) + 1);
        cx.update(|tx| {
            for (file, bytes) in self.writes {
                tx.replace(&file.path, file.bytes.as_deref(), bytes);
            }
            if !self.record.files.is_empty() {
                tx.save_at(self.story.path(&format!("{RECORDS}/{next}.json")), &self.record)?;
            }
            also(tx)
        })
    }
}

/// Puts back every byte that the last commit changed, and says which commit that was.
pub fn undo(cx: &Context, story: &Story) -> Result<String> {
    let cx = cx.lock()?;
    let _story = cx.lock_folder(story.root())?;
    let mut restored: BTreeMap<String, Option<Vec<u8>>> = BTreeMap::new();
    let summary = cx.update(|tx| {
        for (_, path) in records(story).into_iter().rev() {
            let Some(record) = tx.load_at::<Record>(story.path(&path))? else { continue };
            for former in record.files {
                let bytes = restore(tx, story, &former.path, former.before, &former.after)?;
                restored.insert(former.path, bytes);
            }
            tx.remove(story.path(&path));
            if !record.is_move {
                tx.log(Event::new(EventKind::Undone, story.name(), &record.summary));
                return Ok(record.summary);
            }
        }
        Err(Error::attention(format!("{} has no commit to undo", story.root().display()))
            .hint("`mob session`, `mob import` and `mob canon draft` make commits"))
    })?;
    for (path, _) in restored.iter().filter(|(_, bytes)| bytes.is_none()) {
        // Only an empty folder can be removed this way.
        let path = story.path(path);
        let folders = path.ancestors().skip(1).take_while(|folder| *folder != story.root());
        folders.for_each(|folder| drop(std::fs::remove_dir(folder)));
    }
    Ok(summary)
}

fn restore(
    tx: &mut Transaction,
    story: &Story,
    relative: &str,
    before: Option<Content>,
    after: &str,
) -> Result<Option<Vec<u8>>> {
    let path = story.path(relative);
    let present = tx.read(&path)?;
    let escapes = relative.starts_with('/') || relative.split('/').any(|part| part == "..");
    if escapes || present.as_ref().is_some_and(|bytes| files::digest(bytes) != after) {
        return Err(Error::attention(format!("{} has changed since that commit", path.display()))
            .hint(
                "nothing was undone; move that file away to undo, and merge your edit afterwards",
            ));
    }
    let bytes = before.map(|content| match content {
        Content::Text(text) => text.into_bytes(),
        Content::Bytes(bytes) => bytes,
    });
    match &bytes {
        Some(bytes) => tx.replace(&path, present.as_deref(), bytes.clone()),
        None => tx.remove(&path),
    }
    Ok(bytes)
}

/// Oldest first.
fn records(story: &Story) -> Vec<(u32, String)> {
    let number = |path: &str| path.rsplit('/').next()?.strip_suffix(".json")?.parse().ok();
    story.list(RECORDS).into_iter().filter_map(|path| Some((number(&path)?, path))).collect()
}
