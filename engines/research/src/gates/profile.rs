//! Profiles: how many sources of which standing a paper must cite.

use std::{collections::HashSet, fmt, str::FromStr};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::tiers::{Tier, Tiers};
use super::{Draft, Fault, Outcome};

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

/// `stated` is what the paper's front matter says its profile is.
pub(super) fn quotas(
    draft: &Draft,
    profile: Profile,
    stated: Option<Result<Profile, String>>,
    tiers: &Tiers,
) -> Outcome {
    let mut faults = Vec::new();
    match stated {
        Some(Err(unknown)) => faults.push(Fault::new(unknown)),
        Some(Ok(other)) if other != profile => {
            faults.push(Fault::new(format!(
                "the paper says `profile: {other}` but was started as {profile}"
            )));
        }
        _ => {}
    }
    let mut seen = HashSet::new();
    let tally: Tally = draft
        .cited()
        .filter_map(|reference| match draft.source(&reference.id) {
            Some(source) => seen.insert(source.sha256.as_str()).then(|| tiers.of_source(source)),
            None => seen
                .insert(reference.url.as_ref().unwrap_or(&reference.text))
                .then(|| tiers.of_url(reference.url.as_deref())),
        })
        .collect();
    faults.extend(profile.shortfall(tally).map(Fault::new));
    let Tally { primary, secondary, other } = tally;
    Outcome::of(
        faults,
        format!("{profile}: {primary} primary, {secondary} secondary, {other} other"),
    )
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        <Self as ValueEnum>::from_str(&name.trim().replace(['_', ' '], "-"), true).map_err(|_| {
            let known: Vec<String> = Self::value_variants().iter().map(Self::to_string).collect();
            format!("`{name}` is not a profile; use one of {}", known.join(", "))
        })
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
