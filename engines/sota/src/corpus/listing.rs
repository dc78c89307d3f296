//! The files that the user's folders hold, by their names alone.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use substrate::{
    View,
    document::{Folder, Format, Skipped},
    text::Date,
};

use crate::text::kebab;

/// Where a corpus is.
pub struct Location<'a> {
    pub roots: &'a [PathBuf],
    /// The bibliographies that the user has named.
    pub bibs: &'a [PathBuf],
    /// The folder of the plan, where the user completes metadata.
    pub out: &'a Path,
}

pub struct Listing {
    pub files: Vec<PathBuf>,
    pub bibs: Vec<PathBuf>,
    pub skipped: Vec<Skipped>,
    /// Where a wiki link can lead, by the name of the file.
    linkable: BTreeMap<String, Vec<PathBuf>>,
}

impl Listing {
    pub fn of(cx: &View, roots: &[PathBuf]) -> Self {
        let Folder { files, bibs, skipped } = list(cx, roots);
        // A wiki's sources usually stand beside it.
        let wikis = roots.iter().filter(|root| root.ends_with("wiki"));
        let beside = wikis.map(|wiki| wiki.with_file_name("sources"));
        let beside: Vec<_> = beside.filter(|dir| dir.is_dir() && !roots.contains(dir)).collect();
        let mut linkable = BTreeMap::<_, Vec<_>>::new();
        for file in files.iter().chain(&list(cx, &beside).files) {
            let name = kebab(&file.file_stem().unwrap_or_default().to_string_lossy());
            linkable.entry(name).or_default().push(file.clone());
        }
        Self { files, bibs, skipped, linkable }
    }

    /// The file, other than `from`, that a link names. The name may lack the file's opening date.
    pub fn follow(&self, link: &str, from: &Path) -> Option<PathBuf> {
        let target = link.trim_matches(['[', ']', ' ']).split(['|', '#']).next()?.trim();
        let target = Path::new(target);
        let name =
            if Format::of(target).is_some() { target.file_stem() } else { target.file_name() };
        let name = kebab(&name?.to_string_lossy());
        let undated = || {
            let is_date = |start: &str| {
                !start.contains(char::is_alphabetic) && Date::in_name(start).is_some()
            };
            self.linkable.iter().find(|(stem, _)| stem.strip_suffix(&name).is_some_and(is_date))
        };
        let others = |files: &'_ Vec<PathBuf>| {
            let folder = target.parent().unwrap_or(Path::new(""));
            let files = files.iter().filter(|file| *file != from);
            files
                .min_by_key(|file| !file.parent().is_some_and(|dir| dir.ends_with(folder)))
                .cloned()
        };
        self.linkable.get(&name).and_then(others).or_else(|| others(undated()?.1))
    }
}

/// What the folders hold, but for the engine's own files.
fn list(cx: &View, roots: &[PathBuf]) -> Folder {
    let (state, mut all) = (cx.home().join("state"), Folder::default());
    for root in roots {
        let Folder { files, bibs, skipped } =
            Folder::list(root, &|path| path == state || is_ours(path));
        all.files.extend(files);
        all.bibs.extend(bibs);
        all.skipped.extend(skipped);
    }
    all.files.sort();
    all.files.dedup();
    all
}

pub fn is_ours(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".sota.")
        || (name.starts_with("sota-") && Date::in_name(&name).is_some() && name.contains('.'))
}
