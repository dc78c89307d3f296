//! One call: a request bound to its endpoint, with its final text, its limits and its id.

use std::time::Duration;

use serde_json::{Value, json};

use super::budget::Tokens;
use super::settings::{Endpoint, Thinking};
use super::{Model, Request, Usage, estimate_tokens, fence, schema};
use crate::{Error, Result, files, grouped};

/// Hosted models think before they answer, and their limit counts the thinking.
const THINKING_TOKENS: usize = 8_192;

#[derive(Debug, Clone)]
pub(super) struct Call {
    pub id: String,
    pub request: Request,
    pub endpoint: Endpoint,
    /// The request's text, then the schema, then the reason for asking again.
    pub user: String,
    /// An estimate, for the whole prompt.
    pub input_tokens: usize,
    pub max_output_tokens: usize,
    /// Counts from 1, as bad replies are asked again.
    pub number: u32,
    /// How often the unit has been asked afresh.
    pub generation: u32,
}

impl Call {
    pub fn first(request: Request, endpoint: Endpoint, generation: u32) -> Self {
        let hosted = endpoint.url.is_some() && !endpoint.local;
        let thinks = endpoint.thinking.map_or(hosted, |level| hosted || level != Thinking::Off);
        let thinking = if thinks { THINKING_TOKENS } else { 0 };
        let wanted = request.max_output_tokens.unwrap_or(4_096).saturating_add(thinking);
        let max_output_tokens =
            endpoint.max_output_tokens.unwrap_or(wanted.min(endpoint.context_tokens / 3)).max(1);
        let (id, user, input_tokens) = (String::new(), question(&request), 0);
        Self { id, request, endpoint, user, input_tokens, max_output_tokens, number: 1, generation }
            .sealed()
    }

    /// The call that follows a bad reply. One that was cut off gets more room, if there is any.
    pub fn again(&self, reply: &str, reason: &str, cut_off: bool) -> Self {
        let mut user = question(&self.request);
        user += &format!("\n\n## Another try\n\nYour last reply could not be used: {reason}");
        if !cut_off && !reply.is_empty() && estimate_tokens(reply) <= self.margin() / 2 {
            user += &format!("\n\n{}", fence("That reply", reply));
        }
        user += "\n\nWrite the whole reply again, with that put right.";
        Self { user, number: self.number + 1, ..self.clone() }.sealed().doubled(cut_off.into())
    }

    /// With a longer reply allowed, as far as the context and the operator's own limit let it.
    pub fn doubled(mut self, times: u32) -> Self {
        if self.endpoint.max_output_tokens.is_none() {
            let free = self.endpoint.context_tokens.saturating_sub(self.input_tokens);
            let limit = self.max_output_tokens;
            self.max_output_tokens = (limit << times).min(free).max(limit);
        }
        self
    }

    /// Whether the engine may have asked for this before, in other words or under another number.
    pub fn is_a_repeat(&self) -> bool {
        self.request.attempt > 0 || self.generation > 0
    }

    /// How the ids of this role's calls for this unit begin.
    pub fn role_prefix(&self) -> String {
        format!("{}{}-", prefix(&self.request.unit), slug(&self.request.role))
    }

    /// Whether the calls begin with the same text, long enough for Anthropic to cache.
    pub fn shares_a_cache_with(&self, other: &Request) -> bool {
        const SHORTEST_CACHED: usize = 1_024;
        let Request { system, shared, .. } = &self.request;
        matches!(self.endpoint.model, Model::Anthropic(_))
            && (system, shared) == (&other.system, &other.shared)
            && estimate_tokens(system) + estimate_tokens(shared) >= SHORTEST_CACHED
    }

    /// Works out what follows from the text: the id and the size.
    fn sealed(mut self) -> Self {
        let Request { unit, role, system, shared, sample, attempt, .. } = &self.request;
        let counters = [*sample, *attempt, self.number, self.generation];
        let parts = json!([unit, role, self.endpoint.model, system, shared, self.user, counters]);
        let digest = files::digest(parts.to_string());
        self.input_tokens = [system, shared, &self.user].map(|t| estimate_tokens(t)).iter().sum();
        self.id = self.role_prefix() + &digest[..12];
        self
    }

    /// The user's message, for a provider that finds a shared prefix by itself.
    pub fn message(&self) -> String {
        paragraphs(&[&self.request.shared, &self.user])
    }

    /// Everything that the model reads, as one text.
    pub fn prompt(&self) -> String {
        paragraphs(&[&self.request.system, &self.request.shared, &self.user]) + "\n"
    }

    pub fn strict_schema(&self) -> Option<Value> {
        schema::strict(self.request.schema.as_ref()?)
    }

    pub fn timeout(&self) -> Duration {
        self.request.timeout.unwrap_or(self.endpoint.timeout)
    }

    /// Kept free for the schema and for asking again.
    fn margin(&self) -> usize {
        self.endpoint.context_tokens / 8
    }

    pub fn room(&self) -> usize {
        let taken = self.input_tokens + self.max_output_tokens + self.margin();
        self.endpoint.context_tokens.saturating_sub(taken)
    }

    pub fn check_size(&self) -> Result<()> {
        let (input, context) = (self.input_tokens, self.endpoint.context_tokens);
        if input + self.max_output_tokens <= context {
            return Ok(());
        }
        let [input, output, context] =
            [input, self.max_output_tokens, context].map(|n| grouped(n as u64));
        Err(Error::attention(format!(
            "the prompt is too large: about {input} tokens, and {output} for the reply, \
             do not fit in `context_tokens` ({context})"
        ))
        .hint("raise `context_tokens` if the model allows it, or give it less input"))
    }

    /// What is reserved before the call is sent.
    pub fn most(&self) -> Usage {
        let (input, output) = (self.input_tokens as u64, self.max_output_tokens as u64);
        let tokens = match self.endpoint.model {
            // Claude's newer tokeniser makes about 30% more tokens of the same text.
            Model::Anthropic(_) => {
                Tokens { cache_write: input * 13 / 10, output, ..Tokens::default() }
            }
            _ => Tokens { input, output, ..Tokens::default() },
        };
        tokens.priced(self.endpoint.price)
    }

    /// The role and its model, to open a message.
    pub fn who(&self) -> String {
        format!("{} ({})", self.request.who(), self.endpoint.model)
    }
}

/// The schema is in the text too, because some servers enforce it without showing it to the model.
fn question(request: &Request) -> String {
    let format = request.schema.as_ref().map_or(String::new(), |schema| {
        format!(
            "## Reply format\n\nReply with one JSON value that follows this JSON Schema, and \
             nothing else.\n\n```json\n{schema}\n```"
        )
    });
    paragraphs(&[&request.user, &format])
}

fn paragraphs(parts: &[&str]) -> String {
    let parts = parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n\n")
}

/// The unit's name as far as a file name can hold it, then a hash that keeps units apart.
pub(super) fn prefix(unit: &str) -> String {
    format!("{}-{}-", slug(unit), &files::digest(unit)[..8])
}

fn slug(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.collect::<Vec<_>>().join("-").chars().take(40).collect();
    if slug.is_empty() { "unit".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}
