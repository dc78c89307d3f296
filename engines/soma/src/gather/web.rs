//! Fetching a page and finding its main text.

use std::net::SocketAddr;

use substrate::{
    Error, Result,
    document::Page,
    net::{self, Request, Response, Url, shown},
    text,
};

use crate::source::{Source, stamp};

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
        let Page { prose, details, published, .. } =
            Page::parse(&body).map_err(|cause| unreadable(&cause.to_string()))?;
        let text = prose.text();
        let published = published.as_deref().and_then(stamp);
        Source::new(&details.title.unwrap_or_default(), Some(url), published, &text)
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
    substrate::document::html::fragment(html).map(|prose| prose.text()).unwrap_or_default()
}

/// Follows redirects. Only the host in `named` may be on a private network: a redirect or a
/// feed's link must not put a page from there into a prompt.
pub fn get(url: &Url, named: &Url) -> Result<Response> {
    let (at, response) = net::follow(url, |at| {
        let pinned = if at.host() == named.host() { Vec::new() } else { public_addresses(at)? };
        Request::get(at.clone()).pin(&pinned).send().map_err(|failure| match failure.kind {
            net::FailureKind::TooLarge => Error::bad_item(failure).hint("use a smaller page"),
            _ => Error::outage(failure).hint("check the address and the network"),
        })
    })?;
    let refused = format!("cannot fetch {}: HTTP {}", shown(&at), response.status);
    match response.status {
        200..=299 => Ok(response),
        408 | 429 | 500.. => Err(Error::outage(refused).hint("try again later")),
        _ => Err(Error::bad_item(refused).hint("check the address")),
    }
}

fn public_addresses(url: &Url) -> Result<Vec<SocketAddr>> {
    let is_proxied =
        ["https_proxy", "HTTPS_PROXY"].iter().any(|name| std::env::var_os(name).is_some());
    match net::public_addresses(url) {
        // Behind a proxy, only the proxy may be able to look names up.
        Err(_) if is_proxied => Ok(Vec::new()),
        found => found?.ok_or_else(|| {
            let link = shown(url);
            Error::bad_item(format!("refused to follow a link to {link}: it is a private address"))
                .hint("if you want that page, give its URL yourself")
        }),
    }
}
