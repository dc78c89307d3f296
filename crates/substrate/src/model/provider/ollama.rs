//! Ollama's own API, which alone can set the context size and turn truncation off.

use serde_json::{Map, Value, json};

use super::{Completion, Fault, Server, Stop, http, openai};
use crate::model::budget::Tokens;
use crate::model::call::Call;
use crate::model::settings::Thinking;
use crate::net::{self, Url};

pub(super) fn send(call: &Call, server: &Server) -> Result<Completion, Fault> {
    let mut body = json!({
        "model": call.endpoint.model.name(),
        "messages": openai::messages(call),
        "stream": false,
        "truncate": false,
        "shift": false,
        "options": {"num_ctx": call.endpoint.context_tokens, "num_predict": call.max_output_tokens},
    });
    if call.request.schema.is_some() {
        body["format"] = call.strict_schema().unwrap_or(json!("json"));
    }
    if let Some(level) = call.endpoint.thinking {
        body["think"] = if level == Thinking::Off { json!(false) } else { json!(level.name("")) };
    }
    let (reply, notes) = http::post(call, server, url(&server.url, "chat"), body, adapt)?;
    let text =
        reply["message"]["content"].as_str().ok_or_else(|| http::foreign(&reply.to_string()))?;
    let cut_off = reply["done_reason"] == "length" || reply["done"] == false;
    let counts = reply["prompt_eval_count"].as_u64().zip(reply["eval_count"].as_u64());
    Ok(Completion {
        text: text.to_owned(),
        stop: if cut_off { Stop::CutOff } else { Stop::Done },
        tokens: counts.map(|(input, output)| Tokens { input, output, ..Tokens::default() }),
        usd: None,
        notes,
    })
}

/// Most models that think take no level, and the others take no `think` at all.
fn adapt(body: &mut Map<String, Value>, said: &str) -> Option<&'static str> {
    let refused = said.contains("think").then(|| body.remove("think"))??;
    body.extend(refused.is_string().then(|| ("think".to_owned(), json!(true))));
    Some("think")
}

pub(super) fn url(base: &Url, method: &str) -> Url {
    net::join(&http::trimmed(base, &["/chat", "/api", "/v1"]), &format!("api/{method}"))
}
