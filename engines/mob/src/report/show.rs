//! A report as the terminal and the page show it.

use std::collections::BTreeMap;

use minijinja::{Environment, Value, value::Serde};
use serde::Serialize;
use substrate::{
    Error, Result, count, grouped,
    text::{self, prose::Prose, word_count},
};

use crate::{
    findings::{Finding, FindingKind, Passage},
    story::{
        contents::{Chapter, Contents},
        position::Artifact,
    },
};

/// By this a page is known to be a report, which the next one may replace.
pub const GENERATOR: &str = r#"<meta name="generator" content="mob report">"#;
const SPEECH: [char; 9] = ['"', '\'', '“', '‘', '„', '«', '»', '—', '「'];
const SECTIONS: [(FindingKind, &str); 4] = [
    (FindingKind::Contradiction, "Contradictions"),
    (FindingKind::Thread, "Dropped threads"),
    (FindingKind::Name, "Names"),
    (FindingKind::Phrase, "Repeated phrases"),
];

#[derive(Serialize)]
pub struct BookReport {
    pub title: String,
    pub findings: Vec<Finding>,
    pub pacing: Vec<Pace>,
    /// How the book was read.
    pub notes: Vec<String>,
    /// What was not done, and why.
    pub unchecked: Vec<String>,
    pub dismissed: usize,
    /// What the author calls each scene.
    #[serde(skip)]
    pub names: BTreeMap<Artifact, String>,
}

#[derive(Serialize)]
pub struct Pace {
    chapter: String,
    title: String,
    words: usize,
    /// The share of the words that are in paragraphs of speech, in percent.
    dialogue: usize,
    words_a_sentence: usize,
    tension: Option<u8>,
    note: String,
}

impl Pace {
    pub fn of(contents: &Contents, chapter: &Chapter, read: Option<(u8, String)>) -> Self {
        let (mut words, mut spoken, mut sentences) = (0, 0, 0);
        let scenes = chapter
            .scenes
            .iter()
            .map(|scene| Prose::markdown(text::front_matter::split(&scene.text).1));
        for block in scenes.flat_map(|prose| prose.blocks) {
            let own = word_count(&block.text);
            words += own;
            spoken += if block.text.trim_start().starts_with(SPEECH) { own } else { 0 };
            sentences += block.sentences().len();
        }
        let (tension, note) = read.unzip();
        Self {
            chapter: chapter.artifact.to_string(),
            title: contents.name(chapter.artifact),
            words,
            dialogue: 100 * spoken / words.max(1),
            words_a_sentence: words / sentences.max(1),
            tension,
            note: note.unwrap_or_default(),
        }
    }
}

/// A quotation with up to four words on each side.
fn glimpse(Passage { before, quote, after, .. }: &Passage) -> String {
    let [before, after] =
        [before, after].map(|side| side.split_inclusive(char::is_whitespace).collect::<Vec<_>>());
    let (start, end) = (before.len().saturating_sub(4), after.len().min(5));
    let near =
        text::one_line(&format!("{}{quote}{}", before[start..].concat(), after[..end].concat()));
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{near}{}", dots(start > 0), dots(end < after.len()))
}

impl BookReport {
    fn sections(&self) -> impl Iterator<Item = (&'static str, Vec<&Finding>)> {
        let of = |(kind, title)| {
            (title, self.findings.iter().filter(|one| one.kind == kind).collect::<Vec<_>>())
        };
        SECTIONS.into_iter().map(of).filter(|(_, findings)| !findings.is_empty())
    }

    pub fn summary(&self) -> String {
        let nouns = ["contradiction", "dropped thread", "misspelled name", "repeated phrase"];
        let numbers =
            SECTIONS.map(|(kind, _)| self.findings.iter().filter(|one| one.kind == kind).count());
        let found = numbers
            .into_iter()
            .zip(nouns)
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(number, noun));
        let found: Vec<_> = found.collect();
        let dismissed = if self.dismissed > 0 {
            format!(", besides {} that you have dismissed", self.dismissed)
        } else {
            String::new()
        };
        format!(
            "{}{dismissed}",
            if found.is_empty() { "nothing".to_owned() } else { text::listed(&found, "and") }
        )
    }

    pub fn text(&self) -> String {
        let (mut text, mut number) = (String::new(), 0);
        for (title, findings) in self.sections() {
            text += &format!("{title}\n\n");
            for Finding { summary, text: said, passages, .. } in findings {
                number += 1;
                text += &format!("{number}. {summary}\n   {said}\n");
                for passage in passages {
                    text += &format!(
                        "   {}, line {}: {}\n",
                        self.names[&passage.scene],
                        passage.line,
                        glimpse(passage)
                    );
                }
                text += "\n";
            }
        }
        text += "Pacing\n\n    Words  Dialogue  Sentence  Tension  Chapter\n";
        for Pace { title, words, dialogue, words_a_sentence, tension, note, .. } in &self.pacing {
            let tension = tension.map_or("-".to_owned(), |level| "#".repeat(level.into()));
            let note = if note.is_empty() { String::new() } else { format!(". {note}") };
            text += &format!(
                "{:>9}  {dialogue:>7}%  {words_a_sentence:>8}  {tension:<7}  {title}{note}\n",
                grouped(*words as u64)
            );
        }
        text += "\n";
        text.extend(self.notes.iter().map(|note| format!("{note}\n")));
        text.extend(self.unchecked.iter().map(|what| format!("Not checked: {what}.\n")));
        substrate::printable(&text)
    }

    pub fn page(&self) -> Result<String> {
        let data = serde_json::json!({
            "report": self, "summary": self.summary(), "names": self.names,
            "sections": self.sections().collect::<Vec<_>>(),
            "longest": self.pacing.iter().map(|pace| pace.words).max().unwrap_or(0).max(1),
        });
        let mut pages = Environment::new();
        pages.add_filter("prose", |text: &str| text.replace(['*', '\\'], ""));
        pages.add_filter("grouped", grouped);
        let page = pages.render_named_str(
            "report.html",
            include_str!("../../templates/report.html"),
            Value::from(Serde(&data)),
        );
        page.map_err(|cause| {
            Error::attention(format!("cannot make the report's page: {cause}")).hint("use --json")
        })
    }
}
