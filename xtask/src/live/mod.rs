//! `live`: runs `xpost` through a real Ollama and a real llama-server, on loopback.
//!
//! The model is far too small to write well. It proves the wire formats, the servers' real
//! errors, and that a poor draft is refused.

mod servers;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{
    scratch::{Scratch, Tick},
    server::Server,
    workspace::{self, Profile},
};
use servers::{Installed, MODEL};

const SLUG: &str = "voyager";
const PAPER: &str = "\
---
title: The Voyager missions
date: 2026-05-01
---

NASA launched two Voyager spacecraft in 1977 to study the outer planets. Both went on to leave \
the heliosphere.

## Quotable Findings

1. Voyager 2, launched on 20 August 1977, is the only spacecraft to have visited Uranus and Neptune.
2. Voyager 1 crossed the heliopause in August 2012, about 121 astronomical units from the Sun.
3. Each Voyager carries a 12-inch gold-plated copper record with greetings in 55 languages.
";

#[derive(clap::Args)]
pub struct Options {
    /// Download the servers and a model of 270 MB into target/live, if they are missing
    #[arg(long)]
    pub install: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let installed = Installed::find(options.install)?;
    let binaries = workspace::build(Profile::Dev, &["xpost"])?;
    let logs = Scratch::new("live/logs", &binaries)?;

    let (ollama, gguf) = installed.ollama(&logs)?;
    let trial = Trial::new("ollama", "ollama", ollama.url.clone(), &binaries);
    let unknown = trial.home("unknown", &["model=ollama:absent"])?;
    trial.expect("an unknown model is named", &unknown, 1, "ollama pull absent")?;
    trial.run(ollama)?;

    let llama = installed.llama_server(&logs, &gguf)?;
    Trial::new("llama-server", "openai", format!("{}/v1", llama.url), &binaries).run(llama)
}

/// The checks against one server. Each has a home of its own, left under `target/live/runs/`.
struct Trial {
    name: &'static str,
    settings: [String; 2],
    binaries: PathBuf,
}

impl Trial {
    fn new(name: &'static str, provider: &str, url: String, binaries: &Path) -> Self {
        let settings = [format!("model={provider}:{MODEL}"), format!("model_url={url}")];
        Self { name, settings, binaries: binaries.to_owned() }
    }

    fn run(&self, server: Server) -> Result<()> {
        let home = self.home("post", &[])?;
        home.run("xpost", &["doctor"])?;
        self.passed("doctor finds the model");
        self.compose(&home)?;

        let short = self.home("cut-off", &["max_output_tokens=8"])?;
        self.compose(&short)?;
        let all_cut = receipts(&short)?.iter().all(|receipt| receipt["stop"] == "cut_off");
        ensure!(all_cut && posts(&short)? == 0, "{}: a cut-off reply was used", self.name);
        self.passed("a cut-off reply is refused");

        // The settings promise more context than either server gives this model.
        let large = self.home("oversized", &["context_tokens=30000"])?;
        large.write(large.state("xpost", "prompts/writer.md"), "Write a post. ".repeat(3_000))?;
        self.expect(
            "an oversized prompt is refused, not cut",
            &large,
            1,
            "too large for the model",
        )?;

        drop(server);
        self.expect(
            "a stopped server is an outage",
            &self.home("stopped", &[])?,
            75,
            "cannot reach",
        )
    }

    /// A tick must end with a post that the reviewer saw, with every draft rejected, or
    /// with a reviewer that failed its controls.
    fn compose(&self, home: &Scratch) -> Result<()> {
        let (code, tick) = tick(home)?;
        let (receipts, posts) = (receipts(home)?, posts(home)?);
        let by = |role: &str| receipts.iter().filter(|receipt| receipt["role"] == role).count();
        let ended = if posts == 1 {
            by("reviewer") > 0
        } else {
            by("writer") == 3 || tick.detail.contains("cannot be trusted")
        };
        ensure!(ended && code != 75, "{}: the tick ended with {}", self.name, tick.detail);
        for receipt in &receipts {
            ensure!(receipt["estimated"] == false, "{}: no token counts in {receipt}", self.name);
            let reply = serde_json::from_str::<Value>(receipt["reply"].as_str().unwrap_or(""));
            let kept = reply.is_ok() || receipt["stop"] == "cut_off";
            ensure!(kept, "{}: the schema was not enforced in {receipt}", self.name);
        }
        self.passed(&format!("{} calls, then: {}", receipts.len(), tick.detail));
        Ok(())
    }

    /// A tick must fail in this way, before any reply is stored.
    fn expect(&self, what: &str, home: &Scratch, code: i32, message: &str) -> Result<()> {
        let (got, Tick { detail, .. }) = tick(home)?;
        let as_expected = got == code && detail.contains(message) && receipts(home)?.is_empty();
        ensure!(as_expected, "{}: expected that {what}, and got exit {got}: {detail}", self.name);
        self.passed(what);
        Ok(())
    }

    fn home(&self, case: &str, settings: &[&str]) -> Result<Scratch> {
        let home = Scratch::new(&format!("live/runs/{}-{case}", self.name), &self.binaries)?;
        home.commit_papers([(SLUG.to_owned(), PAPER)])?;
        let usual =
            ["repo=site", "context_tokens=4096", "max_output_tokens=400", "tick_minutes=60"];
        let all =
            self.settings.iter().map(String::as_str).chain(usual).chain(settings.iter().copied());
        let args: Vec<_> = ["init"].into_iter().chain(all.flat_map(|set| ["--set", set])).collect();
        home.run("xpost", &args)?;
        Ok(home)
    }

    fn passed(&self, what: &str) {
        println!("ok  {:12}  {what}", self.name);
    }
}

fn tick(home: &Scratch) -> Result<(i32, Tick)> {
    let output = home.command("xpost", &["tick", "--json"]).output()?;
    let tick = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    Ok((output.status.code().unwrap_or(-1), tick))
}

fn receipts(home: &Scratch) -> Result<Vec<Value>> {
    let files = workspace::entries(&home.state("xpost", "calls")).unwrap_or_default();
    let of_paper = |path: &&PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SLUG))
    };
    files
        .iter()
        .filter(of_paper)
        .map(|path| Ok(serde_json::from_str(&workspace::read(path)?)?))
        .collect()
}

fn posts(home: &Scratch) -> Result<usize> {
    let queue: Vec<Value> = home.json("xpost", &["queue"])?;
    Ok(queue
        .iter()
        .filter(|entry| entry["parts"].as_array().is_some_and(|parts| !parts.is_empty()))
        .count())
}
