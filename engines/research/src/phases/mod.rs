//! Takes one paper through gather, outline, draft, verify and ship, saving after each.
//!
//! Each phase reads only what earlier ones saved, and its result is stored in one change with the
//! name of the next, so a tick that is killed repeats at most the phase that it was in.

mod gather;
mod refresh;
mod rounds;
mod start;
mod write;

use std::time::Duration;

use substrate::{
    Error, ErrorKind, Event, Locked, Report, Result, Stamp, Transaction, files, model,
};

use crate::config::{Config, has_writer};
use crate::events::EventKind;
use crate::gates::Verified;
use crate::progress::{PaperDir, Phase, Progress};
use crate::roadmap::{Entry, Roadmap, Slug, Status};
use crate::ship::{Destination, Landing};
use crate::source::folder::Used;
pub use start::unblock;

/// How long a rebase or a lock in the operator's checkout may last before a person is asked.
const PATIENCE: Duration = Duration::from_secs(60 * 60);

/// How a phase ended.
enum Step {
    Next,
    Stop(Report),
    Blocked(String),
    /// Blocked until there are other sources.
    Lacking(String),
}

pub fn advance(cx: &Locked, config: &Config, slug: &Slug) -> Result<Report> {
    let destination = Destination::find(cx, config.push)?;
    destination.refuse_rehearsal(cx)?;
    let dir = PaperDir::of(cx, slug);
    let picked = Roadmap::load(cx)?.require(slug.as_str())?.clone();
    let is_new = matches!(picked.status, Status::Backlog | Status::Blocked);
    let gathers = is_new || dir.progress(cx)?.phase == Phase::Gather;
    // Of a dossier from an earlier tick the files are not known, and so differ from any.
    let files = if gathers { start::require_sources(cx, config, &picked)? } else { String::new() };
    if is_new {
        start::start(cx, &picked, &dir)?;
    }
    loop {
        cx.checkpoint()?;
        // Read afresh, so that `reject` or an edit takes effect before the next phase.
        let Some(entry) =
            Roadmap::load(cx)?.get(slug).filter(|entry| entry.status == Status::InFlight).cloned()
        else {
            let detail = "it was taken out of flight meanwhile";
            cx.log(Event::new(EventKind::Stopped, slug, detail))?;
            return Ok(Report::worked(slug, detail));
        };
        let paper = InFlight {
            cx,
            config,
            destination: &destination,
            progress: dir.progress(cx)?,
            entry,
            dir: &dir,
        };
        let phase = paper.progress.phase.to_string();
        let step = match cx.set_aside()?.reason(slug.as_str(), &phase) {
            Some(last) => {
                Step::Blocked(format!("three starts of its {phase} phase came to nothing: {last}"))
            }
            None => cx.attempt(slug.as_str(), &phase, || paper.step())?,
        };
        match step {
            Step::Next => {}
            Step::Stop(report) => return Ok(report),
            Step::Blocked(reason) => return Err(start::block(cx, &picked, &reason, None)?),
            Step::Lacking(reason) => {
                let error = start::block(cx, &picked, &reason, Some(files))?;
                // The operator has been told once.
                return match picked.status {
                    Status::Blocked => Ok(Report::worked(slug, format!("still blocked: {reason}"))),
                    _ => Err(error),
                };
            }
        }
    }
}

struct InFlight<'a> {
    cx: &'a Locked<'a>,
    config: &'a Config,
    destination: &'a Destination,
    entry: Entry,
    dir: &'a PaperDir,
    progress: Progress,
}

