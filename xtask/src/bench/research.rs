//! One tick that gathers, writes, verifies and commits a brief, from 50 sources and from 500;
//! the same with the encoder; and one in which a slow model drafts eight sections, against one in which it drafts one.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Bench, measure, mock::MockModel};
use crate::scratch::{Scratch, Tick};
use crate::topics;

pub fn run(bench: &mut Bench) -> Result<()> {
    for (sources, allowance) in [(50, 1.0), (500, 10.0)] {
        let scratch = bench.scratch(&format!("research-{sources}"))?;
        for number in 0..sources {
            scratch.write(format!("notes/report-{number:03}.md"), source(number))?;
        }
        let settings = ["--set", "sources.folder=notes", "--set", "papers_per_day=99"];
        scratch.run("research", &[&["init", "--create-repo", "site"], &settings[..]].concat())?;
        let cost = bench.median(5, |run| {
            scratch.run("research", &["add", "Tidal power", "--slug", &format!("brief-{run}")])?;
            let (cost, stdout) = measure::cost(&scratch.command("research", &["tick", "--json"]))?;
            let tick: Tick = serde_json::from_str(&stdout)?;
            ensure!(tick.detail.starts_with("shipped"), "no brief shipped: {}", tick.detail);
            Ok(cost)
        })?;
        let what = format!("research: a brief from {sources} sources of 30 KB");
        bench.row(&what, cost.ms, 2_000.0 * allowance, "ms");
        bench.row(&format!("{what}, memory"), cost.mb, 150.0 * allowance, "MB");
    }
    let (one, eight) = (drafting(bench, 1)?, drafting(bench, 8)?);
    bench.row("research: drafting 8 sections, against 1, at 1 s a call", eight / one, 1.3, "×");
    Ok(())
}

/// The textbook is used if `SIBLINGS_DATA` is set, and otherwise as many generated sources.
pub fn with_encoder(bench: &mut Bench) -> Result<()> {
    let encoder = topics::encoder(&bench.binaries)?;
    let brief = |scratch: &Scratch, folder: &Path, title: &str| {
        scratch.run("research", &["add", title])?;
        let (cost, stdout) = measure::cost(&topics::tick(scratch, folder, Some(&encoder)))?;
        ensure!(stdout.contains("shipped"), "no brief shipped: {stdout}");
        Ok(cost)
    };
    let home = |bench: &Bench,
                name: &str,
                sources: usize,
                text: &dyn Fn(usize) -> String|
     -> Result<Scratch> {
        let scratch = bench.scratch(&format!("research-{name}"))?;
        (0..sources).try_for_each(|n| scratch.write(format!("notes/{n:04}.md"), text(n)))?;
        scratch.run("research", &["init", "--create-repo", "site"])?;
        Ok(scratch)
    };

    let scratch = home(bench, "encoder", 138, &source)?;
    let (folder, titles, what) = match std::env::var_os("SIBLINGS_DATA") {
        Some(data) => (
            Path::new(&data).canonicalize()?.join("economics/sources"),
            ["Inflation", "Monopoly"],
            "a textbook's 138 sections",
        ),
        None => (scratch.path("notes"), ["Tidal power", "Silt"], "138 sources"),
    };
    let (first, next) =
        (brief(&scratch, &folder, titles[0])?, brief(&scratch, &folder, titles[1])?);
    bench.row(
        &format!("research: the first brief from {what}, with the encoder"),
        first.ms,
        30_000.0,
        "ms",
    );
    bench.row("research: the same, memory", first.mb, 400.0, "MB");
    bench.row("research: the next brief, on another topic", next.ms, 5_000.0, "ms");
    let (idle, _) = measure::cost(&topics::tick(&scratch, &folder, Some(&encoder)))?;
    bench.row("research: an idle tick with the encoder set, memory", idle.mb, 30.0, "MB");

    let scratch = home(bench, "5000", 5_000, &|n| source(n)[..14_000].to_owned())?;
    let cost = brief(&scratch, &scratch.path("notes"), "Tidal power")?;
    bench.row(
        "research: a brief from 5,000 sources of 14 KB, with the encoder",
        cost.ms,
        60_000.0,
        "ms",
    );

    let chapter = |n| {
        source(n).split_once("\n---\n").map(|(_, body)| format!("{body}\n")).unwrap_or_default()
    };
    let book = |n: usize| {
        format!(
            "# Tidal power, volume {n}\n{}",
            String::from_iter((34 * n..34 * n + 34).map(chapter))
        )
    };
    let scratch = home(bench, "books", 10, &book)?;
    let cost = brief(&scratch, &scratch.path("notes"), "Tidal power")?;
    bench.row(
        "research: a brief from ten books of 1 MB, with the encoder, memory",
        cost.mb,
        300.0,
        "MB",
    );
    Ok(())
}

