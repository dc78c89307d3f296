//! Receipts: nothing is paid for twice, `retry` asks afresh, and old ones go.

use std::sync::Barrier;
use std::time::Duration;

use serde_json::{Value, json};
use substrate::testing::ScriptedModel;

use super::{agreeable, asker, assert_result, calls, spent};

const DAY: Duration = Duration::from_secs(86_400);

#[test]
fn a_kill_or_a_full_disk_after_a_receipt_never_repeats_that_call() {
    for fault in ["kill", "full"] {
        let mut with_receipt = 0;
        for point in 1.. {
            let model = agreeable();
            let sandbox = asker(&format!("{}sum_up = true", model.config()));
            let Some(_) = sandbox.run_failing(&["tick"], fault, point) else { break };
            let (made, stored) = (model.asked().len(), calls(&sandbox, ".json").len());
            sandbox.settle();
            let again = model.asked().len() - made;
            assert!(made <= stored + 1 && again <= 2 - stored, "{fault}:{point}");
            assert_eq!([sandbox.events("called").len(), sandbox.events("rated").len()], [2, 1]);
            assert!(spent(&sandbox) >= 120 * (made + again) as u64, "{fault}:{point}");
            with_receipt += stored.min(1);
        }
        assert!(with_receipt > 10, "the sweep reached the writes after the first receipt");
    }
}

#[test]
fn a_call_after_a_receipt_that_a_full_disk_holds_up_leaves_the_ledger_whole() {
    let mut held_up = 0;
    for point in 1.. {
        let model = agreeable();
        let sandbox = asker(&format!("{}warm_up = true", model.config()));
        let Some(_) = sandbox.run_failing(&["tick"], "full", point) else { break };
        held_up += usize::from(sandbox.state("change.json").exists());
        sandbox.settle();
        assert_eq!(sandbox.events("rated").len(), 1, "write {point}");
        assert!(spent(&sandbox) >= 120 * model.asked().len() as u64, "write {point}");
    }
    assert!(held_up > 2, "the sweep reached changes that were decided");
}

#[test]
fn a_stored_reply_is_reused_until_retry() {
    let model = agreeable();
    let sandbox = asker(&model.config());
    for (command, expected) in [("add", 1), ("add", 1), ("retry", 2), ("add", 2), ("retry", 3)] {
        sandbox.run(&[command, "tea"]).ok();
        assert_result(sandbox.tick(), "[7]");
        assert_eq!(model.count("judge"), expected);
    }
    assert_eq!(sandbox.events("rated")[4].detail, "[7] for 360 tokens");
    let receipt: Value = serde_json::from_str(&sandbox.read(&calls(&sandbox, ".json")[0])).unwrap();
    assert_eq!([&receipt["model"], &receipt["reply"]], ["openai:scripted", r#"{"score":7}"#]);
    assert_eq!(receipt["usage"], json!({"input_tokens": 100, "output_tokens": 20, "usd": null}));
    assert!(
        receipt["prompt"].as_str().unwrap().contains("taste") && receipt["duration_ms"].is_u64()
    );
}

#[test]
fn independent_calls_run_side_by_side_and_keep_their_order() {
    // No reply comes until three requests are open at once.
    let three = Barrier::new(3);
    let model = ScriptedModel::start(move |asked| {
        three.wait();
        let score = (1..=9).find(|n| asked.prompt.contains(&format!("aspect {n}")));
        json!({"score": score}).into()
    });
    let aspects = [9, 1, 2, 9, 3, 4, 6].map(|n| format!("aspect {n}"));
    let sandbox = asker(&format!("{}aspects = {aspects:?}", model.config()));
    let run = sandbox.run(&["tick", "--json", "--set", "parallel_calls=3"]);
    assert_result(run, "[9, 1, 2, 9, 3, 4, 6]");
    assert_eq!((model.count("judge"), model.server().most_at_once()), (6, 3));
}

#[test]
fn no_call_starts_after_the_deadline_and_every_tick_makes_one() {
    let model = agreeable();
    let config = model.config().replace("parallel_calls=8", "parallel_calls=1");
    let sandbox = asker(&format!("{config}tick_minutes = 0\naspects = ['a', 'b', 'c']"));
    let ticks = sandbox.settle();
    assert!((2..=3).contains(&ticks), "{ticks}");
    assert_eq!((model.count("judge"), sandbox.events("rated").len()), (3, 1));
}

#[test]
fn only_receipts_of_finished_work_are_pruned_and_the_counter_stays() {
    let model = agreeable();
    let sandbox = asker(&format!("{}sum_up = true\nroles.writer.model = 'files'", model.config()));
    sandbox.tick().exits(75);
    sandbox.advance(200 * DAY);
    sandbox.tick().exits(75);
    assert_eq!((calls(&sandbox, ".json").len(), model.count("judge")), (1, 1));

    sandbox.config(model.config());
    sandbox.run(&["retry", "tea"]).ok();
    sandbox.settle();
    let before = calls(&sandbox, "");
    sandbox.advance(89 * DAY);
    sandbox.tick().ok();
    assert_eq!(calls(&sandbox, ""), before);
    sandbox.advance(2 * DAY);
    sandbox.tick().ok();
    assert!(calls(&sandbox, "").is_empty());
    assert!(sandbox.events("pruned")[0].detail.starts_with("2 receipts"));

    sandbox.run(&["retry", "tea"]).ok();
    sandbox.settle();
    assert!(!before.contains(&calls(&sandbox, "")[0]), "an id is never used twice");
}

#[test]
fn a_damaged_receipt_is_named_rather_than_paid_for_again() {
    let model = agreeable();
    let sandbox = asker(&model.config());
    sandbox.tick().ok();
    let receipt = sandbox.write(&calls(&sandbox, ".json")[0], "{");
    sandbox.run(&["add", "tea"]).ok();
    sandbox.tick().exits(1).says(&format!("{} is damaged", receipt.display()));
    assert_eq!(model.count("judge"), 1);
}
