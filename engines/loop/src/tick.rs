//! What a tick does: one step of the loop that has waited longest.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use substrate::{Error, Locked, Pick, Report, Result, View, model, quote};

use crate::{
    events::EventKind,
    finalizer::Finalizer,
    heartbeat::{self, Caller, Rest, Step},
    overview,
    project::{self, Project},
    registry, summary,
};

/// One tick's work.
pub struct Work {
    folder: PathBuf,
    name: String,
    /// `None` if only the state file and the page need bringing up to date.
    step: Option<Step>,
    /// Loops that could not be read.
    broken: Vec<Error>,
}

/// A loop that cannot be read fails the tick only when no other has work.
pub fn pick(cx: &View, folders: Vec<PathBuf>) -> Result<Pick<Work>> {
    let (mut reasons, mut broken) = (Vec::new(), Vec::new());
    for folder in folders {
        let project = match open_for_tick(cx, &folder) {
            Ok(project) => project,
            Err(error) => {
                broken.push(error);
                continue;
            }
        };
        let name = project.name().to_owned();
        match heartbeat::next_step(cx, &project, Caller::Timer) {
            Err(rest) if !summary::is_behind(&project) => {
                reasons.push(format!("{name}: {}", rest.reason()));
            }
            step => return Ok(Pick::Work(Work { folder, name, step: step.ok(), broken })),
        }
    }
    reasons.sort();
    match broken.into_iter().next() {
        Some(error) => Err(error),
        None if reasons.is_empty() => {
            Ok(Pick::Idle("no loop is registered; run `loop new DIR` or `loop add DIR`".to_owned()))
        }
        None => Ok(Pick::Idle(reasons.join(". "))),
    }
}

/// Refuses a loop whose result could not be saved, before anything is spent on it.
pub fn open_for_tick(cx: &View, folder: &Path) -> Result<Project> {
    if !folder.is_dir() {
        return Err(cx.gone("loop", folder));
    }
    let project = Project::open(folder)?;
    overview::template(&project)?;
    summary::refuse_newer(&project)?;
    match cx.set_aside()?.reason(project.name(), &revision(&project)) {
        Some(reason) => Err(Error::attention(format!("{} is set aside: {reason}", project.name()))
            .hint(format!("try {}; ticks go on once it works", project.command("run")))),
        None => Ok(project),
    }
}

/// Changes with every step that leaves a result.
fn revision(project: &Project) -> String {
    format!("{} {}", quote(&project.folder), project.journal.records.len())
}

impl Work {
    pub fn run(self, cx: &Locked<'_>) -> Result<Report> {
        // First of all, so that a loop that waits or fails does not keep the others waiting.
        registry::mark_served(cx, &self.folder)?;
        let mut detail = self.advance(cx).map_err(|error| error.about(&self.name))?;
        for error in &self.broken {
            detail += &format!("; skipped a loop: {}", error.message());
        }
        Ok(Report::worked(&self.name, detail).output(self.folder.join(project::PAGE)))
    }

    fn advance(&self, cx: &Locked<'_>) -> Result<String> {
        let mut finalizer = Finalizer::open(cx, &self.folder)?;
        // Another home may have moved the loop on before its lock was ours.
        match heartbeat::next_step(cx, &finalizer.project, Caller::Timer) {
            Ok(step) => {
                cx.check_clock()?;
                let revision = revision(&finalizer.project);
                cx.attempt(&self.name, &revision, || {
                    heartbeat::beat(cx, &mut finalizer, step, Caller::Timer)
                })
            }
            Err(rest) => {
                let detail = "brought the state file and the overview up to date";
                let unit = heartbeat::unit(&finalizer.project);
                finalizer.log(EventKind::Rendered, detail);
                finalizer.commit_with(|change| match rest {
                    Rest::Stopped(_) => model::finish_calls(change, &unit),
                    Rest::Unready(_) | Rest::Waiting(_) => Ok(()),
                })?;
                Ok(detail.to_owned())
            }
        }
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.step {
            Some(Step::Create) => {
                write!(f, "create a candidate for {name}, which has none pending")
            }
            Some(Step::Evaluate(entry)) => {
                write!(f, "evaluate {entry}, the oldest pending in {name}")
            }
            Some(Step::Rescore) => {
                write!(f, "score the earlier leaders of {name} again, after an edit")
            }
            None => write!(f, "bring the state file and the overview of {name} up to date"),
        }
    }
}
