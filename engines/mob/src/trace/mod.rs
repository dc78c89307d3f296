//! The record of a committed review. Traces are also the room's memory of what the author has
//! rejected or parked, so undoing a commit takes its rulings back with it.

pub mod show;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::{Deserialize, Serialize};
use substrate::{Result, Stamp, Versioned, files, model::Usage, store};

use crate::{
    citation::Citation,
    quotation::Edit,
    room::comment::{Comment, Exchange, Origin, Resolution, Ruling},
    story::{
        Story,
        agent::Agent,
        position::{Artifact, Level},
    },
};

const FOLDER: &str = "traces";
const ENDING: &str = ".trace.json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Trace {
    pub timestamp: Stamp,
    /// The artifact's short name.
    pub step: String,
    pub artifact: Artifact,
    pub level: Level,
    pub mode: String,
    pub context_loaded: Vec<Loaded>,
    pub cost: Cost,
    pub phases: Phases,
}

impl Versioned for Trace {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loaded {
    pub file: String,
    pub tokens: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Cost {
    pub total_usd: f64,
    pub by_agent: BTreeMap<Agent, Charge>,
}

/// Dollars, or the tokens of a model whose price is not known.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Charge {
    Usd(f64),
    Tokens {
        input_tokens: u64,
        output_tokens: u64,
    },
    /// An older trace has null here.
    Unknown(#[serde(serialize_with = "empty_object")] ()),
}

fn empty_object<S: serde::Serializer>((): &(), json: S) -> Result<S::Ok, S::Error> {
    serde_json::Map::new().serialize(json)
}

impl From<Usage> for Charge {
    fn from(Usage { input_tokens, output_tokens, usd }: Usage) -> Self {
        usd.map_or(Self::Tokens { input_tokens, output_tokens }, Self::Usd)
    }
}

/// An editor that was asked and gave no usable reply.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unchecked {
    pub round: u32,
    pub agent: Agent,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Phases {
    pub structure: Structure,
    pub comments: Vec<Entry>,
    #[serde(default)]
    pub unchecked: Vec<Unchecked>,
    pub commit: Committed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Structure {
    pub answer: Option<StructureAnswer>,
    pub adjustments: Vec<String>,
    /// The offer before the last adjustment, until the author has answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StructureAnswer {
    Accept,
    Override,
    Skip,
}

impl StructureAnswer {
    pub fn word(self) -> &'static str {
        ["accept", "override", "skip"][self as usize]
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    round: u32,
    agent: Agent,
    summary: String,
    comment: String,
    citations: Vec<String>,
    citation_status: CitationStatus,
    resolution: Resolution,
    #[serde(rename = "override")]
    overridden: bool,
    note: String,
    origin: Origin,
    evidence: Vec<Citation>,
    edits: Vec<Edit>,
    exchanges: Vec<Exchange>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum CitationStatus {
    Cited,
    Advisory,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Committed {
    pub canon_version: u64,
    pub files: Vec<String>,
    pub position: String,
    pub rounds: u32,
    pub governance: Vec<String>,
    pub author_edits: usize,
    pub relationships: Vec<Recorded>,
    pub stale: Vec<Artifact>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recorded {
    pub relationship: String,
    pub source: String,
    #[serde(rename = "override")]
    pub overridden: bool,
}

impl Trace {
    /// `None` for a file with no format version, which another program wrote.
    fn read(path: &Path) -> Result<Option<Self>> {
        let text = files::read_text(path)?.text;
        let json = serde_json::from_str::<serde_json::Value>(&text);
        if json.is_ok_and(|json| json.get("version").is_none()) {
            return Ok(None);
        }
        store::from_json(path, text.as_bytes()).map(Some)
    }

    /// Oldest first.
    fn all(story: &Story) -> Result<Vec<Self>> {
        let paths = story.list(FOLDER).into_iter().filter(|path| path.ends_with(ENDING));
        let traces = paths.filter_map(|path| Self::read(&story.path(&path)).transpose());
        let mut traces = traces.collect::<Result<Vec<_>>>()?;
        traces.sort_by_key(|trace| (trace.phases.commit.canon_version, trace.timestamp));
        Ok(traces)
    }
}

/// Each trace's file, and the artifact that it is about.
pub fn artifacts(story: &Story) -> Result<Vec<(String, Artifact)>> {
    let paths = story.list(FOLDER).into_iter().filter(|path| path.ends_with(ENDING));
    let about = |path: String| {
        Trace::read(&story.path(&path)).map(|own| Some((path, own?.artifact))).transpose()
    };
    paths.filter_map(about).collect()
}

/// A name that no trace has yet.
pub fn free_path(story: &Story, now: Stamp) -> String {
    let time = now.to_string().replace(':', "-");
    let mut path = format!("{FOLDER}/{time}{ENDING}");
    for number in 2.. {
        if !story.path(&path).exists() {
            break;
        }
        path = format!("{FOLDER}/{time}_{number}{ENDING}");
    }
    path
}

/// What earlier reviews of one artifact left behind.
#[derive(Debug, Default, Clone)]
pub struct Memory {
    pub rejected: Vec<Ruling>,
    /// Those of the last review only, since each review puts them to the author again.
    pub parked: Vec<Ruling>,
    /// The ids of the imported comments and the report's findings that have come up.
    pub ruled: BTreeSet<String>,
    /// Whether an editor gave no usable reply in the last round of the last review.
    pub is_unchecked: bool,
}

impl Memory {
    /// The parked comments to raise again. What code found, it finds again if it still holds.
    pub fn carried(&self) -> impl Iterator<Item = &Ruling> {
        self.parked.iter().filter(|ruling| !matches!(ruling.comment.origin, Origin::Code { .. }))
    }
}

/// What all the story's reviews left behind.
#[derive(Debug, Default)]
pub struct Memories {
    pub by_artifact: BTreeMap<Artifact, Memory>,
    /// Oldest first.
    pub accepted: Vec<Comment>,
}

impl Memories {
    pub fn read(story: &Story) -> Result<Self> {
        let mut all = Self::default();
        for Trace { artifact, phases, .. } in Trace::all(story)? {
            let memory = all.by_artifact.entry(artifact).or_default();
            memory.parked.clear();
            memory.is_unchecked =
                phases.unchecked.iter().any(|one| one.round == phases.commit.rounds);
            for ruling in phases.comments.into_iter().map(Ruling::from) {
                memory.ruled.extend(ruling.comment.id().map(str::to_owned));
                match ruling.resolution {
                    Resolution::Rejected => memory.rejected.push(ruling),
                    Resolution::Deferred => memory.parked.push(ruling),
                    Resolution::Accepted => all.accepted.push(ruling.comment),
                }
            }
        }
        Ok(all)
    }

    pub fn of(&self, artifact: Artifact) -> Memory {
        self.by_artifact.get(&artifact).cloned().unwrap_or_default()
    }

    pub fn has_ruled(&self, comment: &Comment) -> bool {
        comment
            .id()
            .is_some_and(|id| self.by_artifact.values().any(|memory| memory.ruled.contains(id)))
    }
}

impl From<Ruling> for Entry {
    fn from(ruling: Ruling) -> Self {
        let (overridden, citations) = (ruling.is_override(), ruling.comment.sources());
        let Ruling { round, comment, resolution, note, exchanges } = ruling;
        Self {
            citation_status: if comment.is_advisory() {
                CitationStatus::Advisory
            } else {
                CitationStatus::Cited
            },
            round,
            agent: comment.agent,
            summary: comment.summary,
            comment: comment.text,
            citations,
            resolution,
            overridden,
            note,
            origin: comment.origin,
            evidence: comment.citations,
            edits: comment.edits,
            exchanges,
        }
    }
}

impl From<Entry> for Ruling {
    fn from(entry: Entry) -> Self {
        let Entry {
            round,
            agent,
            summary,
            comment,
            resolution,
            note,
            origin,
            evidence,
            edits,
            exchanges,
            ..
        } = entry;
        let comment = Comment { agent, summary, text: comment, citations: evidence, edits, origin };
        Self { round, comment, resolution, note, exchanges }
    }
}
