//! The registered loops, and which of them gets the next tick.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use substrate::{
    Context, Error, Locked, Pick, Reply, Report, Result, Stored, Versioned, View, model, quote,
};

use crate::{
    finalizer::Finalizer,
    heartbeat::{self, Caller, Rest, Step},
    overview,
    project::Project,
    summary,
};

#[derive(Default, Serialize, Deserialize)]
struct Turns {
    /// The loops that have had a tick, the latest last.
    served: Vec<PathBuf>,
    /// Using one of these by hand does not register it again.
    removed: Vec<PathBuf>,
}

impl Versioned for Turns {
    const VERSION: u32 = 1;
}

impl Stored for Turns {
    const FILE: &'static str = "turns.json";
}

/// One tick's work.
pub struct Turn {
    folder: PathBuf,
    name: String,
    /// `None` if only the state file and the page need bringing up to date.
    step: Option<Step>,
    /// Loops that could not be read.
    broken: Vec<Error>,
}

/// The registered loops, longest waiting first.
pub fn in_turn(cx: &View) -> Result<Vec<PathBuf>> {
    let (mut folders, turns) = (cx.folders()?, cx.load::<Turns>()?);
    folders.sort_by_key(|folder| turns.served.iter().position(|served| served == folder));
    Ok(folders)
}

/// A loop that cannot be read fails the tick only when no other has work.
pub fn pick(cx: &View, folders: Vec<PathBuf>) -> Result<Pick<Turn>> {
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
            step => return Ok(Pick::Work(Turn { folder, name, step: step.ok(), broken })),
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

impl Turn {
    pub fn take(self, cx: &Locked<'_>) -> Result<Report> {
        // First of all, so that a loop that waits or fails does not keep the others waiting.
        cx.update(|change| {
            let mut turns: Turns = change.load()?;
            if turns.served.last() == Some(&self.folder) {
                return Ok(());
            }
            turns.served.retain(|folder| *folder != self.folder);
            turns.served.push(self.folder.clone());
            change.save(&turns)
        })?;
        let mut detail = self.advance(cx).map_err(|error| error.about(&self.name))?;
        for error in &self.broken {
            detail += &format!("; skipped a loop: {}", error.message());
        }
        Ok(Report::worked(&self.name, detail).output(self.folder.join(overview::FILE)))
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
                finalizer.log("rendered", detail);
                finalizer.commit_with(|change| match rest {
                    Rest::Stopped(_) => model::finish_calls(change, &unit),
                    Rest::Unready(_) | Rest::Waiting(_) => Ok(()),
                })?;
                Ok(detail.to_owned())
            }
        }
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.step {
            Some(Step::Create) => {
                write!(f, "create a candidate for {name}, which has none pending")
            }
            Some(Step::Evaluate(entry)) => {
                write!(f, "evaluate {entry}, the oldest pending in {name}")
            }
            None => write!(f, "bring the state file and the overview of {name} up to date"),
        }
    }
}

/// Registers a loop that is being used, unless it was removed.
pub fn notice(cx: &Context, folder: &Path) -> Result<()> {
    let known = |folders: Vec<PathBuf>| folders.iter().any(|known| known == folder);
    if known(cx.folders()?) || known(cx.load::<Turns>()?.removed) {
        return Ok(());
    }
    cx.register(folder).map(drop)
}

pub fn remove(cx: &Context, folder: &Path) -> Result<Reply> {
    if let Ok(real) = std::fs::canonicalize(folder)
        && cx.folders()?.contains(&real)
    {
        let unit = Project::open(&real).ok().map(|project| heartbeat::unit(&project));
        cx.update(|change| {
            let mut turns: Turns = change.load()?;
            turns.served.retain(|served| *served != real);
            turns.removed.retain(|removed| *removed != real);
            turns.removed.push(real);
            change.save(&turns)?;
            unit.map_or(Ok(()), |unit| model::finish_calls(change, &unit))
        })?;
    }
    cx.unregister(folder)
}
