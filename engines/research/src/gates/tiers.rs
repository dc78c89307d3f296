//! The standing of a source by its host, and the gate against leaning on one or two hosts.

use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

use super::{Draft, Fault, Outcome, Profile};
use crate::source::{Origin, Source, Tier};

/// Indexes that hold the work of many independent authors.
const SCHOLARLY: &[&str] =
    &["arxiv.org", "doi.org", "openalex.org", "aclanthology.org", "ncbi.nlm.nih.gov", "ssrn.com"];
/// Governments, universities, standards bodies, journals, and code at its home.
const PRIMARY: &[&str] = &[
    "gov",
    "mil",
    "edu",
    "int",
    "gov.uk",
    "ac.uk",
    "europa.eu",
    "ietf.org",
    "rfc-editor.org",
    "w3.org",
    "iso.org",
    "ieee.org",
    "acm.org",
    "nature.com",
    "science.org",
    "github.com",
];
/// Edited reporting and reference works.
const SECONDARY: &[&str] = &[
    "wikipedia.org",
    "britannica.com",
    "reuters.com",
    "apnews.com",
    "bbc.com",
    "bbc.co.uk",
    "ft.com",
    "economist.com",
    "bloomberg.com",
    "nytimes.com",
    "wsj.com",
    "theguardian.com",
    "arstechnica.com",
    "techcrunch.com",
    "wired.com",
    "theverge.com",
    "theregister.com",
];
/// With fewer searched references than this, the spread of hosts says little.
const SPREAD_FROM: usize = 20;

/// The operator's additions to the built-in lists. A host covers its subdomains.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tiers {
    pub primary: Vec<String>,
    pub secondary: Vec<String>,
}

impl Tiers {
    /// By the operator's lists, else by what a model took it to be, else by its host. A file of the
    /// operator's that no model has appraised is primary.
    pub fn of_source(&self, source: &Source) -> Tier {
        let url = source.url.as_deref();
        match source.origin {
            Origin::Folder { .. } => {
                source.tier.map_or(Tier::Primary, |tier| self.as_set(url).unwrap_or(tier))
            }
            Origin::Given | Origin::Search => {
                self.as_set(url).or(source.tier).unwrap_or_else(|| self.of_url(url))
            }
        }
    }

    pub fn of_url(&self, url: Option<&str>) -> Tier {
        self.as_set(url).unwrap_or(match url.and_then(host) {
            Some(host) if is_listed(&host, PRIMARY) || is_listed(&host, SCHOLARLY) => Tier::Primary,
            Some(host) if is_listed(&host, SECONDARY) => Tier::Secondary,
            _ => Tier::Other,
        })
    }

    fn as_set(&self, url: Option<&str>) -> Option<Tier> {
        let host = host(url?)?;
        let lists = [(&self.primary, Tier::Primary), (&self.secondary, Tier::Secondary)];
        lists.into_iter().find(|(list, _)| is_listed(&host, list)).map(|(_, tier)| tier)
    }

    /// Whether the quotas may yet be met, once a model has said what the sources are.
    pub fn may_meet(&self, profile: Profile, dossier: &[Source]) -> bool {
        let tier = |source: &Source| self.as_set(source.url.as_deref()).unwrap_or(Tier::Other);
        profile.may_meet(dossier.iter().map(tier).collect())
    }

    /// What the `quotas` or `hosts` gate would say if these were the sources cited.
    pub fn shortfall(&self, profile: Profile, cited: &[&Source]) -> Option<String> {
        let hosts: Vec<String> = cited.iter().filter_map(|source| searched_host(source)).collect();
        let lack = profile.shortfall(cited.iter().map(|source| self.of_source(source)).collect());
        lack.or_else(|| concentration(&hosts).filter(|_| profile != Profile::Brief))
    }

