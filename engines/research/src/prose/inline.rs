//! One line of running text, in which only backticks mean anything: reading it and writing it.

use std::borrow::Cow;

use super::Prose;

/// Writes running text as Markdown that reads back as the same text, whatever it holds.
pub fn markdown(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let pieces: Vec<&str> = text.split('`').collect();
    for (index, piece) in pieces.iter().enumerate() {
        match (index % 2 == 1, index + 1 < pieces.len()) {
            (true, true) if piece.is_empty() => {}
            (true, true) => out.extend(["`", piece, "`"]),
            (true, false) => {
                out.push_str("\\`");
                escape(piece, &mut out);
            }
            (false, _) => escape(piece, &mut out),
        }
    }
    out
}

fn escape(text: &str, out: &mut String) {
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let word_before = out.ends_with(char::is_alphanumeric);
        let special = match c {
            '\\' | '*' | '<' | '~' | '#' => true,
            '_' => !(word_before && rest.starts_with(char::is_alphanumeric)),
            '&' => !rest.starts_with(' '),
            '[' => !rest.starts_with(char::is_alphabetic),
            ']' => rest.is_empty() || rest.starts_with(['(', '[', ':']),
            '>' | '-' | '+' => out.is_empty(),
            '.' | ')' => {
                word_before
                    && out.bytes().all(|b| b.is_ascii_digit())
                    && !rest.starts_with(char::is_alphanumeric)
            }
            _ => false,
        };
        if special {
            out.push('\\');
        }
        out.push(if c.is_control() { ' ' } else { c });
    }
}

/// Reads a title or another single line of Markdown as running text.
pub fn one_line(line: &str) -> String {
    // The leading word keeps "1. " or "# " from being read as a list or a heading, and the
    // stand-in keeps "[1]" from being read as a citation.
    let words: Vec<&str> = line.split_whitespace().collect();
    let guarded =
        substrate::pattern!(r"\[([0-9])").replace_all(&words.join(" "), "[\u{e000}$1").into_owned();
    let prose = Prose::parse(&format!("x {guarded}"));
    let text = prose.blocks.first().and_then(|block| block.text.get(1..)).unwrap_or_default();
    text.trim().replace('\u{e000}', "")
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

pub fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

/// Overwrites code with letters, byte for byte, so that its punctuation ends no sentence.
pub(super) fn mask_code(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut in_code = false;
    for c in text.chars() {
        match c {
            '`' => {
                masked.push(if in_code { 'x' } else { 'X' });
                in_code = !in_code;
            }
            c if in_code => masked.extend(std::iter::repeat_n('x', c.len_utf8())),
            c => masked.push(c),
        }
    }
    masked
}
