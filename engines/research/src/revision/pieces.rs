//! Markdown cut into sentences, headings and rows, which give the same bytes when they are joined.

use substrate::text::{one_line, sentences};

#[derive(Clone, PartialEq)]
pub struct Piece {
    /// The space before it, and the mark of its list item.
    pub gap: String,
    pub text: String,
}

impl Piece {
    /// What it is compared by, so that a paragraph may be wrapped anew.
    pub fn words(&self) -> String {
        one_line(&self.text)
    }

    /// 0 within a paragraph, 1 for an item or a row, and 2 after a blank line.
    pub fn distance(&self) -> usize {
        self.gap.matches('\n').count().min(2)
    }
}

pub fn cut(body: &str) -> Vec<Piece> {
    let is_break = |at: &usize| {
        let (before, after) = body.split_at(*at);
        let line = before[..before.len() - 1].rsplit('\n').next().unwrap_or_default();
        line.trim().is_empty()
            || line.starts_with('#')
            || after.starts_with(['|', '#', '\n'])
            || item_mark(after) > 0
    };
    let lines = body.match_indices('\n').map(|(at, _)| at + 1).filter(is_break);
    let starts = sentences(body).into_iter().map(|sentence| sentence.start);
    // A sentence that opens a line is found by the line, with its mark.
    let inner = starts.filter(|&at| {
        let before = body[..at].rsplit("\n\n").next().unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default();
        before.ends_with(char::is_whitespace)
            && !line.starts_with(['|', '#'])
            && (line.is_empty() || line[item_mark(line)..].contains(char::is_alphabetic))
    });
    let mut starts = Vec::from_iter(lines.chain(inner).chain([0, body.len()]));
    starts.sort_unstable();
    starts.dedup();
    let (mut pieces, mut gap) = (Vec::new(), String::new());
    for pair in starts.windows(2) {
        let whole = &body[pair[0]..pair[1]];
        let rest = whole[item_mark(whole)..].trim_start();
        gap.push_str(&whole[..whole.len() - rest.len()]);
        if !rest.is_empty() {
            let (text, after) = rest.split_at(rest.trim_end().len());
            pieces.push(Piece {
                gap: std::mem::replace(&mut gap, after.to_owned()),
                text: text.to_owned(),
            });
        }
    }
    pieces
}

/// The items of a numbered list are counted again, since some may have come or gone.
pub fn join(pieces: impl IntoIterator<Item = Piece>) -> String {
    let (mut body, mut number) = (String::new(), 0);
    for piece in pieces {
        let unnumbered = piece
            .gap
            .strip_suffix(". ")
            .map(|gap| gap.trim_end_matches(|c: char| c.is_ascii_digit()));
        match unnumbered.filter(|gap| gap.ends_with('\n')) {
            Some(gap) => {
                number += 1;
                body.push_str(&format!("{gap}{number}. "));
            }
            None => {
                number = if piece.distance() == 2 { 0 } else { number };
                body.push_str(&piece.gap);
            }
        }
        body.push_str(&piece.text);
    }
    body
}

/// The length of the "- " or "12. " that opens a line, or 0.
fn item_mark(line: &str) -> usize {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    match line.len() - rest.len() {
        0 if line.starts_with("- ") || line.starts_with("* ") => 2,
        digits @ 1..=2 if rest.starts_with(". ") => digits + 2,
        _ => 0,
    }
}
