//! What site generators and note tools add to Markdown, and take out again before a page is shown:
//! comments, template tags, MDX, wikilinks, highlights, block ids and attributes.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::builder::{GAP, WIKI};
use crate::pattern;

/// The old footnote syntax also reports markers that have no definition.
pub(super) const SYNTAX: Options = Options::ENABLE_OLD_FOOTNOTES
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// How the comments of HTML, Obsidian, MDX, Go, Handlebars, Jinja, kramdown, CriticMarkup and ERB
/// open and close.
const COMMENTS: [(&str, &str); 10] = [
    ("<!--", "-->"),
    ("%%", "%%"),
    ("{/*", "*/}"),
    ("{{/*", "*/}}"),
    ("{{!--", "--}}"),
    ("{#", "#}"),
    ("{::comment}", "{:/comment}"),
    ("{>>", "<<}"),
    ("{--", "--}"),
    ("<%#", "%>"),
];
const TEMPLATES: [(&str, &str); 3] = [("{{", "}}"), ("{%", "%}"), ("<%", "%>")];

/// Where the comments of every kind are, outside code.
pub fn comments(markdown: &str) -> Vec<Range<usize>> {
    if !markdown.contains(['{', '\x1b'])
        && !["<!--", "%%", "<%"].iter().any(|it| markdown.contains(it))
    {
        return Vec::new();
    }
    let comments = edits(markdown, false).into_iter().filter(|edit| edit.with.is_none());
    comments.map(|edit| edit.range).collect()
}

