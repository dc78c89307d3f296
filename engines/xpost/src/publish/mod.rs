//! The publishers' wire formats. Nothing here retries or stores anything.

pub mod omnisocials;
pub mod outbox;
mod trace;
pub mod x;

use std::time::Duration;

use serde::de::DeserializeOwned;
use substrate::net::{self, FailureKind, Request, Response, Url};
use substrate::{Error, Result, Secret, Stamp, View};

use crate::Xpost;
use crate::config::Publisher;
use crate::queue::{Account, Queue};
use omnisocials::OmniSocials;
pub use trace::{Marks, Trace};
use x::X;

/// A live publisher, and the account that its keys lead to.
pub enum Service {
    OmniSocials(OmniSocials),
    X(X),
}

impl Service {
    /// Asks the configured service which account this is. `None` for the outbox.
    pub fn connect(xpost: &Xpost, cx: &View) -> Result<Option<Self>, Fault> {
        Ok(match xpost.publisher {
            Publisher::Outbox => None,
            Publisher::Omnisocials => {
                let url = reachable(cx, &xpost.omnisocials_url)?;
                Some(Self::OmniSocials(OmniSocials::connect(
                    cx,
                    url,
                    xpost.omnisocials_account.as_deref(),
                )?))
            }
            Publisher::X => Some(Self::X(X::connect(cx, reachable(cx, &xpost.x_url)?)?)),
        })
    }

    pub fn account(&self) -> &Account {
        match self {
            Self::OmniSocials(service) => &service.account,
            Self::X(service) => &service.account,
        }
    }

    /// Refuses an account other than the adopted one.
    pub fn check_account(&self, queue: &Queue) -> Result<()> {
        let Account { id, username } = self.account();
        match queue.adopted.as_ref().map(|adoption| &adoption.account).filter(|adopted| adopted.id != *id) {
            Some(old) => Err(Error::attention(format!(
                "the account has changed from @{} (id {}) to @{username} (id {id}), so nothing is sent",
                old.username, old.id
            ))
            .hint("restore the old keys and settings, or run `xpost adopt` to take on this account")),
            None => Ok(()),
        }
    }

    /// Refuses an account on which nothing could be published.
    pub fn check_connection(&self) -> Result<()> {
        match self {
            Self::OmniSocials(service) if service.disconnected => Err(Error::attention(format!(
                "OmniSocials has lost its connection to @{}",
                service.account.username
            ))
            .hint("reconnect the account there; the queue is kept")),
            _ => Ok(()),
        }
    }

    /// Every post of the account, oldest first. X leaves out those up to the id `after`.
    pub fn list(&self, after: Option<&str>) -> Result<Vec<Remote>, Fault> {
        match self {
            Self::OmniSocials(service) => service.list(),
            Self::X(service) => service.list(after),
        }
    }
}

/// A post at a service.
#[derive(Clone, Debug)]
pub struct Remote {
    pub id: String,
    pub state: State,
    /// When it appears, or appeared.
    pub at: Option<Stamp>,
    pub parts: Vec<String>,
    /// The targets of its shortened links.
    pub links: Vec<String>,
    /// Whether it is only text for this one account, so that xpost could create it again.
    pub plain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Draft,
    Scheduled,
    /// Going out now, or in a state that we do not know.
    Posting,
    Published,
    Failed(String),
    PartlyFailed(String),
}

impl Remote {
    pub fn trace(&self) -> Trace {
        Trace::of(&self.parts.join("\n"), &self.links)
    }

    /// Whether the public has seen it or will.
    pub fn counts(&self) -> bool {
        !matches!(self.state, State::Draft | State::Failed(_))
    }
}

/// The posts that count, each joined with the parts that continue its last sentence.
pub fn traces(listing: &[Remote]) -> Vec<(&Remote, Trace)> {
    let mut traces: Vec<(&Remote, Trace)> = Vec::new();
    for remote in listing.iter().filter(|remote| remote.counts()) {
        let continues = remote.parts.first().is_some_and(|part| part.starts_with("… "));
        match traces.last_mut().filter(|_| continues) {
            Some((_, trace)) => trace.extend(&remote.trace()),
            None => traces.push((remote, remote.trace())),
        }
    }
    traces
}

/// Why a step that uses the service did not finish. What matters is whether the service acted.
#[derive(Debug)]
pub enum Fault {
    /// It did not act, and would not for any post: an outage, a rate limit, a bad key, no credit.
    Stopped { error: Error, wait: Option<Duration> },
    /// It may have acted.
    Uncertain(String),
    /// It did not act, because of this request.
    Refused(String),
    /// X has this text already.
    Duplicate,
    /// The fault is on this machine.
    Local(Error),
}

impl Fault {
    pub fn stopped(error: Error) -> Self {
        Self::Stopped { error, wait: None }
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
                Self::attention("X refused a request as duplicate content").hint(check)
            }
        }
    }
}

/// A rehearsal's clock must never decide what appears on a real account.
fn reachable(cx: &View, url: &Url) -> Result<Url> {
    if !net::is_loopback(url) {
        cx.refuse_rehearsal(&format!("reach {url}"))?;
    }
    Ok(url.clone())
}

fn key(cx: &View, name: &str) -> Result<Secret, Fault> {
    cx.require_secret(name).map_err(Fault::stopped)
}

/// Sends once, and sorts out the failures that mean the same at every service.
fn send(service: &str, request: &Request) -> Result<Response, Fault> {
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

/// A 429, with the wait that the service asks for.
fn rate_limited(service: &str, response: &Response, reset_header: &str, now: Stamp) -> Fault {
    let reset = response.header(reset_header).and_then(|unix| unix.trim().parse().ok());
    let wait =
        response.retry_after().or_else(|| reset.map(|unix| Stamp::from_unix(unix).since(now)));
    Fault::Stopped {
        error: Error::outage(format!("{service} answered 429: too many requests")),
        wait,
    }
}

/// A success that cannot be read leaves the outcome open.
fn read<T: DeserializeOwned>(service: &str, response: &Response) -> Result<T, Fault> {
    response.json().map_err(|cause| {
        Fault::Uncertain(format!(
            "{service} sent a reply that cannot be read ({cause}): {}",
            response.excerpt()
        ))
    })
}
