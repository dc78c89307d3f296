//! The shared contract test. Its sweep kills a run at each write, and compares the whole vault.

use serde_json::Value;
use substrate::testing::{Sandbox, Scenario, ScriptedModel, Server};

use crate::{fixture::*, studio};

// Outside agents keep no receipts, which leaves the sweep with soma's own writes.
substrate::contract_tests!(Scenario::new(SOMA, |sandbox| {
    let server = Server::start(|request| match request.path.as_str() {
        "/api/agents/a1/chat" => studio::says(finding()),
        "/api/agents/a2/chat" => studio::says(scored(hooks(HOOKS), SCORES)),
        _ => studio::says(tainted_posts()),
    });
    studio::connect(sandbox, &server);
    queue(sandbox);
    server
}));

#[test]
#[ignore = "release-check"]
fn sweep_a_run_with_a_model_a_retry_and_the_scorer() {
    Scenario::new(SOMA, |sandbox| (hire(sandbox), queue(sandbox))).sweep();
}

#[test]
#[ignore = "release-check"]
fn sweep_the_command_run() {
    let note = |sandbox: &Sandbox| (hire(sandbox), sandbox.write("trend.md", INPUT));
    Scenario::new(SOMA, note).command("run trend.md", "", "completed").sweep();
}

fn hire(sandbox: &Sandbox) -> ScriptedModel {
    let model = ScriptedModel::start(|asked| match asked.role.as_str() {
        "hw" if !asked.prompt.contains("Second and last try") => "BLOCKED: not yet".into(),
        "cr" => tainted_posts().into(),
        _ => sound(asked),
    });
    sandbox.config(model.config() + "retry_wait_seconds = 0");
    model
}

const SCORES: &str = "LI:18 X:17 YT:16 IG:15 TT:14";

/// The banned phrase brings the amendment into the sweep.
fn tainted_posts() -> Value {
    scored(posts("A game-changer."), SCORES)
}

fn queue(sandbox: &Sandbox) {
    sandbox.put(HW_LOG, "# Mine\n\n## Entries\n\n*No entries yet*");
    sandbox.run(&["add", INPUT]).ok();
}
