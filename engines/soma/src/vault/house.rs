//! What the vault says about its owner: the niche, the voice, and the hooks that have won.

use std::path::Path;

use serde::{Deserialize, Serialize};
use substrate::{Result, files, text::prose};

use super::Vault;
use crate::{platform::Pattern, text::clip};

const CONFIG: &str = "system/config.md";
const VOICE: &str = "system/voice.md";
const WINNERS_SHOWN: usize = 10;
const LONGEST_VOICE: usize = 8_000;

pub const TEMPLATES: [(&str, &str); 2] = [
    (CONFIG, include_str!("../../templates/config.md")),
    (VOICE, include_str!("../../templates/voice.md")),
];

/// Copied into a run when it starts, so that its prompts stay the same.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct House {
    pub niche: Option<String>,
    pub voice: String,
    pub winners: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Niche {
    pub primary: Option<String>,
    /// Other words that put a trend in the niche.
    pub keywords: Vec<String>,
}

impl Vault {
    pub fn niche(&self) -> Result<Niche> {
        Ok(Niche::read(&without_comments(&self.root.join(CONFIG))?))
    }

    pub fn house(&self) -> Result<House> {
        let voice = without_comments(&self.root.join(VOICE))?;
        let has_words = voice.lines().any(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let voice =
            if has_words { clip(voice.trim(), LONGEST_VOICE).to_owned() } else { String::new() };
        let (winners, posted) = (self.latest_winners(WINNERS_SHOWN * 5)?, self.posted()?);
        let outcomes = posted.iter().rev().filter_map(|post| Some((post, post.did_well(&posted)?)));
        let (proven, flops): (Vec<_>, Vec<_>) = outcomes.partition(|(_, did_well)| *did_well);
        let line = |platform, pattern, basis: String, hook| {
            format!("{platform}, {}{basis}: {}", Pattern::label(pattern), clip(hook, 400))
        };
        let real = proven.iter().map(|(post, _)| {
            line(
                post.platform,
                post.pattern,
                format!(", posted, with {}", post.figures),
                &post.hook,
            )
        });
        let is_known = |hook: &str| proven.iter().chain(&flops).any(|(post, _)| post.hook == hook);
        let scored = winners.iter().rev().filter(|winner| {
            !winner.amended && !winner.hook.starts_with("[hook text") && !is_known(&winner.hook)
        });
        let scored =
            scored.map(|winner| line(winner.platform, winner.pattern, String::new(), &winner.hook));
        let shown = real.chain(scored).take(WINNERS_SHOWN);
        Ok(House { niche: self.niche()?.primary, voice, winners: shown.collect() })
    }
}

impl Niche {
    /// For a prompt; `None` if no niche is set.
    pub fn described(&self) -> Option<String> {
        let primary = self.primary.as_ref()?;
        Some(match self.keywords[..] {
            [] => primary.clone(),
            _ => format!("{primary} (in their own keywords: {})", self.keywords.join(", ")),
        })
    }

    fn read(text: &str) -> Self {
        let value = |name: &str| {
            let is_named = |line: &str| {
                let key = line.split_once(':').map_or("", |(key, _)| key);
                let words = key.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
                words.collect::<Vec<_>>().join(" ").eq_ignore_ascii_case(name)
            };
            let mut lines = text.lines().skip_while(|line| !is_named(line));
            let mut value = bare(lines.next()?.split_once(':')?.1).to_owned();
            if value.is_empty() {
                // Obsidian saves a property with several values as a list.
                let items = lines.map_while(|line| {
                    line.trim_start()
                        .strip_prefix(['-', '*', '+'])?
                        .strip_prefix(' ')
                        .filter(|item| !item.contains(':'))
                });
                value = items.map(|item| bare(item).to_owned()).collect::<Vec<_>>().join(", ");
            }
            (!value.is_empty()).then(|| value.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let keywords = value("keywords").unwrap_or_default();
        let keywords = keywords.split([',', ';']).map(bare).filter(|word| !word.is_empty());
        Self { primary: value("primary niche"), keywords: keywords.map(str::to_owned).collect() }
    }
}

/// A value without the marks round it.
fn bare(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || "*_:\"“”`[]".contains(c))
}

/// Empty if the note is missing.
fn without_comments(path: &Path) -> Result<String> {
    let text = files::read_text_if_present(path)?.unwrap_or_default().text;
    Ok(prose::without_comments(&text).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_niche_is_read_as_people_write_it() {
        for line in [
            "Primary niche: Port logistics",
            "- **Primary Niche:** Port  logistics ",
            "primary_niche:: “Port logistics”",
        ] {
            assert_eq!(Niche::read(line).primary.as_deref(), Some("Port logistics"), "{line}");
        }
        assert_eq!(Niche::read("Primary niche:\nKeywords: a, b;").keywords, ["a", "b"]);
        assert_eq!(Niche::read("Primary niche:\nKeywords: a").primary, None);
    }
}
