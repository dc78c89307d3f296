//! Running text: what the shared reader makes of Markdown, except that inline code keeps a pair
//! of backticks. Sources and papers are both read so, and the gates and the writers therefore agree
//! on what a sentence is.

use std::borrow::Cow;
use std::ops::Range;

use substrate::text::escape_markdown;
pub use substrate::text::prose::{Block, Kind, Prose, Style};
use substrate::text::prose::{Options, Span};
pub use substrate::text::word_count;

/// Reads a Markdown body, without its front matter.
pub fn read(body: &str) -> Prose {
    Prose::markdown_with(body, &Options { backticks: true, ..Options::default() })
}

/// Reads a title or another single line of Markdown.
pub fn one_line(line: &str) -> String {
    Block::inline(line, &Options { backticks: true, numbered: false, ..Options::default() }).text
}

/// Writes running text as Markdown that reads back as the same text, whatever it holds.
pub fn markdown(text: &str) -> String {
    let pieces: Vec<&str> = text.split('`').collect();
    let piece = |(index, piece): (usize, &&str)| match (index % 2 == 1, index + 1 < pieces.len()) {
        (true, true) if piece.is_empty() => String::new(),
        (true, true) => format!("`{piece}`"),
        (true, false) => escape_markdown(&format!("`{piece}")),
        (false, _) => escape_markdown(piece),
    };
    pieces.iter().enumerate().map(piece).collect()
}

/// The start of a sentence, for naming it in a message.
pub fn excerpt(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let more = if words.len() > 10 { "…" } else { "" };
    format!("“{}{more}”", words[..words.len().min(10)].join(" "))
}

/// Whether a sentence keeps its sense as bare text: it has no picture, gap or link within the
/// page, and does not open with a label in bold.
pub fn is_whole(block: &Block, sentence: &Range<usize>) -> bool {
    let spoils = |span: &Span| match &span.style {
        Style::Image => true,
        Style::Link(address) => address.starts_with('#'),
        Style::Strong => {
            span.range.start == 0
                && (block.text[..span.range.end].ends_with([':', '.'])
                    || block.text[span.range.end..].starts_with(':'))
        }
        _ => false,
    };
    !block.has_gap(sentence) && !spans(block, sentence).any(spoils)
}

/// The spans that start in a sentence. They are searched for, as a paragraph may have thousands.
pub fn spans<'a>(block: &'a Block, sentence: &Range<usize>) -> std::slice::Iter<'a, Span> {
    let before = |at: usize| block.spans.partition_point(|span| span.range.start < at);
    block.spans[before(sentence.start)..before(sentence.end)].iter()
}

/// The text without its backticks.
pub fn plain(text: &str) -> String {
    text.replace('`', "")
}

pub fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The text with each code span reduced to one capitalised word, for judging its grammar.
pub fn without_code(text: &str) -> String {
    let pieces = text.split('`').enumerate();
    pieces.map(|(index, piece)| if index % 2 == 1 { "Code" } else { piece }).collect()
}

/// Text that was saved from a terminal, without the terminal's own codes.
pub fn without_colour_codes(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') {
        substrate::pattern!(r"\x1b\[[0-9;]*[A-Za-z]").replace_all(text, "")
    } else {
        Cow::Borrowed(text)
    }
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn escaped_text_reads_back_unchanged(text in r"[A1]([a-c1_*<>&;#~!^:.()\[\]\\|-]| `a\*b` c){0,20}") {
            proptest::prop_assert_eq!(super::one_line(&super::markdown(&text)), text);
        }
    }
}
