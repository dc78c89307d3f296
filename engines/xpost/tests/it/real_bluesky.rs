//! Bluesky's own server, which `cargo xtask release-check --only bluesky` starts on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use substrate::net::{self, Request, Url};
use substrate::testing::{Received, Response, Server};

use crate::site::{DAY, MINUTE, Site, paper, slug};

/// What the proxy does with the next write.
#[derive(Clone, Copy, Default)]
enum Loss {
    #[default]
    None,
    Request,
    Reply,
}

/// A new account on the server, and a site that reaches it through a proxy.
struct Account {
    site: Site,
    did: String,
    loss: Arc<Mutex<Loss>>,
    _proxy: Server,
}

fn endpoint(path: &str) -> Url {
    let server = std::env::var("SIBLINGS_BLUESKY").expect("the release check names the server");
    let url: Url = format!("{server}{path}").parse().unwrap();
    assert!(net::is_loopback(&url));
    url
}

fn forward(request: &Received) -> Response {
    let url = endpoint(&format!("{}?{}", request.path, request.raw_query));
    let mut onward = Request::new(request.method.parse().unwrap(), url);
    if let Some(token) = request.header("authorization") {
        onward = onward.header("authorization", token);
    }
    if !request.body.is_empty() {
        onward = onward.json(&request.json());
    }
    let reply = onward.send().unwrap();
    Response::bytes(reply.status, "application/json", reply.text())
}

impl Account {
    fn new(name: &str) -> Self {
        let call =
            |name: &str| Request::post(endpoint(&format!("/xrpc/com.atproto.server.{name}")));
        let reply = |request: Request| request.send().unwrap().parse::<Value>().unwrap();
        let handle = format!("{name}{}.test", std::process::id());
        let person =
            json!({ "handle": handle, "email": format!("{name}@{handle}"), "password": "made-up" });
        let made = reply(call("createAccount").json(&person));
        let token = made["accessJwt"].as_str().unwrap_or_else(|| panic!("{made}"));
        let app = reply(call("createAppPassword").bearer(token).json(&json!({ "name": "xpost" })));

        let loss = Arc::new(Mutex::new(Loss::None));
        let next = Arc::clone(&loss);
        let proxy = Server::start(move |request| {
            let is_write = request.path.ends_with("applyWrites");
            match is_write.then(|| std::mem::take(&mut *next.lock().unwrap())) {
                None | Some(Loss::None) => forward(request),
                Some(Loss::Request) => Response::hang_up(),
                Some(Loss::Reply) => {
                    drop(forward(request));
                    Response::hang_up()
                }
            }
        });
        let url = proxy.url();
        let settings =
            format!("publisher = 'bluesky'\nbluesky = {{ url = '{url}', handle = '{handle}' }}");
        let site = Site::new(0, &settings);
        site.secrets(format!("BLUESKY_APP_PASSWORD={}", app["password"].as_str().unwrap()));
        site.xpost("adopt --all");
        Self { site, did: made["did"].as_str().unwrap().into(), loss, _proxy: proxy }
    }

    /// Queues paper `n`, and goes to its slot. Its text has characters of 2, 3 and 4 bytes.
    fn queue(&self, n: usize) -> Vec<String> {
        self.site.advance(DAY);
        self.site.repo.commit_paper(&slug(n), paper(n).replace("Tides at", "Marées 潮 🌊 at"));
        self.site.settle();
        self.site.set_now(self.site.queue()[0]["slot_utc"].as_str().unwrap());
        self.site.parts(&slug(n))
    }

    /// The threads as the server has them, oldest first, with every reply link and facet checked.
    fn threads(&self) -> Vec<Vec<String>> {
        let (mut records, mut cursor) = (Vec::<Value>::new(), String::new());
        loop {
            let list = Request::get(endpoint("/xrpc/com.atproto.repo.listRecords"));
            let list = list.query("repo", &self.did).query("collection", "app.bsky.feed.post");
            let list = list.query("reverse", "true").query("cursor", &cursor);
            let page: Value = list.send().unwrap().parse().unwrap();
            records.extend(page["records"].as_array().unwrap().clone());
            let Some(next) = page["cursor"].as_str() else { break };
            cursor = next.into();
        }
        let name = |record: &Value| json!({ "uri": record["uri"], "cid": record["cid"] });
        let thread = |records: &[Value]| {
            for pair in records.windows(2) {
                let expected = json!({ "root": name(&records[0]), "parent": name(&pair[0]) });
                assert_eq!(pair[1]["value"]["reply"], expected);
            }
            let last = &records[records.len() - 1]["value"];
            let (text, facet) = (last["text"].as_str().unwrap(), &last["facets"][0]);
            let [start, end] =
                ["byteStart", "byteEnd"].map(|key| facet["index"][key].as_u64().unwrap() as usize);
            assert_eq!(Some(&text[start..end]), text.lines().last());
            assert_eq!(facet["features"][0]["uri"], text[start..end]);
            assert_eq!(last["embed"]["external"]["uri"], text[start..end]);
            records.iter().map(|record| record["value"]["text"].as_str().unwrap().into()).collect()
        };
        records.chunk_by(|_, next| next["value"]["reply"].is_object()).map(thread).collect()
    }
}

#[test]
#[ignore = "release-check"]
fn threads_are_read_back_whole_and_once_whatever_is_lost() {
    let account = Account::new("losses");
    let (site, mut expected) = (&account.site, Vec::new());
    for (n, loss) in (1..).zip([Loss::None, Loss::Reply, Loss::Request]) {
        expected.push(account.queue(n));
        *account.loss.lock().unwrap() = loss;
        site.tick().exits(if n == 1 { 0 } else { 75 });
        site.advance(5 * MINUTE);
        site.settle();
        assert_eq!(account.threads(), expected);
    }
    site.xpost("doctor --live");
    for file in ["queue", "history", "fingerprints", "service"] {
        std::fs::remove_file(site.state(format!("{file}.json"))).unwrap();
    }
    let found = site.xpost("adopt --all --json").json();
    assert_eq!(found["already_there"], json!(["gauge-1", "gauge-2", "gauge-3"]));
    site.secrets("BLUESKY_APP_PASSWORD=not-the-password");
    site.attempt("doctor").exits(1).says("put an app password in");
}

#[test]
#[ignore = "release-check"]
fn a_kill_at_any_write_doubles_no_thread() {
    let account = Account::new("kills");
    let (site, mut expected) = (&account.site, Vec::new());
    for point in 1.. {
        expected.push(account.queue(point));
        let killed = site.run_failing(&["tick"], "kill", point);
        site.advance(5 * MINUTE);
        site.settle();
        assert_eq!(account.threads(), expected, "a kill at write {point}");
        if killed.is_none() {
            println!("{point} threads, with a kill at each write in turn");
            return assert!(point > 10 && !site.events("found").is_empty());
        }
    }
}
