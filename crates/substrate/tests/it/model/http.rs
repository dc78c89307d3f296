//! The three HTTP providers, each against a mock of its own wire format.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use substrate::testing::{Response, Sandbox, Server};

use super::{GOOD, asker, assert_result, calls, spent};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Wire {
    Anthropic,
    OpenAi,
    Ollama,
}

pub(super) const WIRES: [Wire; 3] = [Wire::Anthropic, Wire::OpenAi, Wire::Ollama];

impl Wire {
    /// Every reply is 100 tokens in and 20 out, and comes with thinking in the provider's place for it.
    pub(super) fn reply(self, text: &str, cut_off: bool) -> Response {
        let stop = |cut, done| if cut_off { cut } else { done };
        let thought = r#"{"score": 1}"#;
        Response::json(
            200,
            match self {
                Self::Anthropic => json!({
                    "content": [{"type": "thinking", "thinking": thought}, {"type": "text", "text": text}],
                    "stop_reason": stop("max_tokens", "end_turn"),
                    "usage": {"input_tokens": 40, "cache_creation_input_tokens": null, "cache_read_input_tokens": 60, "output_tokens": 20},
                }),
                Self::OpenAi => json!({
                    "choices": [{"message": {"content": text, "refusal": null, "reasoning_content": thought}, "finish_reason": stop("length", "stop")}],
                    "usage": {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}},
                }),
                Self::Ollama => json!({
                    "message": {"content": text, "thinking": thought}, "done": true, "done_reason": stop("length", "stop"),
                    "prompt_eval_count": 100, "eval_count": 20,
                }),
            },
        )
    }

    pub(super) fn error(self, status: u16, kind: &str, message: &str) -> Response {
        let body = match self {
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": kind, "message": message}})
            }
            Self::OpenAi => json!({"error": {"message": message, "type": kind, "code": status}}),
            Self::Ollama => json!({"error": message}),
        };
        Response::json(status, body).header("retry-after", "0")
    }

    fn oversized(self) -> Response {
        match self {
            Self::Anthropic => {
                self.error(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum")
            }
            // As older builds of llama-server do: a 500 that no retry can mend.
            Self::OpenAi => self.error(500, "exceed_context_size_error", "try increasing it"),
            Self::Ollama => self.error(400, "", "the input length exceeds the context length"),
        }
    }

    /// A server that gives these responses in turn, and good replies after them.
    pub(super) fn serve(self, responses: Vec<Response>, config: &str) -> (Server, Sandbox) {
        let responses = Arc::new(Mutex::new(responses.into_iter()));
        let server = Server::start(move |_| {
            responses.lock().unwrap().next().unwrap_or(self.reply(GOOD, false))
        });
        let provider = format!("{self:?}").to_lowercase();
        let sandbox = asker(&format!(
            "model = '{provider}:m'\nmodel_url = '{}/v1'\napi_key_env = 'MOCK_KEY'\n{config}",
            server.url()
        ));
        sandbox.secrets("MOCK_KEY=mock-key-1");
        (server, sandbox)
    }
}

#[test]
fn each_provider_is_asked_in_its_own_format() {
    let schema = json!({
        "type": "object", "properties": {"score": {"type": "integer"}},
        "required": ["score"], "additionalProperties": false,
    });
    for wire in WIRES {
        let (server, sandbox) = wire.serve(vec![], "context_tokens = 20000");
        assert_result(sandbox.tick(), "[7]");
        assert_eq!(spent(&sandbox), 120);
        let request = server.requests().remove(0);
        let mut body = request.json();
        let messages = body.as_object_mut().unwrap().remove("messages").unwrap();
        assert!(messages.to_string().contains("maximum"), "the prompt shows the whole schema");
        let cached = |text: &str| json!({"type": "text", "text": text, "cache_control": {"type": "ephemeral"}});
        let brief = "Rate each aspect of tea.";
        let (path, expected): (_, Value) = match wire {
            Wire::Anthropic => (
                "/v1/messages",
                json!({
                    "model": "m", "max_tokens": 4096, "system": [cached(brief)],
                    "output_config": {"format": {"type": "json_schema", "schema": schema}},
                }),
            ),
            Wire::OpenAi => (
                "/v1/chat/completions",
                json!({
                    "model": "m", "max_tokens": 4096,
                    "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "strict": true, "schema": schema}},
                }),
            ),
            Wire::Ollama => (
                "/api/chat",
                json!({
                    "model": "m", "stream": false, "truncate": false, "shift": false, "format": schema,
                    "options": {"num_ctx": 20000, "num_predict": 4096},
                }),
            ),
        };
        assert_eq!((request.path.as_str(), body), (path, expected));
        if wire == Wire::Anthropic {
            assert_eq!(request.header("x-api-key"), Some("mock-key-1"));
            assert_eq!(request.header("anthropic-version"), Some("2026-10-21"));
            assert_eq!(messages[0]["content"][0], cached("Be fair."));
        } else {
            assert_eq!(request.header("authorization"), Some("Bearer mock-key-1"));
            assert_eq!(messages[0], json!({"role": "system", "content": brief}));
            assert!(messages[1]["content"].as_str().unwrap().starts_with("Be fair.\n\ntaste"));
        }
    }
}

