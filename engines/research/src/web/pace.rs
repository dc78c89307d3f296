//! Sends requests to one host no faster than it allows, and again after a passing fault.

use std::time::{Duration, Instant};

use substrate::net::{self, FailureKind, Request, Response};
use substrate::{Error, Result};
use url::Url;

const RETRIES: u32 = 2;

pub struct Pace {
    pub gap: Duration,
    last: Option<Instant>,
}

impl Pace {
    /// A server on this machine is the operator's own, and is not kept waiting.
    pub fn new(url: &Url, gap: Duration) -> Self {
        Self { gap: if net::is_loopback(url) { Duration::ZERO } else { gap }, last: None }
    }

    /// A 429 or 5xx that outlasts the retries is an outage; any other status is returned.
    pub fn send(&mut self, request: &Request) -> Result<Response> {
        let mut retry = 0;
        loop {
            let waited = self.last.map_or(self.gap, |last| last.elapsed());
            std::thread::sleep(self.gap.saturating_sub(waited));
            let sent = request.send();
            self.last = Some(Instant::now());
            let response = sent.map_err(|failure| match failure.kind {
                FailureKind::TooLarge => Error::bad_item(failure),
                _ => Error::outage(failure),
            })?;
            if response.status != 429 && response.status < 500 {
                return Ok(response);
            }
            let asked = response.retry_after().or_else(|| reset(&response));
            match net::backoff(retry, asked).filter(|_| retry < RETRIES) {
                Some(wait) => std::thread::sleep(wait),
                None => return Err(Error::outage(format!("HTTP {}", response.status))),
            }
            retry += 1;
        }
    }
}

/// Brave lists each of its limits: what remains of it, and the seconds until it is renewed.
fn reset(response: &Response) -> Option<Duration> {
    let figures = |name| Some(response.header(name)?.split(',').map(str::trim));
    let limits = figures("x-ratelimit-remaining")?.zip(figures("x-ratelimit-reset")?);
    let spent = limits.filter(|(remaining, _)| *remaining == "0");
    spent.filter_map(|(_, seconds)| seconds.parse().ok()).max().map(Duration::from_secs)
}
