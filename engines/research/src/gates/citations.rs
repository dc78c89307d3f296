//! Gates on markers and references: they pair up, were retrieved, and are there where needed.

use std::collections::{HashMap, HashSet};

use substrate::artifact::Paper;
use substrate::pattern;
use substrate::text::{names, numbers};

use super::{Draft, Fault, Outcome, Profile, excerpt};
use crate::dossier::Dossier;
use crate::prose::without_code;
use crate::source::Source;

/// Punctuation that may follow an address in running text.
const AFTER_URL: [char; 5] = ['.', ',', ';', ')', '*'];

/// Pairs each footnote with the source whose stored metadata gives exactly its words.
pub(super) fn match_sources<'a>(
    paper: &'a Paper,
    dossier: &'a Dossier,
) -> HashMap<&'a str, &'a Source> {
    let lines: Vec<&str> = paper.text.lines().collect();
    let written: Vec<(String, &Source)> =
        dossier.sources.iter().map(|source| (source.reference(), source)).collect();
    let pair = |reference: &'a substrate::artifact::Reference| {
        let at = reference.line.checked_sub(1)?;
        let words = lines.get(at)?.strip_prefix(&format!("[^{}]:", reference.id))?.trim();
        // A footnote goes on until a blank line or the next footnote.
        let ends =
            lines.get(at + 1).is_none_or(|next| next.trim().is_empty() || next.starts_with("[^"));
        let (_, source) = written
            .iter()
            .find(|(text, _)| ends && text.replace('\\', "") == words.replace('\\', ""))?;
        Some((reference.id.as_str(), *source))
    };
    paper.references.iter().filter_map(pair).collect()
}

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

pub(super) fn retrieved(draft: &Draft) -> Outcome {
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
        draft.sources.iter().flat_map(HashMap::values).any(has)
    };
    for (line, text) in (1..).zip(draft.paper.text.lines()) {
        let urls = pattern!(r#"(?i)https?://[^\s<>"`]+"#)
            .find_iter(text)
            .map(|url| url.as_str().trim_end_matches(AFTER_URL));
        let unknown = urls.filter(|url| !known(url));
        faults.extend(unknown.map(|url| Fault::at(line, format!("{url} was never retrieved"))));
    }
    Outcome::of(faults, "every reference is in the dossier")
}

pub(super) fn cited(draft: &Draft, profile: Profile) -> Outcome {
    let uncited = || draft.sentences.iter().filter(|sentence| sentence.cites.is_empty());
    let mut faults: Vec<Fault> = uncited()
        .filter(|sentence| needs_citation(&sentence.text))
        .map(|sentence| {
            Fault::at(
                sentence.line,
                format!(
                    "{} has a number, date or quotation but no citation",
                    excerpt(&sentence.text)
                ),
            )
        })
        .collect();
    let with = draft.sentences.len() - uncited().count();
    let factual = with + uncited().filter(|sentence| is_factual(&sentence.text)).count();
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

/// Small counts in words, as in "two ways", are mostly a writer's signposts.
pub fn needs_citation(sentence: &str) -> bool {
    let bare = without_code(sentence);
    let is_figure = |number: &substrate::text::Number| {
        number.text.contains(char::is_numeric) || number.unit.is_some() || number.value.len() > 1
    };
    numbers(&bare).iter().any(is_figure) || pattern!(r#"["“]\S+( \S+){2,}?["”]"#).is_match(&bare)
}

pub fn is_factual(sentence: &str) -> bool {
    needs_citation(sentence) || !names(sentence).is_empty()
}
