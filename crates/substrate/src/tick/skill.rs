//! `skill`: the engine's instructions for an agent, in the Agent Skills format.

use std::path::PathBuf;

use crate::{Reply, Result, files, store::durable::replace_unflushed, text::decode::TEXT_LIMIT};

/// Print the instructions with which an agent runs this engine for you
#[derive(clap::Args)]
pub(super) struct Skill {
    /// Write them into an agent's folder of skills instead, such as ~/.agents/skills
    #[arg(long, value_name = "DIR")]
    install: Option<PathBuf>,
}

impl Skill {
    pub(super) fn run(self, engine: &str, text: &str) -> Result<Reply> {
        let Some(folder) = self.install else { return Ok(Reply::done(text.trim_end())) };
        let path = folder.join(engine).join("SKILL.md");
        let mut said = format!("Wrote {}.", path.display());
        let earlier = files::read_if_present(&path, TEXT_LIMIT)?;
        if let Some(earlier) = earlier.filter(|earlier| earlier != text.as_bytes()) {
            let copy = path.with_extension(format!("{}.old", &files::digest(&earlier)[..8]));
            replace_unflushed(&copy, &earlier)?;
            said += &format!(" The file that was there is kept as {}.", copy.display());
        }
        replace_unflushed(&path, text.as_bytes())?;
        Ok(Reply::done(said))
    }
}
