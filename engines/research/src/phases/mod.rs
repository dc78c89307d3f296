//! Takes one paper through gather, outline, draft, verify and ship, saving after each.
//!
//! Each phase reads only what earlier ones saved, and its result is stored in one change with the
//! name of the next, so a tick that is killed repeats at most the phase that it was in.

mod write;

use std::time::Duration;

use substrate::{
    Error, ErrorKind, Event, Locked, Report, Result, Transaction, count, files, model, text::terms,
};

use crate::brief::{self, Assignment, Topic};
use crate::config::{Config, has_writer};
use crate::dossier::Gathered;
use crate::gates::{Rules, Verified};
use crate::progress::{Desk, Phase, Progress};
use crate::roadmap::{Entry, Roadmap, Slug, Status};
use crate::ship::{Destination, Landing};
use crate::tick;
use crate::web;

/// How long a rebase or a lock in the operator's checkout may last before a person is asked.
const PATIENCE: Duration = Duration::from_secs(60 * 60);
/// Failed files, pages and providers that get a log line each.
const NAMED_SKIPS: usize = 20;

/// How a phase ended.
enum Step {
    Next,
    Stop(Report),
    Blocked(String),
}

pub fn advance(cx: &Locked, config: &Config, slug: &Slug) -> Result<Report> {
    let destination = Destination::find(cx, config.push)?;
    destination.refuse_rehearsal(cx)?;
    let desk = Desk::of(cx, slug);
    start(cx, config, slug, &desk)?;
    loop {
        cx.checkpoint()?;
        // Read afresh, so that `reject` or an edit takes effect before the next phase.
        let Some(entry) =
            Roadmap::load(cx)?.get(slug).filter(|entry| entry.status == Status::InFlight).cloned()
        else {
            let detail = "it was taken out of flight meanwhile";
            cx.log(Event::new("stopped", slug, detail))?;
            return Ok(Report::worked(slug, detail));
        };
        let paper = InFlight {
            cx,
            config,
            destination: &destination,
            progress: desk.progress(cx)?,
            entry,
            desk: &desk,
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
            Step::Blocked(reason) => return Err(block(cx, slug, &reason)?),
        }
    }
}

fn start(cx: &Locked, config: &Config, slug: &Slug, desk: &Desk) -> Result<()> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let Some(entry) = roadmap.get(slug).filter(|entry| entry.status == Status::Backlog) else {
            return Ok(());
        };
        // A folder that is away is no fault of the topic, and must not use up one of the day's starts.
        config.sources.folder.as_deref().map(crate::source::folder::require).transpose()?;
        tx.log(Event::new("started", slug, tick::rank(entry)));
        roadmap.change(slug, |entry| {
            (entry.status, entry.started, entry.reason) = (Status::InFlight, Some(cx.now()), None)
        });
        tx.reset_attempts(slug.as_str())?;
        model::ask_afresh(tx, slug.as_str())?;
        desk.clear(tx)?;
        roadmap.save(tx)
    })
}

/// Returns the error with which the tick ends.
fn block(cx: &Locked, slug: &Slug, reason: &str) -> Result<Error> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        if roadmap.get(slug).is_some_and(|entry| entry.status == Status::InFlight) {
            roadmap.change(slug, |entry| {
                (entry.status, entry.reason) = (Status::Blocked, Some(reason.to_owned()))
            });
            roadmap.save(tx)?;
        }
        tx.log(Event::new("blocked", slug, reason));
        model::finish_calls(tx, slug.as_str())
    })?;
    Ok(Error::bad_item(format!("{slug} is blocked: {reason}")).hint(unblock(slug)).logged())
}

pub fn unblock(slug: &Slug) -> String {
    format!(
        "remove the cause and run `research retry {slug}`, or drop it with `research reject {slug}`"
    )
}

struct InFlight<'a> {
    cx: &'a Locked<'a>,
    config: &'a Config,
    destination: &'a Destination,
    entry: Entry,
    desk: &'a Desk,
    progress: Progress,
}

