//! Reading citations and references back from a chapter, in whichever style they stand.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use substrate::{
    document::Details,
    pattern,
    text::{one_line, prose::comments},
};

use super::scan;
use crate::text::squashed;

/// How a citation names its work.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Id {
    Number(u32),
    Key(String),
    /// `Author Year`, as in a draft.
    Form(String),
}

#[derive(Debug, Clone)]
pub struct Citation {
    pub id: Id,
    /// Such as "see ".
    pub prefix: String,
    /// Such as "p. 4".
    pub locator: Option<String>,
}

/// Citations that stand together.
#[derive(Debug)]
pub struct Mark {
    pub range: Range<usize>,
    pub citations: Vec<Citation>,
}

/// An item of a numbered list of references.
pub struct Item {
    pub number: u32,
    pub range: Range<usize>,
    /// Where its words begin.
    pub start: usize,
}

impl std::fmt::Display for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(f, "[{number}]"),
            Self::Key(key) => write!(f, "[@{key}]"),
            Self::Form(form) => write!(f, "[{form}]"),
        }
    }
}

impl Citation {
    /// Its words between the brackets of a citation by name or by key.
    pub fn naming(&self, work: &str) -> String {
        let locator = self.locator.as_ref().map(|text| format!(", {text}")).unwrap_or_default();
        format!("{}{work}{locator}", self.prefix)
    }
}

/// A key as pandoc cites it.
pub fn at_key(key: &str) -> String {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(is_in_key);
    if key.split([':', '.', '/', '-']).all(is_word) {
        format!("@{key}")
    } else {
        format!("@{{{key}}}")
    }
}

