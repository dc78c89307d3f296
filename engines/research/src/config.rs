//! The engine's own settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use substrate::document::Folder;
use substrate::{CommandLine, Error, Result, View, pattern};

use crate::dossier::Dossier;
use crate::evidence::Judge;
use crate::gates::{Profile, Rules, Tiers};
use crate::neural::{self, Task};
use crate::roadmap::{Entry, WORDS};
use crate::site::Site;
use crate::source::folder;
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
    pub(crate) words: usize,
    site_url: Option<String>,
    front_matter: BTreeMap<String, serde_json::Value>,
    title_heading: bool,
    check_command: Option<CommandLine>,
    judge: Option<Judge>,
    second_judge: Option<SecondJudge>,
    pub(crate) judge_controls: bool,
    pub(crate) nli: neural::Settings,
}

/// The judges that can second a model.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SecondJudge {
    Nli,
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
            words: 4_000,
            site_url: None,
            front_matter: BTreeMap::new(),
            title_heading: true,
            check_command: None,
            judge: None,
            second_judge: None,
            judge_controls: true,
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
        if !WORDS.contains(&self.words) {
            let (least, most) = WORDS.into_inner();
            return Err(Error::attention(format!("`words` must be from {least} to {most}"))
                .in_setting("words"));
        }
        self.site().validate()?;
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

    pub(crate) fn site(&self) -> Site<'_> {
        Site {
            url: self.site_url.as_deref(),
            front_matter: &self.front_matter,
            title_heading: self.title_heading,
            check_command: self.check_command.as_ref(),
        }
    }

    /// What a paper is checked against, given its topic's profile and dossier if it has them.
    pub(crate) fn rules<'a>(
        &'a self,
        cx: &View,
        topic: Option<(Profile, &'a Dossier)>,
    ) -> Rules<'a> {
        let (profile, dossier) = topic.unzip();
        Rules {
            profile,
            dossier,
            tiers: &self.tiers,
            is_strict: self.is_strict(cx),
            site: self.site().prefix(),
        }
    }

    /// Whether code's guesses are vetoes, since no model reads as judge.
    pub(crate) fn is_strict(&self, cx: &View) -> bool {
        self.judge(cx) != Judge::Model
    }

    pub(crate) fn is_seconded(&self, cx: &View) -> bool {
        self.second_judge.is_some() && self.judge(cx) == Judge::Model
    }

    pub(crate) fn uses_nli(&self, cx: &View) -> bool {
        self.is_seconded(cx) || self.judge(cx) == Judge::Nli
    }

    /// The files that a topic names.
    pub(crate) fn own_files(&self, entry: &Entry) -> Vec<PathBuf> {
        let root = self.sources.folder.clone().unwrap_or_default();
        entry.source_files.iter().map(|path| root.join(path)).collect()
    }

    /// What the folder of sources holds; nothing, if none is set.
    pub(crate) fn listing(&self, cx: &View) -> Result<Folder> {
        let listed = self.sources.folder.as_deref().map(|root| folder::list(cx, root));
        listed.transpose().map(Option::unwrap_or_default)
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
