//! One call to one agent, ours or the operator's. The run counts the calls.

mod prompts;
mod schema;
pub mod scorer;
pub mod studio;

use std::time::Duration;

use substrate::{
    Error, ErrorKind, Event, Locked, Outage, Result, View, count,
    model::{Request, Text},
};

use crate::{
    agent::{Agent, Miss, MissKind},
    config::{Agents, Config},
    events::EventKind,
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
    let earlier = run.turn(agent).misses.len();
    let timeout = config.timeout(Some(agent), earlier);
    if config.agents == Agents::AgentStudio && run.wish.is_none() {
        let message = match agent.previous() {
            Some(previous) => run.reply(previous).to_owned(),
            None => run.dated(&run.trend.whole()),
        };
        let fitted = studio::fitted(&message);
        if fitted.len() < message.len() {
            let left_out = count(message[fitted.len()..].chars().count(), "character");
            let detail = format!(
                "the last {left_out} of {agent}'s message, which Agent Studio would refuse"
            );
            cx.log(Event::new(EventKind::Skipped, &run.id, detail))?;
        }
        return studio::Endpoint::of(cx, config, agent)?.chat(fitted, timeout);
    }
    let request = prompts::request(cx, config, run, agent)?;
    let request = request.attempt(earlier as u32).tries(1).no_retries().timeout(timeout);
    counted(cx.ask::<Text>(&request).map(|answer| answer.text))
}

/// Fails unless the role's model answers a question that costs next to nothing.
pub fn probe(cx: &Locked<'_>, id: &str, role: &str) -> Result<()> {
    // The time makes it a new question, since a stored reply would show nothing.
    let text = format!("It is {}. Reply with the word OK.", cx.now());
    let request = Request::new(id, role, text).label("is it back?").max_output_tokens(100);
    match cx.ask::<Text>(&request.tries(1).no_retries().timeout(Duration::from_secs(60))) {
        Err(error) if error.kind() != ErrorKind::BadItem => Err(error.about(id)),
        _ => Ok(()),
    }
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
