//! What a reader of the rendered page sees, from Markdown or HTML: blocks of plain text, with
//! their styles and citation markers beside them.
//!
//! `site` takes out what site generators and note tools add to Markdown, `markdown` turns the
//! rest into elements, and `builder` makes blocks of those, as it does of a web page's.

pub(crate) mod builder;
mod markdown;
mod raised;
mod site;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

pub(crate) use raised::numbered_markers;
pub use raised::{is_citation, subscript, superscript};
pub use site::{code_ranges, comments, without_comments};

/// The text on one line, without markup or footnote markers.
pub fn display_text(markdown: &str) -> String {
    let options = Options { numbered: false, ..Options::default() };
    let prose = Prose::markdown_with(markdown.trim(), &options);
    let words = prose.blocks.iter().flat_map(|block| block.text.split_ascii_whitespace());
    words.collect::<Vec<_>>().join(" ")
}

/// As [`display_text`], for a title or another line in which a leading `#` or `1.` is only text.
pub fn inline_text(line: &str) -> String {
    Block::inline(line, &Options { numbered: false, ..Options::default() }).text
}

/// A document's blocks in reading order, headings among them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prose {
    /// Only a rule, a heading or a table's cell may be empty.
    pub blocks: Vec<Block>,
}

/// How to read Markdown.
#[derive(Clone, Debug)]
pub struct Options {
    /// `[1]` and `[2, 5]` are citation markers. On by default.
    pub numbered: bool,
    /// Code keeps a pair of backticks in the text, and any other backtick becomes `'`.
    pub backticks: bool,
    /// Braces hold expressions, as they do anyway below an `import` or `export`.
    pub mdx: bool,
    /// The labels, in lower case, of links that another part of the document defines.
    pub labels: HashSet<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { numbered: true, backticks: false, mdx: false, labels: HashSet::new() }
    }
}

/// A heading, a paragraph, an item, a cell or a block of code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// What it is.
    pub kind: Kind,
    /// What the page shows, on one line unless it is a block of code.
    pub text: String,
    /// In order of their starts.
    pub spans: Vec<Span>,
    /// In order.
    pub markers: Vec<Marker>,
    /// Where it is in the Markdown, with its bullet or `#`. Empty for HTML.
    pub range: Range<usize>,
    /// The place of the heading that it stands under.
    pub heading: Option<usize>,
    /// How many list items it is in.
    pub depth: usize,
    /// It is in a blockquote.
    pub quoted: bool,
}

/// What a block is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// With its level, from 1.
    Heading(usize),
    /// Running text, also the later paragraphs of an item.
    #[default]
    Paragraph,
    /// The start of a list item, with its number if it has one.
    Item(Option<u64>),
    /// Part of a table.
    Cell {
        /// From 0, where each row starts.
        column: usize,
        /// It heads its column or row.
        head: bool,
    },
    /// A paragraph of the footnote with this id.
    Footnote(String),
    /// With its language, which may be empty.
    Code(String),
    /// A line across the page.
    Rule,
}

/// A stretch of a block's text that is set apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// In the block's text. Empty for an image or a gap.
    pub range: Range<usize>,
    /// How it is set apart.
    pub style: Style,
}

/// How a span is set apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Style {
    /// Code within a line.
    Code,
    /// Bold.
    Strong,
    /// Italics.
    Emphasis,
    /// With its address, as written.
    Link(String),
    /// With the name of its note.
    WikiLink(String),
    /// A picture or an embedded note.
    Image,
    /// The page has something here that the file does not: a template's value, or a formula.
    Gap,
}

/// A citation that was taken out of a block's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// Where in the text it stood.
    pub at: usize,
    /// Without brackets or `^`.
    pub id: String,
}

impl Prose {
    /// Reads a Markdown body, without its front matter.
    pub fn markdown(body: &str) -> Self {
        Self::markdown_with(body, &Options::default())
    }

