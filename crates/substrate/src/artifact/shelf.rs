//! The papers of one commit, each with the reason, if any, why it is not to be used now.

use std::{fmt, path::Path};

use super::folder::slug_in;
use crate::artifact::{
    self, Fingerprint, Hold, Index, Paper, PaperSettings, PassedOver, Row, Snapshot, Until,
};
use crate::text::{Date, fold_lower};
use crate::{Error, Result, Stamp};

/// Every paper at one commit.
pub struct Shelf {
    snapshot: Snapshot,
    engine: &'static str,
    settings: PaperSettings,
    entries: Vec<Entry>,
    problems: Vec<Problem>,
    omissions: Vec<Problem>,
    broken_holds: Option<Error>,
}

/// What is known of a paper without reading it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name in the papers folder.
    pub slug: String,
    /// Its file, from the repository's top.
    pub path: String,
    /// The name of its page on the site: the front matter's `slug`, else its own.
    pub page: String,
    /// From the front matter, else the first H1, else the slug.
    pub title: String,
    /// Its own, else that of the commit that added it.
    pub date: Option<Date>,
    /// The git id of its content, which changes whenever the paper does.
    pub blob: String,
    /// How many it has.
    pub quotables: usize,
    /// From the front matter, as typed.
    pub status: Option<String>,
    /// What recognises it under another name.
    pub fingerprint: Fingerprint,
    /// Why it is not to be used now.
    pub ineligible: Option<Ineligible>,
}

/// Why a paper is not to be used. A hold comes before any other reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ineligible {
    /// By a hold or by its date, "until …".
    Held(String),
    /// With the cause.
    Malformed(String),
    /// Its front matter says that it is a draft, or not published.
    Draft,
    /// Its front matter says so.
    Retracted,
    /// It offers nothing to quote.
    NoQuotables,
}

/// Something in the repository that a person should put right, though work goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A slug, or the names of files.
    pub subject: String,
    /// What is the matter.
    pub message: String,
    /// What to do; empty if nothing need be.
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
        if !index.is_current(&snapshot.commit, settings) {
            index = index.advance(&*snapshot.git, &snapshot.commit, settings, engine)?;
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
            settings: settings.clone(),
            entries: Vec::with_capacity(index.papers.len()),
            problems: Vec::new(),
            omissions: Vec::new(),
            broken_holds: None,
        };
        std::mem::take(&mut index.papers).into_iter().for_each(|row| shelf.add(row, now));
        shelf.pass_over(&index);
        shelf.apply_holds(&index, now);
        Ok(shelf)
    }

    /// The id of the commit that was read.
    pub fn commit(&self) -> &str {
        &self.snapshot.commit
    }

    /// Its first seven digits.
    pub fn short_commit(&self) -> &str {
        self.commit().get(..7).unwrap_or(self.commit())
    }

    /// "content/whitepapers on origin/main at 3f2a1c9".
    pub fn place(&self) -> String {
        let folder = &self.settings.papers;
        let folder = if folder.is_empty() { "the top folder" } else { folder };
        format!("{folder} on {} at {}", self.snapshot.branch, self.short_commit())
    }

    /// Every paper, by slug.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The papers that may be used now.
    pub fn eligible(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.ineligible.is_none())
    }

    /// The paper with exactly this slug.
    pub fn entry(&self, slug: &str) -> Option<&Entry> {
        let found = self.entries.binary_search_by(|entry| entry.slug.as_str().cmp(slug));
        self.entries.get(found.ok()?)
    }

    /// The paper that a person named, by its slug or file name.
    pub fn require(&self, slug: &str) -> Result<&Entry> {
        self.as_typed(slug).or_else(|| self.as_typed(slug_in(slug)?)).ok_or_else(|| {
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
        let all_forms = self.settings.all_paper_forms;
        let paper = artifact::load(&*self.snapshot.git, &entry.slug, &entry.blob, all_forms)?;
        let paper = paper.map_err(|why| {
            let message = format!("cannot read {}: {why}", entry.path);
            Error::bad_item(message).hint("correct the paper and commit it").about(&entry.slug)
        })?;
        Ok(Paper { date: entry.date, ..paper })
    }

    /// Malformed papers, dates that cannot be read, and holds on papers that do not exist.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }

    /// The files and Quotables that are passed over, which may well be meant and so is no fault.
    pub fn omissions(&self) -> &[Problem] {
        &self.omissions
    }

    /// Why the holds cannot be trusted, in which case every paper is held.
    pub fn broken_holds(&self) -> Option<Error> {
        self.broken_holds.clone()
    }

    fn add(&mut self, Row { slug, path, blob, added, summary }: Row, now: Stamp) {
        let due = summary.not_before.map(Stamp::from_unix).filter(|due| *due > now);
        let ineligible = match summary.malformed {
            Some(why) => {
                let fix = format!("correct {path} and commit it");
                self.report(&slug, format!("malformed: {why}"), fix);
                Some(Ineligible::Malformed(why))
            }
            None if summary.retracted => Some(Ineligible::Retracted),
            None if summary.draft => Some(Ineligible::Draft),
            None if summary.quotables == 0 => Some(Ineligible::NoQuotables),
            None => due.map(|due| Ineligible::Held(format!("until {due} (its date)"))),
        };
        for line in summary.unfilled {
            let why = format!(
                "a template fills in part of the Quotable on line {line}, so it is passed over"
            );
            self.omit(&slug, &why, "to use it, write its words out");
        }
        if let Some(date) = summary.odd_date {
            let message = format!("its date `{date}` is not clear, so its commit's date is used");
            self.report(&slug, message, "write it like 2026-05-06".to_owned());
        }
        self.entries.push(Entry {
            title: if summary.title.is_empty() { slug.clone() } else { summary.title },
            date: summary.date.or(added),
            page: if summary.page.is_empty() { slug.clone() } else { summary.page },
            path,
            slug,
            blob,
            quotables: summary.quotables,
            status: summary.status,
            fingerprint: summary.fingerprint,
            ineligible,
        });
    }

    fn pass_over(&mut self, index: &Index) {
        for (kind, why, fix) in [
            (
                PassedOver::OtherForm,
                "only SLUG.md counts",
                "to read it, set `all_paper_forms = true` in config.toml",
            ),
            (PassedOver::Shadowed, "another file has its slug", "rename one of the two"),
            (PassedOver::NoPaper, "not a paper", ""),
        ] {
            let names = index.passed_over.iter().filter(|(_, other)| **other == kind);
            let names: Vec<_> = names.map(|(name, _)| name.as_str()).collect();
            if !names.is_empty() {
                self.omit(&names.join(", "), &format!("passed over: {why}"), fix);
            }
        }
    }

    fn omit(&mut self, subject: &str, message: &str, fix: &str) {
        let subject = subject.replace(char::is_control, "?");
        self.omissions.push(Problem { subject, message: message.into(), fix: fix.into() });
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
            Self::Retracted => f.write_str("retracted"),
            Self::NoQuotables => f.write_str("no Quotables"),
        }
    }
}

/// The message and the next step, without the subject.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let next = if self.fix.is_empty() { "" } else { ". Next: " };
        write!(f, "{}{next}{}", self.message, self.fix)
    }
}