impl InFlight<'_> {
    fn step(&self) -> Result<Step> {
        let manuscript = || self.dir.manuscript(self.cx);
        let step = match self.progress.phase {
            Phase::Gather => self.gather(),
            Phase::Outline => self.outline(),
            Phase::Draft => match manuscript()? {
                Some(manuscript) => self.draft_sections(manuscript),
                None if self.is_for_model() => self.outline(),
                None => self.draft(),
            },
            Phase::Verify => manuscript()?.map_or_else(|| self.verify(), |text| self.review(text)),
            Phase::Ship => self.ship(),
        };
        match step {
            // The model has had its tries, and its stored replies would only fail again.
            Err(error) if error.kind() == ErrorKind::BadItem => {
                Ok(Step::Blocked(error.message().to_owned()))
            }
            step => step,
        }
    }

    fn is_for_model(&self) -> bool {
        let is_wanted = self.entry.needs_model || has_writer(self.cx);
        self.dir.shipped().map_or(is_wanted, |shipped| shipped.has_manuscript())
    }

    fn verify(&self) -> Result<Step> {
        let (text, shipped) = (self.dir.draft()?, self.dir.shipped());
        match &shipped {
            Some(shipped) if self.progress.revises.is_none() => return self.merge(shipped),
            Some(_) => {}
            None => self.cx.update(|tx| {
                tx.write(self.dir.written_path(), text.as_str());
                Ok(())
            })?,
        }
        let verified = match self.run_gates(&text)? {
            Ok(verified) => verified,
            // A brief only quotes, so other sources are all that can mend it.
            Err(Step::Blocked(reason)) if !self.is_for_model() && shipped.is_none() => {
                return Ok(Step::Lacking(reason));
            }
            Err(blocked) => return Ok(blocked),
        };
        let progress = Progress {
            phase: Phase::Ship,
            doubt: self.dir.dossier(self.cx)?.doubt,
            report: Some(verified.report().clone()),
            revises: self.progress.revises.clone(),
            ..Progress::default()
        };
        let hold = progress
            .doubt
            .as_ref()
            .map(|why| format!("the sources may not cover the topic: {why}"));
        let hold =
            hold.or(self.config.require_approval.then(|| "require_approval is set".to_owned()));
        let hold = hold.or(shipped.map(|_| "a revision always waits".to_owned()));
        let step = if hold.is_some() { self.awaiting(&progress) } else { Step::Next };
        self.save(progress, |tx| {
            tx.log(
                self.event(
                    EventKind::Verified,
                    format!("every gate passed: {}", verified.summary()),
                ),
            );
            hold.iter().for_each(|why| tx.log(self.event(EventKind::Held, why)));
            Ok(())
        })?;
        Ok(step)
    }

    /// The draft is a file that people edit, so what is committed is checked again.
    fn ship(&self) -> Result<Step> {
        let text = self.dir.draft()?;
        if self.progress.needs_approval(self.config.require_approval)
            && self.progress.approved != Some(files::digest(&text))
        {
            self.save(Progress { approved: None, commit: None, ..self.progress.clone() }, |tx| {
                tx.log(self.event(EventKind::Held, "the draft is not the one that was approved"));
                Ok(())
            })?;
            return Ok(self.awaiting(&self.progress));
        }
        let mut verified = match self.run_gates(&text)? {
            Ok(verified) => verified,
            Err(blocked) => return Ok(blocked),
        };
        if let Some(objection) = self.confirm(&mut verified)? {
            return Ok(Step::Blocked(objection));
        }
        match self.destination.ship(self.cx, &verified, self.progress.revises.as_deref())? {
            Landing::Edited(now) => self.merge_again(now),
            Landing::Occupied(reason) => Ok(Step::Blocked(reason)),
            Landing::Busy(why) => Err(self.wait(&why)?),
            Landing::Landed { commit, detail, file } => {
                let detail = format!("{detail}; {}", verified.summary());
                self.record_shipped(commit, &verified, &detail)?;
                let report = Report::worked(&self.entry.slug, format!("shipped {detail}"));
                Ok(Step::Stop(report.output(file.unwrap_or_else(|| self.dir.draft_path()))))
            }
        }
    }

    /// Recorded even if the paper was rejected meanwhile, because the commit is made.
    fn record_shipped(&self, commit: String, verified: &Verified, detail: &str) -> Result<()> {
        let (text, written) = (&verified.paper().text, self.dir.written()?);
        let progress = Progress {
            commit: Some(commit),
            report: Some(verified.report().clone()),
            busy_since: None,
            revises: None,
            used: self.used(text)?,
            ..self.progress.clone()
        };
        let shipped = PaperDir::of_shipped(self.cx, &self.entry.slug);
        self.cx.update(|tx| {
            let mut roadmap = Roadmap::load(self.cx)?;
            roadmap.change(&self.entry.slug, |entry| {
                (entry.status, entry.shipped) = (Status::Shipped, Some(self.cx.now()))
            });
            tx.log(self.event(EventKind::Shipped, detail));
            self.propose(tx, &mut roadmap)?;
            self.dir.end_refresh(tx, text, &written);
            shipped.save(tx, &progress)?;
            tx.save_at(shipped.evidence_path(), verified.evidence())?;
            model::finish_calls(tx, self.entry.slug.as_str())?;
            roadmap.save(tx)
        })
    }

    fn used(&self, paper: &str) -> Result<Vec<Used>> {
        let sources = self.dir.dossier(self.cx)?.sources;
        Ok(sources.iter().filter(|source| source.is_cited_in(paper)).filter_map(Used::of).collect())
    }

    fn run_gates(&self, text: &str) -> Result<Result<Verified, Step>> {
        let dossier = self.dir.dossier(self.cx)?;
        let rules = self.config.rules(self.cx, Some((self.entry.profile, &dossier)));
        let (slug, forced) = (self.entry.slug.as_str(), self.progress.forced);
        match self.config.site().verify(self.cx, slug, text, &rules, forced)? {
            Ok(verified) => Ok(Ok(verified)),
            Err(report) => {
                let reason = format!("the draft fails its gates ({})", report.first_faults());
                self.save(Progress { report: Some(report), ..self.progress.clone() }, |_| Ok(()))?;
                Ok(Err(Step::Blocked(reason)))
            }
        }
    }

    /// Returns the error with which the tick ends.
    fn wait(&self, why: &str) -> Result<Error> {
        let since = self.busy_since()?;
        Ok(if self.cx.now().since(since) < PATIENCE {
            Error::waiting(format!("cannot commit yet: {why}")).hint("the next tick tries again")
        } else {
            Error::attention(format!("cannot commit since {since}: {why}"))
                .hint("finish or abort what git is doing there, or delete a lock file that no running git holds")
        })
    }

    /// When this phase first had to wait, which may be now.
    fn busy_since(&self) -> Result<Stamp> {
        let since = self.progress.busy_since.unwrap_or(self.cx.now());
        if self.progress.busy_since.is_none() {
            self.save(Progress { busy_since: Some(since), ..self.progress.clone() }, |_| Ok(()))?;
        }
        Ok(since)
    }

    fn awaiting(&self, progress: &Progress) -> Step {
        let (slug, caveat) = (&self.entry.slug, progress.caveat());
        let detail = match progress.revises {
            Some(_) => format!(
                "the revision awaits you{caveat}: see what it changes with `research show {slug}`, then run `research approve {slug}`"
            ),
            None => {
                format!("the draft awaits you{caveat}: read it, then run `research approve {slug}`")
            }
        };
        Step::Stop(Report::worked(&self.entry.slug, detail).output(self.dir.draft_path()))
    }

    fn save(
        &self,
        progress: Progress,
        more: impl FnOnce(&mut Transaction) -> Result<()>,
    ) -> Result<()> {
        self.cx.update(|tx| self.dir.save(tx, &progress).and_then(|()| more(tx)))
    }

    fn event(&self, kind: EventKind, detail: impl std::fmt::Display) -> Event {
        Event::new(kind, &self.entry.slug, detail)
    }
}
