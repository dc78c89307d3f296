//! The user's folders of sources and wiki pages, and the works that they hold.

mod identity;
pub mod library;
mod listing;
pub mod lookup;
mod merge;
mod records;
pub mod search;
mod title_pages;
pub mod topic;
mod wiki;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

pub use listing::{Listing, Location};
use records::Records;
use substrate::{
    Context, Result, View,
    document::{Document, Library, ReadError, Skipped},
};

use crate::{cite::bibliography::assign_forms, config::Config, paths::shown, roles, work::Work};

pub struct Corpus<'a> {
    cx: &'a View,
    pub listing: Listing,
    library: Library,
    records: Records,
    pub skipped: BTreeSet<Skipped>,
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
    pub fn open(cx: &'a View, location: &Location) -> Result<Self> {
        let mut listing = Listing::of(cx, location.roots);
        let library = library::gather(location, &mut listing);
        let skipped = listing.skipped.drain(..).collect();
        Ok(Self { cx, listing, library, records: cx.load()?, skipped })
    }

    /// Reads every file, on all cores, keeping only what `measure` makes of each.
    pub fn survey<T: Send>(
        &mut self,
        measure: impl Fn(&Document) -> T + Sync,
    ) -> Vec<(PathBuf, T)> {
        self.each(&self.listing.files.clone(), measure)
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
                match self.listing.follow(&link, &file) {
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

    /// The distinct works in these source files, in their order, with metadata but no text yet.
    pub fn identify(&mut self, files: &[PathBuf]) -> Vec<Work> {
        let mut seen = BTreeSet::new();
        let mut versions = Vec::new();
        for file in files.iter().filter(|file| seen.insert(*file)) {
            let Some(document) = self.read(file) else { continue };
            versions.push(merge::Version::new(
                file.clone(),
                identity::details(&document, &self.library, &self.records),
                &document.text,
            ));
        }
        merge::works(versions)
    }

    /// Asks the catalogues and the model about those of the files that the user has not described.
    /// What they say is stored, so that nothing later needs either. `unit` names the calls.
    /// It tells whether there was such a file.
    pub fn learn(
        &mut self,
        cx: &Context,
        config: &Config,
        unit: &str,
        files: &[PathBuf],
    ) -> Result<bool> {
        let has_model = cx.model_for(roles::PLANNER).is_some();
        let files = files.iter().filter(|_| config.lookup || has_model);
        let mut documents: Vec<_> = files.filter_map(|file| self.read(file)).collect();
        let is_open = |document: &Document, records: &Records| {
            !identity::listed(document, &self.library, records).gaps().is_empty()
        };
        documents.retain(|document| is_open(document, &self.records));
        let is_any_open = !documents.is_empty();
        if config.lookup {
            let known = |d: &Document| identity::details(d, &self.library, &self.records);
            let wanted: Vec<_> =
                documents.iter().map(|document| (document, known(document))).collect();
            self.records = Records::add(cx, lookup::all(cx, config, &wanted, &self.records)?)?;
        }
        documents.retain(|document| {
            !document.title_page.is_empty()
                && self.records.of_title_page(document).is_none()
                && is_open(document, &self.records)
        });
        if has_model && !documents.is_empty() {
            self.records = Records::add(cx, title_pages::read(&cx.lock()?, unit, &documents)?)?;
        }
        Ok(is_any_open)
    }

    /// Reads the text of each work, and gives each its citation form.
    pub fn complete(&mut self, mut works: Vec<Work>) -> Vec<Work> {
        for work in &mut works {
            if let Some(document) = work.files.first().and_then(|file| self.read(file)) {
                work.read(&document);
                work.disagreements =
                    identity::disagreements(&document, &work.details, &self.records);
            }
        }
        assign_forms(&mut works);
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
