//! The model call, tried on the `asker` example.

mod budget;
mod files;
mod http;
mod journal;
mod keys;
mod programs;
mod services;

use std::path::PathBuf;

use serde_json::json;
use substrate::testing::{Run, Sandbox, ScriptedModel};

const GOOD: &str = r#"{"score": 7}"#;

/// A home with these settings and the topic `tea` queued.
fn asker(config: &str) -> Sandbox {
    let sandbox = Sandbox::new(crate::PROBE.with_file_name("asker"));
    sandbox.run(&["add", "tea"]).ok();
    sandbox.config(config);
    sandbox
}

fn agreeable() -> ScriptedModel {
    ScriptedModel::start(|_| json!({"score": 7}).into())
}

/// The files in `calls/` that belong to `tea` and end in `suffix`.
fn calls(sandbox: &Sandbox, suffix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(sandbox.state("calls")).into_iter().flatten();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = names.filter(|name| name.starts_with("tea-") && name.ends_with(suffix));
    let mut paths: Vec<_> = names.map(|name| sandbox.state("calls").join(name)).collect();
    paths.sort();
    paths
}

/// The tokens that `status` says were spent today.
fn spent(sandbox: &Sandbox) -> u64 {
    let status = sandbox.run(&["status"]).stdout;
    let (_, rest) = status.split_once("Tokens today").unwrap();
    rest.split_whitespace().next().unwrap().replace(',', "").parse().unwrap()
}

#[track_caller]
fn assert_result(run: Run, expected: &str) {
    assert_eq!(run.ok().json()["detail"], expected);
}
