//! What a model call costs beyond the model's own time, and how well calls overlap.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Bench, measure, mock::MockModel};
use crate::workspace;

/// The substrate's smallest engine that uses a model, so that no engine's own work is counted.
const ASKER: &str = "examples/asker";

pub fn run(bench: &mut Bench) -> Result<()> {
    let profile = if bench.dev { "dev" } else { "release" };
    let build = ["build", "--workspace", "--example", "asker", "--profile", profile];
    workspace::run(&mut workspace::cargo(&build))?;

    let eight = tick(bench, Duration::from_secs(1), 8, 8)?;
    bench.row("model: a tick with eight calls of one second, side by side", eight, 1_300.0, "ms");

    let [none, one, many] = [0, 1, 40].map(|calls| tick(bench, Duration::ZERO, calls, 1));
    let none = none?;
    bench.row("model: a run's first call, beyond the provider's time", one? - none, 25.0, "ms");
    bench.row("model: each of 40 calls in a row, likewise", (many? - none) / 40.0, 25.0, "ms");
    Ok(())
}

/// The median time of a tick that makes `calls` calls, each with a prompt of 10 KB.
fn tick(bench: &Bench, delay: Duration, calls: usize, at_once: usize) -> Result<f64> {
    let model = MockModel::start(delay, |_, _| r#"{"score": 7}"#.to_owned())?;
    let scratch = bench.scratch("model")?;
    let aspects: Vec<_> = (0..calls).map(|n| format!("aspect {n}")).collect();
    scratch.write(scratch.state("asker", "config.toml"), format!("aspects = {aspects:?}"))?;
    scratch.write(scratch.state("asker", "prompts/judge.md"), "Rate it fairly. ".repeat(640))?;
    let cost = bench.median(11, |run| {
        scratch.run(ASKER, &["add", &format!("topic {run}")])?;
        let mut tick = scratch.command(ASKER, &["tick"]);
        tick.args(model.args()).args(["--set", &format!("parallel_calls={at_once}")]);
        let (before, (cost, _)) = (model.calls(), measure::cost(&tick)?);
        ensure!(model.calls() - before == calls, "the tick did not make {calls} calls");
        Ok(cost)
    })?;
    Ok(cost.ms)
}
