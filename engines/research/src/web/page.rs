//! Fetches one page. Every step of a redirect is checked for its address and against robots.txt.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use substrate::document::{Document, Format, Library};
use substrate::net::{self, Response};
use substrate::{Error, Result, View, text};
use url::{Position, Url};

use super::Sources;
use super::pace::{self, Pace};
use super::robots::Robots;
use crate::source::{Origin, Source};

const GAP: Duration = Duration::from_secs(1);
/// A site that asks for longer pauses than this is left alone.
const LONGEST_DELAY: Duration = Duration::from_secs(30);

type Locate = dyn Fn(&Url) -> Result<Option<Vec<SocketAddr>>>;

pub struct Fetcher<'a> {
    settings: &'a Sources,
    /// Where an address leads, unless that is private.
    locate: Box<Locate>,
    paces: HashMap<url::Origin, Pace>,
    /// A site whose rules could not be read has the cause instead, and nothing of it is fetched.
    robots: HashMap<url::Origin, Result<Robots>>,
}

impl<'a> Fetcher<'a> {
    pub fn new(settings: &'a Sources) -> Self {
        let locate = Box::new(net::public_addresses);
        Self { settings, locate, paces: HashMap::new(), robots: HashMap::new() }
    }

    /// The source bears the address that it really came from, whatever it says of itself.
    pub fn source(&mut self, cx: &View, url: &Url, origin: Origin) -> Result<Source> {
        let (url, response) = self.follow(url, true)?;
        if !response.is_success() {
            return Err(Error::bad_item(format!("HTTP {}", response.status)));
        }
        let kind = response.header("content-type").unwrap_or("text/html").to_lowercase();
        let format = match kind.split(';').next().unwrap_or_default().trim() {
            _ if response.body.starts_with(b"%PDF") => Format::Pdf,
            "text/html" | "application/xhtml+xml" => Format::Html,
            "text/markdown" => Format::Markdown,
            "text/plain" if url.path().ends_with(".md") => Format::Markdown,
            "text/plain" => Format::Text,
            other => return Err(Error::bad_item(format!("it is {other}, not a page or a PDF"))),
        };
        let name = url.path().rsplit('/').find(|part| !part.is_empty()).or(url.host_str());
        let name = name.unwrap_or_default();
        let document = if format == Format::Pdf {
            cx.documents().pdf(name.as_ref(), &response.body)
        } else {
            let decoded = text::decode_as(&response.body, Some(&kind)).map_err(Error::bad_item)?;
            Document::parse(name.as_ref(), &decoded.text, format)
        };
        let document = document.map_err(Error::bad_item)?;
        let source = Source::of(name.to_owned(), document, &Library::default(), cx.now());
        Ok(Source { origin, url: Some(url.into()), ..source })
    }

    fn follow(&mut self, url: &Url, is_page: bool) -> Result<(Url, Response)> {
        net::follow(url, |url| {
            let pinned = self.addresses(url)?;
            let delay = if is_page { self.permit(url)? } else { Duration::ZERO };
            let request = pace::get(url.clone(), &self.settings.user_agent()).pin(&pinned);
            let pace = self.paces.entry(url.origin()).or_insert_with(|| Pace::new(url, GAP));
            pace.gap = pace.gap.max(delay);
            match pace.send(&request)? {
                reply if pace::is_busy(reply.status) => {
                    Err(Error::outage(format!("HTTP {}", reply.status)))
                }
                reply => Ok(reply),
            }
        })
    }

    fn addresses(&self, url: &Url) -> Result<Vec<SocketAddr>> {
        if self.settings.allow_private {
            return Ok(Vec::new());
        }
        (self.locate)(url)?.ok_or_else(|| {
            let host = url.host_str().unwrap_or_default();
            Error::bad_item(format!(
                "{host} is a private address, and `sources.allow_private` is not set"
            ))
        })
    }

    /// The pause that the site asks for, if it allows this page at all.
    fn permit(&mut self, url: &Url) -> Result<Duration> {
        let robots = match self.robots.remove(&url.origin()) {
            Some(known) => known,
            None => self.read_robots(url),
        };
        match self.robots.entry(url.origin()).or_insert(robots) {
            Err(cause) => {
                Err(Error::outage(format!("its robots.txt cannot be read: {}", cause.message())))
            }
            Ok(robots) if !robots.allows(&url[Position::BeforePath..Position::AfterQuery]) => {
                Err(Error::bad_item("robots.txt forbids it"))
            }
            Ok(robots) if robots.delay() > LONGEST_DELAY => {
                Err(Error::bad_item("robots.txt asks for too long a delay"))
            }
            Ok(robots) => Ok(robots.delay()),
        }
    }

    fn read_robots(&mut self, page: &Url) -> Result<Robots> {
        let url = page.join("/robots.txt").map_err(Error::bad_item)?;
        let (_, response) = self.follow(&url, false)?;
        Robots::parse(&if response.is_success() { response.text() } else { String::new() })
    }
}

#[cfg(test)]
mod tests {
    use substrate::testing::{Received, Response, Server};

    use super::*;

    /// Both servers are on loopback. One is taken for public, and the other meets the real check.
    #[test]
    fn a_public_site_cannot_redirect_to_a_private_one() {
        let private = Server::start(|_: &Received| Response::text(200, "secret"));
        for redirected in ["/page", "/robots.txt"] {
            let target = private.url();
            let public =
                Server::start(move |request: &Received| match request.path == redirected {
                    true => Response::text(302, "").header("location", &target),
                    false => Response::text(404, ""),
                });
            let (settings, address) = (Sources::default(), public.address());
            let locate = move |url: &Url| match url.port() == Some(address.port()) {
                true => Ok(Some(vec![address])),
                false => net::public_addresses(url),
            };
            let mut fetcher = Fetcher { locate: Box::new(locate), ..Fetcher::new(&settings) };
            let page = Url::parse(&format!("{}/page", public.url())).unwrap();
            let error = fetcher.follow(&page, true).err().unwrap();
            assert!(error.message().contains("is a private address"), "{error}");
            assert_eq!(public.requests().last().unwrap().path, redirected);
        }
        assert!(private.requests().is_empty());
    }
}
