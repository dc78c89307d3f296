//! Downloads from a hub on loopback that is laid out like the real one.

use std::path::PathBuf;

use sha1::{Digest, Sha1};
use substrate::testing::{Received, Response, Server};
use substrate::{ErrorKind, files};

use super::*;
use crate::neural::card::tests::roberta;
use crate::neural::folder::WEIGHTS;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
/// The store sends no more than this at once, so the weights take four ranges.
const PIECE: usize = 256;

fn content(file: &str) -> Vec<u8> {
    match file {
        CONFIG => roberta().to_string().into_bytes(),
        WEIGHTS => (0..4 * PIECE).map(|at| (at % 251) as u8).collect(),
        _ => b"{}".to_vec(),
    }
}

fn file_of(request: &Received) -> &str {
    request.path.rsplit('/').next().unwrap()
}

fn is_weights_from_store(request: &Received) -> bool {
    request.method == "GET" && request.path == format!("/store/{WEIGHTS}")
}

/// Redirects to a store, whose own ETag is no checksum of the file.
fn serve(request: &Received, body: Vec<u8>) -> Response {
    let file = file_of(request);
    if !request.path.starts_with("/store/") {
        let blob = Sha1::new_with_prefix(format!("blob {}\0", body.len())).chain_update(&body);
        let sum =
            if file == WEIGHTS { files::digest(&body) } else { format!("{:x}", blob.finalize()) };
        return Response::text(302, "")
            .header("location", format!("/store/{file}"))
            .header("x-repo-commit", COMMIT)
            .header("x-linked-etag", format!("\"{sum}\""));
    }
    let Some(range) = request.header("range") else {
        return Response::bytes(200, "text/plain", body).header("etag", "f".repeat(64));
    };
    let from: usize = range["bytes=".len()..].split('-').next().unwrap().parse().unwrap();
    Response::bytes(206, "text/plain", &body[from..body.len().min(from + PIECE)])
}

fn healthy(request: &Received) -> Response {
    serve(request, content(file_of(request)))
}

struct Store {
    home: tempfile::TempDir,
    name: Name,
}

impl Store {
    fn new() -> Self {
        Self {
            home: tempfile::tempdir().unwrap(),
            name: "acme/tiny".to_owned().try_into().unwrap(),
        }
    }

    fn hub(&self, server: &Server) -> Hub<'_> {
        Hub {
            task: Task::Entailment,
            url: server.url().parse().unwrap(),
            name: &self.name,
            folder: self.home.path(),
        }
    }

    fn fetch(&self, server: &Server) -> Result<(Folder, bool)> {
        self.hub(server).fetch(&|| Ok(()))
    }

    fn weights(&self) -> PathBuf {
        self.home.path().join(WEIGHTS)
    }

    /// The next fetch from a healthy hub must leave the right bytes. Returns the ranges it asked for.
    fn recovers(&self) -> Vec<String> {
        let server = Server::start(healthy);
        assert!(self.fetch(&server).unwrap().1);
        assert_eq!(fs::read(self.weights()).unwrap(), content(WEIGHTS));
        let requests = server.requests().into_iter().filter(is_weights_from_store);
        requests.map(|request| request.header("range").unwrap().to_owned()).collect()
    }
}

#[test]
fn a_model_is_downloaded_at_one_commit_and_then_needs_no_network() {
    let (store, server) = (Store::new(), Server::start(healthy));
    assert!(!store.hub(&server).is_fetched());
    let (folder, downloaded) = store.fetch(&server).unwrap();
    assert_eq!((&*folder.name, downloaded), ("acme/tiny@0123456789ab", true));
    let at_main = server.requests().into_iter().filter(|one| one.path.contains("/main/"));
    assert_eq!(
        Vec::from_iter(at_main.map(|one| one.path)),
        ["/acme/tiny/resolve/main/config.json"]
    );
    assert!(store.hub(&server).is_fetched());
    assert!(!store.fetch(&Server::refusing()).unwrap().1);
}

