//! A loop with a winner, a stale candidate, and a pending one whose score is saved but not yet read.

use serde_json::{Value, json};
use substrate::testing::Sandbox;

use super::{Case, assert_saved_replies_survive, ending, reply, typed};

const ROUNDS: Case = Case {
    name: "loop-rounds",
    engine: "loop",
    leave: |home| {
        home.config("model = 'files'\n");
        typed(home, "new names --yes").ok();
        home.write("names/input.md", "Name the new ferry.\n");
        home.write("names/criteria.md", "Long names score higher.\n");
        typed(home, "--project names selftest").ok();
        round(home, "The Great Northern Diver", 90);
        home.tick().ok();
        // One brief ends with a line end and the other does not.
        home.write("names/criteria.md", "Short names score higher.");
        round(home, "Curlew", 80);
        home.tick().ok();
        round(home, "Dunlin", 60);
        home.write("tern.md", "Tern\n");
    },
    commands: &[
        "status",
        "doctor",
        "log",
        "--project names show-state",
        "--project names next-pending-candidate",
        "--project names prepare-evaluator",
        "--project names prepare-creator",
        "--project names submit-candidate --candidate tern.md",
        "--project names render-overview",
        "--project names requeue --best 1",
        "new other --yes",
        "remove other",
        "add other",
    ],
};

fn round(home: &Sandbox, text: &str, score: u32) {
    home.tick().exits(75);
    reply(home, |_, _| text.to_owned());
    home.tick().exits(75);
    reply(home, |_, _| evaluation(score));
}

fn evaluation(score: u32) -> String {
    json!({"raw_scores": {}, "final_score": score, "verdict": "accept", "rationale": "Apt."})
        .to_string()
}

fn standing(home: &Sandbox) -> [Value; 4] {
    let state = typed(home, "--project names show-state --json").ok().json();
    ["winner_id", "winner_score", "input_hash", "criteria_hash"].map(|field| state[field].clone())
}

#[test]
fn the_winner_stands_and_the_pending_candidate_is_scored_once() {
    let home = ROUNDS.open();
    let left: Value = serde_json::from_str(&home.read("names/state/loop_state.json")).unwrap();
    let before = standing(&home);
    assert_eq!((&before[0], &before[1]), (&left["winner_id"], &json!(80)));
    assert_eq!((&before[2], &before[3]), (&left["input_hash"], &left["criteria_hash"]));

    let mut first = None;
    assert_saved_replies_survive(&home, || first = home.tick().code);
    if first == Some(75) {
        reply(&home, |_, _| evaluation(60));
        home.tick().ok();
    }
    assert_eq!(standing(&home), before);
    assert_eq!(ending(&home.path("names/evaluations"), ".json").len(), 3);
    assert!(home.read("names/overview.html").contains("Dunlin"));
}
