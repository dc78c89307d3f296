//! Posts written by a model: what rejects them, and what uses an attempt.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use substrate::testing::{Asked, Response, Say, ScriptedModel};

use crate::site::{Site, paper, quotables};

const FAITHFUL: &str = "Storm surges at Newlyn are on the rise.";

/// A reviewer who approves everything.
const CARELESS: &str = "careless";

fn draft(hook: &str) -> Value {
    let findings =
        json!([{ "id": 3, "lead_in": "" }, { "id": 1, "lead_in": "The record is long." }]);
    json!({ "hook": hook, "findings": findings, "close": "The gauge has run without a break." })
}

/// A string is the verdict on the hook of a reviewer who reads, and so finds the control false.
fn reply(asked: &Asked, reply: &Value) -> Say {
    let Some(on_hook) = reply.as_str() else { return reply.clone().into() };
    let (before, claims) = asked.prompt.split_once("The claims to judge").unwrap();
    let ruling = |(id, claim): (&str, &str)| {
        let verdict = match claim {
            FAITHFUL => on_hook,
            _ if before.contains(claim) || on_hook == CARELESS => "ok",
            _ => "invent",
        };
        let verdict = verdict.replace(CARELESS, "ok");
        Some(
            json!({ "id": id.parse::<u8>().ok()?, "reason": "one gauge is no trend", "verdict": verdict }),
        )
    };
    let rulings = claims.lines().filter_map(|line| ruling(line.split_once(". ")?));
    json!({ "claims": rulings.collect::<Value>() }).into()
}

/// A writer and a reviewer whose post passes.
pub fn careful() -> ScriptedModel {
    ScriptedModel::start(|asked| {
        reply(asked, &if asked.role == "reviewer" { json!("ok") } else { draft(FAITHFUL) })
    })
}

/// A site with one paper, and a model whose replies the test sets. Null is an outage.
struct Drafting {
    site: Site,
    model: ScriptedModel,
    replies: Arc<Mutex<[Value; 2]>>,
}

impl Drafting {
    fn new(writer: Value, reviewer: Value) -> Self {
        let replies = Arc::new(Mutex::new([writer, reviewer]));
        let shared = Arc::clone(&replies);
        let model = ScriptedModel::start(move |asked| {
            match &shared.lock().unwrap()[usize::from(asked.role == "reviewer")] {
                Value::Null => Response::text(503, "down").into(),
                set => reply(asked, set),
            }
        });
        Self { site: Site::new(1, &model.config()), model, replies }
    }

    fn answer(&self, writer: Value, reviewer: Value) {
        *self.replies.lock().unwrap() = [writer, reviewer];
    }
}

#[test]
fn code_inserts_the_chosen_quotables_and_a_preview_is_not_paid_for_twice() {
    let Drafting { site, model, .. } = Drafting::new(draft(FAITHFUL), json!("ok"));
    site.xpost("preview gauge-1").says(FAITHFUL);
    site.tick().ok().says("written by");
    let [first, _, third] = quotables(1);
    let close = "The gauge has run without a break.\n\nFull paper: Tides at gauge 1\nhttps://example.org/papers/gauge-1";
    assert_eq!(
        site.parts("gauge-1"),
        [FAITHFUL, &third, &format!("The record is long.\n\n{first}\n\nSource: NOAA"), close]
    );
    assert_eq!((model.count("writer"), model.count("reviewer")), (1, 1));
}

#[test]
fn each_fault_rejects_the_post_and_the_third_makes_the_paper_unpostable() {
    let mut unknown = draft(FAITHFUL);
    unknown["findings"][0]["id"] = json!(9);
    for (reply, reason) in [
        (draft("Storm surges at Newlyn rose 44% between 1990 and 2020."), "44%"),
        (draft("Storm surges at Penzance are on the rise."), "Penzance"),
        (draft("Radar and float readings differ by 12 mm in rough water."), "hedge"),
        (draft("Storm surges are on the rise. RT if you agree."), "engagement bait"),
        (draft("Storm surges are on the rise, says example.com."), "a link"),
        (draft(&"The tide rises. ".repeat(20)), "the limit is 280"),
        (unknown, "Quotable 9"),
        (json!({ "post": "tides" }), "hook"),
    ] {
        let Drafting { site, model, .. } = Drafting::new(reply, json!("ok"));
        site.tick().exits(1).says("unpostable").says(reason);
        assert_eq!(
            (model.count("writer"), model.count("reviewer"), site.events("rejected").len()),
            (3, 0, 3),
            "{reason}"
        );
        let prompts = model.asked();
        assert!(
            prompts[1].prompt.split("was rejected").nth(1).unwrap().contains(reason),
            "{reason} feeds the next attempt"
        );
    }
}