/// The milliseconds from the outline's reply to the request for the summary, which follows the
/// last section.
fn drafting(bench: &Bench, sections: usize) -> Result<f64> {
    let marks = Arc::new(Mutex::new(Vec::new()));
    let shared = Arc::clone(&marks);
    let model = MockModel::start(Duration::ZERO, move |_, prompt| {
        let is_section = prompt.contains("Write the section");
        if is_section && !prompt.contains("Write the section \"Summary\"") {
            thread::sleep(Duration::from_secs(1));
        } else if (is_section || prompt.contains("Plan it from the dossier"))
            && let Ok(mut marks) = shared.lock()
        {
            marks.push(Instant::now());
        }
        let plan = |letter| {
            let sources = ["S1", "S2", "S3"];
            json!({ "heading": format!("Part {letter}"), "aim": "", "sources": sources, "queries": ["silt"] })
        };
        let sentence = json!({ "text": "Silt moves.", "passages": ["S1.1"] });
        let reply = if is_section {
            json!({ "paragraphs": [{ "sentences": [sentence] }] })
        } else {
            let plans: Vec<_> = ('A'..='Z').take(sections).map(plan).collect();
            json!({ "thesis": "", "subtitle": "Silt", "sections": plans })
        };
        reply.to_string()
    })?;
    let scratch = bench.scratch(&format!("research-sections-{sections}"))?;
    for number in 0..3 {
        scratch.write(format!("notes/report-{number}.md"), source(number))?;
    }
    scratch.run("research", &["init", "--create-repo", "site", "--set", "sources.folder=notes"])?;
    scratch.run("research", &["add", "Tidal power"])?;
    // The mock cannot judge or repair, so the tick ends with a blocked paper.
    scratch.command("research", &["tick"]).args(model.args()).output()?;
    let marks = marks.lock().map(|marks| marks.clone()).unwrap_or_default();
    ensure!(marks.len() >= 2 && model.calls() >= sections + 2, "the sections were not drafted");
    Ok((marks[1] - marks[0]).as_secs_f64() * 1e3)
}

/// A report of 30 KB. Every one is on the topic, so none can be passed over unread.
pub fn source(number: usize) -> String {
    const PLACES: [&str; 7] = ["Fundy", "Severn", "Rance", "Sihwa", "Orkney", "Kimberley", "Cook"];
    const SUBJECTS: [&str; 5] = ["Tidal power", "Silt", "Maintenance", "Tidal power", "Shipping"];
    const VERBS: [&str; 6] = ["raised", "lowered", "doubled", "steadied", "delayed", "limited"];
    const THINGS: [&str; 11] = [
        "output",
        "salinity",
        "corrosion",
        "noise",
        "erosion",
        "revenue",
        "traffic",
        "fishing",
        "turbidity",
        "storage",
        "demand",
    ];
    let mut text = format!(
        "---\ntitle: \"Tidal power report {number}\"\ndate: {}-03-01\nstatus: Final\n---\n\n## Abstract\n\n",
        1970 + number % 50
    );
    for n in 0.. {
        if text.len() > 30_000 {
            break;
        }
        let k = n * 7 + number * 13;
        text.push_str(&match n {
            _ if n % 24 == 4 => format!("\n\n## Effects on {} at site {n}\n\n", THINGS[k % 11]),
            _ if n % 24 == 16 => format!("\n\n    gauge_{n} = read(site, {k})\n\n"),
            _ if n % 4 == 0 => "\n\n".to_owned(),
            _ => " ".to_owned(),
        });
        text.push_str(&format!(
            "{} at the {} barrage {} the **{}** of basin {k} by {}% within {} months of the first {} survey.",
            SUBJECTS[n % 5],
            PLACES[k % 7 / 2 + n % 4],
            VERBS[k % 6],
            THINGS[k % 11],
            2 + k % 90,
            2 + k % 17,
            THINGS[k / 3 % 11],
        ));
    }
    text
}
