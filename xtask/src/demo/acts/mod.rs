//! Each engine's part of the demo: the commands that a user would type, and what they made.

mod looping;
mod mob;
mod publishing;
mod soma;
mod sota;

use std::{fs, path::Path};

use anyhow::Result;

use super::{Stage, outcome::Made};
use crate::workspace;

pub struct Act {
    pub engine: &'static str,
    pub(super) title: &'static str,
    /// Called again on each run for as long as it has to wait.
    pub(super) play: fn(&mut Stage) -> Result<Made>,
}

pub const ACTS: [Act; 7] = [
    Act { engine: "research", title: "A cited paper", play: publishing::research },
    Act { engine: "xpost", title: "A calendar of posts", play: publishing::xpost },
    Act { engine: "reel", title: "A narrated reel", play: publishing::reel },
    Act { engine: "sota", title: "A literature review", play: sota::play },
    Act { engine: "loop", title: "The best of several tries", play: looping::play },
    Act { engine: "mob", title: "Editors’ notes on a story", play: mob::play },
    Act { engine: "soma", title: "Posts from a trend", play: soma::play },
];

/// Copies a folder of the demo's material into the demo's home.
fn copy(stage: &Stage, sample: &str, to: &str) -> Result<()> {
    let from = super::sample(sample);
    for file in workspace::files(&from)? {
        stage.scratch.write(Path::new(to).join(file.strip_prefix(&from)?), fs::read(&file)?)?;
    }
    Ok(())
}
