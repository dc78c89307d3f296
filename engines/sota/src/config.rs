//! The engine's own settings.

use serde::Deserialize;

use crate::cite::Style;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub citation_style: Style,
    pub judge_controls: bool,
    pub lookup: bool,
    pub crossref_url: String,
    pub openalex_url: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            citation_style: Style::default(),
            judge_controls: true,
            lookup: false,
            crossref_url: "https://api.crossref.org".to_owned(),
            openalex_url: "https://api.openalex.org".to_owned(),
        }
    }
}
