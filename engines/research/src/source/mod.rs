//! A retrieved source, and the words by which a paper names it.
//!
//! Every introduction and reference is made here from stored metadata, and the gates compare a
//! paper with these same words, so a reference that was never retrieved cannot pass.

mod date;
mod document;
pub mod folder;
mod html;
mod pdf;
mod plain;
mod planted;

use serde::{Deserialize, Serialize};
use substrate::document::{Details, person::Person};
use substrate::{Stamp, files, pattern, text::listed};

use crate::prose::{markdown, word_count};
pub use date::Date;

use document::short_line;
pub use planted::is_planted;
pub use substrate::document::Format;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub origin: Origin,
    /// Running text, as in [`crate::prose`].
    pub title: String,
    pub authors: Vec<String>,
    pub date: Option<Date>,
    pub status: Option<String>,
    pub url: Option<String>,
    /// As the document itself names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publisher: Option<String>,
    /// Where the whole work is, if `text` is only its abstract.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub full_text: Option<String>,
    /// What a model that read it took it to be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    pub fetched: Stamp,
    /// Of `text`.
    pub sha256: String,
    /// The main text as Markdown, whatever form it came in.
    pub text: String,
}

/// How a source was found. It never appears in a paper.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Origin {
    /// A file of the operator's, by its path inside `sources.folder`.
    Folder {
        file: String,
    },
    /// One of the topic's own addresses.
    Given,
    Search,
}

/// How near a source is to what it reports.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    Primary,
    Secondary,
    Other,
}

/// How far a source's status lets a reader rely on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Current,
    /// Proposed, and not yet decided.
    Draft,
    /// Once true, since replaced.
    Superseded,
    /// Turned down or taken back, so all of it is a rejected alternative.
    Abandoned,
}

impl Source {
    pub fn new(origin: Origin, title: &str, text: String, fetched: Stamp) -> Self {
        let title = Some(short_line(title)).filter(|title| !title.is_empty());
        Self {
            origin,
            title: title.unwrap_or_else(|| "Untitled".to_owned()),
            authors: Vec::new(),
            date: None,
            status: None,
            url: None,
            publisher: None,
            full_text: None,
            tier: None,
            fetched,
            sha256: files::digest(&text),
            text,
        }
    }

    /// Reads any format but PDF. The error says what is wrong with the document.
    pub fn from_text(name: &str, text: &str, format: Format, now: Stamp) -> Result<Self, String> {
        match format {
            Format::Html => html::read(name, text, now),
            _ => document::read(name, text, format, now),
        }
    }

    pub fn by(self, names: impl IntoIterator<Item = String>) -> Self {
        let names = names.into_iter().map(|name| short_line(&name));
        Self { authors: names.filter(|name| !name.is_empty()).collect(), ..self }
    }

    /// With what the document says about itself. Authors in doubt are left out.
    fn with(mut self, details: Details) -> Self {
        if !details.sure_authors().is_empty() {
            self = self.by(details.sure_authors().iter().map(Person::full));
        }
        let year = details.year();
        let title = details.title.map(|title| short_line(&title)).filter(|title| !title.is_empty());
        Self {
            title: title.unwrap_or(self.title),
            date: self.date.or(year.map(Date::of_year)),
            url: self.url.or(details.url),
            publisher: self.publisher.or(details.publisher.map(|name| short_line(&name))),
            ..self
        }
    }

    pub fn standing(&self) -> Standing {
        let status = self.status.as_deref().unwrap_or_default().to_lowercase();
        if pattern!(r"^(rejected|withdrawn|retracted|abandoned|declined)\b").is_match(&status) {
            Standing::Abandoned
        } else if pattern!(r"^(superseded|obsolete|deprecated|replaced|outdated|historic)")
            .is_match(&status)
        {
            Standing::Superseded
        } else if pattern!(r"^(draft|proposed|deferred)$").is_match(&status) {
            Standing::Draft
        } else {
            Standing::Current
        }
    }

    /// Its number in a series, such as "RFC 9110", and the rest of its title.
    pub fn label(&self) -> Option<(&str, &str)> {
        let found = pattern!(r"^([A-Z]{2,6}[ -]?[0-9]{1,5})\s*(?::|[–—]| -)\s*(.+)$")
            .captures(&self.title)?;
        Some((found.get(1)?.as_str(), found.get(2)?.as_str()))
    }

    /// The title without its label.
    pub fn subject(&self) -> &str {
        self.label().map_or(&self.title, |(_, rest)| rest)
    }

    /// What stands for "this paper" in a quotation, if it has a name short enough.
    pub fn short_name(&self) -> Option<String> {
        let name = match self.label() {
            Some((label, _)) => label,
            None => self.title.split(": ").next()?,
        };
        (word_count(name) <= 7 && !name.contains(['[', ']', '.', '?', '!']))
            .then(|| format!("[{name}]"))
    }

