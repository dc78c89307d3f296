//! The operator's own folder of sources.

use std::cell::RefCell;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use substrate::document::{Folder, Library, Skipped};
use substrate::{Error, Result, Stamp, View, files};

use super::{Origin, Source};

/// What the folder holds, but for the engines' own files. A link to another folder is not followed,
/// since whatever is there might be published.
pub fn list(cx: &View, root: &Path) -> Result<Folder> {
    fs::read_dir(root).map_err(|cause| {
        Error::io("read the source folder", root, cause)
            .hint("restore it, or name another with `research init --set sources.folder=DIR`")
    })?;
    let state = cx.home().join("state");
    let links = RefCell::new(Vec::new());
    let mut folder = Folder::list(root, &|path| {
        let is_link = path.is_symlink() && path.is_dir();
        links.borrow_mut().extend(is_link.then(|| Skipped::new(path, "it is a link to a folder")));
        is_link || path == state
    });
    folder.skipped.extend(links.into_inner());
    Ok(folder)
}

/// A hash of the names and sizes of the folder's sources and of a topic's `own`, which changes when
/// one arrives or grows.
pub fn digest(folder: &Folder, own: &[PathBuf]) -> String {
    let line =
        |path: &PathBuf| format!("{path:?} {:?}\n", fs::metadata(path).ok().map(|file| file.len()));
    files::digest(folder.files.iter().chain(&folder.bibs).chain(own).map(line).collect::<String>())
}

/// What was read for one topic.
pub struct Read {
    /// The files that the topic names.
    pub own: Vec<Source>,
    pub others: Vec<Source>,
    /// Each file that was passed over, with the cause.
    pub skipped: Vec<String>,
}

/// One of the topic's `own` files that cannot be read is an error.
pub fn read(cx: &View, root: Option<&Path>, own: &[PathBuf]) -> Result<Read> {
    let Folder { mut files, bibs, skipped: mut passed_over } =
        root.map(|root| list(cx, root)).transpose()?.unwrap_or_default();
    let library = Library::read(&bibs, &mut passed_over);
    let name = |path: &Path| {
        let inside = root.and_then(|root| path.strip_prefix(root).ok());
        inside.unwrap_or(path).to_string_lossy().into_owned()
    };
    let line = |Skipped { path, cause }: &Skipped| format!("{}: {cause}", name(path));
    let now = cx.now();
    let source = |path: &Path, document| Source::of(name(path), document, &library, now);

    let named: Vec<PathBuf> = own.iter().filter_map(|path| path.canonicalize().ok()).collect();
    if !named.is_empty() {
        files.retain(|path| !path.canonicalize().is_ok_and(|path| named.contains(&path)));
    }
    let (own, unread) = cx.documents().each(own, source);
    if let Some(first) = unread.first() {
        return Err(Error::bad_item(line(first)));
    }
    let (others, unread) = cx.documents().each(&files, source);
    Ok(Read { own, others, skipped: unread.iter().chain(&passed_over).map(line).collect() })
}

/// A file that a shipped paper cites, as it was read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Used {
    pub file: String,
    read: Stamp,
    /// Of its text and its status.
    digest: String,
}

impl Used {
    pub fn of(source: &Source) -> Option<Self> {
        let Origin::Folder { file } = &source.origin else { return None };
        let digest = files::digest(format!("{} {:?}", source.sha256, source.status));
        Some(Self { file: file.clone(), read: source.fetched, digest })
    }

    /// Whether it is gone, or says something else. It is read only if it has been touched.
    pub fn has_changed(&self, cx: &View, root: &Path) -> bool {
        let path = root.join(&self.file);
        if fs::metadata(&path).is_ok_and(|file| file.ctime() < self.read.unix()) {
            return false;
        }
        let Ok(document) = cx.documents().read(&path) else { return true };
        let mut source = Source::of(self.file.clone(), document, &Library::default(), self.read);
        source.disarm();
        Self::of(&source).is_none_or(|now| now.digest != self.digest)
    }
}
