//! A work: what the review cites. It has metadata, and passages of text.

pub mod passage;
mod search;

use std::{path::PathBuf, sync::OnceLock};

pub use passage::Passage;
use substrate::{
    document::{Details, Document, person::Person},
    text::{Language, Ranker, Source},
};

use crate::text::{escape, language_of};

#[derive(Default)]
pub struct Work {
    /// The files that hold it. The first is the one that is read and cited.
    pub files: Vec<PathBuf>,
    pub details: Details,
    pub passages: Vec<Passage>,
    /// The entries of its own reference list.
    pub references: Vec<String>,
    pub language: Language,
    /// What a synthesizer writes in brackets, such as `Darwin 1879a`. No two works share one.
    pub form: String,
    /// Its BibTeX key: the user's own, else one made from its form.
    pub key: String,
    /// Where its PDF says otherwise than the user's entry for it.
    pub disagreements: Vec<String>,
    source: OnceLock<Source>,
    ranker: OnceLock<Ranker>,
    stems: Vec<OnceLock<Vec<String>>>,
}

impl PartialEq for Work {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

impl Work {
    /// With no text yet.
    pub fn new(files: Vec<PathBuf>, details: Details) -> Self {
        Self { files, details, ..Self::default() }
    }

    pub fn read(&mut self, document: &Document) {
        (self.passages, self.references) = passage::read(document);
        self.stems = vec![OnceLock::new(); self.passages.len()];
        let opening: Vec<_> = self.opening().take(12).map(|passage| &*passage.text).collect();
        self.language = language_of(&opening.join(" "));
    }

    pub fn file_name(&self) -> String {
        let name = self.files.first().and_then(|file| file.file_name());
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Its title, or failing that the name of its file.
    pub fn title(&self) -> String {
        self.details.title.clone().unwrap_or_else(|| self.file_name())
    }

    /// Who wrote it, when, and its standing, in one line for a model.
    pub fn description(&self) -> String {
        let Details { authors, status, venue, .. } = &self.details;
        let names: Vec<_> = authors.iter().map(Person::full).collect();
        let facts = [
            ("Title", Some(self.title())),
            ("Authors", Some(names.join(", ")).filter(|names| !names.is_empty())),
            ("Year", self.details.year().map(|year| year.to_string())),
            ("Venue", venue.clone()),
            ("Status", status.clone()),
        ];
        let known = facts.into_iter().filter_map(|(name, fact)| Some(format!("{name}: {}", fact?)));
        known.collect::<Vec<_>>().join(". ")
    }

    /// Its prose from the abstract on, past any title page.
    pub fn opening(&self) -> impl Iterator<Item = &Passage> {
        let is_abstract = |passage: &Passage| passage.is_under(&["abstract", "resumen"]);
        let start = self.passages.iter().take(12).position(is_abstract).unwrap_or(0);
        self.passages[start..].iter().filter(|passage| passage.is_prose)
    }

    /// An index of its passages, each with its heading.
    pub fn ranker(&self) -> &Ranker {
        let texts =
            self.passages.iter().map(|passage| format!("{} {}", passage.heading, passage.text));
        self.ranker.get_or_init(|| Ranker::new(self.language, texts))
    }

    /// The stems of a passage, which every search that finds it needs again.
    fn stems(&self, at: usize) -> &[String] {
        self.stems[at].get_or_init(|| self.language.terms(&self.passages[at].text))
    }

    /// Everything that a sentence citing this work may draw on.
    pub fn source(&self) -> &Source {
        self.source.get_or_init(|| {
            let mut blocks = vec![escape(&self.description())];
            let mut heading = "";
            for passage in &self.passages {
                if passage.heading != heading {
                    heading = &passage.heading;
                    blocks.push(escape(heading));
                }
                blocks.push(escape(&passage.text));
                blocks.extend(passage.example.as_deref().map(escape));
            }
            Source::in_language(self.language, &blocks.join("\n\n"))
        })
    }
}

#[cfg(test)]
impl Work {
    pub fn sample(form: &str, markdown: &str) -> Self {
        let format = substrate::document::Format::Markdown;
        let mut work = Self { form: form.to_owned(), ..Self::default() };
        work.read(&Document::parse("a.md".as_ref(), markdown, format).unwrap());
        work
    }
}
