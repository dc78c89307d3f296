//! `overview.html`: the loop's own template, filled with its title and one JSON payload.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value};
use substrate::{Error, Result, Stamp, View, files, text::escape_html};

use crate::{
    briefs::Hashes,
    candidate::excerpt,
    evaluation::{Evaluation, Score, Verdict},
    journal::Fact,
    project::{PAGE, Project, candidate_path, evaluation_path},
    rules::Scale,
    standing::{Entry, Status},
    summary::Summary,
    words::WordCounts,
};

pub const TEMPLATE_FILE: &str = "overview.template.html";
pub const TEMPLATE: &str = concat!(
    include_str!("../templates/overview/head.html"),
    include_str!("../templates/overview/style.css"),
    include_str!("../templates/overview/body.html"),
    include_str!("../templates/overview/text.js"),
    include_str!("../templates/overview/page.js"),
    "</script>\n</body>\n</html>\n",
);
/// The digests of earlier releases' templates. A loop's copy of one is no choice of its owner's.
const OUTDATED: [&str; 1] = ["ffc162765cb4cea7c1bb01e6f1b68c094ba6d689e99c2de343db777ab753d20d"];
const TITLE: &str = "__LOOP_TITLE__";
const DATA: &str = "__OVERVIEW_DATA_JSON__";
const ACTIVITY: usize = 20;
const LONGEST_RATIONALE: usize = 1_500;
/// Only a malformed candidate can be longer than its loop allows.
const LONGEST_MALFORMED: usize = 20_000;

/// Texts and evaluations by entry, and briefs by path, that are not on disk yet.
#[derive(Default)]
pub struct Fresh {
    pub texts: HashMap<String, String>,
    pub evaluations: HashMap<String, Evaluation>,
    pub briefs: HashMap<String, String>,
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
    briefs: Vec<Version<'a>>,
    candidates: Vec<Row<'a>>,
}

/// One version of the two briefs. A text is missing if its copy is.
#[derive(Serialize)]
struct Version<'a> {
    #[serde(skip)]
    hashes: &'a Hashes,
    at: Stamp,
    is_current: bool,
    input: Option<String>,
    criteria: Option<String>,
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
    is_picked: bool,
    is_original: bool,
    in_shortlist: bool,
    /// The id of the candidate that it is a revision of.
    revises: Option<&'a str>,
    /// Its place in `briefs`.
    briefs: Option<usize>,
    words: usize,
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

pub fn render(cx: &View, project: &Project, fresh: &Fresh) -> Result<String> {
    let template = template(project)?;
    let briefs = versions(project, fresh);
    let mut revisions = HashMap::new();
    for entry in &project.standing.entries {
        revisions.entry(entry.id()).or_insert(entry.submission.revises.as_deref());
    }
    let mut words = WordCounts::load(cx, project);
    let rows = project.standing.entries.iter().map(|entry| Row {
        revises: revisions.get(entry.id()).copied().flatten(),
        briefs: briefs.iter().position(|version| *version.hashes == entry.submission.hashes),
        ..row(project, fresh, &mut words, entry)
    });
    let mut candidates: Vec<_> = rows.collect();
    words.save(cx);
    if let Some(picked) = project.standing.picked() {
        let entries = project.standing.entries.iter();
        entries
            .zip(&mut candidates)
            .for_each(|(entry, row)| row.is_picked = entry.name() == picked.name());
    }
    let payload = Payload {
        schema_version: 1,
        candidate_noun: &project.rules.noun,
        generated_at: cx.now(),
        summary: Summary::of(project),
        scale: project.rules.scoring.scale,
        recent_activity: activity(project),
        briefs,
        candidates,
    };
    let json = serde_json::to_string(&payload).map_err(|cause| {
        Error::attention(format!("cannot write {PAGE}: {cause}")).hint("report this as a bug")
    })?;
    drop(payload);
    Ok(fill(&template, project.name(), &json))
}

/// The loop's own, or the built-in one if it has none.
pub fn template(project: &Project) -> Result<String> {
    let path = project.path(TEMPLATE_FILE);
    match files::read_text_if_present(&path)? {
        Some(own) if is_outdated(&own.text) => Ok(TEMPLATE.to_owned()),
        None => Ok(TEMPLATE.to_owned()),
        Some(own) if own.text.contains(DATA) => Ok(own.text),
        Some(_) => Err(Error::attention(format!("{} has no {DATA}", path.display()))
            .hint("put that token back, or delete the file to use the built-in page")),
    }
}

pub fn has_outdated_template(project: &Project) -> bool {
    files::read_text(&project.path(TEMPLATE_FILE)).is_ok_and(|own| is_outdated(&own.text))
}

fn is_outdated(template: &str) -> bool {
    OUTDATED.contains(&files::digest(template).as_str())
}

/// Each version once, oldest first, but for those from before both briefs were written.
fn versions<'a>(project: &'a Project, fresh: &Fresh) -> Vec<Version<'a>> {
    let kept = |path: String| {
        let on_disk = || Some(files::read_text(&project.path(&path)).ok()?.text);
        fresh.briefs.get(&path).cloned().or_else(on_disk)
    };
    let mut versions = Vec::<Version<'_>>::new();
    for (at, hashes) in project.journal.briefs() {
        let is_used = || {
            let mut entries = project.standing.entries.iter().map(|entry| &entry.submission);
            entries.any(|submission| submission.hashes == *hashes && !submission.original)
        };
        if versions.iter().all(|version| version.hashes != hashes) {
            let [input, criteria] = hashes.kept_paths().map(kept);
            if (input.is_some() && criteria.is_some()) || is_used() {
                let is_current = *hashes == project.hashes;
                versions.push(Version { hashes, at, is_current, input, criteria });
            }
        }
    }
    versions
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

fn row<'a>(
    project: &'a Project,
    fresh: &Fresh,
    words: &mut WordCounts<'_>,
    entry: &'a Entry,
) -> Row<'a> {
    let (standing, mark) = (&project.standing, entry.mark.as_ref());
    let mut warnings = Vec::new();
    let mut warn = |error: Error| warnings.push(error.message().to_owned());
    let text = fresh.texts.get(entry.name()).cloned();
    let text = text.or_else(|| project.text_of(entry).map_err(&mut warn).ok());
    let words = text.as_ref().map_or(0, |text| words.of(entry.id(), text));
    let text = text.unwrap_or_default();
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
        is_picked: false,
        is_original: (standing.entries.first())
            .is_some_and(|first| first.submission.original && first.id() == entry.id()),
        revises: None,
        briefs: None,
        words,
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
            Fact::Briefs { hashes, .. } => Some(hashes),
            _ => None,
        })
    };
    let events = records.iter().enumerate().rev().filter_map(|(index, record)| {
        let (label, detail) = match &record.fact {
            Fact::Briefs { hashes, .. } => {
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
            Fact::Picked { candidate_id } => {
                let picked = candidate_id.as_deref().and_then(|id| standing.foremost(id));
                ("Picked", picked.map_or("none", |entry| &entry.submission.title).to_owned())
            }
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
