//! The one way that a story's files change: all or none, and with a record from which to undo it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use substrate::{Context, Error, Event, Result, Transaction, Versioned, files, store};

use super::{File, Story, fingerprint};
use crate::events::EventKind;

pub const SET_ASIDE: &str = ".mob/set-aside";
const RECORDS: &str = ".mob/undo";

/// New contents for some of a story's files.
pub struct Change<'a> {
    story: &'a Story,
    summary: String,
    is_move: bool,
    /// Each file as it was read, with what it becomes, if anything.
    writes: Vec<(File, Option<Vec<u8>>)>,
    /// Places in `writes`, by path.
    places: BTreeMap<String, usize>,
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
    /// The digest of what replaced it; empty if it was removed.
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
        Self { story, summary, is_move: false, writes: Vec::new(), places: BTreeMap::new() }
    }

    pub fn movement(story: &'a Story, summary: String) -> Self {
        Self { is_move: true, ..Self::commit(story, summary) }
    }

    /// Replaces `file`, which must still be as it was read, in its own encoding and line ends.
    pub fn write(&mut self, file: &File, text: &str) {
        let same = file.bytes.clone().filter(|_| file.text == text);
        self.set(file, same.or_else(|| Some(file.form.encode(text))));
    }

    pub fn save<T: Versioned>(&mut self, file: &File, value: &T) -> Result<()> {
        self.set(file, Some(store::to_json(value)?));
        Ok(())
    }

    /// A later write to the same file takes the place of this.
    pub fn remove(&mut self, file: &File) {
        self.set(file, None);
    }

    /// Keeps a copy of a file where the author can find it, and returns that path.
    pub fn set_aside(&mut self, file: &File) -> Result<String> {
        let name = file
            .relative
            .trim_start_matches("canon/")
            .trim_start_matches("acts/")
            .replace(".mob/", "");
        let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, "txt"));
        let path =
            format!("{SET_ASIDE}/{}-{}.{ending}", stem.replace('/', "-"), fingerprint(&file.text));
        self.set(&self.story.record(&path)?, file.bytes.clone());
        Ok(path)
    }

    fn set(&mut self, file: &File, bytes: Option<Vec<u8>>) {
        let place = *self.places.entry(file.relative.clone()).or_insert(self.writes.len());
        match self.writes.get_mut(place) {
            Some((_, earlier)) => *earlier = bytes,
            None => self.writes.push((File { text: String::new(), ..file.clone() }, bytes)),
        }
    }

    pub fn paths(&self) -> Vec<String> {
        let changed = self.writes.iter().filter(|(file, bytes)| file.bytes != *bytes);
        changed.map(|(file, _)| file.relative.clone()).collect()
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
        let mut record = Record { summary: self.summary, is_move: self.is_move, files: Vec::new() };
        cx.update(|tx| {
            for (file, bytes) in
                self.writes.into_iter().filter(|(file, bytes)| file.bytes != *bytes)
            {
                let after = bytes.as_ref().map(files::digest).unwrap_or_default();
                tx.replace(&file.path, file.bytes.as_deref(), bytes.unwrap_or_default());
                if after.is_empty() {
                    tx.remove(&file.path);
                }
                let before = file.bytes.map(|bytes| {
                    String::from_utf8(bytes)
                        .map_or_else(|not| Content::Bytes(not.into_bytes()), Content::Text)
                });
                record.files.push(Former { path: file.relative, before, after });
            }
            if !record.files.is_empty() {
                tx.save_at(self.story.path(&format!("{RECORDS}/{next}.json")), &record)?;
            }
            also(tx)
        })?;
        record
            .files
            .iter()
            .filter(|file| file.after.is_empty())
            .for_each(|file| prune(self.story, &file.path));
        Ok(())
    }
}

/// Removes the folders that a removed file leaves empty.
fn prune(story: &Story, relative: &str) {
    let path = story.path(relative);
    let folders = path.ancestors().skip(1).take_while(|folder| *folder != story.root());
    folders.for_each(|folder| drop(std::fs::remove_dir(folder)));
}

/// Each scene's text before the first review that changed it, by path.
pub fn earliest_texts(story: &Story) -> Result<BTreeMap<String, String>> {
    let mut texts = BTreeMap::new();
    for (_, path) in records(story) {
        let Record { summary, files, .. } =
            store::from_json(&story.path(&path), &files::read(&story.path(&path), u64::MAX)?)?;
        for Former { path, before, .. } in files {
            match before {
                // An import may give a scene's file to another.
                _ if summary.starts_with("the import") => drop(texts.remove(&path)),
                Some(Content::Text(text)) if path.ends_with("-draft.md") => {
                    texts.entry(path).or_insert(text.replace('\r', ""));
                }
                _ => {}
            }
        }
    }
    Ok(texts)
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
    restored.iter().filter(|(_, bytes)| bytes.is_none()).for_each(|(path, _)| prune(story, path));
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
