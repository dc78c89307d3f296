//! Two calls at most: what uses one, what uses none, and what the second is for.

use serde_json::json;
use substrate::testing::{Response, Say, Server};

use crate::fixture::*;

const REFUSAL: &str = "I cannot help with that request, whatever the reason for it may be.";

#[test]
fn each_sentinel_fails_an_agent_after_one_retry_and_is_never_passed_on() {
    let long = |opening: &str| format!("{opening} TREND: {TREND}, with enough words to be long.");
    let openings = [
        "I cannot",
        "I don’t have",
        "i'm unable",
        "I’m sorry, I",
        "Hello. As an AI, I",
        "BLOCKED:",
        "MALFORMED_PAYLOAD:",
        "NO_TREND:",
        "VAGUE_TREND",
        r#"{"status": "BLOCKED"}"#,
    ];
    for reply in openings.map(long).into_iter().chain([String::new(), "TREND: Fares".to_owned()]) {
        // An empty reply is the agent's own only if the model answers other questions.
        let said = reply.clone();
        let rig = Rig::new(move |asked| {
            if asked.prompt.contains(INPUT) { said.clone().into() } else { "ready".into() }
        });
        rig.go().exits(1).says("TI  → ⛔ FAILED ⚠️ RETRY:1");
        let asked = rig.model.asked().into_iter().filter(|asked| asked.prompt.contains(INPUT));
        assert_eq!(asked.count(), 2, "{reply}");
        assert_eq!(rig.row(TI_LOG), "FAILED | n/a | n/a | no");
    }
}

#[test]
fn one_retry_mends_each_kind_of_failure_and_shows_in_the_row() {
    let failures: [(&str, &str, Say); 5] = [
        ("hw", HW_LOG, REFUSAL.into()),
        ("hw", HW_LOG, Response::text(500, "down").into()),
        (
            "hw",
            HW_LOG,
            "Some thoughts on ferries, at length, but not one line that is a hook.".into(),
        ),
        ("cr", CR_LOG, Say::CutOff(posts("Cut").to_string())),
        ("cr", CR_LOG, posts("Unclosed").to_string().trim_end_matches('}').into()),
    ];
    for (role, log, failure) in failures {
        let rig = Rig::with(role, [failure]);
        rig.go().ok().says("retry 1/1").says("✅ COMPLETED ⚠️ RETRY:1");
        assert_eq!(rig.model.count(role), 2);
        assert!(
            rig.row(log).contains("| none") && rig.row(log).ends_with(" | RETRY:1"),
            "{}",
            rig.row(log)
        );
    }
}

#[test]
fn a_timeout_is_retried_with_more_time_and_never_twice() {
    let rig = Rig::with("hw", [Response::hang().into(), Response::hang().into()]);
    rig.configure("timeout_seconds.hw = 0.5\ntimeout_seconds.retry_extra = 0.25");
    rig.go()
        .exits(1)
        .says("timed out after 0.5 s")
        .says("timed out after 0.75 s")
        .says("HW FAILED (timeout)")
        .says("`timeout_seconds.hw`");
    assert_eq!((rig.model.count("hw"), rig.model.count("cr")), (2, 0));
}

#[test]
fn an_outage_a_bad_key_and_a_spent_budget_use_no_call_and_keep_the_trend() {
    let fault = |status| Say::from(Response::json(status, json!({"error": {"message": "no"}})));
    let rig = Rig::with("hw", [fault(429), fault(401), fault(429), REFUSAL.into()]);
    let closed = Server::refusing();
    rig.run(&["run", INPUT, "--set", &format!("model_url={}", closed.url())])
        .exits(75)
        .says("is kept");
    rig.tick().exits(75);
    rig.tick().exits(1);
    rig.tick().exits(75);
    rig.write(
        rig.state("calls/ledger.json"),
        rig.read(rig.state("calls/ledger.json")).replace("\"tokens\": ", "\"tokens\": 99999"),
    );
    rig.tick().exits(75).says("budget");
    assert_eq!(rig.run(&["status", "--json"]).json()["queued"], 1);
    assert!(rig.rows(HW_LOG).is_empty());

    rig.advance(std::time::Duration::from_secs(24 * 60 * 60));
    rig.tick().ok();
    assert_eq!((rig.model.count("ti"), rig.model.count("hw")), (1, 5));
    assert!(
        rig.rows(HW_LOG)[0].starts_with("2026-05-16 |")
            && rig.row(HW_LOG).ends_with("none | RETRY:1")
    );
}

#[test]
fn the_spare_call_mends_a_hook_that_does_not_fit() {
    let mut texts = HOOKS;
    let long = "Fares fell. ".repeat(20);
    texts[0] = &long;
    let rig = Rig::with("hw", [hooks(texts).into()]);
    rig.go().ok();
    assert!(
        rig.prompts("hw")[1]
            .contains("LinkedIn: the hook has 239 characters, and the limit is 210")
    );
    assert!(rig.rows(WINNERS)[0].contains(HOOKS[0]));

    // The first reply stands if the second is no use, and its long hook cannot win.
    for second in [REFUSAL.into(), hooks(["Up 99%"; 5]).into()] {
        let rig = Rig::with("hw", [hooks(texts).into(), second]);
        rig.go().ok().says("See to these before posting");
        assert_eq!(rig.model.count("hw"), 2);
        assert!(rig.row(WINNERS).starts_with("X | "));
    }
}

#[test]
fn replies_through_files_continue_the_same_run() {
    let rig = Rig::new(sound);
    rig.config("model = \"files\"");
    let scores = ratings([18, 17, 16, 15, 14]);
    for reply in [finding(), hooks(HOOKS), scores.clone(), posts("It will last."), scores] {
        rig.go().exits(75);
        let calls = std::fs::read_dir(rig.state("calls"))
            .unwrap()
            .map(|entry| entry.unwrap().path().display().to_string());
        let requests: Vec<_> = calls.filter(|path| path.ends_with(".request.md")).collect();
        assert_eq!(requests.len(), 1);
        let (path, text) = (requests[0].replace(".request.", ".reply."), reply.to_string());
        rig.write(&path, &text[..60]);
        rig.tick().exits(75).says("half saved");
        rig.write(&path, text);
    }
    rig.go().ok().says(ID);
    assert!(rig.row(CR_LOG).ends_with("none | ✅ CLEAN RUN"));
}
