//! A report as the engine last left it: from which sources, and which of its words are not the user's.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use substrate::{
    Event, Result, Stamp, Transaction, Versioned, View, count, files,
    text::{Language, contains_folded},
};

use crate::{
    chapter::{self, fingerprint},
    cite::{
        bibliography::Bibliography,
        marks::{self, Id},
    },
    corpus::Listing,
    events::Logged,
    paths::{companion, resolve},
    plan::{self, Checked, Place, Plan},
    work::Work,
};

/// Release 0.1.0 stored none, so its reports have the default: every word may be the user's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Edition {
    /// The plan was made with `--all`.
    pub takes_all: bool,
    /// The files of the corpus that `plan` or `update` has considered.
    seen: Option<BTreeSet<String>>,
    pub sources: BTreeMap<PathBuf, Source>,
    /// The ids of the plan's dimensions.
    pub dimensions: Vec<String>,
    /// The fingerprints of the sentences, rows and references that the engine wrote.
    sentences: BTreeSet<String>,
    /// The digest of each file that the engine alone wrote.
    files: BTreeMap<PathBuf, String>,
}

impl Versioned for Edition {
    const VERSION: u32 = 1;
}

/// A file that holds a work of the report.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// Its size and time, which spare reading it.
    stamp: String,
    digest: String,
    number: Option<u32>,
    key: String,
    pub dimensions: Vec<String>,
}

/// How a corpus differs from what a report was written from.
#[derive(Default)]
pub struct Changes {
    pub new: Vec<PathBuf>,
    pub changed: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
}

fn stamp(file: &Path) -> String {
    file.metadata()
        .map(|facts| format!("{} {}.{}", facts.len(), facts.mtime(), facts.mtime_nsec()))
        .unwrap_or_default()
}

fn digest(file: &Path) -> String {
    files::read(file, 64 << 20).map(files::digest).unwrap_or_default()
}

/// Whether a reference names the work's first author, if it has one.
fn is_by(reference: &str, work: &Work) -> bool {
    work.details.authors.first().is_none_or(|author| contains_folded(reference, &author.family))
}

impl Edition {
    pub fn of(cx: &View, place: &Place) -> Result<Self> {
        Ok(cx.load_at(place.stored("editions"))?.unwrap_or_default())
    }

    pub fn save(&self, change: &mut Transaction, place: &Place) -> Result<()> {
        change.save_at(place.stored("editions"), self)
    }

    pub fn consider(&mut self, files: &[PathBuf]) {
        self.seen = Some(files.iter().map(|file| file.to_string_lossy().into_owned()).collect());
    }

    /// Records the sources as they are now.
    pub fn describe(&mut self, checked: &Checked, bibliography: &Bibliography) {
        self.dimensions =
            checked.plan.dimensions.iter().map(|dimension| dimension.id.clone()).collect();
        let files =
            checked.works.iter().flat_map(|work| work.files.iter().map(move |file| (file, work)));
        let sources = files.filter(|(file, _)| file.to_str().is_some()).map(|(file, work)| {
            let placed = checked.dimensions().filter(|(_, works)| works.contains(&work));
            let source = Source {
                stamp: stamp(file),
                digest: digest(file),
                number: bibliography.number(work),
                key: work.key.clone(),
                dimensions: placed.map(|(dimension, _)| dimension.id.clone()).collect(),
            };
            (file.clone(), source)
        });
        self.sources = sources.collect();
    }

    /// Takes the words of a report for the engine's: all, or those that the text `before` lacked.
    pub fn own(&mut self, report: &str, before: Option<&str>, language: Language) {
        let all = |text: &str| -> BTreeSet<_> {
            let items = marks::items(text).into_iter().map(|item| item.range);
            chapter::sentences(text, language)
                .into_iter()
                .chain(items)
                .map(|at| fingerprint(&text[at]))
                .collect()
        };
        let (now, before) = (all(report), before.map(all).unwrap_or_default());
        self.sentences = now
            .into_iter()
            .filter(|one| !before.contains(one) || self.sentences.contains(one))
            .collect();
    }

    /// Whether a sentence, a row or a reference stands as the engine wrote it.
    pub fn owns(&self, words: &str) -> bool {
        self.sentences.contains(&fingerprint(words))
    }

