//! What engines take from a document: its plain text, sections, sentences and markers.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::{Block, Kind, Prose, Style, comments};
use crate::text::sentences;

impl Prose {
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
    /// Whether it is running text: a paragraph or an item.
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, Kind::Paragraph | Kind::Item(_))
    }

    /// The sentences, as ranges of the text. Code never ends one; a marker after a stop does.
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
            let found = sentences(&masked[start..end]).into_iter();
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

/// The Markdown without its comments.
pub fn without_comments(markdown: &str) -> Cow<'_, str> {
    let (mut kept, mut from) = (String::new(), 0);
    for comment in comments(markdown) {
        kept += &markdown[from..comment.start];
        from = comment.end;
    }
    if from == 0 { markdown.into() } else { (kept + &markdown[from..]).into() }
}
