//! What the three HTTP providers share: the address, the key, and turning a reply into a fault.

use std::sync::{Mutex, PoisonError};

use serde_json::{Map, Value};

use super::{Charge, Fault, Server};
use crate::model::Model;
use crate::model::call::Call;
use crate::model::settings::Endpoint;
use crate::net::{self, FailureKind, Method, Url};
use crate::{Error, Outage, Result};

const ANTHROPIC_VERSION: &str = "2026-10-21";

/// Changes a body in the light of what a server said of it, and names the field that it changed.
type Adapt = fn(&mut Map<String, Value>, &str) -> Option<&'static str>;

/// Posts `body`, and returns the reply's JSON with a note of each field that was refused.
///
/// Servers differ in the optional fields that they take. When one answers 400 and `adapt` can
/// change the body, the call is sent again, since a refusal costs nothing. The run's later calls
/// are adapted before they are sent.
pub(super) fn post(
    call: &Call,
    server: &Server,
    url: Url,
    mut body: Value,
    adapt: Adapt,
) -> Result<(Value, Vec<String>), Fault> {
    static REFUSALS: Mutex<Vec<(Endpoint, String)>> = Mutex::new(Vec::new());
    let refusals = || REFUSALS.lock().unwrap_or_else(PoisonError::into_inner);
    let note = |body: &mut Value, said: &str| {
        adapt(body.as_object_mut()?, said).map(|field| format!("the server refused `{field}`"))
    };
    let earlier = refusals().clone().into_iter().filter(|(at, _)| at.is_same_as(&call.endpoint));
    let mut notes: Vec<_> = earlier.filter_map(|(_, said)| note(&mut body, &said)).collect();

    let on_this_machine = net::is_loopback(&url);
    let mut request = server.request(&call.endpoint, Method::POST, url).timeout(call.timeout());
    if on_this_machine {
        request = request.header("x-siblings-role", &call.request.role);
    }
    loop {
        let response = request.clone().json(&body).send()?;
        let said = matches!(response.status, 400 | 422).then(|| response.text());
        let Some((note, said)) = said.and_then(|said| Some((note(&mut body, &said)?, said))) else {
            return Ok((read(&call.endpoint, &response)?, notes));
        };
        notes.push(note);
        refusals().push((call.endpoint.clone(), said));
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
    Fault { charge: Charge::Most, passing: false, ..Fault::outage(Outage::Foreign, message) }
}

impl Server {
    pub(super) fn request(&self, endpoint: &Endpoint, method: Method, url: Url) -> net::Request {
        let request = net::Request::new(method, url);
        if !matches!(endpoint.model, Model::Anthropic(_)) {
            return self.key.iter().fold(request, |request, key| request.bearer(key.expose()));
        }
        let headers = [("x-api-key", &self.key), ("anthropic-workspace-id", &self.workspace)];
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let request = request.header("anthropic-version", ANTHROPIC_VERSION);
        headers.fold(request, |request, (name, value)| request.header(name, value.expose()))
    }
}

pub(super) fn read(endpoint: &Endpoint, response: &net::Response) -> Result<Value, Fault> {
    // Gemini wraps an error in a list.
    let reply = response.parse::<Value>().map(|reply| reply.get(0).cloned().unwrap_or(reply));
    let text = response.text();
    let error = reply.as_ref().map_or(&Value::Null, |reply| &reply["error"]);
    let status = match (response.is_success(), error) {
        (true, Value::Null) => return reply.map_err(|_| foreign(&text)),
        // A gateway that has begun its reply reports the model's failure inside it.
        (true, _) => error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(502),
        (false, _) => response.status,
    };
    let said = error["message"].as_str().or(error.as_str()).unwrap_or(&text);
    let mut fault = if status == 402 && response.retry_after().is_some() {
        // OpenRouter says so when the calls in flight have reserved too much of the balance.
        Fault::outage(
            Outage::RateLimited,
            format!("rate limited (HTTP 402: {})", net::excerpt(said)),
        )
    } else {
        Fault::refusal(endpoint, status, said, &text)
    };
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
                Self { charge: Charge::Most, this_call_only: true, ..error.into() }
            }
        }
    }
}
