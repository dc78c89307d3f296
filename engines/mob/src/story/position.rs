//! The five levels, the artifacts at each, and the rules that advance the position.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use substrate::pattern;

/// How the text should have been written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadPosition(&'static str);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    #[default]
    L1,
    L2,
    L3,
    L4,
    L5,
}

impl Level {
    pub const ALL: [Self; 5] = [Self::L1, Self::L2, Self::L3, Self::L4, Self::L5];

    pub fn noun(self) -> &'static str {
        ["concept", "arc", "act", "chapter", "scene"][self as usize]
    }
}

impl FromStr for Level {
    type Err = BadPosition;

    fn from_str(text: &str) -> Result<Self, BadPosition> {
        let word = text.trim().to_lowercase();
        let named = |level: &Self| {
            word == level.noun() || word.trim_start_matches('l') == (*level as u8 + 1).to_string()
        };
        Self::ALL.into_iter().find(named).ok_or(BadPosition("a level is one of L1 to L5"))
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

/// An act's label. They sort as 1, 2, 2a, 2b, 10.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Act {
    pub number: u32,
    pub part: Option<char>,
}

impl Act {
    pub const FIRST: Self = Self { number: 1, part: None };
}

impl FromStr for Act {
    type Err = BadPosition;

    fn from_str(text: &str) -> Result<Self, BadPosition> {
        let text = text.trim().to_lowercase();
        let read = || {
            let found = pattern!(r"^(?:act[- ]?)?([0-9]{1,4})([a-z])?$").captures(&text)?;
            let part = found.get(2).and_then(|part| part.as_str().chars().next());
            Some(Self { number: found[1].parse().ok()?, part })
        };
        read().ok_or(BadPosition("an act is a number, or a label such as 2a"))
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, self.part.map(String::from).unwrap_or_default())
    }
}

/// One file of the pipeline. They sort by level, then in story order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Artifact {
    Concept,
    Arc,
    Act(Act),
    Chapter(Act, u32),
    Scene(Act, u32, u32),
}

impl Artifact {
    pub fn level(self) -> Level {
        self.position().level
    }

    /// From the story's root.
    pub fn path(self) -> String {
        match self {
            Self::Concept => "canon/story-concept.md".to_owned(),
            Self::Arc => "canon/story-arc.md".to_owned(),
            Self::Act(act) => format!("canon/acts/act-{act}-outline.md"),
            Self::Chapter(act, n) => format!("canon/acts/act-{act}/ch{n}-outline.md"),
            Self::Scene(act, n, k) => format!("canon/acts/act-{act}/ch{n}/sc{k}-draft.md"),
        }
    }

    /// A name that is safe as a file name.
    pub fn slug(self) -> String {
        self.to_string().to_lowercase().replace('/', "-")
    }

    pub fn position(self) -> Position {
        let (level, act, chapter, scene) = match self {
            Self::Concept => (Level::L1, None, None, None),
            Self::Arc => (Level::L2, None, None, None),
            Self::Act(act) => (Level::L3, Some(act), None, None),
            Self::Chapter(act, n) => (Level::L4, Some(act), Some(n), None),
            Self::Scene(act, n, k) => (Level::L5, Some(act), Some(n), Some(k)),
        };
        Position { level, act, chapter, scene }
    }

    pub fn parent(self) -> Option<Self> {
        match self {
            Self::Concept => None,
            Self::Arc => Some(Self::Concept),
            Self::Act(_) => Some(Self::Arc),
            Self::Chapter(act, _) => Some(Self::Act(act)),
            Self::Scene(act, n, _) => Some(Self::Chapter(act, n)),
        }
    }

    /// Nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |artifact| artifact.parent())
    }

    /// An artifact depends on those above it, and a scene on the earlier ones of its chapter.
    pub fn depends_on(self, other: Self) -> bool {
        let follows = self.level() == Level::L5 && self.parent() == other.parent() && other < self;
        follows || self.ancestors().any(|ancestor| ancestor == other)
    }

    pub fn moment(self) -> Moment {
        match self.position() {
            Position { act: Some(act), chapter, .. } => Moment::Story(act, chapter),
            Position { level, .. } => Moment::Plan(level),
        }
    }
}

/// Reads a path, or a short name such as `arc`, `Act2a` or `Act1/Ch3/Sc2`.
impl FromStr for Artifact {
    type Err = BadPosition;

    fn from_str(text: &str) -> Result<Self, BadPosition> {
        let name = text.trim().to_lowercase().replace('\\', "/");
        let name = name.rsplit("canon/").next().unwrap_or_default();
        let name = name.trim_start_matches("acts/").trim_end_matches(".md");
        let numbered = || {
            let found = pattern!(
                r"^(?:l[345]/)?act[- ]?([0-9]+[a-z]?)(?:/ch[- ]?([0-9]{1,6})(?:/sc[- ]?([0-9]{1,6}))?)?(?:[-/]outline|[-/]draft)?$"
            )
            .captures(name)?;
            let number = |group| found.get(group).and_then(|n| n.as_str().parse().ok());
            let act = found[1].parse().ok()?;
            Some(match (number(2), number(3)) {
                (Some(chapter), Some(scene)) => Self::Scene(act, chapter, scene),
                (Some(chapter), None) => Self::Chapter(act, chapter),
                _ => Self::Act(act),
            })
        };
        match name {
            "concept" | "story-concept" | "l1" | "l1/concept" => Ok(Self::Concept),
            "arc" | "story-arc" | "l2" | "l2/arc" => Ok(Self::Arc),
            _ => numbered().ok_or(BadPosition(
                "write concept, arc, Act1, Act1/Ch3, Act1/Ch3/Sc2, or that file's path",
            )),
        }
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Concept | Self::Arc => f.write_str(self.level().noun()),
            Self::Act(act) => write!(f, "Act{act}"),
            Self::Chapter(act, n) => write!(f, "Act{act}/Ch{n}"),
            Self::Scene(act, n, k) => write!(f, "Act{act}/Ch{n}/Sc{k}"),
        }
    }
}

