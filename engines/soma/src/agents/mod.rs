//! One call to one agent, ours or the operator's. The run counts the calls.

mod prompts;
mod schema;
pub mod scorer;
pub mod studio;

use std::fmt;

use serde::{Deserialize, Serialize};
use substrate::{Error, ErrorKind, Locked, Outage, Result, View, model::Text};

use crate::{
    config::{Agents, Config, Seconds, Timeouts},
    run::Run,
    trend::Scope,
};

/// The most calls that an agent gets.
pub const CALLS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Ti,
    Hw,
    Cr,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Ti, Self::Hw, Self::Cr];

    pub fn role(self) -> &'static str {
        ["ti", "hw", "cr"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["Trend Intelligence", "Hook Writer", "Content Repurposer"][self as usize]
    }

    /// The agent whose reply this one is given.
    pub fn previous(self) -> Option<Self> {
        (self as usize).checked_sub(1).map(|index| Self::ALL[index])
    }

    pub fn timeout(self, limits: &Timeouts) -> Seconds {
        [limits.ti, limits.hw, limits.cr][self as usize]
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["TI", "HW", "CR"][*self as usize])
    }
}

/// A call that was used up without a reply to go on with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Miss {
    pub kind: MissKind,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MissKind {
    Timeout,
    /// The server or the program failed.
    Error,
    Sentinel,
    /// The reply was unreadable, or had problems worth the spare call.
    Flawed,
}

impl MissKind {
    pub fn because(self, reason: impl fmt::Display) -> Miss {
        Miss { kind: self, reason: reason.to_string() }
    }
}

/// An outer error uses no call, and the run waits.
pub type Called<T> = Result<Result<T, Miss>>;

/// Fails unless every agent of `scope` can be called.
pub fn require(cx: &View, config: &Config, scope: Scope) -> Result<()> {
    scope.agents().iter().try_for_each(|agent| match config.agents {
        Agents::BuiltIn => cx.require_model(agent.role()).map(drop),
        Agents::AgentStudio => studio::Endpoint::of(cx, config, *agent).map(drop),
    })
}

pub fn call(cx: &Locked<'_>, config: &Config, run: &Run, agent: Agent) -> Called<String> {
    let (earlier, limits) = (run.turn(agent).misses.len(), &config.timeout_seconds);
    let timeout = limits.after(agent.timeout(limits), earlier);
    if config.agents == Agents::AgentStudio {
        let message = match agent.previous() {
            Some(previous) => run.reply(previous).to_owned(),
            None => run.dated(&run.trend.whole()),
        };
        return studio::Endpoint::of(cx, config, agent)?.chat(&message, timeout);
    }
    let request = prompts::request(cx, config, run, agent)?;
    let request = request.attempt(earlier as u32).tries(1).no_retries().timeout(timeout);
    counted(cx.ask::<Text>(&request).map(|answer| answer.text))
}

/// Sorts a model's failures into those that use a call and those that do not.
fn counted<T>(result: Result<T>) -> Called<T> {
    let sort = |error: Error| match (error.kind(), error.outage_kind()) {
        (_, Some(Outage::TimedOut)) => Ok(MissKind::Timeout.because(error.message())),
        (_, Some(Outage::Failed)) => Ok(MissKind::Error.because(error.message())),
        (ErrorKind::BadItem, _) => Ok(MissKind::Flawed.because(error.message())),
        _ => Err(error),
    };
    result.map_or_else(|error| sort(error).map(Err), |value| Ok(Ok(value)))
}
