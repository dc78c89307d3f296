//! What the three HTTP providers share: the address, the key, and turning a reply into a fault.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Fault, anthropic};
use crate::model::Model;
use crate::model::call::Call;
use crate::model::settings::Endpoint;
use crate::net::{self, FailureKind, Method, Url};
use crate::{Error, Outage, Result, Secret};

/// Posts `body` and returns the reply's JSON.
///
/// Servers differ in the optional fields that they take. When one answers 400, `adapt` may change
/// the body in the light of what it said, and the call is sent again: a refusal costs nothing.
pub(super) fn post(
    call: &Call,
    url: Url,
    key: Option<&Secret>,
    mut body: Value,
    adapt: fn(&mut serde_json::Map<String, Value>, &str) -> bool,
) -> Result<Value, Fault> {
    let on_this_machine = net::is_loopback(&url);
    let mut request = request(&call.endpoint, Method::POST, url, key).timeout(call.timeout());
    if on_this_machine {
        request = request.header("x-siblings-role", &call.request.role);
    }
    loop {
        let response = request.clone().json(&body).send()?;
        let refused = matches!(response.status, 400 | 422);
        if !(refused && body.as_object_mut().is_some_and(|body| adapt(body, &response.text()))) {
            return read(&call.endpoint, &response);
        }
    }
}

/// Checks the address and the key by listing the models, which is free. Returns a doubt, if the
/// list settles nothing.
pub(in crate::model) fn ping(
    endpoint: &Endpoint,
    url: &Url,
    key: Option<&Secret>,
) -> Result<Option<String>> {
    let get = |url| request(endpoint, Method::GET, url, key);
    let name = endpoint.model.name().unwrap_or_default();
    let request = match &endpoint.model {
        Model::Ollama(_) => request(endpoint, Method::POST, super::ollama::url(url, "show"), key)
            .json(&json!({"model": name})),
        Model::Anthropic(_) => {
            get(net::join(&anthropic::base(url), "models")).query("limit", "1000")
        }
        _ => get(net::join(&trimmed(url, &["/chat/completions"]), "models")),
    };
    let response = request
        .timeout(Duration::from_secs(10))
        .send()
        .map_err(|failure| Fault::from(failure).error)?;
    if matches!(response.status, 404 | 405 | 501) && !matches!(endpoint.model, Model::Ollama(_)) {
        return Ok(Some(
            "the server lists no models, so the name and the key are unchecked".to_owned(),
        ));
    }
    let listing = read(endpoint, &response).map_err(|fault| fault.error)?;
    let ids =
        listing["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
    let ids: Vec<_> = ids.collect();
    // A server with one model answers to any name, and an alias is the start of a dated name.
    let unlisted = ids.len() > 1 && !ids.iter().any(|id| id.starts_with(name));
    let nearest = ids.iter().filter(|_| unlisted).min_by_key(|id| strsim::levenshtein(id, name));
    Ok(nearest.map(|id| format!("the server does not list `{name}`; the nearest is `{id}`")))
}

/// `url` without the endings that people paste along with a base address.
pub(super) fn trimmed(url: &Url, endings: &[&str]) -> Url {
    let path = url.path().trim_end_matches('/');
    let path = endings.iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path));
    let mut url = url.clone();
    url.set_path(path);
    url
}

/// A 200 that is not this provider's reply: most often a web page, or another provider's server.
pub(super) fn foreign(reply: &str) -> Fault {
    let message = format!("the server's answer is not a model's reply: {}", net::excerpt(reply));
    let Fault { error, .. } = Fault::lost(message);
    Fault {
        charged: true,
        ..error.hint("check that `model_url` serves this provider's API").into()
    }
}

fn request(endpoint: &Endpoint, method: Method, url: Url, key: Option<&Secret>) -> net::Request {
    let request = net::Request::new(method, url);
    match (&endpoint.model, key) {
        (Model::Anthropic(_), key) => anthropic::with_headers(request, key),
        (_, Some(key)) => request.bearer(key.expose()),
        (_, None) => request,
    }
}

fn read(endpoint: &Endpoint, response: &net::Response) -> Result<Value, Fault> {
    let (text, reply) = (response.text(), response.json::<Value>());
    let error = reply.as_ref().map_or(&Value::Null, |reply| &reply["error"]);
    let status = match (response.is_success(), error) {
        (true, Value::Null) => return reply.map_err(|_| foreign(&text)),
        // A gateway that has begun its reply reports the model's failure inside it.
        (true, _) => error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(502),
        (false, _) => response.status,
    };
    let said = error["message"].as_str().or(error.as_str()).unwrap_or(&text);
    let mut fault = Fault::refusal(endpoint, status, said, &text);
    fault.retry_after = response.retry_after();
    if let Some(advice) = response.header("x-should-retry").and_then(|advice| advice.parse().ok()) {
        fault.passing = advice;
    }
    Err(fault)
}

impl From<net::Failure> for Fault {
    fn from(failure: net::Failure) -> Self {
        let message = failure.to_string();
        match failure.kind {
            FailureKind::NeverSent => Self::outage(Outage::Unreachable, message),
            FailureKind::TimedOut => Self::outage(Outage::TimedOut, message),
            FailureKind::Lost => Self::lost(message),
            FailureKind::TooLarge => {
                let error =
                    Error::attention(message).hint("check `model_url` and `max_output_tokens`");
                Self { charged: true, this_call_only: true, ..error.into() }
            }
        }
    }
}
