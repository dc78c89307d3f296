//! The `nli` and `encoder` settings: which model, and where it comes from.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;
use substrate::net::{self, Url};
use substrate::{Error, Result, View};

use super::task::Task;

const NONE: &str = "none";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    model: Option<Name>,
    pub(super) folder: Option<PathBuf>,
    hub_url: Option<String>,
}

/// `owner/name` on the hub, or `none`. It is safe in an address and as a path.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

#[derive(Debug, thiserror::Error)]
#[error("write a model as owner/name; a folder belongs in `nli.folder` or `encoder.folder`")]
pub struct NotAName;

impl Settings {
    /// `init` names an encoder in every new config, so there a folder simply takes its place.
    pub fn validate(&self, task: Task) -> Result<()> {
        if task == Task::Entailment && self.model.is_some() {
            if self.folder.is_some() {
                return Err(Error::attention("both `nli.model` and `nli.folder` are set")
                    .hint("remove one of them")
                    .in_setting("nli.folder"));
            }
            if !self.names_a_model() {
                return Err(Error::attention(NotAName).in_setting("nli.model"));
            }
        }
        let url = self.hub_url.as_deref().map(net::parse_url).transpose();
        url.map(drop).map_err(|error| error.in_setting(&format!("{}.hub_url", task.key())))
    }

    pub fn names_a_model(&self) -> bool {
        self.folder.is_some() || self.model.as_ref().is_some_and(|name| name.0 != NONE)
    }

    pub(super) fn name(&self, task: Task) -> Name {
        self.model.clone().unwrap_or_else(|| Name(task.default_model().to_owned()))
    }

    pub(super) fn hub_url(&self) -> Result<Url> {
        let shell = || std::env::var("HF_ENDPOINT").ok().filter(|url| !url.trim().is_empty());
        let url = self.hub_url.clone().or_else(shell);
        net::parse_url(url.as_deref().unwrap_or("https://huggingface.co"))
    }
}

impl Name {
    /// Where its download is kept.
    pub(super) fn folder(&self, cx: &View) -> PathBuf {
        cx.dir().join("models").join(&self.0)
    }
}

impl TryFrom<String> for Name {
    type Error = NotAName;

    fn try_from(name: String) -> Result<Self, NotAName> {
        let is_safe = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        match name.split_once('/') {
            Some((owner, model)) if is_safe(owner) && is_safe(model) => Ok(Self(name)),
            _ if name.trim().eq_ignore_ascii_case(NONE) => Ok(Self(NONE.to_owned())),
            _ => Err(NotAName),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
