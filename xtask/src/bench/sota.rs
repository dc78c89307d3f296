//! Filtering a large corpus, reading many PDFs, and how well the sections of a review overlap.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use super::{Bench, measure, mock::MockModel};
use crate::scratch::{self, Scratch};

const FILES: usize = 5_000;
const ON_TOPIC: usize = 40;
const BYTES: usize = 30_000;

const WORDS: &str = "the of and in a to is that for with harbour record station season observer \
    level radar satellite storm surge constant datum drift pier vessel channel current salinity \
    timber timetable garden gaudy café measurement calibration network archive survey instrument";

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("sota")?;
    let files = if bench.dev { FILES / 10 } else { FILES };
    for number in 0..files {
        scratch.write(format!("sources/{:02}/{number}.md", number % 50), source(number))?;
    }
    let cost = bench.median(5, |_| {
        let (cost, plan) =
            measure::cost(&scratch.command("sota", &["plan", "tide gauges", "--json"]))?;
        let found = serde_json::from_str::<Value>(&plan)?["works"].as_array().map_or(0, Vec::len);
        ensure!(found == ON_TOPIC, "the filter kept {found} works, not {ON_TOPIC}");
        Ok(cost)
    })?;
    bench.row(
        &format!("sota: filter {files} files of 30 KB and propose a plan"),
        cost.ms / 1e3,
        3.0,
        "s",
    );
    bench.row("sota: peak memory of that", cost.mb, 200.0, "MB");
    std::fs::remove_dir_all(scratch.path("sources"))?;

    pdfs(bench, &bench.scratch("sota")?)?;

    let ratio = synthesis(bench, &bench.scratch("sota")?)?;
    bench.row(
        "sota: synthesis of seven dimensions against one, with one-second calls",
        ratio,
        1.3,
        "times",
    );
    Ok(())
}

fn pdfs(bench: &mut Bench, scratch: &Scratch) -> Result<()> {
    let papers = if bench.dev { 20 } else { 200 };
    (0..papers)
        .try_for_each(|number| scratch.write(format!("sources/{number}.pdf"), paper(number)))?;
    let plan = |_| {
        let (cost, plan) = measure::cost(
            &scratch.command("sota", &["plan", "tide gauges", "--top", "50", "--json"]),
        )?;
        let found = serde_json::from_str::<Value>(&plan)?["works"].as_array().map_or(0, Vec::len);
        ensure!(found == papers.min(50), "the plan has {found} works");
        Ok(cost)
    };
    let (first, again) = (bench.median(1, plan)?, bench.median(5, plan)?);
    bench.row(
        &format!("sota: read {papers} PDFs of 15 pages and propose a plan"),
        first.ms / 1e3,
        60.0,
        "s",
    );
    bench.row("sota: peak memory of reading them", first.mb, 300.0, "MB");
    bench.row("sota: plan them again from the cache", again.ms / 1e3, 3.0, "s");
    std::fs::remove_dir_all(scratch.path("sources")).map_err(Into::into)
}

/// Fifteen numbered pages in two columns, 11,000 words whose frequencies fall off as in real prose.
/// Poppler rebuilds the missing cross-references.
fn paper(number: usize) -> String {
    let (common, mut rng) =
        (Vec::from_iter(WORDS.split(' ')), fastrand::Rng::with_seed(number as u64));
    let mut word = || match 20_000_f64.powf(rng.f64()) as usize {
        rank if rank < 120 => common[rank % 9].to_owned(),
        rank => format!("{rank:o}")
            .bytes()
            .map(|digit| {
                ["ba", "de", "ki", "lo", "mu", "na", "re", "to"][usize::from(digit - b'0')]
            })
            .collect(),
    };
    let kids: String = (0..15).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count 15>>"),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    let set = |size: u8, left: usize, top: usize, text: &str| {
        format!("BT /F {size} Tf {left} {} Td ({text}) Tj ET\n", 792 - top)
    };
    for page in 1..=15 {
        let mut stream = set(8, 300, 760, &page.to_string());
        stream.extend(
            (page == 1).then(|| set(17, 60, 60, &format!("Tide gauges at station {number}"))),
        );
        for line in 0..106 {
            let words = Vec::from_iter((0..7).map(|_| word())).join(" ");
            let text = match line % 8 {
                0 => format!("The {words}"),
                7 => format!("of the tide gauge {}.", word()),
                _ => words,
            };
            stream += &set(8, 50 + line / 53 * 270, 100 + line % 53 * 11, &text);
        }
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents {} 0 R>>",
            objects.len() + 2
        ));
        objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
    }
    let objects: String =
        (1..).zip(objects).map(|(id, body)| format!("{id} 0 obj\n{body}\nendobj\n")).collect();
    format!("%PDF-1.4\n{objects}trailer\n<</Root 1 0 R>>\n%%EOF\n")
}

