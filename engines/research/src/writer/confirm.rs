//! Sets the draft that is about to ship beside the manuscript. What the judge has not accepted as
//! it now reads, such as an edit by hand, goes before the judge, or is left to the owner.

use substrate::Result;
use substrate::text::{self, fold_lower};

use super::Writer;
use super::manuscript::{Manuscript, Paragraph, Sentence, State};
use crate::evidence::{Backing, Evidence};
use crate::gates::{self, Role, Statement, Verified, quoted};
use crate::judge::{self, Case, Clause, Exhibit, Kind};
use crate::prose::{excerpt, markdown, plain, word_count};

/// Fewer words than this between commas make no claim of their own.
const CLAUSE_WORDS: usize = 5;

impl<'a> Writer<'a> {
    /// Gives each claim the passage that it was accepted on, and returns the judge's objections to
    /// the rest. If the owner has `forced` the draft, the judge is not asked.
    pub fn confirm(
        &self,
        manuscript: Option<&Manuscript>,
        verified: &mut Verified,
        forced: bool,
    ) -> Result<Vec<String>> {
        let (statements, mut open) = (verified.statements().to_vec(), Vec::new());
        let evidence = verified.evidence_mut();
        for statement in statements.iter().filter(|one| one.role != Role::Quotable) {
            let written = manuscript.and_then(|text| self.written(text, statement, evidence));
            let sentence = written.map(|(_, sentence)| sentence);
            sentence.into_iter().for_each(|one| self.ground(one, statement, evidence));
            let is_settled = match manuscript {
                _ if statement.role == Role::Title
                    && statement.text == plain(&self.entry.title) =>
                {
                    true
                }
                Some(_) => {
                    written.is_some_and(|(paragraph, one)| is_accepted(paragraph, one, statement))
                }
                // A brief's other words are written by code, or by its owner.
                None => supports(evidence, statement).all(|one| one.verdict == Backing::Quoted),
            };
            open.extend((!is_settled).then_some((statement, sentence)));
        }
        if manuscript.is_none() && open.is_empty() {
            return Ok(Vec::new());
        }
        if forced {
            evidence.judged =
                manuscript.map_or(evidence.judged.clone(), |text| text.judged.clone());
            evidence.overruled.extend((!open.is_empty()).then(|| "judge".to_owned()));
            open.iter().for_each(|(statement, _)| verified.leave_to_owner(statement));
            return Ok(Vec::new());
        }
        evidence.judged = manuscript.map(|text| text.judged.clone()).unwrap_or_default();
        let cases =
            Vec::from_iter(open.iter().map(|(one, sentence)| self.case(one, *sentence, evidence)));
        let turn = (self.entry.slug.as_str(), 0);
        let objections = judge::rule(self.cx, self.config, turn, &cases, &mut evidence.judged)?;
        let objections = open.iter().zip(objections).filter_map(|((statement, _), objection)| {
            Some(format!("{}: {}", excerpt(&statement.text), objection?))
        });
        Ok(objections.collect())
    }

