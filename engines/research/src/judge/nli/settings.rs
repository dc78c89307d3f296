//! The `nli` settings: which model, and where it comes from.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;
use substrate::net::{self, Url};
use substrate::{Error, Result, View, pattern};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    model: Option<Name>,
    pub(super) folder: Option<PathBuf>,
    hub_url: Option<String>,
}

/// `owner/name` on the hub. It is safe in an address and as a path.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Settings {
    pub fn validate(&self) -> Result<()> {
        if self.model.is_some() && self.folder.is_some() {
            return Err(Error::attention("both `nli.model` and `nli.folder` are set")
                .hint("remove one of them")
                .in_setting("nli.folder"));
        }
        let url = self.hub_url.as_deref().map(net::parse_url).transpose();
        url.map(drop).map_err(|error| error.in_setting("nli.hub_url"))
    }

    pub(super) fn name(&self) -> Name {
        self.model.clone().unwrap_or_default()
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

impl Default for Name {
    fn default() -> Self {
        Self("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli".to_owned())
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match pattern!(r"^[A-Za-z0-9][A-Za-z0-9._-]*/[A-Za-z0-9][A-Za-z0-9._-]*$").is_match(&name) {
            true => Ok(Self(name)),
            false => {
                Err("write a model as owner/name; a folder belongs in `nli.folder`".to_owned())
            }
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
