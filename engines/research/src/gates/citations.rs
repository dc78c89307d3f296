//! Gates on markers and references: they pair up, were retrieved, and are there where needed.

use std::collections::{HashMap, HashSet};

use substrate::pattern;

use super::{Draft, Fault, Outcome, Profile, Role, is_factual, needs_citation};
use crate::source::Source;

/// Punctuation that may follow an address in running text.
const AFTER_URL: [char; 5] = ['.', ',', ';', ')', '*'];

pub(super) fn references(draft: &Draft) -> Outcome {
    let paper = draft.paper;
    let mut faults = Vec::new();
    let listed: HashSet<_> =
        paper.references.iter().map(|one| one.id.to_ascii_lowercase()).collect();
    let mut reported = HashSet::new();
    for marker in &paper.markers {
        if !listed.contains(&marker.id.to_ascii_lowercase()) && reported.insert(&marker.id) {
            faults.push(Fault::at(marker.line, format!("marker {} has no reference", marker.id)));
        }
    }
    // A bracketed number that a writer's text escapes still reads as a marker on the page.
    for statement in draft.statements.iter().filter(|_| !draft.is_extractive()) {
        for id in statement.cites.iter().filter(|id| !listed.contains(&id.to_ascii_lowercase())) {
            if reported.insert(id) {
                faults.push(Fault::at(statement.line, format!("marker {id} has no reference")));
            }
        }
    }
    let cited: HashSet<&str> = draft.cited().map(|reference| reference.id.as_str()).collect();
    for reference in
        paper.references.iter().filter(|reference| !cited.contains(reference.id.as_str()))
    {
        faults.push(Fault::at(
            reference.line,
            format!("reference {} backs no sentence", reference.id),
        ));
    }
    let mut defined = HashSet::new();
    for (line, text) in (1..).zip(paper.text.lines()) {
        if let Some(found) = pattern!(r"^\[\^([^\]]+)\]:").captures(text)
            && !defined.insert(found[1].to_owned())
        {
            faults.push(Fault::at(line, format!("reference {} is defined twice", &found[1])));
        }
    }
    Outcome::of(faults, format!("{} references, each cited", paper.references.len()))
}

pub(super) fn retrieved(draft: &Draft, site: Option<&str>) -> Outcome {
    if draft.sources.is_none() {
        return Outcome::without_dossier();
    }
    let mut faults = Vec::new();
    let mut seen = HashSet::new();
    for reference in &draft.paper.references {
        let fault = match draft.source(&reference.id) {
            None => "is not a source in the dossier",
            Some(source) if !seen.insert(&source.sha256) => "repeats an earlier one",
            Some(_) => continue,
        };
        faults.push(Fault::at(reference.line, format!("reference {} {fault}", reference.id)));
    }
    let known = |url: &str| {
        let has = |source: &&Source| {
            source.url.as_deref().is_some_and(|own| own.trim_end_matches(AFTER_URL) == url)
                || source.text.contains(url)
                || source.title.contains(url)
        };
        site.is_some_and(|site| url.starts_with(site))
            || draft.sources.iter().flat_map(HashMap::values).any(has)
    };
    for (line, text) in (draft.line_of(0)..).zip(draft.paper.body().lines()) {
        let urls = pattern!(r#"(?i)https?://[^\s<>"`]+"#)
            .find_iter(text)
            .map(|url| url.as_str().trim_end_matches(AFTER_URL));
        let unknown = urls.filter(|url| !known(url));
        let fault = |url| format!("{url} was never retrieved, and is not under `site_url`");
        faults.extend(unknown.map(|url| Fault::at(line, fault(url))));
    }
    Outcome::of(faults, "every reference is in the dossier")
}

pub(super) fn cited(draft: &Draft, profile: Profile) -> Outcome {
    let body =
        draft.statements.iter().filter(|one| ![Role::Title, Role::Heading].contains(&one.role));
    let (with, uncited): (Vec<_>, Vec<_>) = body.partition(|one| !one.cites.is_empty());
    let mut faults: Vec<Fault> = (uncited.iter())
        .filter(|one| needs_citation(&one.text, &draft.census))
        .map(|one| Fault::of(one, "has a number, date or quotation but no citation"))
        .collect();
    let with = with.len();
    let is_plain = |role| [Role::Sentence, Role::Quotable].contains(role);
    let factual =
        with + uncited.iter().filter(|one| is_plain(&one.role) && is_factual(&one.text)).count();
    let (percent, least) = (100 * with / factual.max(1), profile.least_percent_cited());
    if percent < least {
        faults.insert(
            0,
            Fault::new(format!(
                "{percent}% of factual sentences are cited; the {profile} profile needs {least}%"
            )),
        );
    }
    Outcome::of(faults, format!("{with} of {factual} factual sentences"))
}
