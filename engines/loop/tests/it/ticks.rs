//! Heartbeats, with a scripted model in both roles.

use std::{
    collections::BTreeSet,
    fs,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::Duration,
};

use serde_json::json;
use substrate::testing::{Asked, Response, Say, ScriptedModel};

use crate::folder::Folder;

pub fn scored(score: i32) -> Say {
    json!({ "raw_scores": {}, "final_score": score, "verdict": "accept", "rationale": "RATIONALE" })
        .into()
}

/// A loop whose roles answer by the number of their call, from 0.
pub fn scripted(
    rules: &str,
    creator: impl Fn(usize) -> Say + Send + Sync + 'static,
    evaluator: impl Fn(usize) -> Say + Send + Sync + 'static,
) -> (Folder, ScriptedModel) {
    let calls = [AtomicUsize::new(0), AtomicUsize::new(0)];
    let model = ScriptedModel::start(move |asked: &Asked| match asked.role.as_str() {
        "creator" => creator(calls[0].fetch_add(1, SeqCst)),
        _ => evaluator(calls[1].fetch_add(1, SeqCst)),
    });
    let it = Folder::new(rules);
    it.config(model.config());
    (it, model)
}

pub fn numbered(call: usize) -> Say {
    format!("FERRY-{call}").into()
}

pub fn prompts(model: &ScriptedModel, role: &str) -> Vec<String> {
    model.asked().into_iter().filter(|asked| asked.role == role).map(|asked| asked.prompt).collect()
}

#[test]
fn each_role_is_sent_only_its_own_side() {
    let rules = "scale = [0, 9000]\ntarget_score = 8765";
    let (it, model) = scripted(rules, numbered, |call| scored(7_310 - call as i32));
    it.call(&["run", "--rounds", "3"]).ok();
    it.put("loop.toml", format!("{rules}\nallow_mutation = true"));
    it.call(&["run"]).ok();

    let state = it.shown();
    let creator = prompts(&model, "creator");
    assert_eq!(creator.iter().collect::<BTreeSet<_>>().len(), 4);
    for (round, prompt) in creator.iter().enumerate() {
        assert!(prompt.contains("INPUT-ONLY"));
        for secret in ["CRITERIA-ONLY", "RATIONALE", "731", "8765", "FERRY-1", "FERRY-2"] {
            assert!(!prompt.contains(secret), "{secret} in {prompt}");
        }
        assert_eq!(prompt.contains("FERRY-0"), round == 3, "the winner is shown only if allowed");
    }
    for (round, prompt) in prompts(&model, "evaluator").iter().enumerate() {
        assert!(prompt.contains("CRITERIA-ONLY") && prompt.contains(&format!("FERRY-{round}")));
        assert_eq!(prompt.matches("FERRY-").count(), 1);
        for secret in
            ["INPUT-ONLY", "RATIONALE", "731", "8765", state["winner_id"].as_str().unwrap()]
        {
            assert!(!prompt.contains(secret), "{secret} in {prompt}");
        }
    }
}

#[test]
fn each_stop_rule_stops() {
    for (rule, rounds, reason) in [
        ("max_rounds = 2", 2, "the limit of 2 rounds"),
        ("target_score = 70", 3, "the target score of 70"),
        ("plateau = 2", 5, "no promotion in 2 rounds"),
    ] {
        let (it, model) = scripted(rule, numbered, move |call| {
            scored([50, 40, 70, 70, 10].into_iter().take(rounds).nth(call).unwrap_or(0))
        });
        assert_eq!(it.settle(), rounds);
        it.tick().says(reason);
        assert_eq!(it.call(&["run", "--rounds", "9"]).ok().json()["rounds_played"], 0);
        assert_eq!((model.count("creator"), model.count("evaluator")), (rounds, rounds));
        assert_eq!(it.events("stop rule").len(), 1);
        it.run(&["status", "--check"]).ok().says(reason);

        it.put("input.md", "Name a tug.");
        it.call(&["run"]).ok();
        assert_eq!(it.shown()["rounds"], 1);
    }
}

#[test]
fn invalid_repeated_and_cut_off_replies_are_rounds_and_an_outage_is_not() {
    let creator = |call| match call {
        0 | 1 => "Curlew".into(),
        2 => Response::text(503, "down").into(),
        3 => "Far too many words".into(),
        _ => Say::CutOff("Dun".to_owned()),
    };
    let (it, model) = scripted("max_words = 2\nplateau = 10", creator, |_| scored(50));
    it.tick().ok();
    it.tick().ok().says("repeated");
    it.tick().exits(75);
    it.tick().ok().says("invalid");
    assert_eq!(it.settle(), 8);
    assert_eq!((it.counts(), &it.shown()["rounds"]), ([0, 1, 1, 0], &json!(11)));
    assert_eq!((model.count("creator"), model.count("evaluator")), (12, 1));
    it.run(&["status", "--check"]).exits(1).says("brought no score");
}

