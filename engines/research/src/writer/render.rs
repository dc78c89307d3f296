//! Writes a manuscript as Markdown, with its Quotables, footnotes and references.

use std::collections::BTreeSet;

use substrate::text::terms;

use super::Writer;
use super::manuscript::{Cut, Form, Manuscript, Paragraph, Purpose, Section, Sentence};
use crate::gates::{QUOTABLES, VIEW_LABEL, VIEW_NOTE, quotable_fault};
use crate::masthead::Masthead;
use crate::prose::{markdown, plain, word_count};
use crate::source::Standing;

const MOST_EXAMPLE_LINES: usize = 20;
/// Before a colon, up to this many words are an item's label.
const LABEL_WORDS: usize = 12;

impl Writer<'_> {
    pub fn render(&self, manuscript: &Manuscript) -> String {
        let masthead = Masthead {
            title: manuscript.line(Form::Title).unwrap_or(&self.entry.title),
            subtitle: &plain(manuscript.line(Form::Subtitle).unwrap_or_default()),
            date: &manuscript.date,
            authors: &self.config.authors,
            profile: self.entry.profile,
            writer: &manuscript.writer,
        };
        let (mut blocks, mut notes) = (vec![masthead.to_string()], Vec::new());
        for (index, section) in manuscript.sections.iter().enumerate() {
            let body = self.body(section, &mut notes);
            // A section whose heading was cut stays under the one before it, if it is of its kind.
            let heading = section.line(Form::Heading).or(match section.purpose {
                Purpose::Findings => (index == 0).then_some("Summary"),
                Purpose::View => Some("Discussion"),
                Purpose::Glossary => Some("Glossary"),
            });
            if !body.is_empty() {
                blocks.extend(heading.map(|text| format!("## {}", markdown(text))));
                blocks.extend((section.purpose == Purpose::View).then(|| format!("*{VIEW_NOTE}*")));
                blocks.extend(body);
            }
        }
        let quotables = (1..)
            .zip(self.quotables(manuscript))
            .map(|(number, sentence)| format!("{number}. {}", self.cited(sentence, &mut notes)));
        let quotables = quotables.collect::<Vec<_>>().join("\n");
        blocks.extend(["## Quotable Findings".to_owned(), quotables, "## References".to_owned()]);
        for (note, at) in (1..).zip(notes) {
            blocks.push(format!("[^{note}]: {}", self.library.sources[at].reference()));
        }
        blocks.join("\n\n") + "\n"
    }

    /// A subheading is printed when something stands under it.
    fn body(&self, section: &Section, notes: &mut Vec<usize>) -> Vec<String> {
        let (mut blocks, mut subheading) = (Vec::new(), None);
        let paragraphs =
            Vec::from_iter(section.paragraphs.iter().filter(|one| !one.sentences.is_empty()));
        let go_together = |a: &&Paragraph, b: &&Paragraph| match b.form {
            Form::Item | Form::Step => a.form == b.form,
            form => form == Form::Row,
        };
        for group in paragraphs.chunk_by(go_together) {
            let mut text = |paragraph: &Paragraph| {
                Vec::from_iter(paragraph.sentences.iter().map(|one| self.cited(one, notes)))
                    .join(" ")
            };
            let lines = match group[0].form {
                Form::Title | Form::Subtitle | Form::Heading => Vec::new(),
                Form::Subheading => {
                    subheading = Some(format!("### {}", markdown(&group[0].text())));
                    Vec::new()
                }
                Form::View if section.purpose != Purpose::View => {
                    vec![format!("**{VIEW_LABEL}** {}", text(group[0]))]
                }
                Form::Text | Form::View => vec![text(group[0])],
                Form::Item => {
                    group.iter().map(|one| format!("- {}", labelled(&text(one)))).collect()
                }
                Form::Step => (1..)
                    .zip(group)
                    .map(|(n, one)| format!("{n}. {}", labelled(&text(one))))
                    .collect(),
                Form::Columns | Form::Row => self.table(group, notes),
            };
            if !lines.is_empty() {
                blocks.extend(subheading.take().into_iter().chain([lines.join("\n")]));
                let examples = group.iter().filter_map(|paragraph| self.example(paragraph));
                blocks.extend(examples.map(|code| format!("```\n{code}\n```")));
            }
        }
        blocks
    }

    /// A row whose cited cells have all been cut goes with them, and a table with its last row.
    fn table(&self, group: &[&Paragraph], notes: &mut Vec<usize>) -> Vec<String> {
        let mut line = |row: &Paragraph| {
            let cells = row.sentences.iter().map(|cell| match self.cited(cell, notes) {
                text if text.is_empty() => "–".to_owned(),
                text => text.replace("\\|", "|").replace('|', "\\|"),
            });
            format!("| {} |", Vec::from_iter(cells).join(" | "))
        };
        let rows = Vec::from_iter(
            group[1..].iter().filter(|row| row.sentences.iter().any(Sentence::is_cited)),
        );
        if rows.is_empty() {
            return Vec::new();
        }
        let head = [line(group[0]), format!("|{}", "---|".repeat(group[0].sentences.len()))];
        head.into_iter().chain(rows.into_iter().map(|row| line(row))).collect()
    }

    /// `notes` holds the sources in the order of their first citation.
    fn cited(&self, sentence: &Sentence, notes: &mut Vec<usize>) -> String {
        let mut pieces = Vec::new();
        for (words, ids) in sentence.pieces() {
            let mut text = markdown(words);
            for source in self.library.sources_of(ids) {
                let at = notes.iter().position(|known| *known == source).unwrap_or_else(|| {
                    notes.push(source);
                    notes.len() - 1
                });
                text.push_str(&format!("[^{}]", at + 1));
            }
            pieces.push(text);
        }
        pieces.join(" ")
    }

    /// The code examples that will not be printed.
    pub fn refused_examples(&self, manuscript: &Manuscript) -> Vec<Cut> {
        let paragraphs = manuscript.sections.iter().flat_map(|section| &section.paragraphs);
        let refused = paragraphs
            .filter(|one| self.example(one).is_none())
            .filter_map(|one| one.example.clone());
        refused
            .map(|text| Cut { text, reason: "no cited passage has this code".to_owned() })
            .collect()
    }

    /// The paragraph's code, if a passage that it cites has exactly those lines.
    fn example<'p>(&self, paragraph: &'p Paragraph) -> Option<&'p str> {
        fn lines(text: &str) -> Vec<&str> {
            text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
        }
        let code = paragraph.example.as_deref().filter(|code| !code.contains("```"))?;
        let wanted = lines(code);
        let has_them = |at: usize| {
            lines(&self.library.passages[at].text).windows(wanted.len()).any(|run| run == wanted)
        };
        let cited = self.library.find_all(paragraph.sentences.iter().flat_map(Sentence::ids));
        ((1..=MOST_EXAMPLE_LINES).contains(&wanted.len()) && cited.into_iter().any(has_them))
            .then_some(code)
    }

    /// The writer's own choices that keep the rule, spread over the sections; other sentences
    /// only make up the least number.
    pub(super) fn quotables<'m>(&self, manuscript: &'m Manuscript) -> Vec<&'m Sentence> {
        let mut fit = Vec::new();
        for (index, section) in manuscript.sections.iter().enumerate() {
            let (paragraphs, mut offered) = (section.paragraphs.iter(), 0);
            let prose = paragraphs
                .filter(|one| one.form.is_prose() && section.purpose != Purpose::Glossary);
            for sentence in prose.flat_map(|one| &one.sentences).filter(|one| self.is_quotable(one))
            {
                offered += usize::from(sentence.quotable);
                // The summary says again what the body says.
                let is_spare = !sentence.quotable || index == 0;
                fit.push(((is_spare, !sentence.quotable, offered), fit.len(), sentence));
            }
        }
        fit.sort_by_key(|(rank, ..)| *rank);
        let mut chosen: Vec<(usize, &Sentence, BTreeSet<String>)> = Vec::new();
        for ((is_spare, ..), place, sentence) in fit {
            let most = if is_spare { QUOTABLES.start() } else { QUOTABLES.end() };
            let own = BTreeSet::from_iter(terms(&sentence.text));
            let echoes = |(.., other): &(_, _, BTreeSet<String>)| {
                5 * other.intersection(&own).count() >= 3 * own.len()
            };
            if chosen.len() < *most && !chosen.iter().any(echoes) {
                chosen.push((place, sentence, own));
            }
        }
        chosen.sort_by_key(|(place, ..)| *place);
        chosen.into_iter().map(|(_, sentence, _)| sentence).collect()
    }

    /// The sentences that the writer offered as Quotables and that are not printed as such.
    pub fn refused_quotables(&self, manuscript: &Manuscript) -> Vec<Cut> {
        let chosen = self.quotables(manuscript);
        let offered = manuscript.sentences().filter(|one| one.quotable && one.is_cited());
        let refuse = |one: &Sentence| {
            let others = "is one too many, repeats another, or rests on a superseded source";
            let fault = quotable_fault(&markdown(&one.text)).unwrap_or(others.to_owned());
            Cut { text: one.text.clone(), reason: format!("it {fault}") }
        };
        offered.filter(|one| chosen.iter().all(|kept| kept.text != one.text)).map(refuse).collect()
    }

    /// What a superseded source says is not true away from the paragraph that dates it.
    fn is_quotable(&self, sentence: &Sentence) -> bool {
        let is_past = |&at: &usize| self.library.sources[at].standing() == Standing::Superseded;
        sentence.is_cited()
            && sentence.fault().is_none()
            && !sentence.text.ends_with(':')
            && quotable_fault(&markdown(&sentence.text)).is_none()
            && !self.library.sources_of(sentence.ids()).iter().any(is_past)
    }
}

/// An item with its opening label, such as a glossary's term, in bold.
fn labelled(item: &str) -> String {
    let is_label = |label: &str| {
        word_count(label) <= LABEL_WORDS
            && !label.contains("[^")
            && label.matches('`').count().is_multiple_of(2)
    };
    match item.split_once(": ") {
        Some((label, rest)) if is_label(label) => format!("**{label}:** {rest}"),
        _ => item.to_owned(),
    }
}
