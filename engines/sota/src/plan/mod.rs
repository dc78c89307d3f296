//! The plan: a topic, a corpus and the dimensions, kept in a file that the user may edit.

mod angles;
mod check;
pub mod file;
pub mod lacking;
pub mod planner;
pub mod show;
mod themes;
mod vocabulary;

use std::{
    ops::{Range, RangeInclusive},
    path::{Path, PathBuf},
};

use substrate::{files, text::Language};

use crate::{
    corpus::{Location, search},
    paths::relative,
    text::kebab,
    wording,
    work::Work,
};

pub use check::{Checked, missing};
pub use themes::propose as from_themes;

pub const DIMENSIONS: RangeInclusive<usize> = 4..=7;
pub const WORKS: RangeInclusive<usize> = search::FEWEST..=50;
/// The lengths of a chapter that may be asked for.
pub const WORDS: RangeInclusive<usize> = 1_000..=20_000;
const SUFFIX: &str = ".plan.md";

#[derive(Debug, Clone)]
pub struct Plan {
    pub place: Place,
    pub topic: String,
    /// What the chapter is to answer.
    pub question: Option<String>,
    /// The length of its prose.
    pub words: Option<usize>,
    pub language: String,
    pub corpus_dirs: Vec<PathBuf>,
    /// The bibliographies that the user has named.
    pub bibs: Vec<PathBuf>,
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

    /// Its file in a folder of the state. Two folders may each have a plan with the same slug.
    pub fn stored(&self, kind: &str) -> PathBuf {
        let folder = files::digest(self.folder().as_os_str().as_encoded_bytes());
        format!("{kind}/{}-{}.json", self.slug(), &folder[..8]).into()
    }

    /// `.sota-cache` stands beside a folder named `sota`, and inside any other.
    pub fn cache(&self) -> PathBuf {
        let folder = self.folder();
        let parent = folder.parent().filter(|_| folder.ends_with("sota"));
        parent.unwrap_or(folder).join(".sota-cache").join(self.slug())
    }
}

impl Plan {
    pub fn location(&self) -> Location<'_> {
        Location { roots: &self.corpus_dirs, bibs: &self.bibs, out: self.place.folder() }
    }

    /// The topic for a model, with the question if there is one.
    pub fn subject(&self) -> String {
        match &self.question {
            Some(question) => format!(
                "{}\n\nThe chapter serves this research question, so dwell on what bears on it: {question}",
                self.topic
            ),
            None => self.topic.clone(),
        }
    }

    /// The words that a section aims at. The introduction and the closing section take about as
    /// many together as one more.
    pub fn section_words(&self) -> RangeInclusive<usize> {
        let sections = self.dimensions.len().max(*DIMENSIONS.start()) + 1;
        let Some(each) = self.words.map(|words| words / sections) else { return 400..=700 };
        each * 85 / 1_000 * 10..=each * 115 / 1_000 * 10
    }

    /// The language whose rules split the report's sentences.
    pub fn grammar(&self) -> Language {
        wording::language(&self.language).unwrap_or_default()
    }

    /// Every name of a source, with repeats.
    pub fn names(&self) -> impl Iterator<Item = &Listed> {
        self.pages.iter().chain(self.dimensions.iter().flat_map(|dimension| &dimension.sources))
    }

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

    /// What a passage on it may say word for word: its terms, its name and the poles of its axis.
    pub fn phrases(&self) -> impl Iterator<Item = &str> {
        let poles = self.axis.split("vs.").flat_map(|part| part.split([':', '?', ',']));
        self.terms.iter().map(String::as_str).chain([&*self.name]).chain(poles)
    }

    pub fn file_name(&self) -> String {
        match self.id.starts_with('D') {
            true => format!("dimension-{}-{}.md", self.id, kebab(&self.name)),
            false => format!("{}.md", self.id),
        }
    }
}

pub fn is_language_code(code: &str) -> bool {
    let (language, region) = code.split_once(['-', '_']).unwrap_or((code, "XX"));
    (2..=3).contains(&language.len())
        && language.chars().all(|c| c.is_ascii_alphabetic())
        && (2..=8).contains(&region.len())
        && region.chars().all(|c| c.is_ascii_alphanumeric())
}

/// "400–700".
pub fn span(words: &RangeInclusive<usize>) -> String {
    format!("{}–{}", words.start(), words.end())
}
