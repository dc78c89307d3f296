//! The engine's own settings.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use substrate::{Error, Result, pattern};

use crate::gates::Tiers;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) sources: Sources,
    pub(crate) authors: Vec<String>,
    pub(crate) papers_per_day: usize,
    pub(crate) require_approval: bool,
    pub(crate) push: bool,
    pub(crate) tiers: Tiers,
    /// Read only so that a model which was asked for is refused, not ignored.
    model: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sources {
    folder: Option<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            sources: Sources::default(),
            authors: vec!["Siblings research".to_owned()],
            papers_per_day: 4,
            require_approval: false,
            push: false,
            tiers: Tiers::default(),
            model: None,
        }
    }
}

impl Config {
    pub(crate) fn validate(&self) -> Result<()> {
        let mut hosts = self.tiers.primary.iter().chain(&self.tiers.secondary);
        match hosts.find(|host| !pattern!(r"^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$").is_match(host)) {
            Some(host) => Err(Error::attention(format!("`{host}` in `tiers` is not a host name"))
                .hint("write only the host, as in \"example.org\"")),
            None => Ok(()),
        }
    }

    pub(crate) fn folder(&self) -> Result<&Path> {
        self.sources.folder.as_deref().ok_or_else(|| {
            Error::attention("no folder of sources is set").hint("name a folder of Markdown or text files with `research init --set sources.folder=DIR`")
        })
    }

    /// The model that the operator has asked for, if any.
    pub(crate) fn model(&self) -> Option<String> {
        let named = self.model.clone().or_else(|| std::env::var("SIBLINGS_MODEL").ok())?;
        (!matches!(named.trim().to_lowercase().as_str(), "" | "none")).then_some(named)
    }

    pub(crate) fn refuse_model(&self) -> Result<()> {
        match self.model() {
            Some(_) => Err(Error::attention(
                "a model is set, and research writes only evidence briefs, which use none",
            )
            .hint("to have briefs, run `research init --set model=none`")),
            None => Ok(()),
        }
    }
}
