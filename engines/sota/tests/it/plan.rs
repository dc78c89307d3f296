//! Proposing, revising, editing and approving a plan.

use serde_json::json;

use crate::*;

#[test]
fn no_topic_is_wrong_usage() {
    let sandbox = with_corpus();
    sandbox.run(&["plan"]).exits(2).says("No topic resolved");
    sandbox.run(&["plan", " ? "]).exits(2).says("sota plan TOPIC");
    assert!(!sandbox.path("sota").exists());
}

#[test]
fn fewer_than_three_works_are_refused() {
    let sandbox = with_corpus();
    sandbox
        .run(&["plan", "radar"])
        .exits(1)
        .says("Only 2 sources found on radar. SOTA requires at least 3");
    assert!(!sandbox.path("sota").exists());
}

#[test]
fn more_than_fifty_works_are_ranked_and_top_keeps_the_head() {
    let sandbox = with_corpus();
    for index in 4..51 {
        sandbox.write(
            format!("sources/minor-{index}.md"),
            format!("# Note {index}\n\n{}", body(index)),
        );
    }
    sandbox
        .run(&["plan", "tides"])
        .exits(1)
        .says("51 works")
        .says("--top N")
        .says("  1. Tides at station");
    let plan = sandbox.run(&["plan", "tides", "--top", "4", "--json"]).ok().json();
    assert!(
        plan["works"].as_array().unwrap().iter().all(|work| work["year"].is_number()),
        "{plan}"
    );
}

#[test]
fn an_unwritable_folder_asks_for_another_before_any_call() {
    let (sandbox, model) = proposed(|_| None);
    sandbox.write("taken", "a file");
    sandbox
        .run(&["plan", "tides", "--out", "taken/sota"])
        .exits(1)
        .says("another folder with --out");
    let plan = sandbox.read(PLAN).replace("output_destination: ", "output_destination: ../taken/");
    sandbox.write(PLAN, plan);
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["run"]).exits(1).says("set another `output_destination`");
    assert_eq!(model.asked().len(), 1);
}

#[test]
fn nothing_is_synthesised_before_approval_or_after_an_edit() {
    let (sandbox, model) = proposed(|_| None);
    sandbox.run(&["run"]).exits(1).says("is not approved");
    assert_eq!(sandbox.tick().ok().says("awaits approval").outcome(), "idle");
    sandbox.run(&["approve"]).ok();
    sandbox.write(PLAN, sandbox.read(PLAN).replace("name: radar", "name: Radar gauges"));
    sandbox.run(&["run", "--force"]).exits(1).says("withdrew the approval");
    assert_eq!(sandbox.tick().ok().outcome(), "idle");
    assert_eq!(model.count("synthesizer"), 0);

    sandbox.run(&["approve", "tides"]).ok();
    sandbox.write(PLAN, format!("\u{feff}{}", sandbox.read(PLAN).replace('\n', "\r\n")));
    assert_eq!(sandbox.tick().ok().outcome(), "worked", "saving the same words is no edit");
    assert_has(&sandbox.read(REPORT), &["## 1. Radar gauges"]);
}

#[test]
fn a_plan_broken_by_hand_gets_its_line_and_the_fix_and_is_kept() {
    let (sandbox, _model) = proposed(|_| None);
    let good = sandbox.read(PLAN);
    for (from, to, fix) in [
        ("name: radar", "name: radar: the rest", "quotes round a value"),
        ("    name: storm surge", "    nme: storm surge", "did you mean `name`?"),
        ("      - adler.md", "      - adlr.md", "did you mean `adler.md`?"),
        ("- id: D2", "- id: D1", "another id"),
        ("language: en", "language: English", "`en` or `es`"),
        ("format: 1", "format: 2", "upgrade"),
        (
            "  - id: D4",
            "  - {id: D5, name: Lone, axis: x, sources: [adler.md, '[[adler]]']}\n  - id: D4",
            "at least two sources",
        ),
    ] {
        let broken = good.replacen(from, to, 1);
        let line = good[..good.find(from).unwrap()].matches('\n').count() + 1;
        sandbox.write(PLAN, &broken);
        sandbox.run(&["approve"]).exits(1).says(&format!("{PLAN}, line {line}: ")).says(fix);
        sandbox.run(&["plan", "tides"]).exits(1).says("it was kept");
        assert_eq!(sandbox.read(PLAN), broken);
    }
    let cut = good.find("  - id: D4").unwrap()..good.find("output_destination").unwrap();
    sandbox.write(PLAN, good.replace(&good[cut], ""));
    sandbox.run(&["approve"]).exits(1).says("the plan has 3 dimensions; give it 4 to 7");
}

