//! The editors of one story: who speaks, with which model, and what they are asked.

pub mod answer;
pub mod comment;
pub mod offer;
pub mod opinions;
pub mod proposal;
pub mod round;
pub mod spending;
mod without_model;

use substrate::{
    Result, View,
    model::{Model, Request},
};

use crate::story::agent::Agent;
use crate::story::{
    Story,
    position::Level,
    relationships::Relationships,
    state::{ModelChoice, State},
};

/// A story, with its two YAML files as they were when the room was opened.
pub struct Room<'a> {
    pub story: &'a Story,
    pub state: State,
    pub relationships: Relationships,
}

impl<'a> Room<'a> {
    pub fn open(story: &'a Story) -> Result<Self> {
        Ok(Self { story, state: State::read(story)?, relationships: Relationships::read(story)? })
    }

    /// Why an editor does not speak, if it does not. `only` is empty or lists those asked for.
    pub fn absence(&self, agent: Agent, level: Level, only: &[Agent]) -> Option<String> {
        if !agent.speaks_at(level) {
            Some(format!("off at {level}"))
        } else if self.state.settings(agent).off {
            Some("active: false".to_owned())
        } else {
            (!only.is_empty() && !only.contains(&agent)).then(|| "not in --agents".to_owned())
        }
    }

    pub fn speakers(&self, level: Level, only: &[Agent]) -> Vec<Agent> {
        let present = |agent: &Agent| self.absence(*agent, level, only).is_none();
        Agent::SPECIALISTS.into_iter().filter(present).collect()
    }

    /// The story's choice, else the operator's. An editor that is not active has none.
    pub fn model(&self, cx: &View, agent: Agent) -> Option<Model> {
        let own = self.state.settings(agent);
        let model = match (own.model, cx.model_for(agent.role())) {
            (Some(ModelChoice::Whole(model)), _) => model,
            (Some(ModelChoice::Name(name)), Some(Model::Anthropic(_))) => Model::Anthropic(name),
            (Some(ModelChoice::Name(name)), Some(Model::OpenAi(_))) => Model::OpenAi(name),
            (Some(ModelChoice::Name(name)), Some(Model::Ollama(_))) => Model::Ollama(name),
            (Some(ModelChoice::Name(name)), Some(Model::ClaudeCli(_))) => {
                Model::ClaudeCli(Some(name))
            }
            (_, configured) => configured?,
        };
        (model != Model::None && !own.off).then_some(model)
    }

    /// The story's own brief for an editor, else ours.
    pub fn brief(&self, cx: &View, agent: Agent) -> Result<String> {
        let own = self.story.text(&format!("agents/{}", agent.brief().name))?;
        if own.trim().is_empty() { cx.prompt(agent.brief(), &[]) } else { Ok(own) }
    }

    /// A question for an editor, if it has a model.
    pub fn call(
        &self,
        cx: &View,
        unit: &str,
        agent: Agent,
        text: String,
    ) -> Option<spending::Call> {
        let model = self.model(cx, agent)?;
        let request =
            Request::new(unit, agent.role(), text).about(self.story.name()).model(model.clone());
        Some(spending::Call { agent, model, request })
    }

    /// The verbs of a relationship, as a sentence of a prompt.
    pub fn verbs(&self) -> String {
        match self.relationships.verbs.join(", ") {
            any if any.is_empty() => {
                "`rel` is a verb in snake case, such as `parent_of`.".to_owned()
            }
            verbs => format!("`rel` is one of: {verbs}."),
        }
    }
}
