//! The four phases, the level table, and each of the author's answers.

use serde_json::json;
use substrate::testing::{Response, Run};

use crate::support::*;

const ROLES: [&str; 5] =
    ["plot_analyst", "character_specialist", "depth_partner", "continuity_agent", "prose_crafter"];
const NAMES: [&str; 5] =
    ["Plot Analyst", "Character Specialist", "Depth Partner", "Continuity Agent", "Prose Crafter"];

fn prose_only(tale: &Tale) -> substrate::testing::ScriptedModel {
    tale.editors(|asked| (asked.role == "prose_crafter").then(|| comment("rang twice", "tolled")))
}

#[test]
fn the_level_table_cell_by_cell() {
    for (artifact, cells) in [
        ("concept", [1, 0, 1, 0, 0]),
        ("arc", [1, 1, 1, 0, 0]),
        ("Act1", [1, 1, 1, 1, 0]),
        ("Act1/Ch1", [1, 1, 0, 1, 1]),
        ("Act1/Ch1/Sc1", [0, 1, 0, 1, 1]),
    ] {
        let tale = Tale::new();
        let model = tale.editors(|_| None);
        let run = tale.answer(&format!("session {artifact}"), &["override A ferry.", "yes"]).ok();
        assert_eq!(ROLES.map(|role| model.count(role)), cells, "{artifact}");
        assert_eq!(model.count("lead_editor"), 1);
        let mut turns = Vec::new();
        for (name, speaks) in NAMES.into_iter().zip(cells) {
            assert_eq!(run.stdout.contains(&format!("{name} (off at L")), speaks == 0);
            let separators =
                [format!("--- Now speaking as {name} ---"), format!("--- End {name} ---")];
            turns.extend(separators.into_iter().filter(|_| speaks == 1));
        }
        assert_eq!(
            run.stdout.lines().filter(|line| line.starts_with("--- ")).collect::<Vec<_>>(),
            turns
        );
    }
}

#[test]
fn a_flag_or_agents_silences_an_editor_but_cannot_seat_one() {
    let tale = Tale::at_scene();
    tale.set("prose_crafter: {active: true}", "prose_crafter: {active: false}");
    tale.set("agents:", "agents:\n  lead_editor: {active: false}");
    let model = tale.editors(|_| None);
    let run = tale.answer("session --agents plot,prose,continuity", &["accept", "yes"]).ok();
    assert_eq!(model.count("lead_editor"), 0);
    run.says("Plot Analyst (off at L5), Character Specialist (not in --agents)")
        .says("Prose Crafter (active: false)");
    assert_eq!(ROLES.map(|role| model.count(role)), [0, 0, 0, 1, 0]);
    tale.mob("session --agents poet").exits(2).says("plot_analyst");
}

#[test]
fn a_whole_review_runs_its_phases_in_order_and_leaves_a_trace() {
    let tale = Tale::at_scene();
    let _model = tale.editors(|asked| match asked.role.as_str() {
        "character_specialist" => Some(comment("owed Brann", "still owed Brann")),
        "continuity_agent" => Some(comment("at dawn", "at <b>noon</b> | late")),
        "prose_crafter" => Some(comment("rang twice", "tolled")),
        _ => Some(debt("owes", "still owed Brann", None)),
    });
    let answers = ["accept", "accept", "reject", "park ask later", "commit", "accept"];
    in_order(
        &tale.answer("session", &answers).ok().stdout,
        &[
            "Phase 1",
            "unchanged",
            "Phase 2",
            "She owed Brann a boat.",
            "{+still +}",
            "Phase 3",
            "## Round 1 Ledger\n| Agent | Comment Summary | Resolution | Citations |",
            &format!("| Character Specialist | Say still owed Brann | accepted | {SCENE} |"),
            r"\| late | rejected",
            "| parked",
            "Another round, commit, or park?",
            "Odile owes Brann",
            "Phase 4",
            "Committed",
        ],
    );
    assert_eq!(tale.get(SCENE), PROSE.replace("She owed", "She still owed"));
    assert!(tale.get(STATE).contains("canon_version: 1\n"));
    tale.mob("relationships")
        .says(&format!("| rel_001 | Odile | owes | Brann | Act1/Ch1 |  | {SCENE}#L5 |"));
    tale.mob("check").ok().says("0 errors, 0 warnings");
    tale.mob("parked").says("Say tolled").says("ask later");

    let trace = tale.trace();
    assert!(tale.path("tale/traces/2026-05-16T09-00-00Z.trace.json").exists());
    assert_eq!([&trace["level"], &trace["mode"], &trace["step"]], ["L5", "mob", "Act1/Ch1/Sc1"]);
    assert_eq!(trace["context_loaded"].as_array().unwrap().last().unwrap()["file"], SCENE);
    let comments = trace["phases"]["comments"].as_array().unwrap();
    let ruled: Vec<_> = comments
        .iter()
        .map(|c| json!([c["agent"], c["citation_status"], c["resolution"]]))
        .collect();
    assert_eq!(
        json!(ruled),
        json!([
            ["character_specialist", "cited", "accepted"],
            ["continuity_agent", "cited", "rejected"],
            ["prose_crafter", "cited", "deferred"],
        ])
    );
    for format in ["markdown", "html"] {
        let page =
            tale.mob(&format!("trace --format {format}")).ok().says("Prose Crafter").says("&lt;b");
        assert!(!page.stdout.contains("<b>noon"));
    }
}

