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

use super::budget::Tokens;
use super::call::Call;
use super::failure::BadReply;
use super::settings::Endpoint;
use super::{Model, Request};
use crate::child::Program;
use crate::net::{Url, excerpt};
use crate::{Error, Instance, Outage, Result, Secret, pattern};

pub(super) use command::program_path;
pub(super) use ping::ping;

/// The way to a model, opened on the engine's thread and used on a worker.
#[derive(Clone)]
pub(super) enum Route {
    Http(Server),
    Program(Program),
}

/// An address, and what is sent to it with every request.
#[derive(Clone)]
pub(super) struct Server {
    url: Url,
    key: Option<Secret>,
    /// For an Anthropic key that belongs to no single workspace.
    workspace: Option<Secret>,
}

const PROBE: &str = "Reply with the one word: ready";
const WORKSPACE: &str = "ANTHROPIC_WORKSPACE_ID";
const CLAUDE_FOLDER: &str = "CLAUDE_CONFIG_DIR";

impl Route {
    /// Fails, before anything is reserved, if the key or the program is missing.
    pub fn open(cx: &Instance, endpoint: &Endpoint) -> Result<Self> {
        let Some(url) = endpoint.url.clone() else {
            let program = cx.program(program_path(cx, &endpoint.model)?);
            let is_claude = matches!(endpoint.model, Model::ClaudeCli(_));
            return Ok(Self::Program(
                match is_claude.then(|| cx.secret(CLAUDE_FOLDER)).flatten() {
                    Some(folder) => program.env(CLAUDE_FOLDER, folder.expose()),
                    None => program,
                },
            ));
        };
        let key = endpoint.key_name.as_ref().map(|name| cx.require_secret(name)).transpose()?;
        let workspace = matches!(endpoint.model, Model::Anthropic(_)).then(|| cx.secret(WORKSPACE));
        Ok(Self::Http(Server { url, key, workspace: workspace.flatten() }))
    }

    /// An empty reply is the item's fault only if the model answers a question that any could.
    pub fn send(&self, call: &Call) -> Result<Completion, Fault> {
        let is_empty =
            |reply: &Completion| reply.stop == Stop::Done && reply.text.trim().is_empty();
        let mut reply = self.send_once(call)?;
        if is_empty(&reply) {
            let probe = Request::new(&call.request.unit, &call.request.role, PROBE);
            let probe = self.send_once(&Call::first(probe, call.endpoint.clone(), 0))?;
            if is_empty(&probe) {
                let message = "the model answers every question with nothing".to_owned();
                return Err(Fault {
                    charge: Charge::Prompt,
                    ..Fault::outage(Outage::Empty, message)
                });
            }
            if let (Some(tokens), Some(more)) = (&mut reply.tokens, probe.tokens) {
                tokens.input = tokens.input.saturating_add(more.input);
                tokens.output = tokens.output.saturating_add(more.output);
            }
        }
        Ok(reply)
    }

    fn send_once(&self, call: &Call) -> Result<Completion, Fault> {
        match (self, &call.endpoint.model) {
            (Self::Http(server), Model::Anthropic(_)) => anthropic::send(call, server),
            (Self::Http(server), Model::Ollama(_)) => ollama::send(call, server),
            (Self::Http(server), _) => openai::send(call, server),
            (Self::Program(program), Model::ClaudeCli(_)) => claude::send(call, program.clone()),
            (Self::Program(program), _) => command::send(call, program.clone()),
        }
    }
}

/// The failure of an item that the model will not discuss. `notes` are its reasons, if it gave any.
pub(super) fn refused(call: &Call, notes: &[String]) -> Error {
    let why: String = notes.iter().map(|note| format!(", {note}")).collect();
    Error::of_reply(BadReply::Refused, format!("the model refused the request{why}")).hint(format!(
        "if it is harmless, set another model as `roles.{}.model`",
        call.request.role
    ))
}

/// A reply, usable or not, that may have been paid for.
#[derive(Debug, Default)]
pub(super) struct Completion {
    pub text: String,
    pub stop: Stop,
    pub tokens: Option<Tokens>,
    pub usd: Option<f64>,
    /// What the provider refused, and why.
    pub notes: Vec<String>,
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
    pub charge: Charge,
    /// It says nothing about other calls to this model.
    pub this_call_only: bool,
}

/// How much of its reservation a failed call keeps.
#[derive(Debug, Clone, Copy)]
pub(super) enum Charge {
    Nothing,
    Prompt,
    /// The model may have answered.
    Most,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self {
            error,
            passing: false,
            retry_after: None,
            charge: Charge::Nothing,
            this_call_only: false,
        }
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
            Outage::Overloaded | Outage::Empty | Outage::Failed => {
                "the work is kept, and the next run asks again"
            }
        };
        let passing = !matches!(kind, Outage::Unreachable | Outage::TimedOut | Outage::Empty);
        let error = Error::outage(message).caused_by(kind).hint(hint);
        let charge = if kind == Outage::TimedOut { Charge::Most } else { Charge::Nothing };
        Self { passing, charge, ..error.into() }
    }

    /// The model may have answered, but the answer did not arrive in a usable form.
    fn lost(message: String) -> Self {
        Self { charge: Charge::Most, ..Self::outage(Outage::Failed, message) }
    }

    /// Reads an HTTP status and its error body. Providers agree on few codes, so words count too.
    fn refusal(endpoint: &Endpoint, status: u16, said: &str, body: &str) -> Self {
        let said = format!("HTTP {status}: {}", excerpt(said));
        let said = said.trim_end_matches([':', ' ']);
        let stop = |cause: &str, hint: &str| {
            Self::from(Error::attention(format!("{cause} ({said})")).hint(hint))
        };
        let lower = body.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        let too_large =
            pattern!(r"context[ _](size|length|window)|prompt is too long|too many tokens");
        let no_credit =
            ["insufficient_quota", "spend_limit", "credit balance", "usage limits", "budget limit"];
        // Gemini answers a bad key with a 400.
        let status = if status == 400 && says(&["valid api key"]) { 401 } else { status };
        match (status, &endpoint.key_name) {
            (403, _) if says(&["moderation"]) => {
                let error = Error::of_reply(
                    BadReply::Refused,
                    format!("the provider refused the prompt ({said})"),
                );
                Self {
                    this_call_only: true,
                    ..error.hint("if it is harmless, set another model for this role").into()
                }
            }
            _ if status == 402 || says(&no_credit) => stop(
                "the account is out of credit",
                "add credit or raise the limit at the provider",
            ),
            (400, _) if says(&["anthropic-workspace-id"]) => stop(
                "the key needs a workspace",
                &format!("put the workspace's id in secrets.env as {WORKSPACE}"),
            ),
            (401 | 403, Some(name)) => stop(
                "the key was refused",
                &format!("check {name} in secrets.env or the environment"),
            ),
            (401 | 403, None) if endpoint.url.is_none() => stop(
                "the login was refused",
                "run `claude` and log in; if it logs in through variables, such as CLAUDE_CODE_OAUTH_TOKEN, name them in `pass_env`",
            ),
            (401 | 403, None) => stop(
                "the server wants a key",
                "set `api_key_env` to the name of the variable that holds it",
            ),
            _ if status == 413 || (status != 429 && too_large.is_match(&lower)) => {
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
