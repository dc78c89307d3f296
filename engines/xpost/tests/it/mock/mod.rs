//! Stateful stand-ins for the live services: paged lists that lag, no idempotency, and faults.

mod bluesky;
mod mastodon;
mod omnisocials;
mod x;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::Value;
use substrate::Stamp;
use substrate::testing::{Received, Response, Run, Server};

use crate::site::Site;

pub const SECRETS: &str = "OMNISOCIALS_API_KEY=omsk_live_good\nX_API_KEY=consumer-key\n\
    X_API_SECRET=consumer-secret\nX_ACCESS_TOKEN=access-token\nX_ACCESS_TOKEN_SECRET=token-secret\n\
    BLUESKY_APP_PASSWORD=good-app-password\nMASTODON_ACCESS_TOKEN=good-mastodon-token\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bluesky,
    Mastodon,
    OmniSocials,
    /// A person pastes the posts into X.
    Outbox,
    X,
}

/// What goes wrong with one request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The service acts, and the connection closes with no reply.
    LostReply,
    /// The service acts, and answers 502.
    ActsThenFails,
    /// The service does not act, and answers with this status.
    Status(u16),
}

/// A post as it stands from some moment on.
#[derive(Clone, Debug)]
pub struct Post {
    pub id: String,
    pub status: &'static str,
    pub at: Stamp,
    pub parts: Vec<String>,
    pub reply_to: Option<String>,
}

type Faults = Box<dyn FnMut(&Received) -> Option<Fault> + Send>;

/// Everything that the service knows.
pub struct World {
    pub now: Stamp,
    pub account: String,
    /// The network of the account at OmniSocials.
    pub channel: &'static str,
    /// How long a change takes to show in lists.
    pub lag: Duration,
    pub faults: Faults,
    /// Everything that the public has seen, even if it was deleted later.
    pub public: Vec<Post>,
    /// By the key that the client chose, the id of each post and what the client sent.
    pub records: BTreeMap<String, (String, Value)>,
    /// Each post's versions, with the time of each.
    versions: Vec<Vec<(Stamp, Post)>>,
}

impl World {
    /// Adds a post and returns its id.
    pub fn add(
        &mut self,
        status: &'static str,
        at: Stamp,
        parts: Vec<String>,
        reply_to: Option<String>,
    ) -> String {
        let post =
            Post { id: (1000 + self.versions.len()).to_string(), status, at, parts, reply_to };
        if status == "published" {
            self.public.push(post.clone());
        }
        self.versions.push(vec![(self.now.min(at), post.clone())]);
        post.id
    }

    pub fn get(&self, id: &str) -> Option<Post> {
        self.posts().into_iter().find(|post| post.id == id)
    }

    pub fn change(&mut self, id: &str, edit: impl FnOnce(&mut Post)) {
        let versions = &mut self.versions[id.parse::<usize>().unwrap() - 1000];
        let mut post = versions.last().unwrap().1.clone();
        edit(&mut post);
        versions.push((self.now, post));
    }

    /// The posts that exist, oldest first.
    pub fn posts(&self) -> Vec<Post> {
        self.as_of(self.now)
    }

    pub fn scheduled(&self) -> Vec<Post> {
        let mut posts = self.posts();
        posts.retain(|post| post.status == "scheduled");
        posts.sort_by_key(|post| post.at);
        posts
    }

    /// Lets time pass, in which the service publishes what is due.
    pub fn pass_to(&mut self, now: Stamp) {
        self.now = now;
        for post in self.scheduled().into_iter().filter(|post| post.at <= now) {
            self.change(&post.id, |post| post.status = "published");
            self.public.push(post);
        }
    }

    /// Applies `fault` to the `nth` request, from 1, that has this method.
    pub fn fail_once(&mut self, method: &'static str, mut nth: i32, fault: Fault) {
        self.faults = Box::new(move |request| {
            nth -= i32::from(is_a(method, request));
            (is_a(method, request) && nth == 0).then_some(fault)
        });
    }

    /// What a list shows, newest first.
    fn listed(&self) -> Vec<Post> {
        self.as_of(self.now.minus(self.lag)).into_iter().rev().collect()
    }

    /// What a list shows of the posts whose ids lie between these.
    fn between(&self, after: Option<String>, before: Option<String>) -> Vec<Post> {
        let number = |id: &str| id.parse::<usize>().unwrap();
        let range =
            after.map_or(0, |id| number(&id) + 1)..before.map_or(usize::MAX, |id| number(&id));
        self.listed().into_iter().filter(|post| range.contains(&number(&post.id))).collect()
    }

    fn as_of(&self, time: Stamp) -> Vec<Post> {
        let then = self
            .versions
            .iter()
            .filter_map(|versions| versions.iter().rfind(|(at, _)| *at <= time));
        then.map(|(_, post)| post.clone()).filter(|post| post.status != "deleted").collect()
    }
}

