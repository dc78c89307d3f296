//! The search providers. Each turns a query into one page of hits; [`Client`] does the paging.

mod arxiv;
mod engines;
mod openalex;
mod wikipedia;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use substrate::net::{self, Request, Response};
use substrate::{Secret, Stamp, View, redact};
use url::Url;

use super::pace::Pace;
use super::{Provider, Sources, TIME_ALLOWED};
use crate::source::{Origin, Source};

const PAGE_SIZE: usize = 10;
const MOST_PAGES: usize = 5;

pub enum Hit {
    /// The provider gave the text itself.
    Whole(Box<Source>),
    /// A page still to be fetched. A search engine's snippet is never evidence.
    Link(Url),
}

/// Where the next page starts, in the provider's own terms; `None` before the first and after the last.
type Cursor = Option<String>;
/// The error is one line for the log.
type Page = Result<(Vec<Hit>, Cursor), String>;

pub struct Client {
    provider: Provider,
    base: Url,
    key: Option<Secret>,
    user_agent: String,
    pace: Pace,
    now: Stamp,
    started: Instant,
    /// What an earlier page or query has given.
    seen: HashSet<String>,
}

impl Provider {
    pub fn key(self, cx: &View) -> substrate::Result<Option<Secret>> {
        match self {
            Self::Brave => cx.require_secret("BRAVE_API_KEY").map(Some),
            Self::Openalex => Ok(cx.secret("OPENALEX_API_KEY")),
            _ => Ok(None),
        }
    }
}

impl Client {
    pub fn new(cx: &View, settings: &Sources, provider: Provider) -> substrate::Result<Self> {
        let base = settings.address(provider)?;
        let milliseconds = match provider {
            Provider::Wikipedia if settings.contact.is_none() => 6_000,
            Provider::Wikipedia | Provider::Openalex => 300,
            Provider::Arxiv => 3_000,
            Provider::Searxng | Provider::Brave => 1_000,
        };
        Ok(Self {
            provider,
            key: provider.key(cx)?,
            user_agent: settings.user_agent(),
            pace: Pace::new(&base, Duration::from_millis(milliseconds)),
            now: cx.now(),
            started: Instant::now(),
            seen: HashSet::new(),
            base,
        })
    }

    /// About `wanted` hits, and the failure that ended the search early, if one did.
    pub fn search(mut self, angles: &[String], wanted: usize) -> (Vec<Hit>, Option<String>) {
        let mut hits = Vec::new();
        for (done, angle) in (1..).zip(angles) {
            let mut cursor = None;
            // Every query is asked, however much the ones before it gave.
            for page in 0..MOST_PAGES {
                if page > 0 && hits.len() >= wanted * done / angles.len() || self.is_late() {
                    break;
                }
                match self.page(angle, cursor) {
                    Ok((found, next)) => {
                        hits.extend(found);
                        cursor = next;
                    }
                    Err(cause) => {
                        return (hits, Some(redact(&format!("{}: {cause}", self.provider))));
                    }
                }
                if cursor.is_none() {
                    break;
                }
            }
        }
        (hits, None)
    }

    fn page(&mut self, query: &str, cursor: Cursor) -> Page {
        let number = cursor.as_deref().and_then(|text| text.parse().ok()).unwrap_or(0);
        match self.provider {
            Provider::Wikipedia => wikipedia::page(self, query, number),
            Provider::Arxiv => arxiv::page(self, query, number),
            Provider::Openalex => openalex::page(self, query, cursor.as_deref()),
            Provider::Searxng => engines::searxng(self, query, number),
            Provider::Brave => engines::brave(self, query, number),
        }
    }

    fn is_late(&self) -> bool {
        self.started.elapsed() > TIME_ALLOWED
    }

    fn request(&self, path: &str) -> Request {
        Request::get(net::join(&self.base, path)).header("user-agent", &self.user_agent)
    }

    fn send(&mut self, request: &Request) -> Result<Response, String> {
        let response = self.pace.send(request).map_err(|error| error.message().to_owned())?;
        let advice = match (self.provider, response.status) {
            (_, 200..300) => return Ok(response),
            (Provider::Searxng, 403) => "add `json` to the instance's `search.formats`".to_owned(),
            (Provider::Brave, 401 | 403 | 422) => "check BRAVE_API_KEY".to_owned(),
            (provider, 300..=399) => format!("it has moved; correct `sources.{provider}_url`"),
            _ => response.excerpt(),
        };
        Err(format!("HTTP {} ({advice})", response.status))
    }

    fn json<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, String> {
        self.send(request)?.json()
    }

    /// A document that the provider gave whole, unless it is empty or was given before.
    fn document(&mut self, title: &str, url: &str, markdown: String) -> Option<Source> {
        let url = net::parse_url(url).ok()?;
        let is_new = !markdown.trim().is_empty() && self.seen.insert(url.to_string());
        let source = Source::new(Origin::Search, title, markdown, self.now);
        is_new.then(|| Source { url: Some(url.into()), ..source })
    }
}

impl From<Source> for Hit {
    fn from(source: Source) -> Self {
        Self::Whole(Box::new(source))
    }
}

/// The Markdown of a work of which only the abstract is known.
fn abstract_only(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    match words.as_slice() {
        [] => String::new(),
        _ => format!("## Abstract\n\n{}\n", crate::prose::markdown(&words.join(" "))),
    }
}
