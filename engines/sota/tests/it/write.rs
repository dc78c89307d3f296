//! Writing a report: its shape, the order of the phases, and every way in which they can fail.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use serde_json::json;
use substrate::testing::Response;

use crate::*;

const CHECKS: &str = "sota/sota-tides-2026-05-16.checks.md";
const BIB: &str = "sota/sota-tides-2026-05-16.bib";

#[test]
fn a_review_has_its_parts_in_order_and_lists_only_cited_works() {
    let (sandbox, _model) = approved(|_| None);
    insta::assert_snapshot!(transcript(&sandbox, &["status", "run", "run", "export --to html"]));
    let report = sandbox.read(REPORT);
    let headings: Vec<_> =
        report.lines().filter(|line| line.starts_with("# ") || line.starts_with("## ")).collect();
    assert_eq!(
        headings.join("|"),
        "# State of the art — tides|## Introduction|## 1. radar|## 2. satellite altimetry|\
         ## 3. storm surge|## 4. harmonic constants|## Comparison matrix|## Disagreements and gaps|## Notes and References"
    );
    assert_has(
        &report,
        &[
            "type: sota-report\nslug: tides-2026-05-16\n",
            "corpus_dir: ../sources\ncorpus_pages_n: 4\ndimensions:\n  - D1: radar\n",
            "phases_executed: [0, 1, 2]\nphase1_failures: []\nphase2_failures: false\n",
            "keeps a record ^[1](#ref-1)^.",
            "season ^[1](#ref-1)^, ^[2](#ref-2)^.",
            "| Records ^[2](#ref-2)^ | near | far | a \\| b | far |",
            "### 2 {#ref-2}\n\nWatson, J. (2024). *Tides at station 3*. [https://example.org/watson-2]",
        ],
    );
    assert!(!report.contains("Holmes") && !sandbox.path(CHECKS).exists());
    assert_eq!(
        sandbox.read(format!("{CACHE}/citation-map.tsv")),
        "[Adler 2020]\t1\n[Watson 2024b]\t2\n"
    );
    assert_has(&sandbox.read(format!("{CACHE}/dimension-D3-storm-surge.md")), &["^[1](#ref-1)^"]);
}

#[test]
fn without_a_model_it_is_an_evidence_map_of_exact_quotations() {
    let sandbox = with_corpus();
    let plan = sandbox.run(&["plan", "tides", "--json"]).ok().json();
    let names = plan["dimensions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|d| d["name"].as_str().unwrap().to_lowercase());
    let names: Vec<_> = names.collect();
    assert!(THEMES.iter().all(|theme| names.iter().any(|name| name == theme)), "{names:?}");
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["run"]).ok();
    let report = sandbox.read(REPORT);
    assert_has(
        &report,
        &["writer: extractive", "# Evidence map — tides", "| ● |", "### 4 {#ref-4}"],
    );
    let corpus: String = (0..4).map(body).collect();
    let quotations: Vec<_> =
        report.lines().filter_map(|line| line.strip_prefix("> “")?.split_once("” ^[")).collect();
    assert!(
        quotations.len() >= 8 && quotations.iter().all(|(text, _)| corpus.contains(text)),
        "{report}"
    );
}

#[test]
fn an_invented_citation_is_queried_once_and_never_enters_the_bibliography() {
    let (sandbox, model) = approved(|asked| {
        if asked.role == "assembler" {
            let Say::Reply(reply) = sound_reply(asked) else { return None };
            return Some(reply.replace("[Watson 2024b]", "Moriarty 2098").into());
        }
        let invented = section().replace(
            "They differ.",
            "They differ [Moriarty 2099].\n\n### References\n\nMoriarty, J.",
        );
        let mended =
            is_for(asked, "D2") && asked.prompt.contains("[Moriarty 2099] is not one of the keys");
        ((is_for(asked, "D1") || is_for(asked, "D2")) && !mended).then(|| invented.into())
    });
    sandbox.run(&["run"]).ok().says("Checks: 3 findings; see sota/sota-tides-2026-05-16.checks.md");
    assert_eq!((model.count("synthesizer"), model.count("assembler")), (7, 2));
    let report = sandbox.read(REPORT);
    assert_eq!(
        (report.matches("Moriarty").count(), report.matches("differ [Moriarty 2099].").count()),
        (1, 1)
    );
    assert!(
        !(sandbox.read(BIB) + &sandbox.read(format!("{CACHE}/citation-map.tsv")))
            .contains("Moriarty")
    );
    assert_has(&sandbox.read(CHECKS), &["## D1 — radar", "**Unknown citation**", "Moriarty 2098"]);
}

