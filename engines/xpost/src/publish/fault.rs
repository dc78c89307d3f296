//! How a request can fail, sorted by the one thing that matters: whether the service acted.

use std::time::Duration;

use serde::de::DeserializeOwned;
use substrate::net::{self, FailureKind, Request, Response, Url};
use substrate::{Error, Result, Secret, Stamp, View};

/// No account has this many pages, so a list that goes on is broken.
pub const MOST_PAGES: usize = 1_000;

/// Why a step that uses the service did not finish.
#[derive(Debug)]
pub enum Fault {
    /// It did not act, and would not for any post: an outage, a rate limit, a bad key, no credit.
    Stopped { error: Error, wait: Option<Duration> },
    /// It may have acted.
    Uncertain(String),
    /// It did not act, because of this request.
    Refused(String),
    /// It has this text already.
    Duplicate,
    /// The fault is on this machine.
    Local(Error),
}

impl Fault {
    pub fn stopped(error: Error) -> Self {
        Self::Stopped { error, wait: None }
    }

    /// A fault of the account, which a person must put right.
    pub(super) fn of_account(cause: &str, fix: &str) -> Self {
        Self::stopped(Error::attention(cause).hint(format!("{fix}; the queue is kept")))
    }

    pub(super) fn endless_list(service: &str) -> Self {
        Self::Uncertain(format!("{service} did not give a complete list of the account's posts"))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Local(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let check = "check the publisher's settings with `xpost doctor`";
        match fault {
            Fault::Stopped { error, .. } | Fault::Local(error) => error,
            Fault::Uncertain(cause) => Self::outage(cause),
            Fault::Refused(cause) => Self::attention(cause).hint(check),
            Fault::Duplicate => {
                Self::attention("the service refused a request as duplicate content").hint(check)
            }
        }
    }
}

/// The address in the setting `key`.
pub fn address(key: &str, text: &str) -> Result<Url> {
    net::parse_url(text).map_err(|error| error.context(format!("`{key}`")).in_setting(key))
}

/// A rehearsal's clock must never decide what appears on a real account.
pub fn reachable(cx: &View, url: &Url) -> Result<Url> {
    if !net::is_loopback(url) {
        cx.refuse_rehearsal(&format!("reach {url}"))?;
    }
    Ok(url.clone())
}

pub fn key(cx: &View, name: &str) -> Result<Secret, Fault> {
    cx.require_secret(name).map_err(Fault::stopped)
}

/// Sends once, and sorts out the failures that mean the same at every service.
pub fn send(service: &str, request: &Request) -> Result<Response, Fault> {
    let response = request.send().map_err(|failure| match failure.kind {
        FailureKind::NeverSent => Fault::stopped(failure.into()),
        _ => Fault::Uncertain(failure.to_string()),
    })?;
    match response.status {
        300..400 | 408 | 500.. => Err(Fault::Uncertain(format!(
            "{service} answered {}: {}",
            response.status,
            response.excerpt()
        ))),
        _ => Ok(response),
    }
}

/// A 429, with the wait that the service asks for in seconds, in Unix time or as a date.
pub fn rate_limited(service: &str, response: &Response, reset_header: &str, now: Stamp) -> Fault {
    let instant = |text: &str| text.parse().map(Stamp::from_unix).ok().or(text.parse().ok());
    let reset = response.header(reset_header).and_then(|text| instant(text.trim()));
    Fault::Stopped {
        error: Error::outage(format!("{service} answered 429: too many requests")),
        wait: response.retry_after().or(reset.map(|reset| reset.since(now))),
    }
}

/// A success that cannot be read leaves the outcome open.
pub fn read<T: DeserializeOwned>(service: &str, response: &Response) -> Result<T, Fault> {
    response.parse().map_err(|cause| {
        let excerpt = response.excerpt();
        Fault::Uncertain(format!("{service} sent a reply that cannot be read ({cause}): {excerpt}"))
    })
}
