//! A model plays the evaluator. It is sent the criteria and one candidate.

use serde_json::Value;
use substrate::{
    Error, ErrorKind, Locked, Result,
    model::{self, Prompt, Request, fence},
};

use super::{EVALUATOR, unit};
use crate::{
    evaluation::{self, Evaluation, Judgement},
    finalizer::Finalizer,
    project::Project,
    standing::{ATTEMPTS, Entry},
};

const BRIEF: Prompt = Prompt::new("evaluator.md", include_str!("../../prompts/evaluator.md"));

/// Scores one entry or counts a failure, and says which.
pub fn evaluate(cx: &Locked<'_>, finalizer: &mut Finalizer<'_>, name: &str) -> Result<String> {
    let project = &finalizer.project;
    let (unit, scoring) = (unit(project), project.rules.scoring.fingerprint());
    let judged = match judge(cx, project, finalizer.entry(name)?, &unit) {
        Err(error) if error.kind() != ErrorKind::BadItem => return Err(error),
        judged => judged,
    };
    finalizer.reopen()?;
    let detail = match judged.map(|evaluation| finalizer.record(evaluation, scoring)) {
        Ok(recorded) => match recorded? {
            Ok(recorded) => recorded.detail,
            Err(refusal) => finalizer.count_failure(name, refusal.to_string())?,
        },
        Err(error) => finalizer.count_failure(name, error.message().to_owned())?,
    };
    finalizer.commit_with(|change| model::finish_calls(change, &unit))?;
    Ok(detail)
}

fn judge(cx: &Locked<'_>, project: &Project, entry: &Entry, unit: &str) -> Result<Evaluation> {
    let rules = &project.rules;
    let mut text = cx.prompt(
        &BRIEF,
        &[
            ("noun", &rules.noun),
            ("criteria", &project.rubric()),
            ("requirements", &evaluation::requirements(&rules.scoring)),
            ("candidate", &fence("The candidate", &project.text_of(entry)?)),
        ],
    )?;
    if let Some(reason) = entry.failures.last() {
        text += &format!("\n\nAn earlier reply to this request could not be used: {reason}");
    }
    // A text that is requeued is judged anew, whatever replies are stored.
    let earlier = project.standing.entries_of(entry.id()).count();
    let attempt = u32::try_from(earlier * ATTEMPTS + entry.failures.len()).unwrap_or(u32::MAX);
    let request = Request::new(unit, EVALUATOR, text)
        .about(project.name())
        .schema(evaluation::schema(&rules.scoring))
        .attempt(attempt)
        .tries(1);
    let samples: Vec<_> = (0..rules.samples).map(|sample| request.clone().sample(sample)).collect();
    let read = |_, reply: Value| Judgement::read(&reply, &rules.scoring);
    let answers = model::all(cx.ask_all_checked(&samples, read))?;

    // A command's arguments may be private, and the loop's folder may be shared.
    let model = cx.require_model(EVALUATOR)?;
    let by = match &model {
        model::Model::Command(_) => format!("command:{}", model.program().unwrap_or_default()),
        other => other.to_string(),
    };
    let judgements = answers.into_iter().map(|answer| answer.value).collect();
    Evaluation::median(entry.id(), entry.submission.hashes.clone(), judgements, by)
        .ok_or_else(|| Error::bad_item("the evaluator gave no sample"))
}
