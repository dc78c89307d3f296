//! Citations, and the check that the file, the anchor and the words are all real.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    ops::Range,
    rc::Rc,
};

use serde::{Deserialize, Serialize};
use substrate::{pattern, text};

use crate::{
    markdown,
    quotation::{Haystack, Leeway},
    story::{
        Story,
        position::Artifact,
        relationships::{self, Relationships},
        slug,
    },
};

/// How much of a long line is shown on each side of the cited words, in bytes.
const MARGIN: usize = 70;

/// A citation that has been checked. Only [`Canon::cite`] makes one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Citation {
    pub source: String,
    pub quote: String,
    #[serde(rename = "verdict")]
    outcome: Outcome,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Found(Excerpt),
    Failed(String),
}

/// Why a citation does not hold.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Unverified {
    #[error("that file is not inside canon/")]
    Outside,
    #[error("there is no such file")]
    NoFile,
    #[error("{}", .0.message())]
    Unreadable(#[from] substrate::Error),
    #[error("the file has no line {0}")]
    NoLine(String),
    #[error("the file has no heading “{0}”")]
    NoHeading(String),
    #[error("there is no relationship {0}")]
    NoRow(String),
    #[error("it quotes too little to check")]
    TooShort,
    #[error("the file does not have those words")]
    Absent,
    #[error("those words are not there, but on line {0}")]
    Moved(usize),
}

/// The cited words as the file has them, in their line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Excerpt {
    pub line: usize,
    pub before: String,
    pub words: String,
    pub after: String,
}

impl Citation {
    /// What was found, or why nothing was.
    pub fn excerpt(&self) -> Result<&Excerpt, &str> {
        match &self.outcome {
            Outcome::Found(excerpt) => Ok(excerpt),
            Outcome::Failed(reason) => Err(reason),
        }
    }
}

/// What can be cited: the files under `canon/`, with the artifact under review as it is staged.
pub struct Canon<'a> {
    pub story: &'a Story,
    staged: Option<(Artifact, &'a str)>,
    /// By the path that was cited, so that many citations of one file read it once.
    opened: RefCell<HashMap<String, Result<Rc<Page>, Unverified>>>,
}

/// A file, with what it takes to find a line, an anchor or some words in it.
struct Page {
    text: String,
    line_starts: Vec<usize>,
    anchors: OnceCell<Result<HashMap<String, Range<usize>>, Unverified>>,
    haystack: OnceCell<Haystack>,
}

