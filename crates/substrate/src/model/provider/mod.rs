//! Sending one call. Each wire format has a file; what their answers and faults mean is here.

mod anthropic;
mod claude;
mod command;
mod http;
mod ollama;
mod openai;
mod ping;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Model;
use super::budget::Tokens;
use super::call::Call;
use super::settings::Endpoint;
use crate::child::Program;
use crate::net::{Url, excerpt};
use crate::{Error, Instance, Outage, Result, Secret, pattern};

pub(super) use command::program_path;
pub(super) use ping::ping;

/// The way to a model, opened on the engine's thread and used on a worker.
pub(super) enum Route {
    Http { url: Url, key: Option<Secret> },
    Program(Program),
}

impl Route {
    /// Fails, before anything is reserved, if the key or the program is missing.
    pub fn open(cx: &Instance, endpoint: &Endpoint) -> Result<Self> {
        let Some(url) = endpoint.url.clone() else {
            return Ok(Self::Program(cx.program(program_path(cx, &endpoint.model)?)));
        };
        let key = endpoint.key_name.as_ref().map(|name| cx.require_secret(name));
        Ok(Self::Http { url, key: key.transpose()? })
    }

    pub fn send(self, call: &Call) -> Result<Completion, Fault> {
        match (self, &call.endpoint.model) {
            (Self::Http { url, key }, Model::Anthropic(_)) => {
                anthropic::send(call, &url, key.as_ref())
            }
            (Self::Http { url, key }, Model::Ollama(_)) => ollama::send(call, &url, key.as_ref()),
            (Self::Http { url, key }, _) => openai::send(call, &url, key.as_ref()),
            (Self::Program(program), Model::ClaudeCli(_)) => claude::send(call, program),
            (Self::Program(program), _) => command::send(call, program),
        }
    }
}

/// A reply, usable or not, that may have been paid for.
#[derive(Debug, Default)]
pub(super) struct Completion {
    pub text: String,
    pub stop: Stop,
    pub tokens: Option<Tokens>,
    pub usd: Option<f64>,
}

/// Why the model stopped writing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stop {
    #[default]
    Done,
    CutOff,
    Refused,
    OffSchema,
}

/// A call that produced no reply.
#[derive(Debug)]
pub(super) struct Fault {
    pub error: Error,
    /// Worth another try within this run.
    pub passing: bool,
    pub retry_after: Option<Duration>,
    /// The model may have answered, so the reservation stays.
    pub charged: bool,
    /// It says nothing about other calls to this model.
    pub this_call_only: bool,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, passing: false, retry_after: None, charged: false, this_call_only: false }
    }
}

impl Fault {
    fn outage(kind: Outage, message: String) -> Self {
        let hint = match kind {
            Outage::TimedOut => {
                "the next run asks again; for a slow model, raise `model_timeout_seconds`"
            }
            Outage::Unreachable => {
                "check that the server is up and `model_url` is right; the next run asks again"
            }
            Outage::RateLimited => {
                "the next run asks again; if it keeps happening, lower `parallel_calls`"
            }
            Outage::Foreign => "check that `model_url` serves this provider's API",
            Outage::Overloaded | Outage::Failed => "the work is kept, and the next run asks again",
        };
        let passing = !matches!(kind, Outage::Unreachable | Outage::TimedOut);
        let error = Error::outage(message).with_outage(kind).hint(hint);
        Self { passing, charged: kind == Outage::TimedOut, ..error.into() }
    }

    /// The model may have answered, but the answer did not arrive in a usable form.
    fn lost(message: String) -> Self {
        Self { charged: true, ..Self::outage(Outage::Failed, message) }
    }

    /// Reads an HTTP status and its error body. Providers agree on few codes, so words count too.
    fn refusal(endpoint: &Endpoint, status: u16, said: &str, body: &str) -> Self {
        let said = format!("HTTP {status}: {}", excerpt(said));
        let said = said.trim_end_matches([':', ' ']);
        let stop = |cause: &str, hint: &str| {
            Self::from(Error::attention(format!("{cause} ({said})")).hint(hint))
        };
        let too_large =
            pattern!(r"(?i)context[ _](size|length|window)|prompt is too long|too many tokens");
        let no_credit = pattern!(r"(?i)insufficient_quota|spend_limit|credit balance|usage limits");
        match (status, &endpoint.key_name) {
            (401 | 403, Some(name)) => stop(
                "the key was refused",
                &format!("check {name} in secrets.env or the environment"),
            ),
            (401 | 403, None) if endpoint.url.is_none() => {
                stop("the login was refused", "run `claude` and log in")
            }
            (401 | 403, None) => stop(
                "the server wants a key",
                "set `api_key_env` to the name of the variable that holds it",
            ),
            _ if status == 402 || no_credit.is_match(body) => stop(
                "the account is out of credit",
                "add credit or raise the limit at the provider",
            ),
            _ if status == 413 || (status != 429 && too_large.is_match(body)) => {
                let hint = "lower `context_tokens` to what the server allows, or give the server a larger context";
                Self { this_call_only: true, ..stop("the prompt is too large for the model", hint) }
            }
            (404, _) => stop(
                "the model or address is unknown",
                &match &endpoint.model {
                    Model::Ollama(name) => {
                        format!("run `ollama pull {}`, or correct `model`", crate::quote(name))
                    }
                    _ => "check the name in `model`, and `model_url`, which usually ends in /v1"
                        .to_owned(),
                },
            ),
            (429, _) => Self::outage(Outage::RateLimited, format!("rate limited ({said})")),
            (408 | 409 | 500.., _) => Self::outage(
                match status {
                    503 | 529 => Outage::Overloaded,
                    _ if body.trim_start().starts_with('<') => Outage::Foreign,
                    _ => Outage::Failed,
                },
                format!("the server is overloaded or failing ({said})"),
            ),
            (300..=399, _) => stop(
                "the server redirects, which is not followed",
                "set `model_url` to the final address",
            ),
            _ => {
                let hint = "check `model`, `model_url` and `max_output_tokens`";
                Self { this_call_only: true, ..stop("the request was refused", hint) }
            }
        }
    }
}
