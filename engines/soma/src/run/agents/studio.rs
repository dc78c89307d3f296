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

pub struct Endpoint {
    agent: Agent,
    url: Url,
    key: Secret,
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
        match request.json(&json!({ "message": message })).timeout(timeout).send() {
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
        let body: Value = response.json().unwrap_or_default();
        let error = body["error"].as_str().or(body["error"]["message"].as_str());
        let said = error.map_or_else(|| response.excerpt(), |error| clip(error, 300).to_owned());
        let said = redact(&format!("Agent Studio answered HTTP {}: {said}", response.status));
        let role = self.agent.role();
        match response.status {
            429 => {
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
            _ => return Ok(Err(MissKind::Error.because(said))),
        }
        let mut messages = body["data"]["messages"].as_array().into_iter().flatten();
        let last = messages.rfind(|message| message["role"] == "assistant");
        Ok(match last.map(|message| &message["content"]) {
            Some(Value::String(text)) => Ok(redact(text)),
            Some(object @ Value::Object(_)) => Ok(redact(&object.to_string())),
            _ => {
                Err(MissKind::Error.because(format!("there is no assistant message where {said}")))
            }
        })
    }
}
