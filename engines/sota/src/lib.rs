//! Writes a literature review by dimension from the user's own corpus, once its plan is approved.
//!
//! `corpus` finds the works, `plan` proposes and checks the dimensions, `write` makes the report,
//! and `cite` owns the bibliography, so that no model ever writes a reference.
//!
//! Every item of this library is internal.

mod cite;
mod commands;
mod config;
mod corpus;
mod export;
mod health;
mod paths;
mod plan;
mod reviews;
mod text;
mod tick;
mod wording;
mod work;
mod write;

use std::{path::PathBuf, time::Duration};

use substrate::{
    Check, Context, Engine, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, Stored,
    View,
};

use crate::{config::Config, reviews::Reviews};

/// The engine.
pub struct Sota {
    style: cite::Style,
}

impl Engine for Sota {
    const PROFILE: Profile =
        Profile::new("sota", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(10 * 60))
            .config_template(include_str!("../config.toml"))
            .roles(write::ROLES);
    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = tick::Work;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        Ok(Self { style: config.citation_style })
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        tick::pick(cx)
    }

    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report> {
        tick::work(cx, self.style, work)
    }

    fn command(&self, cx: &Context, command: Self::Command) -> Result<Reply> {
        commands::run(cx, self.style, command)
    }

    fn status(&self, cx: &View) -> Result<Status> {
        health::status(cx)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        health::doctor(cx)
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        vec![cx.dir().join(Reviews::FILE)]
    }
}
