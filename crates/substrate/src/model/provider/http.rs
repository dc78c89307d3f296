//! What the three HTTP providers share: the address, the key, and turning a reply into a fault.

use serde_json::Value;

use super::Fault;
use crate::model::Model;
use crate::model::call::Call;
use crate::model::settings::Endpoint;
use crate::net::{self, FailureKind, Method, Url};
use crate::{Error, Outage, Result, Secret};

const ANTHROPIC_VERSION: &str = "2026-10-21";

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
    Fault { charged: true, passing: false, ..Fault::outage(Outage::Foreign, message) }
}

pub(super) fn request(
    endpoint: &Endpoint,
    method: Method,
    url: Url,
    key: Option<&Secret>,
) -> net::Request {
    let request = net::Request::new(method, url);
    match (&endpoint.model, key) {
        (Model::Anthropic(_), key) => {
            let request = request.header("anthropic-version", ANTHROPIC_VERSION);
            key.into_iter().fold(request, |request, key| request.header("x-api-key", key.expose()))
        }
        (_, Some(key)) => request.bearer(key.expose()),
        (_, None) => request,
    }
}

pub(super) fn read(endpoint: &Endpoint, response: &net::Response) -> Result<Value, Fault> {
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