fn is_in_key(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Every citation outside code and comments, in order.
pub fn all(text: &str) -> Vec<Mark> {
    let written = pattern!(
        r"(?x)(?:\^\[(?<link>\d+)\]\(\#ref-\d+\)\^ | \[\^(?<note>\d+)\])
          (?:\s\((?<pages>(?:pp?\.|págs?\.|PDF\ssheet|§)[^()]{1,40})\))?
        | \[(?<keys>[^\[\]^]*@[^\[\]]+)\]
        | \B(?<bare>@\w[\w:./-]*\w)(?:\s\[(?<place>p[^\[\]]{1,40})\])?"
    );
    let events = Parser::new(text).into_offset_iter();
    let code = events
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    let hidden: Vec<_> = code.map(|(_, range)| range).chain(comments(text)).collect();
    let mut marks = Vec::<Mark>::new();
    for found in written.captures_iter(text) {
        let range = found.get(0).map_or(0..0, |whole| whole.range());
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let named = |name: &str| found.name(name).map(|part| one_line(part.as_str()));
        let number = named("link").or(named("note")).and_then(|number| number.parse().ok());
        let citations = match (number, named("keys").or(named("bare"))) {
            (Some(number), _) => {
                let (id, locator) = (Id::Number(number), named("pages"));
                Some(vec![Citation { id, prefix: String::new(), locator }])
            }
            (None, Some(keys)) if !after.starts_with('(') && !before.ends_with('/') => {
                let keys = keys + " " + &named("place").unwrap_or_default();
                keys.split(';').map(keyed).collect()
            }
            _ => None,
        };
        let is_item = after.starts_with(':') && (before.is_empty() || before.ends_with('\n'));
        let is_hidden = before.ends_with('\\') || hidden.iter().any(|h| h.contains(&range.start));
        let Some(citations) = citations.filter(|_| !is_item && !is_hidden) else { continue };
        match marks
            .last_mut()
            .filter(|last| matches!(text[last.range.end..range.start].trim_end(), "" | ","))
        {
            Some(last) => {
                last.range.end = range.end;
                last.citations.extend(citations);
            }
            None => marks.push(Mark { range, citations }),
        }
    }
    marks.extend(scan::brackets(text, |_| false).into_iter().map(|bracket| {
        let citations = bracket.parts.into_iter().map(|part| Citation {
            id: Id::Form(part.form.unwrap_or(part.text)),
            prefix: part.prefix.map(|prefix| prefix + " ").unwrap_or_default(),
            locator: part.locator,
        });
        Mark { range: bracket.range, citations: citations.collect() }
    }));
    marks.sort_by_key(|mark| mark.range.start);
    marks.dedup_by(|next, mark| next.range.start < mark.range.end);
    marks
}

fn keyed(part: &str) -> Option<Citation> {
    let (prefix, rest) = part.trim().split_once('@')?;
    let (key, rest) = match rest.strip_prefix('{') {
        Some(rest) => rest.split_once('}')?,
        None => {
            let word = rest.split([' ', ',']).next()?;
            rest.split_at(word.trim_end_matches(|c| !is_in_key(c)).len())
        }
    };
    let locator = Some(rest.trim_matches([',', ' ']).replace("\\ ", " ")).filter(|l| !l.is_empty());
    (prefix.is_empty() || prefix.ends_with([' ', '-'])).then(|| Citation {
        id: Id::Key(key.to_owned()),
        prefix: prefix.trim_end_matches('-').to_owned(),
        locator,
    })
}

/// The text with each mark replaced, or kept where `write` gives nothing. `write` is also given
/// the text so far.
pub fn rewrite(text: &str, mut write: impl FnMut(&Mark, &mut String) -> Option<String>) -> String {
    let (mut result, mut from) = (String::new(), 0);
    for mark in all(text) {
        result += &text[from..mark.range.start];
        let written = write(&mark, &mut result);
        result += written.as_deref().unwrap_or(&text[mark.range.clone()]);
        from = mark.range.end;
    }
    result + &text[from..]
}

pub fn without(text: &str) -> String {
    rewrite(text, |_, before| {
        before.truncate(before.trim_end().len());
        Some(String::new())
    })
}

/// The items of the list of references.
pub fn items(text: &str) -> Vec<Item> {
    let openings =
        pattern!(r"(?m)^(?:### (\d+) \{#ref-\d+\}\s+|\[\^(\d+)\]:\s)").captures_iter(text);
    let item = |found: regex::Captures| {
        let opening = found.get(0)?.range();
        let lines = text[opening.end..].split_inclusive('\n');
        let own = lines.take_while(|line| !line.trim().is_empty() && !line.starts_with(['#', '[']));
        let end = opening.end + own.map(str::len).sum::<usize>();
        let end = text[..end].trim_end().len().max(opening.end);
        let number = found.get(1).or(found.get(2))?.as_str().parse().ok()?;
        Some(Item { number, range: opening.start..end, start: opening.end })
    };
    openings.filter_map(item).collect()
}

/// The place of the record that a reference is of: it has the title, and the most besides.
pub fn record_of<'a>(reference: &str, records: impl Iterator<Item = &'a Details>) -> Option<usize> {
    let reference = squashed(reference);
    let scored = records.enumerate().filter_map(|(at, details)| {
        let title = squashed(details.title.as_deref()?);
        let author = details.authors.first().map(|author| squashed(&author.family));
        let facts = [author, details.year().map(|year| year.to_string())];
        let agree = facts.iter().flatten().filter(|fact| reference.contains(*fact)).count();
        // A short title may be part of another's.
        let is_enough = agree > 0 || facts.iter().all(Option::is_none) || title.len() > 30;
        (is_enough && !title.is_empty() && reference.contains(&title)).then_some((
            title.len(),
            agree,
            at,
        ))
    });
    scored.max().map(|(.., at)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_is_read_and_look_alikes_are_not() {
        for (text, expected) in [
            ("So ^[1](#ref-1)^ (p. 4), ^[2](#ref-2)^.", "[1], p. 4; [2]"),
            ("So [^1]\n(PDF sheet 3) and [^2] (a guess).", "[1], PDF sheet 3 | [2]"),
            ("So [see @a:b, pp. 4–5; -@{c++}].", "see [@a:b], pp. 4–5; [@c++]"),
            (
                "As @adler91 [p. 2] says [Adler 1891, p. 3].",
                "[@adler91], p. 2 | [Adler 1891], p. 3",
            ),
            (
                "`[@a]` <!-- [^1] --> \\@me i@example.org [i@example.org] [^note]\n\n[^1]: Adler.",
                "",
            ),
        ] {
            let shown = |mark: Mark| {
                Vec::from_iter(mark.citations.iter().map(|c| c.naming(&c.id.to_string())))
                    .join("; ")
            };
            assert_eq!(Vec::from_iter(all(text).into_iter().map(shown)).join(" | "), expected);
        }
    }
}
