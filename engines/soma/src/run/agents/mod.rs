//! One call to one agent, ours or the operator's. The run counts the calls.

mod prompts;
mod schema;
pub mod scorer;
pub mod studio;

use substrate::{Error, ErrorKind, Locked, Outage, Result, View, model::Text};

use crate::{
    agent::{Agent, Miss, MissKind},
    config::{Agents, Config},
    run::Run,
    trend::Scope,
};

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
    let timeout = limits.after(limits.of(agent), earlier);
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
