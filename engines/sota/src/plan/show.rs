//! A plan as it is shown for approval.

use serde_json::{Value, json};
use substrate::text::listed;

use super::{Dimension, Plan, lacking, span};
use crate::{paths::shown, wording, work::Work};

pub fn text(plan: &Plan, works: &[Work], has_writer: bool) -> String {
    let all = wording::of(&plan.language);
    let wording = &all.plan;
    let dirs: Vec<_> = plan.corpus_dirs.iter().map(|dir| format!("`{}`", shown(dir))).collect();
    let found = wording::fill(
        wording.works,
        &[("works", &works.len()), ("corpus", &listed(&dirs, all.and))],
    );
    let work_line = |work: &Work| {
        let files: Vec<_> =
            work.files.iter().map(|file| format!("`{}`", plan.listed(file).name)).collect();
        let gap = if work.details.gaps().is_empty() {
            String::new()
        } else {
            format!(" ({})", all.incomplete)
        };
        let notes: String = work.disagreements.iter().map(|note| format!("  - {note}\n")).collect();
        format!("- {} — {} [{}]{gap}\n{notes}", files.join(" = "), work.title(), work.form)
    };
    let dimension = |Dimension { id, name, axis, why, sources, .. }: &Dimension| {
        let sources: Vec<_> = sources.iter().map(|source| format!("`{}`", source.name)).collect();
        format!(
            "### {id} — {name}\n**{}**: {axis}\n**{}**: {}\n**{}**: {why}\n\n",
            wording.axis,
            wording.sources,
            sources.join(", "),
            wording.why
        )
    };
    let question =
        plan.question.as_ref().map(|text| format!("**{}**: {text}\n\n", wording.question));
    let lacking =
        lacking::markdown(works, all).map(|list| format!("## {}\n{list}\n", wording.lacking));
    let outline = wording::fill(wording.review_outline, &[("words", &span(&plan.section_words()))]);
    format!(
        "# {} — {}\n\n{}## {}\n{found}\n{}\n{}## {}\n\n{}## {}\n{}\n\n## {}\n`{}`\n",
        wording.title,
        plan.topic,
        question.unwrap_or_default(),
        wording.corpus,
        works.iter().map(work_line).collect::<String>(),
        lacking.unwrap_or_default(),
        wording.dimensions,
        plan.dimensions.iter().map(dimension).collect::<String>(),
        wording.structure,
        if has_writer { &outline } else { wording.map_outline },
        wording.destination,
        shown(&plan.destination),
    )
}

pub fn json(plan: &Plan, works: &[Work]) -> Value {
    let work = |work: &Work| {
        let files: Vec<_> = work.files.iter().map(|file| plan.listed(file).name).collect();
        let authors: Vec<_> = work.details.authors.iter().map(|author| author.full()).collect();
        json!({
            "files": files,
            "citation": work.form,
            "title": work.details.title,
            "authors": authors,
            "year": work.details.year(),
            "missing": work.details.gaps(),
            "key": work.key,
            "disagreements": work.disagreements,
        })
    };
    let dimension = |Dimension { id, name, axis, sources, .. }: &Dimension| {
        let sources: Vec<_> = sources.iter().map(|source| &source.name).collect();
        json!({ "id": id, "name": name, "axis": axis, "sources": sources })
    };
    json!({
        "slug": plan.place.slug(),
        "plan": plan.place.path().to_string_lossy(),
        "works": works.iter().map(work).collect::<Value>(),
        "lacking": lacking::most_cited(works),
        "dimensions": plan.dimensions.iter().map(dimension).collect::<Value>(),
    })
}
