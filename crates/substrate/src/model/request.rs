//! What an engine asks, and what it gets back.

use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Model;

/// One question for a model.
///
/// The same request gets the same stored reply, good or bad, so its text must not depend on the
/// clock or on the order of a hash map. To ask again, change the text or raise the attempt.
#[derive(Debug, Clone)]
#[must_use]
pub struct Request {
    pub(super) unit: String,
    pub(super) subject: Option<String>,
    pub(super) role: String,
    pub(super) label: Option<String>,
    pub(super) system: String,
    pub(super) shared: String,
    pub(super) user: String,
    pub(super) schema: Option<Value>,
    pub(super) sample: u32,
    pub(super) attempt: u32,
    pub(super) tries: u32,
    pub(super) max_output_tokens: Option<usize>,
    pub(super) timeout: Option<Duration>,
    pub(super) retries: bool,
    pub(super) model: Option<Model>,
    pub(super) left_out: Option<String>,
}

impl Request {
    /// `unit` is the lasting name of the work, such as a slug or a run id.
    pub fn new(unit: impl Into<String>, role: impl Into<String>, user: impl Into<String>) -> Self {
        Self {
            unit: unit.into(),
            subject: None,
            role: role.into(),
            label: None,
            system: String::new(),
            shared: String::new(),
            user: user.into(),
            schema: None,
            sample: 0,
            attempt: 0,
            tries: 2,
            max_output_tokens: None,
            timeout: None,
            retries: true,
            model: None,
            left_out: None,
        }
    }

    /// The subject of its log lines, if that is not the unit's name.
    pub fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub(super) fn subject(&self) -> &str {
        self.subject.as_deref().unwrap_or(&self.unit)
    }

    /// The role's brief.
    pub fn system(self, text: impl Into<String>) -> Self {
        Self { system: text.into(), ..self }
    }

    /// A prefix of the user's text that several requests have in common, and providers can cache.
    pub fn shared(self, text: impl Into<String>) -> Self {
        Self { shared: text.into(), ..self }
    }

    /// Tells this request from the others of its role in the log and in errors.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Replaces the schema that is derived from the reply's type.
    pub fn schema(self, schema: Value) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Numbers independent answers to one prompt.
    pub fn sample(self, sample: u32) -> Self {
        Self { sample, ..self }
    }

    /// The engine's own saved attempt or round number.
    pub fn attempt(self, attempt: u32) -> Self {
        Self { attempt, ..self }
    }

    /// How many replies to get at most. After a bad one, the model is told why and asked again.
    pub fn tries(self, tries: u32) -> Self {
        Self { tries, ..self }
    }

    /// The longest reply, thinking included, unless the operator has set another.
    pub fn max_output_tokens(self, tokens: usize) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Replaces `model_timeout_seconds`.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Reports a passing fault at once, for an engine whose own rules count the calls.
    pub fn no_retries(self) -> Self {
        Self { retries: false, ..self }
    }

    /// Uses this model rather than the role's.
    pub fn model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Says what did not fit into the prompt. It is logged once, with the call.
    pub fn left_out(self, what: impl Into<String>) -> Self {
        Self { left_out: Some(what.into()), ..self }
    }

    /// The role, with the label if there is one.
    pub(super) fn who(&self) -> String {
        match &self.label {
            Some(label) => format!("{} {label}", self.role),
            None => self.role.clone(),
        }
    }
}

/// A reply that was read and passed its check.
#[derive(Debug, Clone)]
pub struct Answer<T> {
    /// What the check made of the reply.
    pub value: T,
    /// The whole reply, without the model's thinking.
    pub text: String,
    /// The model that gave it.
    pub model: Model,
    /// Of all the calls that this answer took, whenever they were made.
    pub usage: Usage,
    /// Likewise.
    pub duration: Duration,
    /// One, and one more for each bad reply.
    pub calls: u32,
}

/// Tokens, estimated where the provider reports none, and their cost where it is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// The prompt, whether cached or not.
    pub input_tokens: u64,
    /// The reply and its thinking.
    pub output_tokens: u64,
    /// In dollars.
    pub usd: Option<f64>,
}

impl Usage {
    /// In and out together.
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.usd = self.usd.into_iter().chain(other.usd).reduce(|a, b| a + b);
    }
}
