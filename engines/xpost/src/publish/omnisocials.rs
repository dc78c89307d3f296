//! The OmniSocials API, which holds scheduled posts and publishes them itself.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use substrate::net::{self, Method, Request, Response, Url};
use substrate::{Error, Result, Secret, Stamp, View};

use super::fault::{MOST_PAGES, address, key, rate_limited, reachable, read, send};
use super::{
    Account, Calendar, Created, Fault, Outgoing, Publisher, Remote, Search, Service, State, Timing,
    Trace,
};
use crate::network::Network;

const KEY: &str = "OMNISOCIALS_API_KEY";
const NAME: &str = "OmniSocials";

/// The `omnisocials` table of the settings.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    url: Option<String>,
    account: Option<String>,
    channel: Channel,
}

/// The service's channels that take a post with no picture or video.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Channel {
    #[default]
    X,
    Bluesky,
    Mastodon,
    Threads,
    Linkedin,
    LinkedinPage,
    Facebook,
}

impl Channel {
    fn key(self) -> &'static str {
        self.into()
    }

    fn is(self, platform: &str) -> bool {
        platform == self.key() || (self == Self::X && platform == "twitter")
    }
}

pub struct OmniSocials {
    url: Url,
    account: Option<String>,
    channel: Channel,
}

impl OmniSocials {
    pub fn new(Settings { url, account, channel }: Settings) -> Result<Self> {
        let url = url.as_deref().unwrap_or("https://api.omnisocials.com/v1");
        let account = account.filter(|account| !account.is_empty());
        Ok(Self { url: address("omnisocials.url", url)?, account, channel })
    }
}

impl Publisher for OmniSocials {
    fn name(&self) -> &'static str {
        "omnisocials"
    }

    fn network(&self) -> Network {
        match self.channel {
            Channel::X => Network::X,
            Channel::Bluesky => Network::BLUESKY,
            Channel::Mastodon => Network::MASTODON,
            Channel::Threads => Network::THREADS,
            Channel::Linkedin | Channel::LinkedinPage => Network::LINKEDIN,
            Channel::Facebook => Network::FACEBOOK,
        }
    }

    fn timing(&self) -> Timing {
        Timing::Ahead
    }

    fn price(&self) -> Option<&'static str> {
        (self.channel == Channel::X).then_some(
            "OmniSocials reserves 20 prepaid credits for each X post with a link when it is \
             scheduled, so 560 for a calendar of 28.",
        )
    }

    /// Finds the channel's account that the settings name by id or user name, or its only one.
    fn connect(&self, cx: &View) -> Result<Option<Box<dyn Service>>, Fault> {
        let api = Api { base: reachable(cx, &self.url)?, key: key(cx, KEY)?, now: cx.now() };
        let Data::<Vec<WireAccount>> { data: mut accounts } =
            read(NAME, &api.call(api.request(Method::GET, "accounts"))?)?;
        accounts.retain(|account| self.channel.is(&account.platform));
        let named = |account: &&WireAccount| self.account.iter().all(|wanted| account.is(wanted));
        let [account] = accounts.iter().filter(named).collect::<Vec<_>>()[..] else {
            let network = self.network().name;
            let shown = |account: &WireAccount| format!("@{} (id {})", account.name(), account.id);
            let found = accounts.iter().map(shown).collect::<Vec<_>>().join(", ");
            return Err(Fault::stopped(match accounts.is_empty() {
                true => Error::attention(format!("the {NAME} workspace has no {network} account"))
                    .hint("connect one there, or change `omnisocials.channel`"),
                false => Error::attention(format!(
                    "`omnisocials.account` does not pick one of the {network} accounts: {found}"
                ))
                .hint("set it to that account's id or user name"),
            }));
        };
        Ok(Some(Box::new(Session {
            api,
            channel: self.channel,
            account: Account { id: account.id.clone(), username: account.name().into() },
            disconnected: account.status.as_deref() == Some("needs_reconnect"),
        })))
    }
}

struct Session {
    api: Api,
    channel: Channel,
    account: Account,
    /// Whether the service has lost its own connection to the network.
    disconnected: bool,
}

impl Service for Session {
    fn account(&self) -> &Account {
        &self.account
    }

    fn check_connection(&self) -> Result<()> {
        let lost = format!("{NAME} has lost its connection to @{}", self.account.username);
        match self.disconnected {
            true => Err(Error::attention(lost).hint("reconnect it there; the queue is kept")),
            false => Ok(()),
        }
    }

