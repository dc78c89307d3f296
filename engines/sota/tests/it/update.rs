//! A report that the user has edited, and a corpus that has moved on.

use crate::*;

const MINE: &str = "This is my own view, and I\nhave wrapped it.";

fn late_work() -> String {
    let front = "title: Tides by night\nauthor: Arsène Lupin\npublished_date: 2025";
    format!(
        "---\n{front}\n---\n\nThe radar reads the tide by night, when no observer is on the radar pier.\n"
    )
}

/// A model that puts a new work under D1, and first tries to change a sentence of the user's.
fn updater(asked: &Asked) -> Option<Say> {
    let has = |words: &str| asked.prompt.contains(words);
    let said = "The radar reads the tide by night [Lupin 2025].";
    Some(match asked.role.as_str() {
        "planner" if has("The new works") => json!({"placements": [{"work": "W1", "dimensions": ["D1"]}]}),
        "synthesizer" if has("The section: D1") && !has("cannot be changed\n") && !has("S1 is the researcher's") => {
            json!({"additions": [], "rewrites": [{"sentence": 1, "text": "Mine now."}]})
        }
        "synthesizer" if has("The section: D1") => json!({"additions": [{"after": 1, "text": said}], "rewrites": []}),
        "synthesizer" if has("up to date") => json!({"additions": [], "rewrites": []}),
        "assembler" if has("up to date") => json!({
            "rewrites": [{"sentence": 1, "text": "The harbour keeps a record of the tide [Adler 2020]."}],
            "rows": [{"approach": "Night radar", "works": ["Lupin 2025"], "cells": ["far", "far", "far", "far"]}],
        }),
        _ => return None,
    }.into())
}

fn edited(style: &str) -> (Sandbox, ScriptedModel) {
    let (sandbox, model) = approved(updater);
    sandbox.run(&["run", "--set", &format!("citation_style={style}")]).ok();
    let report = sandbox.read(REPORT).replacen("Records differ.", MINE, 1).replacen(
        "\n\nThey differ.",
        "",
        1,
    );
    sandbox.write(REPORT, report.replace("Watson, J. (2024)", "Watson, John H. (2024)"));
    sandbox.write(PLAN, sandbox.read(PLAN).replacen("    sources:\n", "    sources: # Mine.\n", 1));
    sandbox.run(&["approve"]).ok();
    sandbox.write("sources/late.md", late_work());
    (sandbox, model)
}

pub fn edited_and_updated(style: &str) -> (Sandbox, ScriptedModel) {
    let (sandbox, model) = edited(style);
    sandbox.run(&["update"]).ok();
    (sandbox, model)
}

#[test]
fn a_new_work_is_placed_and_written_in_and_every_edit_stays() {
    let (sandbox, _model) = edited("pandoc");
    let (report, plan) = (sandbox.read(REPORT), sandbox.read(PLAN));
    sandbox.run(&["update", "--dry-run"]).ok().says("under D1 (radar)");
    assert_eq!((&sandbox.read(REPORT), &sandbox.read(PLAN)), (&report, &plan));

    insta::assert_snapshot!(transcript(&sandbox, &["update", "update"]));
    let copies: Vec<_> = std::fs::read_dir(sandbox.path("sota/earlier")).unwrap().collect();
    assert_eq!((copies.len(), sandbox.read(copies[0].as_ref().unwrap().path())), (1, report));
    assert_eq!(
        sandbox
            .read(PLAN)
            .replace("      - late.md  # Tides by night\n", "")
            .replace("  - late.md  # Tides by night\n", ""),
        plan
    );
    assert_has(&sandbox.read(REPORT), &[MINE, "Watson, John H. (2024)"]);
    assert_eq!(
        (sandbox.settle(), &sandbox.run(&["status", "--json"]).json()["attention"]),
        (0, &json!([]))
    );
    sandbox.run(&["run", "--force"]).ok().says("Your version is kept as sota/earlier/");
}

#[test]
fn the_other_styles_are_updated_in_their_own_form() {
    for (style, said) in [("portable", "by night [^3]."), ("keys", "by night [@lupin2025].")] {
        let (sandbox, _model) = edited_and_updated(style);
        assert_has(&sandbox.read(REPORT), &[MINE, said]);
        assert_has(
            &sandbox.read("sota/sota-tides-2026-05-16.bib"),
            &["{adler2020,", "{lupin2025,"],
        );
        sandbox.run(&["check"]).ok();
    }
}

#[test]
fn a_map_follows_new_changed_renamed_and_removed_sources_and_spares_the_users_citation() {
    let sandbox = with_corpus();
    for index in 4..8 {
        sandbox.write(
            format!("sources/{index}.md"),
            format!("# Tides at pier {index}\n\n{}", body(index)),
        );
    }
    for command in [&["plan", "tides"][..], &["approve"], &["run"]] {
        sandbox.run(command).ok();
    }
    let mine = "Holmes reads the tide ^[2](#ref-2)^.";
    sandbox.write(
        REPORT,
        sandbox
            .read(REPORT)
            .replace("## Comparison", &format!("{mine}\n\n## Comparison"))
            .replace('\n', "\r\n"),
    );
    sandbox.write("sources/4.md", sandbox.read("sources/4.md"));
    sandbox.run(&["update"]).ok().says("is up to date");

    sandbox.write("sources/late.md", late_work());
    sandbox.write("sources/soup.md", "# Soup\n\nBoil the mussels well.");
    sandbox.write(
        "sources/adler.md",
        sandbox.read("sources/adler.md").replace("each season", "each week"),
    );
    std::fs::rename(sandbox.path("sources/5.md"), sandbox.path("sources/five.md")).unwrap();
    std::fs::remove_file(sandbox.path("sources/holmes.md")).unwrap();
    sandbox
        .run(&["status", "--check"])
        .ok()
        .says("3 new sources, 1 changed source, 2 removed sources; run `sota update");
    insta::assert_snapshot!(transcript(&sandbox, &["update"]));
    let report = sandbox.read(REPORT);
    assert_has(&report, &[&format!("\r\n{mine}\r\n"), "Holmes, S. (2021)"]);
    assert!(!report.contains("station 1. ") && !sandbox.read(PLAN).contains("holmes"), "{report}");
    assert_eq!(sandbox.run(&["status", "--json"]).json()["attention"], json!([]));
}

#[test]
fn a_report_of_the_first_release_is_only_added_to() {
    let sandbox = with_corpus();
    for command in [&["plan", "tides"][..], &["approve"], &["run"]] {
        sandbox.run(command).ok();
    }
    std::fs::remove_dir_all(sandbox.state("editions")).unwrap();
    sandbox.write("sources/late.md", late_work());
    let diff = sandbox.run(&["update", "--all", "--json"]).ok().json()["diff"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        diff.contains("+> “The radar reads")
            && diff.lines().skip(1).all(|line| !line.starts_with('-')),
        "{diff}"
    );
}
