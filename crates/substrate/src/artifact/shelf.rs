//! The papers of one commit, each with the reason, if any, why it is not to be used now.

use std::path::Path;

use crate::artifact::{
    self, Entry, Hold, Index, Ineligible, Paper, PaperSettings, PassedOver, Row, Snapshot, Until,
};
use crate::text::{bare_words, fold_lower};
use crate::{Error, Result, Stamp};

/// Every paper at one commit.
pub struct Shelf {
    pub(crate) snapshot: Snapshot,
    /// When a date or the end of a hold next falls due.
    pub(crate) changes_at: Option<Stamp>,
    pub(super) engine: &'static str,
    pub(super) settings: PaperSettings,
    entries: Vec<Entry>,
    problems: Vec<Problem>,
    omissions: Vec<Problem>,
    broken_holds: Option<Error>,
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
        let index = Index::default().advance(&snapshot, &settings, reader)?;
        Self::open(snapshot, index, &settings, reader, Stamp::system())
    }

    pub(crate) fn open(
        snapshot: Snapshot,
        mut index: Index,
        settings: &PaperSettings,
        engine: &'static str,
        now: Stamp,
    ) -> Result<Self> {
        let folder = settings.papers.as_str();
        if index.folder_is_link {
            let found = format!("{folder} on {} is a file, a link or a submodule", snapshot.branch);
            return Err(
                Error::attention(found).hint("set `papers` to a real folder of the repository")
            );
        }
        let dates = index.papers.iter().filter_map(|row| row.not_before).map(Stamp::from_unix);
        let ends = index.holds.iter().filter_map(|hold| match &hold.until {
            Until::Time(time) => time.parse().ok(),
            Until::Exists(_) => None,
        });
        let mut shelf = Self {
            snapshot,
            changes_at: dates.chain(ends).filter(|at| *at > now).min(),
            engine,
            settings: settings.clone(),
            entries: Vec::new(),
            problems: Vec::new(),
            omissions: Vec::new(),
            broken_holds: None,
        };
        let rows = std::mem::take(&mut index.papers).into_iter();
        shelf.entries = rows.map(|row| shelf.admit(row, now)).collect();
        shelf.pass_over(&index);
        shelf.apply_holds(&index, now);
        Ok(shelf)
    }

    /// The id of the commit that was read.
    pub fn commit(&self) -> &str {
        &self.snapshot.commit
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

    /// Failing an exact match, by its words, in any letter case or Unicode form.
    pub(super) fn as_typed(&self, slug: &str) -> Option<&Entry> {
        let words = |slug: &str| bare_words(&fold_lower(slug)).collect::<Vec<_>>().join(" ");
        let typed = Some(words(slug)).filter(|typed| !typed.is_empty());
        let is_alike = |entry: &&Entry| typed == Some(words(&entry.slug));
        self.entry(slug).or_else(|| self.entries.iter().find(is_alike))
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

    /// The paper as it is `now`. What its file has to report is noted.
    fn admit(&mut self, row: Row, now: Stamp) -> Entry {
        let Row { mut entry, not_before, odd_date, unfilled } = row;
        if let Some(why @ Ineligible::Malformed(_)) = &entry.ineligible {
            let fix = format!("correct {} and commit it", entry.path);
            self.report(&entry.slug, why.to_string(), fix);
        }
        if let Some(due) = not_before.map(Stamp::from_unix).filter(|due| *due > now) {
            entry.ineligible.get_or_insert(Ineligible::Held(format!("until {due} (its date)")));
        }
        for line in unfilled {
            let why = format!(
                "a template fills in part of the Quotable on line {line}, so it is passed over"
            );
            self.omit(&entry.slug, &why, "to use it, write its words out");
        }
        if let Some(date) = odd_date {
            let message = format!("its date `{date}` is not clear, so its commit's date is used");
            self.report(&entry.slug, message, "write it like 2026-05-06".to_owned());
        }
        entry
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
            // A slip of the keys must not lift an embargo.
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

    pub(super) fn nearest(&self, slug: &str) -> Option<&str> {
        crate::text::nearest(slug, self.entries.iter().map(|entry| entry.slug.as_str()))
    }
}