impl<'a> Canon<'a> {
    pub fn new(story: &'a Story, staged: Option<(Artifact, &'a str)>) -> Self {
        Self { story, staged, opened: RefCell::default() }
    }

    pub fn cite(&self, source: &str, quote: &str) -> Citation {
        let (source, quote) = (markdown::one_line(source), markdown::one_line(quote));
        let found = self.open(&source).and_then(|(page, scope)| {
            let haystack = page.haystack.get_or_init(|| Haystack::new(&page.text, Leeway::Markup));
            match haystack.touching(bare(&quote)?, scope).next() {
                Some(place) => Ok(page.excerpt(place)),
                None => Err(Unverified::Moved(page.line_at(first_place(haystack, &quote)?.start))),
            }
        });
        let outcome = found.map_or_else(|why| Outcome::Failed(why.to_string()), Outcome::Found);
        Citation { source, quote, outcome }
    }

    /// Cites the line of `path` on which the words stand.
    pub fn cite_line(&self, path: &str, quote: &str) -> Citation {
        let mut citation = self.cite(path, quote);
        if let Ok(line) = citation.excerpt().map(|excerpt| excerpt.line) {
            citation.source += &format!("#L{line}");
        }
        citation
    }

    /// Why the file or the anchor of `source` is not there, if it is not.
    pub fn lack(&self, source: &str) -> Option<Unverified> {
        self.open(source).err()
    }

    /// The file that `source` names, and the bytes that its anchor covers.
    fn open(&self, source: &str) -> Result<(Rc<Page>, Range<usize>), Unverified> {
        let (path, anchor) = source.split_once('#').unwrap_or((source, ""));
        let path = path.trim().trim_start_matches("./");
        let read = || self.text(path).map(|text| Rc::new(Page::new(text)));
        let page = self.opened.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()?;
        let scope = self.scope(path, &page, anchor.trim())?;
        Ok((page, scope))
    }

    fn text(&self, path: &str) -> Result<String, Unverified> {
        match self.staged {
            Some((artifact, draft)) if artifact.path() == path => return Ok(draft.to_owned()),
            _ if !path.starts_with("canon/") || path.contains("/../") => {
                return Err(Unverified::Outside);
            }
            _ => {}
        }
        // A name that was made on macOS may have its accents in another Unicode form.
        let alike = || {
            let (folder, _) = path.rsplit_once('/').filter(|_| !path.is_ascii())?;
            self.story.list(folder).into_iter().find(|other| text::fold(other) == text::fold(path))
        };
        let exact = self.story.path(path).is_file().then(|| path.to_owned());
        let path = exact.or_else(alike).ok_or(Unverified::NoFile)?;
        if !self.story.is_inside(&path, "canon") {
            return Err(Unverified::Outside);
        }
        Ok(self.story.text(&path)?)
    }

    fn scope(&self, path: &str, page: &Page, anchor: &str) -> Result<Range<usize>, Unverified> {
        if anchor.is_empty() {
            return Ok(0..page.text.len());
        }
        if let Some(found) = pattern!(r"(?i)^L([0-9]+)(?:[-–]L?([0-9]+))?$").captures(anchor) {
            let last = found.get(2).map_or(&found[1], |last| last.as_str());
            return Ok(page.line(&found[1])?.start..page.line(last)?.end);
        }
        let is_rows = path == relationships::FILE;
        // Of two anchors with one name, the first counts.
        let anchors = page.anchors.get_or_init(|| {
            if !is_rows {
                let sections = markdown::sections(&page.text).into_iter().rev();
                return Ok(sections.map(|s| (slug(s.title), s.start..s.body.end)).collect());
            }
            let byte = |line: usize| page.line_starts.get(line).copied().unwrap_or(page.text.len());
            let rows = Relationships::read(self.story)?.rows.into_iter().rev();
            let rows =
                rows.map(|row| (row.id, byte(row.lines.start() - 1)..byte(*row.lines.end())));
            Ok(rows.filter_map(|(id, span)| Some((slug(&id?), span))).collect())
        });
        let scope = anchors.as_ref().map_err(Unverified::clone)?.get(&slug(anchor)).cloned();
        scope.ok_or_else(|| match is_rows {
            true => Unverified::NoRow(anchor.to_owned()),
            false => Unverified::NoHeading(anchor.to_owned()),
        })
    }
}

/// Where a quotation first stands.
pub fn first_place(haystack: &Haystack, quote: &str) -> Result<Range<usize>, Unverified> {
    let place = haystack.touching(bare(quote)?, 0..usize::MAX).next();
    place.ok_or(Unverified::Absent)
}

/// Marks round a quotation, and the stop that ends it, are often the quoter's.
fn bare(quote: &str) -> Result<&str, Unverified> {
    let bare = quote.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’….,;".contains(c));
    if text::content_words(bare).is_empty() && bare.split_whitespace().count() < 3 {
        return Err(Unverified::TooShort);
    }
    Ok(bare)
}

impl Page {
    fn new(text: String) -> Self {
        let line_starts = markdown::lines(&text).map(|(start, _)| start).collect();
        Self { text, line_starts, anchors: OnceCell::new(), haystack: OnceCell::new() }
    }

    fn line(&self, number: &str) -> Result<Range<usize>, Unverified> {
        let bytes = || {
            let number: usize = number.parse().ok()?;
            let end = self.line_starts.get(number).copied().unwrap_or(self.text.len());
            Some(*self.line_starts.get(number.checked_sub(1)?)?..end)
        };
        bytes().ok_or_else(|| Unverified::NoLine(number.to_owned()))
    }

