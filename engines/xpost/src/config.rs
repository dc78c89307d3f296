//! The engine's own settings, as written and as checked.

use std::fmt;

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, net, text::escape_segment};

use crate::{Xpost, check::blocklist::Tier, compose::Format, slots::Slots};

/// The keys of `config.toml`.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    publisher: Publisher,
    format: Format,
    site_url: Option<String>,
    slots: Vec<String>,
    timezone: String,
    horizon_days: u16,
    require_approval: bool,
    blocklist: Tier,
    omnisocials: OmniSocials,
    x: X,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            publisher: Publisher::Outbox,
            format: Format::Thread,
            site_url: None,
            slots: vec!["14:00".into(), "22:00".into()],
            timezone: "UTC".into(),
            horizon_days: 14,
            require_approval: false,
            blocklist: Tier::Medium,
            omnisocials: OmniSocials::default(),
            x: X::default(),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OmniSocials {
    url: Option<String>,
    account: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct X {
    url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Publisher {
    Outbox,
    Omnisocials,
    X,
}

impl fmt::Display for Publisher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Outbox => "outbox",
            Self::Omnisocials => "omnisocials",
            Self::X => "x",
        })
    }
}

impl Config {
    pub(crate) fn check(self) -> Result<Xpost> {
        let url = |key: &str, text: Option<String>, default: &str| {
            net::parse_url(text.as_deref().unwrap_or(default))
                .map_err(|error| error.context(format!("`{key}`")).in_setting(key))
        };
        let site_url = self
            .site_url
            .map(|template| template.trim().to_string())
            .filter(|template| !template.is_empty());
        if let Some(template) = &site_url {
            url("site_url", None, template)?;
            if !template.contains("{slug}") || template.contains(char::is_whitespace) {
                return Err(Error::attention(format!(
                    "`site_url` is `{template}`, which is not one address for each paper"
                ))
                .hint(
                    "write it with {slug} and no spaces, as in https://example.org/research/{slug}",
                )
                .in_setting("site_url"));
            }
        }
        Ok(Xpost {
            publisher: self.publisher,
            format: self.format,
            site_url,
            slots: Slots::new(&self.slots, &self.timezone, self.horizon_days)?,
            require_approval: self.require_approval,
            blocklist: self.blocklist,
            omnisocials_url: url(
                "omnisocials.url",
                self.omnisocials.url,
                "https://api.omnisocials.com/v1",
            )?,
            omnisocials_account: self.omnisocials.account.filter(|account| !account.is_empty()),
            x_url: url("x.url", self.x.url, "https://api.x.com")?,
        })
    }
}

impl Xpost {
    /// A paper's public address, if `site_url` is set.
    pub(crate) fn link(&self, slug: &str) -> Option<String> {
        Some(self.site_url.as_ref()?.replace("{slug}", &escape_segment(slug)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(toml: &str) -> Result<Xpost> {
        toml::from_str::<Config>(toml).unwrap().check()
    }

    #[test]
    fn a_slug_cannot_change_the_link_around_it() {
        let xpost = checked("site_url = 'https://example.org/p/{slug}'").unwrap();
        assert_eq!(
            xpost.link("marées v1.0#?").unwrap(),
            "https://example.org/p/mar%C3%A9es%20v1.0%23%3F"
        );
        assert_eq!(checked("").unwrap().link("tides"), None);
    }

    #[test]
    fn a_bad_address_names_its_key() {
        for (key, value) in [
            ("site_url", "https://example.org/papers"),
            ("site_url", "example.org/{slug}"),
            ("x.url", "https://user:word@example.org"),
            ("omnisocials.url", "ftp://example.org"),
        ] {
            let error = checked(&format!("{key} = '{value}'")).err().unwrap();
            assert!(error.to_string().contains(key), "{error}");
        }
    }
}
