//! What an engine says of its queue, and of whatever needs a person.

use std::fmt;

use serde::Serialize;

/// An engine's part of `status`.
#[derive(Debug, Clone, Default)]
pub struct Status {
    pub(super) queued: usize,
    pub(super) facts: Vec<Fact>,
    pub(super) needs: Vec<Need>,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Fact {
    pub(super) label: String,
    pub(super) value: String,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Need {
    subject: Option<String>,
    pub(super) detail: String,
    pub(super) fault: bool,
}

impl Status {
    /// `queued` counts the units of work that ticks have yet to do.
    pub fn new(queued: usize) -> Self {
        Self { queued, ..Self::default() }
    }

    /// Adds a line. `label` is a word or two, capitalised.
    pub fn fact(&mut self, label: &str, value: impl fmt::Display) {
        self.facts.push(Fact { label: label.to_owned(), value: value.to_string() });
    }

    /// Something is wrong until a person acts, so `status --check` fails. `detail` ends with the
    /// next step and holds no countdown, because `on_attention` runs for each new wording.
    pub fn fault(&mut self, subject: impl fmt::Display, detail: impl fmt::Display) {
        self.need(subject.to_string(), detail.to_string(), true);
    }

    /// It is a person's turn, as with an approval. Like [`Self::fault`], but healthy.
    pub fn awaits(&mut self, subject: impl fmt::Display, detail: impl fmt::Display) {
        self.need(subject.to_string(), detail.to_string(), false);
    }

    fn need(&mut self, subject: String, detail: String, fault: bool) {
        self.needs.push(Need { subject: Some(subject).filter(|s| !s.is_empty()), detail, fault });
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Some(subject) => write!(f, "{subject}: {}", self.detail),
            None => f.write_str(&self.detail),
        }
    }
}
