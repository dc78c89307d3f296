//! The checks that a paper must pass before it is committed, whoever wrote it.
//!
//! They read the paper's Markdown, not the writer's intentions, so a draft that a person has
//! edited is judged like any other. Only a [`Verified`] can be shipped.

mod citations;
mod claims;
mod draft;
mod finish;
mod grounding;
mod profile;
mod quotables;
mod quotas;
mod report;
#[cfg(test)]
mod tests;
mod tiers;
mod uncited;

use substrate::artifact::Paper;

use crate::dossier::Dossier;
use crate::evidence::{Claim, Evidence};
use crate::prose::{excerpt, plain};
use draft::Draft;
pub use draft::{EXTRACTIVE, Role, Statement};
pub use finish::unfinished;
pub use grounding::{Clause, Doubts, Ground, examine, quoted};
pub use profile::{LEAST_SOURCES, Profile};
pub use quotables::{QUOTABLES, quotable_fault, quoted_fault};
pub use report::{Fault, Gate, Outcome, Report};
pub use tiers::{Tiers, searched_host};
pub use uncited::{VIEW_LABEL, VIEW_NOTE, census, invention, is_factual, needs_citation};

/// What a paper is checked against.
pub struct Rules<'a> {
    /// The profile that the paper was started with; `None` takes the paper's own word.
    pub profile: Option<Profile>,
    pub dossier: Option<&'a Dossier>,
    pub tiers: &'a Tiers,
    /// No model reads as judge, so code's guesses about hedges, negation and wording are faults.
    pub is_strict: bool,
    /// How the address of a paper on the operator's own site begins.
    pub site: Option<&'a str>,
}

/// A paper that has passed every gate, or that its owner has forced, with its evidence.
pub struct Verified {
    paper: Paper,
    evidence: Evidence,
    report: Report,
    statements: Vec<Statement>,
}

impl Verified {
    pub fn new(slug: &str, text: &str, rules: &Rules) -> Result<Self, Report> {
        let checked = run(slug, text, rules)?;
        if checked.report.all_passed() { Ok(checked) } else { Err(checked.report) }
    }

    /// The paper whatever the gates say, unless it cannot be read at all. The evidence names the
    /// gates that failed, and marks what they objected to as the owner's.
    pub fn forced(slug: &str, text: &str, rules: &Rules) -> Result<Self, Report> {
        let mut checked = run(slug, text, rules)?;
        for (gate, faults) in checked.report.clone().failures() {
            checked.evidence.overruled.push(gate.to_string());
            for statement in checked.statements.clone() {
                let names_it = |fault: &Fault| {
                    fault.line == Some(statement.line)
                        && fault.message.starts_with(&excerpt(&statement.text))
                };
                if faults.iter().any(names_it) {
                    checked.leave_to_owner(&statement);
                }
            }
        }
        Ok(checked)
    }

    /// Marks a statement in the evidence as one that only the owner vouches for.
    pub fn leave_to_owner(&mut self, statement: &Statement) {
        let (text, line, claims) =
            (plain(&statement.text), statement.line, &mut self.evidence.claims);
        let at = claims.iter().position(|claim| claim.is(&text, line));
        let at = at.unwrap_or_else(|| {
            let at = claims.partition_point(|claim| claim.line <= line);
            claims.insert(at, Claim { text, line, support: Vec::new(), by_owner: false });
            at
        });
        claims[at].leave_to_owner();
    }

    /// Adds the outcome of the operator's own check: what it printed, if it failed.
    pub fn with_site(mut self, complaint: Option<String>) -> Self {
        self.evidence.overruled.extend(complaint.is_some().then(|| Gate::Site.to_string()));
        Self { report: self.report.with_site(complaint), ..self }
    }

    pub fn statements(&self) -> &[Statement] {
        &self.statements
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
        let quotables = self.paper.quotables.len();
        let forced = match self.evidence.overruled.join(", ") {
            gates if gates.is_empty() => gates,
            gates => format!("; the owner overruled {gates}"),
        };
        format!("{claims} claims from {sources} sources, {quotables} Quotables{forced}")
    }
}

/// Runs the gates. Without a dossier, those that need one are reported as unchecked.
pub fn check(slug: &str, text: &str, rules: &Rules) -> Report {
    run(slug, text, rules).map_or_else(|report| report, |checked| checked.report)
}

fn run(slug: &str, text: &str, rules: &Rules) -> Result<Verified, Report> {
    let paper = Paper::parse(slug, text).map_err(|cause| Report::unreadable(&cause.to_string()))?;
    let draft = Draft::new(&paper, rules.dossier, rules.site);
    let (faithful, claims) = claims::faithful(&draft, rules.is_strict);
    let stated = draft.field("profile").map(|name| name.parse::<Profile>());
    let profile = rules.profile.or(stated.clone().and_then(Result::ok)).unwrap_or_default();
    let report = Report::new([
        (Gate::References, citations::references(&draft)),
        (Gate::Retrieved, citations::retrieved(&draft, rules.site)),
        (Gate::Faithful, faithful),
        (Gate::Cited, citations::cited(&draft, profile)),
        (Gate::Quotas, quotas::quotas(&draft, profile, stated, rules.tiers)),
        (Gate::Hosts, tiers::spread(&draft, profile)),
        (Gate::Quotables, quotables::rule(&draft)),
        (Gate::Finished, finish::finished(&draft)),
    ]);
    let evidence = Evidence::new(slug, text, &draft.sources_in_order(), claims);
    let statements = draft.statements;
    Ok(Verified { paper, evidence, report, statements })
}
