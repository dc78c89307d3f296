//! Turns a roadmap of topics into cited papers and commits them.
//!
//! A topic goes from the [`roadmap`] through the [`phases`]: [`gather`] copies its sources into a
//! [`dossier`], a model's [`writer`] or the model-free [`brief`] makes a paper of them, the
//! [`gates`] check it, and [`ship`] commits it with its [`evidence`].
//!
//! Every item of this library is internal.

mod brief;
mod commands;
mod config;
mod dossier;
mod events;
mod evidence;
mod gates;
mod gather;
mod health;
mod judge;
mod masthead;
mod neural;
mod phases;
mod progress;
mod prose;
mod revision;
mod roadmap;
mod ship;
mod site;
mod source;
mod tick;
mod web;
mod writer;

use std::{path::PathBuf, time::Duration};

use substrate::{
    Check, Context, Engine, LiveCheck, Locked, NoFlags, Pick, Profile, Reply, Report, Result,
    Setting, Status, View,
};

use config::Config;

/// The engine.
pub struct Research {
    config: Config,
}

#[derive(Debug, clap::Args)]
pub struct InitFlags {
    /// Start a new git repository for the papers in DIR, and use it
    #[arg(long, value_name = "DIR")]
    create_repo: Option<PathBuf>,
}

impl Engine for Research {
    const PROFILE: Profile =
        Profile::new("research", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(10 * 60))
            .skill(include_str!("../SKILL.md"))
            .config_template(include_str!("../config.toml"))
            .path_keys(&["sources.folder", "nli.folder", "encoder.folder"])
            .longest_step(Duration::from_secs(30 * 60))
            .roles(&[writer::ROLE, judge::ROLE])
            .writes_papers();

    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = InitFlags;
    type Command = commands::Command;
    type Work = tick::Work;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        config.validate().map(|()| Self { config })
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        tick::pick(cx, &self.config)
    }

    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report> {
        phases::advance(cx, &self.config, &work.slug).map_err(|error| error.about(&work.slug))
    }

    fn command(&self, cx: &Context, command: Self::Command) -> Result<Reply> {
        commands::run(cx, &self.config, command)
    }

    fn status(&self, cx: &View) -> Result<Status> {
        health::status(cx, &self.config)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        health::doctor(cx, &self.config)
    }

    fn live_checks<'a>(&'a self, cx: &'a View) -> Vec<LiveCheck<'a>> {
        web::live_checks(cx, &self.config.sources)
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        vec![cx.dir().join(roadmap::FILE)]
    }

    fn init(&self, cx: &Context, flags: InitFlags) -> Result<Vec<Setting>> {
        let Some(dir) = flags.create_repo else { return Ok(Vec::new()) };
        let dir = ship::create_repository(cx, &dir)?;
        Ok(vec![Setting::text("repo", dir.to_string_lossy())])
    }
}