    /// The Markdown sentence that presents it to the reader.
    pub fn introduction(&self) -> String {
        let by = self.byline().map(|names| format!(", by {names}")).unwrap_or_default();
        let date = self.date.map_or("undated".to_owned(), Date::in_words);
        let status =
            self.status.as_ref().map(|status| format!("; status: {status}")).unwrap_or_default();
        format!(
            "Source: *{}*{}.",
            markdown(&self.title),
            markdown(&format!("{by} ({date}{status})"))
        )
    }

    /// Its file or its address.
    pub fn place(&self) -> Option<String> {
        match &self.origin {
            Origin::Folder { file } => Some(file.clone()),
            Origin::Given | Origin::Search => self.url.clone(),
        }
    }

    /// Who published it: the name that it gives, the host of its address, or both.
    pub fn publisher(&self) -> Option<String> {
        let url = self.url.as_deref().and_then(|url| url::Url::parse(url).ok());
        let host = url.as_ref().and_then(|url| Some(url.host_str()?.trim_start_matches("www.")));
        match (&self.publisher, host) {
            (Some(name), Some(host)) => Some(format!("{name} ({host})")),
            (name, host) => name.clone().or(host.map(str::to_owned)),
        }
    }

    /// All its metadata, as a writer, a judge and the gates see it.
    pub fn credentials(&self) -> String {
        let by = self.publisher().map(|name| format!(" Published by {name}."));
        self.introduction() + &by.unwrap_or_default()
    }

    /// What goes before a quotation that stands apart from the introduction, where the reader
    /// needs it: the members of a series build on each other, and a draft may never hold.
    pub fn dateline(&self) -> Option<String> {
        let parts = self.date.map(Date::month_in_words).into_iter().chain(self.status.clone());
        let line = parts.collect::<Vec<_>>().join(", ");
        let needed = self.label().is_some() || self.standing() != Standing::Current;
        (needed && !line.is_empty()).then(|| format!("{line}:"))
    }

    /// What goes before a quotation in the source's own voice.
    pub fn speaker(&self) -> String {
        let dateline = self.dateline().map(|line| format!(" ({})", line.trim_end_matches(':')));
        let name = self.label().map_or(self.title.as_str(), |(label, _)| label);
        // A user name is nobody to a reader.
        let by = self.byline().filter(|_| self.authors.iter().all(|name| name.contains(' ')));
        let by = by.map_or("From".to_owned(), |names| format!("{names}, in"));
        format!("{by} “{name}”{}:", dateline.unwrap_or_default())
    }

    /// The Markdown text of its footnote.
    pub fn reference(&self) -> String {
        let mut parts: Vec<String> = Vec::new();
        parts.extend(self.byline().map(|names| markdown(&names)));
        parts.push(format!("*{}*", markdown(&self.title)));
        parts.extend(self.date.map(Date::in_words));
        parts.extend(self.status.as_deref().map(markdown));
        let url = self.url.as_ref().map(|url| format!(" <{url}>")).unwrap_or_default();
        format!("{}.{url}", parts.join(", "))
    }

    fn byline(&self) -> Option<String> {
        match self.authors.as_slice() {
            [] => None,
            few if few.len() <= 3 => Some(listed(few, "and")),
            [first, ..] => Some(format!("{first} and others")),
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A source as the folder would give it for a Markdown file with this text.
    pub fn source(text: &str) -> Source {
        document::read("note.md", text, Format::Markdown, Stamp::default()).unwrap()
    }

    #[test]
    fn authors_in_doubt_are_not_printed() {
        let authors = substrate::document::person::list("Adler, Irene");
        let sure = Details {
            authors,
            date: Some(substrate::text::Date::of_year(1891)),
            ..Details::default()
        };
        let unsure = Details { authors_unsure: true, ..sure.clone() };
        assert_eq!(source("Text.").with(sure).reference(), "Irene Adler, *Note*, 1891.");
        assert_eq!(source("Text.").with(unsure).reference(), "*Note*, 1891.");
    }

    #[test]
    fn a_source_is_introduced_by_title_date_and_status() {
        let full = source(
            "---\ntitle: 'HIP 7: Gates for *all* <T>'\nauthor: [Harbour Board]\ndate: 2021-03-04\nstatus: Final\nurl: https://a.test/7\n---\nText.",
        );
        assert_eq!(
            full.introduction(),
            r"Source: *HIP 7: Gates for all \<T>*, by Harbour Board (4 March 2021; status: Final)."
        );
        assert_eq!(
            full.reference(),
            r"Harbour Board, *HIP 7: Gates for all \<T>*, 4 March 2021, Final. <https://a.test/7>"
        );
        assert_eq!(full.dateline().unwrap(), "March 2021, Final:");
        assert_eq!(full.short_name().unwrap(), "[HIP 7]");

        let bare = source("Only some text.");
        assert_eq!(bare.introduction(), "Source: *Note* (undated).");
        assert_eq!((bare.reference().as_str(), bare.dateline()), ("*Note*.", None));
    }
}
