//! Briefs from real proposals and papers: what they must say, and what they must leave out.
//! Also Quotables for real papers, and the lexical judge against claims that people labelled.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Data;
use crate::scratch::{Scratch, Tick};
use crate::{wice, workspace};

/// A folder, a topic, and for each source that matters its name and a word for what it added.
type Case = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const BRIEFS: &[Case] = &[
    (
        "python-typing",
        "TypedDict",
        &[
            ("PEP 589", "specific set of string keys"),
            ("PEP 655", "NotRequired"),
            ("PEP 692", "**kwargs"),
            ("PEP 705", "ReadOnly"),
            ("PEP 728", "extra_items"),
        ],
    ),
    ("python-typing", "Protocol", &[("PEP 544", "structural subtyping")]),
    ("python-typing", "ParamSpec", &[("PEP 612", "Concatenate")]),
    ("python-typing", "Type narrowing", &[("PEP 647", "narrowing"), ("PEP 742", "TypeIs")]),
    (
        "python-typing",
        "Deferred annotations",
        &[("PEP 563", "Superseded"), ("PEP 649", "__annotate__")],
    ),
    ("python-typing", "Variadic generics", &[("PEP 646", "TypeVarTuple")]),
    ("papers", "MCP", &[]),
];
/// Rejected or withdrawn, so never to be quoted.
const ABANDONED: [&str; 3] = ["PEP 677:", "PEP 724:", "PEP 727:"];

pub fn check(data: &Data) -> Result<String> {
    let scratch = data.scratch("research")?;
    scratch.run("research", &["init", "--create-repo", "site", "--set", "papers_per_day=99"])?;
    for (folder, topic, additions) in BRIEFS {
        let tick = tick_on(data, &scratch, folder, topic)?;
        ensure!(tick.outcome == "worked", "{topic}: {}", tick.detail);
        let paper = workspace::read(tick.outputs.first().context("the tick named no paper")?)?;
        for (source, added) in *additions {
            let is_cited = paper.contains(&format!("*{source}:"));
            ensure!(
                is_cited && paper.contains(added),
                "{topic}: the brief does not say what {source} added"
            );
        }
        ensure!(
            !ABANDONED.iter().any(|title| paper.contains(title)),
            "{topic}: an abandoned proposal is cited"
        );
    }
    let uncovered = tick_on(data, &scratch, "python-typing", "Garbage collection")?;
    ensure!(
        uncovered.detail.contains("do not cover the topic"),
        "an uncovered topic gave: {}",
        uncovered.detail
    );

    let papers = workspace::entries(&data.path("papers"))?;
    for paper in &papers {
        let output = scratch.command("research", &["check", "--json"]).arg(paper).output()?;
        let report: Value = serde_json::from_slice(&output.stdout)?;
        ensure!(report["gates"][2]["outcome"] == "unchecked", "{}: {report}", paper.display());
        let lack = report["gates"][4]["faults"][0]["message"].as_str();
        ensure!(lack.is_none_or(|why| why.contains("could not make that up")), "{lack:?}");
        let output = scratch.command("research", &["quotables", "--json"]).arg(paper).output()?;
        let proposal = &serde_json::from_slice::<Value>(&output.stdout)?[0];
        let says = |words| proposal["reason"].as_str().is_some_and(|why| why.contains(words));
        ensure!(
            says("already has") || says("good sentences") || proposal["quotables"][4].is_string(),
            "{proposal}"
        );
    }
    Ok(format!(
        "{} briefs, 1 uncovered topic blocked, the gates and `quotables` run on {} papers; {}",
        BRIEFS.len(),
        papers.len(),
        support(data, &scratch)?
    ))
}

fn support(data: &Data, scratch: &Scratch) -> Result<String> {
    let file = data.path("wice-dev.jsonl");
    let rulings = scratch.run("research", &["support", &file.to_string_lossy()])?;
    let figures = wice::Figures::new(&file, &rulings)?;
    ensure!(figures.f1() >= 62.0, "support has only {figures}");
    let file = data.path("fever-symmetric-dev.jsonl");
    let rulings = scratch.run("research", &["support", &file.to_string_lossy()])?;
    let (refuted, supported) = wice::fever(&file, &rulings)?;
    let fever = format!("passes {refuted:.1}% of refuted and {supported:.1}% of supported claims");
    ensure!(refuted <= 20.0 && supported >= 51.5, "support {fever}");
    Ok(format!("support has {figures} on WiCE, and on FEVER {fever}"))
}

/// A blocked paper exits 1, so the exit code is left to the report.
fn tick_on(data: &Data, scratch: &Scratch, folder: &str, topic: &str) -> Result<Tick> {
    scratch.run("research", &["add", topic])?;
    let folder = format!("sources.folder={}", data.path(folder).display());
    let output = scratch.command("research", &["tick", "--json", "--set", &folder]).output()?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Every reference to a published PDF has that paper's title, first author and year.
pub fn pdfs(data: &Data) -> Result<String> {
    let scratch = data.scratch("research-pdfs")?;
    scratch.run("research", &["init", "--create-repo", "site", "--set", "sources.search=[]"])?;
    let mut cited = std::collections::BTreeSet::new();
    for topic in ["Models", "Translation"] {
        let tick = tick_on(data, &scratch, "pdfs", topic)?;
        ensure!(tick.outcome == "worked", "{topic}: {}", tick.detail);
        let paper = workspace::read(tick.outputs.first().context("the tick named no paper")?)?;
        for reference in paper.lines().filter(|line| line.starts_with("[^")) {
            let right = super::sota::PAPERS.iter().position(|(start, end, first, _, _, year)| {
                [format!("]: {first}"), format!("*{start}"), format!("{end}*, {year}.")]
                    .iter()
                    .all(|part| reference.contains(part))
            });
            cited.insert(right.with_context(|| format!("a wrong reference: {reference}"))?);
        }
    }
    ensure!(cited.len() >= 3, "only {} PDFs were cited", cited.len());
    Ok(format!("{} PDFs are cited, each with the right title, first author and year", cited.len()))
}
