//! The operator's list of wording that is never posted.

use std::path::Path;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use substrate::{Error, Result, files, text};

pub const FILE: &str = "blocklist.toml";
/// The list that `init` writes, and that applies while there is no file.
pub const BUILT_IN: &str = include_str!("../../blocklist.toml");

/// How much is blocked. Each tier includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    #[serde(alias = "Loose", alias = "LOOSE")]
    Loose,
    #[default]
    #[serde(alias = "Medium", alias = "MEDIUM")]
    Medium,
    #[serde(alias = "Strict", alias = "STRICT")]
    Strict,
}

/// The patterns in force.
#[derive(Debug)]
pub struct Blocklist(Vec<(Regex, Block)>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    #[serde(alias = "Block", alias = "BLOCK")]
    block: Vec<Block>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Block {
    #[serde(alias = "Pattern", alias = "PATTERN")]
    pattern: String,
    #[serde(alias = "Category", alias = "CATEGORY")]
    category: String,
    #[serde(alias = "Reason", alias = "REASON")]
    reason: String,
    #[serde(alias = "Tier", alias = "TIER")]
    tier: Tier,
}

/// Why a list cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum BadList {
    #[error(transparent)]
    Toml(#[from] toml::de::Error),
    #[error("`{0}` is not a valid pattern: {1}")]
    Pattern(String, #[source] regex::Error),
    #[error("the pattern `{0}` would block every post")]
    BlocksAll(String),
}

impl Blocklist {
    /// Reads the list in the state folder `dir`.
    pub fn load(dir: &Path, tier: Tier) -> Result<Self> {
        let path = dir.join(FILE);
        let file = files::read_text_if_present(&path)?;
        Self::parse(file.as_ref().map_or(BUILT_IN, |file| &file.text), tier).map_err(|cause| {
            Error::attention(format!("cannot use {}: {cause}", path.display()))
                .hint("correct it, or delete it to use the built-in list")
        })
    }

    pub fn parse(toml: &str, tier: Tier) -> Result<Self, BadList> {
        let file: File = toml::from_str(&text::straight_toml(toml))?;
        let in_force = file.block.into_iter().filter(|block| block.tier <= tier);
        in_force
            .map(|block| Ok((compile(&block.pattern)?, block)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// What is blocked in `text` and why, if anything is.
    pub fn find(&self, text: &str) -> Option<String> {
        let plain = text.lines().map(text::fold).collect::<Vec<_>>().join("\n");
        self.0.iter().find_map(|(pattern, Block { category, reason, .. })| {
            let found =
                pattern.find(&plain)?.as_str().trim_start_matches(['.', '!', '?', ':', ' ']);
            Some(format!("“{}” is blocked as {category}: {reason}", found.trim_end()))
        })
    }
}

fn compile(pattern: &str) -> Result<Regex, BadList> {
    // In double quotes, TOML reads the word boundary `\b` as a backspace.
    let plain = pattern.replace('\u{8}', r"\b").replace('\u{a0}', " ");
    // Text is folded before it is searched, so a curly quote or a loose accent could never match.
    let folded = |found: &regex::Captures<'_>| regex::escape(&text::fold(&found[0]));
    let plain = substrate::pattern!(r"[A-Za-z]?[^\x00-\x7f]+").replace_all(&plain, folded);
    let regex = RegexBuilder::new(&plain).case_insensitive(true).multi_line(true).build();
    let regex = regex.map_err(|cause| BadList::Pattern(pattern.into(), cause))?;
    if regex.is_match("") {
        return Err(BadList::BlocksAll(pattern.into()));
    }
    Ok(regex)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tier_adds_its_categories() {
        let tiers = [Tier::Loose, Tier::Medium, Tier::Strict];
        let lists = tiers.map(|tier| Blocklist::parse(BUILT_IN, tier).unwrap());
        for (text, blocked_from) in [
            ("RT if you agree", Some(Tier::Loose)),
            ("You won’t believe the tide tables", Some(Tier::Loose)),
            ("You won't be\u{200b}lieve it", Some(Tier::Loose)),
            ("Tides are odd. A thread:", Some(Tier::Loose)),
            ("A thread on tide gauges", Some(Tier::Loose)),
            ("Tides 🧵", Some(Tier::Loose)),
            ("Gauges drift. Thoughts?", Some(Tier::Loose)),
            ("Survey the quay before it's too late.", Some(Tier::Medium)),
            ("Radar will inevitably replace floats.", Some(Tier::Medium)),
            ("We delve into the gauges.", Some(Tier::Strict)),
            ("Each thread holds its own lock, and the main thread.", None),
            ("A thread pool serves the gauges.", None),
            ("The AI Act now applies; deployers must comply by 2 August 2026.", None),
            ("Both ports share this gauge.", None),
        ] {
            for (tier, list) in tiers.iter().zip(&lists) {
                let expected = blocked_from.is_some_and(|from| from <= *tier);
                assert_eq!(list.find(text).is_some(), expected, "{text} at {tier:?}");
            }
        }
    }

    #[test]
    fn capitals_and_curly_quotes_are_read_as_typed() {
        let toml =
            "[[Block]]\nPattern = 'can’t lose'\nCATEGORY = 'c'\nreason = 'r'\ntier = 'Loose'";
        assert!(Blocklist::parse(toml, Tier::Loose).unwrap().find("You can't lose.").is_some());
    }

    #[test]
    fn a_bad_entry_is_named() {
        for (pattern, tier, named) in
            [("(", "loose", "`(`"), ("a|", "loose", "every post"), ("a", "mild", "mild")]
        {
            let toml = format!(
                "[[block]]\npattern = '{pattern}'\ncategory = 'c'\nreason = 'r'\ntier = '{tier}'"
            );
            assert!(
                Blocklist::parse(&toml, Tier::Strict).unwrap_err().to_string().contains(named),
                "{named}"
            );
        }
    }
}
