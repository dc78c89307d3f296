//! The search providers. Each turns a query into one page of hits; [`Client`] does the paging.

mod arxiv;
mod engines;
mod openalex;
mod wikipedia;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use substrate::net::{self, Request, Response};
use substrate::text::content_words;
use substrate::{Error, ErrorKind, Result, Secret, Stamp, View, redact};
use url::Url;

use super::pace::{Pace, is_busy};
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
/// The error is an outage if it may pass, and a bad item if it is the query's own.
type Page = Result<(Vec<Hit>, Cursor)>;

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
    pub fn key(self, cx: &View) -> Result<Option<Secret>> {
        match self {
            Self::Brave => cx.require_secret("BRAVE_API_KEY").map(Some),
            Self::Openalex => Ok(cx.secret("OPENALEX_API_KEY")),
            _ => Ok(None),
        }
    }
}

impl Client {
    pub fn new(cx: &View, settings: &Sources, provider: Provider) -> Result<Self> {
        let base = settings.address(provider)?;
        let milliseconds = match provider {
            Provider::Wikipedia if settings.contact.is_none() => 6_000,
            Provider::Wikipedia | Provider::Openalex => 300,
            Provider::Arxiv => 3_000,
            Provider::Searxng | Provider::Brave => 1_000,
        };
        let mut pace = Pace::new(&base, Duration::from_millis(milliseconds));
        pace.throttles_with_406 = provider == Provider::Arxiv;
        Ok(Self {
            provider,
            key: provider.key(cx)?,
            user_agent: settings.user_agent(),
            pace,
            now: cx.now(),
            started: Instant::now(),
            seen: HashSet::new(),
            base,
        })
    }

    /// About `wanted` hits for the queries, each alone and with each of `angles`; and the failure that
    /// ended the search early, if one did.
    pub fn search(
        mut self,
        queries: &[String],
        angles: &[String],
        wanted: usize,
    ) -> (Vec<Hit>, Option<Error>) {
        let mut hits = Vec::new();
        let failure = self.search_into(&mut hits, queries, angles, wanted).err().map(|error| {
            Error::new(error.kind(), redact(&format!("{}: {}", self.provider, error.message())))
        });
        (hits, failure)
    }

    /// One search, for `doctor --live`. Returns how many results it gave.
    pub fn probe(mut self) -> Result<usize> {
        self.page("ocean tides", None).map(|(hits, _)| hits.len())
    }

    fn search_into(
        &mut self,
        hits: &mut Vec<Hit>,
        queries: &[String],
        angles: &[String],
        wanted: usize,
    ) -> Result<()> {
        let (all, mut done) = (queries.len() * (angles.len() + 1), 0);
        let mut share = || {
            done += 1;
            wanted * done / all
        };
        for query in queries {
            let (mut query, until) = (without_operators(query), share());
            self.page_through(hits, &query, until)?;
            // The indexes want every word, so a long query may find nothing.
            while hits.is_empty()
                && let Some(fewer) = shortened(&query)
            {
                query = fewer;
                self.page_through(hits, &query, until)?;
            }
            for angle in angles {
                self.page_through(hits, &format!("{query} {angle}"), share())?;
            }
        }
        Ok(())
    }

    fn page_through(&mut self, hits: &mut Vec<Hit>, query: &str, until: usize) -> Result<()> {
        let mut cursor = None;
        // Every query is asked, however much the ones before it gave.
        for page in 0..MOST_PAGES {
            if page > 0 && hits.len() >= until || self.is_late() {
                break;
            }
            let (found, next) = self.page(query, cursor)?;
            hits.extend(found);
            cursor = next;
            if cursor.is_none() {
                break;
            }
        }
        Ok(())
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
        super::pace::get(net::join(&self.base, path), &self.user_agent)
    }

    fn send(&mut self, request: &Request) -> Result<Response> {
        let response = self.pace.send(request)?;
        let advice = match (self.provider, response.status) {
            (_, 200..300) => return Ok(response),
            (Provider::Searxng, 403) => "add `json` to the instance's `search.formats`".to_owned(),
            (Provider::Searxng, 429) => {
                "turn off the instance's `server.limiter`, or add this machine to its `pass_ip`"
                    .to_owned()
            }
            (Provider::Openalex, 429) if self.key.is_none() => {
                "without OPENALEX_API_KEY it allows about 100 searches a day".to_owned()
            }
            (Provider::Brave, 401 | 403 | 422) => "check BRAVE_API_KEY".to_owned(),
            (provider, 300..=399) => format!("it has moved; correct `sources.{provider}_url`"),
            _ => response.excerpt(),
        };
        let kind = match response.status {
            status if is_busy(status) || status == 406 => ErrorKind::Outage,
            // A wrong key or address would strike every topic alike.
            300..=399 | 401..=405 => ErrorKind::Attention,
            422 if self.provider == Provider::Brave => ErrorKind::Attention,
            _ => ErrorKind::BadItem,
        };
        let advice = if advice.is_empty() { advice } else { format!(" ({advice})") };
        Err(Error::new(kind, format!("HTTP {}{advice}", response.status)))
    }

    fn json<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        let reply = self.send(request)?.parse();
        reply.map_err(|cause| Error::outage(format!("its reply cannot be read: {cause}")))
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

/// Only the words. A question mark is a wildcard to Wikipedia, and OpenAlex refuses it.
fn without_operators(title: &str) -> String {
    let is_operator = |c: char| c.is_whitespace() || "?*\"“”|!~:,;()[]{}\\^？".contains(c);
    let words = title.split(is_operator).map(|word| word.trim_start_matches(['-', '+']));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// The longer half of a query's content words, which are the rarer; and never fewer than two.
fn shortened(query: &str) -> Option<String> {
    let mut words = Vec::from_iter(content_words(query).into_iter().enumerate());
    if words.len() <= 2 {
        return None;
    }
    words.sort_by_key(|(_, word)| std::cmp::Reverse(word.len()));
    words.truncate(words.len().div_ceil(2));
    words.sort();
    Some(Vec::from_iter(words.into_iter().map(|(_, word)| word)).join(" "))
}
