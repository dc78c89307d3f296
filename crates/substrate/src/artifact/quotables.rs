//! Quotables: the findings that a paper's author offers for quoting.

use std::sync::Arc;

use super::Reference;
use super::outline::{Kind, Line};
use crate::pattern;

/// One item of a Quotables section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quotable {
    /// Its place in the paper, from 1.
    pub number: usize,
    /// The display text: no markup or markers, and otherwise verbatim.
    pub text: String,
    /// As written, on one line.
    pub markdown: String,
    /// Where it starts in the file, from 1.
    pub line: usize,
    /// Those of its references that are defined, in order.
    pub references: Vec<Arc<Reference>>,
    /// It has a code span.
    pub code: bool,
    /// What must stand beside it when it is shown away from its paper.
    #[cfg(feature = "engine")]
    pub credit: super::Credit,
}

/// An item's Markdown and the line it starts on.
pub(super) struct Item {
    pub line: usize,
    pub markdown: String,
    /// What follows the dash of a line such as "— Jane Doe" below it.
    pub signed: Option<String>,
}

impl Item {
    /// Takes a line for its signature, if it is one.
    fn sign(&mut self, line: &str) {
        let name = line.strip_prefix(['—', '–', '―']).or(line.strip_prefix("-- "));
        self.signed = self.signed.take().or(name.map(str::to_owned));
    }
}

/// The items of every Quotables section.
pub(super) fn items(lines: &[Line<'_>]) -> Vec<Item> {
    let mut found = Vec::new();
    let mut rest = lines;
    while let Some(at) = rest.iter().position(is_opener) {
        let (opener, after) = (&rest[at], &rest[at + 1..]);
        let section = &after[..section_length(opener, after)];
        let listed = list_items(section);
        found.extend(if listed.is_empty() { quoted_paragraphs(section) } else { listed });
        rest = &after[section.len()..];
    }
    found
}

fn is_opener(line: &Line<'_>) -> bool {
    if !matches!(line.kind, Kind::Heading(_)) && !line.is_label() {
        return false;
    }
    let opener = pattern!(
        r"(?x)^quotables?(?:\s+(?:findings?|facts|lines|quotes|claims|stats|statistics))?
        \s*(?:$|[^\p{L}\s]|(?:per|part|by|from|for|and|[ivxl]+)\b)"
    );
    line.text.to_ascii_lowercase().contains("quotable") && {
        let title = line.title();
        // Under "Quotable Findings + Glossary", the list itself has its own heading.
        opener.is_match(&title) && !title.contains("glossary")
    }
}

/// How many of the lines after an opener belong to its section.
fn section_length(opener: &Line<'_>, after: &[Line<'_>]) -> usize {
    let level = match opener.kind {
        Kind::Heading(level) => level,
        _ => usize::MAX,
    };
    let back_matter =
        pattern!(r"^(?:glossary|references|bibliography|related (?:research|work))\b");
    let mut listed = false;
    let mut previous = opener;
    for (index, line) in after.iter().enumerate() {
        let titled = matches!(line.kind, Kind::Heading(_)) || line.is_label();
        let runs_on =
            line.kind == Kind::Text && matches!(previous.kind, Kind::Item(_) | Kind::Text);
        let prose = line.kind == Kind::Text && line.indent == 0 && !runs_on;
        let left_quote = opener.quoted
            && match line.kind {
                Kind::Blank => false,
                _ if !line.quoted => !runs_on,
                // After a bare blank line, anything but another item is another blockquote.
                Kind::Item(_) => false,
                _ => (listed || titled) && previous.kind == Kind::Blank && !previous.quoted,
            };
        let ends = left_quote
            || matches!(line.kind, Kind::Heading(other) if other <= level && line.quoted == opener.quoted)
            || (titled && (is_opener(line) || back_matter.is_match(&line.title())))
            || (opener.is_label() && listed && prose);
        if ends {
            return index;
        }
        listed |= matches!(line.kind, Kind::Item(_));
        previous = line;
    }
    after.len()
}

fn list_items(section: &[Line<'_>]) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    // The line that started the open item, and whether the lines now passing are part of it.
    let mut open: Option<&Line<'_>> = None;
    let (mut taking, mut introduced, mut after_blank) = (false, false, false);
    for line in section {
        let inside = open.is_some_and(|start| line.indent >= start.indent + 2);
        let same_quote = open.is_some_and(|start| start.quoted || !line.quoted);
        match (line.kind, items.last_mut()) {
            (Kind::Blank, _) => {}
            // A nested list completes an item that ends in a colon, and is otherwise a note on it.
            (Kind::Item(_), Some(item)) if inside => {
                introduced |= item.markdown.trim_end_matches('*').ends_with(':');
                taking = introduced;
                if taking {
                    let punctuated = item.markdown.ends_with([':', ';', ',', '.', '*']);
                    item.markdown += if punctuated { " " } else { "; " };
                    item.markdown += line.text;
                } else {
                    item.sign(line.text);
                }
            }
            (Kind::Item(_), _) => {
                items.push(Item {
                    line: line.number,
                    markdown: unbroken(line).to_owned(),
                    signed: None,
                });
                (open, taking, introduced) = (Some(line), true, false);
            }
            (Kind::Text, Some(item)) if same_quote && (inside || !after_blank) => {
                if taking {
                    item.markdown.extend([" ", unbroken(line)]);
                }
            }
            (Kind::Text, Some(item)) if inside => item.sign(line.text),
            _ => open = open.filter(|_| inside),
        }
        after_blank = line.kind == Kind::Blank;
    }
    items
}

/// Each blockquote paragraph but an introduction, a group's label or an attribution.
fn quoted_paragraphs(section: &[Line<'_>]) -> Vec<Item> {
    let paragraphs = section.chunk_by(|a, b| a.kind == b.kind && (a.quoted || !b.quoted));
    let mut items: Vec<Item> = Vec::new();
    for lines in paragraphs {
        let Some(first) = lines.first().filter(|first| first.kind == Kind::Text) else { continue };
        let markdown = lines.iter().map(unbroken).collect::<Vec<_>>().join(" ");
        let is_label = first.is_label() && markdown.split(' ').count() < 6;
        if markdown.starts_with(['—', '–', '―']) {
            items.last_mut().into_iter().for_each(|item| item.sign(&markdown));
        } else if first.quoted && !is_label && !markdown.ends_with(':') {
            items.push(Item { line: first.number, markdown, signed: None });
        }
    }
    items
}

/// The line without the backslash of a hard break.
fn unbroken<'a>(line: &Line<'a>) -> &'a str {
    line.text.strip_suffix('\\').unwrap_or(line.text)
}
