//! What an engine supplies, and [`crate::main`] turns into a program.

use std::{fmt::Display, path::PathBuf, time::Duration};

use serde::de::DeserializeOwned;

use crate::{Check, Context, Locked, Reply, Report, Result, Setting, Status, View};

/// Methods added in later releases will have defaults.
pub trait Engine: Sized {
    const PROFILE: Profile;

    /// The engine's own keys, with `#[serde(default, deny_unknown_fields)]` and no `flatten`.
    type Config: DeserializeOwned;
    /// Flags for all commands, each with `#[arg(global = true)]`; or [`NoFlags`].
    type Flags: clap::Args;
    /// More flags for `init`; or [`NoFlags`].
    type InitFlags: clap::Args;
    /// Commands beside the shared ones; or [`NoCommand`].
    type Command: clap::Subcommand;
    /// One unit of work. It displays as what follows "would" in a dry run.
    type Work: Display;

    /// Checks the settings. It runs for every command, so it should do little else.
    fn new(config: Self::Config, flags: Self::Flags) -> Result<Self>;

    /// Chooses the next unit of work, or says why there is none and what to type next.
    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>>;

    /// Advances the work and logs what it did. The caller logs an error that it returns.
    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report>;

    fn command(&self, cx: &Context, command: Self::Command) -> Result<Reply>;

    /// What is queued and what waits for a person. `on_attention` is told of the latter.
    fn status(&self, cx: &View) -> Result<Status>;

    /// Checks of the programs, folders and secrets that the current settings need.
    fn doctor(&self, _cx: &View) -> Vec<Check> {
        Vec::new()
    }

    /// Files and folders whose change makes `watch` tick early, beside the config and the branch.
    fn inputs(&self, _cx: &View) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The engine's part of `init`. It returns settings to store beside those of `--set`.
    fn init(&self, _cx: &Context, _flags: Self::InitFlags) -> Result<Vec<Setting>> {
        Ok(Vec::new())
    }
}

pub enum Pick<W> {
    Work(W),
    /// The reason is logged whenever it changes, so it should hold no countdown.
    Idle(String),
}

/// The constant facts about an engine.
#[derive(Debug, Clone, Copy)]
pub struct Profile {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) every: Duration,
    pub(crate) longest_step: Duration,
    pub(crate) config_template: &'static str,
    pub(crate) path_keys: &'static [&'static str],
    pub(crate) papers: bool,
    pub(crate) writes_papers: bool,
    pub(crate) roles: &'static [&'static str],
}

impl Profile {
    /// `about` is one line for `--help`; `every` is the default interval between ticks.
    pub const fn new(name: &'static str, about: &'static str, every: Duration) -> Self {
        Self {
            name,
            about,
            every,
            longest_step: Duration::from_secs(10 * 60),
            config_template: "",
            path_keys: &[],
            papers: false,
            writes_papers: false,
            roles: &[],
        }
    }

    /// The most that one step can take; ten minutes unless set.
    #[must_use]
    pub const fn longest_step(mut self, longest: Duration) -> Self {
        self.longest_step = longest;
        self
    }

    /// The engine's part of a new `config.toml`. Every line is blank or a comment, and each key
    /// stands on one line as `# dotted.key = value`, so that it works wherever it is uncommented.
    #[must_use]
    pub const fn config_template(mut self, template: &'static str) -> Self {
        self.config_template = template;
        self
    }

    /// Dotted keys that hold a path or a list of paths. They reach the engine absolute.
    #[must_use]
    pub const fn path_keys(mut self, keys: &'static [&'static str]) -> Self {
        self.path_keys = keys;
        self
    }

    /// Adds the keys `repo`, `branch`, `papers` and `barrier`.
    #[must_use]
    pub const fn papers(mut self) -> Self {
        self.papers = true;
        self
    }

    /// As [`Self::papers`], for the engine that commits them. It reads its own commits before
    /// they are pushed, and may be the one to start the branch.
    #[must_use]
    pub const fn writes_papers(mut self) -> Self {
        self.writes_papers = true;
        self.papers()
    }

    /// Adds the model keys, for these roles.
    #[must_use]
    pub const fn roles(mut self, roles: &'static [&'static str]) -> Self {
        self.roles = roles;
        self
    }
}

#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct NoFlags {}

#[derive(Debug, Clone, Copy, clap::Subcommand)]
pub enum NoCommand {}
