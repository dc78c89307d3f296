//! The `command` and `claude-cli` providers, against scripts on the sandbox's PATH.

use serde_json::{Value, json};
use substrate::testing::{Run, Sandbox, eventually};

use super::{GOOD, asker, assert_result, spent};

/// Records its arguments, role, folder and input under the user's home.
const RECORD: &str = r#"printf '[%s]' "$@" "$SIBLINGS_ROLE" "$(ls -A)" > ~/args; cat > ~/prompt"#;

fn claude(sandbox: &Sandbox, changes: Value) {
    let mut result = json!({
        "type": "result", "subtype": "success", "is_error": false, "result": "",
        "usage": {"input_tokens": 100, "output_tokens": 20}, "total_cost_usd": 0.25,
    });
    result.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    sandbox.write("user/result", result.to_string());
    let code = u8::from(result["is_error"] == true);
    sandbox.script("claude", &format!("{RECORD}; cat ~/result; exit {code}"));
}

#[test]
fn a_command_gets_its_words_the_role_an_empty_folder_and_the_prompt() {
    let sandbox = asker(r#"model = "command:../bin/rate 'two words' $HOME""#);
    sandbox.script("rate", &format!("{RECORD}; echo '<think>1</think>{GOOD}'"));
    assert_result(sandbox.tick(), "[7]");
    assert_eq!(sandbox.read("user/args"), "[two words][$HOME][judge][]");
    let prompt = sandbox.read("user/prompt");
    assert!(prompt.starts_with("Rate each aspect of tea.\n\nBe fair.\n\ntaste\n\n## Reply format"));
    assert!(spent(&sandbox) > 0);
}

#[test]
fn each_fault_of_a_command_has_its_message_and_exit_code() {
    for (script, code, message) in [
        ("echo rate limited >&2; exit 1", 75, "exit code 1: rate limited"),
        ("echo overloaded >&2; exit 75", 75, "overloaded"),
        ("echo bad key >&2; exit 77", 1, "bad key"),
        ("no-such-tool", 1, "exit code 127"),
        (r#"echo '{"score": 7'"#, 1, "its JSON stops before the end"),
        ("echo '<think>Well'", 1, "never closed"),
        ("true", 75, "answers every question with nothing"),
        ("grep ready; true", 1, "it is empty"),
        ("cat /dev/zero", 1, "more than the 8 MiB limit"),
    ] {
        let sandbox = asker("model = 'command:rate'");
        sandbox.script("rate", script);
        sandbox.tick().exits(code).says(message);
        sandbox.script("rate", &format!("echo '{GOOD}'"));
        sandbox.run(&["retry", "tea"]).ok();
        assert_result(sandbox.tick(), "[7]");
    }
}

#[test]
fn a_missing_program_is_named() {
    for (model, name) in [("command:rate", "`rate`"), ("claude-cli", "`claude`")] {
        let sandbox = asker(&format!("model = '{model}'"));
        for command in ["tick", "doctor"] {
            sandbox.run(&[command]).exits(1).says(&format!("{name} is not on PATH"));
        }
    }
}

#[test]
fn a_program_that_times_out_leaves_no_process() {
    for model in ["command:claude", "claude-cli"] {
        let sandbox = asker(&format!("model = '{model}'\nmodel_timeout_seconds = 2"));
        sandbox.script("claude", "trap '' TERM; sleep 600 & echo $$,$! > ~/pids; wait");
        sandbox.tick().exits(75).says("timed out after 2 s").says("model_timeout_seconds");
        sandbox.allow("ps");
        eventually("the program and its child are gone", || {
            let mut ps = sandbox.sealed("ps");
            ps.args(["-o", "stat=", "-p", sandbox.read("user/pids").trim()]);
            Run::of(ps, "").stdout.lines().all(|state| state.trim().starts_with('Z'))
        });
        assert!(spent(&sandbox) > 4096, "the reservation stays");
    }
}

#[test]
fn claude_runs_without_tools_and_reports_its_cost() {
    let sandbox = asker("model = 'claude-cli:large'");
    claude(&sandbox, json!({"structured_output": {"score": 8}}));
    assert_result(sandbox.tick(), "[8]");
    let args = sandbox.read("user/args");
    for expected in [
        "[-p][--output-format][json][--no-session-persistence]",
        "[--tools][][--strict-mcp-config][--setting-sources][][--model][large][--json-schema][{",
    ] {
        assert!(args.contains(expected), "{args}");
    }
    assert!(sandbox.read("user/prompt").contains("taste") && !args.contains("taste"));
    sandbox.run(&["status"]).says("120 of 2,000,000, $0.25");
}

#[test]
fn each_fault_of_claude_has_its_message_and_exit_code() {
    let failed =
        |status: Value, text| json!({"is_error": true, "api_error_status": status, "result": text});
    for (result, code, message) in [
        (failed(json!(429), "limit reached"), 75, "rate limited"),
        (failed(json!(529), "Overloaded"), 75, "overloaded"),
        (failed(json!(401), "expired"), 1, "log in"),
        (failed(Value::Null, "Not logged in"), 1, "log in"),
        (failed(Value::Null, "Failed to authenticate: OAuth session expired"), 1, "`pass_env`"),
        (failed(Value::Null, "Prompt is too long"), 1, "lower `context_tokens`"),
        (json!({"subtype": "error_during_execution", "errors": ["broke"]}), 75, "failed: broke"),
        (json!({"type": "other"}), 75, "printed no result"),
        (json!({"result": GOOD, "stop_reason": "max_tokens"}), 1, "cut off"),
        (json!({"result": "<think>Well"}), 1, "never closed"),
    ] {
        let sandbox = asker("model = 'claude-cli'");
        claude(&sandbox, result);
        sandbox.tick().exits(code).says(message);
        claude(&sandbox, json!({"result": format!("<think>Well</think>{GOOD}")}));
        sandbox.run(&["retry", "tea"]).ok();
        assert_result(sandbox.tick(), "[7]");
    }
}
