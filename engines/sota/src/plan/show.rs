//! A plan as it is shown for approval.

use serde_json::{Value, json};
use substrate::text::listed;

use super::{Dimension, Plan};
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
        format!("- {} — {} [{}]{gap}\n", files.join(" = "), work.title(), work.form)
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
    format!(
        "# {} — {}\n\n## {}\n{found}\n{}\n## {}\n\n{}## {}\n{}\n\n## {}\n`{}`\n",
        wording.title,
        plan.topic,
        wording.corpus,
        works.iter().map(work_line).collect::<String>(),
        wording.dimensions,
        plan.dimensions.iter().map(dimension).collect::<String>(),
        wording.structure,
        if has_writer { wording.review_outline } else { wording.map_outline },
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
        "dimensions": plan.dimensions.iter().map(dimension).collect::<Value>(),
    })
}
