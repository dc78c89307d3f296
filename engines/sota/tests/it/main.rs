//! The `sota` program, run as a user would run it, on a small corpus about tide gauges.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod contract;
mod convert;
mod corpus;
mod export;
mod plan;
mod saved;
mod write;

use serde_json::json;
use substrate::testing::{Asked, Sandbox, Say, ScriptedModel};

const BINARY: &str = env!("CARGO_BIN_EXE_sota");
const PLAN: &str = "sota/sota-tides-2026-05-16.plan.md";
const REPORT: &str = "sota/sota-tides-2026-05-16.md";
const CACHE: &str = ".sota-cache/tides-2026-05-16";

const THEMES: [&str; 4] = ["radar", "satellite altimetry", "storm surge", "harmonic constants"];

/// File, author and year. Each treats two of the themes, and each theme is in two of them.
const WORKS: [(&str, &str, u16); 4] = [
    ("adler", "Irene Adler", 2020),
    ("holmes", "Sherlock Holmes", 2021),
    ("watson-1", "John Watson", 2024),
    ("watson-2", "John Watson", 2024),
];

fn body(index: usize) -> String {
    let section = |theme: &str| {
        format!(
            "## On {theme}\n\nThe harbour keeps a record of the {theme}, and the tide is read from \
             it at station {index}. Observers check the tide with the {theme} in each season.\n"
        )
    };
    [THEMES[index % 4], THEMES[(index + 1) % 4]].map(section).join("\n")
}

fn add_corpus(sandbox: &Sandbox) {
    for (index, (file, author, year)) in WORKS.into_iter().enumerate() {
        let front = format!(
            "title: Tides at station {index}\nauthor: {author}\npublished_date: {year}-01-02"
        );
        let url = format!("url: https://example.org/{file}");
        sandbox.write(
            format!("sources/{file}.md"),
            format!("---\n{front}\n{url}\n---\n\n{}", body(index)),
        );
    }
}

fn with_corpus() -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    add_corpus(&sandbox);
    sandbox
}

/// A sandbox whose plan is approved, with a model that answers from `script` or else soundly.
fn approved(
    script: impl Fn(&Asked) -> Option<Say> + Send + Sync + 'static,
) -> (Sandbox, ScriptedModel) {
    let (sandbox, model) = proposed(script);
    sandbox.run(&["approve"]).ok();
    (sandbox, model)
}

fn proposed(
    script: impl Fn(&Asked) -> Option<Say> + Send + Sync + 'static,
) -> (Sandbox, ScriptedModel) {
    let model =
        ScriptedModel::start(move |asked| script(asked).unwrap_or_else(|| sound_reply(asked)));
    let sandbox = with_corpus();
    sandbox.config(model.config());
    sandbox.run(&["plan", "tides"]).ok();
    (sandbox, model)
}

fn is_for(asked: &Asked, id: &str) -> bool {
    asked.prompt.contains(&format!("Your dimension: {id} "))
}

fn dimension(name: &str) -> serde_json::Value {
    json!({"name": name, "axis": "near vs. far", "why": "It recurs.", "terms": ["tide"], "sources": ["W1", "W2", "W3", "W4"]})
}

fn section() -> String {
    let paragraph =
        "Observers check the tide in each season [Adler 2020; Watson 2024b]. ".repeat(22);
    format!(
        "Records differ.\n\n### Near\n\n{paragraph}\n\n### Far\n\n{paragraph}\n\n### Summary\n\nThey differ."
    )
}

fn sound_reply(asked: &Asked) -> Say {
    let row = |key| json!({"approach": "Records", "works": [key], "cells": ["near", "far", "a | b", "far"]});
    match asked.role.as_str() {
        "planner" => json!({"dimensions": THEMES.map(dimension)}).into(),
        "synthesizer" => section().into(),
        _ => json!({
            "introduction": "The harbour keeps a record [Adler 2020].",
            "columns": ["Radar", "Orbit", "Surge", "Constants"],
            "rows": [row("Adler 2020"), row("[Watson 2024b]")],
            "headings": null,
        })
        .into(),
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
