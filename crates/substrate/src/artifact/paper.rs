//! A whole paper, read generously.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

#[cfg(feature = "engine")]
use super::attribution::{credit, short_name};
use super::outline::{self, Kind, Line};
use super::quotables::{self, Item};
use super::{Fingerprint, Quotable, Reference, identity, references};
use crate::text::prose::{self, Block, Options, Style};
use crate::text::{
    Date, DecodeError, FrontMatter, FrontMatterError, bare_words, display_text, front_matter, is_in,
};

/// Everything that engines read from one paper.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paper {
    /// Its name in the papers folder.
    pub slug: String,
    /// From the front matter, else the first H1, else the slug.
    pub title: String,
    /// From the front matter.
    pub subtitle: Option<String>,
    /// Its own; once loaded from a shelf, else that of the commit that added it.
    pub date: Option<Date>,
    /// From the front matter.
    pub authors: Vec<String>,
    /// From the front matter, as typed.
    pub status: Option<String>,
    /// Its front matter says that it is a draft, unpublished or retracted.
    pub draft: bool,
    /// Empty if it has none.
    pub front_matter: FrontMatter,
    /// In order.
    pub quotables: Vec<Quotable>,
    /// The lines of the Quotables that are left out, because a template completes them.
    pub unfilled: Vec<usize>,
    /// In order.
    pub references: Vec<Reference>,
    /// In order.
    #[cfg(feature = "engine")]
    pub markers: Vec<super::Marker>,
    /// The whole file.
    pub text: String,
    /// The byte offset at which the front matter ends.
    pub body_start: usize,
    pub(crate) fingerprint: Fingerprint,
}

/// Why a file cannot be read as a paper, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PaperError {
    /// Its front matter is broken.
    #[error(transparent)]
    FrontMatter(#[from] FrontMatterError),
    /// Its name cannot be a slug.
    #[error("its file name has a control character or is not UTF-8")]
    Name,
    /// It is not text.
    #[error(transparent)]
    Text(#[from] DecodeError),
}

impl Paper {
    /// Reads a whole file.
    pub fn parse(slug: &str, text: &str) -> Result<Self, PaperError> {
        Ok(Self { text: text.to_owned(), ..Self::read(slug, text, true)? })
    }

    /// All that the index needs: as [`Self::parse`], without the references, markers and text.
    pub(super) fn skim(slug: &str, text: &str) -> Result<Self, PaperError> {
        Self::read(slug, text, false)
    }

    fn read(slug: &str, text: &str, with_references: bool) -> Result<Self, PaperError> {
        let (front_matter, body) = front_matter::read(text)?;
        let body_start = text.len() - body.len();
        let masked = outline::masked(text, body_start);
        let lines = outline::lines(&masked, body_start, text);
        let identities = match &masked {
            Cow::Borrowed(_) => identities(&lines),
            Cow::Owned(_) => identities(&outline::lines(text, body_start, text)),
        };
        let entries = references::entries(&lines);
        let options = references::dialect(&lines, &entries);
        #[cfg(not(feature = "engine"))]
        let short_name = |_: &str, _: Option<&str>| None;
        let read = entries.iter().filter(|_| with_references);
        let references: Vec<_> = read.map(|it| it.read(short_name)).collect();
        let (quotables, unfilled) = read_quotables(&lines, &options, &references);
        let first_heading = || {
            let line = lines.iter().find(|line| line.kind == Kind::Heading(1) && !line.quoted)?;
            Some(display_text(&format!("# {}", line.text))).filter(|title| !title.is_empty())
        };
        Ok(Self {
            slug: slug.to_owned(),
            title: front_matter.text("title").or_else(first_heading).unwrap_or(slug.to_owned()),
            subtitle: front_matter.text("subtitle"),
            date: front_matter.text("date").and_then(|date| Date::parse(&date)),
            authors: [front_matter.list("authors"), front_matter.list("author")].concat(),
            status: front_matter.text("status"),
            draft: is_draft(&front_matter) || is_retracted(&front_matter),
            front_matter,
            quotables,
            unfilled,
            references,
            #[cfg(feature = "engine")]
            markers: super::markers::markers(
                if with_references { &lines } else { &[] },
                &entries,
                options.numbered,
            ),
            text: String::new(),
            body_start,
            fingerprint: Fingerprint::of(identities.iter().map(String::as_str)),
        })
    }

    /// The name of its page on the site: the front matter's `slug`, else its own.
    pub fn page(&self) -> String {
        let stated = self.front_matter.text("slug").map(|slug| slug.trim_matches('/').to_owned());
        stated.filter(|slug| !slug.is_empty()).unwrap_or_else(|| self.slug.clone())
    }

    /// Whether its front matter says so.
    pub fn is_retracted(&self) -> bool {
        is_retracted(&self.front_matter)
    }

    /// The Unix time of the latest of its dates, before which a site does not build its page.
    pub(super) fn not_before(&self) -> Option<i64> {
        let keys = ["date", "publishDate", "publish_date", "pubDate", "published"];
        let dates = keys.into_iter().filter_map(|key| self.front_matter.text(key));
        dates.filter_map(|date| Date::instant(&date).or(Date::find(&date).map(Date::unix))).max()
    }

    /// The text after the front matter, comments and all.
    pub fn body(&self) -> &str {
        self.text.get(self.body_start..).unwrap_or_default()
    }

    /// What recognises it under another name.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint.clone()
    }
}