    /// The manuscript's sentence with these words and sources, an accepted one if there is any.
    fn written<'m>(
        &self,
        manuscript: &'m Manuscript,
        statement: &Statement,
        evidence: &Evidence,
    ) -> Option<(&'m Paragraph, &'m Sentence)> {
        let words = letters(&statement.text);
        let cites = Vec::from_iter(statement.clauses().into_iter().map(|(_, ids)| {
            ids.iter()
                .filter_map(|id| self.source_for(id, evidence))
                .collect::<std::collections::BTreeSet<_>>()
        }));
        let is_same = |one: &Sentence| {
            let pieces = one.pieces().into_iter().filter(|(_, ids)| !ids.is_empty());
            letters(&one.text) == words
                && pieces.map(|(_, ids)| self.library.sources_of(ids)).eq(cites.iter().cloned())
        };
        let paragraphs = manuscript.sections.iter().flat_map(|section| &section.paragraphs);
        let all = paragraphs
            .flat_map(|paragraph| paragraph.sentences.iter().map(move |one| (paragraph, one)));
        all.filter(|(_, one)| is_same(one))
            .max_by_key(|(paragraph, one)| is_accepted(paragraph, one, statement))
    }

    /// The place in the dossier of a reference's source.
    fn source_for(&self, id: &str, evidence: &Evidence) -> Option<usize> {
        let cited = evidence.sources.iter().find(|one| one.id == id)?;
        self.library.sources.iter().position(|source| source.sha256 == cited.sha256)
    }

    /// Narrows a claim's evidence to the words that bear it out in the passages that it cites.
    fn ground(&self, sentence: &Sentence, statement: &Statement, evidence: &mut Evidence) {
        let places = Vec::from_iter(
            supports(evidence, statement).map(|one| self.source_for(&one.source, evidence)),
        );
        let claim =
            evidence.claims.iter_mut().find(|claim| claim.is(&statement.text, statement.line));
        for (support, place) in claim.into_iter().flat_map(|one| &mut one.support).zip(places) {
            let is_own = |at: &usize| Some(self.library.passages[*at].source) == place;
            let cited = self.library.find_all(sentence.ids()).into_iter().filter(is_own);
            let cited = Vec::from_iter(cited.map(|at| self.library.passages[at].text.as_str()));
            let (source, mut found) = (text::Source::new(&cited.join("\n\n")), Vec::new());
            let pieces = sentence.pieces().into_iter();
            for (piece, _) in
                pieces.filter(|(_, ids)| self.library.find_all(*ids).iter().any(is_own))
            {
                found.extend(source.check(&markdown(piece)).passages);
                // The closest sentences can leave a whole clause unshown.
                let clauses =
                    piece.split([',', ';', ':']).filter(|one| word_count(one) >= CLAUSE_WORDS);
                found
                    .extend(clauses.filter_map(|one| {
                        source.check(&markdown(one)).passages.into_iter().next()
                    }));
            }
            if support.verdict != Backing::Quoted && !found.is_empty() {
                support.passage = quoted(found);
            }
        }
    }

    fn case(
        &self,
        statement: &Statement,
        written: Option<&Sentence>,
        evidence: &Evidence,
    ) -> Case<'a> {
        let case = match (written, statement.role) {
            (Some(sentence), _) if sentence.is_cited() => self.cited_case(sentence),
            _ if !statement.cites.is_empty() => {
                let clause = |(text, ids): (&str, Vec<String>)| {
                    let sources = ids.iter().filter_map(|id| self.source_for(id, evidence));
                    let found =
                        sources.flat_map(|at| self.library.hits(&[at], &[text.to_owned()], 4));
                    Clause {
                        text: text.to_owned(),
                        evidence: found.map(|at| self.library.exhibit(at)).collect(),
                    }
                };
                Case {
                    clauses: statement.clauses().into_iter().map(clause).collect(),
                    ..Case::default()
                }
            }
            (_, role) => {
                let kind = match role {
                    Role::View => Kind::View,
                    Role::Sentence | Role::Quotable => Kind::Link,
                    Role::Cell | Role::Title | Role::Heading => Kind::Heading,
                };
                let sources =
                    evidence.sources.iter().filter_map(|one| self.source_for(&one.id, evidence));
                let census =
                    gates::census(&Vec::from_iter(sources.map(|at| &self.library.sources[at])));
                let findings = evidence.claims.chunks(25).map(|claims| {
                    Vec::from_iter(claims.iter().map(|claim| claim.text.as_str())).join("\n\n")
                });
                Case::new(
                    kind,
                    &statement.text,
                    [census].into_iter().chain(findings).map(Exhibit::from).collect(),
                )
            }
        };
        Case {
            context: Some(statement.paragraph.clone()).filter(|all| *all != statement.text),
            ..case
        }
    }
}

fn supports<'e>(
    evidence: &'e Evidence,
    statement: &Statement,
) -> impl Iterator<Item = &'e crate::evidence::Support> + use<'e> {
    let claim = evidence.claims.iter().find(|claim| claim.is(&statement.text, statement.line));
    claim.into_iter().flat_map(|claim| &claim.support)
}

/// A sentence was accepted in its paragraph, and may mean something else in another.
fn is_accepted(paragraph: &Paragraph, sentence: &Sentence, statement: &Statement) -> bool {
    sentence.state == State::Accepted
        && (!paragraph.form.is_prose()
            || letters(&paragraph.text()) == letters(&statement.paragraph))
}

/// What is left of a text when an editor has changed its quotes, spaces and emphasis.
fn letters(text: &str) -> String {
    fold_lower(text).chars().filter(|c| c.is_alphanumeric()).collect()
}
