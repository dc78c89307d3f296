//! Fetching a page and finding its main text.

use std::net::{IpAddr, SocketAddr};

use dom_smoothie::{Config, Readability, TextMode};
use substrate::{
    Error, Result,
    net::{self, Request, Response, Url},
    text,
};

use super::{Source, stamp};

const MOST_REDIRECTS: usize = 5;
const MOST_ELEMENTS: usize = 50_000;

/// The article at `url`. `named` is the address that the operator gave: see [`get`].
pub fn page(url: &Url, named: &Url) -> Result<Source> {
    let response = get(url, named)?;
    let unreadable = |cause: &str| {
        Error::bad_item(format!("cannot read {}: {cause}", shown(url)))
            .hint("paste its text into a note, and run that")
    };
    let kind = response.header("content-type").unwrap_or("text/html").to_lowercase();
    if !kind.starts_with("text/") && !kind.contains("html") {
        return Err(unreadable(&format!("it is {kind}, not a web page")));
    }
    let body = text::decode(&response.body).map_or_else(|_| response.text(), |body| body.text);
    let source = if kind.contains("html") {
        let config = Config {
            max_elements_to_parse: MOST_ELEMENTS,
            text_mode: TextMode::Formatted,
            ..Config::default()
        };
        let article = Readability::new(body, Some(url.as_str()), Some(config))
            .and_then(|mut page| page.parse());
        let article = article
            .map_err(|cause| unreadable(&format!("no article was found in it ({cause})")))?;
        let published = article.published_time.as_deref().and_then(stamp);
        Source::new(&article.title, Some(url), published, &article.text_content)
    } else {
        let title =
            body.lines().find(|line| line.contains(char::is_alphabetic)).unwrap_or_default();
        Source::new(title.trim_start_matches('#'), Some(url), None, &body)
    };
    if source.text.is_empty() { Err(unreadable("it has no text")) } else { Ok(source) }
}

/// The text of a piece of HTML.
pub fn plain(html: &str) -> String {
    if !html.contains(['<', '&']) {
        return html.to_owned();
    }
    Readability::new(html, None, None)
        .map(|page| page.doc.formatted_text().to_string())
        .unwrap_or_default()
}

/// Follows redirects. Only the host in `named` may be on a private network: a redirect or a
/// feed's link must not put a page from there into a prompt.
pub fn get(url: &Url, named: &Url) -> Result<Response> {
    let mut at = url.clone();
    for _ in 0..=MOST_REDIRECTS {
        at = net::parse_url(at.as_str()).map_err(|error| Error::bad_item(error.message()))?;
        let pinned = if at.host() == named.host() { Vec::new() } else { public_addresses(&at)? };
        let response =
            Request::get(at.clone()).pin(&pinned).send().map_err(|failure| match failure.kind {
                net::FailureKind::TooLarge => Error::bad_item(failure).hint("use a smaller page"),
                _ => Error::outage(failure).hint("check the address and the network"),
            })?;
        let refused = format!("cannot fetch {}: HTTP {}", shown(&at), response.status);
        match (response.redirect(), response.status) {
            (Some(next), _) => at = next,
            (None, 200..=299) => return Ok(response),
            (None, 408 | 429 | 500..) => return Err(Error::outage(refused).hint("try again later")),
            (None, _) => return Err(Error::bad_item(refused).hint("check the address")),
        }
    }
    Err(Error::bad_item(format!("cannot fetch {}: too many redirects", shown(url)))
        .hint("check the address"))
}

fn public_addresses(url: &Url) -> Result<Vec<SocketAddr>> {
    let is_proxied =
        ["https_proxy", "HTTPS_PROXY"].iter().any(|name| std::env::var_os(name).is_some());
    let addresses = match url.socket_addrs(|| None) {
        Ok(addresses) => addresses,
        // Behind a proxy, only the proxy may be able to look names up.
        Err(_) if is_proxied => Vec::new(),
        Err(cause) => return Err(Error::outage(format!("cannot reach {}: {cause}", shown(url)))),
    };
    if addresses.iter().any(|address| is_private(address.ip())) {
        return Err(Error::bad_item(format!(
            "refused to follow a link to {}: it is a private address",
            shown(url)
        ))
        .hint("if you want that page, give its URL yourself"));
    }
    Ok(addresses)
}

fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            v4.is_private()
                || v4.is_link_local()
                || matches!(v4.octets(), [0 | 127 | 224.., ..] | [100, 64..=127, ..])
        }
        // Only 2000::/3 is assigned to the public internet.
        IpAddr::V6(v6) => v6.segments()[0] >> 13 != 1,
    }
}

/// Without the query, where private feeds keep their key.
pub fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
