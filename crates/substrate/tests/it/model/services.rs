//! Replies that the real services give, in their own words.

use serde_json::{Value, json};
use substrate::testing::Response;

use super::http::{WIRES, Wire};
use super::{GOOD, assert_result, calls, spent};

#[test]
fn thinking_is_set_in_each_providers_own_field() {
    for (wire, field, off, high) in [
        (Wire::Anthropic, "/output_config/effort", json!("low"), "high"),
        (Wire::OpenAi, "/reasoning_effort", json!("none"), "high"),
        (Wire::Ollama, "/think", json!(false), "high"),
    ] {
        for (level, expected) in [("off", off), ("high", json!(high))] {
            let (server, sandbox) =
                wire.serve(vec![], &format!("roles.judge.thinking = '{level}'"));
            assert_result(sandbox.tick(), "[7]");
            assert_eq!(server.requests()[0].json().pointer(field), Some(&expected), "{wire:?}");
        }
    }
}

#[test]
fn a_field_that_a_model_refuses_is_logged_and_not_offered_again() {
    for (wire, level, said, field, then) in [
        (
            Wire::Anthropic,
            "off",
            "thinking.type: disabled is not supported",
            "thinking",
            Value::Null,
        ),
        (
            Wire::OpenAi,
            "low",
            "Unsupported parameter: 'reasoning_effort'",
            "reasoning_effort",
            Value::Null,
        ),
        (
            Wire::Ollama,
            "low",
            "think value \"low\" is not supported for this model",
            "think",
            json!(true),
        ),
    ] {
        let config = format!("thinking = '{level}'\naspects = ['a', 'b']");
        let (server, sandbox) = wire.serve(vec![wire.error(400, "", said)], &config);
        assert_result(sandbox.tick(), "[7, 7]");
        let later: Vec<_> =
            server.requests()[1..].iter().map(|r| r.json()[field].clone()).collect();
        assert_eq!(later, [then.clone(), then]);
        assert!(sandbox.events("called")[1].detail.contains(&format!("refused `{field}`")));
    }
}

#[test]
fn the_limit_grows_after_a_cut_off_across_an_engines_own_attempts() {
    let wire = Wire::OpenAi;
    let (server, sandbox) = wire.serve(vec![wire.reply("", true); 4], "");
    for attempt in 0..4 {
        sandbox.run(&["tick", "--set", &format!("attempt={attempt}")]).exits(1).says("cut off");
    }
    let limits: Vec<_> = server.requests().iter().map(|r| r.json()["max_tokens"].clone()).collect();
    assert_eq!(limits, [4_096, 8_192, 16_384, 16_384]);
}

#[test]
fn a_spell_of_empty_replies_is_an_outage_and_one_empty_reply_is_not() {
    for wire in WIRES {
        let (_server, sandbox) = wire.serve(vec![wire.reply(" \n", false); 7], "");
        (0..3).for_each(|_| drop(sandbox.tick().exits(75).says("with nothing")));
        assert!(calls(&sandbox, ".json").is_empty() && (1..4_096).contains(&spent(&sandbox)));
        assert_result(sandbox.tick(), "[7]");
        assert!(sandbox.events("asked again")[0].detail.ends_with("it is empty"));
    }
}

#[test]
fn each_services_own_refusal_has_its_own_fix() {
    let wire = Wire::OpenAi;
    let gemini = json!([{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}]);
    let router = |code: u16, message: &str| {
        Response::json(code, json!({"error": {"code": code, "message": message}}))
    };
    let responses = vec![
        Response::json(400, gemini),
        router(402, "Insufficient credits"),
        router(403, "Budget limit exceeded"),
        router(403, "Your chosen model requires moderation and your input was flagged"),
        router(402, "in_flight_budget_exhausted").header("retry-after", "0"),
        Response::bytes(502, "text/html", "<h1>Bad gateway</h1>"),
    ];
    let (_server, sandbox) = wire.serve(responses, "model_retries = 0");
    insta::assert_snapshot!(sandbox.transcript(&[&["tick"][..]; 6]));
}

