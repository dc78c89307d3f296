//! The files and log lines of one all-or-nothing change, gathered before anything is written.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::{Event, Stored, Versioned, from_json, to_json};
use crate::{
    Result, Stamp, files,
    text::{Decoded, TEXT_LIMIT},
};

/// What `Context::update` hands out. Relative paths are inside the state folder.
pub struct Transaction {
    pub(super) dir: PathBuf,
    now: Stamp,
    pub(super) edits: Vec<(PathBuf, Edit)>,
    /// The paths in `edits`, which spares a change of many files a search for each.
    edited: HashSet<PathBuf>,
    pub(super) events: Vec<Event>,
}

pub(super) enum Edit {
    Write(Vec<u8>, Expect),
    MoveFrom(PathBuf),
    Append(Vec<u8>),
    Remove,
}

/// What a file must hold for it to be replaced.
#[derive(Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Expect {
    Anything,
    Nothing,
    Digest(String),
}

impl Expect {
    fn of(bytes: Option<&[u8]>) -> Self {
        bytes.map_or(Self::Nothing, |bytes| Self::Digest(files::digest(bytes)))
    }

    pub(super) fn holds(&self, path: &Path) -> Result<bool> {
        Ok(*self == Self::Anything
            || *self == Self::of(files::read_if_present(path, u64::MAX)?.as_deref()))
    }
}

impl Transaction {
    pub(crate) fn new(dir: &Path, now: Stamp) -> Self {
        Self {
            dir: dir.to_owned(),
            now,
            edits: Vec::new(),
            edited: HashSet::new(),
            events: Vec::new(),
        }
    }

    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(crate) fn now(&self) -> Stamp {
        self.now
    }

    /// The value as it is now, with what this change has saved so far.
    pub fn load<T: Stored>(&self) -> Result<T> {
        Ok(self.load_at(T::FILE)?.unwrap_or_default())
    }

    /// As [`Self::load`], for a file at any path. `None` if there is none.
    pub fn load_at<T: Versioned>(&self, path: impl AsRef<Path>) -> Result<Option<T>> {
        let path = self.dir.join(path);
        self.read(&path)?.map(|bytes| from_json(&path, &bytes)).transpose()
    }

    /// A file's bytes, with what this change has written to it so far.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
        self.read_within(path, u64::MAX)
    }

    /// Likewise for a text file that people edit.
    pub fn read_text(&self, path: impl AsRef<Path>) -> Result<Option<Decoded>> {
        let bytes = self.read_within(&path, TEXT_LIMIT)?;
        bytes.map(|bytes| files::decode_file(&self.dir.join(path), &bytes)).transpose()
    }

    /// As [`Self::read`], refusing a file of more than `limit` bytes.
    pub fn read_within(&self, path: impl AsRef<Path>, limit: u64) -> Result<Option<Vec<u8>>> {
        let path = self.dir.join(path);
        let on_disk = |path: &Path| files::read_if_present(path, limit);
        match self.place_of(&path).map(|index| &self.edits[index].1) {
            Some(Edit::Write(bytes, _)) => Ok(Some(bytes.clone())),
            Some(Edit::MoveFrom(source)) => on_disk(source),
            Some(Edit::Append(more)) => {
                Ok(Some([&on_disk(&path)?.unwrap_or_default()[..], more].concat()))
            }
            Some(Edit::Remove) => Ok(None),
            None => on_disk(&path),
        }
    }

    /// Writes the value to its own file.
    pub fn save<T: Stored>(&mut self, value: &T) -> Result<()> {
        self.save_at(T::FILE, value)
    }

    /// Writes the value to `path`.
    pub fn save_at<T: Versioned>(&mut self, path: impl AsRef<Path>, value: &T) -> Result<()> {
        self.write(path, to_json(value)?);
        Ok(())
    }

    /// Creates or replaces a file that only the engine writes, and its folders.
    pub fn write(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.set(path.as_ref(), Edit::Write(bytes.into(), Expect::Anything));
    }

    /// Replaces a file that people edit, if it still holds `was` (`None`: if it is still absent).
    /// Otherwise the whole change is refused. If the edit falls between a crash and its recovery,
    /// the person's file stays and ours is put beside it as `NAME.unsaved`.
    pub fn replace(
        &mut self,
        path: impl AsRef<Path>,
        was: Option<&[u8]>,
        bytes: impl Into<Vec<u8>>,
    ) {
        self.set(path.as_ref(), Edit::Write(bytes.into(), Expect::of(was)));
    }

    /// Moves a finished file into place. It must be on the target's file system.
    pub fn rename(&mut self, from: impl AsRef<Path>, to: impl AsRef<Path>) {
        self.set(to.as_ref(), Edit::MoveFrom(self.dir.join(from)));
    }

    /// Adds to the end of a file, exactly once, without rewriting what is there.
    pub fn append(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        let (path, bytes) = (self.dir.join(path), bytes.into());
        let earlier = self.place_of(&path);
        self.edited.insert(path.clone());
        match earlier.map(|index| &mut self.edits[index]) {
            Some((_, Edit::Write(earlier, _) | Edit::Append(earlier))) => earlier.extend(bytes),
            Some((_, edit @ Edit::Remove)) => *edit = Edit::Write(bytes, Expect::Anything),
            Some((_, Edit::MoveFrom(_))) | None => self.edits.push((path, Edit::Append(bytes))),
        }
    }

    /// Deletes a file, or a folder with its contents, if it is there.
    pub fn remove(&mut self, path: impl AsRef<Path>) {
        self.set(path.as_ref(), Edit::Remove);
    }

    /// Adds a line to `log.md`.
    pub fn log(&mut self, event: Event) {
        self.events.push(event);
    }

    /// A later edit of a path takes the place of an earlier one, and keeps its expectation.
    fn set(&mut self, path: &Path, mut edit: Edit) {
        let path = self.dir.join(path);
        if let Some(index) = self.place_of(&path)
            && let ((_, Edit::Write(_, first)), Edit::Write(_, expect)) =
                (self.edits.remove(index), &mut edit)
        {
            *expect = first;
        }
        self.edited.insert(path.clone());
        self.edits.push((path, edit));
    }

    fn place_of(&self, path: &Path) -> Option<usize> {
        self.edited.get(path)?;
        self.edits.iter().position(|(edited, _)| edited == path)
    }
}
