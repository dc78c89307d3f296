//! Searching the web for other accounts of a story.

use serde::Deserialize;
use substrate::{
    Error, Result, Secret, View,
    net::{self, Request, Url},
};

use super::web;
use crate::{
    config::{Config, Search},
    source::{Source, stamp},
    text::clip,
};

const BRAVE: &str = "https://api.search.brave.com";

pub struct Searcher {
    kind: Search,
    url: Url,
    key: Option<Secret>,
}

/// SearXNG lists its results at the top, and Brave under `web`.
#[derive(Deserialize)]
struct Listing {
    #[serde(default)]
    results: Vec<Hit>,
    web: Option<Box<Listing>>,
    #[serde(default)]
    unresponsive_engines: Vec<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Hit {
    url: Option<String>,
    title: Option<String>,
    #[serde(alias = "description")]
    content: Option<String>,
    #[serde(rename = "publishedDate", alias = "page_age")]
    published: Option<String>,
}

impl Searcher {
    /// `None` if no search is set.
    pub fn of(cx: &View, config: &Config) -> Result<Option<Self>> {
        let set = config.search_url.as_ref().map(|address| address.0.clone());
        let (url, key) = match (config.search, set) {
            (Search::None, _) => return Ok(None),
            (Search::Searxng, Some(url)) => (url, None),
            (Search::Searxng, None) => {
                return Err(Error::attention(
                    "`search` is \"searxng\", and `search_url` is not set",
                )
                .hint("run `soma init --set search_url=URL`"));
            }
            (Search::Brave, url) => (
                url.map_or_else(|| net::parse_url(BRAVE), Ok)?,
                Some(cx.require_secret("BRAVE_API_KEY")?),
            ),
        };
        Ok(Some(Self { kind: config.search, url, key }))
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Each result's link, title and snippet, best first.
    pub fn search(&self, story: &str) -> Result<Vec<Source>> {
        // Brave takes 50 words and 400 characters. Signs such as ! and : are commands to SearXNG.
        let words = story.split(|c: char| c.is_whitespace() || "!:\"".contains(c));
        let words: Vec<_> =
            words.filter(|word| word.contains(char::is_alphanumeric)).take(40).collect();
        let request = match &self.key {
            Some(key) => Request::get(net::join(&self.url, "res/v1/web/search"))
                .header("x-subscription-token", key.expose()),
            None => Request::get(net::join(&self.url, "search")).query("format", "json"),
        };
        let request = request.query("q", clip(&words.join(" "), 380));
        let request =
            request.header("accept", "application/json").header("accept-language", "en, *;q=0.5");
        let response = request.send().map_err(|failure| Error::from(failure).context(self.kind))?;
        let failed = |cause: &str| Error::outage(format!("{} {cause}", self.kind));
        if !response.is_success() {
            return Err(failed(&format!("answered HTTP {}", response.status)).hint(match (self.kind, response.status) {
                (Search::Searxng, 403) => "add `json` to `search.formats` in its settings.yml",
                (Search::Searxng, 429) => "its limiter allows four such requests an hour; turn it off for this machine",
                (Search::Brave, 401 | 403 | 422) => "check BRAVE_API_KEY",
                _ => "check `search_url`, or try again later",
            }));
        }
        let listing: Listing = response.parse().map_err(|cause| {
            failed("did not answer with results").caused_by(cause).hint("check `search_url`")
        })?;
        if listing.results.is_empty() && !listing.unresponsive_engines.is_empty() {
            return Err(failed("says that its engines did not answer").hint("try again later"));
        }
        let hits =
            listing.results.into_iter().chain(listing.web.into_iter().flat_map(|web| web.results));
        let source = |hit: Hit| {
            let [title, text] =
                [hit.title, hit.content].map(|html| web::plain(&html.unwrap_or_default()));
            let (url, published) =
                (net::parse_url(&hit.url?).ok()?, hit.published.as_deref().and_then(stamp));
            Some(Source::new(&title, Some(&url), published, &text))
        };
        Ok(hits.filter_map(source).collect())
    }
}