#[test]
fn a_download_resumes_after_the_deadline_or_a_broken_connection() {
    let (store, server) = (Store::new(), Server::start(healthy));
    let part = store.weights().with_extension("safetensors.part");
    let deadline = || match fs::metadata(&part) {
        Ok(_) => Err(Error::new(ErrorKind::Deadline, "time is up")),
        Err(_) => Ok(()),
    };
    assert_eq!(store.hub(&server).fetch(&deadline).unwrap_err().kind(), ErrorKind::Deadline);
    let breaking = Server::start(|request| match request.header("range") {
        Some(range) if range.starts_with("bytes=512-") => Response::hang_up(),
        _ => healthy(request),
    });
    assert_eq!(store.fetch(&breaking).unwrap_err().kind(), ErrorKind::Outage);
    assert!(!store.weights().exists() && !store.hub(&server).is_fetched());
    assert_eq!(store.recovers(), ["bytes=512-1023", "bytes=768-1023"]);
}

#[test]
fn each_fault_has_its_cause_and_kind_and_leaves_no_weights() {
    use ErrorKind::{Attention, Outage};
    let busy = || Response::text(503, "").header("retry-after", "0");
    let faults = [
        (Response::bytes(206, "text/plain", [7; PIECE]), Attention, "wrong checksum"),
        (Response::bytes(206, "text/plain", []), Attention, "wrong checksum"),
        (Response::text(200, "<html>Sign in to this network</html>"), Attention, "wrong checksum"),
        (Response::text(404, ""), Attention, "no such public file (HTTP 404)"),
        (Response::text(302, "").header("location", WEIGHTS), Attention, "too often"),
        (Response::text(302, "").header("location", "ftp://127.0.0.1/"), Attention, "insecure"),
        (busy(), Outage, "HTTP 503"),
    ];
    for (reply, kind, cause) in faults {
        let server = Server::start(move |request| match is_weights_from_store(request) {
            true => reply.clone(),
            false => healthy(request),
        });
        let store = Store::new();
        let error = store.fetch(&server).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(cause), "{error}");
        assert!(!store.weights().exists());
        store.recovers();
    }
    assert_eq!(Store::new().fetch(&Server::refusing()).unwrap_err().kind(), Outage);
    let bare = Server::start(|_| Response::text(200, "{}"));
    assert!(
        Store::new().fetch(&bare).unwrap_err().message().contains("no commit, size or checksum")
    );
}

#[test]
fn a_copy_that_was_damaged_later_is_replaced() {
    let store = Store::new();
    store.recovers();
    fs::write(store.weights(), [0; 4 * PIECE]).unwrap();
    assert_eq!(store.fetch(&Server::refusing()).unwrap_err().kind(), ErrorKind::Outage);
    assert_eq!(store.recovers().len(), 4);
}

#[test]
fn a_mirror_without_ranges_replaces_what_had_arrived() {
    let store = Store::new();
    fs::write(store.weights().with_extension("safetensors.part"), b"half").unwrap();
    let server = Server::start(|request| healthy(&Received { headers: vec![], ..request.clone() }));
    store.fetch(&server).unwrap();
    assert_eq!(fs::read(store.weights()).unwrap(), content(WEIGHTS));
}

#[test]
fn a_mirror_that_keeps_only_the_newest_version_serves_it_if_it_is_the_same() {
    let store = Store::new();
    store.recovers();
    fs::remove_file(store.weights()).unwrap();
    let server = Server::start(|request| match request.path.contains(COMMIT) {
        true => Response::text(404, ""),
        false => healthy(request),
    });
    assert!(store.fetch(&server).unwrap().1);
    assert_eq!(fs::read(store.weights()).unwrap(), content(WEIGHTS));
}

#[test]
fn an_unsupported_model_is_refused_before_its_weights_are_downloaded() {
    let server = Server::start(|request| match file_of(request) {
        CONFIG => serve(request, br#"{"architectures": ["BartModel"]}"#.to_vec()),
        _ => healthy(request),
    });
    let error = Store::new().fetch(&server).unwrap_err();
    assert_eq!(
        error.message(),
        "the nli judge cannot use acme/tiny: its architecture is BartModel"
    );
    assert!(!server.requests().iter().any(is_weights_from_store));
}

#[test]
fn no_hub_can_put_other_files_in_the_place_of_the_default_model() {
    let store = Store {
        name: Task::Entailment.default_model().to_owned().try_into().unwrap(),
        ..Store::new()
    };
    let server = Server::start(|request| serve(request, vec![b' '; 1_090]));
    assert!(store.fetch(&server).unwrap_err().message().contains("wrong checksum"));
}
