//! A retrieved source, and the words by which a paper names it.
//!
//! Every introduction and reference is made here from stored metadata, and the gates compare a
//! paper with these same words, so a reference that was never retrieved cannot pass.

pub mod folder;
mod planted;

use serde::{Deserialize, Serialize};
use substrate::document::{Document, Library, person::Person};
pub use substrate::text::Date;
use substrate::text::{is_in, listed};
use substrate::{Stamp, files, pattern};

use crate::prose::{markdown, one_line, word_count};
pub use planted::is_planted;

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

    /// A file, with what it and the `library` say of it. Authors in doubt are left out.
    pub fn of(file: String, document: Document, library: &Library, fetched: Stamp) -> Self {
        let details = document.details(library);
        let stated = |key| Date::find(&document.front.text(key)?);
        // The name of a page that was saved from the web often bears the day of the download.
        let named = || details.url.as_deref().map_or(document.loose_date(), Date::in_name);
        let date = details.date.or_else(|| stated("date").or(stated("created")).or_else(named));
        let title = details.title.clone().unwrap_or_else(|| document.title_from_name());
        let source = Self::new(Origin::Folder { file }, &title, document.text, fetched)
            .by(details.sure_authors().iter().map(Person::full));
        let status = details.status.as_deref().map(short_line).filter(|status| !status.is_empty());
        let publisher = details.publisher.as_deref().map(short_line);
        // The reader gives plain text, in which a second reading would take `<T>` for a tag.
        let title = substrate::text::one_line(&String::from_iter(title.chars().take(250)));
        let title = if title.is_empty() { source.title.clone() } else { title };
        Self { title, date, status, publisher, url: details.url, ..source }
    }

    pub fn by(self, names: impl IntoIterator<Item = String>) -> Self {
        let names = names.into_iter().map(|name| short_line(&name));
        Self { authors: names.filter(|name| !name.is_empty()).collect(), ..self }
    }

    pub fn standing(&self) -> Standing {
        let status = self.status.as_deref().unwrap_or_default().to_lowercase();
        let first = status.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        if is_in("rejected withdrawn retracted abandoned declined", first) {
            Standing::Abandoned
        } else if is_in(
            "superseded obsolete obsoleted deprecated replaced outdated historic historical",
            first,
        ) {
            Standing::Superseded
        } else if is_in("draft proposed deferred", &status) {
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
        self.when().filter(|_| self.label().is_some() || self.standing() != Standing::Current)
    }

    /// Its month and its status, as a label.
    pub fn when(&self) -> Option<String> {
        let parts = self.date.map(Date::month_in_words).into_iter().chain(self.status.clone());
        let line = parts.collect::<Vec<_>>().join(", ");
        (!line.is_empty()).then(|| format!("{line}:"))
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

    pub fn is_cited_in(&self, paper: &str) -> bool {
        paper.contains(&format!("]: {}", self.reference()))
    }

    fn byline(&self) -> Option<String> {
        match self.authors.as_slice() {
            [] => None,
            few if few.len() <= 3 => Some(listed(few, "and")),
            [first, ..] => Some(format!("{first} and others")),
        }
    }
}

fn short_line(value: &str) -> String {
    one_line(&value.chars().take(250).collect::<String>())
}

#[cfg(test)]
pub mod tests {
    use std::path::Path;

    use substrate::document::Format;

    use super::*;

    /// A source as the folder would give it for a Markdown file with this text.
    pub fn source(text: &str) -> Source {
        file("note.md", text)
    }

    pub fn file(name: &str, text: &str) -> Source {
        let path = Path::new(name);
        let document = Document::parse(path, text, Format::of(path).unwrap()).unwrap();
        Source::of(name.to_owned(), document, &Library::default(), Stamp::default())
    }

    #[test]
    fn a_reference_has_only_what_the_file_is_sure_of() {
        let clipped = "---\nurl: https://a.test/neaps\nauthor: ['[[Irene Adler]]']\n---\nText.";
        for (name, text, reference) in [
            ("a.md", "# Tides\n\nSpring Floods and Neap Ebbs\n\nText.", "*Tides*."),
            ("a.md", "+++\ntitle = 'Neaps'\ndate = 2021-03-04\n+++\n", "*Neaps*, 4 March 2021."),
            ("a.md", "---\ntitle: Tides: a guide\nurl: /home/a.md\n---\n", "*Tides: a guide*."),
            ("2021-03-04_tide-tables.txt", "Just a sentence.", "*Tide tables*, 4 March 2021."),
            ("2021-03-04-neaps.md", clipped, "Irene Adler, *Neaps*. <https://a.test/neaps>"),
        ] {
            assert_eq!(file(name, text).reference(), reference);
        }
    }

    #[test]
    fn a_source_is_introduced_by_title_date_and_status() {
        let full = source(
            "---\ntitle: 'HIP 7: Gates for all <T>'\nauthor: [Harbour Board]\ndate: 2021-03-04\nstatus: Final\nurl: https://a.test/7\n---\nText.",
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
