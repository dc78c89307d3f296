//! The operator's own agents, on an Agent Studio server.

use std::time::Duration;

use serde_json::{Value, json};
use substrate::{
    Error, Result, Secret, View,
    net::{self, FailureKind, Request, Response, Url},
    redact,
};

use super::Called;
use crate::{
    agent::{Agent, MissKind},
    config::Config,
    text::clip,
};

const KEY: &str = "AGENT_STUDIO_API_KEY";

/// In UTF-16 units.
const LONGEST_MESSAGE: usize = 10_000;
/// How the server words its own failures, which it sends as the agent's reply with status 200.
const FAILURES: [&str; 7] = [
    "AI call failed:",
    "I encountered an error in the flow",
    "I seem to be stuck in a loop",
    "Something went wrong. Let me try to continue",
    "This conversation has reached its processing limit",
    "This flow is empty",
    "Unsupported node type:",
];

pub struct Endpoint {
    agent: Agent,
    url: Url,
    key: Secret,
}

/// As much of a message as the server takes.
pub fn fitted(message: &str) -> &str {
    let mut units = 0;
    let over = message.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > LONGEST_MESSAGE
    });
    over.map_or(message, |(at, _)| &message[..at])
}

impl Endpoint {
    pub fn of(cx: &View, config: &Config, agent: Agent) -> Result<Self> {
        let studio = &config.agent_studio;
        let unset = |key: &str, value: &str| {
            Error::attention(format!(
                "`agents` is \"agent-studio\", and `agent_studio.{key}` is not set"
            ))
            .hint(format!("run `soma init --set agent_studio.{key}={value}`"))
        };
        let base = studio.url.as_ref().ok_or_else(|| unset("url", "URL"))?;
        let id = [&studio.ti, &studio.hw, &studio.cr][agent as usize].as_deref();
        let id = id
            .map(str::trim)
            .filter(|id| !id.is_empty())
            .ok_or_else(|| unset(agent.role(), "ID"))?;
        let mut url = net::join(&base.0, "api/agents");
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend([id, "chat"]);
        }
        Ok(Self { agent, url, key: cx.require_secret(KEY)? })
    }

    pub fn chat(&self, message: &str, timeout: Duration) -> Called<String> {
        let request = Request::post(self.url.clone()).bearer(self.key.expose());
        // The server reads `x-api-key`; a proxy before it may read the other.
        let request = request.header("x-api-key", self.key.expose());
        match request.json(&json!({ "message": message, "async": false })).timeout(timeout).send() {
            Ok(response) => self.read(&response),
            Err(failure) => match failure.kind {
                FailureKind::NeverSent => Err(Error::from(failure).context("Agent Studio")),
                FailureKind::TimedOut => Ok(Err(MissKind::Timeout.because(failure))),
                FailureKind::Lost | FailureKind::TooLarge => {
                    Ok(Err(MissKind::Error.because(failure)))
                }
            },
        }
    }

    fn read(&self, response: &Response) -> Called<String> {
        let body: Value = response.parse().unwrap_or_default();
        let error = body["error"].as_str().or(body["error"]["message"].as_str());
        let said = error.map_or_else(|| response.excerpt(), |error| clip(error, 300).to_owned());
        let said = redact(&format!("Agent Studio answered HTTP {}: {said}", response.status));
        let role = self.agent.role();
        match response.status {
            // A success that is not JSON is a login page, or some other stand-in.
            status
                if matches!(status, 429 | 503 | 529)
                    || (response.is_success() && !body.is_object()) =>
            {
                return Err(
                    Error::outage(said).hint("the trend is kept, and the next tick asks again")
                );
            }
            402 => {
                return Err(
                    Error::waiting(said).hint("raise the agent's budget there; the trend is kept")
                );
            }
            401 | 403 => {
                return Err(
                    Error::attention(said).hint(format!("correct {KEY}; the trend is kept"))
                );
            }
            300..=399 | 404 | 405 => {
                return Err(Error::attention(said)
                    .hint(format!("check `agent_studio.url` and `agent_studio.{role}`")));
            }
            200..=299 if body["success"] != false => {}
            400..=499 => return Ok(Err(MissKind::Refused.because(said))),
            _ => return Ok(Err(MissKind::Error.because(said))),
        }
        let mut messages = body["data"]["messages"].as_array().into_iter().flatten();
        let last = messages.rfind(|message| message["role"] == "assistant");
        Ok(match last.map(|message| &message["content"]) {
            Some(Value::String(text))
                if FAILURES.iter().any(|it| text.trim_start().starts_with(it)) =>
            {
                Err(MissKind::Error
                    .because(format!("Agent Studio says: {}", clip(&redact(text), 300))))
            }
            Some(Value::String(text)) => Ok(redact(text)),
            Some(object @ Value::Object(_)) => Ok(redact(&object.to_string())),
            _ => {
                Err(MissKind::Error.because(format!("there is no assistant message where {said}")))
            }
        })
    }
}
