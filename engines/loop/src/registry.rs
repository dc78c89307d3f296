//! The registered loops, and which of them gets the next tick.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use substrate::{Context, Reply, Result, Stored, Versioned, View, model};

use crate::{heartbeat, project::Project};

#[derive(Default, Serialize, Deserialize)]
struct Turns {
    /// The loops that have had a tick, the latest last.
    served: Vec<PathBuf>,
    /// Using one of these by hand does not register it again.
    removed: Vec<PathBuf>,
}

impl Versioned for Turns {
    const VERSION: u32 = 1;
}

impl Stored for Turns {
    const FILE: &'static str = "turns.json";
}

/// The registered loops, longest waiting first.
pub fn in_turn(cx: &View) -> Result<Vec<PathBuf>> {
    let (mut folders, turns) = (cx.folders()?, cx.load::<Turns>()?);
    folders.sort_by_key(|folder| turns.served.iter().position(|served| served == folder));
    Ok(folders)
}

/// Sends a loop to the back of the line.
pub fn mark_served(cx: &Context, folder: &Path) -> Result<()> {
    cx.update(|change| {
        let mut turns: Turns = change.load()?;
        if turns.served.last().is_some_and(|last| last == folder) {
            return Ok(());
        }
        turns.served.retain(|served| served != folder);
        turns.served.push(folder.to_owned());
        change.save(&turns)
    })
}

/// Registers a loop that is being used, unless it was removed.
pub fn notice(cx: &Context, folder: &Path) -> Result<()> {
    let known = |folders: Vec<PathBuf>| folders.iter().any(|known| known == folder);
    if known(cx.folders()?) || known(cx.load::<Turns>()?.removed) {
        return Ok(());
    }
    cx.register(folder).map(drop)
}

pub fn remove(cx: &Context, folder: &Path) -> Result<Reply> {
    if let Ok(real) = std::fs::canonicalize(folder)
        && cx.folders()?.contains(&real)
    {
        let unit = Project::open(&real).ok().map(|project| heartbeat::unit(&project));
        cx.update(|change| {
            let mut turns: Turns = change.load()?;
            turns.served.retain(|served| *served != real);
            turns.removed.retain(|removed| *removed != real);
            turns.removed.push(real);
            change.save(&turns)?;
            unit.map_or(Ok(()), |unit| model::finish_calls(change, &unit))
        })?;
    }
    cx.unregister(folder)
}
