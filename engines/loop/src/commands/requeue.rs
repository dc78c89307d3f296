//! `requeue`: earlier texts compete again under the current hashes. Their old entries stay.

use std::collections::HashSet;

use serde_json::json;
use substrate::{Error, Reply, Result};

use crate::{
    candidate::Candidate,
    finalizer::Finalizer,
    project::Project,
    standing::{Entry, Status},
};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Flags {
    /// Candidate ids, as the overview shows them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// The N stale candidates that scored highest
    #[arg(long, value_name = "N")]
    best: Option<usize>,
}

pub fn run(finalizer: &mut Finalizer<'_>, flags: &Flags) -> Result<Reply> {
    let ids = flags.best.map_or_else(|| flags.ids.clone(), |n| best_stale(&finalizer.project, n));
    let (mut lines, mut requeued) = (Vec::new(), Vec::new());
    for id in &ids {
        let project = &finalizer.project;
        if let Some(entry) = project.standing.entries_of(id).find(|entry| entry.competes()) {
            lines.push(format!("{id} is {} already.", entry.status.word()));
            continue;
        }
        let entry = project.standing.entries_of(id).next().ok_or_else(|| {
            Error::usage(format!("`{id}` is an unknown candidate"))
                .hint("copy its id from overview.html")
        })?;
        let candidate = Candidate::new(&project.text_of(entry)?, &project.rules.structure);
        match (&candidate.fault, flags.best) {
            (None, _) => {
                lines.push(format!("{id} “{}” is pending again.", candidate.title));
                finalizer.requeue(candidate)?;
                requeued.push(id);
            }
            (Some(fault), Some(_)) => lines.push(format!("{id} is left out: {fault}.")),
            (Some(fault), None) => {
                return Err(Error::bad_item(format!("{id} is not a valid candidate: {fault}"))
                    .hint("submit a corrected text instead; nothing was requeued"));
            }
        }
    }
    if lines.is_empty() {
        lines.push("No stale candidate is left to requeue.".to_owned());
    }
    finalizer.commit_if_behind()?;
    Reply::new(lines.join("\n"), &json!({ "requeued_ids": requeued }))
}

/// Rejected and unscored ones come last.
fn best_stale(project: &Project, most: usize) -> Vec<String> {
    let entries = &project.standing.entries;
    let merit = |entry: &Entry| {
        let accepted = entry.mark.as_ref().filter(|mark| !mark.verdict.rejects());
        accepted.map_or(f64::MIN, |mark| mark.score.0)
    };
    let mut stale: Vec<_> =
        entries.iter().filter(|e| matches!(e.status, Status::Stale(_))).collect();
    stale.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let mut taken: HashSet<_> =
        entries.iter().filter(|entry| entry.competes()).map(Entry::id).collect();
    stale
        .into_iter()
        .map(Entry::id)
        .filter(|id| taken.insert(id))
        .take(most)
        .map(str::to_owned)
        .collect()
}
