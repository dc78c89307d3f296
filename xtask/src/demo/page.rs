//! `index.html`: one file that shows the best of each result and links the rest.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use minijinja::{Environment, Value, value::Serde};
use serde::Serialize;

use super::{ACTS, Ending, Outcome, Stage, markdown, outcome::Link};
use crate::workspace;

#[derive(Serialize)]
struct Page<'a> {
    topic: String,
    with_models: String,
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
struct Part<'a> {
    engine: &'a str,
    title: &'a str,
    has_model: bool,
    ending: Ending,
    requests: Vec<Link>,
    commands: &'a [String],
    log: Option<Link>,
    /// The fields of each line of the log.
    events: Vec<Vec<String>>,
}

pub fn write(stage: &Stage, outcomes: &[Outcome]) -> Result<PathBuf> {
    let parts = ACTS.iter().zip(outcomes).map(|(act, outcome)| {
        let log = stage.scratch.state(act.engine, "log.md");
        let lines = stage.shortened(&workspace::read(&log).unwrap_or_default());
        let lines = lines.lines().filter_map(|line| line.strip_prefix("- "));
        let request = |path: &PathBuf| {
            stage.link(&path.file_name().unwrap_or_default().to_string_lossy(), path).ok()
        };
        Part {
            engine: act.engine,
            title: act.title,
            has_model: !stage.plan.settings.models(act.engine).is_empty(),
            ending: outcome.ending.clone(),
            requests: outcome.requests.iter().filter_map(request).collect(),
            commands: stage.commands(act.engine),
            log: stage.link("log.md", &log).ok(),
            events: lines.map(|line| line.splitn(5, " | ").map(str::to_owned).collect()).collect(),
        }
    });
    let page = Page {
        topic: stage.plan.topic()?,
        with_models: with_models(stage),
        parts: parts.collect(),
    };

    let mut templates = Environment::new();
    templates.add_filter("markdown", |text: &str| Value::from_safe_string(markdown::to_html(text)));
    templates.add_template("exhibits.html", include_str!("../../demo/page/exhibits.html"))?;
    templates.add_template("style.css", include_str!("../../demo/page/style.css"))?;
    let index = include_str!("../../demo/page/index.html");
    let html = templates.render_named_str("index.html", index, Value::from(Serde(&page)))?;
    stage.scratch.write("index.html", html)?;
    Ok(stage.scratch.path("index.html"))
}

/// "without a model", or "with the model …". A command's arguments are left out.
pub fn with_models(stage: &Stage) -> String {
    let models = ACTS.iter().flat_map(|act| stage.plan.settings.models(act.engine));
    let names: BTreeSet<_> =
        models.filter_map(|model| Some(model.split_whitespace().next()?.to_owned())).collect();
    match Vec::from_iter(names).as_slice() {
        [] => "without a model".to_owned(),
        [name] if name == "files" => "with replies through files".to_owned(),
        names => format!("with {}", names.join(" and ")),
    }
}