/// Where the code spans and blocks of code are, with their backticks.
fn code_ranges(markdown: &str) -> Vec<Range<usize>> {
    let events = Parser::new_ext(markdown, SYNTAX).into_offset_iter();
    let code =
        events.filter(|(it, _)| matches!(it, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    code.map(|(_, range)| range).collect()
}

/// The names, in lower case, that have an end tag.
pub(super) fn closed_tags(text: &str) -> HashSet<String> {
    let names = text.split("</").skip(1).filter_map(|rest| rest.split(['>', ' ']).next());
    names.filter(|name| name.len() < 60).map(str::to_ascii_lowercase).collect()
}

/// Plain Markdown, and the way back to the places in what was typed.
pub(super) struct Rewritten {
    pub text: String,
    /// For each edit, where its new text is and where its old text was.
    moves: Vec<(Range<usize>, Range<usize>)>,
}

impl Rewritten {
    pub fn new(markdown: &str, is_mdx: bool) -> Self {
        let (mut text, mut moves, mut from) = (String::new(), Vec::new(), 0);
        for Edit { range, with } in edits(markdown, is_mdx) {
            if let Some(kept) = markdown.get(from..range.start) {
                let is_before_stop =
                    with.is_none() && markdown[range.end..].starts_with(['.', ',']);
                text += if is_before_stop { kept.trim_end_matches(' ') } else { kept };
                let start = text.len();
                text += &with.unwrap_or_default();
                from = range.end;
                moves.push((start..text.len(), range));
            }
        }
        Self { text: text + &markdown[from..], moves }
    }

    pub fn origin(&self, at: usize) -> usize {
        match self.moves[..self.moves.partition_point(|(new, _)| new.start <= at)].last() {
            Some((new, old)) if at < new.end => old.start,
            Some((new, old)) => old.end + (at - new.end),
            None => at,
        }
    }
}

struct Edit {
    range: Range<usize>,
    /// `None` for a comment.
    with: Option<String>,
}

/// In order. Only one that was made ahead of the scan can lie inside another.
fn edits(text: &str, is_mdx: bool) -> Vec<Edit> {
    let marks = pattern!(
        r#"(?xm) \\[[:punct:]] | \x1b\[[0-9;]*[A-Za-z] | <!-- | %% | <% | == | \{
        | !?\[\[[^\[\]\n]+\]\] | \[![A-Za-z-]+\][+-]?
        | \^\[(?:[^\[\]]|\[[^\[\]]*\])*\] | \^[+−-]?[A-Za-z0-9]+\^ | ~[0-9]+~ | \^[A-Za-z0-9-]+[\ \t]*$
        | </?[A-Z][a-z][A-Za-z0-9.]*(?:\s(?:[^<>{}"]|"[^"]*"|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*)?/?>
        | ^(?:import\ (?:[A-Za-z0-9_{},*\s]+\ from\ )?['"]|export\ (?:const|let|default|function)\ )
        | ^:::.* | ^[\ \t>]*(?:•|(?:\#{1,6}|[-*+]|[0-9]+[.)])\u{a0})"#
    );
    let code = LazyCell::new(|| code_ranges(text));
    let mut scan = Scan { text, is_mdx, ..Scan::default() };
    let mut from = 0;
    while let Some(mark) = marks.find_at(text, from) {
        let next_code = code.get(code.partition_point(|code| code.end <= mark.start()));
        from = match next_code.filter(|code| code.start <= mark.start()) {
            Some(code) => code.end,
            None => (scan.read(mark.range())).unwrap_or(text.ceil_char_boundary(mark.start() + 1)),
        };
    }
    scan.edits.sort_by_key(|edit| edit.range.start);
    scan.edits
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a str,
    edits: Vec<Edit>,
    /// Closing marks that the rest of the text lacks, so that none is sought twice.
    absent: HashSet<&'static str>,
    closed: Option<HashSet<String>>,
    /// The file imports or exports, so its braces are expressions.
    is_mdx: bool,
    /// Where the highlight that is open ends.
    highlight: Option<usize>,
}

impl Scan<'_> {
    /// Deals with the mark at `at`, and tells where to go on. `None` if it is only text.
    fn read(&mut self, at: Range<usize>) -> Option<usize> {
        let (before, mark, after) =
            (&self.text[..at.start], &self.text[at.clone()], &self.text[at.end..]);
        let inner = mark.trim_matches(['^', '~']);
        match mark.as_bytes() {
            [b'\\', ..] => Some(at.end),
            b"{" | b"<!--" | b"%%" | b"<%" => {
                let start = at.start;
                (self.attributes(start).or_else(|| self.comment(start)))
                    .or_else(|| self.template(start))
                    .or_else(|| self.expression(start))
            }
            // Text that was saved from a terminal has its colour codes.
            [0x1b, ..] => self.hide(at),
            b"==" => self.highlight(at),
            [b'!', b'[', b'[', ..] => self.put(at, "![]()"),
            [b'[', b'[', ..] if after.starts_with('(') => None,
            [b'[', b'[', ..] => self.put(at, &wikilink(&mark[2..mark.len() - 2])),
            // A callout's title is a line of its own.
            [b'[', ..] if before.trim_end_matches(' ').ends_with('>') => {
                let end = at.end + after.find('\n').unwrap_or(after.len());
                self.put(end..end, "\n>");
                self.put(at, "")
            }
            [b'^', b'[', ..] => self.put(at, ""),
            [b'^', .., b'^'] => self.put(at, &format!("<sup>{inner}</sup>")),
            [b'^', ..] if before.ends_with(char::is_whitespace) => self.put(at, ""),
            [b'~', ..] if before.ends_with(|c: char| c.is_alphabetic() || c == ')') => {
                self.put(at, &format!("<sub>{inner}</sub>"))
            }
            [b'[' | b'^' | b'~', ..] => None,
            [b'<', ..] => self.component(at),
            [b'i' | b'e', ..] if before.is_empty() || self.opens_block(at.start) => {
                self.is_mdx = true;
                self.put(at.start..at.end + after.find("\n\n").unwrap_or(after.len()), "")
            }
            [b'i' | b'e', ..] => None,
            [b':', ..] => self.put(at, ""),
            // A no-break space, as Option+Space types it, would keep a heading from being one.
            _ => self.put(at, &mark.replace('•', "- ").replace('\u{a0}', " ")),
        }
    }

    fn put(&mut self, range: Range<usize>, with: &str) -> Option<usize> {
        let end = range.end;
        self.edits.push(Edit { range, with: Some(with.to_owned()) });
        Some(end)
    }

    fn hide(&mut self, range: Range<usize>) -> Option<usize> {
        let end = range.end;
        self.edits.push(Edit { range, with: None });
        Some(end)
    }

    /// Where the next `close` ends.
    fn end_of(&mut self, close: &'static str, from: usize) -> Option<usize> {
        let found = (!self.absent.contains(close)).then(|| self.text[from..].find(close))?;
        self.absent.extend(found.is_none().then_some(close));
        Some(from + found? + close.len())
    }

    fn opens_line(&self, at: usize) -> bool {
        self.text[..at].trim_end_matches([' ', '\t', '>']).chars().last().is_none_or(|c| c == '\n')
    }

    fn opens_block(&self, at: usize) -> bool {
        self.text[..at].ends_with("\n\n") || &self.text[..at] == "\n"
    }

    fn ends_line(&self, at: usize) -> bool {
        self.text[at..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| c == '\n')
    }

    fn comment(&mut self, start: usize) -> Option<usize> {
        let rest = &self.text[start..];
        let (open, close) = COMMENTS.into_iter().find(|(open, _)| rest.starts_with(open))?;
        let end = match self.end_of(close, start + open.len()) {
            Some(end) => end,
            // What is private stays so when its end is forgotten.
            None if open.starts_with('{') => return None,
            None if self.opens_line(start) => self.text.len(),
            None if self.text[..start].ends_with(' ') => {
                start + rest.find('\n').unwrap_or(rest.len())
            }
            None => return None,
        };
        self.hide(start..end)
    }

    fn template(&mut self, start: usize) -> Option<usize> {
        let rest = &self.text[start..self.text.floor_char_boundary(start + 2_000)];
        let (open, close) = TEMPLATES.into_iter().find(|(open, _)| rest.starts_with(open))?;
        let inner = rest[2..].split_once(close)?.0;
        let end = start + inner.len() + 4;
        let words = inner.trim_start_matches(['<', '%', '-', ' ', '/']);
        let name = words.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let is_value = open == "{{" && !inner.starts_with(['<', '%']);
        let is_alone = !is_value && self.opens_line(start) && self.ends_line(end);
        match name {
            _ if words.starts_with(['!', '#', '*']) => self.hide(start..end),
            "comment" if !is_value => {
                let last = self.end_of(if open == "{%" { "endcomment" } else { "/comment" }, end);
                let end = last.and_then(|last| self.end_of(close, last));
                self.hide(start..end.unwrap_or(self.text.len()))
            }
            "raw" if !is_value => {
                let last = self.end_of("endraw", end).and_then(|at| self.text[..at].rfind("{%"));
                self.put(start..end, "");
                last.filter(|last| *last >= end).or(Some(end))
            }
            "endraw" => self.put(start..end, ""),
            "highlight" | "endhighlight" if is_alone => self.put(start..end, "~~~~"),
            _ if is_alone => self.put(start..end, ""),
            _ => self.put(start..end, &GAP.to_string()),
        }
    }

    /// What stands between the braces that open at `start`, and where they end.
    fn braces(&self, start: usize) -> Option<(&str, usize)> {
        let rest = self.text[start..].strip_prefix('{')?;
        let length = rest.find(['{', '}', '\n']).filter(|at| rest[*at..].starts_with('}'))?;
        Some((&rest[..length], start + length + 2))
    }

    /// `{#id}`, `{.class}` or `{: target="_blank"}`, after a link or at the end of a line.
    fn attributes(&mut self, start: usize) -> Option<usize> {
        let (inner, end) = self.braces(start)?;
        let is_one = inner.starts_with([':', '#', '.'])
            && !inner.starts_with("::")
            && !inner.ends_with('#')
            && (self.text[..start].ends_with([')', ']', '*']) || self.ends_line(end));
        is_one.then(|| self.put(start..end, ""))?
    }

    fn expression(&mut self, start: usize) -> Option<usize> {
        let (inner, end) = self.braces(start)?;
        let is_one =
            self.is_mdx || inner.starts_with("props.") || inner.starts_with("frontmatter.");
        is_one.then(|| self.put(start..end, &GAP.to_string()))?
    }

    /// A component shows its children, or else something of its own. `Vec<String>` is neither.
    fn component(&mut self, at: Range<usize>) -> Option<usize> {
        let tag = &self.text[at.clone()];
        let name = tag.trim_start_matches(['<', '/']).split(['>', '/', ' ', '\n']).next()?;
        let closed = self.closed.get_or_insert_with(|| closed_tags(self.text));
        let is_closed = closed.contains(&name.to_ascii_lowercase());
        if tag.ends_with("/>") && !(self.opens_line(at.start) && self.ends_line(at.end)) {
            self.put(at, &GAP.to_string())
        } else if tag.ends_with("/>") || is_closed {
            self.put(at, "")
        } else {
            None
        }
    }

    fn highlight(&mut self, at: Range<usize>) -> Option<usize> {
        if self.highlight.take() != Some(at.start) {
            let marked = self.text[at.end..].split_once("==")?.0;
            let is_edge = |c: char| c.is_whitespace() || c == '=';
            let is_glued = self.text[..at.start].ends_with(|c: char| c.is_ascii_alphanumeric());
            if is_glued
                || marked.is_empty()
                || marked.trim_matches(is_edge) != marked
                || marked.contains("\n\n")
            {
                return None;
            }
            self.highlight = Some(at.end + marked.len());
        }
        self.put(at, "")
    }
}

/// `Note#Part|words` as a link. Without words of its own, it shows its note and part.
fn wikilink(inner: &str) -> String {
    if inner.chars().all(|c| c.is_ascii_digit()) && inner.len() < 4 {
        return format!("[{inner}]");
    }
    let (target, words) = inner.split_once('|').unwrap_or((inner, ""));
    let target = target.trim_end_matches('\\');
    let parts = target.split('#').filter(|part| !part.is_empty() && !part.starts_with('^'));
    let words = if words.is_empty() { &parts.collect::<Vec<_>>().join(" > ") } else { words };
    format!("[{words}](<{WIKI}{}>)", target.replace(['<', '>'], ""))
}
