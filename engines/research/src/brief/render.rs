//! Writes the chosen passages as a paper, with footnotes made from the sources' stored metadata.

use super::Assignment;
use super::lines::Line;
use super::select::Passage;
use super::themes::Theme;
use crate::dossier::Dossier;
use crate::gates::EXTRACTIVE;
use crate::masthead::Masthead;
use crate::prose::markdown;
use crate::source::Source;

/// Passages of one source share a paragraph until it has this many words.
const PARAGRAPH: usize = 35;
const METHOD: &str =
    "Each cited sentence is quoted from its source, and none was written for this brief.";
const NUMBERED: &str = " Where a numbered document speaks of itself, its number is given.";

pub fn paper(
    assignment: &Assignment,
    dossier: &Dossier,
    summary: &[Passage],
    themes: &[Theme],
    quotables: &[&Line],
) -> String {
    let mut notes = Notes { dossier, cited: Vec::new() };
    let mut blocks = Vec::new();
    if let Some((opening, points)) = summary.split_first() {
        blocks.extend(["## Summary".to_owned(), notes.paragraph(opening, true)]);
        let items = points.iter().map(|point| format!("- {}", notes.paragraph(point, true)));
        let points = Vec::from_iter(items);
        blocks.extend((!points.is_empty()).then(|| points.join("\n")));
    }
    for theme in themes {
        blocks.push(format!("## {}", markdown(theme.heading)));
        let (mut last, mut words) = (None::<(usize, bool)>, 0);
        for passage in &theme.passages {
            let voice = Some((passage[0].source, passage[0].is_voiced));
            let source = &dossier.sources[passage[0].source];
            let is_new = last.is_none_or(|(last, _)| last != passage[0].source)
                || dateline(source, passage) != source.dateline();
            let opens = is_new || voice != last || words >= PARAGRAPH;
            let text = notes.paragraph(passage, is_new || voice != last && passage[0].is_voiced);
            match blocks.last_mut() {
                Some(open) if !opens => open.extend([" ", &text]),
                _ => {
                    blocks.push(text);
                    words = 0;
                }
            }
            (last, words) = (voice, words + passage.iter().map(|line| line.words).sum::<usize>());
        }
    }
    let has_numbered = notes.cited.iter().any(|&at| dossier.sources[at].label().is_some());
    blocks.push(format!("*{METHOD}{}*", if has_numbered { NUMBERED } else { "" }));
    if !quotables.is_empty() {
        let items =
            (1..).zip(quotables).map(|(number, line)| format!("{number}. {}", notes.cited(line)));
        blocks.extend(["## Quotable Findings".to_owned(), Vec::from_iter(items).join("\n")]);
    }
    blocks.push("## References".to_owned());
    let sources = Vec::from_iter(notes.cited.iter().map(|&at| &dossier.sources[at]));
    blocks.extend((1..).zip(&sources).map(|(n, source)| format!("[^{n}]: {}", source.reference())));

    let years: Vec<u16> =
        Option::from_iter(sources.iter().map(|source| Some(source.date?.year))).unwrap_or_default();
    let span = match (years.iter().min(), years.iter().max()) {
        (Some(first), Some(last)) if first < last => format!(", {first} to {last}"),
        _ => String::new(),
    };
    let Assignment { title, date, authors, profile, .. } = *assignment;
    let subtitle = &format!("An evidence brief from {} sources{span}", sources.len());
    let masthead = Masthead { title, subtitle, date, authors, profile, writer: EXTRACTIVE };
    format!("{masthead}\n\n{}\n", blocks.join("\n\n"))
}

/// "Last year" needs its date, whatever its source is.
fn dateline(source: &Source, passage: Passage) -> Option<String> {
    let is_of_its_day = passage.iter().any(|line| super::grammar::is_of_its_day(&line.text));
    source.when().filter(|_| is_of_its_day).or(source.dateline())
}

/// Numbers the sources in the order in which they are first cited.
struct Notes<'a> {
    dossier: &'a Dossier,
    cited: Vec<usize>,
}

impl Notes<'_> {
    /// With `label`, after its speaker or its source's date and status, where the reader needs them.
    fn paragraph(&mut self, passage: Passage, label: bool) -> String {
        let source = &self.dossier.sources[passage[0].source];
        let lead = passage[0].is_voiced.then(|| source.speaker()).or(dateline(source, passage));
        let lead = lead.filter(|_| label).map(|lead| format!("**{}**", markdown(&lead)));
        Vec::from_iter(lead.into_iter().chain(passage.iter().map(|line| self.cited(line))))
            .join(" ")
    }

    fn cited(&mut self, line: &Line) -> String {
        let note = self.cited.iter().position(|&at| at == line.source).unwrap_or(self.cited.len());
        self.cited.extend((note == self.cited.len()).then_some(line.source));
        let (open, close) = if line.is_voiced { ("“", "”") } else { ("", "") };
        format!("{open}{}{close}[^{}]", markdown(&line.text), note + 1)
    }
}
