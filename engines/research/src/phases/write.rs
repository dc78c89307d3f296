//! The phases in which a model writes: outline, draft, and the rounds of verify.

use substrate::{Event, Result, Transaction, count};

use super::{InFlight, Step};
use crate::dossier::Dossier;
use crate::events::EventKind;
use crate::gates::Verified;
use crate::judge;
use crate::progress::{PaperDir, Phase, Progress};
use crate::prose::excerpt;
use crate::roadmap::{DEFAULT_PRIORITY, Entry, Roadmap, Slug, Status, Tier};
use crate::writer::{Cut, Form, Manuscript, Notebook, ROUNDS, Writer};

/// After the last round, up to one sentence in this many may simply be cut.
const CUT_ONE_IN: usize = 20;

impl InFlight<'_> {
    pub(super) fn outline(&self) -> Result<Step> {
        judge::prepare(self.cx, self.config)?;
        let notebook: Notebook = self.cx.load_at(self.dir.notebook_path())?.unwrap_or_default();
        if let Some(step) = self.research(notebook.clone())? {
            return Ok(step);
        }
        let dossier = self.dir.dossier(self.cx)?;
        if let Some(lack) = self.config.tiers.least_shortfall(self.entry.profile, &dossier.sources)
        {
            return Ok(Step::Blocked(lack));
        }
        let manuscript =
            Writer::new(self.cx, self.config, &self.entry, &dossier).outline(&notebook)?;
        self.save(Progress { phase: Phase::Draft, ..Progress::default() }, |tx| {
            let sections = count(manuscript.sections.len() - 1, "section");
            let subtitle = manuscript.line(Form::Subtitle).unwrap_or(&manuscript.thesis);
            tx.log(self.event(EventKind::Outlined, format!("{sections}: {subtitle}")));
            self.dir.save_manuscript(tx, &manuscript)
        })?;
        Ok(Step::Next)
    }

    pub(super) fn draft_sections(&self, mut manuscript: Manuscript) -> Result<Step> {
        let dossier = self.dir.dossier(self.cx)?;
        let writer = Writer::new(self.cx, self.config, &self.entry, &dossier);
        writer.draft(&mut manuscript)?;
        let cuts = writer.revise(&mut manuscript, None)?;
        let sentences = count(manuscript.sentences().count(), "sentence");
        let unrevised =
            if cuts.is_none() { "; the paper is too long for its last pass" } else { "" };
        let mut events = self.cut_events(cuts.unwrap_or_default());
        events.extend(self.cut_events(writer.refused_examples(&manuscript)));
        events.push(
            self.event(
                EventKind::Drafted,
                format!("{sentences} by {}{unrevised}", manuscript.writer),
            ),
        );
        self.keep(&writer, &manuscript, events)
    }

    /// For a refresh: the shipped paper's manuscript, if a model wrote it, as it stands on the `new`
    /// sources. Once it is saved, the verify phase revises it.
    pub(super) fn carry_over(
        &self,
        shipped: &PaperDir,
        new: &Dossier,
    ) -> Result<Option<Manuscript>> {
        let (mut manuscript, old) = (shipped.manuscript(self.cx)?, &shipped.dossier(self.cx)?);
        let writer = Writer::new(self.cx, self.config, &self.entry, new);
        manuscript.iter_mut().for_each(|manuscript| writer.carry_over(manuscript, old));
        Ok(manuscript)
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
        let (discarded, mut events) = (manuscript.judged.discarded_calls, Vec::new());
        writer.review(&mut manuscript)?;
        if let calls @ 1.. = manuscript.judged.discarded_calls - discarded {
            let detail = format!(
                "the judge passed a false control in {}; those rulings were discarded, and it was asked again",
                count(calls, "call")
            );
            events.push(self.event(EventKind::Distrusted, detail));
        }
        let (mut detail, failed) = (account(&manuscript), manuscript.failures().count());
        if let Some(cuts) = self.repair(&writer, &mut manuscript, &mut detail)? {
            let detail = format!("round {} of {ROUNDS}: {detail}", manuscript.round);
            events.push(self.event(EventKind::Repaired, detail));
            events.extend(self.cut_events(cuts));
        } else if failed > 0
            && failed + manuscript.given_up <= manuscript.sentences().count() / CUT_ONE_IN
        {
            // What is left of their paragraphs is judged again in the next step.
            events.push(self.event(EventKind::Reviewed, format!("{detail}; they are cut")));
            events.extend(self.cut_events(manuscript.cut_failures()));
        } else {
            manuscript.settled = true;
            events.extend(writer.refused_quotables(&manuscript).into_iter().map(
                |Cut { text, reason }| {
                    self.event(
                        EventKind::Skipped,
                        format!("{} as a Quotable: {reason}", excerpt(&text)),
                    )
                },
            ));
            events.push(self.event(EventKind::Reviewed, detail));
        }
        self.keep(&writer, &manuscript, events)
    }

    /// A round for the failed sentences, or else for the site's complaint, which becomes the `cause`.
    /// Returns what it cut, or `None` if there is nothing to mend or no round is left.
    fn repair(
        &self,
        writer: &Writer,
        manuscript: &mut Manuscript,
        cause: &mut String,
    ) -> Result<Option<Vec<Cut>>> {
        if manuscript.round >= ROUNDS {
            return Ok(None);
        }
        if let Some(cuts) = writer.repair(manuscript)? {
            return Ok(Some(cuts));
        }
        let (site, slug) = (self.config.site(), self.entry.slug.as_str());
        let Some(complaint) = site.complaint(self.cx, slug, &self.text(writer, manuscript)?)?
        else {
            return Ok(None);
        };
        (*cause, manuscript.round) = (complaint, manuscript.round + 1);
        writer.revise(manuscript, Some(cause))
    }

    fn cut_events(&self, cuts: Vec<Cut>) -> Vec<Event> {
        let event =
            |Cut { text, reason }| self.event(EventKind::Cut, format!("“{text}”: {reason}"));
        cuts.into_iter().map(event).collect()
    }

    fn text(&self, writer: &Writer, manuscript: &Manuscript) -> Result<String> {
        self.config.site().dress(self.cx, self.entry.slug.as_str(), writer.render(manuscript))
    }

    fn keep(&self, writer: &Writer, manuscript: &Manuscript, events: Vec<Event>) -> Result<Step> {
        let text = self.text(writer, manuscript)?;
        self.save(Progress { phase: Phase::Verify, ..Progress::default() }, |tx| {
            events.into_iter().for_each(|event| tx.log(event));
            tx.write(self.dir.draft_path(), text);
            self.dir.save_manuscript(tx, manuscript)
        })?;
        Ok(Step::Next)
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
                words: None,
                title_fixed: false,
                needs_model: true,
                added: Some(self.cx.now()),
                started: None,
                shipped: None,
                reason: None,
            });
        }
        Ok(())
    }

    /// Has the judge rule on whatever it has not accepted as it now reads. Returns its objections.
    pub(super) fn confirm(&self, verified: &mut Verified) -> Result<Option<String>> {
        let (dossier, manuscript) = (self.dir.dossier(self.cx)?, self.dir.manuscript(self.cx)?);
        let writer = Writer::new(self.cx, self.config, &self.entry, &dossier);
        let objections = writer.confirm(manuscript.as_ref(), verified, self.progress.forced)?;
        Ok((!objections.is_empty())
            .then(|| format!("the judge rejects {}", objections.join("; and "))))
    }
}

fn account(manuscript: &Manuscript) -> String {
    let (failed, all) = (manuscript.failures().count(), manuscript.sentences().count());
    let first = manuscript.failures().next();
    let first = first.map(|(text, reason)| format!(", such as {}: {reason}", excerpt(text)));
    format!("{failed} of {all} sentences failed{}", first.unwrap_or_default())
}
