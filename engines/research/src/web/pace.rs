//! Sends requests to one host no faster than it allows, and again after a passing fault.

use std::time::{Duration, Instant};

use substrate::net::{self, FailureKind, Request, Response};
use substrate::{Error, Result};
use url::Url;

const RETRIES: u32 = 2;

pub struct Pace {
    pub gap: Duration,
    /// As arXiv does.
    pub throttles_with_406: bool,
    last: Option<Instant>,
}

impl Pace {
    /// A server on this machine is the operator's own, and is not kept waiting.
    pub fn new(url: &Url, gap: Duration) -> Self {
        let gap = if net::is_loopback(url) { Duration::ZERO } else { gap };
        Self { gap, throttles_with_406: false, last: None }
    }

    /// The last reply, which may still say that the server [`is_busy`].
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
            if !(is_busy(response.status) || self.throttles_with_406 && response.status == 406) {
                return Ok(response);
            }
            let asked = response.retry_after().or_else(|| reset(&response));
            match net::backoff(retry, asked).filter(|_| retry < RETRIES) {
                Some(wait) => std::thread::sleep(wait),
                None => return Ok(response),
            }
            retry += 1;
        }
    }
}

/// SearXNG's limiter, and many a site, take a client that names no language for a robot to refuse.
pub fn get(url: Url, user_agent: &str) -> Request {
    Request::get(url).header("user-agent", user_agent).header("accept-language", "en, *;q=0.5")
}

/// Whether a status may pass.
pub fn is_busy(status: u16) -> bool {
    matches!(status, 408 | 429 | 500..)
}

/// Brave lists each of its limits, what remains of it, and the seconds until it is renewed. A limit
/// of 0 is none.
fn reset(response: &Response) -> Option<Duration> {
    let figure = |name, at| response.header(name)?.split(',').nth(at)?.trim().parse::<u64>().ok();
    let windows = 0..response.header("x-ratelimit-reset")?.split(',').count();
    let is_spent = |&at: &usize| {
        figure("x-ratelimit-remaining", at) == Some(0) && figure("x-ratelimit-limit", at) != Some(0)
    };
    let waits = windows.filter(is_spent).filter_map(|at| figure("x-ratelimit-reset", at));
    waits.max().map(Duration::from_secs)
}
