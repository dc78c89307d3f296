//! The papers of one commit, each with the reason, if any, why it is not to be used now.

use std::{fmt, path::Path};

use crate::artifact::{self, Fingerprint, Hold, Index, Paper, PaperSettings, Row, Snapshot, Until};
use crate::text::{Date, fold_lower};
use crate::{Error, Result, Stamp};

/// Every paper at one commit.
pub struct Shelf {
    snapshot: Snapshot,
    engine: &'static str,
    folder: String,
    entries: Vec<Entry>,
    problems: Vec<Problem>,
    broken_holds: Option<Error>,
}

/// What is known of a paper without reading it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub slug: String,
    pub title: String,
    /// Its own, else that of the commit that added it.
    pub date: Option<Date>,
    /// The git id of its content, which changes whenever the paper does.
    pub blob: String,
    pub quotables: usize,
    pub status: Option<String>,
    pub fingerprint: Fingerprint,
    pub ineligible: Option<Ineligible>,
}

/// Why a paper is not to be used. A hold comes before any other reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ineligible {
    Held(String),
    Malformed(String),
    Draft,
    NoQuotables,
}

/// Something in the repository that a person should put right, though work goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A slug.
    pub subject: String,
    pub message: String,
    pub fix: String,
}

impl Shelf {
    /// Reads the repository at `dir` as it is, with no fetch and no cache. `reader` is the name
    /// whose holds apply.
    pub fn read(dir: &Path, settings: &PaperSettings, reader: &'static str) -> Result<Self> {
        let settings = settings.clone().checked()?;
        let snapshot = Snapshot::local(dir, &settings)?;
        Self::open(snapshot, &settings, reader, Stamp::system(), None, |_| {})
    }

    /// `cached` is the index that an earlier run gave to `save`.
    pub(crate) fn open(
        snapshot: Snapshot,
        settings: &PaperSettings,
        engine: &'static str,
        now: Stamp,
        cached: Option<Vec<u8>>,
        save: impl FnOnce(&[u8]),
    ) -> Result<Self> {
        let folder = settings.papers.as_str();
        let cached = cached.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut index: Index = cached.unwrap_or_default();
        if !index.is_current(&snapshot.commit, folder) {
            index = index.advance(&snapshot, &snapshot.commit, folder, engine)?;
            save(&serde_json::to_vec(&index).unwrap_or_default());
        }
        if index.folder_is_link {
            let found = format!("{folder} on {} is a file, a link or a submodule", snapshot.branch);
            return Err(
                Error::attention(found).hint("set `papers` to a real folder of the repository")
            );
        }
        let mut shelf = Self {
            snapshot,
            engine,
            folder: folder.to_owned(),
            entries: Vec::with_capacity(index.papers.len()),
            problems: Vec::new(),
            broken_holds: None,
        };
        std::mem::take(&mut index.papers).into_iter().for_each(|row| shelf.add(row));
        shelf.apply_holds(&index, now);
        Ok(shelf)
    }

    pub fn commit(&self) -> &str {
        &self.snapshot.commit
    }

    pub fn short_commit(&self) -> &str {
        self.commit().get(..7).unwrap_or(self.commit())
    }

    /// "content/whitepapers on origin/main at 3f2a1c9".
    pub fn place(&self) -> String {
        let folder = if self.folder.is_empty() { "the top folder" } else { &self.folder };
        format!("{folder} on {} at {}", self.snapshot.branch, self.short_commit())
    }

