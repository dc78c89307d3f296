//! A whole paper, read generously.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::outline::{self, Kind, Line};
use super::quotables::{self, Item};
use super::references::{self, Entry};
use super::{Fingerprint, Marker, Quotable, Reference};
use crate::text::markdown::Dialect;
use crate::text::{Date, DecodeError, FrontMatter, FrontMatterError, fold, front_matter};

/// Everything that engines read from one paper.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paper {
    pub slug: String,
    /// From the front matter, else the first H1, else the slug.
    pub title: String,
    pub subtitle: Option<String>,
    pub date: Option<Date>,
    pub authors: Vec<String>,
    pub status: Option<String>,
    pub draft: bool,
    pub front_matter: FrontMatter,
    pub quotables: Vec<Quotable>,
    pub references: Vec<Reference>,
    pub markers: Vec<Marker>,
    /// The whole file.
    pub text: String,
    /// The byte offset at which the front matter ends.
    pub body_start: usize,
}

/// Why a file cannot be read as a paper, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PaperError {
    #[error(transparent)]
    FrontMatter(#[from] FrontMatterError),
    #[error("its file name has a control character or is not UTF-8")]
    Name,
    #[error(transparent)]
    Text(#[from] DecodeError),
}

impl Paper {
    pub fn parse(slug: &str, text: &str) -> Result<Self, PaperError> {
        let (front_matter, body) = front_matter::read(text)?;
        front_matter.mended.clone().map_or(Ok(()), Err)?;
        let lines = outline::lines(text, text.len() - body.len());
        let entries = references::entries(&lines);
        let dialect = references::dialect(&lines, &entries);
        let references: Vec<_> = entries.iter().map(Entry::read).collect();
        Ok(Self {
            quotables: read_quotables(&lines, &dialect, &references),
            markers: references::markers(&lines, &entries, dialect.numbered),
            references,
            text: text.to_owned(),
            body_start: text.len() - body.len(),
            ..Self::heading(slug, front_matter, &lines)
        })
    }

    /// All that the index needs: as [`Self::parse`], without the references, markers and text.
    pub(super) fn skim(slug: &str, text: &str) -> Result<Self, PaperError> {
        let (front_matter, body) = front_matter::read(text)?;
        front_matter.mended.clone().map_or(Ok(()), Err)?;
        let lines = outline::lines(text, text.len() - body.len());
        let dialect = references::dialect(&lines, &references::entries(&lines));
        let quotables = read_quotables(&lines, &dialect, &[]);
        Ok(Self { quotables, ..Self::heading(slug, front_matter, &lines) })
    }

    fn heading(slug: &str, front_matter: FrontMatter, lines: &[Line<'_>]) -> Self {
        let says = |key, words: &[&str]| {
            let values = front_matter.list(key);
            values.iter().any(|value| words.iter().any(|word| value.eq_ignore_ascii_case(word)))
        };
        let first_heading = || {
            let line = lines.iter().find(|line| line.kind == Kind::Heading(1) && !line.quoted)?;
            let title = Dialect::default().render(&format!("# {}", line.text)).text;
            (!title.is_empty()).then_some(title)
        };
        Self {
            slug: slug.to_owned(),
            title: front_matter.text("title").or_else(first_heading).unwrap_or(slug.to_owned()),
            subtitle: front_matter.text("subtitle"),
            date: front_matter.text("date").and_then(|date| Date::parse(&date)),
            authors: [front_matter.list("authors"), front_matter.list("author")].concat(),
            status: front_matter.text("status"),
            draft: says("status", &["draft"]) || says("draft", &["true", "yes", "on"]),
            front_matter,
            quotables: Vec::new(),
            references: Vec::new(),
            markers: Vec::new(),
            text: String::new(),
            body_start: 0,
        }
    }

    /// The text after the front matter.
    pub fn body(&self) -> &str {
        self.text.get(self.body_start..).unwrap_or_default()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(self.quotables.iter().map(|quotable| quotable.text.as_str()))
    }

    pub fn reference(&self, id: &str) -> Option<&Reference> {
        self.references.iter().find(|reference| reference.id.eq_ignore_ascii_case(id))
    }

    /// Whether this is the display text of one of its Quotables, once both are folded.
    pub fn contains_quotable(&self, text: &str) -> bool {
        let text = fold(text);
        self.quotables.iter().any(|quotable| fold(&quotable.text) == text)
    }
}

fn read_quotables(
    lines: &[Line<'_>],
    dialect: &Dialect,
    references: &[Reference],
) -> Vec<Quotable> {
    // Of two with one id, the first counts.
    let by_id: HashMap<_, _> = (references.iter().rev())
        .map(|reference| (reference.id.to_ascii_lowercase(), Arc::new(reference.clone())))
        .collect();
    let find = |id: &String| by_id.get(&id.to_ascii_lowercase());
    let mut quotables = Vec::new();
    for Item { line, markdown } in quotables::items(lines) {
        let rendered = dialect.inline(&markdown);
        if !rendered.text.contains(char::is_alphanumeric) {
            continue;
        }
        let mut seen = HashSet::new();
        let cited = rendered.cited.iter().flatten().filter_map(find);
        let cited: Vec<_> = cited.filter(|reference| seen.insert(&reference.id)).cloned().collect();
        let named = |group: &Vec<String>| -> HashSet<&String> {
            group.iter().filter_map(|id| find(id)?.source.as_ref()).collect()
        };
        let in_all = rendered.cited.iter().map(named).reduce(|all, next| &all & &next);
        let backs_all = |name: &String| in_all.as_ref().is_some_and(|names| names.contains(name));
        quotables.push(Quotable {
            number: quotables.len() + 1,
            source: cited.iter().filter_map(|reference| reference.source.clone()).find(backs_all),
            text: rendered.text,
            markdown,
            line,
            references: cited,
            code: rendered.code,
        });
    }
    quotables
}
