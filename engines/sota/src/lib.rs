//! Writes a literature review by dimension from the user's own corpus, once its plan is approved.
//!
//! `corpus` finds the works, `plan` proposes and checks the dimensions, `write` makes the report,
//! `examine` holds it to its sources, and `update` keeps it in step with them. `cite` owns the
//! bibliography, so that no model ever writes a reference.
//!
//! Every item of this library is internal.

mod chapter;
mod cite;
mod commands;
mod config;
mod corpus;
mod edition;
mod events;
mod examine;
mod export;
#[cfg(test)]
mod fuzz;
mod health;
mod paths;
mod plan;
mod reviews;
mod roles;
mod table;
mod text;
mod tick;
mod update;
mod wording;
mod work;
mod write;

use std::{path::PathBuf, time::Duration};

use substrate::{
    Check, Context, Engine, LiveCheck, Locked, NoFlags, Pick, Profile, Reply, Report, Result,
    Status, Stored, View,
};

use crate::{config::Config, reviews::Reviews};

/// The engine.
pub struct Sota {
    config: Config,
}

impl Engine for Sota {
    const PROFILE: Profile =
        Profile::new("sota", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(10 * 60))
            .skill(include_str!("../SKILL.md"))
            .config_template(include_str!("../config.toml"))
            .roles(roles::ALL);
    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = tick::Work;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        for (key, url) in
            [("crossref_url", &config.crossref_url), ("openalex_url", &config.openalex_url)]
        {
            substrate::net::parse_url(url).map_err(|error| error.in_setting(key))?;
        }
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
        health::doctor(cx)
    }

    fn live_checks<'a>(&'a self, cx: &'a View) -> Vec<LiveCheck<'a>> {
        corpus::lookup::live_checks(cx, &self.config)
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        vec![cx.dir().join(Reviews::FILE)]
    }
}
