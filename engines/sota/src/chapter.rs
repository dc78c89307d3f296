//! A chapter or a draft as blocks and sentences, each with its place in the Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use substrate::{
    files,
    text::{Language, fold, front_matter},
};

use crate::{cite::marks, text::squashed};

pub struct Block {
    pub kind: Kind,
    /// Its words, without a heading's `#` or an item's bullet. A row has its whole line.
    pub range: Range<usize>,
}

#[derive(PartialEq)]
pub enum Kind {
    Heading(usize),
    Paragraph,
    Quotation,
    /// With its cells.
    Header(Vec<String>),
    Row(Vec<String>),
}

/// What stands under one `##` heading.
pub struct Part<'a> {
    pub heading: &'a str,
    /// From the end of its heading to the end of its last block.
    pub range: Range<usize>,
}

/// A replacement of some of a text. An empty range inserts.
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// All but the front matter, code and the list of references.
pub fn blocks(text: &str) -> Vec<Block> {
    let body = front_matter::split(text).1;
    let (offset, items) = (text.len() - body.len(), marks::items(text));
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    let (mut blocks, mut words, mut cells) = (Vec::new(), None::<Range<usize>>, Vec::new());
    let mut quoted = 0;
    for (event, range) in Parser::new_ext(body, options).into_offset_iter() {
        let range = range.start + offset..range.end + offset;
        let line = range.start..text[..range.end].trim_end().len().max(range.start);
        let ended = match &event {
            Event::Start(tag) => Some(tag.to_end()).filter(is_block).map(|_| None),
            Event::End(end) => is_block(end).then_some(Some(*end)),
            Event::Html(_) | Event::Rule => continue,
            _ => None,
        };
        let Some(ended) = ended else {
            // The parser leaves out the backslash of an escape.
            let start = range.start - usize::from(text[..range.start].ends_with('\\'));
            words = Some(words.map_or(start, |words| words.start)..range.end);
            continue;
        };
        let found = match (ended, words.take()) {
            (Some(TagEnd::TableCell), words) => {
                cells.push(words.map_or("", |words| &text[words]).to_owned());
                None
            }
            (Some(TagEnd::TableHead), _) => Some((Kind::Header(std::mem::take(&mut cells)), line)),
            (Some(TagEnd::TableRow), _) => Some((Kind::Row(std::mem::take(&mut cells)), line)),
            (Some(TagEnd::CodeBlock), _) | (_, None) => None,
            (Some(TagEnd::Heading(level)), Some(words)) => {
                Some((Kind::Heading(level as usize), words))
            }
            (_, Some(words)) => {
                Some((if quoted > 0 { Kind::Quotation } else { Kind::Paragraph }, words))
            }
        };
        blocks.extend(found.map(|(kind, range)| Block { kind, range }));
        quoted += i32::from(matches!(event, Event::Start(Tag::BlockQuote(_))));
        quoted -= i32::from(matches!(event, Event::End(TagEnd::BlockQuote(_))));
    }
    blocks.retain(|block| {
        !items.iter().any(|item| item.range.contains(&block.range.start))
            && !text[block.range.clone()].starts_with(":::")
    });
    blocks
}

fn is_block(end: &TagEnd) -> bool {
    !matches!(end, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image)
}

impl Block {
    /// A quotation or a row is one, and a heading has none. No citation can mislead, as "n.d." or
    /// "p. 4" would, and one after a full stop stays with the sentence before it.
    pub fn sentences(&self, text: &str, language: Language) -> Vec<Range<usize>> {
        match self.kind {
            Kind::Heading(_) | Kind::Header(_) => return Vec::new(),
            Kind::Quotation | Kind::Row(_) => return vec![self.range.clone()],
            Kind::Paragraph => {}
        }
        let paragraph = &text[self.range.clone()];
        let masked = marks::rewrite(paragraph, |mark, _| {
            Some(format!("[{}]", "1".repeat(mark.range.len() - 2)))
        });
        let masked = masked.replace('\n', " ");
        // A full stop after a citation ends its sentence, even where the word before is "I/O".
        let is_end = |at: &usize| masked[*at..].starts_with(char::is_uppercase);
        let ends = masked.match_indices("1]. ").map(|(at, stop)| at + stop.len()).filter(is_end);
        let bounds: Vec<_> = [0].into_iter().chain(ends).chain([masked.len()]).collect();
        let ranges = bounds.windows(2).flat_map(|pair| {
            let within = language.sentences(&masked[pair[0]..pair[1]]).into_iter();
            within.map(|range| pair[0] + range.start..pair[0] + range.end)
        });
        let ranges = ranges.filter(|range| paragraph.get(range.clone()).is_some());
        ranges.map(|range| self.range.start + range.start..self.range.start + range.end).collect()
    }
}

