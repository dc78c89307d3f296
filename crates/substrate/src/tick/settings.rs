//! The settings that engines share.

use std::{num::NonZeroU32, time::Duration};

use serde::Deserialize;

use super::config::Layers;
use crate::{
    CommandLine, PaperSettings, Profile, Result,
    model::{self, ModelSettings},
};

const PAPER_KEYS: &[&str] = &["repo", "branch", "papers", "barrier", "all_paper_forms"];
const PAPER_TEMPLATE: &str = "\
# The git repository of papers: a path, or a URL to mirror. Unset, the engine is idle.
# repo = \"~/site\"

# The branch, and the folder of papers in it.
# branch = \"main\"
# papers = \"content/whitepapers\"

# Papers may be SLUG.markdown, SLUG.mdx and SLUG/index.md as well as SLUG.md.
all_paper_forms = true

# \"upstream\" reads only what is pushed, if the branch has an upstream; \"local\" reads every commit.
# barrier = \"upstream\"
";

#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub tick: TickSettings,
    pub papers: PaperSettings,
    pub model: ModelSettings,
}

impl Settings {
    pub(crate) fn take(profile: &Profile, layers: &mut Layers) -> Result<Self> {
        let mut settings = Self { tick: layers.take(TickSettings::KEYS)?, ..Self::default() };
        if profile.papers {
            settings.papers = layers.take::<PaperSettings>(PAPER_KEYS)?.checked()?;
        }
        if !profile.roles.is_empty() {
            settings.model = layers.take(ModelSettings::KEYS)?;
            settings.model.check_roles(profile.roles)?;
        }
        Ok(settings)
    }
}

pub(super) fn shared_keys(profile: &Profile) -> Vec<&'static str> {
    let mut keys = TickSettings::KEYS.to_vec();
    if profile.papers {
        keys.extend(PAPER_KEYS);
    }
    if !profile.roles.is_empty() {
        keys.extend(ModelSettings::KEYS);
    }
    keys
}

/// A new `config.toml`.
pub(crate) fn template(profile: &Profile) -> String {
    let (name, minutes) = (profile.name, profile.every.as_secs() / 60);
    let opening = format!(
        "# Settings for {name}. Remove the # before a key to set it.\n\
         # Relative paths start at the home. Keys and passwords go in secrets.env, not here.\n"
    );
    let ticks = format!(
        "# Minutes between ticks, for `{name} watch` and `{name} timer install`.\n\
         # interval_minutes = {minutes}\n\n\
         # A tick starts no new step after this many minutes.\n\
         # tick_minutes = 8\n\n\
         # A command that is run once, with the message on stdin, when something needs you.\n\
         # on_attention = \"mail -s {name} root\"\n\n\
         # Variables, from the environment or secrets.env, that child programs may see.\n\
         # pass_env = []\n"
    );
    let papers = if profile.papers { PAPER_TEMPLATE } else { "" };
    let models = model::health::template(profile.roles);
    let parts = [&opening, papers, profile.config_template, &models, &ticks];
    let parts = parts.map(str::trim).into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n\n") + "\n"
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default)]
pub(crate) struct TickSettings {
    pub interval_minutes: Option<NonZeroU32>,
    pub tick_minutes: Minutes,
    pub on_attention: Option<CommandLine>,
    pub pass_env: Vec<String>,
}

impl TickSettings {
    const KEYS: &[&str] = &["interval_minutes", "tick_minutes", "on_attention", "pass_env"];
}

impl Default for TickSettings {
    fn default() -> Self {
        Self {
            interval_minutes: None,
            tick_minutes: Minutes(Duration::from_secs(8 * 60)),
            on_attention: None,
            pass_env: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Minutes(pub Duration);

impl TryFrom<f64> for Minutes {
    type Error = &'static str;

    fn try_from(minutes: f64) -> Result<Self, Self::Error> {
        let valid = (0.0..=1440.0).contains(&minutes);
        valid.then(|| Self(Duration::from_secs_f64(minutes * 60.0))).ok_or("must be 0 to 1440")
    }
}