    fn line_at(&self, byte: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= byte)
    }

    fn excerpt(&self, place: Range<usize>) -> Excerpt {
        let (text, line) = (&self.text, self.line_at(place.start));
        let before = &text[self.line_starts[line - 1]..place.start];
        let before = if before.len() > MARGIN {
            let tail = &before[before.ceil_char_boundary(before.len() - MARGIN)..];
            format!("…{}", tail.split_once(' ').map_or(tail, |(_, words)| words))
        } else {
            before.to_owned()
        };
        let near = &text[place.end..text.ceil_char_boundary(place.end + MARGIN + 1)];
        let after = near.lines().next().unwrap_or_default();
        let after = if after.len() > MARGIN {
            let head = &after[..after.floor_char_boundary(MARGIN)];
            format!("{}…", head.rsplit_once(' ').map_or(head, |(words, _)| words))
        } else {
            after.to_owned()
        };
        Excerpt { line, before, words: markdown::one_line(&text[place]), after }
    }
}

#[cfg(test)]
mod tests {
    use substrate::testing::{Sandbox, write};

    use super::*;

    #[test]
    fn only_a_real_file_anchor_and_quotation_pass() {
        let sandbox = Sandbox::new("mob");
        let file = |path, text| write(&sandbox.path(path), text);
        file(".pipeline-state.yaml", "position: {level: L1}\n");
        file("diary.md", "The tide turns.\n");
        file(
            "canon/world/bay.md",
            "# Bay\n\n## The Tides\n\nThe tide **turns** at\nnine o’clock.\n\n## Boats\n\nOne ferry.\n",
        );
        file(
            "canon/relationships.yaml",
            "relationships:\n- {id: rel_001, from: a, to: b, rel: owes}\n- {id: rel_002, from: b, to: a, rel: fears}\n",
        );
        std::os::unix::fs::symlink(sandbox.path("diary.md"), sandbox.path("canon/link.md"))
            .unwrap();
        let story = Story::at(sandbox.root()).unwrap();
        let canon = Canon::new(&story, Some((Artifact::Arc, "A staged line.\n")));
        for (source, quote, expected) in [
            ("canon/world/bay.md", "one ferry", Ok(10)),
            ("canon/world/bay.md#L5", "“The tide turns at nine o'clock.”", Ok(5)),
            ("canon/world/bay.md#L3-L6", "nine o'clock", Ok(6)),
            ("canon/world/bay.md#the-tides", "tide turns", Ok(5)),
            ("canon/relationships.yaml#rel_002", "fears", Ok(3)),
            ("canon/story-arc.md#L1", "staged line", Ok(1)),
            ("canon/world/reef.md", "one ferry", Err("no such file")),
            ("diary.md", "tide turns", Err("not inside")),
            ("canon/../diary.md", "tide turns", Err("not inside")),
            ("canon/link.md", "tide turns", Err("not inside")),
            ("canon/world", "one ferry", Err("no such file")),
            ("canon/world/bay.md#L99", "one ferry", Err("no line 99")),
            ("canon/world/bay.md#L0", "one ferry", Err("no line 0")),
            ("canon/world/bay.md#L5", "one ferry", Err("on line 10")),
            ("canon/world/bay.md#Boats", "tide turns", Err("on line 5")),
            ("canon/world/bay.md#Reefs", "one ferry", Err("no heading")),
            ("canon/world/bay.md#L5", "tide turns at ten", Err("does not have")),
            ("canon/world/bay.md", "tide … nine", Err("does not have")),
            ("canon/world/bay.md", "one ferr", Err("does not have")),
            ("canon/world/bay.md", "the", Err("too little")),
            ("canon/world/bay.md", "", Err("too little")),
            ("canon/relationships.yaml#rel_001", "fears", Err("on line 3")),
            ("canon/relationships.yaml#rel_009", "fears", Err("no relationship")),
        ] {
            let citation = canon.cite(source, quote);
            match (citation.excerpt(), expected) {
                (Ok(found), Ok(line)) => assert_eq!(found.line, line, "{source}"),
                (Err(reason), Err(cause)) => assert!(reason.contains(cause), "{source}: {reason}"),
                (found, _) => panic!("{source} {quote}: {found:?}"),
            }
        }
    }
}
