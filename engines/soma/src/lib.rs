//! Turns a trend into scored hooks and finished posts for its owner's platforms.
//!
//! A [`trend`] and what [`gather`] finds for it become a [`run`], which asks the three agents in turn.
//! Each [`reply`] is read and put through the [`checks`], and the results go to the [`vault`],
//! whose logs [`review`] reads back.
//!
//! Every item of this library is internal.

#![deny(missing_docs)]

mod agent;
mod checks;
mod commands;
mod config;
mod events;
#[cfg(test)]
mod fuzz;
mod gather;
mod health;
mod platform;
mod queue;
mod ranking;
mod reply;
mod review;
mod run;
mod source;
mod text;
mod tick;
mod trend;
mod validate;
mod vault;

use std::{path::PathBuf, time::Duration};

use substrate::{
    Check, Context, Engine, LiveCheck, Locked, NoFlags, Pick, Profile, Reply, Report, Result,
    Setting, Status, Stored, View,
};

use config::Config;
use vault::Vault;

/// The engine.
pub struct Soma {
    config: Config,
}

impl Engine for Soma {
    const PROFILE: Profile =
        Profile::new("soma", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(60 * 60))
            .skill(include_str!("../SKILL.md"))
            .config_template(include_str!("../config.toml"))
            .path_keys(&["vault"])
            .roles(&["ti", "hw", "cr", "scorer", ranking::ROLE]);

    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = tick::Work;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        Ok(Self { config })
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        tick::pick(cx, &self.config)
    }

    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report> {
        tick::work(cx, &self.config, work)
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
        health::live_checks(cx, &self.config)
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        vec![cx.dir().join(queue::Queue::FILE)]
    }

    fn init(&self, cx: &Context, _: NoFlags) -> Result<Vec<Setting>> {
        Vault::at(cx, self.config.vault.as_deref()).furnish(cx).map(|()| Vec::new())
    }
}
