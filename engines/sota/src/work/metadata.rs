//! What is known about a work. A value is here only if a file states it.

use serde::{Deserialize, Serialize};
use substrate::pattern;

use super::person::Person;
use crate::text::{plain, words};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    pub title: Option<String>,
    pub authors: Vec<Person>,
    /// The authors were read from a layout that may hold more of them, or other words.
    pub authors_unsure: bool,
    pub year: Option<u16>,
    pub venue: Option<String>,
    pub pages: Option<String>,
    pub url: Option<String>,
    pub doi: Option<String>,
    pub arxiv: Option<String>,
    pub status: Option<String>,
    /// The user's own BibTeX entry for it.
    pub entry: Option<OwnEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnEntry {
    pub key: String,
    pub kind: String,
    /// The fields that [`Metadata`] has no place for, as BibTeX.
    pub other_fields: Vec<(String, String)>,
}

impl Metadata {
    /// Keeps every value that this has, and takes the rest from `other`.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        let is_better = !other.authors.is_empty() && self.authors_unsure && !other.authors_unsure;
        let (authors, authors_unsure) = if self.authors.is_empty() || is_better {
            (other.authors, other.authors_unsure)
        } else {
            (self.authors, self.authors_unsure)
        };
        Self {
            authors,
            authors_unsure,
            title: self.title.or(other.title),
            year: self.year.or(other.year),
            venue: self.venue.or(other.venue),
            pages: self.pages.or(other.pages),
            url: self.url.or(other.url),
            doi: self.doi.or(other.doi),
            arxiv: self.arxiv.or(other.arxiv),
            status: self.status.or(other.status),
            entry: self.entry.or(other.entry),
        }
    }

    /// The BibTeX fields that a reference needs and this lacks.
    pub fn gaps(&self) -> Vec<&'static str> {
        let fields = [
            ("title", self.title.is_none()),
            ("author", self.authors.is_empty() || self.authors_unsure),
            ("year", self.year.is_none()),
        ];
        fields.into_iter().filter(|(_, lacking)| *lacking).map(|(field, _)| field).collect()
    }

    pub fn is_preprint(&self) -> bool {
        let server = pattern!(r"(?i)preprint|arxiv|biorxiv|medrxiv|ssrn|10\.48550/");
        let is_server = |text: &Option<String>| text.as_deref().map(|text| server.is_match(text));
        let published = [&self.doi, &self.venue].into_iter().any(|f| is_server(f) == Some(false));
        let fields = [&self.doi, &self.venue, &self.url, &self.status];
        !published
            && (self.arxiv.is_some() || fields.into_iter().any(|f| is_server(f) == Some(true)))
    }

    /// The words of the title, for comparing.
    pub fn title_words(&self) -> Vec<String> {
        words(&plain(self.title.as_deref().unwrap_or_default())).map(str::to_owned).collect()
    }

    pub fn has_doi_of(&self, other: &Self) -> bool {
        self.doi.as_ref().zip(other.doi.as_ref()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    }
}

/// The year of a date in any common form.
pub fn year_in(date: &str) -> Option<u16> {
    let year = pattern!(r"(?:^|\D)(1[5-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?:\D|$)");
    year.captures(date)?[1].parse().ok()
}

pub fn doi_in(text: &str) -> Option<String> {
    let doi = pattern!(r#"\b10\.\d{4,9}/[^\s"<>{}\\]+"#).find(text)?;
    Some(doi.as_str().trim_end_matches(['.', ',', ';']).to_owned())
}

/// Only a web address without a password may reach a bibliography.
pub fn web_address(text: &str) -> Option<String> {
    let address = text.trim().trim_matches(['<', '>']);
    let url = substrate::net::parse_url(address).ok()?;
    let unsafe_in_bibtex = [('{', "%7B"), ('}', "%7D"), ('\\', "%5C")];
    Some(unsafe_in_bibtex.iter().fold(url.to_string(), |url, (c, code)| url.replace(*c, code)))
}