impl InFlight<'_> {
    fn step(&self) -> Result<Step> {
        let manuscript = || self.desk.manuscript(self.cx);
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
        self.entry.needs_model || has_writer(self.cx)
    }

    fn gather(&self) -> Result<Step> {
        let folder = self.config.sources.folder.as_deref();
        let mut found = Gathered::new(Topic::new(&self.entry.title));
        folder.map(|folder| found.read_folder(self.cx, folder)).transpose()?;
        let retrieved = web::retrieve(self.cx, &self.config.sources, &self.entry)?;
        found.skipped.extend(retrieved.skipped);
        retrieved.sources.into_iter().for_each(|source| found.add(source));
        found.select(self.is_for_model(), |source| self.config.tiers.of_source(source));
        let shortfall =
            self.config.tiers.least_shortfall(self.entry.profile, &found.dossier.sources);
        if let (Some(_), Some(outage)) = (&shortfall, retrieved.outage) {
            return Err(outage);
        }
        let next = match shortfall {
            Some(_) => Phase::Gather,
            None if self.is_for_model() => Phase::Outline,
            None => Phase::Draft,
        };
        self.save(Progress { phase: next, ..Progress::default() }, |tx| {
            for cause in found.skipped.iter().take(NAMED_SKIPS) {
                tx.log(self.event("skipped", cause));
            }
            for title in found.disarmed.iter().take(NAMED_SKIPS) {
                tx.log(self.event("removed", format!("an instruction to a model in “{title}”")));
            }
            tx.log(self.event("gathered", account(&found)));
            tx.save_at(self.desk.dossier_path(), &found.dossier)
        })?;
        Ok(shortfall
            .map_or(Step::Next, |lack| Step::Blocked(format!("{lack} ({})", account(&found)))))
    }

    fn draft(&self) -> Result<Step> {
        let assignment = Assignment {
            title: self.entry.title.clone(),
            topic: Topic::new(&self.entry.title),
            steer: terms(self.entry.brief.as_deref().unwrap_or_default()).into_iter().collect(),
            date: self.cx.now().day(),
            authors: self.config.authors.clone(),
            profile: self.entry.profile,
        };
        let text = brief::write(assignment, &self.desk.dossier(self.cx)?.sources);
        self.save(Progress { phase: Phase::Verify, ..Progress::default() }, |tx| {
            let words = count(text.split_whitespace().count(), "word");
            tx.log(self.event("drafted", format!("an evidence brief of {words}, with no model")));
            tx.write(self.desk.draft_path(), text.as_str());
            Ok(())
        })?;
        Ok(Step::Next)
    }

    fn verify(&self) -> Result<Step> {
        let verified = match self.run_gates(&self.desk.draft()?)? {
            Ok(verified) => verified,
            Err(blocked) => return Ok(blocked),
        };
        let progress = Progress {
            phase: Phase::Ship,
            report: Some(verified.report().clone()),
            ..Progress::default()
        };
        self.save(progress, |tx| {
            tx.log(self.event("verified", format!("every gate passed: {}", verified.summary())));
            if self.config.require_approval {
                tx.log(self.event("held", "require_approval is set"));
            }
            Ok(())
        })?;
        Ok(if self.config.require_approval { self.awaiting() } else { Step::Next })
    }

    /// The draft is a file that people edit, so what is committed is checked again.
    fn ship(&self) -> Result<Step> {
        let text = self.desk.draft()?;
        if self.config.require_approval && self.progress.approved != Some(files::digest(&text)) {
            self.save(Progress { approved: None, commit: None, ..self.progress.clone() }, |tx| {
                tx.log(self.event("held", "the draft is not the one that was approved"));
                Ok(())
            })?;
            return Ok(self.awaiting());
        }
        let mut verified = match self.run_gates(&text)? {
            Ok(verified) => verified,
            Err(blocked) => return Ok(blocked),
        };
        if let Some(objection) = self.confirm(&mut verified)? {
            return Ok(Step::Blocked(objection));
        }
        match self.destination.ship(self.cx, &verified)? {
            Landing::Occupied(reason) => Ok(Step::Blocked(reason)),
            Landing::Busy(why) => Err(self.wait(&why)?),
            Landing::Landed { commit, detail, file } => {
                let detail = format!("{detail}; {}", verified.summary());
                self.record_shipped(commit, &verified, &detail)?;
                let report = Report::worked(&self.entry.slug, format!("shipped {detail}"));
                Ok(Step::Stop(report.output(file.unwrap_or_else(|| self.desk.draft_path()))))
            }
        }
    }

    /// Recorded even if the paper was rejected meanwhile, because the commit is made.
    fn record_shipped(&self, commit: String, verified: &Verified, detail: &str) -> Result<()> {
        let report = Some(verified.report().clone());
        self.save(
            Progress { commit: Some(commit), report, busy_since: None, ..self.progress.clone() },
            |tx| {
                let mut roadmap = Roadmap::load(self.cx)?;
                roadmap.change(&self.entry.slug, |entry| {
                    (entry.status, entry.shipped) = (Status::Shipped, Some(self.cx.now()))
                });
                tx.log(self.event("shipped", detail));
                tx.save_at(self.desk.evidence_path(), verified.evidence())?;
                self.propose(tx, &mut roadmap)?;
                model::finish_calls(tx, self.entry.slug.as_str())?;
                roadmap.save(tx)
            },
        )
    }

    fn run_gates(&self, text: &str) -> Result<Result<Verified, Step>> {
        let dossier = self.desk.dossier(self.cx)?;
        let rules = Rules {
            profile: Some(self.entry.profile),
            dossier: Some(&dossier),
            tiers: &self.config.tiers,
        };
        match Verified::new(self.entry.slug.as_str(), text, &rules) {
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
        let since = self.progress.busy_since.unwrap_or(self.cx.now());
        if self.progress.busy_since.is_none() {
            self.save(Progress { busy_since: Some(since), ..self.progress.clone() }, |_| Ok(()))?;
        }
        Ok(if self.cx.now().since(since) < PATIENCE {
            Error::waiting(format!("cannot commit yet: {why}")).hint("the next tick tries again")
        } else {
            Error::attention(format!("cannot commit since {since}: {why}"))
                .hint("finish or abort what git is doing there, or delete a lock file that no running git holds")
        })
    }

    fn awaiting(&self) -> Step {
        let detail = format!(
            "the draft awaits you: read it, then run `research approve {}`",
            self.entry.slug
        );
        Step::Stop(Report::worked(&self.entry.slug, detail).output(self.desk.draft_path()))
    }

    fn save(
        &self,
        progress: Progress,
        more: impl FnOnce(&mut Transaction) -> Result<()>,
    ) -> Result<()> {
        self.cx.update(|tx| self.desk.save(tx, &progress).and_then(|()| more(tx)))
    }

    fn event(&self, kind: &str, detail: impl std::fmt::Display) -> Event {
        Event::new(kind, &self.entry.slug, detail)
    }
}

fn account(found: &Gathered) -> String {
    let mut parts = vec![format!(
        "{} on the topic in {}",
        count(found.dossier.sources.len(), "source"),
        count(found.read, "document")
    )];
    if found.passing > 0 {
        parts.push(format!("only a passing mention in {}", found.passing));
    }
    if !found.abandoned.is_empty() {
        parts.push(format!("left out as rejected or withdrawn: {}", found.abandoned.join(", ")));
    }
    if !found.unknown_words.is_empty() {
        parts.push(format!("no document has “{}”", found.unknown_words.join("” or “")));
    }
    if !found.skipped.is_empty() {
        parts.push(format!("{} skipped, as the log explains", found.skipped.len()));
    }
    parts.join("; ")
}
