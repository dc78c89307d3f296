//! What a model is for, and the words in which messages speak of it.

use std::fmt::Display;

use substrate::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// Whether a passage bears a claim out: the `nli` judge.
    Entailment,
    /// How near two texts are in meaning: the encoder that finds sources.
    Similarity,
}

impl Task {
    /// The table of its settings.
    pub fn key(self) -> &'static str {
        match self {
            Self::Entailment => "nli",
            Self::Similarity => "encoder",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Entailment => "judge",
            Self::Similarity => "encoder",
        }
    }

    pub fn default_model(self) -> &'static str {
        match self {
            Self::Entailment => "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
            Self::Similarity => "sentence-transformers/all-MiniLM-L6-v2",
        }
    }

    /// The model that messages call `name` is broken, or of the wrong kind.
    pub fn unsupported(self, name: impl Display, cause: impl Display) -> Error {
        match self {
            Self::Entailment => Error::attention(format!("the nli judge cannot use {name}: {cause}")).hint(
                "choose a whole DeBERTa-v3 or RoBERTa entailment model, or unset `nli.model` and `nli.folder` for the default",
            ),
            Self::Similarity => Error::attention(format!("the encoder cannot use {name}: {cause}")).hint(
                "choose a whole BERT sentence encoder, or unset `encoder.folder` and set `encoder.model` to \"none\"",
            ),
        }
    }

    /// A download failed: for a while if `may_pass`, else because the hub has not got the model.
    pub fn undelivered(self, message: impl Display, may_pass: bool) -> Error {
        match self {
            Self::Similarity => Error::outage(message).hint(
                "the next tick resumes the download; to rank by words alone, run `research init --set encoder.model=\"none\"`",
            ),
            Self::Entailment if may_pass => Error::outage(message).hint(
                "the next try resumes the download; without a network, set `nli.folder` to a copy of the model",
            ),
            Self::Entailment => Error::attention(message).hint(
                "check `nli.model` and `nli.hub_url`, or download the model yourself and set `nli.folder`",
            ),
        }
    }
}
