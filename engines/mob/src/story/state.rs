//! `.pipeline-state.yaml`: the position, and the story's own settings.

use std::{collections::BTreeMap, num::NonZeroU32, str::FromStr};

use serde_json::json;
use substrate::{
    Result,
    model::Model,
    text::yaml::{Fault, Node},
};

pub use super::STATE_FILE as FILE;
use super::{
    File, Story,
    agent::Agent,
    fingerprint,
    position::{Artifact, Position},
    yaml::Shaped,
    yaml_edits::Edit,
};

#[derive(Debug, Clone)]
pub struct State {
    pub file: File,
    pub position: Position,
    pub mode: String,
    pub canon_version: u64,
    pub max_context_tokens: usize,
    pub manifest: Vec<String>,
    pub rules: Rules,
    /// Keys under `agents` that name no editor, with their lines.
    pub unknown_agents: Vec<(usize, String)>,
    agents: BTreeMap<Agent, AgentSettings>,
    nodes: BTreeMap<Artifact, NodeStatus>,
}

/// `mob_config`.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub max_rounds: u32,
    pub diminishing_return_threshold: usize,
    pub budget_cap_usd: Option<f64>,
    pub keep_report: bool,
}

#[derive(Debug, Clone, Default)]
pub struct AgentSettings {
    pub off: bool,
    pub model: Option<ModelChoice>,
}

#[derive(Debug, Clone)]
pub enum ModelChoice {
    Whole(Model),
    /// A model of whichever provider `config.toml` names.
    Name(String),
}

#[derive(Debug, Clone)]
struct NodeStatus {
    stale: bool,
    /// Of the text that was last committed.
    hash: Option<String>,
}

impl State {
    pub fn read(story: &Story) -> Result<Self> {
        let file = story.file(FILE)?;
        let mut state = file.yaml(|root| Self::from_yaml(file.clone(), root))?;
        let meant = story.in_existing_act(state.position.artifact());
        if meant != state.position.artifact() {
            state.position = meant.position();
        }
        Ok(state)
    }

    fn from_yaml(file: File, root: &Node) -> Result<Self, Fault> {
        let (mut agents, mut unknown_agents) = (BTreeMap::new(), Vec::new());
        for (name, line, node) in root.section("agents")?.entries() {
            match name.parse() {
                Ok(agent) => drop(agents.insert(agent, settings(name, node)?)),
                Err(_) => unknown_agents.push((line, name.to_owned())),
            }
        }
        let nodes = root.section("nodes")?.entries().filter_map(|(name, _, node)| {
            let text = |key| node.get(key).and_then(Node::text);
            let (stale, hash) = (text("status") == Some("stale"), text("hash").map(str::to_owned));
            let artifact = name.parse().ok().filter(|known: &Artifact| known.path() == name)?;
            Some((artifact, NodeStatus { stale, hash }))
        });
        let config = root.section("mob_config")?;
        let tokens = root.read("max_context_tokens", "a whole number, such as 60000")?;
        Ok(Self {
            file,
            position: position(root)?,
            mode: root.read("mode", "a word, such as mob")?.unwrap_or_else(|| "mob".to_owned()),
            canon_version: root.read("canon_version", "a whole number, such as 0")?.unwrap_or(0),
            max_context_tokens: tokens.unwrap_or(60_000),
            manifest: root.get("context_manifest").map(Node::texts).unwrap_or_default(),
            rules: Rules {
                max_rounds: config
                    .read("max_rounds", "a number from 1 up")?
                    .map_or(3, NonZeroU32::get),
                diminishing_return_threshold: config
                    .read("diminishing_return_threshold", "a whole number, such as 0")?
                    .unwrap_or(0),
                budget_cap_usd: config
                    .read("budget_cap_usd", "an amount such as 2.50, or null")?
                    .map(|Dollars(amount)| amount),
                keep_report: matches!(
                    config.read("keep_report", "true or false")?,
                    Some(Switch(true))
                ),
            },
            unknown_agents,
            agents,
            nodes: nodes.collect(),
        })
    }

    pub fn settings(&self, agent: Agent) -> AgentSettings {
        self.agents.get(&agent).cloned().unwrap_or_default()
    }

    pub fn stale(&self) -> Vec<Artifact> {
        self.nodes.iter().filter(|(_, node)| node.stale).map(|(artifact, _)| *artifact).collect()
    }

    /// Whether `text` is what the last review of `artifact` committed.
    pub fn has_reviewed(&self, artifact: Artifact, text: &str) -> bool {
        self.nodes.get(&artifact).is_some_and(|node| node.hash == Some(fingerprint(text)))
    }

    pub fn was_reviewed(&self, artifact: Artifact) -> bool {
        self.nodes.get(&artifact).is_some_and(|node| node.hash.is_some())
    }

