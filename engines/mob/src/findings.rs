//! What the last report found, and those findings as comments for a session.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, Versioned, store, text};

use crate::{
    citation::Canon,
    inbox::Waiting,
    quotation::{self, Edit},
    room::comment::{Comment, Origin, Resolution, Ruling},
    story::{Story, agent::Agent, position::Artifact},
    trace::Memories,
};

pub const FILE: &str = ".mob/report.json";
/// The most bytes of a paragraph that are kept on each side of the quoted words.
const MARGIN: usize = 420;
/// What ends a paragraph, in a quotation or outside one.
const BREAKS: [&str; 3] = ["\n\n", "\n>\n", "\n> \n"];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Saved {
    /// Of the book and the settings that it was made from.
    pub revision: String,
    pub findings: Vec<Finding>,
}

impl Versioned for Saved {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Contradiction,
    Thread,
    Name,
    Phrase,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    /// Begins with its kind.
    pub id: String,
    pub kind: FindingKind,
    pub summary: String,
    pub text: String,
    /// The first is the one to change.
    pub passages: Vec<Passage>,
    pub edits: Vec<Edit>,
}

/// Some words of a scene, exactly as it has them, in their paragraph.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Passage {
    pub scene: Artifact,
    pub line: usize,
    pub before: String,
    pub quote: String,
    pub after: String,
}

impl Passage {
    pub fn new(scene: Artifact, text: &str, place: Range<usize>) -> Self {
        let near = &text[text.ceil_char_boundary(place.start.saturating_sub(MARGIN))..place.start];
        let before = match BREAKS.iter().filter_map(|gap| Some(near.rfind(gap)? + gap.len())).max()
        {
            Some(start) => near[start..].trim_start_matches(['>', ' ']).to_owned(),
            None if near.len() == place.start => near.to_owned(),
            None => format!("…{}", near.split_once(' ').map_or(near, |(_, words)| words)),
        };
        let near = &text[place.end..text.floor_char_boundary(place.end + MARGIN)];
        let after = match BREAKS.iter().filter_map(|gap| near.find(gap)).min() {
            Some(end) => near[..end].to_owned(),
            None if place.end + near.len() == text.len() => near.trim_end().to_owned(),
            None => format!("{}…", near.rsplit_once(' ').map_or(near, |(words, _)| words)),
        };
        let line = crate::markdown::line_at(text, place.start);
        Self { scene, line, before, quote: text[place].to_owned(), after }
    }

    pub fn source(&self) -> String {
        format!("{}#L{}", self.scene.path(), self.line)
    }

    pub fn paragraph(&self) -> String {
        text::one_line(&format!("{}{}{}", self.before, self.quote, self.after))
    }
}

impl Finding {
    /// `key` is what stays the same about it from one report to the next.
    pub fn new(
        kind: FindingKind,
        key: &str,
        summary: String,
        text: String,
        passages: Vec<Passage>,
    ) -> Self {
        let id = format!("{kind:?}-{}", crate::story::fingerprint(key)).to_lowercase();
        Self { id, kind, summary, text, passages, edits: Vec::new() }
    }

    /// Whether one of these comments was this finding. A model that reads the chapter again may
    /// quote other words of the same paragraphs.
    pub fn is_among(&self, dismissed: &[&Comment]) -> bool {
        let kind = |id: &str| id.split('-').next().map(str::to_owned);
        let is_here = |quote: &str| {
            self.passages.iter().any(|own| text::contains_folded(&own.paragraph(), quote))
        };
        dismissed.iter().any(|comment| {
            let is_alike = self.kind <= FindingKind::Thread
                && comment.id().and_then(kind) == kind(&self.id)
                && comment.citations.iter().all(|cited| is_here(&cited.quote));
            comment.id() == Some(&self.id) || is_alike
        })
    }
}

impl Saved {
    pub fn read(story: &Story) -> Result<Option<Self>> {
        let file = story.record(FILE)?;
        file.bytes.map(|bytes| store::from_json(&file.path, &bytes)).transpose()
    }
}

/// The findings that the author has rejected, or accepted with nothing to change. `unfinished` are
/// the rulings that no commit has recorded yet.
pub fn dismissed<'a>(
    memories: &'a Memories,
    unfinished: impl Iterator<Item = &'a Ruling>,
) -> Vec<&'a Comment> {
    let rulings =
        memories.by_artifact.values().flat_map(|memory| &memory.rejected).chain(unfinished);
    let rejected = rulings
        .filter(|ruling| ruling.resolution == Resolution::Rejected)
        .map(|ruling| &ruling.comment);
    let noted = memories.accepted.iter().filter(|comment| comment.edits.is_empty());
    rejected
        .chain(noted)
        .filter(|comment| matches!(comment.origin, Origin::Report { .. }))
        .collect()
}

/// The findings that still hold and have not come up, in story order.
pub fn waiting(story: &Story, memories: &Memories, is_required: bool) -> Result<Vec<Waiting>> {
    let Some(Saved { mut findings, .. }) = Saved::read(story)? else {
        let error = || {
            Error::attention(format!("{} has no report yet", story.root().display()))
                .hint("run `mob report`")
        };
        return if is_required { Err(error()) } else { Ok(Vec::new()) };
    };
    let (scenes, canon) = (story.scenes()?, Canon::new(story, None));
    let dismissed = dismissed(memories, std::iter::empty());
    findings.retain(|finding| !finding.is_among(&dismissed));
    // An import since the report may have given the scene another file.
    let holder = |passage: &Passage| {
        let own = scenes
            .iter()
            .find(|(scene, text)| *scene == passage.scene && text.contains(&passage.quote));
        own.or_else(|| {
            scenes.iter().find(|(_, text)| {
                text.contains(&format!("{}{}", passage.quote, passage.after.trim_end_matches('…')))
            })
        })
    };
    let comment = |Finding { id, kind, summary, text, passages, mut edits }: Finding| {
        let holders = passages.iter().map(holder).collect::<Option<Vec<_>>>()?;
        let (scene, draft) = holders.first()?;
        let cite = |(passage, (scene, _)): (&Passage, &&(Artifact, String))| {
            let exact = canon.cite(&format!("{}#L{}", scene.path(), passage.line), &passage.quote);
            if exact.excerpt().is_ok() {
                exact
            } else {
                canon.cite_line(&scene.path(), &passage.quote)
            }
        };
        let citations = passages.iter().zip(&holders).map(cite).collect();
        if quotation::apply(&edits, draft).is_err() {
            edits.clear();
        }
        let agent = match kind {
            FindingKind::Contradiction | FindingKind::Name => Agent::Continuity,
            FindingKind::Thread => Agent::Plot,
            FindingKind::Phrase => Agent::Prose,
        };
        let has_come_up =
            memories.by_artifact.get(scene).is_some_and(|memory| memory.ruled.contains(&id));
        let comment =
            Comment { agent, summary, text, citations, edits, origin: Origin::Report { id } };
        (!has_come_up).then_some(Waiting { scene: *scene, comment })
    };
    let mut waiting: Vec<_> = findings.into_iter().filter_map(comment).collect();
    waiting.sort_by_key(|one| one.scene);
    Ok(waiting)
}
