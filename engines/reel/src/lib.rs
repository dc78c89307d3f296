//! `reel` renders one narrated kinetic-typography video for each committed paper.
//!
//! A render runs one way: `choose` (or `selector`) picks Quotables and `opening` (or `hook`) the first line,
//! `script` cuts each into words and cards, `voice` speaks and times them, `film` puts them on one timeline,
//! `music` goes under it, `picture` draws it, `encode` makes the MP4, and `library` saves everything in one
//! change. Later, `publish` sends it.
//!
//! Every item of this library is internal.

#![deny(missing_docs)]

mod choose;
mod commands;
mod config;
mod encode;
mod events;
mod film;
mod health;
mod hook;
mod ledger;
mod library;
mod music;
mod opening;
mod picture;
mod plan;
mod posts;
mod publish;
mod queue;
mod reel;
mod render;
mod script;
mod selector;
mod tick;
mod voice;

use std::time::Duration;

use substrate::{
    Check, Context, Engine, LiveCheck, Locked, NoFlags, Pick, Profile, Reply, Report, Result,
    Status, View,
};

use config::Config;
pub use reel::Reel;

impl Engine for Reel {
    const PROFILE: Profile =
        Profile::new("reel", env!("CARGO_PKG_DESCRIPTION"), Duration::from_secs(15 * 60))
            .skill(include_str!("../SKILL.md"))
            .longest_step(encode::TIMEOUT.saturating_mul(2))
            .config_template(include_str!("../config.toml"))
            .path_keys(&["library", "style.font", "style.logo", "style.background_image", "music"])
            .papers()
            .roles(&[selector::ROLE, hook::ROLE]);

    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = tick::Work;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        Self::resolve(config)
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        tick::pick(self, cx)
    }

    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report> {
        tick::work(self, cx, work)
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
}
