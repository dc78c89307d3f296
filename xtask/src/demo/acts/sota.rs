//! `sota` plans and writes a review of the paper's sources. The demo approves the plan unread.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{
    demo::{
        Stage,
        exhibit::Exhibit,
        markdown,
        outcome::{Made, count},
    },
    workspace,
};

/// Keeps a large folder from making a long or costly demo.
const MOST_WORKS: &str = "20";

pub fn play(stage: &mut Stage) -> Result<Made> {
    #[derive(Deserialize)]
    struct Exported {
        output: PathBuf,
    }

    stage.once("init", |stage| stage.init(&["--set", "citation_style=portable"]))?;
    stage.once("plan", |stage| {
        let (topic, corpus) = (stage.plan.topic()?, stage.plan.sources.display().to_string());
        stage
            .run(&[
                "plan", "--corpus", &corpus, "--out", "review", "--top", MOST_WORKS, "--", &topic,
            ])
            .map(drop)
    })?;
    stage.once("approve", |stage| stage.run(&["approve"]).map(drop))?;
    let idle = stage.tick_until_idle()?;
    let exported = stage.json(&["export", "--to", "html"]);
    let Exported { output } = exported.with_context(|| format!("no review was written: {idle}"))?;
    if stage.plan.topic.is_none() {
        stage
            .once("table", |stage| stage.run(&["table", "instruments", "kilometres"]).map(drop))?;
    }

    let beside = |ending: &str| output.with_extension(ending);
    let text = workspace::read(&beside("md"))?;
    let numbered = markdown::sections(&text).into_iter().filter_map(|(title, _)| {
        title.split_once(". ").filter(|(number, _)| number.parse::<u8>().is_ok())
    });
    let dimensions: Vec<_> = numbered.map(|(_, name)| name).collect();
    let works = workspace::read(&beside("bib"))?.lines().filter(|l| l.starts_with('@')).count();
    let kind = if stage.has_model() { "a review" } else { "an evidence map" };
    let mut links = vec![
        stage.link("Read it, and open a citation", &output)?,
        stage.link("Markdown", beside("md"))?,
        stage.link("Plan", beside("plan.md"))?,
        stage.link("BibTeX", beside("bib"))?,
    ];
    links.extend(stage.link("What the checks found", beside("checks.md")));
    links.extend(stage.link("A table with its quotations", beside("table.csv")));
    links.extend(stage.link("Works to get", beside("lacking.md")));
    Ok(Made {
        headline: format!(
            "Wrote {kind} of {} along {}.",
            count(works, "work"),
            count(dimensions.len(), "dimension")
        ),
        taste: dimensions.join("; "),
        links,
        exhibit: Exhibit::Document { markdown: text },
    })
}