#[test]
fn three_failed_evaluations_set_a_candidate_aside() {
    let (it, model) = scripted("max_rounds = 1", numbered, |call| match call {
        0 => "It is lovely.".into(),
        1 => Response::text(503, "down").into(),
        2 | 3 => scored(140),
        _ => scored(80),
    });
    it.tick().ok().says("attempt 1 of 3");
    it.tick().exits(75);
    it.tick().ok().says("attempt 2 of 3");
    it.tick().ok().says("set aside");
    assert_eq!((it.settle(), it.counts()), (0, [0, 0, 1, 0]));
    assert!(prompts(&model, "evaluator")[3].contains("140"), "it is told what was wrong");

    let id = it.payload()["candidates"][0]["candidate_id"].as_str().unwrap().to_owned();
    it.run(&["status"]).ok().says(&format!("requeue {id}"));
    it.call(&["requeue", &id]).ok();
    assert_eq!((it.settle(), &it.shown()["winner_id"]), (1, &json!(id)));
    assert!(!it.run(&["status"]).stdout.contains("requeue"));
}

#[test]
fn three_weighted_samples_give_their_median() {
    let rules = "samples = 3\ndimensions = { sound = 3, sense = 1 }";
    let (it, model) = scripted(rules, numbered, |call| {
        let (sound, sense) = [(100, 100), (10, 10), (60, 21)][call];
        let raw = json!({ "sound": sound, "sense": sense });
        json!({ "raw_scores": raw, "final_score": 100, "verdict": "accept", "rationale": "So." })
            .into()
    });
    it.tick().ok();
    let row = it.payload()["candidates"][0].take();
    assert_eq!((model.count("evaluator"), &row["score"]), (3, &json!(50.25)));
    assert_eq!(row["dimension_scores"], json!({ "sound": 60, "sense": 21 }));
}

#[test]
fn each_role_keeps_its_own_cadence() {
    let rules = "creator_every_minutes = 30\nevaluator_every_minutes = 60";
    let (it, model) = scripted(rules, numbered, |_| scored(50));
    let mut calls = Vec::new();
    for _ in 0..6 {
        it.tick().ok();
        calls.push((model.count("creator"), model.count("evaluator")));
        // A timer that is a little early.
        it.advance(Duration::from_secs(15 * 60 - 5));
    }
    assert_eq!(calls, [(1, 1), (1, 1), (2, 1), (2, 1), (2, 2), (3, 2)]);
}

#[test]
fn loops_take_turns_and_a_broken_one_holds_up_no_other() {
    let (it, _model) = scripted("", numbered, |_| scored(50));
    let tug = it.beside("tug", "");
    let served =
        |ticks| (0..ticks).map(|_| it.tick().ok().json()["subject"].take()).collect::<Vec<_>>();
    assert_eq!(served(3), ["ferry", "tug", "ferry"]);

    tug.put("loop.toml", "plateau = soon");
    it.tick().ok().says("skipped a loop");
    tug.put("loop.toml", "");
    it.run(&["remove", "ferry"]).ok();
    it.submit("By hand");
    assert_eq!(served(2), ["tug", "tug"]);
    it.run(&["add", "ferry"]).ok();
    assert_eq!(served(1), ["ferry"]);

    fs::remove_dir_all(it.path("tug")).unwrap();
    it.run(&["status", "--check"]).exits(1).says("loop remove");
    it.run(&["remove", "tug"]).ok();
    it.run(&["status", "--check"]).ok();
}

#[test]
fn an_edit_during_a_call_makes_its_result_stale() {
    let it = Folder::new("");
    let creator = it.script(
        "creator",
        &format!("echo Changed > '{}'; echo Curlew", it.path("ferry/input.md").display()),
    );
    it.config(format!("roles.creator.model = \"command:'{}'\"", creator.display()));
    it.tick().ok().says("is stale");
    assert_eq!(it.counts(), [0, 0, 0, 1]);
    it.tick().ok();
    it.tick().ok().says("the evaluator has no model");
    assert_eq!(it.counts(), [1, 0, 0, 1]);
}

#[test]
fn a_round_goes_through_files_one_request_at_a_time() {
    let it = Folder::new("max_rounds = 1");
    it.config("model = 'files'");
    for reply in [
        "Curlew",
        r#"{"rationale": "Apt.", "raw_scores": {}, "final_score": 7, "verdict": "accept"}"#,
    ] {
        it.tick().exits(75);
        it.tick().exits(75);
        let names = it.list("../home/state/loop/calls");
        let waiting: Vec<_> =
            names.iter().filter_map(|name| name.strip_suffix(".request.md")).collect();
        assert_eq!(waiting.len(), 1);
        it.write(it.state(format!("calls/{}.reply.md", waiting[0])), reply);
    }
    assert_eq!((it.settle(), &it.shown()["winner_score"]), (1, &json!(7)));
}