#[test]
fn a_key_of_no_single_workspace_is_sent_with_one() {
    let said =
        "anthropic-workspace-id is required when authenticating with an identity-linked API key";
    let (server, sandbox) = Wire::Anthropic.serve(vec![Wire::Anthropic.error(400, "", said)], "");
    sandbox.tick().exits(1).says("as ANTHROPIC_WORKSPACE_ID");
    sandbox.secrets("MOCK_KEY=mock-key-1\nANTHROPIC_WORKSPACE_ID=wrkspc_1");
    assert_result(sandbox.tick(), "[7]");
    assert_eq!(server.requests()[1].header("anthropic-workspace-id"), Some("wrkspc_1"));
}

#[test]
fn thinking_that_shows_only_in_the_total_is_charged() {
    let usage = json!({"prompt_tokens": 2_000, "completion_tokens": 300, "total_tokens": 7_300});
    let reply = json!({"choices": [{"message": {"content": GOOD}}], "usage": usage});
    let price = "prices.m = { input = 1, output = 10 }";
    let (_server, sandbox) = Wire::OpenAi.serve(vec![Response::json(200, reply)], price);
    assert_result(sandbox.tick(), "[7]");
    sandbox.run(&["status"]).says("7,300 of 2,000,000, $0.0550");
}

#[test]
fn calls_with_a_long_prefix_wait_for_the_first_to_cache_it() {
    let (wire, pause) = (Wire::Anthropic, std::time::Duration::from_millis(300));
    let first = vec![wire.error(401, "", "no").delay(pause)];
    let (server, sandbox) = wire.serve(first, "parallel_calls = 8\naspects = ['a', 'b', 'c']");
    sandbox.write(sandbox.state("prompts/judge.md"), "Weigh it well. ".repeat(400));
    sandbox.tick().exits(1);
    assert_eq!(server.requests().len(), 1);
    assert_result(sandbox.tick(), "[7, 7, 7]");
}

#[test]
fn doctor_reads_what_each_service_says_of_a_model() {
    let listing = |own: Value| Response::json(200, json!({"data": [{"id": "models/x"}, own]}));
    let responses = vec![
        listing(json!({"id": "models/m"})),
        listing(json!({"id": "m", "shutdown_date": "2027-01-14"})),
        listing(json!({"id": "m"})),
        Wire::OpenAi.error(401, "", "No auth credentials found"),
    ];
    let (server, sandbox) = Wire::OpenAi.serve(responses, "");
    assert!(!sandbox.run(&["doctor"]).ok().stdout.contains("warn"));
    sandbox.run(&["doctor"]).ok().says("shuts it down on 2027-01-14");
    let router = format!("model_url={}/api/v1", server.url());
    sandbox.run(&["doctor", "--set", &router]).exits(1).says("check MOCK_KEY");

    let about = Response::json(200, json!({"capabilities": ["completion", "thinking"]}));
    let (_server, sandbox) = Wire::Ollama.serve(vec![about], "");
    sandbox.run(&["doctor"]).ok().says("set `thinking`");
}

#[test]
fn doctor_live_says_the_cost_and_then_asks_each_model_anew() {
    let wire = Wire::OpenAi;
    let listing = Response::json(200, json!({"data": []}));
    let responses =
        [listing.clone(), wire.reply(r#"{"sum": 5}"#, false), listing, Response::text(402, "")];
    let (server, sandbox) = wire.serve(responses.into(), "prices.m = { input = 3, output = 15 }");
    let run = sandbox.run(&["doctor", "--live"]).ok().says("openai:m said that 2 + 3 is 5");
    assert!(
        run.stderr.starts_with("Making these real calls") && run.stderr.contains("tokens, $0.00"),
        "{run}"
    );
    sandbox.run(&["doctor", "--live"]).exits(1).says("out of credit");
    assert_eq!((server.requests().len(), spent(&sandbox)), (4, 120));
}
