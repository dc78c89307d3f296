//! The phases that need no model: gathering the sources, and drafting a brief from them.

use std::time::Duration;

use substrate::{ErrorKind, Result, count};

use super::{InFlight, Step};
use crate::brief::{self, Assignment};
use crate::events::EventKind;
use crate::gather::encoder::Encoder;
use crate::gather::{Candidates, Request};
use crate::progress::{Phase, Progress};
use crate::prose::plain;
use crate::source::{Origin, Standing, folder};
use crate::web;

/// Failed files, pages and providers that get a log line each.
const NAMED_SKIPS: usize = 20;
/// How long a topic that is short of sources waits for one provider, and holds up the rest.
const PATIENCE: Duration = Duration::from_secs(6 * 60 * 60);

impl InFlight<'_> {
    pub(super) fn gather(&self) -> Result<Step> {
        let mut encoder = Encoder::load(self.cx, &self.config.encoder)?;
        let mut candidates = match self.read_files() {
            Err(error) if error.kind() == ErrorKind::BadItem => {
                return Ok(Step::Lacking(error.message().to_owned()));
            }
            read => read?,
        };
        let shipped = self.dir.shipped();
        if let Some(shipped) = &shipped {
            self.cited_before(shipped)?.into_iter().for_each(|source| candidates.keep(source));
        }
        let retrieved = web::retrieve(self.cx, &self.config.sources, &self.entry)?;
        retrieved.skipped.into_iter().for_each(|cause| candidates.skip(cause));
        for source in retrieved.sources {
            let is_given = source.origin == Origin::Given;
            candidates.add(source, is_given);
        }
        let disarmed = std::mem::take(&mut candidates.disarmed);
        let (profile, tiers, typed) = (self.entry.profile, &self.config.tiers, self.topic(None));
        let name =
            candidates.name_for(&typed.title, &mut |texts| typed.nearness(&mut encoder, texts))?;
        let topic = self.topic(name.as_deref());
        let (title, note) = (topic.title.as_str(), topic.note.as_str());
        let request = Request { title, note, profile, for_writer: self.is_for_model(), tiers };
        let mut found =
            candidates.choose(&request, &mut |texts| topic.nearness(&mut encoder, texts))?;
        (found.dossier.topic, found.dossier.name) = (Some(typed.title), name);
        let shortfall = match &found.refusal {
            Some(why) => Some(format!("the sources do not cover the topic: {why}")),
            None if self.is_for_model() && tiers.may_meet(profile, &found.dossier.sources) => None,
            None => tiers.least_shortfall(profile, &found.dossier.sources),
        };
        if let (Some(_), Some(outage)) = (&shortfall, retrieved.outage) {
            return Err(outage);
        }
        if let (Some(_), Some(setback)) = (&shortfall, retrieved.setback)
            && self.cx.now().since(self.busy_since()?) < PATIENCE
        {
            return Err(setback
                .context("sources are short without a provider")
                .hint("the next tick tries again"));
        }
        let carried = match shipped.filter(|_| shortfall.is_none()) {
            Some(shipped) => self.carry_over(&shipped, &found.dossier)?,
            None => None,
        };
        let next = match shortfall {
            Some(_) => Phase::Gather,
            None if carried.is_some() => Phase::Verify,
            None if self.is_for_model() => Phase::Outline,
            None => Phase::Draft,
        };
        let mut account = found.account();
        if encoder.is_some_and(|encoder| encoder.is_lost) {
            account.push_str(
                "; ranked by words alone, since the encoder does not know their language",
            );
        }
        self.save(Progress { phase: next, ..Progress::default() }, |tx| {
            for cause in found.skipped().take(NAMED_SKIPS) {
                tx.log(self.event(EventKind::Skipped, cause));
            }
            for title in disarmed.iter().take(NAMED_SKIPS) {
                tx.log(
                    self.event(
                        EventKind::Removed,
                        format!("an instruction to a model in “{title}”"),
                    ),
                );
            }
            tx.log(self.event(
                EventKind::Gathered,
                format!("{account}; `research show {}` lists them", self.entry.slug),
            ));
            carried.iter().try_for_each(|manuscript| self.dir.save_manuscript(tx, manuscript))?;
            tx.save_at(self.dir.dossier_path(), &found.dossier)
        })?;
        Ok(shortfall.map_or(Step::Next, |lack| Step::Lacking(format!("{lack} ({account})"))))
    }

    /// The folder's files and the topic's own. One of its own that cannot be read blocks it.
    pub(super) fn read_files(&self) -> Result<Candidates> {
        let root = self.config.sources.folder.as_deref();
        let read = folder::read(self.cx, root, &self.config.own_files(&self.entry))?;
        let mut candidates = Candidates::default();
        read.own.into_iter().for_each(|source| candidates.add(source, true));
        for source in read.others {
            let is_required = self.entry.all_sources && source.standing() != Standing::Abandoned;
            candidates.add(source, is_required);
        }
        read.skipped.into_iter().for_each(|cause| candidates.skip(cause));
        Ok(candidates)
    }

    pub(super) fn draft(&self) -> Result<Step> {
        let mut encoder = Encoder::load(self.cx, &self.config.encoder)?;
        let dossier = self.dir.dossier(self.cx)?;
        let topic = self.topic(dossier.name.as_deref());
        let assignment = Assignment {
            title: &self.entry.title,
            topic: &topic.title,
            note: &topic.note,
            date: &self.cx.now().day(),
            authors: &self.config.authors,
            profile: self.entry.profile,
        };
        let text =
            brief::write(&assignment, &dossier, &mut |texts| topic.nearness(&mut encoder, texts))?;
        let text = self.config.site().dress(self.cx, self.entry.slug.as_str(), text)?;
        self.save(Progress { phase: Phase::Verify, ..Progress::default() }, |tx| {
            let words = count(substrate::text::word_count(&text), "word");
            tx.log(
                self.event(
                    EventKind::Drafted,
                    format!("an evidence brief of {words}, with no model"),
                ),
            );
            tx.write(self.dir.draft_path(), text.as_str());
            Ok(())
        })?;
        Ok(Step::Next)
    }

    /// With the sources' `name` for what a question is about, the question as typed only steers.
    fn topic(&self, name: Option<&str>) -> Topic {
        let (title, note) =
            (plain(&self.entry.title), self.entry.brief.clone().unwrap_or_default());
        match name {
            Some(name) => {
                Topic { title: format!("What causes {name}?"), note: format!("{title}. {note}") }
            }
            None => Topic { title, note },
        }
    }
}

/// What sources and sentences are chosen for.
struct Topic {
    title: String,
    note: String,
}

impl Topic {
    fn nearness(&self, encoder: &mut Option<Encoder>, texts: &[&str]) -> Result<Vec<f64>> {
        encoder
            .as_mut()
            .map_or(Ok(Vec::new()), |encoder| encoder.nearness(&self.title, &self.note, texts))
    }
}
