//! What is known about a work. A value is here only if a file states it.

use substrate::{
    document::{Details, person::Person},
    pattern,
    text::{bare_words, unaccented},
};

#[derive(Debug, Clone, Default, PartialEq)]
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

#[derive(Debug, Clone, PartialEq)]
pub struct OwnEntry {
    pub key: String,
    pub kind: String,
    /// The fields that [`Metadata`] has no place for, as BibTeX.
    pub other_fields: Vec<(String, String)>,
}

impl From<Details> for Metadata {
    fn from(details: Details) -> Self {
        let Details { title, authors, authors_unsure, year, venue, pages, url, doi, arxiv } =
            details;
        Self {
            title,
            authors,
            authors_unsure,
            year,
            venue,
            pages,
            url,
            doi,
            arxiv,
            ..Self::default()
        }
    }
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
        bare_words(&unaccented(self.title.as_deref().unwrap_or_default()))
            .map(str::to_owned)
            .collect()
    }

    pub fn has_doi_of(&self, other: &Self) -> bool {
        self.doi.as_ref().zip(other.doi.as_ref()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    }
}
