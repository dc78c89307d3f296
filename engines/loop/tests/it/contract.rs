//! The tick contract, over one round.

use serde_json::json;
use substrate::testing::{Asked, Run, Sandbox, Scenario, ScriptedModel};

use crate::folder::Folder;

substrate::contract_tests!(one_round("max_rounds = 1\n"));

fn one_round(rules: &'static str) -> Scenario {
    Scenario::new(crate::BINARY, move |sandbox| {
        let model = ScriptedModel::start(|asked: &Asked| {
            match asked.role.as_str() {
            "creator" => "The Curlew".into(),
            _ => json!({ "raw_scores": {}, "final_score": 70, "verdict": "accept", "rationale": "Apt." })
                .into(),
        }
        });
        sandbox.config(model.config());
        crate::folder::arrange(sandbox, "ferry", rules);
        model
    })
}

#[test]
#[ignore = "release-check"]
fn sweep_a_round_with_three_samples() {
    one_round("max_rounds = 1\nsamples = 3\n").sweep();
}

#[test]
#[ignore = "release-check"]
fn sweep_the_commands_of_a_loop_played_by_hand() {
    let played = || {
        Scenario::new(crate::BINARY, |sandbox: &Sandbox| {
            let it = Folder::within(sandbox.sibling(crate::BINARY), "ferry", "");
            it.enter("The Gull", 40);
            it.put("criteria.md", "Birds score higher.\n");
            let pending = it.submit("The Curlew");
            it.write("evaluation.json", it.evaluation(&pending, 70).to_string());
            it.write("draft.md", "The Tern");
        })
    };
    for (line, event) in [
        ("--project ferry submit-candidate --candidate draft.md", "submitted"),
        ("--project ferry prepare-evaluator", "prepared"),
        ("--project ferry record-evaluation --evaluation evaluation.json", "promoted"),
        ("--project ferry requeue --best 1", "requeued"),
    ] {
        played().command(line, "", event).sweep();
    }
}

#[test]
#[ignore = "release-check"]
fn sweep_the_making_of_a_loop() {
    const NEW: [&str; 3] = ["new", "tug", "--yes"];
    for fault in ["kill", "full"] {
        for point in 1.. {
            let sandbox = Sandbox::new(crate::BINARY);
            if sandbox.run_failing(&NEW, fault, point).is_none() {
                assert!(point > 20);
                break;
            }
            sandbox.settle();
            if sandbox.events("created").is_empty() {
                sandbox.run(&NEW).ok();
            }
            let mut wrapper = sandbox.sealed(sandbox.path("tug/bin/tug_loop"));
            wrapper.arg("render-overview");
            Run::of(wrapper, "").ok();
            let counts = ["created", "registered"].map(|event| sandbox.events(event).len());
            assert_eq!(counts, [1, 1], "{fault} at write {point}");
        }
    }
}