    /// Every paper, by slug.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn eligible(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.ineligible.is_none())
    }

    pub fn entry(&self, slug: &str) -> Option<&Entry> {
        let found = self.entries.binary_search_by(|entry| entry.slug.as_str().cmp(slug));
        self.entries.get(found.ok()?)
    }

    /// The paper that a person named, by its slug or file name.
    pub fn require(&self, slug: &str) -> Result<&Entry> {
        let stem = slug.rsplit('/').next().and_then(|name| name.strip_suffix(".md"));
        self.as_typed(slug).or_else(|| self.as_typed(stem?)).ok_or_else(|| {
            let list = format!("`{} papers` lists those that are committed there", self.engine);
            Error::usage(format!("there is no paper `{slug}` in {}", self.place())).hint(match self
                .nearest(slug)
            {
                Some(nearest) => format!("did you mean `{nearest}`? {list}"),
                None => list,
            })
        })
    }

    /// Failing an exact match, in another letter case or Unicode form.
    fn as_typed(&self, slug: &str) -> Option<&Entry> {
        self.entry(slug).or_else(|| {
            let folded = fold_lower(slug);
            self.entries.iter().find(|entry| fold_lower(&entry.slug) == folded)
        })
    }

    /// Where the paper of a stored record is now: under the same slug, else under its new one.
    pub fn find(&self, slug: &str, fingerprint: &Fingerprint) -> Option<&Entry> {
        self.entry(slug).or_else(|| self.entries.iter().find(|entry| entry.is(slug, fingerprint)))
    }

    /// Reads a paper in full. A malformed one is a bad item.
    pub fn load(&self, entry: &Entry) -> Result<Paper> {
        let paper = artifact::load(&self.snapshot, &entry.slug, &entry.blob)?.map_err(|why| {
            let message = format!("cannot read {}: {why}", self.path(&entry.slug));
            Error::bad_item(message).hint("correct the paper and commit it").about(&entry.slug)
        })?;
        Ok(Paper { date: entry.date, ..paper })
    }

    /// Malformed papers, dates that cannot be read, and holds on papers that do not exist.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    /// Why the holds cannot be trusted, in which case every paper is held.
    pub fn broken_holds(&self) -> Option<Error> {
        self.broken_holds.clone()
    }

    fn add(&mut self, Row { slug, blob, added, summary }: Row) {
        let ineligible = match summary.malformed {
            Some(why) => {
                let fix = format!("correct {} and commit it", self.path(&slug));
                self.report(&slug, format!("malformed: {why}"), fix);
                Some(Ineligible::Malformed(why))
            }
            None if summary.draft => Some(Ineligible::Draft),
            None => (summary.quotables == 0).then_some(Ineligible::NoQuotables),
        };
        if let Some(date) = summary.odd_date {
            let message = format!("its date `{date}` is not clear, so its commit's date is used");
            self.report(&slug, message, "write it like 2026-05-06".to_owned());
        }
        self.entries.push(Entry {
            title: if summary.title.is_empty() { slug.clone() } else { summary.title },
            date: summary.date.or(added),
            slug,
            blob,
            quotables: summary.quotables,
            status: summary.status,
            fingerprint: summary.fingerprint,
            ineligible,
        });
    }

    fn apply_holds(&mut self, index: &Index, now: Stamp) {
        let file = Index::holds_path(self.engine);
        if let Some(why) = &index.broken_holds {
            let error =
                Error::attention(format!("every paper is held, because {file} is broken: {why}"));
            self.broken_holds = Some(error.hint("correct it and commit it"));
            self.hold(|_| true, &format!("until {file} is corrected"));
            return;
        }
        for Hold { slug, until, adr } in &index.holds {
            let until = match until {
                Until::Time(time) if time.parse().is_ok_and(|end: Stamp| end <= now) => continue,
                Until::Exists(path) if index.present.contains(path) => continue,
                Until::Time(time) => format!("until {time}"),
                Until::Exists(path) => format!("until {path} is committed"),
            };
            // A slip of the shift key must not lift an embargo.
            let slug = &self.as_typed(slug).map_or(slug, |entry| &entry.slug).clone();
            let here = self.entry(slug).map(|entry| &entry.fingerprint);
            let known = here.or(index.departed.get(slug)).cloned().unwrap_or_default();
            let held = self
                .hold(|entry| slug == "*" || entry.is(slug, &known), &format!("{until} ({adr})"));
            if held == 0 && slug != "*" {
                let meant =
                    self.nearest(slug).map(|nearest| format!("; did you mean `{nearest}`?"));
                let fix = format!("correct or remove it in {file}{}", meant.unwrap_or_default());
                self.report(slug, "a hold names this paper, which does not exist".to_owned(), fix);
            }
        }
    }

    /// Holds the papers that `applies` to, and counts them.
    fn hold(&mut self, applies: impl Fn(&Entry) -> bool, reason: &str) -> usize {
        let held = self.entries.iter_mut().filter(|entry| applies(entry));
        held.map(|entry| entry.ineligible = Some(Ineligible::Held(reason.to_owned()))).count()
    }

    fn report(&mut self, slug: &str, message: String, fix: String) {
        self.problems.push(Problem { subject: slug.to_owned(), message, fix });
    }

    fn path(&self, slug: &str) -> String {
        Index::paper_path(&self.folder, slug)
    }

    fn nearest(&self, slug: &str) -> Option<&str> {
        crate::text::nearest(slug, self.entries.iter().map(|entry| entry.slug.as_str()))
    }
}

impl Entry {
    /// Whether this is the paper of a stored record: it has that slug, or is a rename or a copy.
    pub fn is(&self, slug: &str, fingerprint: &Fingerprint) -> bool {
        self.slug == slug || self.fingerprint.same_paper(fingerprint)
    }
}

impl fmt::Display for Ineligible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Held(until) => write!(f, "held {until}"),
            Self::Malformed(why) => write!(f, "malformed: {why}"),
            Self::Draft => f.write_str("draft"),
            Self::NoQuotables => f.write_str("no Quotables"),
        }
    }
}

/// The message and the next step, without the subject.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. Next: {}", self.message, self.fix)
    }
}
