//! A writers' room for a novel: editors comment on one artifact, the author rules on each
//! comment, and what is accepted is committed to the story's canon.
//!
//! Every item of this library is internal.

#![deny(missing_docs)]

mod book;
mod check;
mod citation;
mod commands;
mod console;
mod contents;
mod context;
mod diff;
mod draft;
mod events;
mod findings;
mod health;
mod inbox;
mod manuscript;
mod markdown;
mod names;
mod quotation;
mod report;
mod review;
mod room;
mod story;
mod tick;
mod trace;

use std::{path::PathBuf, time::Duration};

use clap::Args;
use serde::Deserialize;
use substrate::{
    Check, Context, Engine, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, View,
};

use story::{Story, state};

/// The engine.
pub struct Mob {
    story: Option<PathBuf>,
}

/// A story keeps its own settings, so `config.toml` has only the shared keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {}

/// The flags that every command takes.
#[derive(Args)]
pub struct Flags {
    /// The story's folder [default: the nearest one with .pipeline-state.yaml]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    story: Option<PathBuf>,
}

impl Engine for Mob {
    const PROFILE: Profile =
        Profile::new("mob", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(30 * 60))
            .skill(include_str!("../SKILL.md"))
            .roles(&story::agent::ROLES);
    type Config = Config;
    type Flags = Flags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = tick::Work;

    fn new(_: Config, flags: Flags) -> Result<Self> {
        Ok(Self { story: flags.story })
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        tick::pick(cx, &self.folders(cx)?)
    }

    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report> {
        work.run(cx)
    }

    fn command(&self, cx: &Context, command: Self::Command) -> Result<Reply> {
        commands::run(cx, self.story.as_deref(), command)
    }

    fn status(&self, cx: &View) -> Result<Status> {
        health::status(cx, &self.folders(cx)?)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        match self.folders(cx) {
            Ok(folders) => health::doctor(cx, &folders),
            Err(error) => vec![Check::failed("stories", &error)],
        }
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        let folders = self.folders(cx).unwrap_or_default();
        folders
            .iter()
            .flat_map(|folder| [state::FILE, "canon"].map(|name| folder.join(name)))
            .collect()
    }
}

impl Mob {
    /// The story that `--story` names, else those that are registered and the one we are in.
    fn folders(&self, cx: &View) -> Result<Vec<PathBuf>> {
        if let Some(given) = &self.story {
            return Ok(vec![Story::find(Some(given))?.root().to_owned()]);
        }
        let mut folders = cx.folders()?;
        let here = Story::find(None).ok().map(|story| story.root().to_owned());
        folders.extend(here.filter(|here| !folders.contains(here)));
        Ok(folders)
    }
}
