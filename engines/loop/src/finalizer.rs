//! The only way to change a loop. Each change lands whole, with its state file and its page.

use std::{fs, path::Path};

use substrate::{Error, Event, Locked, Result, Transaction, files, store};

use crate::{
    briefs::Hashes,
    candidate::Candidate,
    evaluation::{Evaluation, Refusal},
    events::EventKind,
    journal::{self, Fact, Record, Submission},
    overview,
    project::{self, ARCHIVE, PENDING, Project, candidate_path, evaluation_path, is_unwritten},
    rescore,
    standing::{ATTEMPTS, Entry, Standing, Status},
    summary::{self, Summary},
};

/// A loop under its lock, with the changes that [`Finalizer::commit`] has yet to write.
pub struct Finalizer<'a> {
    cx: &'a Locked<'a>,
    pub project: Project,
    /// Submitted texts and evaluations by entry, which the page needs before they are on disk.
    fresh: overview::Fresh,
    files: Vec<(String, Option<Vec<u8>>)>,
    lines: String,
    events: Vec<Event>,
    /// Whether a stop rule had ended the loop when it was read or last committed.
    finished: bool,
    _lock: store::Lock,
}

/// Where a submitted text comes from.
pub enum Origin {
    /// With the id of the candidate that it was asked to revise.
    Creator(Option<String>),
    Owner,
    Archive,
}

/// What became of a submitted text.
pub struct Submitted {
    pub entry: String,
    /// It was there already, and nothing changed.
    pub repeat: bool,
}

/// What became of an evaluation.
pub struct Recorded {
    pub path: String,
    pub stale: bool,
    pub promoted: bool,
    pub detail: String,
}

impl<'a> Finalizer<'a> {
    pub fn open(cx: &'a Locked<'a>, folder: &Path) -> Result<Self> {
        let _lock = cx.lock_folder(folder)?;
        let (project, fresh) = (Project::open(folder)?, overview::Fresh::default());
        let (files, lines, events) = (Vec::new(), String::new(), Vec::new());
        let finished = project.standing.stop.is_some();
        let mut finalizer = Self { cx, project, fresh, files, lines, events, finished, _lock };
        finalizer.notice_edits()?;
        Ok(finalizer)
    }

    /// Reads the loop again, since a person may have edited it during a model's call. Only call
    /// this with nothing left to commit.
    pub fn reopen(&mut self) -> Result<()> {
        self.project = Project::open(&self.project.folder)?;
        self.notice_edits()
    }

    fn notice_edits(&mut self) -> Result<()> {
        let Project { journal, hashes, standing, input, criteria, .. } = &self.project;
        let edited = journal.briefs().next_back().map(|(_, seen)| seen.differences(hashes));
        let fact = Fact::Briefs { hashes: hashes.clone(), rescore: true };
        for (path, text) in hashes.kept_paths().into_iter().zip([input, criteria]) {
            let is_kept =
                self.project.path(&path).exists() || self.fresh.briefs.contains_key(&path);
            if !is_kept && !is_unwritten(text) {
                self.files.push((path.clone(), Some(text.clone().into())));
                self.fresh.briefs.insert(path, text.clone());
            }
        }
        if let Some(Some(files)) = edited {
            let winner = standing.winner().map_or("none".to_owned(), Entry::described);
            let detail = format!("{files} changed; {}; the winner is {winner}", standing.counts());
            self.log(EventKind::Edited, detail);
        }
        if edited == Some(None) { Ok(()) } else { self.note(fact) }
    }

    /// Adds to the journal.
    pub fn note(&mut self, fact: Fact) -> Result<()> {
        let Project { journal, hashes, rules, standing, .. } = &mut self.project;
        self.lines += &journal.push(Record { at: self.cx.now(), fact })?;
        *standing = Standing::derive(&journal.records, hashes, rules);
        Ok(())
    }

    pub fn log(&mut self, kind: EventKind, detail: impl std::fmt::Display) {
        self.events.push(Event::new(kind, self.project.name(), detail));
    }

    pub fn write(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.files.push((path.into(), Some(bytes.into())));
    }

    pub fn remove(&mut self, path: impl Into<String>) {
        self.files.push((path.into(), None));
    }

    /// Archives a new text, which was made under `hashes`.
    pub fn submit(
        &mut self,
        candidate: Candidate,
        hashes: Hashes,
        origin: Origin,
    ) -> Result<Submitted> {
        // A text that was malformed gets in once the rules allow it.
        let known = self.project.standing.entries_of(&candidate.id).find(|entry| {
            let earlier = &entry.submission;
            earlier.hashes == hashes && (earlier.invalid.is_none() || candidate.fault.is_some())
        });
        match known {
            Some(known) => Ok(Submitted { entry: known.name().to_owned(), repeat: true }),
            None => Ok(Submitted { entry: self.add(candidate, hashes, origin)?, repeat: false }),
        }
    }

