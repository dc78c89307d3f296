//! `reel` renders one narrated kinetic-typography video for each committed paper.
//!
//! A render runs one way: `choose` (or `selector`) picks Quotables, `script` cuts each into words and cards, `voice`
//! speaks and times them, `film` puts them on one timeline, `picture` draws it, `encode` makes the MP4, and
//! `library` saves everything in one change.

mod choose;
mod commands;
mod encode;
mod film;
mod health;
mod ledger;
mod library;
mod picture;
mod queue;
mod render;
mod script;
mod selector;
mod voice;

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use substrate::{
    Check, Context, Engine, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, View,
    papers,
};

use library::Library;
use picture::{Style, Theme, ThemeName};
use queue::{Next, Queue};
use voice::{Endpoint, Voice};

/// The engine, with its settings resolved.
pub struct Reel {
    library: Option<PathBuf>,
    voice: Voice,
    theme: Theme,
}

/// The engine's own keys in `config.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    library: Option<PathBuf>,
    voice: Voice,
    speech: Endpoint,
    theme: ThemeName,
    style: Style,
}

impl Reel {
    fn library(&self, cx: &View) -> Result<Library> {
        Library::open(cx, self.library.as_deref())
    }
}

impl Engine for Reel {
    const PROFILE: Profile = Profile::new(
        "reel",
        "Renders a narrated kinetic-typography video for each committed paper",
        Duration::from_secs(15 * 60),
    )
    .longest_step(encode::TIMEOUT.saturating_mul(2))
    .config_template(include_str!("../config.toml"))
    .path_keys(&["library", "style.font", "style.logo"])
    .papers()
    .roles(&[selector::ROLE]);

    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = Next;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        config.speech.base()?;
        let voice = match config.voice {
            Voice::Openai(_) => Voice::Openai(config.speech),
            voice => voice,
        };
        Ok(Self { library: config.library, voice, theme: Theme::new(config.theme, config.style) })
    }

    fn pick(&self, cx: &View) -> Result<Pick<Next>> {
        let Some(shelf) = cx.papers()? else {
            return Ok(Pick::Idle(papers::no_repo(cx)));
        };
        Ok(Queue::read(cx, self.library(cx)?)?.pick(shelf))
    }

    fn work(&self, cx: &Locked<'_>, Next(entry): Next) -> Result<Report> {
        let studio = render::Studio::open(self, cx)?;
        cx.attempt(&entry.slug, &entry.blob, || studio.render(&entry, &[]))
    }

    fn command(&self, cx: &Context, command: commands::Command) -> Result<Reply> {
        commands::run(self, cx, command)
    }

    fn status(&self, cx: &View) -> Result<Status> {
        health::status(self, cx)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        health::doctor(self, cx)
    }
}