#[test]
fn each_answer_to_the_structure_offer() {
    let offer = "# Ferry\n\n## Premise\n\nA ferry.\n";
    for (answers, result) in [
        (&["accept"][..], offer.to_owned()),
        (&["adjust make it a barge", "accept"], offer.replace("ferry", "barge")),
        (&["adjust", "make it a barge", "Accept."], offer.replace("ferry", "barge")),
        (&["override", "Mine."], "Mine.\n".to_owned()),
        (&["override @../mine.md"], "From\na file.\n".to_owned()),
        (&["override", ""], format!("{offer}Typed.\n")),
        (&["a", "what", "skip"], "rough ferry notes\n".to_owned()),
    ] {
        let tale = Tale::new();
        tale.put("templates/story-concept.template.md", "## Premise\n");
        tale.put(CONCEPT, "rough ferry notes\n");
        tale.write("mine.md", "From\na file.\n");
        tale.script("scribe", "echo Typed. >> \"$1\"");
        let _model = tale.editors(move |asked| match &asked.prompt {
            prompt if prompt.contains("make it a barge") => {
                Some(offer.replace("ferry", "barge").into())
            }
            prompt => prompt.contains("Arrange the author's").then(|| offer.into()),
        });
        let mut session = tale.at_home("session");
        session.env("EDITOR", "scribe");
        Run::of(session, &format!("{}\nyes\n", answers.join("\n"))).ok().says("Committed");
        assert_eq!(tale.get(CONCEPT), result, "{answers:?}");
    }
}

#[test]
fn an_artifact_that_fits_is_offered_unchanged_and_the_storys_own_brief_is_used() {
    let tale = Tale::new();
    tale.put("templates/story-concept.template.md", "## Hook\n");
    tale.put("agents/plot-analyst.md", "Think only of {{tides}}.");
    tale.put(CONCEPT, "## hook\nA ferry.\n");
    let model = tale.editors(|_| None);
    tale.answer("session", &["accept"]).ok().says("fits the template");
    assert_eq!(model.count("lead_editor"), 0);
    for asked in model.asked() {
        assert_eq!(asked.prompt.contains("Think only of {{tides}}."), asked.role == "plot_analyst");
    }
}

#[test]
fn revise_asks_the_editor_again_and_two_unresolved_exchanges_park_the_comment() {
    for (last, scene, resolution) in [
        ("accept", PROSE.replace("rang twice", "sang"), "accepted"),
        ("revise", PROSE.to_owned(), "deferred"),
    ] {
        let tale = Tale::at_scene();
        let model = tale.editors(|asked| {
            let new = [("> gentler", "sang"), ("> softer", "hummed"), ("", "tolled")];
            let (_, new) = new.into_iter().find(|(reply, _)| asked.prompt.contains(reply))?;
            (asked.role == "prose_crafter").then(|| comment("rang twice", new))
        });
        let run = tale
            .answer("session", &["accept", "revise softer", "revise", "gentler", last, "commit"])
            .ok();
        in_order(
            &run.stdout,
            &["Say tolled", "Say hummed", "Say sang", "--- End Prose Crafter ---"],
        );
        assert_eq!((tale.get(SCENE), model.count("prose_crafter")), (scene, 3));
        assert_eq!(tale.trace()["phases"]["comments"][0]["resolution"], resolution);
    }
}