    /// Archives an earlier entry's text again, under the current hashes.
    pub fn requeue(&mut self, candidate: Candidate) -> Result<String> {
        self.add(candidate, self.project.hashes.clone(), Origin::Archive)
    }

    /// Requeues the candidates that an edit has left behind.
    pub fn rescore_leaders(&mut self) -> Result<()> {
        rescore::due(&self.project).into_iter().try_for_each(|it| self.requeue(it).map(drop))
    }

    fn add(&mut self, candidate: Candidate, hashes: Hashes, origin: Origin) -> Result<String> {
        let (requeued, original, revises) = match origin {
            Origin::Creator(revises) => (false, false, revises),
            Origin::Owner => (false, true, None),
            Origin::Archive => (true, false, None),
        };
        let Candidate { id, text, title, fault } = candidate;
        let name = format!("{:06}-{id}", self.project.standing.entries.len() + 1);
        let scoring = self.project.rules.scoring.fingerprint();
        self.note(Fact::Submitted(Submission {
            entry: name.clone(),
            candidate_id: id,
            title,
            hashes,
            scoring,
            invalid: fault,
            requeued,
            original,
            revises,
        }))?;
        let entry = self.entry(&name)?;
        let (path, what) = (candidate_path(entry), entry.described());
        let (kind, detail) = match &entry.status {
            Status::Invalid(reason) => (EventKind::Invalid, format!("{what}: {reason}")),
            Status::Stale(reason) => (EventKind::Submitted, format!("{what}, stale: {reason}")),
            _ if original => (EventKind::Submitted, format!("{what}, the owner's original")),
            _ if requeued => (EventKind::Requeued, what),
            _ => (EventKind::Submitted, format!("{what}, round {}", self.project.standing.rounds)),
        };
        self.log(kind, detail);
        self.write(path, text.as_str());
        self.fresh.texts.insert(name.clone(), text);
        Ok(name)
    }

    /// Counts a creator call that added nothing.
    pub fn count_fruitless(&mut self, hashes: Hashes, reason: String, empty: bool) -> Result<()> {
        let scoring = self.project.rules.scoring.fingerprint();
        self.log(EventKind::Fruitless, &reason);
        self.note(Fact::Fruitless { hashes, scoring, reason, empty })
    }

    /// Archives an evaluation, checked against the scoring with that fingerprint. The inner error
    /// is why it is refused.
    pub fn record(
        &mut self,
        evaluation: Evaluation,
        scoring: String,
    ) -> Result<Result<Recorded, Refusal>> {
        let (id, hashes) = (&evaluation.candidate_id, evaluation.hashes());
        let entries: Vec<_> = self.project.standing.entries_of(id).collect();
        let valid = || entries.iter().filter(|entry| entry.submission.invalid.is_none());
        let twice = Refusal::Twice(id.clone());
        let name = match valid().find(|entry| entry.submission.hashes == hashes) {
            None if entries.is_empty() => return Ok(Err(Refusal::Unknown(id.clone()))),
            None if valid().next().is_none() => return Ok(Err(Refusal::Invalid(id.clone()))),
            None => return self.record_stray(&evaluation).map(|stray| stray.ok_or(twice)),
            Some(entry) if entry.mark.is_some() => return Ok(Err(twice)),
            Some(Entry { status: Status::SetAside(_), .. }) => {
                return Ok(Err(Refusal::SetAside(id.clone())));
            }
            Some(entry) => entry.name().to_owned(),
        };
        let (score, verdict) = (evaluation.final_score, evaluation.verdict.clone());
        let path = evaluation_path(&name);
        self.write(&path, store::to_json(&evaluation)?);
        self.note(Fact::Evaluated {
            entry: name.clone(),
            scoring,
            score,
            verdict: verdict.clone(),
        })?;

        let entry = self.entry(&name)?;
        let took = entry.mark.as_ref().and_then(|mark| mark.took);
        let outcome = match (&entry.status, took, self.project.standing.winner()) {
            (Status::Stale(reason), ..) => format!("stale, so it cannot win: {reason}"),
            (_, Some(0), _) => "the new winner".to_owned(),
            (_, Some(place), _) => format!("number {} on the shortlist", place + 1),
            (_, None, Some(winner)) => format!("the winner is still {}", winner.id()),
            (_, None, None) => "there is no winner yet".to_owned(),
        };
        let detail = format!("{} scored {score}, {verdict}; {outcome}", entry.id());
        let stale = entry.status != Status::Evaluated;
        self.log(if took.is_some() { EventKind::Promoted } else { EventKind::Evaluated }, &detail);
        self.fresh.evaluations.insert(name, evaluation);
        Ok(Ok(Recorded { path, stale, promoted: took.is_some(), detail }))
    }