    /// The file's text after an import, which may give artifacts other places, or none.
    pub fn renumbered(
        &self,
        position: Position,
        place: impl Fn(Artifact) -> Option<Artifact>,
    ) -> Result<String> {
        let mut edits = self.committed(position);
        if self.nodes.keys().any(|artifact| place(*artifact) != Some(*artifact)) {
            let nodes = self.file.yaml(|root| {
                let moved = root.section("nodes")?.entries().filter_map(|(name, _, node)| {
                    let own = name.parse().ok().filter(|own: &Artifact| own.path() == name);
                    let name =
                        own.map_or(Some(name.to_owned()), |own| place(own).map(Artifact::path))?;
                    Some((
                        name,
                        node.entries()
                            .map(|(key, _, value)| (key, value.text()))
                            .collect::<serde_json::Value>(),
                    ))
                });
                Ok(moved.collect())
            })?;
            edits.push(Edit::Set("/nodes".into(), nodes));
        }
        self.file.edited(&edits)
    }

    /// The file's text with the position set.
    pub fn moved(&self, position: Position) -> Result<String> {
        self.file.edited(&placed(position))
    }

    /// The file's text after a commit that is no review.
    pub fn raised(&self, position: Position) -> Result<String> {
        self.file.edited(&self.committed(position))
    }

    /// The file's text after a review, which makes others `stale`. `text` is what it commits,
    /// unless the editors have not read it.
    pub fn reviewed(
        &self,
        artifact: Artifact,
        text: Option<&str>,
        stale: &[Artifact],
    ) -> Result<String> {
        let node = |artifact: &Artifact, key: &str, value: &str| {
            Edit::Set(format!("/nodes/{}/{key}", artifact.path().replace('/', "~1")), value.into())
        };
        let mut edits = self.committed(self.position.after(artifact));
        edits.push(node(&artifact, "status", "committed"));
        edits.extend(text.map(|text| node(&artifact, "hash", &fingerprint(text))));
        edits.extend(stale.iter().map(|later| node(later, "status", "stale")));
        self.file.edited(&edits)
    }

    fn committed(&self, position: Position) -> Vec<Edit> {
        let mut edits = if position == self.position { Vec::new() } else { placed(position) };
        edits.push(Edit::Set("/canon_version".into(), self.canon_version.saturating_add(1).into()));
        edits
    }
}

fn placed(Position { level, act, chapter, scene }: Position) -> Vec<Edit> {
    let act = act.map(|act| act.part.map_or(json!(act.number), |_| json!(act.to_string())));
    [
        ("level", json!(level)),
        ("act", json!(act)),
        ("chapter", json!(chapter)),
        ("scene", json!(scene)),
    ]
    .map(|(key, value)| Edit::Set(format!("/position/{key}"), value))
    .into()
}

fn position(root: &Node) -> Result<Position, Fault> {
    let node = root.section("position")?;
    let missing =
        || node.fault("`position.level` is missing", "add `position:` and, under it, `level: L1`");
    Ok(Position {
        level: node.read("level", "one of L1 to L5")?.ok_or_else(missing)?,
        act: node.read("act", "a number, a label such as 2a, or null")?,
        chapter: node.read("chapter", "a number, or null")?,
        scene: node.read("scene", "a number, or null")?,
    })
}

fn settings(name: &str, node: &Node) -> Result<AgentSettings, Fault> {
    node.map(&format!("`{name}`"))?;
    let model = node.read("model", "a model, such as anthropic:NAME")?;
    // A story may come from someone else, and a timer reads it unattended.
    if let Some(ModelChoice::Whole(Model::Command(_))) = model {
        return Err(node.get("model").unwrap_or(node).fault(
            "a story cannot name a program to run",
            format!("set `roles.{name}.model` in config.toml instead"),
        ));
    }
    let active = node.read("active", "true or false")?;
    Ok(AgentSettings { off: matches!(active, Some(Switch(false))), model })
}

impl FromStr for ModelChoice {
    type Err = <Model as FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bare =
            |cause| if text.contains(':') { Err(cause) } else { Ok(Self::Name(text.into())) };
        text.parse().map(Self::Whole).or_else(bare)
    }
}

struct Switch(bool);

impl FromStr for Switch {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match &*text.to_lowercase() {
            "true" | "yes" | "on" => Ok(Self(true)),
            "false" | "no" | "off" => Ok(Self(false)),
            _ => Err(()),
        }
    }
}

struct Dollars(f64);

impl FromStr for Dollars {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let amount = text.trim_start_matches('$').parse().ok();
        amount.filter(|amount: &f64| amount.is_finite() && *amount >= 0.0).map(Self).ok_or(())
    }
}
