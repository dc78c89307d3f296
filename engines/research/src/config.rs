//! The engine's own settings.

use serde::Deserialize;
use substrate::{Error, Result, View, pattern};

use crate::evidence::Judge;
use crate::gates::Tiers;
use crate::neural::{self, Task};
use crate::roadmap::Entry;
use crate::web::Sources;

/// The roles that a model can have.
pub const WRITER: &str = "writer";
pub const JUDGE: &str = "judge";

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) sources: Sources,
    pub(crate) encoder: neural::Settings,
    pub(crate) authors: Vec<String>,
    pub(crate) papers_per_day: usize,
    pub(crate) require_approval: bool,
    pub(crate) push: bool,
    pub(crate) tiers: Tiers,
    pub(crate) auto_accept_topics: bool,
    judge: Option<Judge>,
    pub(crate) nli: neural::Settings,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            sources: Sources::default(),
            encoder: neural::Settings::default(),
            authors: vec!["Siblings research".to_owned()],
            papers_per_day: 4,
            require_approval: false,
            push: false,
            tiers: Tiers::default(),
            auto_accept_topics: false,
            judge: None,
            nli: neural::Settings::default(),
        }
    }
}

impl Config {
    pub(crate) fn validate(&self) -> Result<()> {
        self.nli.validate(Task::Entailment)?;
        self.encoder.validate(Task::Similarity)?;
        let is_host =
            |host: &&String| pattern!(r"^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$").is_match(host);
        let tiers =
            [("tiers.primary", &self.tiers.primary), ("tiers.secondary", &self.tiers.secondary)];
        for (key, hosts) in tiers {
            if let Some(host) = hosts.iter().find(|host| !is_host(host)) {
                return Err(Error::attention(format!("`{host}` in `{key}` is not a host name"))
                    .hint("write only the host, as in \"example.org\"")
                    .in_setting(key));
            }
        }
        self.sources.validate()
    }

    /// Why there is nowhere to look for this topic's sources, if that is so.
    pub(crate) fn no_sources(&self, entry: Option<&Entry>) -> Option<Error> {
        let has_any = self.sources.folder.is_some()
            || !self.sources.providers().is_empty()
            || entry.is_some_and(|entry| !entry.urls.is_empty() || !entry.source_files.is_empty());
        (!has_any).then(|| {
            Error::attention("no folder of sources is set, and `sources.search` is empty")
                .hint("name a folder with `research init --set sources.folder=DIR`")
        })
    }

    pub(crate) fn judge(&self, cx: &View) -> Judge {
        let has_model = cx.model_for(JUDGE).is_some();
        self.judge.unwrap_or(if has_model { Judge::Model } else { Judge::Lexical })
    }
}

/// Whether papers are written by a model.
pub fn has_writer(cx: &View) -> bool {
    cx.model_for(WRITER).is_some()
}