#[test]
fn a_failed_dimension_becomes_a_stub_and_only_it_is_written_again() {
    let fails = Arc::new(AtomicBool::new(true));
    let failing = Arc::clone(&fails);
    let (sandbox, model) = approved(move |asked| {
        (is_for(asked, "D3") && failing.load(SeqCst)).then(|| "I cannot.".into())
    });
    sandbox.run(&["run"]).ok().says("Phase failures: D3.");
    assert_has(
        &sandbox.read(REPORT),
        &[
            "phase1_failures: [D3]",
            "## 3. storm surge\n\n*This dimension could not",
            "| far | — | far |",
        ],
    );

    fails.store(false, SeqCst);
    let before = model.count("synthesizer");
    sandbox.run(&["run", "--only", "D9", "--force"]).exits(2).says("D1, D2, D3, D4");
    sandbox.run(&["run", "--only", "D3"]).exits(1).says("--force");
    sandbox.run(&["run", "--only", "d3", "--force"]).ok().says("Phase failures: none");
    assert_eq!(model.count("synthesizer"), before + 1);
    assert!(!sandbox.path(CHECKS).exists());
}

#[test]
fn when_every_dimension_fails_so_does_the_run() {
    let (sandbox, model) =
        approved(|asked| (asked.role == "synthesizer").then(|| Say::CutOff(section())));
    sandbox.run(&["run"]).exits(1).says("every dimension failed");
    assert!(model.count("assembler") == 0 && !sandbox.path(REPORT).exists());
}

#[test]
fn the_bibliography_survives_a_failed_assembler() {
    let (sandbox, _model) =
        approved(|asked| (asked.role == "assembler").then(|| json!({"rows": 3}).into()));
    sandbox.run(&["run"]).ok().says("Phase failures: assembly.");
    let report = sandbox.read(REPORT);
    assert_has(
        &report,
        &[
            "phase2_failures: true",
            "Assembly step failed",
            "^[1](#ref-1)^",
            "### 1 {#ref-1}\n\nAdler",
        ],
    );
    assert!(!report.contains("## Introduction") && !report.contains("## Comparison"));
}

#[test]
fn an_outage_keeps_finished_sections_and_the_assembler_waits_for_all() {
    let down = Arc::new(AtomicBool::new(true));
    let is_down = Arc::clone(&down);
    let (sandbox, model) = approved(move |asked| {
        (is_for(asked, "D2") && is_down.load(SeqCst)).then(|| Response::text(503, "down").into())
    });
    for _ in 0..4 {
        assert_eq!(sandbox.tick().exits(75).outcome(), "waiting");
    }
    assert!(model.count("assembler") == 0 && !sandbox.path(REPORT).exists());
    assert_has(
        &sandbox.read(format!("{CACHE}/dimension-D1-radar.md")),
        &["[Adler 2020; Watson 2024b]"],
    );

    down.store(false, SeqCst);
    sandbox.tick().ok().says("Phase failures: none");
    let asked = model.asked();
    assert_eq!(asked.iter().filter(|asked| is_for(asked, "D1")).count(), 1);
    let last_section = asked.iter().rposition(|asked| asked.role == "synthesizer");
    assert!(asked.iter().position(|asked| asked.role == "assembler") > last_section);
}

