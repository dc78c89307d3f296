//! The `nli` judge of `research` with real models, which are downloaded into `target/nli/`.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    scratch::{self, Scratch},
    wice::{Figures, fever},
    workspace::{self, cargo},
};

/// The default, and one of the other architecture.
const MODELS: [&str; 2] =
    ["MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "cross-encoder/nli-MiniLM2-L6-H768"];
/// What a download needs of this machine's environment.
pub const NETWORK: [&str; 5] =
    ["HF_ENDPOINT", "HTTPS_PROXY", "https_proxy", "SSL_CERT_DIR", "SSL_CERT_FILE"];
/// The tests that need the downloaded models.
pub const MODEL_TESTS: &str = "nli::network::tests::the_odds";
const RELEASE: [&str; 3] = ["--release", "--package", "research"];

/// A model-written claim about one of the demo's sources.
pub struct Claim {
    /// `supported`, or the way in which it is not.
    kind: String,
    pub text: String,
    pub evidence: String,
}

#[derive(Deserialize)]
struct Ruling {
    supported: bool,
}

/// A release build of `research`, and a home that keeps its models from run to run.
pub struct Judge(Scratch);

pub fn check() -> Result<()> {
    let judge = Judge::new()?;
    judge.download(MODELS[1])?;
    let mut tests = cargo(&["test"]);
    tests.args(RELEASE).args(["--", "nli::", "--include-ignored", "--nocapture"]);
    workspace::run(tests.env("SIBLINGS_NLI_MODELS", judge.0.state("research", "models")))?;

    let claims = claims()?;
    let rows =
        claims.iter().map(|claim| json!({ "claim": claim.text, "evidence": claim.evidence }));
    let file = judge.write(rows)?;
    let [lexical, nli] = ["lexical", "nli"].map(|name| scratch::stdout(judge.support(name, &file)));
    let (lexical, nli) = (lexical?, nli?);
    let mut tallies: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (claim, (lexical, nli)) in claims.iter().zip(lexical.lines().zip(nli.lines())) {
        let passes = |line| serde_json::from_str::<Ruling>(line).map(|ruling| ruling.supported);
        let is_true = claim.kind == "supported";
        if is_true || passes(lexical)? {
            let (right, all) = tallies.entry(&claim.kind).or_default();
            (*right, *all) = (*right + usize::from(passes(nli)? == is_true), *all + 1);
        }
    }
    ensure!(tallies.len() == 4, "a kind of claim is missing: {tallies:?}");
    for (kind, (right, all)) in tallies {
        println!("nli: {right} of {all} {kind} claims are judged rightly");
        let least_percent = if kind == "supported" { 90 } else { 60 };
        ensure!(100 * right >= least_percent * all, "that is under {least_percent}%");
    }

    if let Some(data) = env::var_os("SIBLINGS_DATA") {
        let file = std::path::absolute(Path::new(&data).join("wice-dev.jsonl"))?;
        let figures = Figures::new(&file, &scratch::stdout(judge.support("nli", &file))?)?;
        println!("nli: WiCE gives {figures}");
        ensure!(figures.f1() >= 68.0, "that is worse than it was");
        let file = file.with_file_name("fever-symmetric-dev.jsonl");
        let (refuted, supported) = fever(&file, &scratch::stdout(judge.support("nli", &file))?)?;
        println!(
            "nli: passes {refuted:.1}% of FEVER's refuted and {supported:.1}% of its supported"
        );
        ensure!(refuted <= 2.6 && supported >= 53.5, "that is worse than it was");
    }
    Ok(())
}

impl Judge {
    pub fn new() -> Result<Self> {
        workspace::run(cargo(&["build"]).args(RELEASE))?;
        let judge = Self(Scratch::kept("nli", &workspace::target()?.join("release"))?);
        judge.download(MODELS[0])?;
        Ok(judge)
    }

    fn download(&self, model: &str) -> Result<()> {
        let mut support = self.support("nli", &self.write([])?);
        support.envs(NETWORK.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        workspace::run(support.arg("--set").arg(format!("nli.model={model}")))
    }

    /// Saves the rows for `support`, and makes the judge forget its answers.
    pub fn write(&self, rows: impl IntoIterator<Item = Value>) -> Result<PathBuf> {
        self.0.write(
            "claims.jsonl",
            String::from_iter(rows.into_iter().map(|row| format!("{row}\n"))),
        )?;
        workspace::write(&self.0.state("research", "cache/nli.json"), "{}")?;
        Ok(self.0.path("claims.jsonl"))
    }

    pub fn support(&self, judge: &str, file: &Path) -> Command {
        let mut command =
            self.0.command("research", &["--set", &format!("judge={judge}"), "support"]);
        command.arg(file);
        command
    }
}

pub fn claims() -> Result<Vec<Claim>> {
    let sources = workspace::entries(&workspace::root().join("xtask/demo/sources"))?;
    let claim = |line: &str| {
        let [source, kind, text] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("not a source's number, a kind and a claim: {line}");
        };
        let source =
            sources.get(source.parse::<usize>()?.wrapping_sub(1)).context("no such source")?;
        let note = workspace::read(source)?;
        let body = note.rsplit("---\n").next().unwrap_or_default();
        Ok(Claim { kind: kind.to_owned(), text: text.to_owned(), evidence: body.to_owned() })
    };
    include_str!("../nli/claims.tsv").lines().map(claim).collect()
}
