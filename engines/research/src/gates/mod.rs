//! The checks that a paper must pass before it is committed, whoever wrote it.
//!
//! They read the paper's Markdown, not the writer's intentions, so a draft that a person has
//! edited is judged like any other. Only [`Verified::new`] makes a paper that can be shipped.

mod citations;
mod claims;
mod finish;
mod profile;
mod quotables;
mod report;
#[cfg(test)]
mod tests;
mod tiers;

use std::collections::{HashMap, HashSet};

use substrate::artifact::Paper;

use crate::dossier::Dossier;
use crate::evidence::{Claim, Evidence};
use crate::prose::{self, Block, Kind, Prose, plain};
use crate::source::Source;
pub use citations::{is_factual, needs_citation};
pub use claims::{Witness, quoted};
pub use finish::unfinished;
pub use profile::{LEAST_SOURCES, Profile};
pub use quotables::{QUOTABLES, quotable_fault, quoted_fault};
pub use report::{Fault, Gate, Outcome, Report};
pub use tiers::{Tiers, searched_host};

/// The `writer` of a paper that only quotes.
pub const EXTRACTIVE: &str = "extractive";

/// What a paper is checked against.
pub struct Rules<'a> {
    /// The profile that the paper was started with; `None` takes the paper's own word.
    pub profile: Option<Profile>,
    pub dossier: Option<&'a Dossier>,
    pub tiers: &'a Tiers,
}

/// A paper that has passed every gate, with the evidence for its claims.
pub struct Verified {
    paper: Paper,
    evidence: Evidence,
    report: Report,
}

impl Verified {
    pub fn new(slug: &str, text: &str, rules: &Rules) -> Result<Self, Report> {
        match run(slug, text, rules) {
            (report, Some((paper, evidence))) if report.all_passed() => {
                Ok(Self { paper, evidence, report })
            }
            (report, _) => Err(report),
        }
    }

    pub fn paper(&self) -> &Paper {
        &self.paper
    }

    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    pub fn evidence_mut(&mut self) -> &mut Evidence {
        &mut self.evidence
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    pub fn summary(&self) -> String {
        let (claims, sources) = (self.evidence.claims.len(), self.evidence.sources.len());
        format!("{claims} claims from {sources} sources, {} Quotables", self.paper.quotables.len())
    }
}

/// Runs the gates. Without a dossier, those that need one are reported as unchecked.
pub fn check(slug: &str, text: &str, rules: &Rules) -> Report {
    run(slug, text, rules).0
}

fn run(slug: &str, text: &str, rules: &Rules) -> (Report, Option<(Paper, Evidence)>) {
    let paper = match Paper::parse(slug, text) {
        Ok(paper) => paper,
        Err(cause) => return (Report::unreadable(&cause.to_string()), None),
    };
    let draft = Draft::new(&paper, rules.dossier);
    let (faithful, claims): (Outcome, Vec<Claim>) = claims::faithful(&draft);
    let stated = draft.field("profile").map(|name| name.parse::<Profile>());
    let profile = rules.profile.or(stated.clone().and_then(Result::ok)).unwrap_or_default();
    let report = Report::new([
        (Gate::References, citations::references(&draft)),
        (Gate::Retrieved, citations::retrieved(&draft)),
        (Gate::Faithful, faithful),
        (Gate::Cited, citations::cited(&draft, profile)),
        (Gate::Quotas, profile::quotas(&draft, profile, stated, rules.tiers)),
        (Gate::Hosts, tiers::spread(&draft, profile)),
        (Gate::Quotables, quotables::rule(&draft)),
        (Gate::Finished, finish::finished(&draft)),
    ]);
    let evidence = Evidence::new(slug, text, &draft.sources_in_order(), claims);
    (report, Some((paper, evidence)))
}

/// A paper as the gates see it.
struct Draft<'a> {
    paper: &'a Paper,
    prose: Prose,
    line_ends: Vec<usize>,
    /// The dossier's source for each reference that has one; `None` without a dossier.
    sources: Option<HashMap<&'a str, &'a Source>>,
    /// Every sentence but those of the References.
    sentences: Vec<Sentence>,
}