fn is_draft(keys: &FrontMatter) -> bool {
    says(keys, "status", "draft")
        || says(keys, "draft", "true yes on")
        || ["published", "publish"].into_iter().any(|key| says(keys, key, "false no off"))
}

/// The status may go on, as in "Retracted, see the notice".
fn is_retracted(keys: &FrontMatter) -> bool {
    let opens = |status: &String| bare_words(status).next().map(str::to_lowercase);
    keys.list("status").iter().filter_map(opens).any(|word| is_in("retracted withdrawn", &word))
        || says(keys, "retracted", "true yes on")
}

fn says(keys: &FrontMatter, key: &str, words: &str) -> bool {
    keys.list(key).iter().any(|value| is_in(words, &value.to_lowercase()))
}

/// The identity of each item. Comments count, since they did in what is stored.
fn identities(lines: &[Line<'_>]) -> Vec<String> {
    let Options { numbered, labels, .. } = references::dialect(lines, &references::entries(lines));
    let known = |item: Item| identity::of(&item.markdown, numbered, &labels);
    quotables::items(lines).into_iter().filter_map(known).collect()
}

/// The Quotables, and the lines of those that are left out because a template completes them.
fn read_quotables(
    lines: &[Line<'_>],
    options: &Options,
    references: &[Reference],
) -> (Vec<Quotable>, Vec<usize>) {
    // Of two with one id, the first counts.
    let by_id: HashMap<_, _> = (references.iter().rev())
        .map(|reference| (reference.id.to_ascii_lowercase(), Arc::new(reference.clone())))
        .collect();
    let (mut quotables, mut unfilled) = (Vec::new(), Vec::new());
    for item in quotables::items(lines) {
        let (line, markdown) = (item.line, outline::unmasked(&item.markdown));
        let Block { text, spans, markers, .. } = Block::inline(&markdown, options);
        let has = |style: Style| spans.iter().any(|span| span.style == style);
        if !text.contains(char::is_alphanumeric) {
            continue;
        } else if has(Style::Gap) {
            unfilled.push(line);
            continue;
        }
        let find = |marker: &prose::Marker| by_id.get(&marker.id.to_ascii_lowercase()).cloned();
        let mut seen = HashSet::new();
        quotables.push(Quotable {
            number: quotables.len() + 1,
            references: markers
                .iter()
                .filter_map(find)
                .filter(|it| seen.insert(it.id.clone()))
                .collect(),
            #[cfg(feature = "engine")]
            credit: credit(&text, &markers, find, item.signed.as_deref()),
            code: has(Style::Code),
            text,
            markdown,
            line,
        });
    }
    (quotables, unfilled)
}
