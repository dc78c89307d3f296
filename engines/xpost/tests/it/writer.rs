//! Posts written by a model: what rejects them, and what uses an attempt.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use substrate::testing::{Response, ScriptedModel};

use crate::site::{Site, paper, quotables};

const FAITHFUL: &str = "Storm surges at Newlyn are on the rise.";

fn draft(hook: &str) -> Value {
    let findings =
        json!([{ "id": 3, "lead_in": "" }, { "id": 1, "lead_in": "The record is long." }]);
    json!({ "hook": hook, "findings": findings, "close": "The gauge has run without a break." })
}

fn review(first: &str) -> Value {
    let claim = |id: usize, verdict: &str| json!({ "id": id, "reason": "one gauge is no trend", "verdict": verdict });
    json!({ "claims": [claim(1, first), claim(2, "ok"), claim(3, "ok")] })
}

/// A writer and a reviewer whose post passes.
pub fn careful() -> ScriptedModel {
    ScriptedModel::start(|asked| {
        if asked.role == "reviewer" { review("ok") } else { draft(FAITHFUL) }.into()
    })
}

/// A site with one paper, and a model whose replies the test sets. Null is an outage.
struct Desk {
    site: Site,
    model: ScriptedModel,
    replies: Arc<Mutex<[Value; 2]>>,
}

impl Desk {
    fn new(writer: Value, reviewer: Value) -> Self {
        let replies = Arc::new(Mutex::new([writer, reviewer]));
        let shared = Arc::clone(&replies);
        let model = ScriptedModel::start(move |asked| {
            match &shared.lock().unwrap()[usize::from(asked.role == "reviewer")] {
                Value::Null => Response::text(503, "down").into(),
                reply => reply.clone().into(),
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
    let Desk { site, model, .. } = Desk::new(draft(FAITHFUL), review("ok"));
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
        let Desk { site, model, .. } = Desk::new(reply, review("ok"));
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
    let desk = Desk::new(draft(FAITHFUL), review("drift"));
    let (site, model) = (&desk.site, &desk.model);
    site.tick().exits(1).says("drifts from the paper: one gauge is no trend");
    assert_eq!((site.settle(), model.count("writer")), (0, 3));
    site.attempt("status --check").exits(1).says("xpost retry gauge-1");

    desk.answer(draft(FAITHFUL), json!({ "claims": [] }));
    site.xpost("retry gauge-1");
    site.tick().exits(1).says("unchecked");
    assert_eq!(model.count("writer"), 6);

    site.repo.commit_paper("gauge-1", paper(1) + "\nA change that leaves the prompt as it was.\n");
    site.tick().exits(1);
    assert_eq!(model.count("writer"), 9);

    desk.answer(draft(FAITHFUL), review("ok"));
    site.rename("gauge-1", "renamed");
    site.settle();
    assert!(site.queue().is_empty());
    site.repo.commit_paper("renamed", paper(1) + "\nA note that the writer never sees.\n");
    site.settle();
    assert_eq!(site.parts("renamed")[0], FAITHFUL);
}

#[test]
fn an_outage_uses_no_attempt() {
    let desk = Desk::new(Value::Null, Value::Null);
    for writer in [Value::Null, draft(FAITHFUL)] {
        desk.answer(writer, Value::Null);
        for _ in 0..4 {
            desk.site.tick().exits(75);
        }
    }
    desk.answer(Value::Null, review("ok"));
    desk.site.tick().ok();
    assert_eq!((desk.site.queue().len(), desk.site.events("rejected").len()), (1, 0));
}

#[test]
fn with_files_a_paper_keeps_its_turn_and_each_rejection_is_logged_once() {
    let site = Site::new(1, "model = 'files'");
    site.tick().exits(75);
    site.repo.commit_paper("newer", paper(2));
    for reply in [draft("Surges rose 44%."), draft(FAITHFUL), review("ok")] {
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