pub fn sentences(text: &str, language: Language) -> Vec<Range<usize>> {
    blocks(text).iter().flat_map(|block| block.sentences(text, language)).collect()
}

pub fn parts(text: &str) -> Vec<Part<'_>> {
    let mut headings = blocks(text);
    headings.retain(|block| block.kind == Kind::Heading(2));
    let line_start = |block: &Block| text[..block.range.start].rfind('\n').unwrap_or(0);
    let ends = headings.iter().skip(1).map(line_start).chain([text.len()]);
    let part = |(heading, end): (&Block, usize)| {
        let start = heading.range.end;
        let range = start..text[..end].trim_end().len().max(start);
        Part { heading: &text[heading.range.clone()], range }
    };
    headings.iter().zip(ends).map(part).collect()
}

/// The part that has this name, or else, since the user may have renamed it, this number.
pub fn part_named<'a>(
    parts: &'a [Part],
    name: &str,
    number: Option<usize>,
) -> Option<&'a Part<'a>> {
    let words = |part: &Part| {
        squashed(part.heading.trim_start_matches(|c: char| c.is_numeric() || c == '.'))
    };
    let named = parts.iter().find(|part| words(part) == squashed(name));
    named.or_else(|| {
        parts
            .iter()
            .find(|part| number.is_some_and(|n| part.heading.starts_with(&format!("{n}. "))))
    })
}

/// The same for the same words, however they are wrapped.
pub fn fingerprint(text: &str) -> String {
    files::digest(fold(text))[..12].to_owned()
}

/// The text after the edits. Of two that overlap, the first is made.
pub fn edited(text: &str, edits: &[Edit]) -> String {
    let mut edits: Vec<_> = edits.iter().collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let (mut result, mut from) = (String::new(), 0);
    for edit in edits {
        if edit.range.start >= from || edit.range.is_empty() {
            result.extend([&text[from..edit.range.start.max(from)], &edit.text]);
            from = from.max(edit.range.end);
        }
    }
    result + &text[from..]
}

impl Edit {
    pub fn insert(at: usize, text: String) -> Self {
        Self { range: at..at, text }
    }

    /// Removes a sentence, a row or a block, with the space that parts it from the one before.
    pub fn remove(text: &str, range: &Range<usize>) -> Self {
        let after = &text[range.end..];
        let range = match after.starts_with(' ') && text[..range.start].ends_with('\n') {
            true => range.start..range.end + 1,
            false => text[..range.start].trim_end_matches([' ', '\n', '>']).len()..range.end,
        };
        Self { range, text: String::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_are_found_in_prose_items_quotations_and_rows_but_not_in_references() {
        let text = "---\na: b\n---\n# Title\n\nOne ^[1](#ref-1)^ (p. 4). Two\nwraps. [^1] *Three* ends.\n\n\
                    - Four I/O [A 2020]. Big ones.\n\n> Five. Six.\n\n| a | b |\n|-|-|\n| c | |\n\n```\nCode.\n```\n\n[^1]: Adler, I. Mud.\n";
        let found =
            Vec::from_iter(sentences(text, Language::English).into_iter().map(|at| &text[at]));
        assert_eq!(
            found,
            [
                "One ^[1](#ref-1)^ (p. 4).",
                "Two\nwraps. [^1]",
                "*Three* ends.",
                "Four I/O [A 2020].",
                "Big ones.",
                "Five. Six.",
                "| c | |"
            ]
        );
    }
}
