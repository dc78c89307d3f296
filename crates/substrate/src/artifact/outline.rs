//! A paper's body as classified lines, without its code blocks and comments.
//!
//! This only finds the Quotables and references, whose words `text::prose` reads. It goes by
//! lines because it is more generous than CommonMark, and because stored fingerprints depend on
//! which lines it takes.

use std::borrow::Cow;

use crate::text::prose::comments;

/// Stands for each byte of a comment. No reader shows it.
const COMMENT: char = '\u{1}';

/// The text with the comments of its body overwritten, byte for byte.
pub(super) fn masked(text: &str, body: usize) -> Cow<'_, str> {
    let mut masked = Cow::from(text);
    for comment in comments(&text[body..]) {
        let filler = COMMENT.to_string().repeat(comment.len());
        masked.to_mut().replace_range(body + comment.start..body + comment.end, &filler);
    }
    masked
}

/// A piece of masked text, without what stood for its comments.
pub(super) fn unmasked(text: &str) -> String {
    let mut kept = String::new();
    for piece in text.split(COMMENT) {
        if piece.starts_with(['.', ',']) {
            kept.truncate(kept.trim_end().len());
        }
        kept += piece;
    }
    kept.trim().to_owned()
}

/// One line of the body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    /// Counted from 1 in the whole file.
    pub number: usize,
    /// The byte offset of `text` in the whole file.
    pub at: usize,
    /// It is in a blockquote.
    pub quoted: bool,
    /// Its columns of indentation, after any `>`.
    pub indent: usize,
    pub kind: Kind<'a>,
    /// What follows the `>`, `#`, bullet or label.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind<'a> {
    Blank,
    /// A rule, a table row, or the start of a code block or comment.
    Break,
    Heading(usize),
    /// A list item, with its number if it has one.
    Item(Option<usize>),
    /// `[label]: …`, which is a footnote when the label starts with `^`.
    Definition(&'a str),
    Text,
}

/// The lines of `text` from the byte offset `body` on, numbered as in the file that was `typed`.
pub(super) fn lines<'a>(text: &'a str, body: usize, typed: &str) -> Vec<Line<'a>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    let mut hidden: Option<(Hidden<'_>, bool)> = None;
    let mut start = body;
    let mut number = text[..body].matches('\n').count() + 1;
    for raw in text[body..].split_inclusive('\n') {
        let mut line = classify(raw, start, number);
        number += typed[start..start + raw.len()].matches('\n').count();
        start += raw.len();
        // A code block in a blockquote ends with the blockquote.
        if let Some((block, _)) = hidden.filter(|(_, quoted)| line.quoted || !quoted) {
            hidden = hidden.filter(|_| !block.is_closed_by(raw));
            continue;
        }
        hidden = Hidden::opened_by(&line).map(|block| (block, line.quoted));
        if hidden.is_some() || (line.text.starts_with("<!--") && line.text.ends_with("-->")) {
            (line.kind, line.text) = (Kind::Break, "");
        }
        underline(&mut lines, &line);
        lines.push(line);
    }
    lines
}

/// Text that holds no structure and no citations.
#[derive(Clone, Copy)]
enum Hidden<'a> {
    Fence(&'a str),
    Comment,
}

impl<'a> Hidden<'a> {
    fn opened_by(line: &Line<'a>) -> Option<Self> {
        if line.text.starts_with("<!--") {
            return (!line.text.contains("-->")).then_some(Self::Comment);
        }
        let mark = line.text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = line.text.trim_start_matches(mark);
        let fence = &line.text[..line.text.len() - info.len()];
        (fence.len() >= 3 && !info.contains(mark)).then_some(Self::Fence(fence))
    }

    fn is_closed_by(self, raw: &str) -> bool {
        match self {
            Self::Comment => raw.contains("-->"),
            Self::Fence(fence) => {
                let text = raw.trim_start_matches([' ', '\t', '>']).trim_end();
                text.starts_with(fence) && text.chars().all(|c| fence.starts_with(c))
            }
        }
    }
}