/// A site whose publisher is a mock.
pub struct Live {
    site: Site,
    pub server: Server,
    kind: Kind,
    world: Arc<Mutex<World>>,
}

impl Deref for Live {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl Live {
    pub fn new(kind: Kind, papers: usize, settings: &str) -> Self {
        let site = Site::new(papers, "");
        let world = Arc::new(Mutex::new(World {
            now: site.now(),
            account: "77".into(),
            channel: "x",
            lag: Duration::ZERO,
            faults: Box::new(|_| None),
            public: Vec::new(),
            records: BTreeMap::new(),
            versions: Vec::new(),
        }));
        let shared = Arc::clone(&world);
        let server =
            Server::start(move |request| serve(kind, &mut shared.lock().unwrap(), request));
        let live = Self { site, server, kind, world };
        live.connect(settings);
        live
    }

    /// As [`Self::new`], adopted and with every paper queued.
    pub fn running(kind: Kind, papers: usize) -> Self {
        let live = Self::new(kind, papers, "");
        live.xpost("adopt --all");
        live.settle();
        live
    }

    /// Writes the settings and keys. All addresses are the mock's, whichever publisher is chosen.
    pub fn connect(&self, settings: &str) {
        let (url, publisher) = (self.server.url(), format!("{:?}", self.kind).to_lowercase());
        self.configure(&format!(
            "publisher = '{publisher}'\nomnisocials.url = '{url}/v1'\nx.url = '{url}'\n\
             bluesky.url = '{url}'\nbluesky.handle = '@harbour'\nmastodon.url = '{url}'\n{settings}"
        ));
        self.secrets(SECRETS);
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// Moves both clocks.
    pub fn go_to(&self, time: Stamp) {
        self.set_now(time);
        self.world().pass_to(time);
    }

    pub fn tick_at(&self, time: Stamp) -> Run {
        self.go_to(time);
        self.tick()
    }

    pub fn tick_after(&self, span: Duration) -> Run {
        self.tick_at(self.now().plus(span))
    }

    pub fn count(&self, method: &str) -> usize {
        self.server.requests().iter().filter(|request| is_a(method, request)).count()
    }

    /// What the public saw, as threads in order of appearance.
    pub fn public(&self) -> Vec<(Stamp, Vec<String>)> {
        let mut threads: Vec<(Stamp, Vec<String>, String)> = Vec::new();
        for Post { id, at, parts, reply_to, .. } in self.world().public.clone() {
            let Some(parent) = reply_to else {
                threads.push((at, parts, id));
                continue;
            };
            let thread = threads.iter_mut().find(|(_, _, last)| *last == parent);
            let thread = thread.expect("a reply follows the last part of a thread");
            thread.1.extend(parts);
            thread.2 = id;
        }
        threads.into_iter().map(|(at, parts, _)| (at, parts)).collect()
    }

    /// Deletes the state folder, and writes only the settings and keys again.
    pub fn lose_state(&self, settings: &str) {
        std::fs::remove_dir_all(self.state("")).unwrap();
        self.connect(settings);
    }
}

/// Whether the request has this method. Logging in does not count.
fn is_a(method: &str, request: &Received) -> bool {
    request.method == method && !request.path.ends_with("createSession")
}

fn serve(kind: Kind, world: &mut World, request: &Received) -> Response {
    let (answer, error): (Answer, fn(u16) -> Value) = match kind {
        Kind::OmniSocials => (omnisocials::answer, omnisocials::error),
        Kind::Bluesky => (bluesky::answer, bluesky::error),
        Kind::Mastodon => (mastodon::answer, mastodon::error),
        Kind::Outbox | Kind::X => (x::answer, x::error),
    };
    let fault = (world.faults)(request);
    let reply = match fault {
        Some(Fault::Status(status)) => Err(status),
        _ => answer(world, request),
    };
    match (fault, reply) {
        (Some(Fault::LostReply), _) => Response::hang_up(),
        (Some(Fault::ActsThenFails), _) => Response::text(502, "<html>Bad gateway</html>"),
        (_, Ok(response)) => response,
        (_, Err(429)) if kind == Kind::X => Response::json(429, error(429))
            .header("x-rate-limit-reset", (world.now.unix() + 900).to_string()),
        (_, Err(429)) if kind == Kind::Bluesky => Response::json(429, error(429))
            .header("ratelimit-reset", (world.now.unix() + 900).to_string()),
        (_, Err(429)) if kind == Kind::Mastodon => Response::json(429, error(429))
            .header("x-ratelimit-reset", Stamp::from_unix(world.now.unix() + 900).to_string()),
        (_, Err(429)) => Response::json(429, error(429)).header("retry-after", "900"),
        (_, Err(status)) => Response::json(status, error(status)),
    }
}

/// A reply, or the status of the service's usual error.
type Answer = fn(&mut World, &Received) -> Result<Response, u16>;
