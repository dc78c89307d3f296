//! The user's folders of sources and wiki pages, and the works that they hold.

mod merge;
pub mod topic;
mod wiki;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use substrate::{
    View,
    document::{Document, Folder, Format, Library, ReadError, Skipped},
    text::Date,
};

use crate::{paths::shown, text::kebab, work::Work};

pub struct Corpus<'a> {
    cx: &'a View,
    pub files: Vec<PathBuf>,
    /// Where a wiki link can lead, by the name of the file.
    linkable: BTreeMap<String, Vec<PathBuf>>,
    library: Library,
    pub skipped: BTreeSet<Skipped>,
}

/// What the folders hold, but for the engine's own files.
pub fn list(cx: &View, roots: &[PathBuf]) -> Folder {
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

fn is_ours(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".sota.")
        || (name.starts_with("sota-") && Date::in_name(&name).is_some() && name.contains('.'))
}

/// `None` for a file that this engine wrote.
fn usable(document: Document) -> Result<Option<Document>, ReadError> {
    if document.front.text("type").is_some_and(|kind| kind.starts_with("sota-")) {
        return Ok(None);
    }
    let has_text =
        document.text.contains(char::is_alphanumeric) || wiki::links(&document).is_some();
    if has_text { Ok(Some(document)) } else { Err(ReadError::Empty) }
}

impl<'a> Corpus<'a> {
    /// Lists the files. `out` is the folder of the plan, where the user completes metadata.
    pub fn open(cx: &'a View, roots: &[PathBuf], out: &Path) -> Self {
        let Folder { files, mut bibs, mut skipped } = list(cx, roots);

        // A wiki's sources usually stand beside it.
        let wikis = roots.iter().filter(|root| root.ends_with("wiki"));
        let beside = wikis.map(|wiki| wiki.with_file_name("sources"));
        let beside: Vec<_> = beside.filter(|dir| dir.is_dir() && !roots.contains(dir)).collect();
        let mut linkable = BTreeMap::<_, Vec<_>>::new();
        for file in files.iter().chain(&list(cx, &beside).files) {
            let name = kebab(&file.file_stem().unwrap_or_default().to_string_lossy());
            linkable.entry(name).or_default().push(file.clone());
        }

        let completed = std::fs::read_dir(out).into_iter().flatten().flatten().map(|e| e.path());
        let completed: BTreeSet<_> =
            completed.filter(|file| file.to_string_lossy().ends_with(".missing.bib")).collect();
        bibs.extend(completed);
        let library = Library::read(&bibs, &mut skipped);
        Self { cx, files, linkable, library, skipped: skipped.into_iter().collect() }
    }

    /// Reads every file, on all cores, keeping only what `measure` makes of each.
    pub fn survey<T: Send>(
        &mut self,
        measure: impl Fn(&Document) -> T + Sync,
    ) -> Vec<(PathBuf, T)> {
        self.each(&self.files.clone(), measure)
    }

    fn each<T: Send>(
        &mut self,
        files: &[PathBuf],
        keep: impl Fn(&Document) -> T + Sync,
    ) -> Vec<(PathBuf, T)> {
        let (results, skipped) = self.cx.documents().each(files, |file, document| {
            let kept = usable(document).map_err(|cause| Skipped::new(file, cause))?;
            Ok(kept.map(|document| (file.to_owned(), keep(&document))))
        });
        self.skipped.extend(skipped);
        let kept =
            |result: Result<_, _>| result.map_err(|skipped| self.skipped.insert(skipped)).ok()?;
        results.into_iter().filter_map(kept).collect()
    }

    /// The source files behind a page: itself, or for a wiki page those that it links to.
    pub fn sources_of(&mut self, page: &Path) -> Vec<PathBuf> {
        let (mut sources, mut seen) = (Vec::new(), BTreeSet::from([page.to_owned()]));
        let mut queue = std::collections::VecDeque::from([page.to_owned()]);
        while let Some(file) = queue.pop_front() {
            let Some(document) = self.read(&file) else { continue };
            let Some(links) = wiki::links(&document) else {
                sources.push(file);
                continue;
            };
            for link in links {
                match self.follow(&link, &file) {
                    Some(target) => queue.extend(seen.insert(target.clone()).then_some(target)),
                    None => {
                        let cause =
                            format!("its link [[{link}]] leads to no file; the rest is used");
                        self.skipped.insert(Skipped::new(&file, cause));
                    }
                }
            }
        }
        sources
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

    /// The distinct works in these source files, in their order, with metadata but no text yet.
    pub fn identify(&mut self, files: &[PathBuf]) -> Vec<Work> {
        let mut seen = BTreeSet::new();
        let mut versions = Vec::new();
        for file in files.iter().filter(|file| seen.insert(*file)) {
            let Some(document) = self.read(file) else { continue };
            versions.push(merge::Version::new(
                file.clone(),
                document.details(&self.library),
                &document.text,
            ));
        }
        merge::works(versions)
    }

    /// Reads the text of each work, and gives each its citation form.
    pub fn complete(&mut self, mut works: Vec<Work>) -> Vec<Work> {
        for work in &mut works {
            if let Some(document) = work.files.first().and_then(|file| self.read(file)) {
                work.read(&document);
            }
        }
        crate::cite::bibliography::assign_forms(&mut works);
        works
    }

    fn read(&mut self, file: &Path) -> Option<Document> {
        self.cx.documents().read(file).and_then(usable).unwrap_or_else(|cause| {
            self.skipped.insert(Skipped::new(file, cause));
            None
        })
    }

    /// One line for each cause for which files were skipped.
    pub fn warnings(&self) -> Vec<String> {
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        self.skipped
            .iter()
            .for_each(|file| causes.entry(&file.cause).or_default().push(shown(&file.path)));
        let lines = causes.into_iter().flat_map(|(cause, files)| {
            let groups = files.chunks(if files.len() > 5 { files.len() } else { 1 });
            groups.map(|files| format!("{}: {cause}", files.join(", "))).collect::<Vec<_>>()
        });
        lines.collect()
    }
}
