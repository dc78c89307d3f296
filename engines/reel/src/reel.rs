//! The engine with its settings resolved, which every job is handed.

use std::path::PathBuf;

use substrate::{Result, View};

use crate::config::Config;
use crate::library::Library;
use crate::picture::Theme;
use crate::voice::Voice;

/// The engine, with its settings resolved.
pub struct Reel {
    library: Option<PathBuf>,
    pub(crate) voice: Voice,
    pub(crate) theme: Theme,
}

impl Reel {
    pub(crate) fn resolve(config: Config) -> Result<Self> {
        config.speech.base()?;
        let voice = match config.voice {
            Voice::Openai(_) => Voice::Openai(config.speech),
            voice => voice,
        };
        Ok(Self { library: config.library, voice, theme: Theme::new(config.theme, config.style) })
    }

    pub(crate) fn library(&self, cx: &View) -> Result<Library> {
        Library::open(cx, self.library.as_deref())
    }
}
