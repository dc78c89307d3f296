//! A paper in the making: its plan, its sentences, and how each has fared.
//!
//! Titles, headings and table cells are sentences too, so that all are judged and mended alike.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use substrate::Versioned;
use substrate::text::is_self_contained;

use crate::evidence::Judged;
use crate::prose::plain;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manuscript {
    /// The model, as the front matter names it.
    pub writer: String,
    /// The weakest judge that has accepted a sentence.
    #[serde(flatten)]
    pub judged: Judged,
    pub date: String,
    pub thesis: String,
    /// The first has the title and the summary.
    pub sections: Vec<Section>,
    /// Topics to propose once the paper has shipped.
    pub follow_ups: Vec<String>,
    /// Rounds of repair so far.
    pub round: u32,
    /// Sentences that still failed after the last round, and were cut.
    #[serde(default)]
    pub given_up: usize,
    /// The rounds are over. Any sentence that has still failed blocks the paper.
    pub settled: bool,
}

impl Versioned for Manuscript {
    const VERSION: u32 = 2;

    /// Version 1 kept the subtitle and the headings apart, unjudged.
    fn migrate(_: u32, object: &mut Value) -> Result<(), String> {
        let mut subtitle = object.get("subtitle").cloned();
        for section in object["sections"].as_array_mut().into_iter().flatten() {
            let (form, text) = match subtitle.take() {
                Some(text) => (Form::Subtitle, text),
                None => (Form::Heading, section["heading"].clone()),
            };
            let heading = json!(Paragraph::line(form, text.as_str().unwrap_or_default()));
            section["paragraphs"]
                .as_array_mut()
                .into_iter()
                .for_each(|all| all.insert(0, heading.clone()));
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Section {
    /// As it was planned. The one that is printed is its first paragraph.
    pub heading: String,
    pub aim: String,
    #[serde(default)]
    pub purpose: Purpose,
    /// The length to aim at.
    #[serde(default)]
    pub words: Option<usize>,
    /// By their places in the dossier.
    pub sources: Vec<usize>,
    /// The passages of the findings that it was planned on.
    #[serde(default)]
    pub passages: Vec<String>,
    /// Passages that a refresh has brought, until the writer has been offered them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub news: Vec<String>,
    pub queries: Vec<String>,
    pub paragraphs: Vec<Paragraph>,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Findings,
    View,
    Glossary,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Paragraph {
    #[serde(default)]
    pub form: Form,
    pub sentences: Vec<Sentence>,
    /// Code, copied from a passage that the paragraph cites.
    pub example: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Text,
    /// The paper's own opinion, in a section of findings.
    View,
    Item,
    /// An item of a numbered list.
    Step,
    Title,
    Subtitle,
    Heading,
    Subheading,
    /// The head of a table. Here and in a row, each sentence is a cell, which may be empty.
    Columns,
    Row,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sentence {
    /// Running text, as in [`crate::prose`].
    pub text: String,
    /// Those of its clauses that cite other sources than the clause that follows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<Clause>,
    /// What the rest of it cites.
    pub passages: Vec<String>,
    /// The writer offers it as a Quotable.
    pub quotable: bool,
    #[serde(rename = "finding")]
    pub state: State,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    /// Where in the sentence's text its marker goes.
    pub end: usize,
    pub passages: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Unchecked,
    Accepted,
    Failed(String),
}

/// A sentence that left the paper, for the log.
pub struct Cut {
    pub text: String,
    pub reason: String,
}

impl Manuscript {
    pub fn sentences(&self) -> impl Iterator<Item = &Sentence> {
        self.sections.iter().flat_map(Section::sentences)
    }

    /// The title or the subtitle, if it has one.
    pub fn line(&self, form: Form) -> Option<&str> {
        self.sections.first()?.line(form)
    }

    /// Each failed sentence, with the reason.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sentences().filter_map(|sentence| Some((sentence.text.as_str(), sentence.fault()?)))
    }

    /// Removes the failed sentences, and any that leaned on one.
    pub fn cut_failures(&mut self) -> Vec<Cut> {
        self.given_up += self.failures().count();
        let mut cuts = Vec::new();
        while self.failures().next().is_some() {
            cuts.extend(self.edit(|_, _, sentence| sentence.fault().map(|_| Vec::new())));
        }
        cuts
    }

    /// Puts in each sentence's place what `replace` gives for its section and its number there.
    /// Whatever now reads differently, or rests on what has gone, is to be judged again.
    pub fn edit(
        &mut self,
        mut replace: impl FnMut(usize, usize, &Sentence) -> Option<Vec<Sentence>>,
    ) -> Vec<Cut> {
        let (mut cuts, mut lost_a_finding) = (Vec::new(), false);
        for (index, section) in self.sections.iter_mut().enumerate() {
            let (mut number, mut after_cut, mut findings_changed) = (0, false, false);
            for paragraph in &mut section.paragraphs {
                let mut changed = false;
                for mut old in std::mem::take(&mut paragraph.sentences) {
                    number += 1;
                    let Some(new) = replace(index, number, &old) else {
                        if after_cut && paragraph.form.is_prose() && old.leans() {
                            old.fail("it leans on the sentence before it, which was cut");
                        }
                        after_cut = false;
                        paragraph.sentences.push(old);
                        continue;
                    };
                    (changed, after_cut) = (true, new.is_empty() && paragraph.form.is_prose());
                    findings_changed |= old.is_cited();
                    if new.is_empty() && !old.text.is_empty() {
                        lost_a_finding |= old.is_cited();
                        let reason = old.fault().unwrap_or("the writer's last pass").to_owned();
                        cuts.push(Cut { text: old.text, reason });
                    }
                    paragraph.push(new);
                }
                paragraph.sentences.iter_mut().filter(|_| changed).for_each(Sentence::reopen);
            }
            section.uncited_mut().filter(|_| findings_changed).for_each(Sentence::reopen);
        }
        for (index, section) in self.sections.iter_mut().enumerate() {
            if lost_a_finding && (index == 0 || section.purpose == Purpose::View) {
                section.uncited_mut().for_each(Sentence::reopen);
            }
        }
        cuts
    }
}

impl Section {
    pub fn sentences(&self) -> impl Iterator<Item = &Sentence> {
        self.paragraphs.iter().flat_map(|paragraph| &paragraph.sentences)
    }

    pub fn sentences_mut(&mut self) -> impl Iterator<Item = &mut Sentence> {
        self.paragraphs.iter_mut().flat_map(|paragraph| &mut paragraph.sentences)
    }

    pub fn line(&self, form: Form) -> Option<&str> {
        let paragraph = self.paragraphs.iter().find(|paragraph| paragraph.form == form)?;
        paragraph.sentences.first().map(|sentence| sentence.text.as_str())
    }

    /// Whether a paragraph of it is the paper's own view.
    pub fn is_view(&self, paragraph: &Paragraph) -> bool {
        paragraph.form == Form::View || self.purpose == Purpose::View && paragraph.form.is_prose()
    }

    /// For a prompt: its sentences with their passages, numbered from `first`.
    pub fn numbered(&self, first: usize) -> String {
        let mut numbers = first..;
        let paragraphs = self.paragraphs.iter().filter(|one| !one.sentences.is_empty());
        let shown = paragraphs.map(|paragraph| {
            let lines = paragraph.sentences.iter().zip(&mut numbers);
            let lines = lines.map(|(one, number)| format!("\n{number}. {}", one.with_ids()));
            format!("({:?}){}", paragraph.form, lines.collect::<String>())
        });
        Vec::from_iter(shown).join("\n\n")
    }

    fn uncited_mut(&mut self) -> impl Iterator<Item = &mut Sentence> {
        self.sentences_mut().filter(|sentence| !sentence.is_cited())
    }
}

impl Paragraph {
    /// A title or a heading.
    pub fn line(form: Form, text: &str) -> Self {
        let sentence = Sentence { text: text.to_owned(), ..Sentence::default() };
        Self { form, sentences: vec![sentence], example: None }
    }

    /// Adds sentences. Where a cell or a heading stands, they become one.
    pub fn push(&mut self, sentences: Vec<Sentence>) {
        if self.form.is_prose() {
            return self.sentences.extend(sentences);
        }
        let whole = sentences.into_iter().reduce(Sentence::followed_by);
        self.sentences.extend(whole.or(self.form.is_table().then(Sentence::default)));
    }

    pub fn text(&self) -> String {
        self.joined(|one| one.text.clone())
    }

    /// For a prompt: its text, with the passages of each cited sentence.
    pub fn with_ids(&self) -> String {
        self.joined(|one| if one.is_cited() { one.with_ids() } else { one.text.clone() })
    }

    fn joined(&self, show: impl Fn(&Sentence) -> String) -> String {
        let texts = Vec::from_iter(self.sentences.iter().map(show));
        texts.join(if self.form.is_table() { " | " } else { " " })
    }
}

impl Form {
    /// Whether it is made of whole sentences.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Text | Self::View | Self::Item | Self::Step)
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Columns | Self::Row)
    }
}

impl Sentence {
    pub fn is_cited(&self) -> bool {
        !self.passages.is_empty()
    }

    /// Its text in pieces, each with the passages that it cites.
    pub fn pieces(&self) -> Vec<(&str, &[String])> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for Clause { end, passages } in &self.clauses {
            pieces.push((self.text.get(start..*end).unwrap_or_default().trim(), &passages[..]));
            start = *end;
        }
        pieces.push((self.text.get(start..).unwrap_or_default().trim(), &self.passages));
        pieces
    }

    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.clauses.iter().flat_map(|clause| &clause.passages).chain(&self.passages)
    }