/// Seeded prose. The first files are on the topic, and every tenth of the rest mentions it.
fn source(number: usize) -> String {
    let words: Vec<_> = WORDS.split(' ').collect();
    let mut text = format!(
        "---\ntitle: Report {number}\nauthor: Office {number}\npublished_date: 2020\n---\n\n"
    );
    let mut state = number as u64 + 1;
    for paragraph in 0.. {
        if text.len() >= BYTES {
            break;
        }
        if number < ON_TOPIC || (paragraph == 3 && number.is_multiple_of(10)) {
            text += "Observers read the tide gauge in each season. ";
        }
        for place in 0..80 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            text +=
                if place % 16 == 0 { "The" } else { words[(state >> 33) as usize % words.len()] };
            text += if place % 16 == 15 { ". " } else { " " };
        }
        text += "\n\n";
    }
    text
}

/// The phase runs from the start of `run` until the assembler is asked. The first run has stored
/// the judge's rulings, and the closing section is written beside the seven.
fn synthesis(bench: &Bench, scratch: &Scratch) -> Result<f64> {
    const CALL: Duration = Duration::from_secs(1);
    let assembling = Arc::new(Mutex::new(None));
    let noted = Arc::clone(&assembling);
    let model = MockModel::start(CALL, move |role, prompt| {
        if let (Ok(mut noted), "assembler") = (noted.lock(), role) {
            noted.get_or_insert_with(Instant::now);
        }
        reply(role, prompt)
    })?;
    for number in 0..21 {
        scratch.write(format!("sources/{number}.md"), source(number))?;
    }
    let sota = |args: &[&str]| {
        let mut command = scratch.command("sota", args);
        command.args(model.args()).args(["--set", "budget.tokens_per_day=100000000"]);
        scratch::stdout(command)
    };
    for args in [&["plan", "tide gauges"][..], &["approve"], &["run"]] {
        sota(args)?;
    }
    let phase = |args: &[&str], sections: usize| {
        bench.median(5, |_| {
            let taken = || {
                assembling.lock().map(|mut at| at.take()).map_err(|_| anyhow!("the mock failed"))
            };
            let (before, started) = (taken().map(|_| model.calls())?, Instant::now());
            sota(args)?;
            let calls = model.calls() - before;
            ensure!(calls == sections + 1, "{args:?} made {calls} calls");
            let asked = taken()?.context("the assembler was not asked")?;
            Ok(measure::Cost {
                ms: (asked - started).saturating_sub(CALL).as_secs_f64() * 1e3,
                mb: 0.0,
            })
        })
    };
    Ok(phase(&["run", "--force"], 8)?.ms / phase(&["run", "--force", "--only", "D1"], 1)?.ms)
}

fn reply(role: &str, prompt: &str) -> String {
    // Each key opens a line of the excerpts, or of the assembler's list of works.
    let keys = prompt.lines().filter_map(|line| line.trim_start_matches("Key: ").strip_prefix('['));
    let keys: Vec<_> = keys.filter_map(|rest| Some(rest.split_once(']')?.0)).collect();
    match role {
        "planner" => {
            let dimension = |number: usize| {
                let sources: Vec<_> =
                    (0..6).map(|at| format!("W{}", (number * 3 + at) % 21 + 1)).collect();
                json!({"name": format!("Aspect {number}"), "axis": "radar vs. satellite", "why": "", "terms": [], "sources": sources})
            };
            json!({"dimensions": (0..7).map(dimension).collect::<Value>()}).to_string()
        }
        "synthesizer" => {
            let sentences = keys
                .iter()
                .cycle()
                .take(24)
                .map(|key| format!("In each season observers read the tide gauge [{key}]. "));
            let text: String = sentences.collect();
            format!(
                "Gauges differ.\n\n### Radar\n\n{text}\n\n### Satellite\n\n{text}\n\n### Summary\n\nThey differ."
            )
        }
        "judge" => {
            // Only the controls have a figure.
            let claims =
                prompt.lines().filter_map(|line| line.strip_prefix("Claim ")?.split_once(": "));
            let rulings = (1..).zip(claims).map(
                |(claim, (_, text))| json!({"claim": claim, "supported": !text.contains('%')}),
            );
            json!({"rulings": rulings.collect::<Value>()}).to_string()
        }
        _ => {
            let rows = keys.iter().take(10).map(
                |key| json!({"approach": "Reading", "works": [key], "cells": vec!["radar"; 7]}),
            );
            json!({"introduction": "Gauges differ.", "columns": vec!["Aspect"; 7], "rows": rows.collect::<Value>(), "headings": null}).to_string()
        }
    }
}
