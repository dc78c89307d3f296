//! A writers' room for a novel: editors comment on one artifact, the author rules on each
//! comment, and what is accepted is committed to the story's canon.

mod check;
mod citation;
mod cli;
mod console;
mod context;
mod draft;
mod manuscript;
mod markdown;
mod prepare;
mod quotation;
mod review;
mod room;
mod story;
mod trace;
mod yaml;

use std::{path::PathBuf, time::Duration};

use serde::Deserialize;
use substrate::{
    Check, Context, Engine, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, View,
};

use story::{Story, state};

pub struct Mob {
    story: Option<PathBuf>,
}

/// A story keeps its own settings, so `config.toml` has only the shared keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {}

impl Engine for Mob {
    const PROFILE: Profile = Profile::new(
        "mob",
        "A writers' room for a novel, whose citations are real",
        Duration::from_secs(30 * 60),
    )
    .roles(&room::agent::ROLES);
    type Config = Config;
    type Flags = cli::Flags;
    type InitFlags = NoFlags;
    type Command = cli::Command;
    type Work = prepare::Work;

    fn new(_: Config, flags: cli::Flags) -> Result<Self> {
        Ok(Self { story: flags.story })
    }

    fn pick(&self, cx: &View) -> Result<Pick<Self::Work>> {
        prepare::pick(cx, &self.folders(cx)?)
    }

    fn work(&self, cx: &Locked<'_>, work: Self::Work) -> Result<Report> {
        cx.register(work.story.root())?;
        work.run(cx)
    }

    fn command(&self, cx: &Context, command: cli::Command) -> Result<Reply> {
        command.run(cx, self.story.as_deref())
    }

    fn status(&self, cx: &View) -> Result<Status> {
        prepare::status(cx, &self.folders(cx)?)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        let stories = self.stories(cx).into_iter().map(|story| {
            let position = room::Room::open(&story).map(|room| room.state.position);
            Check::of(&story.name(), position.map(|position| format!("at {position}")))
        });
        stories.chain([Check::program("pandoc").optional()]).collect()
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        let stories = self.stories(cx).into_iter();
        stories.flat_map(|story| [story.path(state::FILE), story.path("canon")]).collect()
    }
}

impl Mob {
    /// The story that `--story` names, else those that are registered and the one we are in.
    fn folders(&self, cx: &View) -> Result<Vec<PathBuf>> {
        if let Some(given) = &self.story {
            return Ok(vec![Story::find(Some(given))?.root().to_owned()]);
        }
        let mut folders = cx.folders()?;
        let here = Story::find(None).ok().map(|story| story.root().to_owned());
        folders.extend(here.filter(|here| !folders.contains(here)));
        Ok(folders)
    }

    fn stories(&self, cx: &View) -> Vec<Story> {
        self.folders(cx).unwrap_or_default().iter().filter_map(|root| Story::at(root)).collect()
    }
}
