//! The engine's own settings.

use std::{path::PathBuf, time::Duration};

use serde::Deserialize;
use substrate::net::{self, Url};

use crate::agent::Agent;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) vault: Option<PathBuf>,
    pub(crate) feeds: Vec<Address>,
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

/// The server, and the id that each agent has there.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Studio {
    pub url: Option<Address>,
    pub ti: Option<String>,
    pub hw: Option<String>,
    pub cr: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timeouts {
    pub ti: Seconds,
    pub hw: Seconds,
    pub cr: Seconds,
    pub scorer: Seconds,
    pub retry_extra: Seconds,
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
            runs_per_day: 3,
            banned_phrases: BANNED.map(str::to_owned).to_vec(),
            timeout_seconds: Timeouts::default(),
            retry_wait_seconds: Seconds(Duration::from_secs(5)),
            agents: Agents::BuiltIn,
            agent_studio: Studio::default(),
        }
    }
}

impl Default for Timeouts {
    fn default() -> Self {
        let [ti, hw, cr, scorer, retry_extra] =
            [180, 120, 120, 120, 30].map(|seconds| Seconds(Duration::from_secs(seconds)));
        Self { ti, hw, cr, scorer, retry_extra }
    }
}

impl Timeouts {
    pub fn of(&self, agent: Agent) -> Seconds {
        [self.ti, self.hw, self.cr][agent as usize]
    }

    /// The limit of a call that follows `earlier` ones.
    pub fn after(&self, first: Seconds, earlier: usize) -> Duration {
        if earlier == 0 { first.0 } else { first.0 + self.retry_extra.0 }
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
        let limits = Timeouts::default();
        let both = |first| [0, 1].map(|earlier| limits.after(first, earlier).as_secs());
        assert_eq!(
            [limits.ti, limits.hw, limits.cr].map(both),
            [[180, 210], [120, 150], [120, 150]]
        );
    }
}
