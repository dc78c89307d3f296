//! The `files` provider, with the test as the person who answers.

use std::path::Path;

use substrate::testing::{Sandbox, write};

use super::{GOOD, asker, assert_result, calls, spent};

fn answer(request: &Path, reply: impl AsRef<[u8]>) {
    write(Path::new(&request.to_str().unwrap().replace(".request.md", ".reply.md")), reply);
}

fn only_request(sandbox: &Sandbox) -> std::path::PathBuf {
    let mut requests = calls(sandbox, ".request.md");
    assert_eq!(requests.len(), 1, "{requests:?}");
    requests.remove(0)
}

#[test]
fn independent_requests_are_written_at_once_and_no_budget_applies() {
    let config = "model = 'files'\naspects = ['a', 'b', 'c']\nsum_up = true\nparallel_calls = 1\nbudget.tokens_per_day = 1";
    let sandbox = asker(config);
    let run = sandbox.tick().exits(75);
    let requests = calls(&sandbox, ".request.md");
    assert_eq!(requests.len(), 3);
    for request in &requests {
        run.clone().says(request.to_str().unwrap());
        sandbox.run(&["status", "--check"]).ok().says(request.to_str().unwrap());
    }
    answer(&requests[0], GOOD);
    sandbox.tick().exits(75).says("2 requests");
    let windows = "\u{feff}```json\r\n{\"score\": 7}\r\n```\r\n";
    answer(&requests[1], windows);
    answer(&requests[2], windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());

    sandbox.tick().exits(75).says("-writer-");
    assert_eq!(sandbox.read(only_request(&sandbox)), "[7, 7, 7]\n");
    answer(&only_request(&sandbox), b"<think>So.</think>Caf\xe9 quality.");
    assert_result(sandbox.tick(), "Café quality.");
    assert_eq!((calls(&sandbox, ".md").len(), calls(&sandbox, ".json").len()), (0, 4));
    assert_eq!((spent(&sandbox), sandbox.events("requested").len()), (0, 4));
}

#[test]
fn a_half_saved_reply_waits_and_a_wrong_one_is_asked_again() {
    let sandbox = asker("model = 'files'");
    sandbox.tick().exits(75);
    let request = only_request(&sandbox);
    for half in ["", " \n", "```json\n", r#"{"score": "#, "<think>Let me see"] {
        answer(&request, half);
        sandbox.tick().exits(75).says("looks half saved");
        assert_eq!((only_request(&sandbox), calls(&sandbox, ".json").len()), (request.clone(), 0));
    }
    answer(&request, r#"{"score": 5}"#);
    sandbox.tick().exits(75);
    let again = sandbox.read(only_request(&sandbox));
    assert!(again.contains("5 decides nothing") && again.contains(r#"{"score": 5}"#), "{again}");
    answer(&only_request(&sandbox), "Seven, I think.");
    sandbox.tick().exits(1).says("it has no JSON");
}

#[test]
fn a_superseded_request_is_removed() {
    let sandbox = asker("model = 'files'");
    sandbox.tick().exits(75);
    let first = only_request(&sandbox);

    sandbox.write(sandbox.state("prompts/judge.md"), "\u{feff}Weigh {{ topic }}.\r\n");
    sandbox.tick().exits(75);
    let second = only_request(&sandbox);
    assert!(second != first && sandbox.read(&second).starts_with("Weigh tea.\n\nBe fair."));

    sandbox.run(&["retry", "tea"]).ok();
    assert!(!second.exists());
    sandbox.tick().exits(75);
    assert_ne!(only_request(&sandbox), second);

    sandbox.script("rate", &format!("echo '{GOOD}'"));
    sandbox.run(&["tick", "--set", "model=command:rate"]).ok();
    assert!(calls(&sandbox, ".request.md").is_empty());
}

#[test]
fn an_oversized_prompt_is_refused_before_anyone_is_asked() {
    for model in ["files", "command:true"] {
        let sandbox = asker(&format!("model = '{model}'\naspects = ['{}']", "word ".repeat(2_000)));
        let run = sandbox.run(&["tick", "--set", "roles.judge.context_tokens=3000"]);
        run.exits(1).says("the prompt is too large").says("`context_tokens` (3,000)");
        assert!(calls(&sandbox, "").is_empty());
    }
}

#[test]
fn a_prompt_with_an_unknown_placeholder_is_named() {
    let sandbox = asker("model = 'files'");
    sandbox.write(sandbox.state("prompts/judge.md"), "Weigh {{subject}}.");
    sandbox
        .tick()
        .exits(1)
        .says("judge.md has the unknown placeholder {{subject}}")
        .says("{{topic}}");
}
