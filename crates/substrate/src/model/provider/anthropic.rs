//! Anthropic's Messages API.

use serde_json::{Map, Value, json};

use super::{Completion, Fault, Server, Stop, http};
use crate::model::budget::Tokens;
use crate::model::call::Call;
use crate::model::settings::Thinking;
use crate::net::{self, Url};

pub(super) fn send(call: &Call, server: &Server) -> Result<Completion, Fault> {
    let url = net::join(&base(&server.url), "messages");
    let (reply, mut notes) = http::post(call, server, url, body(call), adapt)?;
    notes.extend(reply["stop_details"]["category"].as_str().map(|why| format!("category `{why}`")));
    let blocks = reply["content"].as_array().ok_or_else(|| http::foreign(&reply.to_string()))?;
    let texts = blocks.iter().filter(|block| block["type"] == "text");
    Ok(Completion {
        text: texts.filter_map(|block| block["text"].as_str()).collect(),
        stop: stop(&reply),
        tokens: tokens(&reply["usage"]),
        usd: None,
        notes,
    })
}

/// Sampling settings are left out: the API refuses them.
fn body(call: &Call) -> Value {
    let cached = |text: &str| {
        let block = json!({"type": "text", "text": text, "cache_control": {"type": "ephemeral"}});
        (!text.trim().is_empty()).then_some(block)
    };
    let question = (!call.user.is_empty()).then(|| json!({"type": "text", "text": call.user}));
    let content: Vec<_> = cached(&call.request.shared).into_iter().chain(question).collect();
    let mut body = json!({
        "model": call.endpoint.model.name(),
        "max_tokens": call.max_output_tokens,
        "messages": [{"role": "user", "content": content}],
    });
    if let Some(system) = cached(&call.request.system) {
        body["system"] = json!([system]);
    }
    if let Some(schema) = call.strict_schema() {
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": schema});
    }
    if let Some(thinking) = call.endpoint.thinking {
        // Some models always think, and can only be told to think little.
        body["output_config"]["effort"] = thinking.name("low").into();
        if thinking == Thinking::Off {
            body["thinking"] = json!({"type": "disabled"});
        }
    }
    body
}

fn adapt(body: &mut Map<String, Value>, said: &str) -> Option<&'static str> {
    if said.contains("thinking") && body.remove("thinking").is_some() {
        return Some("thinking");
    }
    let about_schema =
        ["output_config", "output format", "schema"].iter().any(|w| said.contains(w));
    let field =
        if said.contains("effort") { "effort" } else { about_schema.then_some("format")? };
    let config = body.get_mut("output_config")?.as_object_mut()?;
    config.remove(field)?;
    if config.is_empty() {
        body.remove("output_config");
    }
    Some(field)
}

pub(super) fn base(url: &Url) -> Url {
    net::join(&http::trimmed(url, &["/messages", "/v1"]), "v1")
}

pub(super) fn stop(reply: &Value) -> Stop {
    match reply["stop_reason"].as_str() {
        Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Stop::CutOff,
        Some("refusal") => Stop::Refused,
        Some("schema_enforcement_failed") => Stop::OffSchema,
        _ => Stop::Done,
    }
}

pub(super) fn tokens(usage: &Value) -> Option<Tokens> {
    Some(Tokens {
        input: usage["input_tokens"].as_u64()?,
        cache_read: usage["cache_read_input_tokens"].as_u64().unwrap_or(0),
        cache_write: usage["cache_creation_input_tokens"].as_u64().unwrap_or(0),
        output: usage["output_tokens"].as_u64()?,
    })
}
