//! Writes a manuscript as Markdown, with its Quotables, footnotes and references.

use std::collections::BTreeSet;

use substrate::text::terms;

use super::Writer;
use super::manuscript::{Manuscript, Paragraph, Sentence};
use crate::gates::{QUOTABLES, quotable_fault};
use crate::masthead::Masthead;
use crate::prose::{markdown, plain};
use crate::source::Standing;

impl Writer<'_> {
    /// A paragraph in which nothing is cited is left out, and so is a section with no other.
    pub fn render(&self, manuscript: &Manuscript) -> String {
        let masthead = Masthead {
            title: &self.entry.title,
            subtitle: &plain(&manuscript.subtitle),
            date: &manuscript.date,
            authors: &self.config.authors,
            profile: self.entry.profile,
            writer: &manuscript.writer,
        };
        let (mut blocks, mut notes) = (vec![masthead.to_string()], Vec::new());
        for section in &manuscript.sections {
            let has_claim =
                |paragraph: &&Paragraph| paragraph.sentences.iter().any(Sentence::is_cited);
            for (index, paragraph) in section.paragraphs.iter().filter(has_claim).enumerate() {
                blocks.extend((index == 0).then(|| format!("## {}", markdown(&section.heading))));
                let cited = paragraph.sentences.iter().map(|one| self.cited(one, &mut notes));
                blocks.push(cited.collect::<Vec<_>>().join(" "));
                blocks.extend(self.example(paragraph).map(|code| format!("```\n{code}\n```")));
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

    /// `notes` holds the sources in the order of their first citation.
    fn cited(&self, sentence: &Sentence, notes: &mut Vec<usize>) -> String {
        let mut text = markdown(&sentence.text);
        for source in self.sources_of(sentence) {
            let at = notes.iter().position(|known| *known == source).unwrap_or_else(|| {
                notes.push(source);
                notes.len() - 1
            });
            text.push_str(&format!("[^{}]", at + 1));
        }
        text
    }

    /// The writer's own choices that keep the rule, spread over the sections; other sentences
    /// only make up the least number.
    pub(super) fn quotables<'m>(&self, manuscript: &'m Manuscript) -> Vec<&'m Sentence> {
        let mut fit = Vec::new();
        for (index, section) in manuscript.sections.iter().enumerate() {
            let mut offered = 0;
            for sentence in section.sentences().filter(|one| self.is_quotable(one)) {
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

    /// What a superseded source says is not true away from the paragraph that dates it.
    fn is_quotable(&self, sentence: &Sentence) -> bool {
        let is_past = |&at: &usize| self.library.sources[at].standing() == Standing::Superseded;
        sentence.is_cited()
            && sentence.fault().is_none()
            && quotable_fault(&markdown(&sentence.text)).is_none()
            && !self.sources_of(sentence).iter().any(is_past)
    }
}
