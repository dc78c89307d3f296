//! The shared contract test, and what is particular to this engine's tick.

use serde_json::json;
use substrate::testing::{Asked, Sandbox, Scenario, ScriptedModel};

use crate::support::*;

substrate::contract_tests!(Scenario::new(MOB, |sandbox| {
    let model = ScriptedModel::start(|_: &Asked| comment("rang twice", "tolled"));
    sandbox.config(model.config());
    let agents = "agents: {continuity_agent: {active: no}, prose_crafter: {active: no}}";
    sandbox.write(format!("tale/{STATE}"), format!("position: {{level: L5}}\n{agents}\n"));
    sandbox.write(format!("tale/{SCENE}"), PROSE);
    sandbox.run(&["--story", "tale", "check"]).ok();
    model
}));

fn tale(sandbox: &Sandbox) -> Tale {
    sandbox.run(&["new", "tale"]).ok();
    sandbox.write("book.md", "## Chapter 1\n\n".to_owned() + PROSE);
    Tale(sandbox.sibling(MOB))
}

/// The manuscript is in, and a tick has the editors' comments ready.
fn imported() -> Scenario {
    Scenario::new(MOB, |sandbox| {
        let tale = tale(sandbox);
        let model = tale.editors(|asked| match asked.role.as_str() {
            "lead_editor" if asked.prompt.contains("value_shift") => {
                let note = json!({"text": "So it goes.", "quote": "owed Brann a boat"});
                let survey = json!({
                    "intent": note, "value_shift": note, "cause": note, "scenes": [note], "events": [],
                    "facts": [{"about": "Odile", "kind": "character", "note": note}],
                    "relationships": [{"from": "Odile", "rel": "owes", "to": "Brann", "note": note}],
                });
                Some(survey.into())
            }
            _ if asked.prompt.contains("Group the names") => Some(json!({"groups": []}).into()),
            "lead_editor" => Some(debt("owes", "owed Brann", None)),
            "prose_crafter" => Some(comment("rang twice", "tolled")),
            _ => None,
        });
        tale.mob("import ../book.md").ok();
        tale.settle();
        model
    })
}

#[test]
#[ignore = "release-check"]
fn sweep_an_import_and_its_undoing() {
    Scenario::new(MOB, tale).command("--story tale import book.md", "", "imported").sweep();
    imported().command("--story tale undo", "", "undone").sweep();
}

#[test]
#[ignore = "release-check"]
fn sweep_a_canon_draft() {
    imported().command("--story tale canon draft", "all\n", "committed").sweep();
}

/// A session that resumes asks again after each answer that no longer fits.
#[test]
#[ignore = "release-check"]
fn sweep_a_session_from_its_offer_to_its_commit() {
    let session = imported().repeatable(&["session"]);
    session
        .command("--story tale session", "accept\naccept\ncommit\naccept\n", "committed")
        .sweep();
}

#[test]
fn a_tick_leaves_the_story_alone_and_the_session_finds_its_comments_waiting() {
    let tale = Tale::at_scene();
    let model = tale
        .editors(|asked| (asked.role == "prose_crafter").then(|| comment("rang twice", "tolled")));
    let before = tale.files();
    tale.tick().ok().says("1 comment ready on Act1/Ch1/Sc1");
    assert_eq!((tale.tick().outcome(), tale.files()), ("idle".to_owned(), before));
    tale.run(&["status"]).ok().says("run `mob session`");

    tale.answer("session", &["accept", "accept"]).ok().says("Say tolled");
    assert_eq!(model.asked().len(), 3, "the session paid for nothing");
    tale.answer("session", &["commit"]).ok();
    tale.tick().ok().says("has not changed since its review");
    tale.put(SCENE, format!("{PROSE}\nFog came.\n"));
    assert_eq!(tale.tick().outcome(), "worked");
}

#[test]
fn a_broken_story_is_named_and_the_others_go_on() {
    let tale = Tale::at_scene();
    tale.run(&["new", "other"]).ok();
    tale.write(format!("other/{STATE}"), "position: [\n");
    assert_eq!(tale.settle(), 1);
    tale.run(&["status", "--check"]).exits(1).says("other/.pipeline-state.yaml, line");
}