    /// As a writer gives it.
    pub fn with_ids(&self) -> String {
        let piece = |(text, ids): (&str, &[String])| format!("{text} [{}]", ids.join(", "));
        Vec::from_iter(self.pieces().into_iter().map(piece)).join(" ")
    }

    pub fn fault(&self) -> Option<&str> {
        match &self.state {
            State::Failed(reason) => Some(reason),
            State::Unchecked | State::Accepted => None,
        }
    }

    pub fn fail(&mut self, reason: impl Into<String>) {
        self.state = State::Failed(reason.into());
    }

    fn reopen(&mut self) {
        if self.state == State::Accepted {
            self.state = State::Unchecked;
        }
    }

    fn leans(&self) -> bool {
        self.fault().is_none() && !is_self_contained(&plain(&self.text))
    }

    fn followed_by(mut self, next: Self) -> Self {
        let shift = self.text.len() + 1;
        if self.is_cited() && next.is_cited() && self.passages != next.passages {
            self.clauses.push(Clause { end: shift - 1, passages: self.passages.clone() });
        }
        self.clauses
            .extend(next.clauses.iter().map(|one| Clause { end: one.end + shift, ..one.clone() }));
        let passages = if next.is_cited() { next.passages } else { self.passages };
        Self { text: format!("{} {}", self.text, next.text), passages, ..self }
    }
}
