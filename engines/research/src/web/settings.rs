//! The `sources` table of the settings.

use std::{fmt, path::PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Deserializer, de::Error as _};
use substrate::{Error, Result, net};
use url::Url;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sources {
    pub folder: Option<PathBuf>,
    #[serde(deserialize_with = "one_or_many")]
    search: Option<Vec<Provider>>,
    pub allow_private: bool,
    rounds: Option<u32>,
    /// An address at which a site's owner can reach the operator.
    pub contact: Option<String>,
    wikipedia_url: Option<String>,
    arxiv_url: Option<String>,
    openalex_url: Option<String>,
    searxng_url: Option<String>,
    brave_url: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Provider {
    Wikipedia,
    Arxiv,
    Openalex,
    Searxng,
    Brave,
}

impl Sources {
    pub fn providers(&self) -> Vec<Provider> {
        match (&self.search, &self.folder) {
            (Some(chosen), _) => chosen.clone(),
            (None, Some(_)) => Vec::new(),
            (None, None) => vec![Provider::Wikipedia, Provider::Arxiv, Provider::Openalex],
        }
    }

    /// How often a model may search and read before it plans.
    pub fn rounds(&self) -> u32 {
        self.rounds.unwrap_or(3)
    }

    /// Refuses an address that is set and is not one.
    pub fn validate(&self) -> Result<()> {
        let mut set =
            Provider::value_variants().iter().filter(|one| self.addresses(**one).0.is_some());
        set.try_for_each(|&provider| {
            let key = format!("sources.{provider}_url");
            self.address(provider).map(drop).map_err(|error| error.in_setting(&key))
        })
    }

    /// The one that is set, and the provider's own.
    fn addresses(&self, provider: Provider) -> (&Option<String>, Option<&str>) {
        match provider {
            Provider::Wikipedia => (&self.wikipedia_url, Some("https://en.wikipedia.org")),
            Provider::Arxiv => (&self.arxiv_url, Some("https://export.arxiv.org")),
            Provider::Openalex => (&self.openalex_url, Some("https://api.openalex.org")),
            Provider::Searxng => (&self.searxng_url, None),
            Provider::Brave => (&self.brave_url, Some("https://api.search.brave.com")),
        }
    }

    pub fn address(&self, provider: Provider) -> Result<Url> {
        let (set, usual) = self.addresses(provider);
        let hint = format!("give it with `research init --set sources.{provider}_url=URL`");
        let missing = || Error::attention(format!("{provider} has no address"));
        set.as_deref()
            .or(usual)
            .ok_or_else(missing)
            .and_then(net::parse_url)
            .map_err(|error| error.hint(hint))
    }

    pub(super) fn user_agent(&self) -> String {
        let contact = self.contact.as_ref().map(|text| format!(" ({})", text.escape_default()));
        format!(
            "{}/{}{}",
            super::robots::AGENT,
            env!("CARGO_PKG_VERSION"),
            contact.unwrap_or_default()
        )
    }
}

/// A list, or names with commas between them, as is easier to type after `--set`.
fn one_or_many<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<Provider>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of providers, such as [\"wikipedia\"]")]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    let names = match Names::deserialize(input)? {
        Names::One(text) => text,
        Names::Many(list) => list.join(","),
    };
    let parse = |name: &str| {
        Provider::from_str(name, true).map_err(|_| {
            D::Error::custom(format!(
                "`{name}` is not one of wikipedia, arxiv, openalex, searxng and brave"
            ))
        })
    };
    let names = names.split([',', ' ', '[', ']']).filter(|name| !name.is_empty());
    let chosen: std::collections::BTreeSet<Provider> =
        names.map(parse).collect::<Result<_, _>>()?;
    Ok(Some(chosen.into_iter().collect()))
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Provider::*, *};

    #[test]
    fn searching_is_the_default_only_without_a_folder() {
        let cases = [
            (json!({}), vec![Wikipedia, Arxiv, Openalex]),
            (json!({ "folder": "notes" }), vec![]),
            (json!({ "search": [] }), vec![]),
            (json!({ "folder": "notes", "search": "Brave, arXiv" }), vec![Arxiv, Brave]),
        ];
        for (table, providers) in cases {
            assert_eq!(Sources::deserialize(table).unwrap().providers(), providers);
        }
    }
}
