//! OpenAI's chat completions, and the many servers that copy them.

use serde_json::{Map, Value, json};

use super::{Completion, Fault, Server, Stop, http};
use crate::model::budget::Tokens;
use crate::model::call::Call;
use crate::net::{self, Url};

pub(super) fn send(call: &Call, server: &Server) -> Result<Completion, Fault> {
    let url = url(&server.url, "chat/completions");
    let (reply, notes) = http::post(call, server, url, body(call, &server.url), adapt)?;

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
    Ok(Completion { text, stop, tokens: tokens(&reply["usage"]), usd, notes })
}

pub(super) fn url(base: &Url, path: &str) -> Url {
    net::join(&http::trimmed(base, &["/chat/completions"]), path)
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
    if let Some(thinking) = call.endpoint.thinking {
        body["reasoning_effort"] = thinking.name("none").into();
    }
    body
}

pub(super) fn messages(call: &Call) -> Value {
    let messages = [("system", call.request.system.clone()), ("user", call.message())];
    let messages = messages.into_iter().filter(|(_, content)| !content.is_empty());
    messages.map(|(role, content)| json!({"role": role, "content": content})).collect()
}

fn adapt(body: &mut Map<String, Value>, said: &str) -> Option<&'static str> {
    if said.contains("max_completion_tokens")
        && let Some(limit) = body.remove("max_tokens")
    {
        body.insert("max_completion_tokens".to_owned(), limit);
        return Some("max_tokens");
    }
    let signs = [
        ("reasoning", "reasoning_effort"),
        ("think", "reasoning_effort"),
        ("response_format", "response_format"),
        ("schema", "response_format"),
    ];
    let mut fields = signs.into_iter().filter(|(sign, _)| said.to_lowercase().contains(sign));
    fields.find_map(|(_, field)| body.remove(field).map(|_| field))
}

fn tokens(usage: &Value) -> Option<Tokens> {
    let prompt = usage["prompt_tokens"].as_u64().filter(|tokens| *tokens > 0)?;
    let detail = |name| usage["prompt_tokens_details"][name].as_u64().unwrap_or(0);
    let cache_read = detail("cached_tokens").min(prompt);
    let cache_write = detail("cache_write_tokens").min(prompt - cache_read);
    // Gemini bills its thinking as output, and shows it only in the total.
    let rest = usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(prompt);
    let output = usage["completion_tokens"].as_u64().unwrap_or(0).max(rest);
    Some(Tokens { input: prompt - cache_read - cache_write, cache_read, cache_write, output })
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
            ("model_url = 'http://localhost:1'\nthinking = 'low'", "max_tokens", 8_692),
        ] {
            let settings: ModelSettings =
                toml::from_str(&format!("model = 'openai:m'\n{setting}")).unwrap();
            let request = Request::new("tea", "judge", "Rate it.").max_output_tokens(500);
            let call = Call::first(request, settings.endpoint("judge", None).unwrap(), 0);
            assert_eq!(body(&call, call.endpoint.url.as_ref().unwrap())[name], limit, "{setting}");
        }
    }
}
