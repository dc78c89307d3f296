//! The owner's hand: a text to start from, edited briefs, a choice, and a run of a set length.

use serde_json::json;
use substrate::testing::{Sandbox, ScriptedModel};

use crate::{
    folder::{CRITERIA, Folder, INPUT},
    ticks::{numbered, prompts, scored, scripted},
};

#[test]
fn a_loop_starts_from_its_owners_text_and_revises_their_choice() {
    let calls = std::sync::atomic::AtomicUsize::new(0);
    let model = ScriptedModel::start(move |asked| match asked.role.as_str() {
        "creator" => numbered(calls.fetch_add(1, std::sync::atomic::Ordering::SeqCst)),
        _ => scored(
            ["Ours", "FERRY-0", "FERRY-1"]
                .map(|t| asked.prompt.contains(t))
                .iter()
                .position(|is| *is)
                .map_or(10, |at| [40, 80, 60][at]),
        ),
    });
    let sandbox = Sandbox::new(crate::BINARY);
    sandbox.config(model.config());
    sandbox.write("ours.txt", "\u{feff}Ours\r\n");
    sandbox.write("blank.txt", "\n");
    let refused = sandbox.transcript(&[&["new", "ferry", "--yes", "--from", "blank.txt"]]);
    assert!(!sandbox.path("ferry").exists());
    sandbox.run(&["new", "ferry", "--yes", "--from", "ours.txt"]).ok();
    sandbox.write("ferry/input.md", INPUT);
    sandbox.write("ferry/criteria.md", CRITERIA);
    let chosen = &substrate::files::digest("FERRY-1\n")[..6];
    let steered = sandbox.transcript(&[
        &["--project", "ferry", "run", "--rounds", "2"],
        &["--project", "ferry", "pick", "cand-"],
        &["--project", "ferry", "pick", "tern"],
        &["--project", "ferry", "pick", chosen],
        &["--project", "ferry", "run", "--rounds", "2"],
        &["--project", "ferry", "pick", "--none"],
    ]);
    insta::assert_snapshot!(format!("{refused}\n{steered}"));
    let shown: Vec<_> = prompts(&model, "creator")
        .iter()
        .inspect(|prompt| {
            assert!(!prompt.contains("CRITERIA-ONLY") && !prompt.contains("RATIONALE"))
        })
        .map(|prompt| ["Ours", "FERRY-0", "FERRY-1"].into_iter().find(|t| prompt.contains(t)))
        .collect();
    assert_eq!(shown, ["Ours", "FERRY-0", "FERRY-1", "FERRY-1"].map(Some));
}

#[test]
fn after_an_edit_the_leaders_and_the_choice_are_scored_again_first() {
    let marks = [50, 90, 70, 80, 20, 30, 35, 85, 40, 10];
    let (it, model) = scripted("", numbered, move |call| scored(marks[call]));
    it.call(&["run", "--rounds", "5"]).ok();
    let id = |at: usize| it.payload()["candidates"][at]["candidate_id"].take();
    it.call(&["pick", id(4).as_str().unwrap()]).ok();
    it.put("criteria.md", format!("{CRITERIA}Bird names score higher.\n"));
    (0..5).for_each(|_| drop(it.tick().ok()));

    let judged = prompts(&model, "evaluator").split_off(5);
    let texts = judged.iter().map(|prompt| &prompt[prompt.find("FERRY-").unwrap()..][..7]);
    assert_eq!(Vec::from_iter(texts), ["FERRY-4", "FERRY-1", "FERRY-3", "FERRY-2", "FERRY-5"]);
    let (state, page) = (it.shown(), it.payload());
    assert_eq!(
        (&state["winner_id"], &state["picked_id"], &state["rounds"]),
        (&id(3), &id(4), &json!(1))
    );
    let criteria = [0, 1].map(|version| page["briefs"][version]["criteria"].clone());
    assert_eq!(criteria, [CRITERIA.to_owned(), it.get("criteria.md")]);
}

#[test]
fn an_agent_who_plays_by_hand_finds_the_leaders_pending() {
    let it = Folder::new("");
    let leader = it.enter("Curlew", 70);
    it.put("criteria.md", "Long names score higher.");
    assert_eq!(it.call(&["prepare-evaluator"]).ok().json()["candidate_id"], leader);
    it.call(&["prepare-creator"]).ok();
    assert_eq!(it.counts(), [1, 0, 0, 1]);
}

#[test]
fn a_final_line_end_is_no_edit() {
    let it = Folder::new("");
    it.enter("Curlew", 70);
    let before = it.shown();
    it.put("input.md", INPUT.trim_end());
    it.put("criteria.md", format!("{CRITERIA}\r\n"));
    assert_eq!((it.shown(), it.events("edited").len()), (before, 0));
}

#[test]
fn a_run_through_files_ends_after_its_rounds_however_often_it_is_typed() {
    let it = Folder::new("");
    it.config("model = 'files'");
    let verdict =
        r#"{"rationale": "Apt.", "raw_scores": {}, "final_score": 7, "verdict": "accept"}"#;
    for reply in ["Curlew", verdict, "Dunlin", verdict] {
        (0..2).for_each(|_| drop(it.call(&["run", "--rounds", "2"]).exits(75)));
        let names = it.list("../home/state/loop/calls");
        let waiting = names.iter().find_map(|name| name.strip_suffix(".request.md")).unwrap();
        it.write(it.state(format!("calls/{waiting}.reply.md")), reply);
    }
    assert_eq!(it.call(&["run", "--rounds", "2"]).ok().json()["rounds_played"], 2);
    assert_eq!(it.counts(), [0, 2, 0, 0]);
}

#[test]
fn empty_replies_do_not_use_up_the_plateau() {
    let creator = |call| if (1..6).contains(&call) { "".into() } else { numbered(call) };
    let (it, _model) = scripted("plateau = 2", creator, |_| scored(50));
    for _ in 0..12 {
        it.tick();
        it.advance(std::time::Duration::from_secs(60 * 60));
    }
    assert_eq!((it.counts(), &it.shown()["rounds_since_promotion"]), ([0, 3, 0, 0], &json!(2)));
}
