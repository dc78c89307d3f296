//! The results that the demo's page shows, each in its own form.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What the page shows of a result. Each has a macro in `exhibits.html`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Exhibit {
    Document { markdown: String },
    Thread(Thread),
    Reel { poster: PathBuf, findings: Vec<String> },
    Scene(Scene),
    Ranking(Ranking),
    Rating(Rating),
    Posts(Posts),
}

/// A paper's thread, and the single findings that follow it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Thread {
    pub parts: Vec<String>,
    pub findings: Vec<Post>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Post {
    pub id: String,
    pub slot_utc: String,
    pub parts: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scene {
    pub spans: Vec<Span>,
    pub notes: Vec<Note>,
}

/// A stretch of the scene.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub is_cited: bool,
    /// The numbers of the notes whose quotations end here.
    pub ends: Vec<usize>,
}

/// A comment in the trace.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    pub agent: String,
    pub summary: String,
    pub comment: String,
    pub resolution: String,
    pub citation_status: String,
    pub evidence: Vec<Citation>,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Citation {
    pub source: String,
    pub quote: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Edit {
    pub find: String,
    pub replace: String,
}

/// The part of the overview's payload that the page shows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ranking {
    pub scale: Scale,
    pub candidates: Vec<Candidate>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scale {
    pub max: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub title: String,
    pub status: String,
    pub content: Option<String>,
    pub score: Option<f64>,
    pub verdict: Option<String>,
    pub is_winner: bool,
    pub rationale_excerpt: Option<String>,
    pub invalid_reason: Option<String>,
}

/// What `soma validate` says.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rating {
    #[serde(default)]
    pub trend: String,
    pub status: String,
    pub score: u8,
    pub specificity: Mark,
    pub niche: Option<Mark>,
    pub freshness: Mark,
    pub actionability: Mark,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mark {
    pub score: u8,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Posts {
    pub trend: String,
    /// What the run's checks want a person to see to.
    pub warning: String,
    /// Each platform, and its part of the run's note.
    pub posts: Vec<(String, String)>,
}
