//! A loopback HTTP server that answers from a closure and remembers what it was sent.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use serde_json::Value;

/// Serves each connection on a thread of its own, until it is dropped.
pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
    /// Keeps the port of a refusing server from being given to another test.
    _held: Option<(TcpStream, TcpListener)>,
}

#[derive(Default)]
struct Shared {
    requests: Mutex<Vec<Received>>,
    open: AtomicUsize,
    most_open: AtomicUsize,
    stopped: AtomicBool,
}

impl Server {
    /// Listens on a free port.
    pub fn start(handler: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let (listener, address) = listen();
        let (shared, handler) = (Arc::<Shared>::default(), Arc::new(handler));
        let server = Self { address, shared: shared.clone(), _held: None };
        thread::spawn(move || {
            let connections = listener.incoming().flatten();
            for stream in connections.take_while(|_| !shared.stopped.load(SeqCst)) {
                let (shared, handler) = (shared.clone(), handler.clone());
                thread::spawn(move || serve(stream, &shared, &*handler));
            }
        });
        server
    }

    /// An address that refuses every connection: the client's end of a connection of our own,
    /// which occupies a port without listening on it.
    pub fn refusing() -> Self {
        let (listener, address) = listen();
        let stream = TcpStream::connect(address).unwrap();
        let address = stream.local_addr().unwrap();
        Self { address, shared: Arc::default(), _held: Some((stream, listener)) }
    }

    /// `http://127.0.0.1:PORT`, with no final slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Every complete request so far, in order of arrival.
    pub fn requests(&self) -> Vec<Received> {
        self.shared.requests.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The largest number of requests that were waiting for their replies at one time.
    pub fn most_at_once(&self) -> usize {
        self.shared.most_open.load(SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        // Wakes the accepting thread, so that it sees the flag.
        drop(TcpStream::connect(self.address));
    }
}

/// A request as the server saw it.
#[derive(Debug, Clone)]
pub struct Received {
    /// In capitals.
    pub method: String,
    /// The path, without the query.
    pub path: String,
    /// Still escaped.
    pub raw_query: String,
    /// In the order sent.
    pub headers: Vec<(String, String)>,
    /// As sent.
    pub body: Vec<u8>,
}

impl Received {
    /// A header's first value, by a name in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// A parameter of the query, unescaped.
    pub fn query(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.raw_query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// The body as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON, or null.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

/// What the server does with a request.
#[derive(Debug, Clone)]
#[must_use]
pub struct Response {
    ending: Ending,
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Ending {
    Reply,
    Hang,
    HangUp,
    Stall,
    Unsized,
}

impl Response {
    /// A reply of any type.
    pub fn bytes(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = vec![("content-type".to_owned(), content_type.to_owned())];
        Self { ending: Ending::Reply, status, headers, body: body.into(), delay: Duration::ZERO }
    }

    /// A JSON reply.
    pub fn json(status: u16, body: Value) -> Self {
        Self::bytes(status, "application/json", body.to_string())
    }

    /// A plain-text reply.
    pub fn text(status: u16, body: impl Into<String>) -> Self {
        Self::bytes(status, "text/plain; charset=utf-8", body.into())
    }

    /// Says nothing until the client gives up.
    pub fn hang() -> Self {
        Self { ending: Ending::Hang, ..Self::text(200, "") }
    }

    /// Closes the connection without a reply.
    pub fn hang_up() -> Self {
        Self { ending: Ending::HangUp, ..Self::text(200, "") }
    }

    /// Sends half of the body, then nothing until the client gives up.
    pub fn stall(self) -> Self {
        Self { ending: Ending::Stall, ..self }
    }

    /// Leaves out `Content-Length`, so that the client learns the size only by reading.
    pub fn without_length(self) -> Self {
        Self { ending: Ending::Unsized, ..self }
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    /// Waits this long before replying.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

fn serve(
    mut stream: TcpStream,
    shared: &Shared,
    handler: &dyn Fn(&Received) -> Response,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let request = read_request(&stream)?;
    record(&request)?;
    shared.requests.lock().unwrap_or_else(PoisonError::into_inner).push(request.clone());
    shared.most_open.fetch_max(shared.open.fetch_add(1, SeqCst) + 1, SeqCst);
    let response = handler(&request);
    thread::sleep(response.delay);
    shared.open.fetch_sub(1, SeqCst);

    let Response { ending, status, headers, body, .. } = response;
    if !matches!(ending, Ending::Hang | Ending::HangUp) {
        let mut head = format!("HTTP/1.1 {status} Mock\r\nconnection: close\r\n");
        if ending != Ending::Unsized {
            head += &format!("content-length: {}\r\n", body.len());
        }
        head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        let sent = if ending == Ending::Stall { body.len() / 2 } else { body.len() };
        stream.write_all(&[head.as_bytes(), b"\r\n", &body[..sent]].concat())?;
    }
    if matches!(ending, Ending::Hang | Ending::Stall) {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}

/// Saves the request in the folder `SIBLINGS_RECORD`, for a check against the makers' own code.
fn record(request: &Received) -> io::Result<()> {
    let Some(folder) = std::env::var_os("SIBLINGS_RECORD") else { return Ok(()) };
    let Received { method, path, raw_query, .. } = request;
    let host = request.header("host").unwrap_or_default();
    let record = serde_json::json!({
        "method": method, "url": format!("http://{host}{path}"), "query": raw_query,
        "authorization": request.header("authorization"), "body": request.json(),
    });
    let record = record.to_string();
    std::fs::write(std::path::Path::new(&folder).join(crate::files::digest(&record)), record)
}

fn read_request(stream: &TcpStream) -> io::Result<Received> {
    let mut reader = BufReader::new(stream);
    let mut lines = Vec::new();
    loop {
        let mut line = String::new();
        if reader.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        match line.trim_end() {
            "" => break,
            line => lines.push(line.to_owned()),
        }
    }
    let mut words = lines.first().into_iter().flat_map(|line| line.split(' '));
    let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let headers = lines.iter().skip(1).filter_map(|line| line.split_once(':'));
    let mut request = Received {
        method: method.to_owned(),
        path: path.to_owned(),
        raw_query: query.to_owned(),
        headers: headers.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect(),
        body: Vec::new(),
    };
    let length = request.header("content-length").and_then(|length| length.parse().ok());
    request.body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut request.body)?;
    Ok(request)
}
