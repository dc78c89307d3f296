//! The six editors: their names, their briefs and the levels at which each speaks.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use substrate::model::Prompt;

use super::{position::Level, slug};

pub const ROLES: [&str; 6] = [
    "lead_editor",
    "plot_analyst",
    "character_specialist",
    "depth_partner",
    "continuity_agent",
    "prose_crafter",
];

const BRIEFS: [Prompt; 6] = [
    Prompt::new("lead-editor.md", include_str!("../../prompts/lead-editor.md")),
    Prompt::new("plot-analyst.md", include_str!("../../prompts/plot-analyst.md")),
    Prompt::new("character-specialist.md", include_str!("../../prompts/character-specialist.md")),
    Prompt::new("depth-partner.md", include_str!("../../prompts/depth-partner.md")),
    Prompt::new("continuity-agent.md", include_str!("../../prompts/continuity-agent.md")),
    Prompt::new("prose-crafter.md", include_str!("../../prompts/prose-crafter.md")),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Agent {
    #[serde(rename = "lead_editor")]
    Lead,
    #[serde(rename = "plot_analyst")]
    Plot,
    #[serde(rename = "character_specialist")]
    Character,
    #[serde(rename = "depth_partner")]
    Depth,
    #[serde(rename = "continuity_agent")]
    Continuity,
    #[serde(rename = "prose_crafter")]
    Prose,
}

impl Agent {
    /// Those who comment, in the order in which they speak.
    pub const SPECIALISTS: [Self; 5] =
        [Self::Plot, Self::Character, Self::Depth, Self::Continuity, Self::Prose];

    pub fn role(self) -> &'static str {
        ROLES[self as usize]
    }

    pub fn field(self) -> &'static str {
        match self {
            Self::Lead => "the structure and the records",
            Self::Plot => "causality, pacing, value shifts",
            Self::Character => "motive, voice, who knows what",
            Self::Depth => "theme, dilemma, subtext",
            Self::Continuity => "facts, the timeline, the world's rules, relationships",
            Self::Prose => "rhythm, the senses, dialogue",
        }
    }

    pub fn brief(self) -> &'static Prompt {
        &BRIEFS[self as usize]
    }

    /// The level table.
    pub fn speaks_at(self, level: Level) -> bool {
        match self {
            Self::Lead => true,
            Self::Plot => level <= Level::L4,
            Self::Character => level >= Level::L2,
            Self::Depth => level <= Level::L3,
            Self::Continuity => level >= Level::L3,
            Self::Prose => level >= Level::L4,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the editors are {}", ROLES[1..].join(", "))]
pub struct UnknownAgent;

/// Reads a role or its first word, in any case and with any separator.
impl FromStr for Agent {
    type Err = UnknownAgent;

    fn from_str(text: &str) -> Result<Self, UnknownAgent> {
        let name = slug(text).replace('-', "_");
        let named =
            |agent: &Self| agent.role() == name || agent.role().split('_').next() == Some(&name);
        let mut all = [Self::Lead].into_iter().chain(Self::SPECIALISTS);
        all.find(named).ok_or(UnknownAgent)
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.role().split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
        f.write_str(&words.collect::<Vec<_>>().join(" "))
    }
}