    pub fn changes(&self, plan: &Plan, listing: &Listing) -> Changes {
        // An empty folder is a disk that is not mounted.
        if listing.files.is_empty() {
            return Changes::default();
        }
        let named: BTreeSet<_> =
            plan.names().map(|name| resolve(&plan.base(), &name.name)).collect();
        let planned = plan.place.path().metadata().map_or(0, |facts| facts.mtime());
        let is_unseen = |file: &Path| match &self.seen {
            Some(seen) => !seen.contains(&*file.to_string_lossy()),
            None => file.metadata().is_ok_and(|facts| facts.ctime() > planned),
        };
        let is_new = |file: &&PathBuf| {
            **file != plan.destination
                && !named.contains(*file)
                && !self.sources.contains_key(*file)
                && is_unseen(file)
        };
        let (there, gone): (Vec<_>, Vec<_>) =
            self.sources.iter().partition(|(file, _)| file.is_file());
        let changed = there
            .into_iter()
            .filter(|(file, was)| stamp(file) != was.stamp && digest(file) != was.digest);
        let missing = plan::missing(plan, listing)
            .into_iter()
            .map(|(name, _)| resolve(&plan.base(), &name.name));
        let gone = gone.into_iter().map(|(file, _)| file.clone());
        // A wiki link that leads nowhere now is the same loss as its file.
        let removed: BTreeSet<_> =
            if self.sources.is_empty() { missing.collect() } else { gone.collect() };
        Changes {
            new: listing.files.iter().filter(is_new).cloned().collect(),
            changed: changed.map(|(file, _)| file.clone()).collect(),
            removed: removed.into_iter().collect(),
        }
    }

    /// Takes each removed file that a new one is a copy of out of the changes, and returns the pairs.
    pub fn follow_renames(&mut self, changes: &mut Changes) -> Vec<(PathBuf, PathBuf)> {
        let new = changes.new.iter().filter(|_| !changes.removed.is_empty());
        let mut new: BTreeMap<_, _> = new.map(|file| (digest(file), file.clone())).collect();
        let pair = |old: &PathBuf| Some((old.clone(), new.remove(&self.sources.get(old)?.digest)?));
        let pairs: Vec<_> = changes.removed.iter().filter_map(pair).collect();
        for (old, new) in &pairs {
            changes.removed.retain(|file| file != old);
            changes.new.retain(|file| file != new);
            let source = self.sources.remove(old);
            self.sources.extend(source.map(|source| (new.clone(), source)));
        }
        pairs
    }

    /// What the numbers and keys of a chapter stand for. A number goes by its own reference, which
    /// the user may have moved, and only failing that by what it was given for.
    pub fn references<'a>(&self, text: &str, works: &'a [Work]) -> BTreeMap<Id, &'a Work> {
        let mut references = BTreeMap::new();
        let known = works.iter().flat_map(|work| {
            work.files.iter().filter_map(move |file| Some((self.sources.get(file)?, work)))
        });
        references.extend(works.iter().map(|work| (Id::Key(work.key.clone()), work)));
        references.extend(known.clone().map(|(source, work)| (Id::Key(source.key.clone()), work)));
        for item in marks::items(text) {
            let (words, number) = (&text[item.start..item.range.end], item.number);
            let given = known
                .clone()
                .find(|(source, _)| source.number == Some(number))
                .map(|(_, work)| work);
            let named = marks::record_of(words, works.iter().map(|work| &work.details))
                .map(|at| &works[at]);
            let work = if self.owns(&text[item.range.clone()]) {
                given
            } else {
                named.or(given.filter(|work| is_by(words, work)))
            };
            references.extend(work.map(|work| (Id::Number(number), work)));
        }
        references
    }

    /// As [`Self::replace`], for whatever the file holds now.
    pub fn write(
        &mut self,
        change: &mut Transaction,
        place: &Place,
        path: &Path,
        bytes: &[u8],
        now: Stamp,
    ) -> Result<Option<PathBuf>> {
        let was = change.read(path)?;
        Ok(self.replace(change, place, path, was.as_deref(), bytes, now))
    }

    /// Replaces a file that the user may have edited. If they have, it returns where their copy is.
    pub fn replace(
        &mut self,
        change: &mut Transaction,
        place: &Place,
        path: &Path,
        was: Option<&[u8]>,
        bytes: &[u8],
        now: Stamp,
    ) -> Option<PathBuf> {
        let ours = self.files.insert(path.to_owned(), files::digest(bytes));
        change.replace(path, was, bytes);
        let edited = was.filter(|was| *was != bytes && Some(files::digest(was)) != ours)?;
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        let name =
            companion(path, &format!("{}-{}.{ending}", now.day(), &files::digest(edited)[..6]));
        let copy = place.folder().join("earlier").join(name.file_name()?);
        change.write(&copy, edited);
        change.log(Event::new(
            Logged::Kept,
            place.slug(),
            format!("{} as {}", path.display(), copy.display()),
        ));
        Some(copy)
    }

    /// Has a copy made when this file is next replaced, because the user's words are in it.
    pub fn disown(&mut self, path: &Path) {
        self.files.remove(path);
    }
}

impl Changes {
    /// "2 new sources and 1 removed", if there are any.
    pub fn words(&self) -> Option<String> {
        let kinds = [(&self.new, "new"), (&self.changed, "changed"), (&self.removed, "removed")];
        let kinds = kinds.iter().filter(|(files, _)| !files.is_empty());
        let counts: Vec<_> =
            kinds.map(|(files, kind)| count(files.len(), &format!("{kind} source"))).collect();
        (!counts.is_empty()).then(|| counts.join(", "))
    }
}
