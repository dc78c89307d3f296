//! Synchronous HTTP with a timeout, a size limit and honest failures.
//!
//! No client exists until the first request is sent. Redirects are never followed and nothing
//! is retried: only the caller knows whether a second request is safe.

mod links;

use std::io::Read;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, ClientBuilder};
use reqwest::header::HeaderMap;
use serde::de::DeserializeOwned;
use url::Host;

pub use links::{follow, public_addresses};
pub use reqwest::Method;
pub use url::Url;

use crate::{Error, Result, Stamp, redact};

/// The largest reply that is read, unless a request sets its own limit.
pub const REPLY_LIMIT: usize = 8 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// One HTTP request. It has no `Debug`, because its headers may hold a key.
#[derive(Clone)]
#[must_use]
pub struct Request {
    method: Method,
    url: Url,
    headers: Vec<(String, String)>,
    body: Option<Vec<u8>>,
    timeout: Duration,
    limit: usize,
    pinned: Vec<SocketAddr>,
}

impl Request {
    /// A request with a timeout of 30 seconds.
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: Vec::new(),
            body: None,
            timeout: Duration::from_secs(30),
            limit: REPLY_LIMIT,
            pinned: Vec::new(),
        }
    }

    /// A GET.
    pub fn get(url: Url) -> Self {
        Self::new(Method::GET, url)
    }

    /// A POST.
    pub fn post(url: Url) -> Self {
        Self::new(Method::POST, url)
    }

    /// Adds to the query, escaped.
    pub fn query(mut self, name: &str, value: impl AsRef<str>) -> Self {
        self.url.query_pairs_mut().append_pair(name, value.as_ref());
        self
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    /// Adds the key as `Authorization: Bearer`.
    pub fn bearer(self, key: impl AsRef<str>) -> Self {
        self.header("authorization", format!("Bearer {}", key.as_ref()))
    }

    /// Sends this as the body.
    pub fn json(self, value: &serde_json::Value) -> Self {
        self.body("application/json", value.to_string())
    }

    /// Sends these bytes as the body.
    pub fn body(mut self, content_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.body = Some(bytes.into());
        self.header("content-type", content_type)
    }

    /// Bounds the whole exchange, from connecting to the last byte of the reply.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.min(Duration::from_secs(86_400));
        self
    }

    /// Replaces [`REPLY_LIMIT`].
    pub fn limit(mut self, bytes: usize) -> Self {
        self.limit = bytes;
        self
    }

    /// Connects to these addresses without resolving the host again, so that an address which
    /// the caller has checked is the one that is used.
    pub fn pin(mut self, addresses: &[SocketAddr]) -> Self {
        self.pinned = addresses.to_vec();
        self
    }

    /// Sends the request once. A reply with any status is a success.
    pub fn send(&self) -> Result<Response, Failure> {
        let never_sent = |cause| self.failure(FailureKind::NeverSent, "", cause);
        if self.url.password().is_some() {
            return Err(never_sent("a URL with a password is refused".into()));
        }
        let client = self.client().map_err(|cause| never_sent(cause.into()))?;
        let mut builder = client.request(self.method.clone(), self.url.clone());
        for (name, value) in &self.headers {
            builder = builder.header(name, value);
        }
        if let Some(body) = &self.body {
            builder = builder.body(body.clone());
        }
        let started = Instant::now();
        let broken = |cause| {
            if started.elapsed() < self.timeout {
                return self.failure(FailureKind::Lost, "the connection broke: ", cause);
            }
            let cause = format!("timed out after {} s", self.timeout.as_secs_f32());
            self.failure(FailureKind::TimedOut, "", cause.into())
        };
        let reply = builder.timeout(self.timeout).send().map_err(|error| {
            let unsent = error.is_connect() || error.is_builder();
            let cause = error.without_url().into();
            if unsent { never_sent(cause) } else { broken(cause) }
        })?;

        let too_large = || {
            let mebibytes = self.limit as f64 / f64::from(1 << 20);
            let cause = format!("the reply is larger than the limit of {mebibytes:.0} MiB");
            self.failure(FailureKind::TooLarge, "", cause.into())
        };
        let limit = self.limit as u64;
        if self.method != Method::HEAD && reply.content_length().is_some_and(|n| n > limit) {
            return Err(too_large());
        }
        let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
        let mut body = Vec::new();
        let read = reply.take(limit.saturating_add(1)).read_to_end(&mut body);
        read.map_err(|error| broken(error.into()))?;
        if body.len() > self.limit {
            return Err(too_large());
        }
        Ok(Response { status, body, headers, url: self.url.clone() })
    }

    fn client(&self) -> Result<Client, Arc<reqwest::Error>> {
        static SHARED: [OnceLock<Result<Client, Arc<reqwest::Error>>>; 3] =
            [const { OnceLock::new() }; 3];
        let (slot, builder): (_, fn(ClientBuilder) -> ClientBuilder) =
            match (is_loopback(&self.url), self.url.scheme()) {
                // Reading the system's certificates is most of the cost of a client.
                (true, "http") => (0, |builder| direct(builder).tls_certs_only([])),
                (true, _) => (1, direct),
                (false, _) => (2, |builder| builder.pool_idle_timeout(Duration::from_secs(15))),
            };
        let build = || {
            // It fails only if an earlier client has installed the same.
            #[expect(
                deprecated,
                reason = "ring has no post-quantum key exchange, but builds in seconds"
            )]
            let _ = rustls::crypto::ring::default_provider().install_default();
            let mut builder = builder(Client::builder())
                .user_agent(concat!("siblings/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT);
            if let Some(domain) = self.url.domain().filter(|_| !self.pinned.is_empty()) {
                builder = builder.resolve_to_addrs(domain, &self.pinned);
            }
            builder.build().map_err(Arc::new)
        };
        if self.pinned.is_empty() { SHARED[slot].get_or_init(build).clone() } else { build() }
    }

    fn failure(&self, kind: FailureKind, lead: &str, cause: Box<AnyError>) -> Failure {
        let opening = match kind {
            FailureKind::NeverSent => "cannot reach",
            _ => "no usable reply from",
        };
        let message = format!("{opening} {}: {lead}{}", shown(&self.url), root_cause(&*cause));
        Failure { kind, message, source: cause.into() }
    }
}

