//! Citations, and the check that the file, the anchor and the words are all real.

use std::ops::Range;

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
    verdict: Verdict,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Found(Excerpt),
    Failed(String),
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
        match &self.verdict {
            Verdict::Found(excerpt) => Ok(excerpt),
            Verdict::Failed(reason) => Err(reason),
        }
    }
}

/// What can be cited: the files under `canon/`, with the artifact under review as it is staged.
#[derive(Clone, Copy)]
pub struct Canon<'a> {
    pub story: &'a Story,
    pub staged: Option<(Artifact, &'a str)>,
}

impl Canon<'_> {
    pub fn cite(&self, source: &str, quote: &str) -> Citation {
        let (source, quote) = (markdown::one_line(source), markdown::one_line(quote));
        let found = self.open(&source).and_then(|(text, scope)| {
            let places = places(&Haystack::new(&text, Leeway::Markup), &quote)?;
            match places.iter().find(|at| at.start < scope.end && scope.start < at.end) {
                Some(place) => Ok(excerpt(&text, place.clone())),
                None => {
                    let line = markdown::line_at(&text, places[0].start);
                    Err(format!("those words are not there, but on line {line}"))
                }
            }
        });
        Citation { source, quote, verdict: found.map_or_else(Verdict::Failed, Verdict::Found) }
    }

    /// Cites the line of `path` on which the words stand.
    pub fn cite_line(&self, path: &str, quote: &str) -> Citation {
        let mut citation = self.cite(path, quote);
        if let Ok(line) = citation.excerpt().map(|excerpt| excerpt.line) {
            citation.source += &format!("#L{line}");
        }
        citation
    }

    /// The text of the file that `source` names, and the bytes that its anchor covers.
    pub fn open(&self, source: &str) -> Result<(String, Range<usize>), String> {
        let (path, anchor) = source.split_once('#').unwrap_or((source, ""));
        let path = path.trim().trim_start_matches("./");
        let outside = || Err("that file is not inside canon/".to_owned());
        let text = match self.staged {
            Some((artifact, draft)) if artifact.path() == path => draft.to_owned(),
            _ if !path.starts_with("canon/") || path.contains("/../") => return outside(),
            _ if !self.story.path(path).is_file() => return Err("there is no such file".to_owned()),
            _ if !self.story.is_inside(path, "canon") => return outside(),
            _ => self.story.text(path).map_err(|error| error.message().to_owned())?,
        };
        let scope = self.scope(path, &text, anchor.trim())?;
        Ok((text, scope))
    }

    fn scope(&self, path: &str, text: &str, anchor: &str) -> Result<Range<usize>, String> {
        if anchor.is_empty() {
            return Ok(0..text.len());
        }
        if let Some(found) = pattern!(r"(?i)^L([0-9]+)(?:[-–]L?([0-9]+))?$").captures(anchor) {
            let line = |number: &str| {
                let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
                let line = index.and_then(|index| markdown::lines(text).nth(index));
                line.ok_or_else(|| format!("the file has no line {number}"))
            };
            let (start, _) = line(&found[1])?;
            let (last, written) = line(found.get(2).map_or(&found[1], |last| last.as_str()))?;
            return Ok(start..last + written.len());
        }
        if path == relationships::FILE {
            let all =
                Relationships::read(self.story).map_err(|error| error.message().to_owned())?;
            let row = all.row(anchor).map(|row| row.span.clone());
            return row.ok_or_else(|| format!("there is no relationship {anchor}"));
        }
        let section = markdown::sections(text).into_iter().find(|s| slug(s.title) == slug(anchor));
        let scope = section.map(|section| section.start..section.body.end);
        scope.ok_or_else(|| format!("the file has no heading “{anchor}”"))
    }
}

/// Where a quotation stands: one place at least.
pub fn places(haystack: &Haystack, quote: &str) -> Result<Vec<Range<usize>>, String> {
    // Marks round a quotation, and the stop that ends it, are often the quoter's.
    let bare = quote.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’….,;".contains(c));
    if text::content_words(bare).is_empty() && bare.split_whitespace().count() < 3 {
        return Err("it quotes too little to check".to_owned());
    }
    let places = haystack.find(bare);
    if places.is_empty() {
        Err("the file does not have those words".to_owned())
    } else {
        Ok(places)
    }
}

fn excerpt(text: &str, place: Range<usize>) -> Excerpt {
    let mut before = text[..place.start].rsplit('\n').next().unwrap_or_default().to_owned();
    if before.len() > MARGIN {
        let tail = &before[before.ceil_char_boundary(before.len() - MARGIN)..];
        before = format!("…{}", tail.split_once(' ').map_or(tail, |(_, words)| words));
    }
    let mut after = text[place.end..].lines().next().unwrap_or_default().to_owned();
    if after.len() > MARGIN {
        let head = &after[..after.floor_char_boundary(MARGIN)];
        after = format!("{}…", head.rsplit_once(' ').map_or(head, |(words, _)| words));
    }
    let line = markdown::line_at(text, place.start);
    Excerpt { line, before, words: markdown::one_line(&text[place]), after }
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
        let canon = Canon { story: &story, staged: Some((Artifact::Arc, "A staged line.\n")) };
        for (source, quote, verdict) in [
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
            match (citation.excerpt(), verdict) {
                (Ok(found), Ok(line)) => assert_eq!(found.line, line, "{source}"),
                (Err(reason), Err(cause)) => assert!(reason.contains(cause), "{source}: {reason}"),
                (found, _) => panic!("{source} {quote}: {found:?}"),
            }
        }
    }
}
