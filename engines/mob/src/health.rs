//! The engine's part of `status` and `doctor`.

use std::path::PathBuf;

use substrate::{Check, Result, Status, View};

use crate::{
    room::Room,
    story::Story,
    tick::{Standing, survey},
};

pub fn status(cx: &View, folders: &[PathBuf]) -> Result<Status> {
    let stories = survey(cx, folders)?;
    let mut status =
        Status::new(stories.iter().filter(|(_, s)| matches!(s, Standing::Due(_))).count());
    for (name, standing) in stories {
        match standing {
            Standing::Due(work) => {
                status.fact("Story", format!("{name}: {} has changed", work.artifact))
            }
            Standing::Quiet(why) => status.fact("Story", format!("{name}: {why}")),
            Standing::AuthorsTurn(what) => status.awaits(name, what),
            Standing::Broken(what) => status.fault(name, what),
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
