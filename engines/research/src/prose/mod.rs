//! Markdown read as running text: headings, blocks and sentences.
//!
//! Sources and papers go through this one reader, so the writer and the gates agree on what a
//! sentence is. Its text is plain, except that inline code keeps a pair of backticks.

mod inline;
mod parse;

use std::ops::Range;

pub use inline::{
    code_spans, markdown, one_line, plain, without_code, without_colour_codes, word_count,
};

/// The running text of one document.
#[derive(Debug, Default)]
pub struct Prose {
    pub headings: Vec<Heading>,
    pub blocks: Vec<Block>,
    /// The contents of every code block, one after another.
    pub code: String,
    /// How many headings are of the top rank.
    top_headings: usize,
}

#[derive(Debug)]
pub struct Heading {
    pub level: usize,
    pub text: String,
    pub parent: Option<usize>,
    /// Where it starts in the Markdown.
    pub offset: usize,
    /// Whether anything at all stands between it and the next heading of its rank.
    pub filled: bool,
}

/// A paragraph, list item or table cell.
#[derive(Debug, Default)]
pub struct Block {
    pub kind: Kind,
    pub text: String,
    /// Citation markers, removed from `text`, each with the place where it stood.
    pub markers: Vec<(usize, String)>,
    /// Places in `text` that lose their meaning in a quotation: images, links within the page,
    /// and labels in bold. In order.
    pub flaws: Vec<usize>,
    pub heading: Option<usize>,
    /// Where it starts in the Markdown.
    pub offset: usize,
    pub after_code: bool,
    pub before_code: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Paragraph,
    Item,
    Quote,
    Cell,
    Footnote,
}

impl Prose {
    /// Reads a Markdown body, without its front matter.
    pub fn parse(body: &str) -> Self {
        parse::prose(body)
    }

    /// Whether a heading is the document's title: the first, and the only one of the top rank.
    pub fn is_title(&self, index: usize) -> bool {
        index == 0
            && self.top_headings == 1
            && self.headings.first().is_some_and(|first| first.level == 1)
    }

    /// The heading at `index` and those above it, innermost first.
    pub fn trail(&self, index: Option<usize>) -> impl Iterator<Item = &Heading> {
        let at = |index: Option<usize>| self.headings.get(index?);
        std::iter::successors(at(index), move |heading| at(heading.parent))
    }
}

impl Block {
    /// The sentences, as ranges of `text`. Code never ends one; a marker after a stop always does.
    pub fn sentences(&self) -> Vec<Range<usize>> {
        let masked = inline::mask_code(&self.text);
        let stops = self.markers.iter().map(|(at, _)| *at).filter(|&at| {
            let (before, after) = masked.split_at(at);
            before.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?'])
                && after.starts_with(' ')
                && !after.trim_start().starts_with(char::is_lowercase)
        });
        let mut ranges = Vec::new();
        let mut start = 0;
        for end in stops.chain([masked.len()]) {
            let found = substrate::text::sentences(&masked[start..end]);
            ranges.extend(found.into_iter().map(|range| range.start + start..range.end + start));
            start = end;
        }
        ranges
    }

    /// The ids of the markers inside a sentence or at its end.
    pub fn markers_in(&self, sentence: &Range<usize>) -> Vec<String> {
        let after = |end: usize| self.markers.partition_point(|(at, _)| *at <= end);
        let within = &self.markers[after(sentence.start)..after(sentence.end)];
        let mut seen = std::collections::HashSet::new();
        within.iter().map(|(_, id)| id).filter(|id| seen.insert(*id)).cloned().collect()
    }

    /// The first flaw inside a sentence or just before it.
    pub fn flaw_in(&self, sentence: &Range<usize>) -> Option<usize> {
        let first = self.flaws.partition_point(|at| at + 1 < sentence.start);
        self.flaws.get(first).copied().filter(|at| *at < sentence.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sentences(body: &str) -> Vec<(String, Vec<String>)> {
        let prose = Prose::parse(body);
        let of_block = |block: &Block| -> Vec<_> {
            let pair =
                |at: Range<usize>| (block.text[at.clone()].to_owned(), block.markers_in(&at));
            block.sentences().into_iter().map(pair).collect()
        };
        prose.blocks.iter().flat_map(of_block).collect()
    }

    #[test]
    fn markup_goes_and_markers_stay_with_their_sentence() {
        type Cited = (&'static str, &'static [&'static str]);
        let cases: &[(&str, &[Cited])] = &[
            (
                "A **bold** [link](http://a.test).[^1] Next[^b] one.",
                &[("A bold link.", &["1"]), ("Next one.", &["b"])],
            ),
            (
                "Call `a. B` first. `c` is next.",
                &[("Call `a. B` first.", &[]), ("`c` is next.", &[])],
            ),
            ("It rose [1, 2]. It fell. [3]", &[("It rose.", &["1", "2"]), ("It fell.", &["3"])]),
            (
                "Bees, wasps, etc.[^1] Ants differ.[^2]",
                &[("Bees, wasps, etc.", &["1"]), ("Ants differ.", &["2"])],
            ),
            (
                "Wrapped\nline here.\n\n    code. More.\n\n- One item.",
                &[("Wrapped line here.", &[]), ("One item.", &[])],
            ),
            ("In [1999] it grew.", &[("In [1999] it grew.", &[])]),
        ];
        for (body, expected) in cases {
            let found = sentences(body);
            assert_eq!(found.len(), expected.len(), "{body}: {found:?}");
            for ((text, ids), (want_text, want_ids)) in found.iter().zip(*expected) {
                assert_eq!(text, want_text);
                assert_eq!(ids, want_ids, "{body}");
            }
        }
    }

    #[test]
    fn blocks_know_their_headings_and_neighbouring_code() {
        let prose = Prose::parse("# A\n## B\n### C\nLike so:\n\n    x = 1\n\nDone.\n## D\n");
        let trail: Vec<_> = prose.trail(prose.blocks[0].heading).map(|h| &h.text).collect();
        assert_eq!(trail, ["C", "B", "A"]);
        assert!(prose.blocks[0].before_code && prose.blocks[1].after_code);
        assert_eq!(
            prose.headings.iter().map(|h| h.filled).collect::<Vec<_>>(),
            [true, true, true, false]
        );
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn sentences_lie_within_their_block(body in r"([a-cÉé1 .`*\n>|#-]|\[\^1\]|\[2\]){0,40}") {
            for (text, _) in sentences(&body) {
                proptest::prop_assert!(!text.trim().is_empty());
            }
        }

        #[test]
        fn escaped_text_reads_back_unchanged(text in r"[A1][a-c1_*<>&;#~!^:.()\[\]\\|-]{0,20}") {
            proptest::prop_assert_eq!(one_line(&markdown(&text)), text);
        }
    }
}
