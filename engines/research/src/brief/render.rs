//! Writes the chosen passages as a paper, with footnotes made from the sources' stored metadata.

use super::quote::Quote;
use super::survey::Role;
use super::{Assignment, Chapter, Group, Passage};
use crate::masthead::Masthead;
use crate::prose::{markdown, word_count};
use crate::source::Source;

/// Passages shorter than this share a paragraph with the next.
const SHORT_PARAGRAPH: usize = 35;
const METHOD: &str = "Each cited sentence is quoted from its source, and none was written for this brief. \
    A name in square brackets stands where the source speaks of itself. \
    A linking word or a pointer to other text may be left out at either end of a sentence.";

pub fn paper(assignment: &Assignment, chapters: &[Chapter], quotables: &[&Quote]) -> String {
    let mut blocks = vec![masthead(assignment, chapters)];
    let point = |chapter: &Chapter| {
        let dateline = chapter.source.dateline().map(|line| format!("**{}** ", markdown(&line)));
        format!("- {}{}", dateline.unwrap_or_default(), cited(&chapter.summary, chapters))
    };
    let summary: Vec<String> =
        chapters.iter().filter(|chapter| !chapter.summary.is_empty()).map(point).collect();
    if !summary.is_empty() {
        blocks.extend(["## Summary".to_owned(), summary.join("\n")]);
    }
    blocks.push(format!("*{METHOD}*"));
    for (note, chapter) in (1..).zip(chapters) {
        blocks.extend(section(assignment, chapter, note, chapters));
    }
    let quotable =
        |(number, quote): (usize, &&Quote)| format!("{number}. {}", cited([*quote], chapters));
    blocks.push("## Quotable Findings".to_owned());
    blocks.push((1..).zip(quotables).map(quotable).collect::<Vec<_>>().join("\n"));
    blocks.push("## References".to_owned());
    blocks.extend(
        (1..)
            .zip(chapters)
            .map(|(note, chapter)| format!("[^{note}]: {}", chapter.source.reference())),
    );
    blocks.join("\n\n") + "\n"
}

fn masthead(assignment: &Assignment, chapters: &[Chapter]) -> String {
    let years: Option<Vec<u16>> =
        chapters.iter().map(|chapter| Some(chapter.source.date?.year)).collect();
    let years = years.unwrap_or_default();
    let span = match (years.iter().min(), years.iter().max()) {
        (Some(first), Some(last)) if first < last => format!(", {first} to {last}"),
        _ => String::new(),
    };
    let masthead = Masthead {
        title: &assignment.title,
        subtitle: &format!("An evidence brief from {} sources{span}", chapters.len()),
        date: &assignment.date,
        authors: &assignment.authors,
        profile: assignment.profile,
        writer: super::WRITER,
    };
    masthead.to_string()
}

fn section(
    assignment: &Assignment,
    chapter: &Chapter,
    note: usize,
    chapters: &[Chapter],
) -> Vec<String> {
    // A source on another subject, quoted for one part, goes under the name of that part.
    let promoted = match chapter.groups.as_slice() {
        [Group { theme: Some(theme), .. }]
            if chapter.role == Role::Partial
                && assignment.topic.is_named_by(theme)
                && word_count(theme) > 1 =>
        {
            Some(theme.as_str())
        }
        _ => None,
    };
    let subject = match chapter.source.subject().split_once(": ") {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(&assignment.title) => rest,
        _ => chapter.source.subject(),
    };
    let mut blocks = vec![
        format!("## {}", markdown(promoted.unwrap_or(subject))),
        format!("{}[^{note}]", chapter.source.introduction()),
    ];
    for group in &chapter.groups {
        blocks.extend(
            group
                .theme
                .as_ref()
                .filter(|_| promoted.is_none())
                .map(|theme| format!("### {}", markdown(theme))),
        );
        let mut paragraph: Passage = Vec::new();
        for passage in &group.passages {
            if let Some(witness) = chapters.iter().map(|other| other.source).find(|source| {
                source.sha256 != chapter.source.sha256
                    && passage.iter().any(|quote| quote.source == source.sha256)
            }) {
                blocks.push(format!(
                    "**{}** {}",
                    markdown(&credit(witness)),
                    cited(passage, chapters)
                ));
                continue;
            }
            if paragraph.iter().map(|quote| quote.words).sum::<usize>() >= SHORT_PARAGRAPH {
                blocks.push(cited(&std::mem::take(&mut paragraph), chapters));
            }
            paragraph.extend(passage.iter().cloned());
        }
        blocks.extend((!paragraph.is_empty()).then(|| cited(&paragraph, chapters)));
    }
    blocks
}

/// What goes before a source's sentence that stands in the section of another.
pub fn credit(source: &Source) -> String {
    let name = source.label().map(|(label, _)| label.to_owned()).or_else(|| source.short_name());
    format!("From {}:", name.as_deref().unwrap_or("another source").trim_matches(['[', ']']))
}

/// A source's footnote has the number of its chapter.
fn cited<'q>(quotes: impl IntoIterator<Item = &'q Quote>, chapters: &[Chapter]) -> String {
    let with_note = |quote: &Quote| {
        let index = chapters.iter().position(|chapter| chapter.source.sha256 == quote.source)?;
        Some(format!("{}[^{}]", markdown(&quote.text), index + 1))
    };
    quotes.into_iter().filter_map(with_note).collect::<Vec<_>>().join(" ")
}
