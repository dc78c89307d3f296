//! What is known about a document. A value is here only if a file states it.

use serde::{Deserialize, Serialize};

use super::person::Person;
use crate::{
    pattern,
    system::net,
    text::{Date, bare_words, unaccented},
};

/// Who wrote a document, and where and when it appeared.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    /// As plain text.
    pub title: Option<String>,
    /// The title has characters that a broken font put there.
    pub title_unsure: bool,
    /// In their order.
    pub authors: Vec<Person>,
    /// The authors were read from a layout that may hold more of them, or other words.
    pub authors_unsure: bool,
    /// The people in `authors` edited it.
    pub is_edited: bool,
    /// Of publication.
    pub date: Option<Date>,
    /// The journal or proceedings.
    pub venue: Option<String>,
    /// The house or site.
    pub publisher: Option<String>,
    /// Such as `3–9`.
    pub pages: Option<String>,
    /// A web address that may be cited.
    pub url: Option<String>,
    /// Without `https://doi.org/`.
    pub doi: Option<String>,
    /// The identifier, without its version.
    pub arxiv: Option<String>,
    /// Such as "Draft".
    pub status: Option<String>,
    /// The user's own entry for it.
    pub entry: Option<Entry>,
}

/// An entry of a bibliography, as BibTeX that needs no other entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// What the user cites it by.
    pub key: String,
    /// Such as `article`.
    pub kind: String,
    /// Names in lower case, and values as they were typed, LaTeX and all.
    pub fields: Vec<(String, String)>,
}

impl Details {
    /// The authors, or none if there is room for doubt.
    pub fn sure_authors(&self) -> &[Person] {
        if self.authors_unsure { &[] } else { &self.authors }
    }

    /// The year of its date.
    pub fn year(&self) -> Option<u16> {
        self.date.map(|date| date.year)
    }

    /// Keeps every value that this is sure of, and takes the rest from `other`.
    #[must_use]
    pub fn or(mut self, other: Self) -> Self {
        if self.authors.is_empty() || (self.authors_unsure && !other.sure_authors().is_empty()) {
            (self.authors, self.authors_unsure) = (other.authors, other.authors_unsure);
            self.is_edited = other.is_edited;
        }
        if self.title.is_none()
            || (self.title_unsure && other.title.is_some() && !other.title_unsure)
        {
            (self.title, self.title_unsure) = (other.title, other.title_unsure);
        }
        Self {
            date: self.date.or(other.date),
            venue: self.venue.or(other.venue),
            publisher: self.publisher.or(other.publisher),
            pages: self.pages.or(other.pages),
            url: self.url.or(other.url),
            doi: self.doi.or(other.doi),
            arxiv: self.arxiv.or(other.arxiv),
            status: self.status.or(other.status),
            entry: self.entry.or(other.entry),
            ..self
        }
    }

    /// The BibTeX fields that a reference needs and this lacks, or is unsure of.
    pub fn gaps(&self) -> Vec<&'static str> {
        let fields = [
            ("title", self.title.is_none() || self.title_unsure),
            ("author", self.sure_authors().is_empty()),
            ("year", self.date.is_none()),
        ];
        fields.into_iter().filter(|(_, lacking)| *lacking).map(|(field, _)| field).collect()
    }

    /// Whether it is known only from a preprint server.
    pub fn is_preprint(&self) -> bool {
        let servers = ["preprint", "arxiv", "biorxiv", "medrxiv", "ssrn", "10.48550/"];
        let is_server = |text: &Option<String>| {
            text.as_deref()
                .map(str::to_lowercase)
                .map(|text| servers.iter().any(|s| text.contains(s)))
        };
        let published = [&self.doi, &self.venue].into_iter().any(|f| is_server(f) == Some(false));
        let fields = [&self.doi, &self.venue, &self.url, &self.status];
        !published
            && (self.arxiv.is_some() || fields.into_iter().any(|f| is_server(f) == Some(true)))
    }

    /// The words of the title, for comparing.
    pub fn title_words(&self) -> Vec<String> {
        let title = unaccented(self.title.as_deref().unwrap_or_default());
        bare_words(&title).map(str::to_owned).collect()
    }

    /// Whether the two have one DOI or one arXiv identifier.
    pub fn has_identifier_of(&self, other: &Self) -> bool {
        let same = |a: &Option<String>, b: &Option<String>| {
            a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        same(&self.doi, &other.doi) || same(&self.arxiv, &other.arxiv)
    }
}

/// The first DOI in a text.
pub fn doi_in(text: &str) -> Option<String> {
    let doi = pattern!(r#"\b10\.\d{4,9}/[^\s"<>{}\\]+"#).find(text)?;
    Some(doi.as_str().trim_end_matches(['.', ',', ';']).to_owned())
}

/// The arXiv identifier in an address, a DOI or a stamp.
pub fn arxiv_in(text: &str) -> Option<String> {
    let id = pattern!(r"(?i-u)arxiv(?:\.org/\w+/|[:.] ?)(\d{4}\.\d{4,5}|[a-z-]+/\d{7})");
    Some(id.captures(text)?[1].to_owned())
}

/// An address that may be cited. A path on disk, a user name or a password never may.
pub fn web_address(text: &str) -> Option<String> {
    let url = net::parse_url(text.trim().trim_matches(['<', '>'])).ok()?;
    let unsafe_in_markup = [('{', "%7B"), ('}', "%7D"), ('\\', "%5C")];
    let address =
        unsafe_in_markup.iter().fold(url.to_string(), |url, (c, code)| url.replace(*c, code));
    url.username().is_empty().then_some(address)
}
