//! Keeps an account's calendar full of faithful posts drawn from committed papers.
//!
//! `compose` makes a `post` for a `network`, and `check` vets it. `queue` stores it, and `placing`
//! gives it a slot. `tick` takes it to a service through `publish`. `commands` only record what
//! the operator wants.
//!
//! Every item of this library is internal.

#![deny(missing_docs)]

mod check;
mod commands;
mod compose;
mod config;
mod events;
#[cfg(test)]
mod fuzz;
mod gist;
mod health;
mod network;
mod paths;
mod placing;
mod post;
mod publish;
mod queue;
mod slots;
mod tick;

use std::time::Duration;

use substrate::{
    Check, Context, Engine, LiveCheck, Locked, NoFlags, Pick, Profile, Reply, Report, Result,
    Setting, Status, View,
};

use check::blocklist::{self, Tier};
use compose::{REVIEWER, WRITER};
use config::Config;
use network::Network;
use post::Format;
use publish::Publisher;
use queue::{files::Known, reread::Reread};
use slots::Slots;

/// The engine, with its checked settings.
pub struct Xpost {
    publisher: Box<dyn Publisher>,
    network: Network,
    format: Format,
    site_url: Option<String>,
    slots: Slots,
    posts_per_paper: usize,
    require_approval: bool,
    judge_controls: bool,
    blocklist: Tier,
    known: Reread<Known>,
}

impl Engine for Xpost {
    const PROFILE: Profile =
        Profile::new("xpost", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(5 * 60))
            .skill(include_str!("../SKILL.md"))
            .longest_step(Duration::from_secs(15 * 60))
            .config_template(include_str!("../config.toml"))
            .papers()
            .roles(&[WRITER, REVIEWER]);

    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = tick::Step;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        config.check()
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        tick::plan(self, cx, tick::Progress::default())
    }

    fn work(&self, cx: &Locked<'_>, first: Self::Work) -> Result<Report> {
        tick::run(self, cx, first)
    }

    fn command(&self, cx: &Context, command: Self::Command) -> Result<Reply> {
        commands::run(self, cx, command)
    }

    fn status(&self, cx: &View) -> Result<Status> {
        health::status(self, cx)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        health::doctor(self, cx)
    }

    fn live_checks<'a>(&'a self, cx: &'a View) -> Vec<LiveCheck<'a>> {
        health::live_checks(self, cx)
    }

    fn init(&self, cx: &Context, _: NoFlags) -> Result<Vec<Setting>> {
        if self.posts_per_paper == 1 && !cx.json() {
            substrate::say(
                "Each paper gets one post. To follow it with single findings, days apart, \
                 run `xpost init --set posts_per_paper=6`.",
            );
        }
        cx.update(|tx| {
            if !cx.dir().join(blocklist::FILE).exists() {
                tx.replace(blocklist::FILE, None, blocklist::BUILT_IN);
            }
            Ok(Vec::new())
        })
    }
}
