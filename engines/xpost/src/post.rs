//! The text of a post, and the plain form in which a person pastes or edits it.

use serde::{Deserialize, Serialize};
use substrate::pattern;

use crate::network::Network;

/// The length that a long post aims to reach, and the most that xpost gives one.
pub const LONG_LEAST: usize = 1_500;
pub const LONG_MOST: usize = 2_200;

/// The text of one post, and what it rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    pub format: Format,
    /// One entry for each post on the network.
    pub parts: Vec<String>,
    /// The Quotables in it, whole.
    pub quotes: Vec<String>,
    /// What a model or a person wrote around them, and the paper backs.
    pub prose: Vec<String>,
}

/// The shape of a post.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Thread,
    Long,
}

impl Format {
    /// The most that xpost puts into one part.
    pub fn limit(self, network: &Network) -> usize {
        match (self, network.long) {
            (Self::Long, Some(_)) => LONG_MOST,
            _ => network.part,
        }
    }
}

impl Post {
    /// Its size for a log line: `6 parts, 1,240 characters`.
    pub fn size(&self) -> String {
        let count: usize = self.parts.iter().map(|part| part.chars().count()).sum();
        let characters = substrate::count(count, "character");
        match self.parts.len() {
            1 => characters,
            parts => format!("{parts} parts, {characters}"),
        }
    }

    /// What the network would do with one of its quotations, which a person must then approve.
    pub fn side_effect(&self, network: &Network) -> Option<String> {
        let effect = self.quotes.iter().find_map(|quote| network.side_effect(quote))?;
        Some(format!("{} would find {effect} in a quotation", network.name))
    }
}

/// The parts, with a rule between each and the next.
pub fn render(parts: &[String]) -> String {
    parts.join("\n\n---\n\n") + "\n"
}

/// The parts of what [`render`] wrote, after an editor has saved it, perhaps with smart dashes.
pub fn parse(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let parts = pattern!(r"(?m)^[^\S\n]*(?:-{3,}|-*[–—][-–—]*)$").split(&text);
    parts.map(str::trim).filter(|part| !part.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_survive_an_editor() {
        let parts = ["Tides --- rise.\n\nSource: NOAA".to_string(), "They fall.".to_string()];
        let text = render(&parts);
        for saved in [
            text.clone(),
            text.replace("\n---", "\n\u{a0}—"),
            text.replace('\n', " \r\n"),
            format!("---\n{}\n-----", text.trim()),
        ] {
            assert_eq!(parse(&saved), parts, "{saved:?}");
        }
    }
}
