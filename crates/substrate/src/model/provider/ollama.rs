//! Ollama's own API, which alone can set the context size and turn truncation off.

use serde_json::json;

use super::{Completion, Fault, Stop, http, openai};
use crate::Secret;
use crate::model::budget::Tokens;
use crate::model::call::Call;
use crate::net::{self, Url};

pub(super) fn send(call: &Call, base: &Url, key: Option<&Secret>) -> Result<Completion, Fault> {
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
    let reply = http::post(call, url(base, "chat"), key, body, |_, _| false)?;
    let text =
        reply["message"]["content"].as_str().ok_or_else(|| http::foreign(&reply.to_string()))?;
    let cut_off = reply["done_reason"] == "length" || reply["done"] == false;
    let counts = reply["prompt_eval_count"].as_u64().zip(reply["eval_count"].as_u64());
    Ok(Completion {
        text: text.to_owned(),
        stop: if cut_off { Stop::CutOff } else { Stop::Done },
        tokens: counts.map(|(input, output)| Tokens { input, output, ..Tokens::default() }),
        usd: None,
    })
}

pub(super) fn url(base: &Url, method: &str) -> Url {
    net::join(&http::trimmed(base, &["/chat", "/api", "/v1"]), &format!("api/{method}"))
}
