//! The engine's own settings, as written and as checked.

use serde::Deserialize;
use substrate::{Error, Result, net, papers, text::escape_segment};

use crate::Xpost;
use crate::check::blocklist::Tier;
use crate::post::Format;
use crate::publish::{Publisher, bluesky, mastodon, omnisocials, outbox, x};
use crate::slots::Slots;

/// The keys of `config.toml`.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    publisher: String,
    format: Format,
    site_url: Option<String>,
    slots: Vec<String>,
    timezone: String,
    horizon_days: u16,
    posts_per_paper: usize,
    require_approval: bool,
    judge_controls: bool,
    blocklist: Tier,
    bluesky: bluesky::Settings,
    mastodon: mastodon::Settings,
    omnisocials: omnisocials::Settings,
    x: x::Settings,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            publisher: "outbox".into(),
            format: Format::Thread,
            site_url: None,
            slots: vec!["14:00".into(), "22:00".into()],
            timezone: "UTC".into(),
            horizon_days: 14,
            posts_per_paper: 1,
            require_approval: false,
            judge_controls: true,
            blocklist: Tier::Medium,
            bluesky: Default::default(),
            mastodon: Default::default(),
            omnisocials: Default::default(),
            x: Default::default(),
        }
    }
}

impl Config {
    pub(crate) fn check(self) -> Result<Xpost> {
        let publishers: [Box<dyn Publisher>; 5] = [
            Box::new(outbox::Outbox),
            Box::new(bluesky::Bluesky::new(self.bluesky)?),
            Box::new(mastodon::Mastodon::new(self.mastodon)?),
            Box::new(omnisocials::OmniSocials::new(self.omnisocials)?),
            Box::new(x::X::new(self.x)?),
        ];
        let names = publishers.each_ref().map(|publisher| publisher.name()).join(", ");
        let named = |publisher: &dyn Publisher| {
            publisher.name().eq_ignore_ascii_case(self.publisher.trim())
        };
        let publisher = publishers.into_iter().find(|one| named(&**one)).ok_or_else(|| {
            refused("publisher", format!("`{}`", self.publisher), format!("use one of {names}"))
        })?;
        let network = publisher.network();
        if self.format == Format::Long && network.long.is_none() {
            let found = format!("\"long\", but {} has no long posts", network.name);
            return Err(refused("format", found, "use \"thread\""));
        }
        if !(1..=100).contains(&self.posts_per_paper) {
            return Err(refused("posts_per_paper", self.posts_per_paper, "use 1 to 100"));
        }
        let site_url = self.site_url.as_deref().map(str::trim).filter(|url| !url.is_empty());
        Ok(Xpost {
            known: Default::default(),
            publisher,
            network,
            format: if network.has_threads { self.format } else { Format::Long },
            site_url: site_url.map(site_template).transpose()?,
            slots: Slots::new(&self.slots, &self.timezone, self.horizon_days)?,
            posts_per_paper: self.posts_per_paper,
            require_approval: self.require_approval,
            judge_controls: self.judge_controls,
            blocklist: self.blocklist,
        })
    }
}

fn site_template(template: &str) -> Result<String> {
    net::parse_url(template).map_err(|error| error.context("`site_url`").in_setting("site_url"))?;
    let names_the_paper = template.contains("{slug}") || template.contains("{page}");
    if !names_the_paper || template.contains(char::is_whitespace) {
        return Err(refused(
            "site_url",
            format!("`{template}`, which is not one address for each paper"),
            "write it with {slug} and no spaces, as in https://example.org/research/{slug}",
        ));
    }
    Ok(template.into())
}

fn refused(key: &str, found: impl std::fmt::Display, fix: impl std::fmt::Display) -> Error {
    Error::attention(format!("`{key}` is {found}")).hint(fix).in_setting(key)
}

impl Xpost {
    /// A paper's public address, if `site_url` is set.
    pub(crate) fn link(&self, paper: &papers::Entry) -> Option<String> {
        self.link_to(&paper.slug, &paper.page)
    }

    /// As [`Self::link`], from a paper's file name and the name of its page.
    pub(crate) fn link_to(&self, slug: &str, page: &str) -> Option<String> {
        let page: Vec<String> = page.trim_matches('/').split('/').map(escape_segment).collect();
        let link = self.site_url.as_ref()?.replace("{slug}", &escape_segment(slug));
        Some(link.replace("{page}", &page.join("/")))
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
        let xpost = checked("site_url = 'https://example.org/{page}/{slug}'").unwrap();
        assert_eq!(
            xpost.link_to("marées v1.0#?", "/2026/a b").unwrap(),
            "https://example.org/2026/a%20b/mar%C3%A9es%20v1.0%23%3F"
        );
        assert_eq!(checked("").unwrap().link_to("tides", "tides"), None);
    }

    #[test]
    fn a_bad_value_names_its_key() {
        for (key, value) in [
            ("site_url", "'https://example.org/papers'"),
            ("site_url", "'example.org/{slug}'"),
            ("x.url", "'https://user:word@example.org'"),
            ("omnisocials.url", "'ftp://example.org'"),
            ("publisher", "'pigeon'"),
            ("posts_per_paper", "0"),
            ("format", "'long'\npublisher = 'bluesky'"),
        ] {
            let error = checked(&format!("{key} = {value}")).err().unwrap();
            assert!(error.to_string().contains(key), "{error}");
        }
    }
}