    /// Why no paper from these sources could pass those gates. One may leave out sources of no
    /// tier, and those of a host that supplies too many.
    pub fn least_shortfall(&self, profile: Profile, dossier: &[Source]) -> Option<String> {
        let mut cited: Vec<&Source> = dossier.iter().collect();
        let first = self.shortfall(profile, &cited)?;
        loop {
            let hosts: Vec<String> = cited.iter().filter_map(|one| searched_host(one)).collect();
            let crowded = concentration(&hosts).and(by_supply(&hosts).first().map(|top| top.0));
            let is_spare = |source: &&Source| match crowded {
                Some(host) => searched_host(source).as_deref() == Some(host),
                None => self.of_source(source) == Tier::Other,
            };
            let Some(spare) = cited.iter().position(is_spare) else { return Some(first) };
            cited.remove(spare);
            self.shortfall(profile, &cited)?;
        }
    }
}

/// The host of a source that a search found.
pub fn searched_host(source: &Source) -> Option<String> {
    host(source.url.as_deref()?).filter(|_| source.origin == Origin::Search)
}

pub(super) fn spread(draft: &Draft, profile: Profile) -> Outcome {
    if profile == Profile::Brief {
        return Outcome::of(Vec::new(), "no limit in the brief profile");
    }
    let is_own = |id: &str| draft.source(id).is_some_and(|source| source.origin != Origin::Search);
    let searched: Vec<String> = draft
        .cited()
        .filter(|reference| !is_own(&reference.id))
        .filter_map(|reference| host(reference.url.as_deref()?))
        .collect();
    Outcome::of(
        concentration(&searched).map(Fault::new).into_iter().collect(),
        format!("{} searched references", searched.len()),
    )
}

fn concentration(hosts: &[String]) -> Option<String> {
    if hosts.len() < SPREAD_FROM {
        return None;
    }
    let counts = by_supply(hosts);
    [(1, 25), (2, 40)].into_iter().find_map(|(top, limit)| {
        let (names, supplied): (Vec<&str>, Vec<usize>) = counts.iter().take(top).copied().unzip();
        let (supplied, all) = (supplied.iter().sum::<usize>(), hosts.len());
        (100 * supplied > limit * all).then(|| {
            format!(
                "{supplied} of {all} searched references come from {}; the limit is {limit}%",
                names.join(" and ")
            )
        })
    })
}

/// Each host that is limited and how many it supplies, the largest first.
fn by_supply(hosts: &[String]) -> Vec<(&str, usize)> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for host in hosts.iter().filter(|host| !is_listed(host, SCHOLARLY)) {
        *counts.entry(host).or_default() += 1;
    }
    let mut counts: Vec<(&str, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}

pub(super) fn host(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.host_str()?.trim_start_matches("www.").to_owned())
}

fn is_listed(host: &str, list: &[impl AsRef<str>]) -> bool {
    list.iter().any(|entry| {
        let entry = entry.as_ref().to_lowercase();
        host.strip_suffix(entry.trim_start_matches("www."))
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tier_goes_by_whole_labels_of_the_host_and_the_operator_has_the_last_word() {
        let tiers =
            Tiers { primary: vec!["Harbour.test".into()], secondary: vec!["github.com".into()] };
        let cases = [
            ("https://science.nasa.gov/a", Tier::Primary),
            ("https://docs.harbour.test/", Tier::Primary),
            ("https://github.com/a", Tier::Secondary),
            ("https://en.wikipedia.org/", Tier::Secondary),
            ("https://notwikipedia.org/", Tier::Other),
            ("https://nasa.gov.blog.test/arxiv.org", Tier::Other),
        ];
        for (url, tier) in cases {
            assert_eq!(tiers.of_url(Some(url)), tier, "{url}");
        }
    }

    #[test]
    fn hosts_are_limited_from_twenty_references_up() {
        let fails = |heavy: &[(&str, usize)], total: usize| {
            let mut hosts: Vec<String> =
                heavy.iter().flat_map(|(host, n)| vec![host.to_string(); *n]).collect();
            hosts.extend((hosts.len()..total).map(|n| format!("{n}.test")));
            concentration(&hosts).is_some()
        };
        assert!(!fails(&[("a.test", 19)], 19));
        assert!(!fails(&[("a.test", 5), ("b.test", 3)], 20));
        assert!(fails(&[("a.test", 6)], 20));
        assert!(fails(&[("a.test", 5), ("b.test", 4)], 20));
        assert!(!fails(&[("arxiv.org", 15)], 20));
    }
}
