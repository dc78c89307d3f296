//! The rounds of research before a model plans its paper. Each is two saved steps: asking and
//! searching, then reading.

use std::collections::BTreeSet;

use substrate::text::{Language, Ranker, terms};
use substrate::{Result, count};

use super::{InFlight, Step};
use crate::dossier::Dossier;
use crate::events::EventKind;
use crate::gather::Candidates;
use crate::progress::{Phase, Progress};
use crate::source::{Source, Standing};
use crate::web;
use crate::writer::{Notebook, Writer};

/// New sources that one query may bring.
const FOR_A_QUERY: usize = 3;

impl InFlight<'_> {
    /// The next step of research, or `None` when the rounds are over.
    pub(super) fn research(&self, mut notebook: Notebook) -> Result<Option<Step>> {
        let is_spent = notebook.round >= self.config.sources.rounds();
        if notebook.unread.is_empty() && (notebook.done || is_spent) {
            return Ok(None);
        }
        let (mut dossier, mut skipped) = (self.dir.dossier(self.cx)?, Vec::new());
        let writer = Writer::new(self.cx, self.config, &self.entry, &dossier);
        let (kind, detail) = if notebook.unread.is_empty() {
            writer.ask(&mut notebook)?;
            let known = dossier.sources.len();
            let detail = if notebook.done {
                "the writer has no more to ask".to_owned()
            } else {
                self.search(&notebook.unread, &mut dossier, &mut skipped)?;
                let unread = &mut dossier.sources[if notebook.round == 1 { 0 } else { known }..];
                let whole = web::read_in_full(self.cx, &self.config.sources, unread, &mut skipped);
                let (new, whole) = (dossier.sources.len() - known, count(whole, "full text"));
                format!(
                    "{} and {whole} for “{}”",
                    count(new, "new source"),
                    notebook.unread.join("”, “")
                )
            };
            (EventKind::Searched, detail)
        } else {
            let (read, found) = (notebook.read.len(), notebook.findings.len());
            for (at, tier) in writer.read(&mut notebook)? {
                dossier.sources[at].tier.get_or_insert(tier);
            }
            let (read, found) = (notebook.read.len() - read, notebook.findings.len() - found);
            (EventKind::Read, format!("{} in {}", count(found, "finding"), count(read, "passage")))
        };
        self.save(Progress { phase: Phase::Outline, ..Progress::default() }, |tx| {
            skipped.iter().for_each(|cause| tx.log(self.event(EventKind::Skipped, cause)));
            tx.log(self.event(kind, format!("round {}: {detail}", notebook.round)));
            tx.save_at(self.dir.dossier_path(), &dossier)?;
            tx.save_at(self.dir.notebook_path(), &notebook)
        })?;
        Ok(Some(Step::Next))
    }

    /// Adds the best new sources for each query, from the folder and the web, after those that the
    /// dossier has, so that every passage keeps its id.
    fn search(
        &self,
        queries: &[String],
        dossier: &mut Dossier,
        skipped: &mut Vec<String>,
    ) -> Result<()> {
        let mut candidates: Candidates = self.read_files()?;
        let known = Vec::from_iter(dossier.sources.iter().filter_map(|one| one.url.as_deref()));
        let found = web::search_again(self.cx, &self.config.sources, queries, &known)?;
        skipped.extend(found.skipped);
        found.sources.into_iter().for_each(|source| candidates.add(source, false));
        let mut new = candidates.beyond(&dossier.sources);
        new.retain(|source| source.standing() != Standing::Abandoned);
        let text = |source: &Source| format!("{} {}", source.title, source.text);
        let (ranker, mut chosen) =
            (Ranker::new(Language::English, new.iter().map(text)), BTreeSet::new());
        for query in queries {
            let wanted = BTreeSet::from_iter(terms(query));
            let answers = |at: &usize| {
                let own = BTreeSet::from_iter(terms(&text(&new[*at])));
                4 * wanted.intersection(&own).count() >= 3 * wanted.len()
            };
            let hits = ranker.rank(query, 4 * FOR_A_QUERY).into_iter().map(|hit| hit.index);
            chosen.extend(hits.filter(answers).take(FOR_A_QUERY));
        }
        dossier.extend(chosen.into_iter().map(|at| new[at].clone()));
        Ok(())
    }
}