/// A server on this machine is never behind a proxy, and connecting to it again costs nothing.
fn direct(builder: ClientBuilder) -> ClientBuilder {
    builder.no_proxy().pool_max_idle_per_host(0)
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// A complete reply, whatever its status.
#[derive(Debug, Clone)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Already decompressed.
    pub body: Vec<u8>,
    headers: HeaderMap,
    url: Url,
}

impl Response {
    /// Whether the status is a 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// A header's first value.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body of an API's reply, which is UTF-8. Give a page or a feed to `text::decode_as`.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.body)
    }

    /// The start of the body on one line, for a message.
    pub fn excerpt(&self) -> String {
        excerpt(&self.text())
    }

    /// The wait that the server asks for, in milliseconds, seconds or as a date.
    pub fn retry_after(&self) -> Option<Duration> {
        let number = |name| self.header(name)?.trim().parse::<f64>().ok();
        match number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")) {
            Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            None => {
                let time = chrono::DateTime::parse_from_rfc2822(self.header("retry-after")?.trim());
                Some(Stamp::from_unix(time.ok()?.timestamp()).since(Stamp::system()))
            }
        }
    }

    /// Where a redirect points. The caller decides whether to go there.
    pub fn redirect(&self) -> Option<Url> {
        let location = self.headers.get("location")?;
        let target = self.url.join(&String::from_utf8_lossy(location.as_bytes())).ok()?;
        matches!(self.status, 301..=303 | 307 | 308).then_some(target)
    }
}

/// A request that got no complete reply.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// How far it got.
    pub kind: FailureKind,
    message: String,
    source: Arc<AnyError>,
}

type AnyError = dyn std::error::Error + Send + Sync;

/// How far a request got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// No connection was made, so the server cannot have acted. After any other, it may have.
    NeverSent,
    /// The whole exchange took too long.
    TimedOut,
    /// The connection broke before the reply was complete.
    Lost,
    /// The reply passed the request's limit.
    TooLarge,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let hint = "check the address and the network; the work is kept";
        Error::outage(&failure).hint(hint).caused_by(failure)
    }
}

/// Reads an `http` or `https` URL. One with a password is refused and not repeated.
pub fn parse_url(text: &str) -> Result<Url> {
    let refuse = |cause: &str| {
        let shown = text.rsplit_once('@').map_or(text.to_owned(), |(_, rest)| format!("…@{rest}"));
        Error::attention(format!("cannot use the URL `{shown}`: {cause}"))
    };
    let form = "write it as https://host/path or http://host:port/path";
    let url = Url::parse(text.trim()).map_err(|error| refuse(&error.to_string()).hint(form))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(refuse("it does not start with http:// or https://").hint(form));
    }
    if url.password().is_some() {
        let hint = "take the password out; keys belong in the environment or in secrets.env";
        return Err(refuse("it contains a password").hint(hint));
    }
    Ok(url)
}

/// Whether the URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.') == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// The URL for a message: without the query, where some services take their key.
pub fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// Appends `/`-separated segments to the path of `base`, escaping each.
pub fn join(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path.split('/').filter(|segment| !segment.is_empty()));
    }
    url
}

/// How long to wait before retry number `retry` (from 0): what the server asked for, else a
/// doubling pause, with jitter. `None` means that the wait is too long to spend inside a tick.
pub fn backoff(retry: u32, retry_after: Option<Duration>) -> Option<Duration> {
    let wait = retry_after.unwrap_or(Duration::from_millis(500 << retry.min(6)));
    (wait <= LONGEST_WAIT).then(|| wait.mul_f64(1.0 + fastrand::f64() / 4.0))
}

/// The start of `text` on one line. Keys are removed first, so that none is left cut in half.
pub(crate) fn excerpt(text: &str) -> String {
    let text = redact(text);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let mut chars = line.chars();
    let start: String = chars.by_ref().take(300).collect();
    if chars.next().is_some() { start + "…" } else { start }
}
