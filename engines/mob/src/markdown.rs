//! The little that is needed of Markdown: sections by their bytes, line numbers and tables.

use std::ops::Range;

pub use substrate::text::one_line;
use substrate::text::prose::{Block, Kind, Prose};

/// A heading and what stands under it, up to the next one that is no deeper.
#[derive(Debug, Clone)]
pub struct Section<'a> {
    pub title: &'a str,
    pub depth: usize,
    pub start: usize,
    pub body: Range<usize>,
}

pub fn sections(text: &str) -> Vec<Section<'_>> {
    let prose = Prose::markdown(text);
    let section = |(index, block): (usize, &Block)| {
        let Kind::Heading(depth) = block.kind else { return None };
        let Range { start, end } = block.range;
        let line = text[start..end].lines().next().unwrap_or_default();
        let end = text[..end].trim_end().len();
        let end = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
        let next =
            prose.blocks.get(prose.section(index).end).map_or(text.len(), |next| next.range.start);
        Some(Section {
            title: line.trim_matches(['#', ' ']),
            depth,
            start,
            body: end..next.max(end),
        })
    };
    prose.blocks.iter().enumerate().filter_map(section).collect()
}

/// The depth and title of a `#` heading, for text that is taken a line at a time.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let rest = line.trim_start_matches('#');
    let (depth, title) = (line.len() - rest.len(), rest.trim().trim_end_matches('#').trim_end());
    let spaced = rest.starts_with(char::is_whitespace);
    ((1..=6).contains(&depth) && spaced && !title.is_empty()).then_some((depth, title))
}

/// Each line, with its line break, and the byte at which it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)))
}

/// The number, from 1, of the line that holds a byte.
pub fn line_at(text: &str, byte: usize) -> usize {
    text.bytes().take(byte).filter(|byte| *byte == b'\n').count() + 1
}

/// Outside text on one line, unable to open a tag, a comment or a link.
pub fn inline(text: &str) -> String {
    one_line(text).replace('<', "&lt;").replace("](", "]&#40;")
}

/// A table whose cells stay cells, whatever they hold.
pub fn table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.join(" | "));
    let cell = |text: String| inline(&text).replace('\\', r"\\").replace('|', r"\|");
    let rows: String = rows.into_iter().map(|row| line(row.map(cell))).collect();
    format!("{}|{}\n{rows}", line(head.map(str::to_owned)), "---|".repeat(N))
}
