//! soma's own cost: a whole run against a model that answers at once, and `review` of long logs.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Bench, measure, mock::MockModel};
use crate::scratch::Scratch;

const PLATFORMS: [&str; 5] = ["LinkedIn", "X", "YouTube", "Instagram", "TikTok"];
const ROWS: usize = 20_000;

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("soma")?;
    write_logs(&scratch)?;
    let cost = bench.median(11, |_| {
        let (cost, stdout) = measure::cost(&scratch.command("soma", &["review", "--json"]))?;
        let review: Value = serde_json::from_str(&stdout)?;
        ensure!(review["rows"] == ROWS, "review read {} rows", review["rows"]);
        Ok(cost)
    })?;
    bench.row("soma: review of 20,000 rows", cost.ms, 500.0, "ms");

    // The run appends to those logs, from a note as long as a feature article.
    let sentence =
        |n| format!("Pier {n} served {} riders in the first week of cheaper fares.\n", 900 + n);
    let body: String = (1..=250).map(sentence).collect();
    scratch.write("trend.md", format!("# Harbour Board cut ferry fares by 12% today\n\n{body}"))?;
    let model = MockModel::start(Duration::ZERO, |role, _| reply(role).to_string())?;
    let cost = bench.median(11, |_| {
        let mut command = scratch.command("soma", &["run", "trend.md", "--json"]);
        let before = model.calls();
        let (cost, stdout) = measure::cost(command.args(model.args()))?;
        let run: Value = serde_json::from_str(&stdout)?;
        ensure!(
            model.calls() == before + 5 && run["winners"] == json!(PLATFORMS),
            "not a clean run: {run}"
        );
        Ok(cost)
    })?;
    bench.row("soma: a full run, beyond the model's time", cost.ms, 250.0, "ms");
    bench.row("soma: a full run, memory", cost.mb, 30.0, "MB");
    Ok(())
}

fn reply(role: &str) -> Value {
    let each = |entry: &dyn Fn(usize, String) -> Value| -> Value {
        let entries = PLATFORMS.iter().enumerate().map(|(at, platform)| {
            let mut entry = entry(at, format!("Fares fell 12%, and pier {} is full.", at + 1));
            entry["platform"] = (*platform).into();
            entry
        });
        entries.collect()
    };
    let more = "The board’s own figures show 950 riders at one pier, so it’s working. ";
    match role {
        "ti" => {
            json!({"trend": {"title": "Harbour Board cuts ferry fares"}, "angle_suggested": more, "confidence": "1 star"})
        }
        "hw" => {
            json!({"hooks": each(&|at, hook| json!({"hook_text": hook, "pattern_id": format!("P{}", at + 1)}))})
        }
        "cr" => json!({"posts": each(&|at, hook| match at {
            1 => json!({"hook_text": hook, "full_post": {"thread": [hook, more.repeat(3), more.repeat(3)]}}),
            _ => json!({"hook_text": hook, "full_post": format!("{hook}\n\n{}", more.repeat(15))}),
        })}),
        _ => {
            json!({"ratings": each(&|_, _| json!({"pattern_interrupt": 5, "specificity": 5, "platform_fit": 4, "urgency": 4}))})
        }
    }
}

/// A quarter of the rows in each log, over four years.
fn write_logs(scratch: &Scratch) -> Result<()> {
    let scores = |n: usize| {
        let [li, x, yt, ig, tt] = [3, 5, 7, 11, 13].map(|prime| 13 + n / prime % 7);
        format!("LI:{li} X:{x} YT:{yt} IG:{ig} TT:{tt}")
    };
    let logs: [(&str, &dyn Fn(usize) -> String); 4] = [
        ("trend-intelligence/evo-log", &|_| {
            "⭐⭐ | Who pays for the cheaper crossing | yes".to_owned()
        }),
        ("hook-writer/evo-log", &|n| {
            format!("all-5 (platform-specific) | {} | X | 18/20 | none", scores(n))
        }),
        ("content-repurposer/evo-log", &|n| {
            format!("5/5 | {} | none | ✅ CLEAN RUN", scores(n + 1))
        }),
        ("hook-writer/winners-log", &|n| {
            let hook = "The ferry costs less than the bridge — and nobody asked the drivers why.";
            format!("{} | {hook} | {}/20 | P{}", PLATFORMS[n % 5], 17 + n % 4, 1 + n % 6)
        }),
    ];
    for (name, rest) in logs {
        let row = |n: usize| {
            let (day, month) = (n / 4 % 28, n / 4 / 28);
            let date = format!("{}-{:02}-{:02}", 2022 + month / 12, 1 + month % 12, 1 + day);
            format!("{date} | Harbour Board changes the fare on route {n} | {}\n", rest(n))
        };
        let rows: String = (0..ROWS / 4).map(row).collect();
        scratch.write(
            format!("state/soma/vault/agents/{name}.md"),
            format!("# Log\n\n## Entries\n\n{rows}"),
        )?;
    }
    Ok(())
}