#[test]
fn an_unpostable_paper_waits_for_retry_or_a_change() {
    let drafting = Drafting::new(draft(FAITHFUL), json!("drift"));
    let (site, model) = (&drafting.site, &drafting.model);
    site.tick().exits(1).says("drifts from the paper: one gauge is no trend");
    assert_eq!((site.settle(), model.count("writer")), (0, 3));
    site.attempt("status --check").exits(1).says("xpost retry gauge-1");

    drafting.answer(draft(FAITHFUL), json!({ "claims": [] }));
    site.xpost("retry gauge-1");
    site.tick().exits(1).says("unchecked");
    assert_eq!(model.count("writer"), 6);

    site.repo.commit_paper("gauge-1", paper(1) + "\nA change that leaves the prompt as it was.\n");
    site.tick().exits(1);
    assert_eq!(model.count("writer"), 9);

    drafting.answer(draft(FAITHFUL), json!("ok"));
    site.rename("gauge-1", "renamed");
    site.settle();
    assert!(site.queue().is_empty());
    site.repo.commit_paper("renamed", paper(1) + "\nA note that the writer never sees.\n");
    site.settle();
    assert_eq!(site.parts("renamed")[0], FAITHFUL);
}

#[test]
fn an_outage_uses_no_attempt() {
    let drafting = Drafting::new(Value::Null, Value::Null);
    for writer in [Value::Null, draft(FAITHFUL)] {
        drafting.answer(writer, Value::Null);
        for _ in 0..4 {
            drafting.site.tick().exits(75);
        }
    }
    drafting.answer(Value::Null, json!("ok"));
    drafting.site.tick().ok();
    assert_eq!((drafting.site.queue().len(), drafting.site.events("rejected").len()), (1, 0));
}

#[test]
fn with_files_a_paper_keeps_its_turn_and_each_rejection_is_logged_once() {
    let site = Site::new(1, "model = 'files'\njudge_controls = false");
    site.tick().exits(75);
    site.repo.commit_paper("newer", paper(2));
    let passed = [1, 2, 3].map(|id| json!({ "id": id, "reason": "It says so.", "verdict": "ok" }));
    for reply in [draft("Surges rose 44%."), draft(FAITHFUL), json!({ "claims": passed })] {
        site.tick().exits(75).says("gauge-1");
        let files = std::fs::read_dir(site.state("calls"))
            .unwrap()
            .map(|file| file.unwrap().path().display().to_string());
        let mut replies = files
            .filter(|path| path.ends_with(".request.md"))
            .map(|path| path.replace(".request.md", ".reply.md"));
        site.write(replies.find(|path| !site.path(path).exists()).unwrap(), reply.to_string());
    }
    site.tick().ok();
    assert_eq!((site.parts("gauge-1")[0].as_str(), site.events("rejected").len()), (FAITHFUL, 1));
}

#[test]
fn a_reviewer_that_approves_everything_passes_no_post_unless_its_owner_says_so() {
    let Drafting { site, model, .. } = Drafting::new(draft(FAITHFUL), json!(CARELESS));
    site.tick().exits(1).says("the reviewer cannot be trusted");
    assert_eq!((site.settle(), site.queue().len(), model.count("reviewer")), (0, 0, 2));
    site.xpost("add gauge-1 --force");
    assert_eq!((site.parts("gauge-1")[0].as_str(), site.events("forced").len()), (FAITHFUL, 1));

    site.repo.commit_paper("gauge-2", paper(2));
    site.xpost("tick --set judge_controls=false").says("scheduled");
}

#[test]
fn a_reviewer_that_passes_one_control_is_asked_once_more() {
    let calls = Mutex::new([json!(CARELESS), json!("drift")].into_iter());
    let model = ScriptedModel::start(move |asked| match asked.role.as_str() {
        "reviewer" => reply(asked, &calls.lock().unwrap().next().unwrap_or(json!("ok"))),
        _ => draft(FAITHFUL).into(),
    });
    let site = Site::new(1, &model.config());
    site.tick().ok();
    assert_eq!((model.count("reviewer"), site.events("rejected").len()), (3, 1));
}

#[test]
fn a_model_that_refuses_the_paper_is_not_asked_again() {
    let choice = json!({ "message": { "refusal": "I cannot help." }, "finish_reason": "stop" });
    let refusal = Response::json(200, json!({ "choices": [choice] }));
    let model = ScriptedModel::start(move |_| refusal.clone().into());
    let site = Site::new(1, &model.config());
    site.tick().exits(1).says("unpostable").says("another model");
    assert_eq!((site.settle(), model.count("writer")), (0, 1));
}
