//! The engine's own commands.

mod answers;
mod creator;
mod evaluator;
mod new;
mod pick;
mod requeue;
mod rounds;
mod selftest;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;
use substrate::{Context, Reply, Result, files, text::TEXT_LIMIT};

use crate::{
    events::EventKind,
    finalizer::Finalizer,
    project::{self, Project},
    registry,
    summary::{self, Summary},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a loop in a folder, after five questions
    New(new::Flags),
    /// Put the input and the candidate template in creator/workspace
    PrepareCreator,
    /// Check a candidate, archive it and queue it for the evaluator
    SubmitCandidate {
        /// A Markdown file
        #[arg(long, value_name = "PATH")]
        candidate: PathBuf,
    },
    /// Name the candidate that has waited longest for a score
    NextPendingCandidate,
    /// Put the criteria and the next pending candidate in evaluator/workspace
    PrepareEvaluator,
    /// Check an evaluation, archive it, and promote its candidate if it scores higher
    RecordEvaluation {
        /// A filled-in copy of evaluator/evaluation.template.json
        #[arg(long, value_name = "PATH")]
        evaluation: PathBuf,
    },
    /// Write overview.html again
    RenderOverview,
    /// Show the winner or shortlist, the counts and the hashes
    ShowState,
    /// Let the models play some rounds now
    Run {
        /// How many; a stop rule ends the run sooner
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
        rounds: u32,
    },
    /// Mark your own choice beside the scored winner; revisions then start from it
    Pick(pick::Flags),
    /// Queue stale or set-aside candidates again, under the current hashes
    Requeue(requeue::Flags),
    /// Try the seven commands on a scratch copy of the loop; ticks wait for this to pass once
    Selftest,
    /// Let ticks find a loop
    Add {
        /// The folder that has its loop.toml
        dir: PathBuf,
    },
    /// Make ticks leave a loop alone; its folder stays as it is
    Remove {
        /// Its folder, which need no longer exist
        dir: PathBuf,
    },
}

pub fn run(cx: &Context, named: Option<&Path>, command: Command) -> Result<Reply> {
    let folder = || project::find(named);
    match command {
        Command::New(flags) => new::run(cx, flags),
        Command::PrepareCreator => change(cx, &folder()?, |it| creator::prepare(cx, it)),
        Command::SubmitCandidate { candidate } => {
            let (folder, bytes) = (folder()?, files::read(&candidate, TEXT_LIMIT)?);
            change(cx, &folder, |it| creator::submit(it, &candidate, &bytes))
        }
        Command::NextPendingCandidate => evaluator::next_pending(&look(cx, &folder()?)?),
        Command::PrepareEvaluator => change(cx, &folder()?, evaluator::prepare),
        Command::RecordEvaluation { evaluation } => {
            let (folder, bytes) = (folder()?, files::read(&evaluation, TEXT_LIMIT)?);
            change(cx, &folder, |it| evaluator::record(it, &evaluation, &bytes))
        }
        Command::RenderOverview => change(cx, &folder()?, |it| {
            let path = it.project.path(project::PAGE);
            it.log(EventKind::Rendered, path.display());
            it.commit()?;
            Reply::new(path.display(), &json!({ "overview_path": path.to_string_lossy() }))
        }),
        Command::ShowState => {
            let project = look(cx, &folder()?)?;
            let summary = Summary::of(&project);
            Reply::new(&summary, &summary)
        }
        Command::Run { rounds } => rounds::run(cx, &folder()?, rounds),
        Command::Pick(flags) => change(cx, &folder()?, |it| pick::run(it, &flags)),
        Command::Requeue(flags) => change(cx, &folder()?, |it| requeue::run(it, &flags)),
        Command::Selftest => selftest::run(cx, &folder()?),
        Command::Add { dir } => {
            let project = Project::open(&project::find(Some(&dir))?)?;
            cx.register(&project.folder)?;
            Ok(Reply::done(format!("Ticks now find {}.", project.name())))
        }
        Command::Remove { dir } => registry::remove(cx, &dir),
    }
}

/// Runs a command that changes a loop, under both locks.
fn change<T>(
    cx: &Context,
    folder: &Path,
    act: impl FnOnce(&mut Finalizer<'_>) -> Result<T>,
) -> Result<T> {
    let locked = cx.lock()?;
    let mut finalizer = Finalizer::open(&locked, folder)?;
    registry::notice(cx, folder)?;
    let name = finalizer.project.name().to_owned();
    act(&mut finalizer).map_err(|error| error.about(name))
}

/// Reads a loop. It takes the locks only if the state file or the page is out of date.
fn look(cx: &Context, folder: &Path) -> Result<Project> {
    let project = Project::open(folder)?;
    if summary::is_behind(&project) {
        Finalizer::open(&cx.lock()?, folder)?.commit_if_behind()?;
        return Project::open(folder);
    }
    Ok(project)
}

/// Clears a workspace of earlier work, so that the next turn cannot read it. A file that is not
/// `archived` is someone's unsubmitted work, and stays.
fn clear_workspace(
    finalizer: &mut Finalizer<'_>,
    workspace: &str,
    ours: &[&str],
    archived: impl Fn(&Project, &str) -> bool,
) {
    let listed = fs::read_dir(finalizer.project.path(workspace)).into_iter().flatten().flatten();
    for name in listed.filter_map(|file| file.file_name().into_string().ok()) {
        let relative = format!("{workspace}/{name}");
        let path = finalizer.project.path(&relative);
        let is_archived =
            || files::read_text(&path).is_ok_and(|file| archived(&finalizer.project, &file.text));
        if ours.contains(&name.as_str()) || (path.is_file() && is_archived()) {
            finalizer.remove(relative);
        } else if !name.starts_with('.') {
            substrate::say(format!("Kept {}, which is not in the archive.", path.display()));
        }
    }
}
