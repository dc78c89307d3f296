//! The rules that end a review, the budget cap, and how the position moves.

use crate::support::*;

const LIMIT: &str = "Round limit reached. Commit, park, or override?";
const QUIET: &str = "No changes accepted. Ready to commit?";
const OPEN: &str = "Another round, commit, or park?";

#[test]
fn the_round_limit_prompts_before_diminishing_returns_and_can_be_overridden() {
    let tale = Tale::at_scene();
    tale.set("max_rounds: 3", "max_rounds: 2");
    let run = tale.answer("session", &["accept", "no", "another", "override", "commit"]).ok();
    in_order(
        &run.stdout,
        &[
            "Round 1 Ledger",
            QUIET,
            OPEN,
            "Round 2 Ledger",
            LIMIT,
            "Round 3 Ledger",
            LIMIT,
            "Committed",
        ],
    );
    assert_eq!(run.stdout.matches(QUIET).count(), 1);
    assert_eq!(
        tale.trace()["phases"]["commit"]["governance"][2],
        format!("Round 2: {LIMIT} override")
    );
}

#[test]
fn the_threshold_counts_the_changes_of_one_round() {
    for (threshold, prompt) in [(0, OPEN), (1, "Only 1 change accepted. Ready to commit?")] {
        let tale = Tale::at_scene();
        tale.set("threshold: 0", &format!("threshold: {threshold}"));
        let _model = tale.editors(|asked| {
            asked.prompt.contains("3| The bell rang twice").then(|| comment("rang twice", "tolled"))
        });
        let run =
            tale.answer("session --agents prose", &["accept", "accept", "another", "park"]).ok();
        in_order(&run.stdout, &["Round 1 Ledger", prompt, "Round 2 Ledger", QUIET, "Parked"]);
        assert_eq!(tale.get(SCENE), PROSE);
    }
}

#[test]
fn no_call_is_made_that_could_pass_the_budget_cap() {
    let tale = Tale::at_scene();
    let model = tale.editors(|_| None);
    tale.set("budget_cap_usd: null", "budget_cap_usd: 0.01");
    tale.answer("session", &["accept"]).exits(1).says("has no price");

    tale.config(model.config() + "prices.\"openai:scripted\" = {input = 10.0, output = 450.0}\n");
    tale.answer("session", &["another", "park"]).ok().says("Budget cap reached. Commit or park?");
    assert_eq!(model.asked().len(), 0);

    tale.set("0.01", "1.0");
    tale.set("max_rounds: 3", "max_rounds: 9999");
    let run =
        tale.answer("session --agents prose", &[&["another"; 20][..], &["commit"]].concat()).ok();
    in_order(&run.stdout, &["Round 1 Ledger", "Budget cap reached", "Committed"]);
    let cost = &tale.trace()["cost"];
    let total = cost["total_usd"].as_f64().unwrap();
    assert!(
        0.0 < total && total <= 1.0 && cost["by_agent"]["prose_crafter"].as_f64() > Some(0.0),
        "{cost}"
    );
}

#[test]
fn the_position_advances_never_goes_back_and_later_artifacts_go_stale() {
    let tale = Tale::new();
    let review = |artifact: &str, text: &str, position: [&str; 4]| {
        tale.put("notes.md", text);
        let run = tale
            .answer(&format!("session {artifact} --agents lead"), &["override @notes.md", "yes"])
            .ok();
        let [level, act, chapter, scene] = position;
        in_order(
            &tale.get(STATE),
            &[
                &format!("level: {level} "),
                &format!("act: {act}\n  chapter: {chapter}\n  scene: {scene}\n"),
            ],
        );
        run
    };
    review("concept", "One.", ["L2", "null", "null", "null"]);
    review("arc", "One.", ["L3", "null", "null", "null"]);
    review("Act1", "One.", ["L3", "1", "null", "null"]);
    review("Act2a", "One.", ["L3", "\"2a\"", "null", "null"]);
    review("Act1/Ch2", "One.", ["L4", "1", "2", "null"]);
    review("Act1/Ch2/Sc3", "One.", ["L5", "1", "2", "3"]);
    assert!(!review("Act1", "One.", ["L5", "1", "2", "3"]).stdout.contains("stale"));
    review("Act1", "Two.", ["L5", "1", "2", "3"]).says("Now stale: Act1/Ch2, Act1/Ch2/Sc3.");
    tale.mob("check").ok().says("2 warnings");
    review("Act1/Ch2/Sc3", "One.", ["L5", "1", "2", "3"]).says("This is stale");
    tale.mob("check").ok().says("ch2-outline.md is stale").says("1 warning");
    assert!(tale.get(STATE).contains("canon_version: 9\n"));
}

#[test]
fn goto_fills_in_what_is_left_out() {
    let tale = Tale::new();
    tale.put("canon/acts/act-2b/ch7-outline.md", "Seven.\n");
    for (line, position) in [
        ("goto L4 --chapter 7", "L4 (Act2b/Ch7)"),
        ("goto l5 --scene 2", "L5 (Act2b/Ch7/Sc2)"),
        ("goto L4 --act 1", "L4 (Act1/Ch1)"),
        ("goto L2", "L2 (arc)"),
    ] {
        tale.mob(line).ok().says(position);
    }
    tale.mob("goto L2 --act 1").exits(2);
    tale.mob("goto L9").exits(2);
}