    /// A complete listing, oldest first. One that shifted between pages is a fault, not a gap.
    fn list(&self, _: Option<&str>) -> Result<Vec<Remote>, Fault> {
        let mut posts: Vec<WirePost> = Vec::new();
        let mut totals = BTreeSet::new();
        for _ in 0..MOST_PAGES {
            let request = self.api.request(Method::GET, "posts");
            let request = request.query("limit", "100").query("offset", posts.len().to_string());
            let page: Page = read(NAME, &self.api.call(request)?)?;
            let stalled = page.data.is_empty();
            posts.extend(page.data);
            totals.extend(page.pagination.total);
            let distinct = posts.iter().map(|post| &post.id).collect::<BTreeSet<_>>().len();
            if distinct < posts.len() || totals.len() > 1 || (stalled && page.pagination.has_more) {
                break;
            }
            if !page.pagination.has_more {
                let ours = posts.into_iter().rev().filter(|post| self.is_target(post));
                return Ok(ours.map(|post| post.into_remote(self.channel)).collect());
            }
        }
        Err(Fault::Uncertain(
            "the list of posts at OmniSocials changed while it was being read".into(),
        ))
    }

    fn try_reading(&self) -> Result<(), Fault> {
        let request = self.api.request(Method::GET, "posts").query("limit", "1");
        read::<Page>(NAME, &self.api.call(request)?).map(drop)
    }

    /// Creates a dated draft. A draft never publishes, so a second one does no harm.
    fn create(&self, post: &Outgoing) -> Result<Created, Fault> {
        let mut body = json!({
            "type": "post",
            "content": post.parts.first(),
            "accounts": [self.account.id],
            "schedule_at": post.slot,
            "draft": true,
        });
        if post.parts.len() > 1 {
            let parts: Vec<Value> = post.parts.iter().map(|text| json!({ "text": text })).collect();
            body[self.channel.key()] = json!({ "thread_parts": parts });
        }
        let request = self.api.request(Method::POST, "posts/create").json(&body);
        self.post_in(&self.api.call(request)?).map(Created::Copy)
    }

    fn find(&self, post: &Outgoing, ours: &BTreeSet<String>) -> Result<Search, Fault> {
        let sought = Trace::of(&post.parts.join("\n"), &[]);
        let is_it = |remote: &Remote| {
            let timely = remote.state == State::Draft && remote.at == Some(post.slot);
            (timely || remote.counts())
                && !ours.contains(&remote.id)
                && remote.trace().reads_like(&sought)
        };
        let found = self.list(None)?.into_iter().find(is_it);
        Ok(found.map_or(Search::NotListed, |remote| Search::Found(Created::Copy(remote))))
    }

    fn calendar(&self) -> Option<&dyn Calendar> {
        Some(self)
    }
}

impl Calendar for Session {
    fn get(&self, id: &str) -> Result<Option<Remote>, Fault> {
        let response = self.api.call_unless_gone(self.api.about(Method::GET, id))?;
        response.map(|response| self.post_in(&response)).transpose()
    }

    fn schedule(&self, id: &str, slot: Stamp) -> Result<Option<Remote>, Fault> {
        let body = json!({ "schedule_at": slot, "draft": false });
        let response = self.api.call_unless_gone(self.api.about(Method::PATCH, id).json(&body))?;
        response.map(|response| self.post_in(&response)).transpose()
    }

    fn delete(&self, id: &str) -> Result<(), Fault> {
        self.api.call_unless_gone(self.api.about(Method::DELETE, id)).map(drop)
    }
}

impl Session {
    fn post_in(&self, response: &Response) -> Result<Remote, Fault> {
        read::<Data<WirePost>>(NAME, response).map(|reply| reply.data.into_remote(self.channel))
    }

    fn is_target(&self, post: &WirePost) -> bool {
        let targets = post.accounts();
        let is_ours = |target: &&str| *target == self.account.id || self.channel.is(target);
        targets.is_empty() || targets.iter().any(is_ours)
    }
}

struct Api {
    base: Url,
    key: Secret,
    now: Stamp,
}

impl Api {
    fn request(&self, method: Method, path: &str) -> Request {
        Request::new(method, net::join(&self.base, path)).bearer(self.key.expose())
    }

    fn about(&self, method: Method, id: &str) -> Request {
        self.request(method, &format!("posts/{id}"))
    }

    fn call(&self, request: Request) -> Result<Response, Fault> {
        self.sort(send(NAME, &request)?)
    }

    /// Only the service's own `not_found` means that a post is gone; a proxy's 404 does not.
    fn call_unless_gone(&self, request: Request) -> Result<Option<Response>, Fault> {
        let response = send(NAME, &request)?;
        if response.status == 404 && response.parse::<Failure>().is_ok() {
            return Ok(None);
        }
        self.sort(response).map(Some)
    }

    fn sort(&self, response: Response) -> Result<Response, Fault> {
        if response.is_success() {
            return Ok(response);
        }
        let cause = match response.parse::<Failure>() {
            Ok(Failure { error }) => format!("{}: {}", error.code, error.message),
            Err(_) => response.excerpt(),
        };
        let cause = format!("{NAME} answered {} ({cause})", response.status);
        let stop = |fix: &str| Fault::of_account(&cause, fix);
        Err(match response.status {
            401 => stop(&format!("put a valid key in {KEY}")),
            402 => stop("add X credits to the OmniSocials workspace"),
            403 => stop("use a key with the scopes accounts:read, posts:read and posts:write"),
            404 | 405 => stop("check `omnisocials.url`"),
            429 => rate_limited(NAME, &response, "x-ratelimit-reset", self.now),
            _ => Fault::Refused(cause),
        })
    }
}

