//! A loop's folder, read: its rules, its two briefs, its journal and what follows from them.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use substrate::{Error, Result, files, quote, store};

use crate::{
    briefs::Hashes,
    candidate,
    evaluation::Evaluation,
    journal::{Fact, Journal},
    rules::{self, Rules},
    standing::{Entry, Standing, Status},
};

pub const INPUT: &str = "input.md";
pub const CRITERIA: &str = "criteria.md";
pub const PAGE: &str = "overview.html";
pub const PENDING: &str = "candidates/pending";
pub const ARCHIVE: &str = "candidates/archive";
pub const INPUT_TEMPLATE: &str = include_str!("../templates/input.md");
pub const CRITERIA_TEMPLATE: &str = include_str!("../templates/criteria.md");

pub struct Project {
    pub folder: PathBuf,
    pub rules: Rules,
    pub input: String,
    pub criteria: String,
    pub hashes: Hashes,
    pub journal: Journal,
    pub standing: Standing,
}

/// The real path of the folder that was named, or else of the nearest one with `loop.toml`.
pub fn find(named: Option<&Path>) -> Result<PathBuf> {
    let is_loop = |folder: &&Path| folder.join(rules::FILE).exists();
    let here;
    let folder = match named {
        Some(folder) => Some(folder).filter(is_loop).ok_or_else(|| {
            Error::usage(format!("{} is not a loop: it has no {}", folder.display(), rules::FILE))
                .hint(format!("check the path, or start one with `loop new {}`", quote(folder)))
        })?,
        None => {
            here = env::current_dir().map_err(|cause| Error::io("open", ".", cause))?;
            here.ancestors().find(is_loop).ok_or_else(|| {
                Error::usage(format!("there is no {} in or above {}", rules::FILE, here.display()))
                    .hint("name a loop with --project DIR, or start one with `loop new DIR`")
            })?
        }
    };
    fs::canonicalize(folder).map_err(|cause| Error::io("open", folder, cause))
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        let rules = Rules::read(folder)?;
        let input = files::read_text(&folder.join(INPUT))?.text;
        let criteria = files::read_text(&folder.join(CRITERIA))?.text;
        let journal = Journal::read(folder)?;
        let hashes = Hashes::among(&input, &criteria, journal.briefs().rev().map(|(_, seen)| seen));
        let standing = Standing::derive(&journal.records, &hashes, &rules);
        Ok(Self { folder: folder.to_owned(), rules, input, criteria, hashes, journal, standing })
    }

    pub fn name(&self) -> &str {
        &self.rules.name
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.join(relative)
    }

    /// A command for this loop, as a message suggests it.
    pub fn command(&self, words: &str) -> String {
        format!("`loop --project {} {words}`", quote(&self.folder))
    }

    /// What a model reads of `input.md`.
    pub fn brief(&self) -> String {
        without_note(&self.input, INPUT_TEMPLATE)
    }

    /// What a model reads of `criteria.md`.
    pub fn rubric(&self) -> String {
        without_note(&self.criteria, CRITERIA_TEMPLATE)
    }

    /// Says which briefs are still to be written, if any.
    pub fn unwritten(&self) -> Option<String> {
        let briefs = [(INPUT, &self.input), (CRITERIA, &self.criteria)];
        let blank = briefs.iter().filter(|(_, text)| is_unwritten(text));
        let paths: Vec<_> = blank.map(|(name, ..)| self.path(name).display().to_string()).collect();
        (!paths.is_empty()).then(|| format!("write {}", paths.join(" and ")))
    }

    pub fn selftest_passed(&self) -> bool {
        self.journal.records.iter().any(|record| matches!(record.fact, Fact::SelftestPassed))
    }

    /// The candidate that the creator may see and revise. To pick one is to allow that.
    pub fn base(&self) -> Option<&Entry> {
        let standing = &self.standing;
        let leader = standing.winner().or(standing.original());
        standing.picked().or(leader.filter(|_| self.rules.allow_mutation))
    }

    /// An entry's text, provided that it is still what its id says.
    pub fn text_of(&self, entry: &Entry) -> Result<String> {
        let path = self.path(candidate_path(entry));
        let elsewhere = [PENDING, ARCHIVE].map(|place| format!("{place}/{}.md", entry.name()));
        let found = match files::read_text_if_present(&path)? {
            None => elsewhere.iter().find_map(|place| files::read_text(&self.path(place)).ok()),
            found => found,
        };
        let refuse = |cause| {
            Error::bad_item(format!("{} {cause}", candidate_path(entry)))
                .hint("restore that file; to change a candidate, submit the new text")
        };
        let text = found.ok_or_else(|| refuse("is missing"))?.text;
        // A file that was not text is archived empty, under the id of its bytes.
        let intact = candidate::id_of(&text) == entry.id() || entry.submission.invalid.is_some();
        if intact { Ok(text) } else { Err(refuse("was edited after it was submitted")) }
    }

    pub fn evaluation_of(&self, entry: &Entry) -> Result<Evaluation> {
        let name = evaluation_path(entry.name());
        let bytes = files::read_if_present(&self.path(&name), substrate::text::TEXT_LIMIT)?;
        let bytes = bytes.ok_or_else(|| Error::bad_item(format!("{name} is missing")))?;
        store::from_json(Path::new(&name), &bytes)
    }
}

/// Where an entry's text belongs, relative to the loop.
pub fn candidate_path(entry: &Entry) -> String {
    let place = if entry.status == Status::Pending { PENDING } else { ARCHIVE };
    format!("{place}/{}.md", entry.name())
}

pub fn evaluation_path(name: &str) -> String {
    format!("evaluations/{name}.json")
}

/// Whether a brief is empty, or still its template.
pub fn is_unwritten(text: &str) -> bool {
    [INPUT_TEMPLATE, CRITERIA_TEMPLATE].into_iter().any(|template| {
        let own = without_note(text, template);
        own.is_empty() || own == without_note(template, template)
    })
}

/// Drops the template's note to the author, which many will leave in place.
fn without_note(text: &str, template: &str) -> String {
    let note = template.find("<!--").map_or(template, |start| &template[start..]).trim();
    text.replacen(note, "", 1).trim().to_owned()
}
