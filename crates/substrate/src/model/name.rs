//! The value of a `model` setting.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A provider, and the model or program to use there.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Model {
    /// No model: code does what it can alone.
    #[default]
    None,
    /// Anthropic's Messages API.
    Anthropic(String),
    /// OpenAI, or a compatible server.
    OpenAi(String),
    /// Ollama's own API.
    Ollama(String),
    /// `claude -p`, with its default model unless one is named.
    ClaudeCli(Option<String>),
    /// The program and its arguments.
    Command(Vec<String>),
    /// A person or an agent answers each request in a file.
    Files,
}

impl Model {
    /// The model's name at its provider.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Anthropic(name) | Self::OpenAi(name) | Self::Ollama(name) => Some(name),
            Self::ClaudeCli(name) => name.as_deref(),
            Self::None | Self::Command(_) | Self::Files => None,
        }
    }

    /// The program that a call starts, if any.
    pub fn program(&self) -> Option<&str> {
        match self {
            Self::ClaudeCli(_) => Some("claude"),
            Self::Command(words) => words.first().map(String::as_str),
            _ => None,
        }
    }
}

/// Why a text names no model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotAModel {
    /// Its command cannot be split into words.
    #[error("`{0}` has an unclosed quote or names no program")]
    Command(String),
    /// Its provider is unknown, or lacks a name.
    #[error(
        "`{0}` is not a model; write anthropic:NAME, openai:NAME, ollama:NAME, \
         claude-cli[:NAME], command:PROGRAM ARGS, files or none"
    )]
    Provider(String),
}

impl FromStr for Model {
    type Err = NotAModel;

    fn from_str(text: &str) -> Result<Self, NotAModel> {
        let (provider, rest) = text.split_once(':').unwrap_or((text, ""));
        let (provider, rest) = (provider.trim().to_lowercase(), rest.trim());
        let name = (!rest.is_empty()).then(|| rest.to_owned());
        match (provider.as_str(), name) {
            ("none" | "", None) => Ok(Self::None),
            ("files", None) => Ok(Self::Files),
            ("anthropic", Some(name)) => Ok(Self::Anthropic(name)),
            ("openai", Some(name)) => Ok(Self::OpenAi(name)),
            ("ollama", Some(name)) => Ok(Self::Ollama(name)),
            ("claude-cli", name) => Ok(Self::ClaudeCli(name)),
            ("command", Some(line)) => match shlex::split(&line) {
                Some(words) if !words.is_empty() => Ok(Self::Command(words)),
                _ => Err(NotAModel::Command(text.to_owned())),
            },
            _ => Err(NotAModel::Provider(text.to_owned())),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(f, "none"),
            Self::Files => write!(f, "files"),
            Self::Anthropic(name) => write!(f, "anthropic:{name}"),
            Self::OpenAi(name) => write!(f, "openai:{name}"),
            Self::Ollama(name) => write!(f, "ollama:{name}"),
            Self::ClaudeCli(None) => write!(f, "claude-cli"),
            Self::ClaudeCli(Some(name)) => write!(f, "claude-cli:{name}"),
            Self::Command(words) => {
                let line = shlex::try_join(words.iter().map(String::as_str));
                write!(f, "command:{}", line.unwrap_or_else(|_| words.join(" ")))
            }
        }
    }
}

impl TryFrom<String> for Model {
    type Error = NotAModel;

    fn try_from(text: String) -> Result<Self, NotAModel> {
        text.parse()
    }
}

impl From<Model> for String {
    fn from(model: Model) -> Self {
        model.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_back_as_it_is_written() {
        for (typed, written) in [
            ("", "none"),
            ("Files", "files"),
            ("Anthropic: big-1", "anthropic:big-1"),
            ("ollama:qwen3:8b", "ollama:qwen3:8b"),
            ("openai:vendor/Model", "openai:vendor/Model"),
            ("claude-cli", "claude-cli"),
            (r#"command:"my tool" -m x"#, "command:'my tool' -m x"),
        ] {
            let model: Model = typed.parse().unwrap();
            assert_eq!(model.to_string(), written);
            assert_eq!(written.parse(), Ok(model));
        }
    }

    #[test]
    fn a_wrong_form_is_refused() {
        for typed in ["gpt-5", "openai", "files:x", "command:", "command:a 'b"] {
            assert!(typed.parse::<Model>().unwrap_err().to_string().contains(typed));
        }
    }
}