fn classify(raw: &str, start: usize, number: usize) -> Line<'_> {
    let raw = raw.trim_end();
    let mut rest = raw;
    while let Some(inner) = rest.trim_start().strip_prefix('>') {
        rest = inner.strip_prefix(' ').unwrap_or(inner);
    }
    let content = rest.trim_start();
    let margin = &rest[..rest.len() - content.len()];
    let indent = margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
    let shown = content.trim_start_matches([COMMENT, ' ']);
    let (kind, text) = match shown {
        "" if !content.is_empty() => (Kind::Break, shown),
        _ => kind(shown, indent),
    };
    let text = text.trim_start();
    let at = start + raw.len() - text.len();
    Line { number, at, quoted: rest.len() < raw.len(), indent, kind, text }
}

fn kind(content: &str, indent: usize) -> (Kind<'_>, &str) {
    let spaced = |rest: &str| rest.is_empty() || rest.starts_with(char::is_whitespace);
    let Some(first) = content.chars().next() else { return (Kind::Blank, content) };
    let after = &content[first.len_utf8()..];
    let is_rule = || content.len() >= 3 && content.chars().all(|c| c == first || c == ' ');
    let found = match first {
        '-' | '*' | '_' | '=' if is_rule() => Some((Kind::Break, content)),
        '|' => Some((Kind::Break, content)),
        '-' | '*' | '+' | '•' => spaced(after).then_some((Kind::Item(None), after)),
        '#' if indent < 4 => {
            let title = content.trim_start_matches('#');
            let level = content.len() - title.len();
            (level <= 6 && spaced(title)).then_some((Kind::Heading(level), title))
        }
        '0'..='9' => {
            let rest = content.trim_start_matches(|c: char| c.is_ascii_digit());
            let number = content[..content.len() - rest.len()].parse().ok().filter(|n| *n < 1000);
            let rest =
                rest.strip_prefix(['.', ')']).filter(|rest| spaced(rest) && number.is_some());
            rest.map(|rest| (Kind::Item(number), rest))
        }
        '[' => (after.split_once(']'))
            .and_then(|(label, rest)| Some((Kind::Definition(label), rest.strip_prefix(':')?))),
        _ => None,
    };
    found.unwrap_or((Kind::Text, content))
}

/// A lone line of text that is underlined with `===` or `---` is a heading.
fn underline(lines: &mut [Line<'_>], next: &Line<'_>) {
    let level = match next.text.as_bytes() {
        [b'=', b'=', ..] => 1,
        [b'-', b'-', ..] => 2,
        _ => return,
    };
    if let [before @ .., title] = lines
        && (next.kind, title.kind, title.quoted) == (Kind::Break, Kind::Text, next.quoted)
        && title.indent == 0
        && before.last().is_none_or(|before| before.kind == Kind::Blank)
    {
        title.kind = Kind::Heading(level);
    }
}

impl Line<'_> {
    /// A heading's words in lower case, without emphasis, ornaments or a section number.
    pub fn title(&self) -> String {
        let lower = self.text.to_lowercase().replace(['*', '_', '`', COMMENT], "");
        let numbering = crate::pattern!(
            r"^[^\p{L}0-9]*(?:(?:(?:part|section|appendix) \w+|[0-9][0-9.]*|[ivx]+\.)[^\p{L}0-9]+)?"
        );
        numbering.replace(&lower, "").trim_end_matches(['#', ':', ' ']).to_owned()
    }

    /// The whole line is bold, and so serves as a heading.
    pub fn is_label(&self) -> bool {
        let inner = |mark| self.text.trim_end_matches(':').strip_prefix(mark)?.strip_suffix(mark);
        let bold = ["**", "__"].into_iter().any(|m| inner(m).is_some_and(|text| !text.contains(m)));
        self.kind == Kind::Text && bold
    }
}
