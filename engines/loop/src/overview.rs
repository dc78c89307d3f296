//! `overview.html`: the loop's own template, filled with its title and one JSON payload.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value};
use substrate::{Error, Result, Stamp, files, text::escape_html};

use crate::{
    briefs::Hashes,
    candidate::excerpt,
    evaluation::{Evaluation, Score, Verdict},
    journal::Fact,
    project::{Project, candidate_path, evaluation_path},
    rules::Scale,
    standing::{Entry, Status},
    summary::Summary,
};

pub const FILE: &str = "overview.html";
pub const TEMPLATE_FILE: &str = "overview.template.html";
pub const TEMPLATE: &str = include_str!("../templates/overview.template.html");
const TITLE: &str = "__LOOP_TITLE__";
const DATA: &str = "__OVERVIEW_DATA_JSON__";
const ACTIVITY: usize = 20;
const LONGEST_RATIONALE: usize = 1_500;
/// Only a malformed candidate can be longer than its loop allows.
const LONGEST_MALFORMED: usize = 20_000;

/// Texts and evaluations, by entry, that are not on disk yet.
#[derive(Default)]
pub struct Fresh {
    pub texts: HashMap<String, String>,
    pub evaluations: HashMap<String, Evaluation>,
}

#[derive(Serialize)]
struct Payload<'a> {
    schema_version: u32,
    candidate_noun: &'a str,
    generated_at: Stamp,
    #[serde(flatten)]
    summary: Summary<'a>,
    scale: Scale,
    recent_activity: Vec<Activity>,
    candidates: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Activity {
    at: Stamp,
    label: &'static str,
    detail: String,
}

#[derive(Serialize)]
struct Row<'a> {
    candidate_id: &'a str,
    title: &'a str,
    status: &'static str,
    submitted_at: Stamp,
    evaluated_at: Option<Stamp>,
    score: Option<Score>,
    verdict: Option<&'a Verdict>,
    is_winner: bool,
    in_shortlist: bool,
    dimension_scores: Map<String, Value>,
    rationale_excerpt: Option<String>,
    evaluator: Option<String>,
    content: String,
    candidate_path: String,
    evaluation_path: Option<String>,
    stale_reason: Option<&'a str>,
    invalid_reason: Option<&'a str>,
    /// Trouble with the entry's files.
    warnings: Vec<String>,
}

pub fn render(project: &Project, fresh: &Fresh, now: Stamp) -> Result<String> {
    let template = template(project)?;
    let payload = Payload {
        schema_version: 1,
        candidate_noun: &project.rules.noun,
        generated_at: now,
        summary: Summary::of(project),
        scale: project.rules.scoring.scale,
        recent_activity: activity(project),
        candidates: project
            .standing
            .entries
            .iter()
            .map(|entry| row(project, fresh, entry))
            .collect(),
    };
    let json = serde_json::to_string(&payload).map_err(|cause| {
        Error::attention(format!("cannot write {FILE}: {cause}")).hint("report this as a bug")
    })?;
    drop(payload);
    Ok(fill(&template, project.name(), &json))
}

/// The loop's own, or the built-in one if it has none.
pub fn template(project: &Project) -> Result<String> {
    let path = project.path(TEMPLATE_FILE);
    match files::read_text_if_present(&path)? {
        None => Ok(TEMPLATE.to_owned()),
        Some(own) if own.text.contains(DATA) => Ok(own.text),
        Some(_) => Err(Error::attention(format!("{} has no {DATA}", path.display()))
            .hint("put that token back, or delete the file to use the built-in page")),
    }
}

/// Replaces both tokens in one pass, so that neither value is searched for a token. No `<` is
/// left in the data, since `<!--<script` breaks a script element as surely as `</script` does.
fn fill(template: &str, title: &str, json: &str) -> String {
    let title = escape_html(title);
    let mut page = String::with_capacity(template.len() + json.len());
    for (index, part) in template.split(DATA).enumerate() {
        if index > 0 {
            for piece in json.split_inclusive('<') {
                match piece.strip_suffix('<') {
                    Some(before) => page.extend([before, "\\u003c"]),
                    None => page.push_str(piece),
                }
            }
        }
        page.push_str(&part.replace(TITLE, &title));
    }
    page
}

