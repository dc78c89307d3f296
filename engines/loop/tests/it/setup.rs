//! `new` and `selftest`.

use substrate::testing::{Run, Sandbox};

#[test]
fn a_new_loop_has_the_standard_layout_and_waits_for_its_briefs_and_its_test() {
    let sandbox = Sandbox::new(crate::BINARY);
    sandbox.config("model = 'files'");
    sandbox.write("Ferry names/input.md", "Name a ferry.");
    let answers = [
        "--noun",
        "One name",
        "--structure",
        "Name, Why, 4-9 words",
        "--scale",
        "1..5, wit=2, ease",
    ];
    sandbox
        .run(&[&["new", "Ferry names"], &answers[..]].concat())
        .ok()
        .says("No timer is installed yet");
    for path in "LOOP.md criteria.md overview.html overview.template.html bin/ferry_names_loop \
        creator/automation.md creator/workspace/input.md creator/workspace/candidate.template.md \
        evaluator/automation.md evaluator/evaluation.template.json evaluator/workspace/candidate.md \
        evaluator/workspace/criteria.md candidates/README.md evaluations/README.md state/README.md \
        state/loop_state.json"
        .split_whitespace()
    {
        assert!(!sandbox.read(format!("Ferry names/{path}")).is_empty(), "{path}");
    }
    assert!(
        ["pending", "archive"]
            .iter()
            .all(|name| sandbox.path("Ferry names/candidates").join(name).is_dir())
    );
    assert_eq!(sandbox.read("Ferry names/input.md"), "Name a ferry.");
    let rules = sandbox.read("Ferry names/loop.toml");
    for line in
        ["noun = \"name\"", "max_words = 9", "selection = \"shortlist\"", "{ wit = 2, ease = 1 }"]
    {
        assert!(rules.contains(line), "{rules}");
    }
    sandbox.run(&["new", "Ferry names", "--yes"]).exits(1).says("is a loop already");

    assert_eq!(sandbox.tick().ok().says("criteria.md").outcome(), "idle");
    sandbox.run(&["--project", "Ferry names", "run"]).exits(1).says("criteria.md");
    sandbox.write("Ferry names/criteria.md", sandbox.read("Ferry names/criteria.md") + "Be brief.");
    sandbox.settle();
    sandbox.tick().says("selftest");

    let tests = sandbox.sealed(sandbox.path("Ferry names/tests/test_ferry_names_loop"));
    Run::of(tests, "").ok().says("ok  a strictly higher score promotes");
    let state = sandbox.run(&["--project", "Ferry names", "show-state"]);
    state.says("0 evaluated, 0 pending, 0 invalid, 0 stale");
    sandbox.tick().exits(75).says("creator");
}

#[test]
fn a_wrong_answer_writes_nothing() {
    let sandbox = Sandbox::new(crate::BINARY);
    for (flag, answer) in [("--scale", "9..1"), ("--selection", "all"), ("--cadence", "often")] {
        sandbox.run(&["new", "ferry", flag, answer]).exits(2).says(flag);
    }
    assert!(!sandbox.path("ferry").exists());
    sandbox.run(&["show-state"]).exits(2).says("loop new");
}

#[test]
fn the_self_test_fails_for_a_page_that_has_lost_a_control() {
    let sandbox = Sandbox::new(crate::BINARY);
    sandbox.run(&["new", "ferry", "--yes"]).ok();
    let template = sandbox.read("ferry/overview.template.html");
    sandbox.write("ferry/overview.template.html", template.replace("id=\"sortControl\"", ""));
    sandbox.run(&["--project", "ferry", "selftest"]).exits(1).says("the overview keeps its search");
    assert!(!sandbox.read("ferry/candidates/journal.jsonl").contains("selftest"));
    sandbox.write("ferry/overview.template.html", "<p>");
    sandbox.run(&["--project", "ferry", "render-overview"]).exits(1).says("__OVERVIEW_DATA_JSON__");
}
