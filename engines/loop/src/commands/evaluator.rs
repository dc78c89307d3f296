//! The evaluator's part, played by hand: the queue, its workspace and `record-evaluation`.

use std::path::Path;

use serde_json::{Value, json};
use substrate::{Error, Reply, Result, quote, text::decode};

use super::clear_workspace;
use crate::{
    evaluation::{self, Evaluation, Refusal},
    events::EventKind,
    finalizer::Finalizer,
    journal::Fact,
    project::{CRITERIA, Project, candidate_path},
    standing::Entry,
};

pub const WORKSPACE: &str = "evaluator/workspace";
pub const TEMPLATE: &str = "evaluator/evaluation.template.json";
pub const CANDIDATE: &str = "candidate.md";
const NONE_PENDING: &str = "No candidate is pending.";

pub fn next_pending(project: &Project) -> Result<Reply> {
    let next = project.standing.next_pending();
    let path = next.map(|entry| project.path(candidate_path(entry)).display().to_string());
    let data = json!({
        "candidate_id": next.map(Entry::id),
        "candidate_path": path,
        "pending": project.standing.counts().pending,
    });
    match next.zip(path.as_ref()) {
        Some((entry, path)) => Reply::new(format!("{}\n{path}", entry.id()), &data),
        None => Reply::new(NONE_PENDING, &data),
    }
}

pub fn prepare(finalizer: &mut Finalizer<'_>) -> Result<Reply> {
    finalizer.rescore_leaders()?;
    finalizer.commit_if_behind()?;
    let Some((name, text)) = next_intact(finalizer)? else {
        return Reply::new(NONE_PENDING, &json!({ "candidate_id": null }));
    };
    clear_workspace(finalizer, WORKSPACE, &[CANDIDATE, CRITERIA], |project, text| {
        let value = parse(text).unwrap_or_default();
        let id = value["candidate_id"].as_str().unwrap_or_default();
        project.standing.entries_of(id).any(|entry| entry.mark.is_some())
    });
    let (project, id) = (&finalizer.project, finalizer.entry(&name)?.id().to_owned());
    let (workspace, template) = (project.path(WORKSPACE), project.path(TEMPLATE));
    let requirements = evaluation::requirements(&project.rules.scoring);
    let record =
        format!("record-evaluation --evaluation {}", quote(workspace.join("evaluation.json")));
    let message = format!(
        "{} has {CANDIDATE} ({id}) and {CRITERIA}.\nFill in a copy of {}.\n{requirements} The \
         verdict is accept or reject.\n\nThen run {}.",
        workspace.display(),
        template.display(),
        project.command(&record),
    );
    let data = json!({
        "candidate_id": id,
        "input_hash": project.hashes.input,
        "criteria_hash": project.hashes.criteria,
        "workspace": workspace.to_string_lossy(),
        "template_path": template.to_string_lossy(),
        "requirements": requirements,
    });
    let form = evaluation::template(&id, &project.hashes, &project.rules.scoring);
    finalizer.write(format!("{WORKSPACE}/{CRITERIA}"), project.criteria.clone());
    finalizer.write(format!("{WORKSPACE}/{CANDIDATE}"), text);
    finalizer.write(TEMPLATE, form);
    finalizer.log(EventKind::Prepared, format!("the evaluator's workspace, for {id}"));
    finalizer.commit()?;
    Reply::new(message, &data)
}

/// The next pending entry and its text. One whose file is damaged uses an attempt, so that it
/// cannot block the queue for good.
fn next_intact(finalizer: &mut Finalizer<'_>) -> Result<Option<(String, String)>> {
    let Some(entry) = finalizer.project.standing.next_pending() else { return Ok(None) };
    let name = entry.name().to_owned();
    match finalizer.project.text_of(entry) {
        Ok(text) => Ok(Some((name, text))),
        Err(error) => {
            finalizer.count_failure(&name, error.message().to_owned())?;
            finalizer.commit()?;
            Err(error.logged())
        }
    }
}

pub fn record(finalizer: &mut Finalizer<'_>, path: &Path, bytes: &[u8]) -> Result<Reply> {
    let scoring = finalizer.project.rules.scoring.clone();
    let text = decode(bytes).map_err(Refusal::from);
    let read = text.and_then(|file| Evaluation::read(&parse(&file.text)?, &scoring));
    let outcome = match read {
        Ok(evaluation) => {
            let (id, score) = (evaluation.candidate_id.clone(), evaluation.final_score);
            finalizer.record(evaluation, scoring.fingerprint())?.map(|done| (id, score, done))
        }
        Err(reason) => Err(reason),
    };
    let (id, score, recorded) = match outcome {
        Ok(accepted) => accepted,
        Err(reason) => {
            let message = format!("the evaluation {} is refused: {reason}", path.display());
            finalizer.log(EventKind::Refused, &message);
            finalizer.note(Fact::EvaluationRefused { reason: reason.to_string() })?;
            finalizer.commit()?;
            let prepare = finalizer.project.command("prepare-evaluator");
            return Err(Error::bad_item(message)
                .hint(format!("correct it and record it again; {prepare} gives a new template"))
                .logged());
        }
    };
    finalizer.commit()?;
    let project = &finalizer.project;
    let data = json!({
        "candidate_id": id,
        "final_score": score,
        "status": if recorded.stale { "stale" } else { "evaluated" },
        "promoted": recorded.promoted,
        "winner_id": project.standing.winner().map(Entry::id),
        "evaluation_path": project.path(recorded.path).to_string_lossy(),
    });
    Reply::new(format!("{}.", recorded.detail), &data)
}

/// Some editors curl every quotation mark, and some agents save their answer in a fence.
fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|cause| {
        let fenced = substrate::pattern!(r"(?s)\A\s*```\w*\n(.*)\n```\s*\z");
        let bare = fenced.replace(text, "$1");
        serde_json::from_str(&bare)
            .or_else(|_| serde_json::from_str(&bare.replace(['“', '”'], "\"")))
            .map_err(|_| cause)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_or_curly_quotes_change_nothing_and_a_cut_off_file_is_refused() {
        for text in ["```json\n{\"a\": 1}\n```\n", "{“a”: 1}"] {
            assert_eq!(parse(text).unwrap(), json!({ "a": 1 }));
        }
        assert!(parse("```json\n{\"a\": 1").is_err());
    }
}