#[test]
fn an_edit_during_the_run_stops_it_before_the_assembler() {
    let plan = Arc::new(std::sync::OnceLock::<std::path::PathBuf>::new());
    let to_edit = Arc::clone(&plan);
    let (sandbox, model) = approved(move |asked| {
        let path = to_edit.get().filter(|_| is_for(asked, "D1"))?;
        std::fs::write(path, std::fs::read_to_string(path).unwrap() + "Wait.\n").unwrap();
        None
    });
    plan.set(sandbox.path(PLAN)).unwrap();
    sandbox.run(&["run"]).exits(1).says("withdrew the approval");
    assert!(model.count("assembler") == 0 && !sandbox.path(REPORT).exists());
}

#[test]
fn a_report_is_replaced_only_by_force_and_a_new_style_costs_no_section() {
    let (sandbox, model) = approved(|_| None);
    sandbox.write(REPORT, "Mine.");
    assert_eq!(sandbox.tick().ok().says("--force").outcome(), "idle");
    sandbox.run(&["run"]).exits(1).says("--force");
    assert_eq!(sandbox.read(REPORT), "Mine.");

    let kept = sandbox.run(&["run", "--force", "--json"]).ok().json()["kept"].clone();
    assert_eq!(sandbox.read(kept[0].as_str().unwrap()), "Mine.");
    let restyled = sandbox.run(&["run", "--force", "--set", "citation_style=portable", "--json"]);
    assert_eq!(restyled.ok().json()["kept"], json!([]), "only an edited report is worth a copy");
    assert_has(&sandbox.read(REPORT), &["season [^1], [^2].", "\n[^1]: Adler, I. (2020)."]);
    assert_eq!((model.count("synthesizer"), model.count("assembler")), (5, 1));
    sandbox.run(&["run", "--force", "--set", "citation_style=portable"]).ok();
    assert_eq!(model.count("synthesizer"), 10);
}

#[test]
fn through_files_all_sections_are_asked_at_once_and_a_forced_run_resumes() {
    let (sandbox, _model) = approved(|_| None);
    sandbox.run(&["run"]).ok();
    sandbox.config("model = \"files\"");
    let answer = |role: &str| {
        let files =
            std::fs::read_dir(sandbox.state("calls")).unwrap().map(|entry| entry.unwrap().path());
        let requests: Vec<_> =
            files.filter(|path| path.to_string_lossy().ends_with(".request.md")).collect();
        for request in &requests {
            let Say::Reply(reply) =
                sound_reply(&Asked { role: role.to_owned(), prompt: sandbox.read(request) })
            else {
                continue;
            };
            sandbox.write(request.to_string_lossy().replace(".request.", ".reply."), reply);
        }
        requests.len()
    };
    sandbox.run(&["run", "--force"]).exits(75);
    assert_eq!(answer("synthesizer"), 5);
    for role in ["judge", "assembler", "judge"] {
        sandbox.run(&["run", "--force"]).exits(75);
        assert!(answer(role) > 0, "{role}");
    }
    sandbox.tick().ok();
    assert_has(&sandbox.read(REPORT), &["writer: files"]);
}

#[test]
fn a_map_closes_with_what_the_works_admit_and_names_what_they_cite_and_it_lacks() {
    let sandbox = with_corpus();
    for (file, list) in [
        ("adler", "[1] A. Lupin. On mud and the moon. Tides, 1905."),
        ("holmes", "Lupin, A. (1905). On Mud and the Moon."),
    ] {
        let more = format!(
            "\n## Outlook\n\nA limitation of the record is that {file} kept none at night.\n\n## References\n\n{list}\n"
        );
        let path = format!("sources/{file}.md");
        sandbox.write(&path, sandbox.read(&path) + &more);
    }
    insta::assert_snapshot!(transcript(&sandbox, &["plan tides", "approve", "run"]));
    let closing =
        sandbox.read(REPORT).split_once("## Disagreements and gaps").unwrap().1.to_owned();
    assert_has(
        &closing,
        &["“A limitation of the record is that holmes kept none at night.” ^[2](#ref-2)^"],
    );
    assert_has(
        &sandbox.read("sota/sota-tides-2026-05-16.lacking.md"),
        &["On Mud and the Moon. (cited by 2)"],
    );
}
