//! A creator makes candidates, an evaluator scores them, and code keeps the best.
//!
//! A loop is a folder ([`project`]). Its [`journal`] lists all that has happened to it, and its
//! [`standing`] is a pure function of that journal, the two briefs and the [`rules`]. Only the
//! [`finalizer`] adds to the journal, whether a model or a person plays the parts.
//!
//! Every item of this library is internal.

#![deny(missing_docs)]

mod briefs;
mod candidate;
mod commands;
mod evaluation;
mod events;
mod finalizer;
#[cfg(test)]
mod fuzz;
mod health;
mod heartbeat;
mod journal;
mod overview;
mod project;
mod registry;
mod rescore;
mod rules;
mod standing;
mod summary;
mod tick;
mod words;

use std::{path::PathBuf, time::Duration};

use serde::Deserialize;
use substrate::{
    Check, Context, Engine, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, View,
};

/// The engine.
pub struct Loop {
    project: Option<PathBuf>,
}

/// The engine has no keys of its own: each loop's settings travel with it, in `loop.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {}

/// The flags that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options", about = None, long_about = None)]
pub struct Flags {
    /// The loop's folder [default: the nearest folder with loop.toml; for ticks, every registered loop]
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl Engine for Loop {
    const PROFILE: Profile =
        Profile::new("loop", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(15 * 60))
            .skill(include_str!("../SKILL.md"))
            .config_template("# Each loop's own settings are in its loop.toml.\n")
            .roles(&[heartbeat::CREATOR, heartbeat::EVALUATOR]);

    type Config = Config;
    type Flags = Flags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = tick::Work;

    fn new(_: Config, flags: Flags) -> Result<Self> {
        Ok(Self { project: flags.project })
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        tick::pick(cx, self.folders(cx)?)
    }

    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report> {
        work.run(cx)
    }

    fn command(&self, cx: &Context, command: Self::Command) -> Result<Reply> {
        commands::run(cx, self.project.as_deref(), command)
    }

    fn status(&self, cx: &View) -> Result<Status> {
        health::status(cx, &self.folders(cx)?)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        match self.folders(cx) {
            Ok(folders) => health::doctor(cx, &folders),
            Err(error) => vec![Check::failed("loops", &error)],
        }
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        let folders = self.folders(cx).unwrap_or_default();
        let edited = [project::INPUT, project::CRITERIA, rules::FILE];
        folders.iter().flat_map(|folder| edited.map(|name| folder.join(name))).collect()
    }
}

impl Loop {
    /// The loops that the shared commands look at, longest waiting first.
    fn folders(&self, cx: &View) -> Result<Vec<PathBuf>> {
        match &self.project {
            Some(folder) => Ok(vec![project::find(Some(folder))?]),
            None => registry::in_turn(cx),
        }
    }
}
