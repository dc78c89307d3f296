//! OpenAI's chat completions, and the many servers that copy them.

use serde_json::{Map, Value, json};

use super::{Completion, Fault, Stop, http};
use crate::Secret;
use crate::model::budget::Tokens;
use crate::model::call::Call;
use crate::net::{self, Url};

pub(super) fn send(call: &Call, url: &Url, key: Option<&Secret>) -> Result<Completion, Fault> {
    let body = body(call, url);
    let url = net::join(&http::trimmed(url, &["/chat/completions"]), "chat/completions");
    let reply = http::post(call, url, key, body, adapt)?;

    let (choice, message) = (&reply["choices"][0], &reply["choices"][0]["message"]);
    if !message.is_object() {
        return Err(http::foreign(&reply.to_string()));
    }
    let refusal = message["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    let stop = match choice["finish_reason"].as_str() {
        Some("error") => {
            return Err(Fault::lost("the model failed in the middle of its reply".to_owned()));
        }
        Some("length") => Stop::CutOff,
        Some("content_filter") => Stop::Refused,
        _ if refusal.is_some() => Stop::Refused,
        _ => Stop::Done,
    };
    let text = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => refusal.or(content.as_str()).unwrap_or_default().to_owned(),
    };
    let usd = reply["usage"]["cost"].as_f64().filter(|usd| *usd >= 0.0);
    Ok(Completion { text, stop, tokens: tokens(&reply["usage"]), usd })
}

fn body(call: &Call, url: &Url) -> Value {
    // OpenAI's reasoning models refuse the older name, and Ollama ignores the newer.
    let limit =
        if url.domain() == Some("api.openai.com") { "max_completion_tokens" } else { "max_tokens" };
    let mut body = json!({
        "model": call.endpoint.model.name(), "messages": messages(call), limit: call.max_output_tokens,
    });
    if let Some(schema) = call.strict_schema() {
        let schema = json!({"name": "reply", "strict": true, "schema": schema});
        body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
    }
    body
}

pub(super) fn messages(call: &Call) -> Value {
    let messages = [("system", call.request.system.clone()), ("user", call.message())];
    let messages = messages.into_iter().filter(|(_, content)| !content.is_empty());
    messages.map(|(role, content)| json!({"role": role, "content": content})).collect()
}

fn adapt(body: &mut Map<String, Value>, said: &str) -> bool {
    if said.contains("max_completion_tokens")
        && let Some(limit) = body.remove("max_tokens")
    {
        body.insert("max_completion_tokens".to_owned(), limit);
        return true;
    }
    (said.contains("response_format") || said.contains("schema"))
        && body.remove("response_format").is_some()
}

fn tokens(usage: &Value) -> Option<Tokens> {
    let input = usage["prompt_tokens"].as_u64().filter(|tokens| *tokens > 0)?;
    let cache_read =
        usage["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or(0).min(input);
    let output = usage["completion_tokens"].as_u64()?;
    Some(Tokens { input: input - cache_read, cache_read, cache_write: 0, output })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ModelSettings, Request};

    #[test]
    fn a_hosted_model_gets_room_to_think_under_the_name_that_it_knows() {
        for (setting, name, limit) in [
            ("", "max_completion_tokens", 8_692),
            ("max_output_tokens = 900", "max_completion_tokens", 900),
            ("model_url = 'https://router.example'", "max_tokens", 8_692),
            ("model_url = 'http://localhost:1'", "max_tokens", 500),
        ] {
            let settings: ModelSettings =
                toml::from_str(&format!("model = 'openai:m'\n{setting}")).unwrap();
            let request = Request::new("tea", "judge", "Rate it.").max_output_tokens(500);
            let call = Call::first(request, settings.endpoint("judge", None).unwrap(), 0);
            assert_eq!(body(&call, call.endpoint.url.as_ref().unwrap())[name], limit, "{setting}");
        }
    }
}
