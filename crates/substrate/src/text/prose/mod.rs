//! What a reader of the rendered page sees, from Markdown or HTML: blocks of plain text, with
//! their styles and citation markers beside them.
//!
//! `site` takes out what site generators and note tools add to Markdown, `markdown` turns the
//! rest into elements, and `builder` makes blocks of those, as it does of a web page's.

pub(crate) mod builder;
mod markdown;
mod raised;
#[cfg(feature = "engine")]
mod search;
mod site;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

pub(crate) use raised::numbered_markers;
pub use raised::{is_citation, subscript, superscript};
#[cfg(feature = "engine")]
pub use search::without_comments;
pub use site::comments;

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
}
