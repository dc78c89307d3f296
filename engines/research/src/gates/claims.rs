//! The gate on meaning: nothing in a paper departs from its sources in a way that code can see.

use std::collections::HashMap;

use super::grounding::{Clause, Ground, examine, quoted};
use super::{Draft, Fault, Outcome, Role, Statement, invention};
use crate::evidence::{Backing, Claim, Support};
use crate::prose::{excerpt, plain};

pub(super) fn faithful(draft: &Draft, is_strict: bool) -> (Outcome, Vec<Claim>) {
    let Some(sources) = &draft.sources else {
        return (Outcome::without_dossier(), Vec::new());
    };
    let grounds: HashMap<&str, Ground> =
        sources.iter().map(|(id, source)| (*id, Ground::new(source))).collect();
    let all = Vec::from_iter(grounds.values());
    let (mut faults, mut claims) = (Vec::new(), Vec::new());
    // The Quotables gate holds those sentences to the body's words and citations.
    for statement in draft.statements.iter().filter(|one| one.role != Role::Quotable) {
        let fault = if !statement.cites.is_empty() {
            let (claim, fault) = cited(statement, &grounds, is_strict, draft.is_extractive());
            claims.push(claim);
            fault
        } else if draft.is_extractive() || statement.role == Role::Title {
            None
        } else {
            invention(&statement.text, &all, &draft.census)
        };
        faults.extend(fault.map(|fault| Fault::of(statement, &fault)));
    }
    (Outcome::of(faults, format!("{} cited sentences", claims.len())), claims)
}

fn cited(
    statement: &Statement,
    grounds: &HashMap<&str, Ground>,
    is_strict: bool,
    must_quote: bool,
) -> (Claim, Option<String>) {
    let (mut clauses, mut support, mut unquoted) = (Vec::new(), Vec::<Support>::new(), None);
    for (text, ids) in statement.clauses() {
        // A brief puts a source's own voice in quotation marks.
        let bare = text.strip_prefix('“').and_then(|inner| inner.strip_suffix('”'));
        let mut clause = Clause { text, grounds: Vec::new() };
        for (id, ground) in ids.iter().filter_map(|id| Some((id, grounds.get(id.as_str())?))) {
            clause.grounds.push((format!("reference {id}"), ground));
            let original =
                ground.original_of(bare.unwrap_or(text)).filter(|_| text == statement.text);
            clause.text = original.and(bare).unwrap_or(clause.text);
            let (verdict, passage) = match original {
                Some(original) => (Backing::Quoted, original.to_owned()),
                None => (Backing::Supported, quoted(ground.check(text).passages)),
            };
            unquoted = unquoted.or(original.is_none().then(|| id.clone()));
            match support.iter_mut().find(|earlier| earlier.source == *id) {
                Some(earlier) => earlier.passage.extend([" … ", &passage]),
                None => support.push(Support { source: id.clone(), passage, verdict }),
            }
        }
        clauses.push(clause);
    }
    let doubts = examine(&clauses);
    let fault = doubts.fault(is_strict || must_quote).cloned().or_else(|| {
        let id = unquoted.filter(|_| must_quote)?;
        Some(format!(
            "is not a quotation of reference {id}, though the paper says `writer: extractive`"
        ))
    });
    let text = plain(&statement.text);
    (Claim { text, line: statement.line, support, by_owner: false }, fault)
}

impl Fault {
    pub(super) fn of(statement: &Statement, fault: &str) -> Self {
        Self::at(statement.line, format!("{} {fault}", excerpt(&statement.text)))
    }
}
