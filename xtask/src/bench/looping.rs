//! loop: recording an evaluation, an idle tick and searching the page, after a month of ticks.

use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Bench, measure};
use crate::{
    scratch::{self, Scratch, Tick},
    workspace,
};

const CANDIDATES: usize = 3_000;
const JOURNAL: &str = "month/candidates/journal.jsonl";

/// Types into the search box and changes the sort, and prints the slowest response with its layout.
const PROBE: &str = r#"<!doctype html><pre></pre>
<iframe src="month/overview.html" width="1280" height="800"></iframe>
<script>
  onload = () => {
    const page = frames[0].document;
    page.body.getBoundingClientRect();
    const time = (id, value, event) => {
      const start = performance.now(), control = page.getElementById(id);
      control.value = value;
      control.dispatchEvent(new Event(event));
      page.body.getBoundingClientRect();
      return performance.now() - start;
    };
    const typed = [..."harbour 2999"].map((_, n) => time("search", "harbour 2999".slice(0, n + 1), "input"));
    const rest = [time("search", "zebra", "input"), time("search", "", "input"), time("sortControl", "time", "change")];
    document.querySelector("pre").textContent = Math.max(...typed, ...rest);
  };
</script>"#;

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("loop")?;
    scratch.run("loop", &["new", "month", "--yes"])?;
    scratch.write("month/loop.toml", "max_rounds = 1\n")?;
    scratch.write("month/input.md", "Describe a harbour.\n")?;
    scratch.write("month/criteria.md", "Be exact.\n")?;
    call(&scratch, &["selftest"])?;
    add_month(&scratch)?;

    let cost = bench.median(11, |run| {
        prepare(&scratch, CANDIDATES + 1 + run)?;
        let args = ["--project", "month", "record-evaluation", "--evaluation", "evaluation.json"];
        Ok(measure::cost(&scratch.command("loop", &args))?.0)
    })?;
    let counts = call(&scratch, &["show-state"])?["counts"].take();
    ensure!(counts["evaluated"].as_u64() > Some(CANDIDATES as u64), "the loop has {counts}");
    let page = workspace::read(&scratch.path("month/overview.html"))?;
    ensure!(page.matches("\"warnings\":[]").count() > CANDIDATES, "the page lacks some files");
    bench.row("loop: record an evaluation and render, 3,000 candidates", cost.ms, 300.0, "ms");
    bench.row("loop: record and render, memory", cost.mb, 100.0, "MB");

    let cost = bench.median(21, |_| {
        let (cost, stdout) = measure::cost(&scratch.command("loop", &["tick", "--json"]))?;
        let tick: Tick = serde_json::from_str(&stdout)?;
        ensure!(tick.outcome == "idle", "the tick was {}: {}", tick.outcome, tick.detail);
        Ok(cost)
    })?;
    bench.row("loop: idle tick, 3,000 candidates", cost.ms, 50.0, "ms");
    bench.row(
        "loop: slowest search or sort on that page, in Chromium",
        search(&scratch)?,
        100.0,
        "ms",
    );
    Ok(())
}

fn call(scratch: &Scratch, args: &[&str]) -> Result<Value> {
    scratch.json("loop", &[&["--project", "month"], args].concat())
}

/// About 2 KB, or 350 words.
fn text(number: usize) -> String {
    let line =
        "The harbour’s ferry leaves on the ebb, and the café by the slip stays open for it. ";
    format!("# Crossing {number}\n\n{}\n", [line.repeat(6).trim_end(); 4].join("\n\n"))
}

/// Submits a candidate and writes its `evaluation.json`.
fn prepare(scratch: &Scratch, number: usize) -> Result<Value> {
    scratch.write("draft.md", text(number))?;
    call(scratch, &["submit-candidate", "--candidate", "draft.md"])?;
    let mut evaluation = call(scratch, &["prepare-evaluator"])?;
    evaluation["raw_scores"] = json!({ "clarity": 50, "detail": 60, "rhythm": 40 });
    evaluation["final_score"] = json!(50);
    evaluation["verdict"] = json!("accept");
    evaluation["rationale"] =
        json!("It is clear, but says the same thing more than once. ".repeat(8));
    scratch.write("evaluation.json", evaluation.to_string())?;
    Ok(evaluation)
}

/// Plays one round, and writes the files and journal lines of the others after its pattern.
fn add_month(scratch: &Scratch) -> Result<()> {
    let first = prepare(scratch, 0)?;
    let first = first["candidate_id"].as_str().context("nothing is pending")?;
    call(scratch, &["record-evaluation", "--evaluation", "evaluation.json"])?;
    let mut journal = workspace::read(&scratch.path(JOURNAL))?;
    let round: String = journal.split_inclusive('\n').filter(|line| line.contains(first)).collect();
    let evaluation =
        workspace::read(&scratch.path(format!("month/evaluations/000001-{first}.json")))?;
    for number in 1..CANDIDATES {
        let text = text(number);
        let id = format!("cand-{:.12x}", <sha2::Sha256 as sha2::Digest>::digest(&text));
        let (entry, score) = (format!("{:06}-{id}", number + 1), number * 37 % 61 + number / 80);
        let renamed = |pattern: &str| {
            let pattern = pattern.replace(&format!("000001-{first}"), &entry).replace(first, &id);
            let pattern = pattern.replace("Crossing 0", &format!("Crossing {number}"));
            let pattern = pattern.replace("score\":50", &format!("score\":{score}"));
            pattern.replace("score\": 50", &format!("score\": {score}"))
        };
        journal += &renamed(&round);
        scratch.write(format!("month/evaluations/{entry}.json"), renamed(&evaluation))?;
        scratch.write(format!("month/candidates/archive/{entry}.md"), text)?;
    }
    scratch.write(JOURNAL, journal)
}

fn search(scratch: &Scratch) -> Result<f64> {
    scratch.write("probe.html", PROBE)?;
    let program = crate::programs::BROWSER.locate();
    let mut browser =
        scratch.sealed(program.context("`cargo xtask test --install` installs Chromium")?);
    browser.args(["--headless", "--dump-dom", "--allow-file-access-from-files", "--disable-gpu"]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    browser.args(["--no-first-run", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    browser.args((scratch.path("").metadata()?.uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", scratch.path("browser").display()));
    browser.arg(scratch.path("probe.html"));
    let dom = scratch::stdout(browser)?;
    let printed =
        dom.split_once("<pre>").and_then(|(_, rest)| rest.split('<').next()?.parse().ok());
    printed.with_context(|| format!("the page printed no time: {dom}"))
}