#[test]
fn an_invented_path_line_or_quotation_is_advisory_and_needs_an_override() {
    for (source, quote) in [
        ("canon/bells.md".to_owned(), "rang twice"),
        (format!("{SCENE}#L1"), "rang twice"),
        (format!("{SCENE}#L40"), "rang twice"),
        (format!("{SCENE}#L3"), "rang thrice"),
        (STATE.to_owned(), "canon_version"),
    ] {
        let tale = Tale::at_scene();
        let _model = tale.editors(move |asked| {
            (asked.role == "prose_crafter").then(|| citing(&source, quote, "rang twice", "tolled"))
        });
        tale.answer("session", &["accept", "accept"])
            .ok()
            .says("[advisory] Say tolled")
            .says("only if you answer `override`");
        tale.answer("session", &["override", "commit"]).ok().says("accepted by override");
        assert!(tale.get(SCENE).contains("tolled"));
        let entry = &tale.trace()["phases"]["comments"][0];
        assert_eq!(json!([entry["citation_status"], entry["override"]]), json!(["advisory", true]));
    }
}

#[test]
fn a_relationship_needs_acceptance_and_an_invented_quotation_an_override() {
    for (quote, answer, recorded) in [
        ("owed Brann", "reject", false),
        ("owed Brann", "all", true),
        ("owed a ship", "accept\nreject", false),
        ("owed a ship", "override", true),
    ] {
        let tale = Tale::at_scene();
        let _model = tale
            .editors(move |asked| (asked.role == "lead_editor").then(|| debt("owes", quote, None)));
        tale.answer("session", &["accept", "yes", answer]).ok().says("Committed");
        assert_eq!(tale.get(RELATIONSHIPS).contains("rel_001"), recorded, "{quote} {answer}");
    }
}

#[test]
fn a_rejected_comment_does_not_come_back_in_this_review_or_the_next() {
    let tale = Tale::at_scene();
    let model = prose_only(&tale);
    let run = tale
        .answer("session", &["accept", "reject too grand", "another", "yes"])
        .ok()
        .says("Committed");
    assert_eq!(run.stdout.matches("Try tolled").count(), 1);
    assert!(model.asked().iter().any(|asked| asked.prompt.contains("too grand")));
    assert!(
        !tale
            .answer("session", &["accept", "yes"])
            .ok()
            .says("Committed")
            .stdout
            .contains("Try tolled")
    );
}

#[test]
fn a_parked_comment_comes_up_in_the_next_review() {
    let tale = Tale::at_scene();
    let _model = prose_only(&tale);
    tale.answer("session", &["accept", "park", "yes"]).ok();
    let _model = tale.editors(|_| None);
    tale.answer("session", &["accept", "accept", "commit"])
        .ok()
        .says("[parked earlier] Say tolled");
    assert!(tale.get(SCENE).contains("tolled"));
    tale.mob("parked").says("Nothing is parked");
}

#[test]
fn comments_are_fetched_together_and_one_whose_edit_no_longer_applies_is_refreshed() {
    let tale = Tale::at_scene();
    let model = tale.editors(|asked| match asked.role.as_str() {
        "continuity_agent" => Some(comment("rang twice", "rang once")),
        "prose_crafter" if asked.prompt.contains("no longer applies") => {
            Some(comment("rang once", "tolled once"))
        }
        "prose_crafter" => Some(comment("rang twice", "tolled twice")),
        _ => None,
    });
    tale.answer("session", &["accept"]).ok();
    assert_eq!(model.asked().len(), 3);
    tale.answer("session", &["accept", "accept", "commit"]).ok();
    assert!(tale.get(SCENE).contains("The bell tolled once."));
}

#[test]
fn a_useless_reply_is_unchecked_and_an_outage_keeps_the_review() {
    let tale = Tale::at_scene();
    let _down = tale.editors(|_| Some(Response::text(503, "down").into()));
    tale.answer("session", &["accept"]).exits(75);
    let _model = tale
        .editors(|asked| (asked.role == "prose_crafter").then(|| comment("no such words", "x")));
    tale.mob("session")
        .ok()
        .says("Resuming")
        .says("[unchecked]")
        .says("| Prose Crafter | - | unchecked |");
}

#[test]
fn with_files_a_round_is_requested_at_once_and_the_next_run_goes_on() {
    let tale = Tale::at_scene();
    tale.config("model = \"files\"\n");
    tale.answer("session", &["accept"]).exits(75).says("3 requests");
    for entry in std::fs::read_dir(tale.state("calls")).unwrap() {
        let request = entry.unwrap().path().to_str().unwrap().to_owned();
        let reply =
            r#"{"pass": true, "comment": "", "summary": "Sound", "citations": [], "edits": []}"#;
        tale.write(request.replace(".request.md", ".reply.md"), reply);
    }
    tale.mob("session").ok().says("[passed] Sound").says("Ready to commit?");
}