fn row<'a>(project: &'a Project, fresh: &Fresh, entry: &'a Entry) -> Row<'a> {
    let (standing, mark) = (&project.standing, entry.mark.as_ref());
    let mut warnings = Vec::new();
    let mut warn = |error: Error| warnings.push(error.message().to_owned());
    let text = fresh.texts.get(entry.name()).cloned();
    let text = text.or_else(|| project.text_of(entry).map_err(&mut warn).ok()).unwrap_or_default();
    let evaluation = mark.and_then(|_| {
        let evaluation = fresh.evaluations.get(entry.name()).cloned();
        evaluation.or_else(|| project.evaluation_of(entry).map_err(&mut warn).ok())
    });
    if evaluation.as_ref().is_some_and(|file| Some(file.final_score) != entry.score()) {
        warnings.push("its evaluation was edited; the score that was recorded stands".to_owned());
    }
    let (stale_reason, invalid_reason) = match &entry.status {
        Status::Stale(reason) => (Some(reason.as_str()), None),
        Status::Invalid(reason) | Status::SetAside(reason) => (None, Some(reason.as_str())),
        Status::Pending | Status::Evaluated => (None, None),
    };
    let is_this = |other: &Entry| std::ptr::eq(other, entry);
    Row {
        candidate_id: entry.id(),
        title: &entry.submission.title,
        status: entry.status.word(),
        submitted_at: entry.at,
        evaluated_at: mark.map(|mark| mark.at),
        score: entry.score(),
        verdict: mark.map(|mark| &mark.verdict),
        is_winner: standing.winner().is_some_and(is_this),
        in_shortlist: standing.shortlist().any(is_this),
        rationale_excerpt: evaluation.as_ref().map(|e| excerpt(&e.rationale, LONGEST_RATIONALE)),
        evaluator: evaluation.as_ref().and_then(|evaluation| evaluation.evaluator.clone()),
        dimension_scores: evaluation.map(|evaluation| evaluation.raw_scores).unwrap_or_default(),
        content: match entry.status {
            Status::Invalid(_) => excerpt(&text, LONGEST_MALFORMED),
            _ => text,
        },
        candidate_path: candidate_path(entry),
        evaluation_path: mark.map(|_| evaluation_path(entry.name())),
        stale_reason,
        invalid_reason,
        warnings,
    }
}

/// The latest events, newest first.
fn activity(project: &Project) -> Vec<Activity> {
    let (records, standing) = (&project.journal.records, &project.standing);
    let briefs_before = |end: usize| -> Option<&Hashes> {
        records[..end].iter().rev().find_map(|record| match &record.fact {
            Fact::Briefs { hashes } => Some(hashes),
            _ => None,
        })
    };
    let events = records.iter().enumerate().rev().filter_map(|(index, record)| {
        let (label, detail) = match &record.fact {
            Fact::Briefs { hashes } => {
                ("Edited", briefs_before(index)?.differences(hashes)?.to_owned())
            }
            Fact::Prepared { .. } => return None,
            Fact::Submitted(submission) => match &submission.invalid {
                Some(reason) => ("Invalid", format!("{}: {reason}", submission.title)),
                None if submission.requeued => ("Requeued", submission.title.clone()),
                None => ("Submitted", submission.title.clone()),
            },
            Fact::Fruitless { reason, .. } => ("Nothing new", reason.clone()),
            Fact::Evaluated { entry, score, verdict, .. } => {
                let entry = standing.named(entry)?;
                let label = match entry.mark.as_ref()?.took {
                    Some(0) => "New winner",
                    Some(_) => "Shortlisted",
                    None if verdict.rejects() => "Rejected",
                    None => "Scored",
                };
                (label, format!("{score} for {}", entry.submission.title))
            }
            Fact::EvaluationFailed { entry, reason } => (
                "Evaluation failed",
                format!("{}: {reason}", standing.named(entry)?.submission.title),
            ),
            Fact::EvaluationRefused { reason } => ("Evaluation refused", reason.clone()),
            Fact::StrayEvaluation { file, .. } => ("Stale evaluation", file.clone()),
            Fact::SelftestPassed => ("Self-test", "passed".to_owned()),
        };
        Some(Activity { at: record.at, label, detail: excerpt(&detail, 240) })
    });
    events.take(ACTIVITY).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_value_can_open_markup_or_bring_in_a_token() {
        let text = format!("</script><!--<script>{TITLE}{DATA}");
        let page = fill(&format!("{TITLE}|{DATA}"), &text, &serde_json::json!(text).to_string());
        let (title, json) = page.split_once('|').unwrap();
        assert_eq!(title, format!("&lt;/script&gt;&lt;!--&lt;script&gt;{TITLE}{DATA}"));
        assert!(!json.contains('<'));
        assert_eq!(serde_json::from_str::<String>(json).unwrap(), text);
    }
}
