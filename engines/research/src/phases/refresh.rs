//! What a refresh adds to the phases. It runs them in a folder of its own, which takes the place of
//! the shipped paper's files only when the revision is on the branch.

use std::collections::HashMap;

use substrate::{Report, Result, count, model};

use super::{InFlight, Step};
use crate::dossier::Dossier;
use crate::events::EventKind;
use crate::progress::{PaperDir, Phase, Progress};
use crate::revision;
use crate::roadmap::{Roadmap, Status};
use crate::ship::Published;
use crate::source::Source;

impl InFlight<'_> {
    /// The sources that the shipped paper cites.
    pub(super) fn cited_before(&self, shipped: &PaperDir) -> Result<Vec<Source>> {
        let (draft, mut sources) = (shipped.draft()?, shipped.dossier(self.cx)?.sources);
        sources.retain(|source| source.is_cited_in(&draft));
        Ok(sources)
    }

    /// Carries the owner's edits on the branch over to the engine's new draft.
    pub(super) fn merge(&self, shipped: &PaperDir) -> Result<Step> {
        let Some(published) = self.destination.published(self.cx, &self.entry.slug)? else {
            return Ok(Step::Blocked("the paper is no longer on the branch".to_owned()));
        };
        let former = former_references(&shipped.dossier(self.cx)?, &self.dir.dossier(self.cx)?);
        let revised =
            revision::merge(&shipped.written()?, &published.text, &self.dir.draft()?, &former);
        if revision::diff(&published.text, &revised.merged).is_empty() {
            return self.end_unchanged(shipped, &revised);
        }
        let progress =
            Progress { revises: Some(published.commit.clone()), ..self.progress.clone() };
        self.save(progress, |tx| {
            tx.write(self.dir.written_path(), revised.written);
            tx.write(self.dir.draft_path(), revised.merged);
            tx.write(self.dir.published_path(), published.text.as_str());
            let detail = format!("with {} of yours kept", count(revised.edits, "edit"));
            tx.log(self.event(EventKind::Revised, detail));
            Ok(())
        })?;
        Ok(Step::Next)
    }

    /// The owner has edited the paper on the branch while its revision waited, which now needs a
    /// new approval.
    pub(super) fn merge_again(&self, now: Published) -> Result<Step> {
        let (before, draft) = (self.dir.published()?, self.dir.draft()?);
        let revised = revision::merge(&before, &now.text, &draft, &HashMap::new());
        let progress =
            Progress { phase: Phase::Verify, revises: Some(now.commit), ..Progress::default() };
        self.save(progress, |tx| {
            tx.write(self.dir.previous_draft_path(), draft);
            tx.write(self.dir.draft_path(), revised.merged);
            tx.write(self.dir.published_path(), now.text);
            tx.log(self.event(
                EventKind::Revised,
                "the paper was edited on the branch meanwhile, and that is kept",
            ));
            Ok(())
        })?;
        Ok(Step::Next)
    }

    fn end_unchanged(&self, shipped: &PaperDir, revised: &revision::Revision) -> Result<Step> {
        let detail = "the sources change nothing in the paper";
        let progress = Progress { used: self.used(&revised.merged)?, ..shipped.progress(self.cx)? };
        self.cx.update(|tx| {
            let mut roadmap = Roadmap::load(self.cx)?;
            roadmap.change(&self.entry.slug, |entry| entry.status = Status::Shipped);
            self.dir.end_refresh(tx, &revised.merged, &revised.written);
            shipped.save(tx, &progress)?;
            tx.log(self.event(EventKind::Unchanged, detail));
            model::finish_calls(tx, self.entry.slug.as_str())?;
            roadmap.save(tx)
        })?;
        Ok(Step::Stop(Report::worked(&self.entry.slug, detail)))
    }
}

/// For each new source's footnote, the old one of the same file or address.
fn former_references(old: &Dossier, new: &Dossier) -> HashMap<String, String> {
    let pair = |source: &Source| {
        let former = old
            .sources
            .iter()
            .find(|old| old.place().is_some() && old.place() == source.place())?;
        Some((source.reference(), former.reference()))
    };
    new.sources.iter().filter_map(pair).collect()
}
