//! The plan: a topic, a corpus and the dimensions, kept in a file that the user may edit.

mod angles;
mod check;
pub mod file;
pub mod planner;
pub mod show;
mod themes;
mod vocabulary;
mod yaml;

use std::{
    ops::{Range, RangeInclusive},
    path::{Path, PathBuf},
};

use crate::{paths::relative, text::kebab, work::Work};

pub use check::Checked;
pub use themes::propose as from_themes;

pub const DIMENSIONS: RangeInclusive<usize> = 4..=7;
pub const WORKS: RangeInclusive<usize> = 3..=50;
const SUFFIX: &str = ".plan.md";

#[derive(Debug, Clone)]
pub struct Plan {
    pub place: Place,
    pub topic: String,
    pub language: String,
    pub corpus_dirs: Vec<PathBuf>,
    pub pages: Vec<Listed>,
    pub dimensions: Vec<Dimension>,
    pub destination: PathBuf,
}

#[derive(Debug, Clone, Default)]
pub struct Dimension {
    pub id: String,
    pub name: String,
    pub axis: String,
    pub why: String,
    /// What to search the sources for, in their own language.
    pub terms: Vec<String>,
    pub sources: Vec<Listed>,
    /// Its lines in the plan file, from 1; empty if it is not from one.
    pub lines: Range<usize>,
}

/// A file of the corpus as the plan names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub name: String,
    pub line: usize,
}

/// The path of a plan file, from which those of its companions follow.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(PathBuf);

impl Place {
    pub fn new(folder: &Path, slug: &str) -> Self {
        Self(folder.join(format!("sota-{slug}{SUFFIX}")))
    }

    pub fn of(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        (name.starts_with("sota-") && name.ends_with(SUFFIX)).then_some(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn folder(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    pub fn slug(&self) -> &str {
        let name = self.0.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        name.strip_prefix("sota-").and_then(|name| name.strip_suffix(SUFFIX)).unwrap_or(name)
    }

    pub fn beside(&self, extension: &str) -> PathBuf {
        self.folder().join(format!("sota-{}.{extension}", self.slug()))
    }

    /// `.sota-cache` stands beside a folder named `sota`, and inside any other.
    pub fn cache(&self) -> PathBuf {
        let folder = self.folder();
        let parent = folder.parent().filter(|_| folder.ends_with("sota"));
        parent.unwrap_or(folder).join(".sota-cache").join(self.slug())
    }
}

impl Plan {
    /// The folder that the names of sources start from: the one that holds all of the corpus.
    pub fn base(&self) -> PathBuf {
        let first = self.corpus_dirs.first().map_or(Path::new("/"), PathBuf::as_path);
        let holds_all = |dir: &&Path| self.corpus_dirs.iter().all(|other| other.starts_with(dir));
        first.ancestors().find(holds_all).unwrap_or(first).to_owned()
    }

    pub fn listed(&self, file: &Path) -> Listed {
        Listed { name: relative(file, &self.base()).display().to_string(), line: 0 }
    }

    pub fn source(&self, work: &Work) -> Option<Listed> {
        work.files.first().map(|file| self.listed(file))
    }

    /// Replaces the dimensions, numbering them from D1.
    pub fn set_dimensions(&mut self, dimensions: Vec<Dimension>) {
        let numbered = (1..).zip(dimensions).map(|(n, d)| Dimension { id: format!("D{n}"), ..d });
        self.dimensions = numbered.collect();
    }
}

impl Dimension {
    pub fn query(&self) -> String {
        format!("{} {} {}", self.name, self.axis, self.terms.join(" "))
    }

    pub fn file_name(&self) -> String {
        format!("dimension-{}-{}.md", self.id, kebab(&self.name))
    }
}

pub fn is_language_code(code: &str) -> bool {
    substrate::pattern!(r"^[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})?$").is_match(code)
}