struct Sentence {
    text: String,
    cites: Vec<String>,
    line: usize,
    in_quotables: bool,
}

impl<'a> Draft<'a> {
    fn new(paper: &'a Paper, dossier: Option<&'a Dossier>) -> Self {
        let mut draft = Self {
            paper,
            prose: prose::read(paper.body()),
            line_ends: paper.text.match_indices('\n').map(|(at, _)| at).collect(),
            sources: dossier.map(|dossier| citations::match_sources(paper, dossier)),
            sentences: Vec::new(),
        };
        draft.sentences =
            draft.prose.blocks.iter().flat_map(|block| draft.sentences_of(block)).collect();
        draft
    }

    fn sentences_of(&self, block: &Block) -> Vec<Sentence> {
        // What code wrote about a source from its metadata is true by comparison with that metadata.
        let source = block.markers.first().and_then(|marker| self.source(&marker.id));
        let introduces = source
            .is_some_and(|source| crate::prose::one_line(&source.introduction()) == block.text);
        if introduces
            || self.is_reference(block)
            || matches!(block.kind, Kind::Heading(_) | Kind::Code(_))
        {
            return Vec::new();
        }
        let labels = source
            .into_iter()
            .flat_map(|source| [Some(source.speaker()), source.dateline(), Some(credit(source))])
            .flatten();
        let label =
            labels.into_iter().find(|label| block.text.starts_with(label)).unwrap_or_default();
        let line = self.line_of(block.range.start);
        let in_quotables = self.paper.quotables.binary_search_by_key(&line, |one| one.line).is_ok();
        let sentence = |range: std::ops::Range<usize>| {
            let text = block.text.get(range.start.max(label.len())..range.end)?.trim().to_owned();
            (!text.is_empty()).then(|| Sentence {
                text,
                cites: block.markers_in(&range),
                line,
                in_quotables,
            })
        };
        block.sentences().into_iter().filter_map(sentence).collect()
    }

    fn is_reference(&self, block: &Block) -> bool {
        let lists_references = |heading: &str| {
            plain(heading).to_lowercase().trim_end_matches(':').ends_with("references")
        };
        let line = self.line_of(block.range.start);
        let listed = self.paper.references.binary_search_by_key(&line, |one| one.line).is_ok();
        matches!(block.kind, Kind::Footnote(_))
            || listed
                && block.heading.is_some_and(|at| {
                    self.prose
                        .trail(at)
                        .chain([&self.prose.blocks[at]])
                        .any(|heading| lists_references(&heading.text))
                })
    }

    fn line_of(&self, offset_in_body: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < self.paper.body_start + offset_in_body)
    }

    fn field(&self, key: &str) -> Option<String> {
        self.paper.front_matter.text(key)
    }

    fn source(&self, id: &str) -> Option<&'a Source> {
        self.sources.as_ref()?.get(id).copied()
    }

    fn sources_in_order(&self) -> Vec<(&str, &Source)> {
        self.paper
            .references
            .iter()
            .filter_map(|reference| Some((reference.id.as_str(), self.source(&reference.id)?)))
            .collect()
    }

    /// The references that back a sentence. Being listed or introduced does not count.
    fn cited(&self) -> impl Iterator<Item = &substrate::artifact::Reference> {
        let cites: HashSet<_> =
            self.sentences.iter().flat_map(|sentence| &sentence.cites).collect();
        self.paper.references.iter().filter(move |reference| cites.contains(&reference.id))
    }
}

/// What release 0.1.0 put before a source's sentence that stood in the section of another.
fn credit(source: &Source) -> String {
    let name = source.label().map(|(label, _)| label.to_owned()).or_else(|| source.short_name());
    format!("From {}:", name.as_deref().unwrap_or("another source").trim_matches(['[', ']']))
}

/// The start of a sentence, for naming it in a fault.
pub fn excerpt(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let more = if words.len() > 10 { "…" } else { "" };
    format!("“{}{more}”", words[..words.len().min(10)].join(" "))
}
