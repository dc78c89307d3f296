//! Keeps an X account's calendar full of faithful posts drawn from committed papers.
//!
//! `compose` and `check` make a post, `queue` stores it, `tick` is what a tick does to it, and
//! `publish` speaks to the services. `commands` only record what the operator wants.
//!
//! Every item of this library is internal.

mod calendar;
mod check;
mod commands;
mod compose;
mod config;
mod health;
mod publish;
mod queue;
mod slots;
mod tick;

use std::time::Duration;

use substrate::net::Url;
use substrate::{
    Check, Context, Engine, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Setting, Status,
    View,
};

use check::blocklist::{self, Tier};
use compose::Format;
use compose::writer::{REVIEWER, WRITER};
use config::{Config, Publisher};
use slots::Slots;

/// The engine, with its checked settings.
pub struct Xpost {
    publisher: Publisher,
    format: Format,
    site_url: Option<String>,
    slots: Slots,
    require_approval: bool,
    blocklist: Tier,
    omnisocials_url: Url,
    omnisocials_account: Option<String>,
    x_url: Url,
}

impl Engine for Xpost {
    const PROFILE: Profile =
        Profile::new("xpost", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(5 * 60))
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

    fn init(&self, cx: &Context, _: NoFlags) -> Result<Vec<Setting>> {
        cx.update(|tx| {
            if !cx.dir().join(blocklist::FILE).exists() {
                tx.replace(blocklist::FILE, None, blocklist::BUILT_IN);
            }
            Ok(Vec::new())
        })
    }
}
