//! Where each post's files are, inside the state folder.

use std::path::{Path, PathBuf};

use substrate::files::digest;

/// Its text, as stored.
pub fn post(id: &str) -> PathBuf {
    named("posts", id, "json")
}

/// Its text, to paste by hand.
pub fn outbox(id: &str) -> PathBuf {
    named("outbox", id, "txt")
}

/// A person's edit, until it passes the checks.
pub fn editing(id: &str) -> PathBuf {
    named("editing", id, "txt")
}

/// A person's `text` that the post no longer has.
pub fn kept(id: &str, text: &[u8]) -> PathBuf {
    named("kept", id, &format!("{:.6}.txt", digest(text)))
}

/// A slug may fill a whole file name, so a long id is shortened.
fn named(folder: &str, id: &str, extension: &str) -> PathBuf {
    let name = match id.len() {
        ..=200 => format!("{id}.{extension}"),
        _ => format!("{}.{extension}", digest(id)),
    };
    Path::new(folder).join(name)
}
