//! The creator's part, played by hand: `prepare-creator` and `submit-candidate`.

use std::path::Path;

use serde_json::json;
use substrate::{Error, Reply, Result, View, quote, text::decode};

use super::clear_workspace;
use crate::{
    briefs::Hashes,
    candidate::{self, Candidate},
    events::EventKind,
    finalizer::{Finalizer, Origin},
    heartbeat::Direction,
    journal::Fact,
    project::{INPUT, Project, candidate_path},
    standing::Status,
};

pub const WORKSPACE: &str = "creator/workspace";
pub const TEMPLATE: &str = "candidate.template.md";
const WINNER: &str = "winner.md";

pub fn prepare(cx: &View, finalizer: &mut Finalizer<'_>) -> Result<Reply> {
    clear_workspace(finalizer, WORKSPACE, &[INPUT, TEMPLATE, WINNER], |project, text| {
        project.standing.entries_of(&candidate::id_of(text)).next().is_some()
    });
    finalizer.rescore_leaders()?;
    let project = &finalizer.project;
    let Direction { shown, revises, approach } = Direction::of(cx, project)?;
    let mut files = vec![
        (INPUT, project.input.clone()),
        (TEMPLATE, candidate::template(&project.rules.structure)),
    ];
    files.extend(shown.map(|text| (WINNER, text)));
    let names: Vec<_> = files.iter().map(|(name, _)| *name).collect();
    let (workspace, hashes) = (project.path(WORKSPACE), project.hashes.clone());
    let requirements = candidate::requirements(&project.rules);
    let stopped = project.standing.limit.map(|stop| stop.key());

    let submit = format!("submit-candidate --candidate {}", quote(workspace.join("candidate.md")));
    let mut text = format!(
        "{} has {}.\nWrite one {}. {requirements}\n\n{approach}\n\nThen run {}.",
        workspace.display(),
        names.join(", "),
        project.rules.noun,
        project.command(&submit),
    );
    if let Some(key) = stopped {
        text += &format!("\nThe loop has stopped, by its `{key}` rule. Go on only if you mean to.");
    }
    let data = json!({
        "workspace": workspace.to_string_lossy(),
        "files": names,
        "requirements": requirements,
        "approach": approach,
        "stopped": stopped.is_some(),
    });
    if stamp(project) != Some((&hashes, &revises)) {
        finalizer.note(Fact::Prepared { hashes, revises })?;
    }
    for (name, content) in files {
        finalizer.write(format!("{WORKSPACE}/{name}"), content);
    }
    finalizer.log(EventKind::Prepared, "the creator's workspace");
    finalizer.commit()?;
    Reply::new(text, &data)
}

/// The hashes that the workspace was last prepared under, and the id of the text to revise.
fn stamp(project: &Project) -> Option<(&Hashes, &Option<String>)> {
    let last = project.journal.last(|fact| match fact {
        Fact::Prepared { hashes, revises } => Some((hashes, revises)),
        _ => None,
    });
    last.map(|(_, stamp)| stamp)
}

pub fn submit(finalizer: &mut Finalizer<'_>, path: &Path, bytes: &[u8]) -> Result<Reply> {
    let project = &finalizer.project;
    let candidate = match decode(bytes) {
        Ok(decoded) => Candidate::new(&decoded.text, &project.rules.structure),
        Err(cause) => Candidate::unreadable(bytes, cause.to_string()),
    };
    let (hashes, revises) = stamp(project).unwrap_or((&project.hashes, &None));
    let (fault, origin) = (candidate.fault.clone(), Origin::Creator(revises.clone()));
    let submitted = finalizer.submit(candidate, hashes.clone(), origin)?;
    finalizer.commit_if_behind()?;

    let (project, entry) = (&finalizer.project, finalizer.entry(&submitted.entry)?);
    let id = entry.id();
    let text = match (&entry.status, fault) {
        (Status::Invalid(_), Some(fault)) => {
            return Err(Error::bad_item(format!(
                "{} is not a valid candidate: {fault}",
                path.display()
            ))
            .hint(format!("correct it and submit it again; it is listed as {id}, invalid"))
            .logged());
        }
        (Status::Stale(reason), _) => format!(
            "{id} is archived as stale: {reason}.\nRun {} before writing the next, and {} to have this one scored.",
            project.command("prepare-creator"),
            project.command(&format!("requeue {id}")),
        ),
        (status, _) if submitted.repeat => {
            format!("{id} was submitted before, and is {}.", status.word())
        }
        _ => format!("{id} is pending. Next: {}.", project.command("prepare-evaluator")),
    };
    let data = json!({
        "candidate_id": id,
        "status": entry.status.word(),
        "repeat": submitted.repeat,
        "candidate_path": project.path(candidate_path(entry)).to_string_lossy(),
    });
    Reply::new(text, &data)
}
