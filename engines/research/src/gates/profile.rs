//! Profiles: how many sources of which standing a paper must cite.

use std::{fmt, str::FromStr};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::source::Tier;

/// What the least demanding profile asks for.
pub const LEAST_SOURCES: usize = 3;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    #[default]
    Brief,
    AuthoritySurvey,
    FieldManual,
    TechnicalPlaybook,
    FailureMode,
    Hedged,
}

struct Quota {
    any: usize,
    primary: usize,
    secondary: usize,
    /// Primary and secondary sources together, as a share of all.
    percent_of_both: usize,
    percent_cited: usize,
}

/// Sources counted by tier.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    pub primary: usize,
    pub secondary: usize,
    pub other: usize,
}

impl Profile {
    fn quota(self) -> Quota {
        let (any, primary, secondary, percent_of_both, percent_cited) = match self {
            Self::Brief => (LEAST_SOURCES, 0, 0, 0, 95),
            Self::AuthoritySurvey => (0, 30, 20, 65, 85),
            Self::FieldManual => (0, 25, 15, 60, 80),
            Self::TechnicalPlaybook => (0, 20, 15, 65, 80),
            Self::FailureMode => (0, 15, 12, 60, 80),
            Self::Hedged => (0, 5, 5, 30, 95),
        };
        Quota { any, primary, secondary, percent_of_both, percent_cited }
    }

    pub fn least_percent_cited(self) -> usize {
        self.quota().percent_cited
    }

    pub fn needs_secondary_sources(self) -> bool {
        self.quota().secondary > 0
    }

    /// How many results to take from each provider, since many will be off the topic.
    pub fn sources_to_seek(self) -> usize {
        (2 * self.quota().primary).max(12)
    }

    /// Its quotas, in words.
    pub fn demand(self) -> String {
        match self.quota() {
            Quota { any: 0, primary, secondary, percent_of_both, .. } => format!(
                "at least {primary} primary and {secondary} secondary, which together are at least {percent_of_both}% of all; assign some to spare. From 20 with a host up, one host may supply 25% and two 40%, scholarly indexes aside"
            ),
            Quota { any, .. } => format!("at least {any}"),
        }
    }

    /// Whether the quotas would be met if the sources of no tier had the tiers that are wanted.
    pub fn may_meet(self, Tally { primary, secondary, other }: Tally) -> bool {
        let share = |n| Tally { primary: primary + n, secondary: secondary + other - n, other: 0 };
        (0..=other).any(|n| self.shortfall(share(n)).is_none())
    }

    /// What these sources lack, if anything.
    pub fn shortfall(self, tally: Tally) -> Option<String> {
        let quota = self.quota();
        let all = tally.primary + tally.secondary + tally.other;
        let percent = (100 * (tally.primary + tally.secondary)).checked_div(all).unwrap_or(100);
        let wants = [
            (quota.any, all, " sources", ""),
            (quota.primary, tally.primary, " primary sources", ""),
            (quota.secondary, tally.secondary, " secondary sources", ""),
            (quota.percent_of_both, percent, "% primary or secondary sources", "%"),
        ];
        let unmet = wants.iter().filter(|(least, found, ..)| found < least);
        let lacks: Vec<String> = unmet
            .map(|(least, found, what, unit)| format!("{least}{what} and has {found}{unit}"))
            .collect();
        (!lacks.is_empty()).then(|| format!("the {self} profile needs {}", lacks.join("; ")))
    }
}

impl FromIterator<Tier> for Tally {
    fn from_iter<I: IntoIterator<Item = Tier>>(tiers: I) -> Self {
        let mut tally = Self::default();
        for tier in tiers {
            *match tier {
                Tier::Primary => &mut tally.primary,
                Tier::Secondary => &mut tally.secondary,
                Tier::Other => &mut tally.other,
            } += 1;
        }
        tally
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("`{0}` is not a profile; use one of {known}", known = names())]
pub struct UnknownProfile(String);

fn names() -> String {
    Vec::from_iter(Profile::value_variants().iter().map(Profile::to_string)).join(", ")
}

impl FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(name: &str) -> Result<Self, UnknownProfile> {
        <Self as ValueEnum>::from_str(&name.trim().replace(['_', ' '], "-"), true)
            .map_err(|_| UnknownProfile(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_profile_is_met_exactly_at_its_quota() {
        let least = [
            (Profile::AuthoritySurvey, 30, 20, 26),
            (Profile::FieldManual, 25, 15, 26),
            (Profile::TechnicalPlaybook, 20, 15, 18),
            (Profile::FailureMode, 15, 12, 18),
            (Profile::Hedged, 5, 5, 23),
        ];
        for (profile, primary, secondary, most_other) in least {
            let lacks = |primary, secondary, other| {
                profile.shortfall(Tally { primary, secondary, other }).unwrap_or_default()
            };
            assert_eq!(lacks(primary, secondary, most_other), "", "{profile}");
            assert!(
                lacks(primary - 1, secondary, 0).contains(" primary sources and has"),
                "{profile}"
            );
            assert!(
                lacks(primary, secondary - 1, 0).contains(" secondary sources and has"),
                "{profile}"
            );
            assert!(lacks(primary, secondary, most_other + 1).contains('%'), "{profile}");
        }
        let brief = |other| Profile::Brief.shortfall(Tally { other, ..Tally::default() });
        assert_eq!(brief(3), None);
        assert_eq!(brief(2).unwrap(), "the brief profile needs 3 sources and has 2");
    }
}