#[test]
fn each_fault_has_its_message_and_exit_code_and_keeps_the_work() {
    for wire in WIRES {
        let overload = if wire == Wire::Anthropic { 529 } else { 503 };
        let later = Response::text(429, "").header("retry-after", "3600");
        // The response, how often it is asked for, the exit code, the message, and whether it is charged.
        for (response, asked, code, message, charged) in [
            (
                wire.error(429, "rate_limit_error", "slow down"),
                3,
                75,
                "rate limited (HTTP 429: slow down)",
                false,
            ),
            (later, 1, 75, "rate limited (HTTP 429)", false),
            (wire.error(overload, "overloaded_error", "busy"), 3, 75, "overloaded", false),
            (
                wire.error(500, "", "busy").header("x-should-retry", "false"),
                1,
                75,
                "overloaded",
                false,
            ),
            (wire.error(401, "authentication_error", "bad"), 1, 1, "check MOCK_KEY", false),
            (wire.error(429, "", "insufficient_quota"), 1, 1, "out of credit", false),
            (
                wire.error(404, "not_found_error", "no m"),
                1,
                1,
                "model or address is unknown",
                false,
            ),
            (wire.oversized(), 1, 1, "lower `context_tokens`", false),
            (Response::text(307, "").header("location", "/elsewhere"), 1, 1, "not followed", false),
            (Response::hang(), 1, 75, "timed out after 1 s", true),
            (Response::text(200, "<html>Sign in</html>"), 1, 75, "not a model's reply", true),
            (Response::text(200, " ".repeat(9 << 20)), 1, 1, "limit of 8 MiB", true),
        ] {
            let (server, sandbox) = wire.serve(vec![response; asked], "");
            let timeout = if message.starts_with("timed out") { 1 } else { 60 };
            let set = format!("model_timeout_seconds={timeout}");
            sandbox.run(&["tick", "--set", &set]).exits(code).says("judge (").says(message);
            assert_eq!(server.requests().len(), asked, "{wire:?} {message}");
            assert_eq!(spent(&sandbox) > 0, charged, "{wire:?} {message}");
            assert!(calls(&sandbox, ".json").is_empty() && sandbox.log().contains(message));
            assert_result(sandbox.tick(), "[7]");
        }
    }
}

#[test]
fn a_passing_fault_is_retried_and_logged() {
    for wire in WIRES {
        let (_server, sandbox) =
            wire.serve(vec![Response::hang_up(), wire.error(429, "", "wait")], "");
        assert_result(sandbox.tick(), "[7]");
        let retries = sandbox.events("retried");
        assert!(
            retries[0].detail.contains("connection broke") && retries[1].detail.contains("429")
        );
        assert!(spent(&sandbox) > 4096 + 120, "the lost reply keeps its reservation");
    }
}

#[test]
fn an_outage_is_one_line_however_many_ticks_and_tries_it_takes() {
    let wire = Wire::OpenAi;
    let refusals = (0..9).map(|id| wire.error(503, "", &format!("busy, request r{id}")));
    let responses = [wire.reply("{}", false)].into_iter().chain(refusals).collect();
    let (_server, sandbox) = wire.serve(responses, "");
    (0..3).for_each(|_| drop(sandbox.tick().exits(75).says("tried 3 times")));
    assert_result(sandbox.tick(), "[7]");
    let counts = ["waiting", "retried", "asked again"].map(|event| sandbox.events(event).len());
    assert_eq!(counts, [1, 0, 1], "{}", sandbox.log());
}

