//! What an engine supplies, and [`crate::main`] turns into a program.

use std::{fmt::Display, path::PathBuf};

use serde::de::DeserializeOwned;

use crate::{
    Check, Context, LiveCheck, Locked, Pick, Profile, Reply, Report, Result, Setting, Status, View,
};

/// Methods added in later releases will have defaults.
pub trait Engine: Sized {
    /// Its name, its interval and the shared settings that it takes.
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

    /// Runs one of the engine's own commands.
    fn command(&self, cx: &Context, command: Self::Command) -> Result<Reply>;

    /// What is queued and what waits for a person. `on_attention` is told of the latter.
    fn status(&self, cx: &View) -> Result<Status>;

    /// Checks of the programs, folders and secrets that the current settings need.
    fn doctor(&self, _cx: &View) -> Vec<Check> {
        Vec::new()
    }

    /// For `doctor --live`: one small real call to each configured service but the models. None
    /// may publish anything.
    fn live_checks<'a>(&'a self, _cx: &'a View) -> Vec<LiveCheck<'a>> {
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

/// For an engine with no flags of its own.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct NoFlags {}

/// For an engine with no commands of its own.
#[derive(Debug, Clone, Copy, clap::Subcommand)]
pub enum NoCommand {}
