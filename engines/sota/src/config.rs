//! The engine's own settings.

use serde::Deserialize;

use crate::cite::Style;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub citation_style: Style,
}
