//! xpost: composing and scheduling without a model, and an idle tick, after five years of posts.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Bench, measure, tick::paper};
use crate::{
    scratch::{Scratch, Tick},
    workspace,
};

const PAPERS: usize = 1_000;
/// Two posts a day for five years. Those beyond [`PAPERS`] are of papers since deleted.
const HISTORY: usize = 3_652;
const SLOTS: usize = 28;
/// More papers than the calendar holds are left unposted, so that it ends up full.
const UNPOSTED: usize = 40;

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("xpost")?;
    scratch.commit_papers((0..PAPERS).map(|n| (slug(n), paper(n, "published"))))?;
    let link = "site_url=https://example.org/papers/{slug}";
    scratch.run("xpost", &["init", "--set", "repo=site", "--set", link])?;
    tick(&scratch, "worked")?;
    add_history(&scratch)?;

    let cost = bench.median(SLOTS - 1, |_| tick(&scratch, "worked"))?;
    bench.row("xpost: compose and schedule, five years of history", cost.ms, 100.0, "ms");
    bench.row("xpost: compose and schedule, memory", cost.mb, 30.0, "MB");

    while scratch.json::<Tick>("xpost", &["tick"])?.outcome == "worked" {}
    let queued = scratch.json::<Vec<Value>>("xpost", &["queue"])?.len();
    ensure!(queued == SLOTS, "the calendar has {queued} posts, not {SLOTS}");
    let cost = bench.median(41, |_| tick(&scratch, "idle"))?;
    bench.row("xpost: idle tick, 1,000 papers and five years of history", cost.ms, 15.0, "ms");
    bench.row("xpost: idle tick with that history, memory", cost.mb, 10.0, "MB");
    let mut git = scratch.sealed("git");
    git.args(["-C", "site", "rev-parse", "HEAD"]);
    // In turn, so that both meet the same load.
    let ratio = |_| Ok(tick(&scratch, "idle")?.ms / measure::cost(&git)?.0.ms);
    let ratio = measure::median((0..41).map(ratio).collect::<Result<_>>()?);
    bench.row("xpost: that idle tick, in bare `git rev-parse` calls", ratio, 4.0, "calls");
    Ok(())
}

fn slug(number: usize) -> String {
    format!("water-losses-in-city-plants-trial-{number:04}")
}

fn tick(scratch: &Scratch, outcome: &str) -> Result<measure::Cost> {
    let (cost, stdout) = measure::cost(&scratch.command("xpost", &["tick", "--json"]))?;
    let tick: Tick = serde_json::from_str(&stdout)?;
    ensure!(tick.outcome == outcome, "the tick was {}: {}", tick.outcome, tick.detail);
    Ok(cost)
}

/// Writes the history, fingerprints and log that five years of ticks would leave.
fn add_history(scratch: &Scratch) -> Result<()> {
    let path = |name: &str| scratch.state("xpost", name);
    let load = |name: &str| {
        Ok::<Value, anyhow::Error>(serde_json::from_str(&workspace::read(&path(name))?)?)
    };
    let (queue, mut history) = (load("queue.json")?, load("history.json")?);
    let mut known = load("fingerprints.json")?;
    let queued = queue["posts"][0]["slug"].as_str().context("nothing is queued")?.to_owned();
    let blobs = scratch.git(&["ls-tree", "-r", "--format=%(objectname)", "HEAD"])?;
    let blobs: Vec<&str> = blobs.lines().collect();
    let mut log = String::new();
    let at = "2025-01-01T14:00:00Z";
    for number in (UNPOSTED..UNPOSTED + HISTORY).filter(|number| slug(*number) != queued) {
        let slug = slug(number);
        let mut record = json!({ "outcome": "published", "at": at });
        if let Some(blob) = blobs.get(number) {
            record["version"] = json!(blob.get(..12));
        }
        history["posts"][&slug] = record;
        let hash = |n: usize| (number * 20 + n).wrapping_mul(0x9e37_79b9) & 0xffff_ffff;
        known["papers"][&slug] =
            json!((0..20).map(|n| format!("{:08x}", hash(n))).collect::<String>());
        // A wording, 16 terms, two figures, a year and two names.
        let gist = |n: usize| {
            let words = |count: usize, kind: usize| -> String {
                (0..count)
                    .map(|at| format!("{:04x}", hash(n + 7 * at + kind * 100_003) >> 16))
                    .collect()
            };
            let lists = [words(16, 1), words(2, 2), words(1, 3), words(2, 1)];
            format!("{:012x}/{}", hash(n), lists.join("/"))
        };
        known["quoted"][&slug] = json!((0..4).map(gist).collect::<Vec<_>>().join(" "));
        for event in ["scheduled", "idle", "published", "idle"] {
            log.push_str(&format!(
                "- {at} | tick 1 | {event} | {slug} | 8 parts, 1,840 characters\n"
            ));
        }
    }
    history["backlog"] = (0..UNPOSTED).map(slug).chain([queued]).collect();
    workspace::write(&path("history.json"), serde_json::to_vec_pretty(&history)?)?;
    workspace::write(&path("fingerprints.json"), serde_json::to_vec_pretty(&known)?)?;
    workspace::write(&path("log.md"), log + &workspace::read(&path("log.md"))?)
}