#[test]
fn revising_keeps_the_rest_of_the_file_and_stops_after_three() {
    let (sandbox, model) = proposed(|asked| {
        let wish = asked.prompt.split_once("Their request: swap for ")?.1.lines().next()?;
        let dimensions = [THEMES[1], THEMES[2], THEMES[3], wish].map(dimension);
        Some(
            json!({"dimensions": dimensions, "destination": "elsewhere.md", "note": "Done."})
                .into(),
        )
    });
    let noted = sandbox.read(PLAN).replace("name: storm surge", "name: storm surge # Mine.");
    sandbox.write(PLAN, format!("{noted}My notes.\n").replace('\n', "\r\n"));
    for wish in ["swap for Cost", "swap for Datum", "swap for Drift"] {
        sandbox.run(&["revise", wish]).ok().says("Done.");
    }
    let plan = sandbox.read(PLAN);
    assert_has(
        &plan,
        &[
            "- id: D2\r\n    name: storm surge # Mine.\r\n",
            "D4\r\n    name: Drift",
            "My notes.\r\n",
        ],
    );
    assert!(!plan.contains("radar") && !plan.contains("elsewhere"), "{plan}");

    sandbox
        .run(&["revise", "swap for Mud"])
        .exits(1)
        .says("no agreement on the plan after 3 revisions");
    assert_eq!((model.count("planner"), sandbox.read(PLAN)), (4, plan));
    sandbox.run(&["approve"]).ok();
}

#[test]
fn revising_without_a_model_names_the_file_to_edit() {
    let sandbox = with_corpus();
    sandbox.run(&["plan", "tides"]).ok();
    sandbox.run(&["revise", "drop D4"]).exits(1).says("needs a model").says(PLAN);
}

#[test]
fn a_planner_cannot_name_a_work_that_is_not_there() {
    let sandbox = with_corpus();
    let model = ScriptedModel::start(|_| {
        json!({"dimensions": THEMES.map(dimension)}).to_string().replace("W4", "W9").into()
    });
    sandbox.config(model.config());
    sandbox.run(&["plan", "tides"]).exits(1).says("\"W9\" is not an id");
    sandbox.run(&["plan", "tides"]).exits(1);
    assert!(model.count("planner") == 4 && !sandbox.path(PLAN).exists());
}

#[test]
fn a_model_translates_a_topic_that_the_corpus_does_not_use() {
    let (sandbox, _model) = proposed(|asked| {
        asked.prompt.contains("phrases to search by").then(|| json!({"phrases": ["tides"]}).into())
    });
    sandbox
        .run(&["plan", "mareas", "--language", "es"])
        .ok()
        .says("4 obras")
        .says("Dimensiones propuestas");
    sandbox.run(&["approve"]).exits(2).says("mareas-2026-05-16, tides-2026-05-16");
    sandbox.run(&["approve", "mareas"]).ok();
    sandbox.run(&["run"]).ok();
    let report = sandbox.read("sota/sota-mareas-2026-05-16.md");
    assert_has(
        &report,
        &[
            "# Estado del arte — mareas",
            "## Introducción",
            "## Matriz comparativa",
            "## Notas y Referencias",
        ],
    );
}

