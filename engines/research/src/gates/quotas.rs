//! The gate that holds a paper's cited sources to its profile.

use std::collections::{BTreeSet, HashSet};

use super::profile::{Profile, Tally, UnknownProfile};
use super::tiers::{Tiers, host};
use super::{Draft, Fault, Outcome};
use crate::source::Tier;

/// `stated` is what the paper's front matter says its profile is.
pub(super) fn quotas(
    draft: &Draft,
    profile: Profile,
    stated: Option<Result<Profile, UnknownProfile>>,
    tiers: &Tiers,
) -> Outcome {
    let mut faults = Vec::new();
    match stated {
        Some(Err(unknown)) => faults.push(Fault::new(unknown.to_string())),
        Some(Ok(other)) if other != profile => {
            faults.push(Fault::new(format!(
                "the paper says `profile: {other}` but was started as {profile}"
            )));
        }
        _ => {}
    }
    let (mut seen, mut unknown) = (HashSet::new(), BTreeSet::new());
    let tally: Tally = draft
        .cited()
        .filter_map(|reference| match draft.source(&reference.id) {
            Some(source) => seen.insert(source.sha256.as_str()).then(|| tiers.of_source(source)),
            None => seen
                .insert(reference.url.as_ref().unwrap_or(&reference.text))
                .then(|| tiers.of_url(reference.url.as_deref()))
                .inspect(|tier| {
                    let host = reference.url.as_deref().and_then(host);
                    let name = host.unwrap_or_else(|| "no address".to_owned());
                    unknown.extend((*tier == Tier::Other).then_some(name));
                }),
        })
        .collect();
    let Tally { primary, secondary, other } = tally;
    let lack = profile.shortfall(tally);
    // Without the sources, a host on no list may be of any tier.
    if lack.is_some() && faults.is_empty() && draft.sources.is_none() && profile.may_meet(tally) {
        let hosts = Vec::from_iter(unknown).join(", ");
        let note = format!(
            "{profile}: {primary} primary, {secondary} secondary, and {other} of unknown tier: {hosts}"
        );
        return Outcome::Unchecked { note };
    }
    let lack = lack.map(|lack| match unknown.is_empty() || draft.sources.is_some() {
        true => lack,
        false => format!("{lack}; its {other} of unknown tier could not make that up"),
    });
    faults.extend(lack.map(Fault::new));
    Outcome::of(
        faults,
        format!("{profile}: {primary} primary, {secondary} secondary, {other} other"),
    )
}