#[test]
fn a_bad_reply_is_asked_again_with_the_reason_and_then_fails_the_item() {
    for wire in WIRES {
        for (text, cut_off, reason) in [
            (GOOD, true, "cut off"),
            (r#"<think>Maybe {"score": 7}"#, false, "<think> block is never closed"),
            (r#"{"score": 12}"#, false, "the maximum is 9"),
            (r#"{"score": 5}"#, false, "5 decides nothing"),
        ] {
            let (server, sandbox) = wire.serve(vec![wire.reply(text, cut_off); 3], "");
            for _ in 0..2 {
                sandbox.tick().exits(1).says("no usable reply in 2 calls").says(reason);
            }
            let requests = server.requests();
            assert_eq!(requests.len(), 2, "a stored bad reply is not paid for again");
            assert!(requests[1].text().contains(reason));
            assert_eq!(
                requests[1].text().contains("8192"),
                cut_off,
                "only a cut-off reply gets more room"
            );
            sandbox.run(&["retry", "tea"]).ok();
            assert_result(sandbox.tick(), "[7]");
            assert_eq!(sandbox.events("asked again").len(), 2);
        }
    }
}

#[test]
fn thinking_is_dropped_from_json_and_from_text() {
    for wire in WIRES {
        let json =
            wire.reply("<think>{\"score\": 2}</think>Here:\n```json\n{\"score\": 8}\n```", false);
        let text = wire.reply("<think>Hmm.</think>\nGood tea.\n", false);
        let (server, sandbox) = wire.serve(vec![json, text], "sum_up = true");
        assert_result(sandbox.tick(), "Good tea.");
        assert!(server.requests()[1].text().contains("[8]"));
    }
}

#[test]
fn a_refusal_is_never_content() {
    let anthropic = json!({"content": [{"type": "text", "text": GOOD}], "stop_reason": "refusal", "stop_details": {"type": "refusal", "category": "bio"}});
    let openai = json!({"choices": [{"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"}]});
    for (wire, body) in [(Wire::Anthropic, anthropic), (Wire::OpenAi, openai)] {
        let (server, sandbox) = wire.serve(vec![Response::json(200, body); 2], "");
        sandbox.tick().exits(1).says("the model refused").says("`roles.judge.model`");
        assert_eq!(server.requests().len(), 1);
        assert_eq!(sandbox.log().contains("category `bio`"), wire == Wire::Anthropic);
        assert!(
            sandbox.events("called")[0].detail.contains("about "),
            "unreported tokens are estimated"
        );
    }
}

#[test]
fn a_request_is_adapted_to_the_fields_that_a_server_takes() {
    let refuse = |message| Wire::OpenAi.error(400, "invalid_request_error", message);
    let refusals =
        vec![refuse("use 'max_completion_tokens'"), refuse("response_format is unavailable")];
    let (server, sandbox) = Wire::OpenAi.serve(refusals, "");
    assert_result(sandbox.tick(), "[7]");
    let body = server.requests()[2].json();
    assert_eq!(body["max_completion_tokens"], 4096);
    assert!(body["max_tokens"].is_null() && body["response_format"].is_null());
}

#[test]
fn a_server_that_is_down_is_an_outage_that_costs_nothing() {
    let down = Server::refusing();
    let sandbox = asker(&format!("model = 'ollama:m'\nmodel_url = '{}'", down.url()));
    sandbox.tick().exits(75).says(&format!("cannot reach {}/api/chat", down.url()));
    assert_eq!(spent(&sandbox), 0);
    sandbox.run(&["doctor"]).exits(1).says("check that the server is up");
}

#[test]
fn a_failing_model_is_not_sent_the_rest_of_a_batch() {
    let refused = vec![Wire::OpenAi.reply(GOOD, false), Wire::OpenAi.error(401, "", "expired")];
    let (server, sandbox) = Wire::OpenAi.serve(refused, "aspects = ['a', 'b', 'c', 'd']");
    sandbox.tick().exits(1);
    assert_eq!(server.requests().len(), 2);
    assert_result(sandbox.tick(), "[7, 7, 7, 7]");
    assert_eq!((server.requests().len(), server.most_at_once()), (5, 1));
}

#[test]
fn an_engine_can_turn_retries_off() {
    let responses = vec![Wire::OpenAi.reply(GOOD, false), Wire::OpenAi.error(503, "", "busy")];
    let (server, sandbox) = Wire::OpenAi.serve(responses, "sum_up = true");
    sandbox.tick().exits(75).says("writer (openai:m)");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn doctor_checks_the_key_and_the_name_without_a_call() {
    let listing = Response::json(200, json!({"data": [{"id": "n"}, {"id": "large"}]}));
    let (server, sandbox) =
        Wire::Anthropic.serve(vec![Wire::Anthropic.error(401, "", "no"), listing], "");
    sandbox.run(&["doctor"]).exits(1).says("check MOCK_KEY");
    sandbox.run(&["doctor"]).ok().says("does not list `m`; the nearest is `n`");
    assert!(server.requests().iter().all(|request| request.path == "/v1/models"));

    let (_server, sandbox) = Wire::Ollama.serve(vec![Wire::Ollama.error(404, "", "not found")], "");
    sandbox.run(&["doctor"]).exits(1).says("ollama pull m");
}