impl TryFrom<String> for Artifact {
    type Error = BadPosition;

    fn try_from(path: String) -> Result<Self, BadPosition> {
        path.parse()
    }
}

impl From<Artifact> for String {
    fn from(artifact: Artifact) -> Self {
        artifact.path()
    }
}

/// Where the pipeline stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub level: Level,
    pub act: Option<Act>,
    pub chapter: Option<u32>,
    pub scene: Option<u32>,
}

impl Position {
    /// A number that is not set is the first.
    pub fn artifact(self) -> Artifact {
        let (act, chapter) = (self.act.unwrap_or(Act::FIRST), self.chapter.unwrap_or(1));
        match self.level {
            Level::L1 => Artifact::Concept,
            Level::L2 => Artifact::Arc,
            Level::L3 => Artifact::Act(act),
            Level::L4 => Artifact::Chapter(act, chapter),
            Level::L5 => Artifact::Scene(act, chapter, self.scene.unwrap_or(1)),
        }
    }

    /// The position once `artifact` is committed. It never moves back.
    pub fn after(self, artifact: Artifact) -> Self {
        self.max(match artifact {
            Artifact::Concept => Self { level: Level::L2, ..Self::default() },
            Artifact::Arc => Self { level: Level::L3, ..Self::default() },
            finished => finished.position(),
        })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.level, self.artifact())
    }
}

/// A point at which a relationship starts or ends. The plan comes before all of the story.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Moment {
    Plan(Level),
    Story(Act, Option<u32>),
}

impl FromStr for Moment {
    type Err = BadPosition;

    fn from_str(text: &str) -> Result<Self, BadPosition> {
        let plan = || text.split('/').next()?.parse().ok().map(Self::Plan);
        let artifact = text.parse().ok().map(Artifact::moment);
        artifact.or_else(plan).ok_or(BadPosition("write it like Act1/Ch3 or L2/arc"))
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Plan(level) => write!(f, "{level}/{}", level.noun()),
            Self::Story(act, None) => Artifact::Act(act).fmt(f),
            Self::Story(act, Some(chapter)) => Artifact::Chapter(act, chapter).fmt(f),
        }
    }
}

impl TryFrom<String> for Moment {
    type Error = BadPosition;

    fn try_from(text: String) -> Result<Self, BadPosition> {
        text.parse()
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn artifact(name: &str) -> Artifact {
        name.parse().unwrap()
    }

    #[test]
    fn each_rule_for_advancing() {
        for (at, committed, level, act, chapter, scene) in [
            ("concept", "concept", Level::L2, None, None, None),
            ("arc", "arc", Level::L3, None, None, None),
            ("Act1", "Act2a", Level::L3, Some("2a"), None, None),
            ("Act3", "Act1/Ch2", Level::L4, Some("1"), Some(2), None),
            ("Act1/Ch2", "Act1/Ch2/Sc3", Level::L5, Some("1"), Some(2), Some(3)),
            ("Act2b", "Act2a", Level::L3, Some("2b"), None, None),
            ("Act2", "arc", Level::L3, Some("2"), None, None),
            ("Act1/Ch10/Sc1", "Act1/Ch9/Sc4", Level::L5, Some("1"), Some(10), Some(1)),
            ("Act1/Ch1/Sc1", "concept", Level::L5, Some("1"), Some(1), Some(1)),
        ] {
            let expected = Position { level, act: act.map(|a| a.parse().unwrap()), chapter, scene };
            assert_eq!(artifact(at).position().after(artifact(committed)), expected, "{committed}");
        }
    }

    #[test]
    fn names_and_paths_read_back() {
        for name in ["concept", "arc", "Act2a", "Act10/Ch3", "Act1/Ch3/Sc12"] {
            assert_eq!(artifact(&artifact(name).path()).to_string(), name);
        }
        assert!("canon/characters/ines.md".parse::<Artifact>().is_err());
    }

    #[test]
    fn moments_sort_naturally() {
        let names = [
            "L1/concept",
            "L2/arc",
            "Act1",
            "Act1/Ch2",
            "Act1/Ch10",
            "Act2a/Ch1",
            "Act2b",
            "Act10",
        ];
        let moments = names.map(|name| name.parse::<Moment>().unwrap());
        assert!(moments.is_sorted_by(|a, b| a < b));
        assert_eq!(moments.map(|moment| moment.to_string()), names);
    }

    #[test]
    fn dependence_runs_down_and_along_a_chapter() {
        for (later, earlier, depends) in [
            ("Act2/Ch4/Sc1", "concept", true),
            ("Act2/Ch4", "Act2", true),
            ("Act2/Ch4", "Act1", false),
            ("Act1/Ch1/Sc2", "Act1/Ch1/Sc1", true),
            ("Act1/Ch1/Sc1", "Act1/Ch1/Sc2", false),
            ("arc", "arc", false),
        ] {
            assert_eq!(artifact(later).depends_on(artifact(earlier)), depends, "{later} {earlier}");
        }
    }
}
