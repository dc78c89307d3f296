//! References, as footnotes or a numbered list.

use std::collections::HashSet;

use super::outline::{Kind, Line, unmasked};
use crate::pattern;
use crate::text::prose::{Block, Options, Style};

/// A footnote, or an entry of the References list. An id that is defined twice gives two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Without brackets or `^`.
    pub id: String,
    /// The display text.
    pub text: String,
    /// Its first web address.
    pub url: Option<String>,
    /// A short author or publisher, when the text makes one plain. The reader alone finds none.
    pub source: Option<String>,
    /// Where it starts in the file, from 1.
    pub line: usize,
}

/// A reference that has been found but not yet read.
pub(super) struct Entry<'a> {
    id: String,
    pub footnote: bool,
    pub lines: &'a [Line<'a>],
    /// Its first line, after the id.
    opening: &'a str,
}

pub(super) fn entries<'a>(lines: &'a [Line<'a>]) -> Vec<Entry<'a>> {
    let mut found: Vec<Entry<'a>> = Vec::new();
    let footnotes: HashSet<_> = lines.iter().filter_map(footnote_id).collect();
    // The level of the References heading that is in force.
    let mut under = None;
    let mut last_number = 0;
    for (index, line) in lines.iter().enumerate() {
        let level = match line.kind {
            Kind::Heading(level) => Some(level),
            _ => line.is_label().then_some(usize::MAX),
        };
        if level.is_some() && under.is_none_or(|open| level <= Some(open)) {
            under = level.filter(|_| opens_references(line, footnotes.is_empty()));
            last_number = 0;
        }
        let (id, opening, footnote) = match (footnote_id(line), bracketed(line), line.kind) {
            (Some(id), ..) => (id.to_owned(), line.text, true),
            _ if under.is_none() => continue,
            (_, Some((id, rest)), _) => (id.to_owned(), rest, false),
            // Markdown numbers a list on from its first item, whatever the others say.
            (.., Kind::Item(Some(number))) if line.indent < 3 => {
                last_number = number.max(last_number + 1);
                (last_number.to_string(), line.text, false)
            }
            _ => continue,
        };
        if footnote || !footnotes.contains(id.as_str()) {
            let continues = |next: &&Line<'_>| {
                (next.kind == Kind::Text
                    || (matches!(next.kind, Kind::Item(None)) && next.indent > 1))
                    && bracketed(next).is_none()
            };
            let length = 1 + lines[index + 1..].iter().take_while(continues).count();
            found.push(Entry { id, footnote, lines: &lines[index..index + length], opening });
        }
    }
    found
}

fn footnote_id<'a>(line: &Line<'a>) -> Option<&'a str> {
    match line.kind {
        Kind::Definition(label) => label.strip_prefix('^'),
        _ => None,
    }
}

/// The id and the rest of `[1] …`, `- [1] …` or `[1]: …`.
fn bracketed<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
    let (id, rest) = match line.kind {
        Kind::Definition(label) => (label, line.text),
        _ => line.text.trim_start_matches(['*', '\\']).strip_prefix('[')?.split_once(']')?,
    };
    let id = id.trim_start_matches('^').trim_end_matches('\\');
    let rest = rest.strip_prefix("**").unwrap_or(rest).trim_start_matches([':', '.', ' ']);
    (id.parse::<u16>().is_ok() && !rest.starts_with("(http")).then_some((id, rest))
}

fn opens_references(line: &Line<'_>, no_footnotes: bool) -> bool {
    let title = line.title();
    pattern!(r"^(?:references|bibliography|works cited)\b").is_match(&title)
        || (no_footnotes
            && matches!(title.as_str(), "sources" | "citations" | "notes" | "endnotes"))
}

/// How to read this paper's lines: `[1]` is a marker unless the paper cites by footnotes alone.
pub(super) fn dialect(lines: &[Line<'_>], entries: &[Entry<'_>]) -> Options {
    let label = |line: &Line<'_>| match line.kind {
        Kind::Definition(label) if !label.starts_with('^') && label.parse::<u16>().is_err() => {
            Some(label.to_lowercase())
        }
        _ => None,
    };
    let is_module = |line: &Line<'_>| {
        let imports = line.text.starts_with("import ") && line.text.ends_with([';', '"', '\'']);
        line.kind == Kind::Text && (imports || line.text.starts_with("export const "))
    };
    Options {
        mdx: lines.iter().any(is_module),
        backticks: false,
        numbered: entries.is_empty() || entries.iter().any(|entry| !entry.footnote),
        labels: lines.iter().filter_map(label).collect(),
    }
}

impl Entry<'_> {
    /// `short_name` finds the source in an entry's Markdown and address.
    pub fn read(&self, short_name: fn(&str, Option<&str>) -> Option<String>) -> Reference {
        let rest = self.lines[1..].iter().map(|line| line.text);
        let markdown = std::iter::once(self.opening).chain(rest).collect::<Vec<_>>().join(" ");
        let markdown = unmasked(&markdown);
        let rendered = Block::inline(&markdown, &Options { numbered: false, ..Options::default() });
        let link = rendered.spans.into_iter().find_map(|span| match span.style {
            Style::Link(to) if to.starts_with("http") => Some(to),
            _ => None,
        });
        let url = link.or_else(|| bare_url(&markdown));
        Reference {
            id: self.id.clone(),
            source: short_name(&markdown, url.as_deref()),
            text: rendered.text,
            url,
            line: self.lines[0].number,
        }
    }
}

/// The first address, without the punctuation of the sentence round it.
fn bare_url(markdown: &str) -> Option<String> {
    let mut url = pattern!(r#"https?://[^\s<>"”`]+"#).find(markdown)?.as_str();
    let mut unopened = url.matches(')').count().saturating_sub(url.matches('(').count());
    loop {
        url = url.trim_end_matches(['.', ',', ';', ':', '*', '\'', ']']);
        match url.strip_suffix(')') {
            Some(shorter) if unopened > 0 => (url, unopened) = (shorter, unopened - 1),
            _ => return Some(url.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Paper;

    fn references(text: &str) -> Vec<String> {
        let paper = Paper::parse("p", text).unwrap();
        let show = |r: &super::Reference| format!("{} {}", r.id, r.url.as_deref().unwrap_or("-"));
        paper.references.iter().map(show).collect()
    }

    #[test]
    fn reads_every_style_of_reference() {
        for text in [
            "[^1]: A. https://a.org/x_(y).\n[^2]: B\n    <https://b.org>\n",
            "## References\n1. A (https://a.org/x_(y))\n1. [B](https://b.org)\n# Next\n3. No\n",
            "#### 9. REFERENCES\n[1] A, https://a.org/x_(y), 2020\n[2] B https://b.org\n",
            "# References\n## Primary\n- [1] https://a.org/x_(y)\n\n**Other**\n\n- [2] https://b.org",
        ] {
            assert_eq!(references(text), ["1 https://a.org/x_(y)", "2 https://b.org"], "{text}");
        }
        assert_eq!(references("[^tide-table]: On paper.\n```\n[^2]: no\n```"), ["tide-table -"]);
    }
}
