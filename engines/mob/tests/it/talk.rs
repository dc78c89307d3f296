//! `ask`, `back` and `?`, and what the editors are given.

use serde_json::json;
use substrate::testing::{Asked, Say};

use crate::support::*;

fn editor(asked: &Asked) -> Option<Say> {
    let cited = |quote| json!([{"source": format!("{SCENE}#L5"), "quote": quote}]);
    Some(match () {
        _ if asked.prompt.contains("Do not answer it") => {
            json!({"editor": "character_specialist", "searches": ["boat"], "chapters": []}).into()
        }
        _ if asked.prompt.contains("a whale?") => {
            json!({"answer": "Yes.", "citations": cited("a whale")}).into()
        }
        _ if asked.prompt.contains("The author asks") => {
            json!({"answer": "A boat.", "citations": cited("owed Brann a boat")}).into()
        }
        _ if asked.role == "prose_crafter" => comment("rang twice", "tolled"),
        _ => return None,
    })
}

#[test]
fn a_question_goes_to_its_editor_and_the_answer_is_checked() {
    let tale = Tale::at_scene();
    let without = tale.shown(&["ask|What does she owe Brann?"]);
    let _model = tale.editors(editor);
    let with = tale.shown(&["ask|What does she owe Brann?", "ask|--agent|plot|Is there a whale?"]);
    insta::assert_snapshot!(without + "\n" + &with);
}

#[test]
fn the_author_asks_for_help_puts_a_question_and_takes_a_ruling_back() {
    let tale = Tale::at_scene();
    let _model = tale.editors(editor);
    let answers = ["acc", "?", "back", "ask What does she owe?", "a", "b", "reject", "y"];
    let run = tale.answer("session --agents prose,character", &answers).ok();
    insta::assert_snapshot!(run.stdout);
    assert_eq!(tale.get(SCENE), PROSE);
    assert_eq!(tale.trace()["phases"]["comments"].as_array().unwrap().len(), 1);
}

#[test]
fn a_chapter_review_reads_the_prose_and_a_scene_gets_all_before_it() {
    let tale = Tale::at_scene();
    let filler = "Rain fell on the roofs all through that long grey week.\n\n".repeat(60);
    tale.put(SCENE, format!("{PROSE}\n{filler}A heron stood still.\n\n{filler}"));
    tale.put("canon/acts/act-1/ch2/sc1-draft.md", "Night came. Nobody slept.\n");
    tale.set("agents:", "agents:\n  lead_editor: {active: false}");
    let model = tale.editors(|_| None);
    tale.answer("session Act1/Ch2/Sc1 --agents prose", &["accept"]).ok();
    tale.answer("session Act1/Ch1 --agents plot", &["accept"])
        .ok()
        .says("1. Odile rowed out at dawn.");
    assert!(model.asked().iter().all(|one| one.prompt.contains("A heron stood still.")));
    tale.answer("session Act1/Ch9 --agents plot", &["accept"]).ok();
    assert_eq!(model.asked().len(), 2, "an empty template is sent to nobody");
}

#[test]
fn the_trace_names_an_editor_that_gave_no_usable_reply_and_no_cost_is_null() {
    let tale = Tale::at_scene();
    let _model =
        tale.editors(|asked| (asked.role == "prose_crafter").then(|| "I could not say.".into()));
    tale.answer("session", &["accept", "commit"]).ok();
    let trace = tale.trace();
    assert_eq!(trace["phases"]["unchecked"][0]["agent"], "prose_crafter");
    assert!(
        trace["cost"]["by_agent"]
            .as_object()
            .unwrap()
            .values()
            .all(|cost| cost.is_number() || cost.is_object())
    );
    tale.mob("trace").says("the Prose Crafter gave no usable reply");
    tale.mob("trace --format html").says("the Prose Crafter gave no usable reply");
    tale.mob("contents").says("an editor gave no reply");
}
