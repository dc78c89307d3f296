//! Checks each new sentence: by the rules of the gates first, then by the judge.

use std::collections::{BTreeSet, HashMap};

use substrate::text::{self, fold_lower};
use substrate::{Result, pattern};

use super::Writer;
use super::manuscript::{Finding, Manuscript, Sentence};
use crate::gates::{Witness, is_factual, needs_citation, unfinished};
use crate::judge::{self, Case};
use crate::prose::{markdown, plain, word_count};

/// Fewer words than this between commas make no claim of their own.
const CLAUSE_WORDS: usize = 5;

impl Writer<'_> {
    /// Leaves every sentence accepted or failed.
    pub fn review(&self, manuscript: &mut Manuscript) -> Result<()> {
        let mut witnesses = HashMap::new();
        for sentence in manuscript.sentences_mut().filter(|sentence| is_new(sentence)) {
            if let Err(reason) = self.check(sentence, &mut witnesses) {
                sentence.finding = Finding::Failed(reason);
            }
        }
        self.demand_citations(manuscript);
        let (hearing, cases) =
            ((self.entry.slug.as_str(), manuscript.round), self.cases(manuscript));
        let mut objections =
            judge::hear(self.cx, self.config, hearing, &cases, &mut manuscript.judged)?.into_iter();
        for sentence in manuscript.sentences_mut().filter(|sentence| is_new(sentence)) {
            sentence.finding = match objections.next().flatten() {
                Some(reason) => Finding::Failed(format!("the judge rejects it: {reason}")),
                None => Finding::Accepted,
            };
        }
        Ok(())
    }

    fn check(
        &self,
        sentence: &Sentence,
        witnesses: &mut HashMap<usize, Witness>,
    ) -> Result<(), String> {
        let text = &sentence.text;
        if let Some(fault) = form_fault(text) {
            return Err(format!("it {fault}"));
        }
        if let Some(id) = sentence.passages.iter().find(|id| self.library.find(id).is_none()) {
            return Err(format!("there is no passage {id}"));
        }
        if !sentence.is_cited() && needs_citation(text) {
            return Err("it has a number, date or quotation but cites nothing".to_owned());
        }
        for at in self.sources_of(sentence) {
            let witness =
                witnesses.entry(at).or_insert_with(|| Witness::new(&self.library.sources[at]));
            witness.hear(text, false).map_err(|why| format!("against S{}, {why}", at + 1))?;
        }
        Ok(())
    }

    /// When too few factual sentences are cited for the profile, the uncited ones go back.
    fn demand_citations(&self, manuscript: &mut Manuscript) {
        let is_bare = |sentence: &Sentence| !sentence.is_cited() && is_factual(&sentence.text);
        let standing = || manuscript.sentences().filter(|sentence| sentence.fault().is_none());
        let cited = standing().filter(|sentence| sentence.is_cited()).count();
        let bare = standing().filter(|sentence| is_bare(sentence)).count();
        if 100 * cited >= self.entry.profile.least_percent_cited() * (cited + bare) {
            return;
        }
        for sentence in manuscript.sentences_mut().filter(|sentence| is_bare(sentence)) {
            let reason = "it has a name but cites nothing: cite a passage, or do without the name";
            sentence.finding = Finding::Failed(reason.to_owned());
        }
    }

    /// One for each new sentence, in order.
    fn cases(&self, manuscript: &Manuscript) -> Vec<Case<'_>> {
        let mut cases = Vec::new();
        for section in &manuscript.sections {
            let sentences: Vec<&Sentence> = section.sentences().collect();
            let cited = sentences.iter().filter(|sentence| sentence.is_cited());
            let around = cited.map(|sentence| &*sentence.text).collect::<Vec<_>>().join(" ");
            for (at, sentence) in sentences.iter().enumerate().filter(|(_, one)| is_new(one)) {
                let exhibits = self.passages_of(sentence).map(|at| self.library.exhibit(at));
                let links = !sentence.is_cited();
                cases.push(Case {
                    claim: sentence.text.clone(),
                    context: at.checked_sub(1).map(|before| sentences[before].text.clone()),
                    evidence: if links { vec![around.clone().into()] } else { exhibits.collect() },
                    links,
                });
            }
        }
        cases
    }

    pub(super) fn passages_of(&self, sentence: &Sentence) -> impl Iterator<Item = usize> {
        sentence.passages.iter().filter_map(|id| self.library.find(id))
    }

    pub(super) fn sources_of(&self, sentence: &Sentence) -> BTreeSet<usize> {
        self.passages_of(sentence).map(|at| self.library.passages[at].source).collect()
    }

    /// The words that bear out a claim of the paper, out of the passages of that source which it
    /// was accepted on. `None` if the manuscript has no such claim.
    pub fn grounds(&self, manuscript: &Manuscript, claim: &str, sha256: &str) -> Option<String> {
        let claim = fold_lower(claim);
        let sentence = manuscript.sentences().find(|sentence| {
            sentence.finding == Finding::Accepted && fold_lower(&plain(&sentence.text)) == claim
        })?;
        let cited: Vec<&str> = (self.passages_of(sentence).map(|at| &self.library.passages[at]))
            .filter(|passage| self.library.sources[passage.source].sha256 == sha256)
            .map(|passage| passage.text.as_str())
            .collect();
        let source = text::Source::new(&cited.join("\n\n"));
        let mut found = source.check(&markdown(&sentence.text)).passages;
        // The closest sentences can leave a whole clause unshown.
        let clauses = pattern!(r"[,;:] | but | while ").split(&sentence.text);
        for clause in clauses.filter(|clause| word_count(clause) >= CLAUSE_WORDS) {
            let closest = source.check(&markdown(clause)).passages.into_iter().next();
            found.extend(closest.filter(|passage| !found.contains(passage)));
        }
        Some(crate::gates::quoted(found)).filter(|words| !words.is_empty())
    }
}

fn is_new(sentence: &Sentence) -> bool {
    sentence.finding == Finding::Unchecked
}

pub(super) fn has_address(text: &str) -> bool {
    pattern!(r"(?i)\b[a-z]+://|\bwww\.").is_match(text)
}

fn form_fault(text: &str) -> Option<&'static str> {
    if has_address(text) {
        Some("has an address, and only code writes those")
    } else if pattern!(r"\bS[0-9]+\.[0-9]+\b").is_match(text) {
        Some("has a passage id in its text")
    } else if !text.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '?', '!']) {
        Some("stops in mid-sentence")
    } else if text.starts_with(char::is_lowercase) {
        Some("must start with a capital or with code")
    } else {
        unfinished(text)
    }
}