#[derive(Deserialize)]
struct Data<T> {
    data: T,
}

#[derive(Deserialize)]
struct Page {
    data: Vec<WirePost>,
    pagination: Pagination,
}

#[derive(Deserialize)]
struct Pagination {
    total: Option<u64>,
    has_more: bool,
}

#[derive(Deserialize)]
struct Failure {
    error: Cause,
}

#[derive(Deserialize)]
struct Cause {
    code: String,
    #[serde(default)]
    message: String,
}

#[derive(Deserialize)]
struct WireAccount {
    id: String,
    platform: String,
    username: Option<String>,
    status: Option<String>,
}

impl WireAccount {
    fn name(&self) -> &str {
        self.username.as_deref().unwrap_or("").trim_start_matches('@')
    }

    fn is(&self, wanted: &str) -> bool {
        self.id == wanted || self.name().eq_ignore_ascii_case(wanted.trim_start_matches('@'))
    }
}

/// The service's documents disagree on the shape of most fields, so those are read as values.
#[derive(Deserialize)]
struct WirePost {
    id: String,
    status: String,
    #[serde(flatten)]
    rest: Value,
}

impl WirePost {
    /// Its targets, each an account's id or a platform's name.
    fn accounts(&self) -> Vec<&str> {
        let listed = self.rest["accounts"].as_array().or(self.rest["channels"].as_array());
        listed
            .into_iter()
            .flatten()
            .filter_map(|target| target.as_str().or(target["id"].as_str()))
            .collect()
    }

    fn into_remote(self, channel: Channel) -> Remote {
        let (rest, key) = (&self.rest, channel.key());
        let errors = || {
            rest["errors"][key].as_str().map_or_else(|| rest["errors"].to_string(), String::from)
        };
        let state = match self.status.as_str() {
            "draft" => State::Draft,
            "scheduled" | "in_approval" => State::Scheduled,
            "published" | "posted" => State::Published,
            "rejected" => State::Rejected,
            "failed" => State::Failed(errors()),
            "warning" => State::PartlyFailed(errors()),
            _ => State::Posting,
        };
        let time = |key: &str| rest[key].as_str()?.parse::<Stamp>().ok();
        let thread = rest[key]["thread_parts"].as_array().into_iter().flatten();
        let mut parts: Vec<String> =
            thread.filter_map(|part| part["text"].as_str()).map(String::from).collect();
        if parts.is_empty() {
            let content = &rest["content"];
            parts.extend(
                [content, &content[key], &content["default"]]
                    .into_iter()
                    .find_map(Value::as_str)
                    .map(String::from),
            );
        }
        let has_media = |media: &Value| match media {
            Value::Array(items) => !items.is_empty(),
            Value::Object(items) => !items.is_empty(),
            _ => false,
        };
        let mut thread = rest[key]["thread_parts"].as_array().into_iter().flatten();
        let media = has_media(&rest["media"]) || thread.any(|part| has_media(&part["media_ids"]));
        let at = time("schedule_at").or(time("scheduled_at")).or(time("created_at"));
        let plain = !media && self.accounts().len() <= 1;
        Remote { id: self.id, state, at, parts, follows: None, links: Vec::new(), plain }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_documented_shape_of_a_post_is_read() {
        let noon = "2026-05-16T12:00:00Z".parse().ok();
        for (post, state, parts, plain) in [
            (
                json!({"status": "posted", "content": "a", "media": []}),
                State::Published,
                vec!["a"],
                true,
            ),
            (
                json!({"status": "in_approval", "content": {"default": "a", "x": "b"}}),
                State::Scheduled,
                vec!["b"],
                true,
            ),
            (
                json!({"status": "new_state", "content": {"default": "a"}, "accounts": ["x", "threads"]}),
                State::Posting,
                vec!["a"],
                false,
            ),
            (
                json!({"status": "failed", "content": "a", "errors": {"x": "too long"}, "media": {"x": ["m"]},
                       "x": {"thread_parts": [{"text": "b"}, {"text": "c"}]}}),
                State::Failed("too long".into()),
                vec!["b", "c"],
                false,
            ),
        ] {
            let mut post = post;
            post["id"] = json!("7");
            post["schedule_at"] = json!("2026-05-16T14:00:00.000+02:00");
            let remote = serde_json::from_value::<WirePost>(post).unwrap().into_remote(Channel::X);
            assert_eq!((remote.state, remote.at, remote.plain), (state, noon, plain));
            assert_eq!(remote.parts, parts);
        }
    }
}
