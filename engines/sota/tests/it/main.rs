//! The `sota` program, run as a user would run it, on a small corpus about tide gauges.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod contract;
mod convert;
mod corpus;
mod export;
mod identity;
mod judge;
mod plan;
mod saved;
mod table;
mod update;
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

/// The same as `approved`, with a PDF among the sources of D1.
fn with_a_paper(
    script: impl Fn(&Asked) -> Option<Say> + Send + Sync + 'static,
) -> (Sandbox, ScriptedModel) {
    let (sandbox, model) = proposed(script);
    sandbox.allow("pdftotext");
    sandbox.write("sources/north sea.pdf", paper("Mary Morstan", "Harbour Letters 12, 1999"));
    sandbox.write(
        PLAN,
        sandbox.read(PLAN).replacen("    sources:\n", "    sources:\n      - north sea.pdf\n", 1),
    );
    sandbox.run(&["approve"]).ok();
    (sandbox, model)
}

fn is_for(asked: &Asked, id: &str) -> bool {
    asked.prompt.contains(&format!("Your dimension: {id} "))
}

fn dimension(name: &str) -> serde_json::Value {
    json!({"name": name, "axis": "near vs. far", "why": "It recurs.", "terms": ["tide"], "sources": ["W1", "W2", "W3", "W4"]})
}

fn section() -> String {
    let clauses = "the tide is read, the harbour keeps a record, ".repeat(8);
    let paragraph = format!("At the station {clauses}and observers check the tide in each season [Adler 2020; Watson 2024b]. ").repeat(2);
    format!(
        "Records differ.\n\n### Near\n\n{paragraph}\n\n### Far\n\n{paragraph}\n\n### Summary\n\nThey differ."
    )
}

fn sound_reply(asked: &Asked) -> Say {
    let row = |key| json!({"approach": "Records", "works": [key], "cells": ["near", "far", "a | b", "far"]});
    match asked.role.as_str() {
        "planner" => json!({"dimensions": THEMES.map(dimension)}).into(),
        "synthesizer" if asked.prompt.contains("Yours is the closing section") => {
            "The works agree. Observers check the tide in each season [Adler 2020].".into()
        }
        "synthesizer" => section().into(),
        "judge" => rulings(asked, |_| true),
        _ => json!({
            "introduction": "The harbour keeps a record [Adler 2020].",
            "columns": ["Radar", "Orbit", "Surge", "Constants"],
            "rows": [row("Adler 2020"), row("[Watson 2024b]")],
            "headings": null,
        })
        .into(),
    }
}

/// A judge that catches any figure, as every control has one, and otherwise goes by `holds`.
fn rulings(asked: &Asked, holds: impl Fn(&str) -> bool) -> Say {
    let claims =
        asked.prompt.lines().filter_map(|line| line.strip_prefix("Claim ")?.split_once(": "));
    let rulings = (1..).zip(claims).map(|(number, (_, text))| {
        let supported = !text.contains(char::is_numeric) && holds(text);
        json!({"claim": number, "supported": supported, "reason": if supported { "" } else { "The work says otherwise." }})
    });
    json!({"rulings": rulings.collect::<Vec<_>>()}).into()
}

/// Whole runs, from lines whose words are split at spaces.
fn transcript(sandbox: &Sandbox, lines: &[&str]) -> String {
    lines
        .iter()
        .map(|line| sandbox.transcript(&[&Vec::from_iter(line.split(' '))]))
        .collect::<Vec<_>>()
        .join("\n")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// A PDF whose pages hold lines of `(size, text)`. Poppler rebuilds the missing cross-references.
fn pdf(pages: &[Vec<(u32, &str)>]) -> String {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for lines in pages {
        // Small print stands at the foot.
        let line = |(at, (size, text)): (usize, &(u32, &str))| {
            let height = if *size > 8 { 738 - 22 * at } else { 60 + 22 * (lines.len() - at) };
            format!("/F {size} Tf 1 0 0 1 60 {height} Tm ({text}) Tj\n")
        };
        let stream = format!("BT\n{}ET", lines.iter().enumerate().map(line).collect::<String>());
        let contents = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents {contents} 0 R>>"
        ));
        objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
    }
    let objects: String =
        (1..).zip(objects).map(|(id, body)| format!("{id} 0 obj\n{body}\nendobj\n")).collect();
    format!("%PDF-1.4\n{objects}trailer\n<</Root 1 0 R>>\n%%EOF\n")
}

/// A paper of two pages, which are printed as 41 and 42.
fn paper(byline: &str, imprint: &str) -> String {
    let head =
        [(17, "Tides of the North Sea"), (12, byline), (12, "Harbour Institute"), (10, "Abstract")];
    let text = [(10, "The tide comes in twice a day and goes out again."); 6];
    let second = vec![
        (10, "The pier was given a radar, and the radar reads the tide in any fog."),
        (8, "42"),
    ];
    pdf(&[[&head[..], &text, &[(8, imprint), (8, "41")]].concat(), second])
}
