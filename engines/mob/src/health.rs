//! The engine's part of `status` and `doctor`.

use std::path::PathBuf;

use substrate::{Check, Result, Status, View};

use crate::{
    room::Room,
    story::Story,
    tick::{StoryStatus, survey},
};

pub fn status(cx: &View, folders: &[PathBuf]) -> Result<Status> {
    let stories = survey(cx, folders)?;
    let mut status =
        Status::new(stories.iter().filter(|(_, s)| matches!(s, StoryStatus::Due(_))).count());
    for (name, state) in stories {
        match state {
            StoryStatus::Due(work) => {
                status.fact("Story", format!("{name}: {} has changed", work.subject()))
            }
            StoryStatus::Quiet(why) => status.fact("Story", format!("{name}: {why}")),
            StoryStatus::AuthorsTurn(what) => status.awaits(name, what),
            StoryStatus::Broken(what) => status.fault(name, what),
        }
    }
    Ok(status)
}

pub fn doctor(cx: &View, folders: &[PathBuf]) -> Vec<Check> {
    let check = |folder: &PathBuf| match Story::at(folder) {
        Some(story) => Check::of(
            &story.name(),
            Room::open(&story).map(|room| format!("at {}", room.state.position)),
        ),
        None => Check::failed("story", &cx.gone("story", folder)),
    };
    folders.iter().map(check).chain([Check::program("pandoc").optional()]).collect()
}
