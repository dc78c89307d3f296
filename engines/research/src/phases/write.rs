//! The phases in which a model writes: outline, draft, and the rounds of verify.

use substrate::{Event, Result, Transaction, count};

use super::{InFlight, Step};
use crate::events::EventKind;
use crate::evidence::Verdict;
use crate::gates::{Verified, excerpt};
use crate::judge::{self, Case, Exhibit, Judged};
use crate::progress::{Phase, Progress};
use crate::roadmap::{DEFAULT_PRIORITY, Entry, Roadmap, Slug, Status, Tier};
use crate::writer::{Manuscript, ROUNDS, Writer};

/// After the last round, up to one sentence in this many may simply be cut.
const CUT_ONE_IN: usize = 20;

impl InFlight<'_> {
    pub(super) fn outline(&self) -> Result<Step> {
        judge::summon(self.cx, self.config)?;
        let dossier = self.dir.dossier(self.cx)?;
        let manuscript = Writer::new(self.cx, self.config, &self.entry, &dossier).outline()?;
        self.save(Progress { phase: Phase::Draft, ..Progress::default() }, |tx| {
            let sections = count(manuscript.sections.len() - 1, "section");
            tx.log(self.event(EventKind::Outlined, format!("{sections}: {}", manuscript.subtitle)));
            self.dir.save_manuscript(tx, &manuscript)
        })?;
        Ok(Step::Next)
    }

    pub(super) fn draft_sections(&self, mut manuscript: Manuscript) -> Result<Step> {
        let dossier = self.dir.dossier(self.cx)?;
        let writer = Writer::new(self.cx, self.config, &self.entry, &dossier);
        writer.draft(&mut manuscript)?;
        let detail = format!(
            "{} by {}",
            count(manuscript.sentences().count(), "sentence"),
            manuscript.writer
        );
        self.keep(&writer, &manuscript, EventKind::Drafted, &detail)?;
        Ok(Step::Next)
    }

    /// One round of review and repair; or, when those are over, the gates.
    pub(super) fn review(&self, mut manuscript: Manuscript) -> Result<Step> {
        if manuscript.settled {
            return match manuscript.failures().count() {
                0 => self.verify(),
                _ => Ok(Step::Blocked(format!(
                    "after {ROUNDS} rounds of repair, {}",
                    account(&manuscript)
                ))),
            };
        }
        let dossier = self.dir.dossier(self.cx)?;
        let writer = Writer::new(self.cx, self.config, &self.entry, &dossier);
        writer.review(&mut manuscript)?;
        let mut detail = account(&manuscript);
        if manuscript.round < ROUNDS && writer.repair(&mut manuscript)? {
            let detail = format!("round {} of {ROUNDS}: {detail}", manuscript.round);
            self.keep(&writer, &manuscript, EventKind::Repaired, &detail)?;
            return Ok(Step::Next);
        }
        if (1..=manuscript.sentences().count() / CUT_ONE_IN)
            .contains(&manuscript.failures().count())
        {
            manuscript.cut_failures();
            detail.push_str("; they are cut");
        }
        manuscript.settled = true;
        self.keep(&writer, &manuscript, EventKind::Reviewed, &detail)?;
        Ok(Step::Next)
    }

    fn keep(
        &self,
        writer: &Writer,
        text: &Manuscript,
        kind: EventKind,
        detail: &str,
    ) -> Result<()> {
        self.save(Progress { phase: Phase::Verify, ..Progress::default() }, |tx| {
            tx.log(self.event(kind, detail));
            tx.write(self.dir.draft_path(), writer.render(text));
            self.dir.save_manuscript(tx, text)
        })
    }

    /// Adds the outline's follow-up topics that the roadmap does not have.
    pub(super) fn propose(&self, tx: &mut Transaction, roadmap: &mut Roadmap) -> Result<()> {
        let status =
            if self.config.auto_accept_topics { Status::Backlog } else { Status::Proposed };
        for title in self.dir.manuscript(self.cx)?.into_iter().flat_map(|text| text.follow_ups) {
            let slug = Slug::from_title(&title);
            if roadmap.entries().any(|old| old.slug == slug || Slug::from_title(&old.title) == slug)
            {
                continue;
            }
            let detail =
                format!("“{title}” follows from {}; its status is {status}", self.entry.slug);
            tx.log(Event::new(EventKind::Proposed, &slug, detail));
            roadmap.push(Entry {
                slug,
                title,
                tier: Tier::C,
                priority: DEFAULT_PRIORITY,
                status,
                profile: self.entry.profile,
                brief: None,
                urls: Vec::new(),
                source_files: Vec::new(),
                all_sources: false,
                needs_model: true,
                added: Some(self.cx.now()),
                started: None,
                shipped: None,
                reason: None,
            });
        }
        Ok(())
    }

    /// Gives each claim the passage that it was accepted on, and has the judge hear any that it
    /// has not, such as those of an edit by hand. Returns its first objection.
    pub(super) fn confirm(&self, verified: &mut Verified) -> Result<Option<String>> {
        let claims = &verified.evidence().claims;
        let is_quoted = claims
            .iter()
            .flat_map(|claim| &claim.support)
            .all(|one| one.verdict == Verdict::Quoted);
        let manuscript = self.dir.manuscript(self.cx)?;
        if manuscript.is_none() && is_quoted {
            return Ok(None);
        }
        let dossier = self.dir.dossier(self.cx)?;
        let writer = Writer::new(self.cx, self.config, &self.entry, &dossier);
        let evidence = verified.evidence_mut();
        let judged = manuscript.as_ref().map(|manuscript| manuscript.judged.clone());
        evidence.judged = judged.unwrap_or(Judged::UNHEARD);
        let mut cases = Vec::new();
        for claim in &mut evidence.claims {
            for support in claim.support.iter_mut().filter(|one| one.verdict != Verdict::Quoted) {
                let Some(source) = evidence.sources.iter().find(|one| one.id == support.source)
                else {
                    continue;
                };
                let grounds = |manuscript| writer.grounds(manuscript, &claim.text, &source.sha256);
                match manuscript.as_ref().and_then(grounds) {
                    Some(passage) => support.passage = passage,
                    None => cases.push(Case {
                        claim: claim.text.clone(),
                        evidence: vec![Exhibit {
                            source: dossier.sources.iter().find(|one| one.sha256 == source.sha256),
                            ..support.passage.clone().into()
                        }],
                        ..Case::default()
                    }),
                }
            }
        }
        let hearing = (self.entry.slug.as_str(), 0);
        let objections = judge::hear(self.cx, self.config, hearing, &cases, &mut evidence.judged)?;
        Ok(cases.iter().zip(objections).find_map(|(case, objection)| {
            Some(format!("the judge rejects {}: {}", excerpt(&case.claim), objection?))
        }))
    }
}

fn account(manuscript: &Manuscript) -> String {
    let (failed, all) = (manuscript.failures().count(), manuscript.sentences().count());
    let first = manuscript.failures().next();
    let first = first.map(|(text, reason)| format!(", such as {}: {reason}", excerpt(text)));
    format!("{failed} of {all} sentences failed{}", first.unwrap_or_default())
}
