//! The engine's own settings.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use substrate::net::{self, Url};

use crate::{agent::Agent, platform::Platform};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) vault: Option<PathBuf>,
    pub(crate) feeds: Vec<Address>,
    pub(crate) platforms: Platforms,
    pub(crate) search: Search,
    pub(crate) search_url: Option<Address>,
    pub(crate) runs_per_day: u32,
    pub(crate) banned_phrases: Vec<String>,
    pub(crate) timeout_seconds: Timeouts,
    pub(crate) retry_wait_seconds: Seconds,
    pub(crate) agents: Agents,
    pub(crate) agent_studio: Studio,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agents {
    BuiltIn,
    AgentStudio,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Search {
    None,
    #[strum(serialize = "SearXNG")]
    Searxng,
    Brave,
}

/// At least one, each once, in the order that breaks ties.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Platforms(pub Vec<Platform>);

/// The server, and the id that each agent has there.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Studio {
    pub url: Option<Address>,
    pub ti: Option<String>,
    pub hw: Option<String>,
    pub cr: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timeouts {
    ti: Option<Seconds>,
    hw: Option<Seconds>,
    cr: Option<Seconds>,
    scorer: Option<Seconds>,
    retry_extra: Option<Seconds>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub Url);

const BANNED: [&str; 10] = [
    "game-changer",
    "game-changing",
    "revolutionary",
    "paradigm shift",
    "groundbreaking",
    "mind-blowing",
    "harness the power",
    "in today's fast-paced",
    "let that sink in",
    "you won't believe",
];

impl Default for Config {
    fn default() -> Self {
        Self {
            vault: None,
            feeds: Vec::new(),
            platforms: Platforms::default(),
            search: Search::None,
            search_url: None,
            runs_per_day: 3,
            banned_phrases: BANNED.map(str::to_owned).to_vec(),
            timeout_seconds: Timeouts::default(),
            retry_wait_seconds: Seconds(Duration::from_secs(5)),
            agents: Agents::BuiltIn,
            agent_studio: Studio::default(),
        }
    }
}

impl Config {
    /// The limit of a call to `agent`, or else to the scorer, that follows `earlier` ones. A model
    /// that thinks needs longer than an Agent Studio server allows itself.
    pub(crate) fn timeout(&self, agent: Option<Agent>, earlier: usize) -> Duration {
        let Timeouts { ti, hw, cr, scorer, retry_extra } = self.timeout_seconds;
        let or = |set: Option<Seconds>, usual| set.map_or(Duration::from_secs(usual), |it| it.0);
        let first = match agent {
            None => or(scorer, 300),
            Some(agent) if self.agents == Agents::BuiltIn => or([ti, hw, cr][agent as usize], 300),
            Some(agent) => or([ti, hw, cr][agent as usize], [180, 120, 120][agent as usize]),
        };
        if earlier == 0 { first } else { first + or(retry_extra, 30) }
    }
}

impl Default for Platforms {
    fn default() -> Self {
        Self(Platform::USUAL.into())
    }
}

impl TryFrom<Vec<String>> for Platforms {
    type Error = substrate::Error;

    fn try_from(names: Vec<String>) -> substrate::Result<Self> {
        let chosen: BTreeSet<_> =
            names.iter().map(|name| Platform::parse(name)).collect::<substrate::Result<_>>()?;
        if chosen.is_empty() {
            return Err(substrate::Error::usage("name at least one platform"));
        }
        Ok(Self(chosen.into_iter().collect()))
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let span = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds <= 86_400.0);
        span.map(Self).ok_or("expected a number of seconds from 0 to 86400")
    }
}

impl TryFrom<String> for Address {
    type Error = substrate::Error;

    fn try_from(text: String) -> substrate::Result<Self> {
        net::parse_url(&text).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_shows_the_real_list_of_banned_phrases() {
        let line = format!("# banned_phrases = {BANNED:?}");
        assert!(include_str!("../config.toml").contains(&line));
    }

    #[test]
    fn a_retry_gets_thirty_seconds_more() {
        let config = Config { agents: Agents::AgentStudio, ..Config::default() };
        let both = |agent| [0, 1].map(|earlier| config.timeout(Some(agent), earlier).as_secs());
        assert_eq!(Agent::ALL.map(both), [[180, 210], [120, 150], [120, 150]]);
    }
}