    /// As [`Self::markdown`], with other options than the default ones.
    pub fn markdown_with(body: &str, options: &Options) -> Self {
        markdown::read(body, options)
    }

    /// Plain text, with a blank line between blocks and ` | ` between the cells of a row.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for block in self.blocks.iter().filter(|block| !block.text.is_empty()) {
            text += match block.kind {
                _ if text.is_empty() => "",
                Kind::Cell { column: 1.., .. } => " | ",
                _ => "\n\n",
            };
            text += block.text.trim_end();
        }
        text
    }

    /// The headings above a block, innermost first.
    pub fn trail(&self, index: usize) -> impl Iterator<Item = &Block> {
        let above = |block: &Block| self.blocks.get(block.heading?);
        std::iter::successors(self.blocks.get(index).and_then(above), move |block| above(block))
    }

    /// The places of the blocks under a heading, up to the next one that is no deeper.
    pub fn section(&self, heading: usize) -> Range<usize> {
        let after = self.blocks.iter().skip(heading + 1);
        let under = after.take_while(|block| block.heading.is_some_and(|above| above >= heading));
        heading + 1..heading + 1 + under.count()
    }
}

impl Block {
    /// Reads one line of Markdown, in which a leading `#`, `>` or `2024.` is only text.
    pub fn inline(line: &str, options: &Options) -> Self {
        let line = format!("\u{1} {}", line.replace(['\n', '\r'], " "));
        markdown::read(&line, options).blocks.into_iter().reduce(Self::join).unwrap_or_default()
    }

    fn join(mut self, next: Self) -> Self {
        self.text.push(' ');
        let shift = self.text.len();
        self.text += &next.text;
        self.markers.extend(next.markers.into_iter().map(|it| Marker { at: it.at + shift, ..it }));
        let moved = |it: Span| Span { range: it.range.start + shift..it.range.end + shift, ..it };
        self.spans.extend(next.spans.into_iter().map(moved));
        self
    }

    /// Whether it is running text: a paragraph or an item.
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, Kind::Paragraph | Kind::Item(_))
    }

    /// The sentences, as ranges of the text. Code never ends one; a marker after a stop does.
    #[cfg(feature = "engine")]
    pub fn sentences(&self) -> Vec<Range<usize>> {
        let mut masked = self.text.clone();
        for span in self.spans.iter().filter(|span| span.style == Style::Code) {
            let word = "x".repeat(span.range.len()).replacen('x', "X", 1);
            masked.replace_range(span.range.clone(), &word);
        }
        let stops = self.markers.iter().map(|marker| marker.at).filter(|&at| {
            let (before, after) = masked.split_at(at);
            before.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?'])
                && after.starts_with(char::is_whitespace)
                && !after.trim_start().starts_with(char::is_lowercase)
        });
        let (mut ranges, mut start) = (Vec::new(), 0);
        for end in stops.chain([masked.len()]) {
            let found = super::sentences(&masked[start..end]).into_iter();
            ranges.extend(found.map(|range| range.start + start..range.end + start));
            start = end;
        }
        ranges
    }

    /// The ids of the markers inside a sentence or at its end, each once.
    pub fn markers_in(&self, sentence: &Range<usize>) -> Vec<String> {
        let after = |end: usize| self.markers.partition_point(|marker| marker.at <= end);
        let within = self.markers[after(sentence.start)..after(sentence.end)].iter();
        let mut seen = HashSet::new();
        within.map(|marker| &marker.id).filter(|id| seen.insert(*id)).cloned().collect()
    }

    /// Whether the page has words in or beside this stretch that its text lacks.
    pub fn has_gap(&self, range: &Range<usize>) -> bool {
        let first = self.spans.partition_point(|span| span.range.start < range.start);
        let mut near = self.spans[first..].iter().take_while(|span| span.range.start <= range.end);
        near.any(|span| span.style == Style::Gap)
    }
}
