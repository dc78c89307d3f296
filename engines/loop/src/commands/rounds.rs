//! `run`: several heartbeats, one after another.

use std::path::Path;

use serde_json::json;
use substrate::{Context, Error, Progress, Reply, Result, count};

use crate::{
    finalizer::Finalizer,
    heartbeat::{self, Caller, Rest, Step},
    project::Project,
    registry,
    summary::Summary,
};

/// Plays `rounds` creator calls, and evaluates whatever is pending before and after each.
pub fn run(cx: &Context, folder: &Path, rounds: u32) -> Result<Reply> {
    let name = Project::open(folder)?.rules.name;
    registry::notice(cx, folder)?;
    let progress =
        Progress::new(format!("{name}: {}", count(rounds as usize, "round")), rounds.into());
    let (mut played, mut lines) = (0, Vec::new());
    let project = loop {
        // The locks are given up between heartbeats, so that other commands get their turn.
        let locked = cx.lock()?;
        let mut finalizer = Finalizer::open(&locked, folder)?;
        finalizer.commit_if_behind()?;
        let step = match heartbeat::next_step(cx, &finalizer.project, Caller::Person) {
            Ok(Step::Create) if played == rounds => break finalizer.project,
            Ok(step) => step,
            Err(Rest::Unready(advice)) => {
                return Err(Error::attention(format!("{name} cannot run yet"))
                    .hint(advice)
                    .about(name));
            }
            Err(rest) => {
                lines.push(rest.reason().to_owned());
                break finalizer.project;
            }
        };
        let is_round = matches!(step, Step::Create);
        let round = finalizer.project.standing.rounds + u32::from(is_round);
        let detail =
            heartbeat::beat(&locked, &mut finalizer, step, Caller::Person).map_err(|error| {
                lines.iter().for_each(substrate::say);
                error.about(&name)
            })?;
        lines.push(format!("round {round}: {detail}"));
        played += u32::from(is_round);
        progress.advance(is_round.into());
    };
    drop(progress);
    let summary = Summary::of(&project);
    let text = format!("{}\n\n{summary}", lines.join("\n"));
    Reply::new(text, &json!({ "rounds_played": played, "state": summary }))
}
