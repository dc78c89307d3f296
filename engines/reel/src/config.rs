//! The engine's own settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::picture::{Aspect, Style, ThemeName};
use crate::publish::{Publisher, omnisocials};
use crate::voice::{Endpoint, Voice};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub library: Option<PathBuf>,
    pub site_url: Option<String>,
    pub voice: Voice,
    pub speech: Endpoint,
    pub language: Option<String>,
    pub pronounce: BTreeMap<String, String>,
    pub music: Option<PathBuf>,
    pub aspect: Aspect,
    pub theme: ThemeName,
    pub style: Style,
    pub publisher: Publisher,
    pub omnisocials: omnisocials::Settings,
    pub slots: Option<Vec<String>>,
    pub timezone: Option<String>,
    pub require_approval: bool,
}
