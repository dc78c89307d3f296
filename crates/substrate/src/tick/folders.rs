//! The user's own folders that an engine works in, such as stories and vaults.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    Context, Error, Event, Locked, Reply, Result, Stored, Versioned, View, quote,
    store::{EventKind, Lock, home},
};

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

    /// The error for a registered folder that is no longer what it was. `what` is "loop", say.
    pub fn gone(&self, what: &str, folder: &Path) -> Error {
        Error::attention(format!("the {what} {} is gone", folder.display())).hint(format!(
            "put it back, or run `{} remove {}`",
            self.name(),
            quote(folder)
        ))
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
                change.log(Event::new(EventKind::Registered, "", folder.display()));
            }
            Ok(folder)
        })
    }

    /// The `remove` command. The folder need no longer exist, and nothing in it changes.
    pub fn unregister(&self, folder: &Path) -> Result<Reply> {
        let absolute = home::resolve(&home::current_dir()?, folder)?;
        let folder = fs::canonicalize(folder).unwrap_or(absolute);
        self.update(|change| {
            let mut known: Folders = change.load()?;
            let Some(index) = known.folders.iter().position(|path| *path == folder) else {
                return Err(Error::usage(format!("{} is not registered", folder.display()))
                    .hint(format!("`{} doctor` lists the folders that are", self.name())));
            };
            known.folders.remove(index);
            change.save(&known)?;
            change.log(Event::new(EventKind::Unregistered, "", folder.display()));
            Ok(Reply::done(format!("Ticks now leave {} alone.", folder.display())))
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
