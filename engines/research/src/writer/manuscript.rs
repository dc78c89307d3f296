//! A paper in the making: its plan, its sentences, and how each has fared.

use serde::{Deserialize, Serialize};
use substrate::Versioned;
use substrate::text::is_self_contained;

use crate::judge::Judged;
use crate::prose::plain;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manuscript {
    /// The model, as the front matter names it.
    pub writer: String,
    /// The weakest judge that has accepted a sentence.
    #[serde(flatten)]
    pub judged: Judged,
    pub date: String,
    pub subtitle: String,
    pub thesis: String,
    /// The summary comes first.
    pub sections: Vec<Section>,
    /// Topics to propose once the paper has shipped.
    pub follow_ups: Vec<String>,
    /// Rounds of repair so far.
    pub round: u32,
    /// The rounds are over. Any sentence that has still failed blocks the paper.
    pub settled: bool,
}

impl Versioned for Manuscript {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Section {
    pub heading: String,
    pub aim: String,
    /// By their places in the dossier.
    pub sources: Vec<usize>,
    pub queries: Vec<String>,
    pub paragraphs: Vec<Paragraph>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Paragraph {
    pub sentences: Vec<Sentence>,
    /// Code, copied from a passage that the paragraph cites.
    pub example: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sentence {
    /// Running text, as in [`crate::prose`].
    pub text: String,
    pub passages: Vec<String>,
    /// The writer offers it as a Quotable.
    pub quotable: bool,
    pub finding: Finding,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Unchecked,
    Accepted,
    Failed(String),
}

impl Manuscript {
    pub fn sentences(&self) -> impl Iterator<Item = &Sentence> {
        self.sections.iter().flat_map(Section::sentences)
    }

    pub fn sentences_mut(&mut self) -> impl Iterator<Item = &mut Sentence> {
        let paragraphs = self.sections.iter_mut().flat_map(|section| &mut section.paragraphs);
        paragraphs.flat_map(|paragraph| &mut paragraph.sentences)
    }

    /// Each failed sentence, with the reason.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sentences().filter_map(|sentence| Some((sentence.text.as_str(), sentence.fault()?)))
    }

    /// Removes the failed sentences, and any that leaned on one.
    pub fn cut_failures(&mut self) {
        for section in &mut self.sections {
            for paragraph in &mut section.paragraphs {
                let mut cut = false;
                paragraph.sentences.retain(|sentence| {
                    cut = sentence.fault().is_some()
                        || cut && !is_self_contained(&plain(&sentence.text));
                    !cut
                });
            }
        }
    }
}

impl Section {
    pub fn sentences(&self) -> impl Iterator<Item = &Sentence> {
        self.paragraphs.iter().flat_map(|paragraph| &paragraph.sentences)
    }
}

impl Sentence {
    pub fn is_cited(&self) -> bool {
        !self.passages.is_empty()
    }

    pub fn fault(&self) -> Option<&str> {
        match &self.finding {
            Finding::Failed(reason) => Some(reason),
            Finding::Unchecked | Finding::Accepted => None,
        }
    }
}
