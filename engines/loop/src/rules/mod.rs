//! A loop's settings, as `loop.toml` gives them.

mod read;
mod write;

use std::fmt;

use serde::Serialize;
use substrate::files;

pub const FILE: &str = "loop.toml";
const VERSION: i64 = 1;
const SHORTLIST: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub struct Rules {
    pub name: String,
    pub noun: String,
    pub structure: Structure,
    pub selection: Selection,
    pub scoring: Scoring,
    /// How many times a model scores each candidate. Always odd, so that one is the median.
    pub samples: u32,
    pub allow_mutation: bool,
    pub cadence: Cadence,
    pub stops: Stops,
}

/// What a candidate must look like. The required headings count towards no length.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Structure {
    pub headings: Vec<String>,
    pub min_words: u32,
    pub max_words: Option<u32>,
    pub max_characters: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Selection {
    SingleWinner,
    Shortlist,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Scoring {
    pub scale: Scale,
    pub dimensions: Vec<Dimension>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Scale {
    pub min: i32,
    pub max: i32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Dimension {
    pub name: String,
    pub weight: f64,
}

/// The minutes between two turns of each role; 0 is every tick.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cadence {
    pub creator: u32,
    pub evaluator: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stops {
    pub max_rounds: Option<u32>,
    pub target_score: Option<f64>,
    /// 0 never stops.
    pub plateau: u32,
}

impl Rules {
    /// The defaults.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            noun: "candidate".to_owned(),
            structure: Structure::default(),
            selection: Selection::SingleWinner,
            scoring: Scoring::default(),
            samples: 1,
            allow_mutation: false,
            cadence: Cadence::default(),
            stops: Stops { max_rounds: None, target_score: None, plateau: 50 },
        }
    }
}

impl Default for Structure {
    fn default() -> Self {
        Self { headings: Vec::new(), min_words: 1, max_words: None, max_characters: 20_000 }
    }
}

impl Default for Scoring {
    fn default() -> Self {
        Self { scale: Scale { min: 0, max: 100 }, dimensions: Vec::new() }
    }
}

impl Selection {
    /// How many candidates are kept.
    pub fn places(self) -> usize {
        match self {
            Self::SingleWinner => 1,
            Self::Shortlist => SHORTLIST,
        }
    }

    /// Reads it as people type it.
    pub fn named(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().replace(['_', ' '], "-").as_str() {
            "single-winner" | "single" | "winner" => Some(Self::SingleWinner),
            "shortlist" => Some(Self::Shortlist),
            _ => None,
        }
    }
}

impl Scoring {
    /// A short digest. Scores given under different ones cannot be compared.
    pub fn fingerprint(&self) -> String {
        let weigh = |d: &Dimension| format!("{}={}", d.name.to_lowercase(), d.weight);
        let mut weights: Vec<_> = self.dimensions.iter().map(weigh).collect();
        weights.sort();
        let Scale { min, max } = self.scale;
        files::digest(format!("{min}\n{max}\n{}", weights.join("\n")))[..8].to_owned()
    }
}

impl Scale {
    pub fn holds(self, score: f64) -> bool {
        (f64::from(self.min)..=f64::from(self.max)).contains(&score)
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}
