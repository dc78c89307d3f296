//! The user's own folders that an engine works in, such as stories and vaults.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Context, Error, Event, Locked, Result, Stored, Versioned, View, store::Lock};

#[derive(Default, Serialize, Deserialize)]
struct Folders {
    folders: Vec<PathBuf>,
}

impl Versioned for Folders {
    const VERSION: u32 = 1;
}

impl Stored for Folders {
    const FILE: &'static str = "folders.json";
}

impl View {
    /// The registered folders, oldest first. Some may have gone since.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        Ok(self.load::<Folders>()?.folders)
    }
}

impl Context {
    /// Lets ticks find `folder`, and returns its real path. Repeating it changes nothing.
    pub fn register(&self, folder: &Path) -> Result<PathBuf> {
        let folder = fs::canonicalize(folder).map_err(|cause| Error::io("open", folder, cause))?;
        self.update(|change| {
            let mut known: Folders = change.load()?;
            if !known.folders.contains(&folder) {
                known.folders.push(folder.clone());
                change.save(&known)?;
                change.log(Event::new("registered", "", folder.display()));
            }
            Ok(folder)
        })
    }

    /// Tells whether `folder`, which need no longer exist, was registered.
    pub fn unregister(&self, folder: &Path) -> Result<bool> {
        let absolute = super::home::resolve(&super::home::current_dir()?, folder)?;
        let folder = fs::canonicalize(folder).unwrap_or(absolute);
        self.update(|change| {
            let mut known: Folders = change.load()?;
            let Some(index) = known.folders.iter().position(|path| *path == folder) else {
                return Ok(false);
            };
            known.folders.remove(index);
            change.save(&known)?;
            change.log(Event::new("unregistered", "", folder.display()));
            Ok(true)
        })
    }
}

impl Locked<'_> {
    /// Takes a folder's own lock, `.<engine>.lock`, which keeps out runs from other homes. A
    /// command waits for it; a tick does not.
    pub fn lock_folder(&self, folder: &Path) -> Result<Lock> {
        let path = folder.join(format!(".{}.lock", self.name()));
        if self.tick.get().is_none() {
            return Lock::wait(&path);
        }
        Lock::take(&path, std::time::Duration::from_secs(1))?.ok_or_else(|| {
            Error::waiting(format!("another run holds {}", path.display()))
                .hint("the next tick tries again")
        })
    }
}
