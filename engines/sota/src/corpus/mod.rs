//! The user's folders of sources and wiki pages, and the works that they hold.

mod document;
mod merge;
mod opening;
mod pdf;
pub mod topic;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

pub use document::Document;
use substrate::{View, document::Format, files, pattern};
use walkdir::WalkDir;

use crate::{
    text::kebab,
    work::{Work, bibtex::Library},
};

pub struct Corpus<'a> {
    cx: &'a View,
    pub files: Vec<PathBuf>,
    /// Where a wiki link can lead, by the name of the file.
    linkable: BTreeMap<String, Vec<PathBuf>>,
    library: Library,
    /// What could not be used, and why.
    pub skipped: BTreeSet<(PathBuf, String)>,
}

impl<'a> Corpus<'a> {
    /// Lists the files. `out` is the folder of the plan, where the user completes metadata.
    pub fn open(cx: &'a View, roots: &[PathBuf], out: &Path) -> Self {
        let mut corpus = Self {
            cx,
            files: Vec::new(),
            linkable: BTreeMap::new(),
            library: Library::default(),
            skipped: BTreeSet::new(),
        };
        let found: BTreeSet<_> = roots.iter().flat_map(|root| corpus.walk(root)).collect();
        let (bibs, documents): (Vec<_>, _) =
            found.into_iter().partition(|file| Format::of(file).is_none());
        corpus.files = documents;

        // A wiki's sources usually stand beside it.
        let wikis = roots.iter().filter(|root| root.ends_with("wiki"));
        let beside = wikis.map(|wiki| wiki.with_file_name("sources"));
        let beside: Vec<_> = beside.filter(|dir| dir.is_dir() && !roots.contains(dir)).collect();
        let beside: Vec<_> = beside.iter().flat_map(|dir| corpus.walk(dir)).collect();
        for file in corpus.files.iter().chain(&beside).filter(|file| Format::of(file).is_some()) {
            let name = kebab(&file.file_stem().unwrap_or_default().to_string_lossy());
            corpus.linkable.entry(name).or_default().push(file.clone());
        }

        let completed = std::fs::read_dir(out).into_iter().flatten().flatten().map(|e| e.path());
        let completed: BTreeSet<_> =
            completed.filter(|file| file.to_string_lossy().ends_with(".missing.bib")).collect();
        for bib in bibs.into_iter().chain(completed) {
            let problems = match files::read_text(&bib) {
                Ok(file) => corpus.library.add(&file.text),
                Err(error) => vec![document::cause(&error, &bib)],
            };
            corpus.skipped.extend(problems.into_iter().map(|problem| (bib.clone(), problem)));
        }
        corpus
    }

    /// The documents and `.bib` files under a folder, but for hidden ones and our own.
    fn walk(&mut self, root: &Path) -> Vec<PathBuf> {
        let state = self.cx.home().join("state");
        let entries = WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_ours =
                pattern!(r"^sota-.*-\d{4}-\d\d-\d\d\.(?:\w+\.)?\w+$|\.sota\.\w+$").is_match(&name);
            let is_hidden = name.starts_with('.') || name == "node_modules";
            entry.depth() == 0 || !(is_ours || is_hidden || entry.path() == state)
        });
        let mut found = Vec::new();
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let path = entry.into_path();
                    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
                    if Format::of(&path).is_some() || extension == "bib" {
                        found.push(path);
                    } else if Format::is_unsupported(&path) {
                        self.skipped.insert((path, "save it as Markdown, HTML or PDF".to_owned()));
                    }
                }
                Ok(_) => {}
                Err(error) => {
                    // A link that leads nowhere, such as an editor's lock, never meets the filter.
                    let name = error.path().and_then(Path::file_name).unwrap_or_default();
                    if let Some((path, cause)) = error.path().zip(error.io_error())
                        && !name.as_encoded_bytes().starts_with(b".")
                    {
                        self.skipped.insert((path.to_owned(), cause.to_string()));
                    }
                }
            }
        }
        found
    }

    /// Reads every file, on all cores, keeping only what `measure` makes of each.
    pub fn survey<T: Send>(
        &mut self,
        measure: impl Fn(&Document) -> T + Sync,
    ) -> Vec<(PathBuf, T)> {
        let (next, cx) = (AtomicUsize::new(0), self.cx);
        let read = || {
            let turns = std::iter::from_fn(|| self.files.get(next.fetch_add(1, Ordering::Relaxed)));
            let measured = |file| Document::read(cx, file).map(|read| read.as_ref().map(&measure));
            turns.map(|file| (file.clone(), measured(file))).collect::<Vec<_>>()
        };
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
        let results: BTreeMap<_, _> = std::thread::scope(|scope| {
            let readers: Vec<_> = (0..cores).map(|_| scope.spawn(read)).collect();
            readers.into_iter().flat_map(|reader| reader.join().unwrap_or_default()).collect()
        });
        let mut measures = Vec::new();
        for (file, result) in results {
            match result {
                Ok(measure) => measures.extend(measure.map(|measure| (file, measure))),
                Err(cause) => drop(self.skipped.insert((file, cause))),
            }
        }
        measures
    }

    /// The source files behind a page: itself, or for a wiki page those that it links to.
    pub fn sources_of(&mut self, page: &Path) -> Vec<PathBuf> {
        let (mut sources, mut seen) = (Vec::new(), BTreeSet::from([page.to_owned()]));
        let mut queue = std::collections::VecDeque::from([page.to_owned()]);
        while let Some(file) = queue.pop_front() {
            let Some(document) = self.read(&file) else { continue };
            let Some(links) = document.wiki_links() else {
                sources.push(file);
                continue;
            };
            for link in links {
                match self.follow(&link, &file) {
                    Some(target) => queue.extend(seen.insert(target.clone()).then_some(target)),
                    None => {
                        let cause =
                            format!("its link [[{link}]] leads to no file; the rest is used");
                        self.skipped.insert((file.clone(), cause));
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
            let date = pattern!(r"^\d{4}-?\d\d-?\d\d-");
            self.linkable.iter().find(|(stem, _)| date.replace(stem, "") == name && **stem != name)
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
            let (stated, inferred) = document.metadata(file);
            let listed = self.library.find(file, &stated.clone().or(inferred.clone()));
            let metadata = stated.or(listed).or(inferred);
            versions.push(merge::Version::new(file.clone(), metadata, document.body()));
        }
        merge::works(versions)
    }

    /// Reads the text of each work, and gives each its citation form.
    pub fn complete(&mut self, works: Vec<Work>) -> Vec<Work> {
        let read = |work: Work| {
            let document = work.files.first().and_then(|file| self.read(file));
            let passages = document.map(|document| document.passages()).unwrap_or_default();
            Work::new(work.files, work.metadata, passages)
        };
        let mut works: Vec<_> = works.into_iter().map(read).collect();
        crate::cite::bibliography::assign_forms(&mut works);
        works
    }

    fn read(&mut self, file: &Path) -> Option<Document> {
        Document::read(self.cx, file).unwrap_or_else(|cause| {
            self.skipped.insert((file.to_owned(), cause));
            None
        })
    }

    /// One line for each thing that was skipped.
    pub fn warnings(&self) -> Vec<String> {
        let line =
            |(file, cause): &(PathBuf, String)| format!("{}: {cause}", crate::paths::shown(file));
        self.skipped.iter().map(line).collect()
    }
}
