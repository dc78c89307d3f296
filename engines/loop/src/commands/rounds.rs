//! `run`: several heartbeats, one after another.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use substrate::{Context, Error, ErrorKind, Progress, Reply, Result, Stored, Versioned, count};

use crate::{
    finalizer::Finalizer,
    heartbeat::{self, Caller, Rest, Step},
    project::Project,
    registry,
    summary::Summary,
};

/// The runs that wait for a reply, by loop.
#[derive(Default, Serialize, Deserialize)]
struct Unfinished {
    runs: BTreeMap<PathBuf, Span>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Span {
    /// The loop's count of all rounds when the run began.
    after: u32,
    rounds: u32,
}

impl Versioned for Unfinished {
    const VERSION: u32 = 1;
}

impl Stored for Unfinished {
    const FILE: &'static str = "runs.json";
}

/// Plays `rounds` creator calls, and evaluates whatever is pending before and after each. When
/// replies come through files, the same command again goes on with its run.
pub fn run(cx: &Context, folder: &Path, rounds: u32) -> Result<Reply> {
    let Project { rules, standing, .. } = Project::open(folder)?;
    registry::notice(cx, folder)?;
    let saved = cx.load::<Unfinished>()?.runs.get(folder).copied();
    let span = saved.filter(|span| span.rounds == rounds && span.after <= standing.all_rounds);
    let span = span.unwrap_or(Span { after: standing.all_rounds, rounds });
    let outcome = play(cx, folder, &rules.name, span);
    let left = match &outcome {
        Ok(_) => None,
        Err(error) if error.kind() == ErrorKind::Waiting => Some(span),
        Err(_) => saved,
    };
    if left != saved {
        cx.update(|change| {
            let mut unfinished: Unfinished = change.load()?;
            unfinished.runs.remove(folder);
            unfinished.runs.extend(left.map(|span| (folder.to_owned(), span)));
            change.save(&unfinished)
        })?;
    }
    outcome
}

fn play(cx: &Context, folder: &Path, name: &str, Span { after, rounds }: Span) -> Result<Reply> {
    let played = |project: &Project| project.standing.all_rounds.saturating_sub(after);
    let progress =
        Progress::new(format!("{name}: {}", count(rounds as usize, "round")), rounds.into());
    let mut lines = Vec::new();
    let project = loop {
        // The locks are given up between heartbeats, so that other commands get their turn.
        let locked = cx.lock()?;
        let mut finalizer = Finalizer::open(&locked, folder)?;
        finalizer.commit_if_behind()?;
        let step = match heartbeat::next_step(cx, &finalizer.project, Caller::Person) {
            Ok(Step::Create) if played(&finalizer.project) >= rounds => break finalizer.project,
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
                error.about(name)
            })?;
        lines.push(if round == 0 { detail } else { format!("round {round}: {detail}") });
        progress.advance(is_round.into());
    };
    drop(progress);
    let summary = Summary::of(&project);
    let text = format!("{}\n\n{summary}", lines.join("\n"));
    Reply::new(text, &json!({ "rounds_played": played(&project), "state": summary }))
}
