//! The engine's own settings.

use std::path::PathBuf;

use serde::Deserialize;

use crate::{
    picture::{Style, ThemeName},
    voice::{Endpoint, Voice},
};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub library: Option<PathBuf>,
    pub voice: Voice,
    pub speech: Endpoint,
    pub theme: ThemeName,
    pub style: Style,
}
