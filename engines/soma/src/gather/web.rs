//! Fetching a page and finding its main text.

use std::net::SocketAddr;

use substrate::{
    Error, Result,
    document::{Page, html::fragment, person::Person},
    net::{self, Request, Response, Url, shown},
    text::{decode_as, terms, word_count},
};

use crate::source::{Source, stamp};

/// In words.
const SHORTEST_ARTICLE: usize = 100;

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
    let body = text_of(&response, url)?;
    let source = if kind.contains("html") {
        let Page { prose, details, published, .. } =
            Page::parse(&body).map_err(|cause| unreadable(&cause.to_string()))?;
        let published = published.as_deref().and_then(stamp);
        let authors: Vec<_> = details.sure_authors().iter().map(Person::full).collect();
        let publisher = details.publisher.or(details.venue);
        Source::new(&details.title.unwrap_or_default(), Some(url), published, &prose.text())
            .by(publisher.as_deref(), Some(&authors.join(", ")))
    } else {
        let title =
            body.lines().find(|line| line.contains(char::is_alphabetic)).unwrap_or_default();
        Source::new(title.trim_start_matches('#'), Some(url), None, &body)
    };
    match () {
        () if source.text.is_empty() => Err(unreadable("it has no text")),
        () if response.header("cf-mitigated").is_some() || is_barrier(&source) => {
            Err(unreadable("it is a check for robots or a login, not the article"))
        }
        () => Ok(source),
    }
}

/// A page that stands in an article's way is short and undated, and is about its visitor.
fn is_barrier(page: &Source) -> bool {
    const ABOUT_VISITORS: &str =
        "javascript cookies browser captcha robot human verify password login wifi subscribe";
    let said = terms(&format!("{} {}", page.title, page.text));
    let signs = terms(ABOUT_VISITORS).into_iter().filter(|sign| said.contains(sign)).count();
    page.published.is_none() && word_count(&page.text) < SHORTEST_ARTICLE && signs >= 2
}

pub fn text_of(response: &Response, url: &Url) -> Result<String> {
    let decoded = decode_as(&response.body, response.header("content-type"));
    decoded.map(|decoded| decoded.text).map_err(|cause| {
        Error::bad_item(format!("cannot read {}: {cause}", shown(url))).caused_by(cause)
    })
}

/// The text of a piece of HTML.
pub fn plain(html: &str) -> String {
    if !html.contains(['<', '&']) {
        return html.trim().to_owned();
    }
    fragment(html).map(|prose| prose.text()).unwrap_or_default()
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
    net::public_addresses(url)?.ok_or_else(|| {
        let link = shown(url);
        Error::bad_item(format!("refused to follow a link to {link}: it is a private address"))
            .hint("if you want that page, give its URL yourself")
    })
}