    /// `None` if there is one under these hashes already.
    fn record_stray(&mut self, evaluation: &Evaluation) -> Result<Option<Recorded>> {
        let (id, hashes) = (&evaluation.candidate_id, evaluation.hashes());
        let digest = files::digest(format!("{}{}", hashes.input, hashes.criteria));
        let path = evaluation_path(&format!("stale-{id}-{}", &digest[..8]));
        if self.project.path(&path).exists() {
            return Ok(None);
        }
        let detail = format!(
            "the evaluation of {id} is stale, so it cannot win: its hashes are not the candidate's"
        );
        self.write(&path, store::to_json(evaluation)?);
        self.log(EventKind::Evaluated, &detail);
        self.note(Fact::StrayEvaluation { candidate_id: id.clone(), hashes, file: path.clone() })?;
        Ok(Some(Recorded { path, stale: true, promoted: false, detail }))
    }

    /// Counts a model's unusable evaluation, and describes it.
    pub fn count_failure(&mut self, name: &str, reason: String) -> Result<String> {
        self.note(Fact::EvaluationFailed { entry: name.to_owned(), reason: reason.clone() })?;
        let entry = self.entry(name)?;
        let (id, failures) = (entry.id(), entry.failures.len());
        let (kind, detail) = match &entry.status {
            Status::SetAside(why) => (EventKind::SetAside, format!("{id} is {why}")),
            _ => (EventKind::Unscored, format!("{id}, attempt {failures} of {ATTEMPTS}: {reason}")),
        };
        self.log(kind, &detail);
        Ok(detail)
    }

    pub fn entry(&self, name: &str) -> Result<&Entry> {
        self.project.standing.named(name).ok_or_else(|| {
            Error::attention(format!(
                "{name} has gone from {}",
                self.project.path(journal::FILE).display()
            ))
            .hint("restore that file from a backup")
        })
    }

    /// Writes what has been gathered, the state file and the page: all or none.
    pub fn commit(&mut self) -> Result<()> {
        self.commit_with(|_| Ok(()))
    }

    /// As [`Self::commit`], with a change to the engine's own state.
    pub fn commit_with(&mut self, also: impl FnOnce(&mut Transaction) -> Result<()>) -> Result<()> {
        summary::refuse_newer(&self.project)?;
        let finish = self.project.standing.stop;
        if let Some(stop) = finish.filter(|_| !self.finished) {
            self.log(EventKind::StopRule, stop);
        }
        self.finished = finish.is_some();
        let page = overview::render(self.cx, &self.project, &std::mem::take(&mut self.fresh))?;
        let project = &self.project;
        self.cx.update(|change| {
            for (path, bytes) in self.files.drain(..) {
                match bytes {
                    Some(bytes) => change.write(project.path(path), bytes),
                    None => change.remove(project.path(path)),
                }
            }
            shelve(project, change);
            if !self.lines.is_empty() {
                change.append(project.path(journal::FILE), std::mem::take(&mut self.lines));
            }
            change.save_at(project.path(summary::FILE), &Summary::of(project).stored())?;
            change.write(project.path(project::PAGE), page);
            if overview::has_outdated_template(project) {
                change.write(project.path(overview::TEMPLATE_FILE), overview::TEMPLATE);
            }
            self.events.drain(..).for_each(|event| change.log(event));
            also(change)
        })
    }

    /// Commits only if there is something to write.
    pub fn commit_if_behind(&mut self) -> Result<()> {
        let gathered = !self.lines.is_empty() || !self.files.is_empty();
        if gathered || summary::is_behind(&self.project) { self.commit() } else { Ok(()) }
    }
}

/// Moves files so that `pending/` holds the pending candidates and no others.
fn shelve(project: &Project, change: &mut Transaction) {
    let listed = fs::read_dir(project.path(PENDING)).into_iter().flatten().flatten();
    let names = listed.filter_map(|file| file.file_name().into_string().ok());
    let in_pending: std::collections::HashSet<_> = names.collect();
    for entry in &project.standing.entries {
        let file = format!("{}.md", entry.name());
        let from = match (entry.status == Status::Pending, in_pending.contains(&file)) {
            (true, false) => project.path(ARCHIVE).join(file),
            (false, true) => project.path(PENDING).join(file),
            _ => continue,
        };
        if from.is_file() {
            change.rename(from, project.path(candidate_path(entry)));
        }
    }
}