#[test]
fn ticks_pass_a_plan_whose_source_is_gone_and_write_it_when_that_is_back() {
    let sandbox = with_corpus();
    sandbox.write("sources/extra.md", format!("# Tides again\n\n{}", body(4)));
    for (topic, out) in [("tides", "z"), ("the tide", "a")] {
        sandbox.run(&["plan", topic, "--out", out]).ok();
        sandbox.run(&["approve"]).ok();
        sandbox.advance(std::time::Duration::from_secs(60));
        let _ = std::fs::remove_file(sandbox.path("sources/extra.md"));
    }
    assert_eq!(sandbox.tick().ok().json()["subject"], "the-tide-2026-05-16");
    sandbox.run(&["status", "--check"]).exits(1).says("`extra.md` is not in the corpus");
    assert_eq!(sandbox.settle(), 0);
    sandbox.write("sources/extra.md", format!("# Tides again\n\n{}", body(4)));
    assert_eq!(sandbox.tick().ok().json()["subject"], "tides-2026-05-16");
}

#[test]
fn usual_angles_fill_a_thin_plan_and_the_map_names_what_it_leaves_out() {
    let sandbox = Sandbox::new(BINARY);
    for (index, text) in [
        "Our method is new. One experiment ran. The results were good. It can fail.",
        "This approach is old. A benchmark exists. Accuracy rose. Drawbacks remain.",
        "Nobody came.",
    ]
    .iter()
    .enumerate()
    {
        sandbox.write(format!("sources/{index}.md"), format!("# RFC {index}: Tides\n\n{text}\n"));
    }
    sandbox.run(&["plan", "tides"]).ok().says("D1 — Methods").says("D4 — Limitations");
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["run"]).ok().says("Phase failures: none");
    assert_has(&sandbox.read(REPORT), &["quoted under no dimension: *RFC 2: Tides*."]);
}

#[test]
fn paths_in_a_plan_may_start_from_the_project() {
    let (sandbox, _model) = proposed(|_| None);
    let plan = sandbox.read(PLAN).replace("corpus_dir: ../", "corpus_dir: ./");
    assert_has(&plan, &["corpus_dir: ./sources"]);
    sandbox.write(PLAN, plan.replace("output_destination: ", "output_destination: sota/"));
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["run"]).ok();
    assert!(sandbox.path(REPORT).exists());
}

#[test]
fn a_plan_in_another_folder_of_the_project_needs_no_slug() {
    let (sandbox, _model) = approved(|_| None);
    sandbox.run(&["run"]).ok();
    sandbox.run(&["plan", "tide", "--out", "second"]).ok();
    sandbox.run(&["approve"]).ok().says("Approved tide-2026");
}

#[test]
fn a_folder_of_plans_that_is_gone_is_named_until_it_is_removed() {
    let sandbox = with_corpus();
    sandbox.run(&["plan", "tides", "--out", "away"]).ok();
    std::fs::remove_dir_all(sandbox.path("away")).unwrap();
    sandbox.run(&["status", "--check"]).exits(1).says("sota remove");
    sandbox.run(&["doctor"]).exits(1).says("is gone");
    sandbox.run(&["remove", "away"]).ok();
    sandbox.run(&["status", "--check"]).ok();
}

#[test]
fn the_question_and_the_length_reach_every_writer() {
    let (sandbox, model) = proposed(|_| None);
    sandbox.run(&["plan", "tides", "--words", "50"]).exits(2).says("from 1000 to 20000");
    let plan = ["plan", "tides", "--question", "Is radar enough?", "--words", "2000"];
    sandbox.run(&plan).ok().says("One section of 340–460 words");
    assert_has(&sandbox.read(PLAN), &["question: \"Is radar enough?\"\nwords: 2000\n"]);
    sandbox.run(&["approve"]).ok();
    sandbox.run(&["run"]).ok();
    for asked in model.asked().iter().skip(1).filter(|asked| asked.role != "judge") {
        assert_has(&asked.prompt, &["Is radar enough?"]);
        assert_eq!(
            asked.prompt.contains("Write 340–460 words"),
            asked.prompt.contains("Your dimension: D")
        );
    }
}
