//! The shared contract test, and what is particular to this engine's tick.

use substrate::testing::{Asked, Scenario, ScriptedModel};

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
