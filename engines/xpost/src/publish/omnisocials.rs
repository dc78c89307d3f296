//! The OmniSocials API, which holds scheduled posts and publishes them itself.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use substrate::net::{self, Method, Request, Response, Url};
use substrate::{Error, Secret, Stamp, View};

use super::{Fault, Remote, State, key, rate_limited, read, send};
use crate::queue::Account;

pub const KEY: &str = "OMNISOCIALS_API_KEY";
const NAME: &str = "OmniSocials";
const MOST_PAGES: usize = 1_000;

pub struct OmniSocials {
    api: Api,
    pub account: Account,
    /// Whether the service has lost its own connection to X.
    pub disconnected: bool,
}

impl OmniSocials {
    /// Finds the X account that `wanted` names by id or user name, or the only one.
    pub fn connect(cx: &View, base: Url, wanted: Option<&str>) -> Result<Self, Fault> {
        let api = Api { base, key: key(cx, KEY)?, now: cx.now() };
        let reply: Data<Vec<WireAccount>> =
            read(NAME, &api.call(api.request(Method::GET, "accounts"))?)?;
        let on_x: Vec<_> =
            reply.data.into_iter().filter(|account| is_x(&account.platform)).collect();
        let named = |account: &&WireAccount| wanted.is_none_or(|wanted| account.is(wanted));
        let [account] = on_x.iter().filter(named).collect::<Vec<_>>()[..] else {
            let found: Vec<_> = on_x
                .iter()
                .map(|account| format!("@{} (id {})", account.name(), account.id))
                .collect();
            let error = match found.as_slice() {
                [] => Error::attention("the OmniSocials workspace has no X account")
                    .hint("connect one there"),
                _ => Error::attention(format!(
                    "`omnisocials.account` does not pick one of the workspace's X accounts: {}",
                    found.join(", ")
                ))
                .hint("set it to that account's id or user name"),
            };
            return Err(Fault::stopped(error));
        };
        Ok(Self {
            api,
            account: Account { id: account.id.clone(), username: account.name().into() },
            disconnected: account.status.as_deref() == Some("needs_reconnect"),
        })
    }

    /// A complete listing, oldest first. One that shifted between pages is a fault, not a gap.
    pub fn list(&self) -> Result<Vec<Remote>, Fault> {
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
                let ours = posts.into_iter().rev().filter(|post| post.targets(&self.account));
                return Ok(ours.map(WirePost::into_remote).collect());
            }
        }
        Err(Fault::Uncertain(
            "the list of posts at OmniSocials changed while it was being read".into(),
        ))
    }

    /// The post with this id, if the service has it.
    pub fn get(&self, id: &str) -> Result<Option<Remote>, Fault> {
        let response = self.api.call_unless_gone(self.api.about(Method::GET, id))?;
        response.map(|response| post_in(&response)).transpose()
    }

    /// Creates a dated draft. A draft never publishes, so a second one does no harm.
    pub fn create_draft(&self, parts: &[String], slot: Stamp) -> Result<Remote, Fault> {
        let mut body = json!({
            "type": "post",
            "content": parts.first(),
            "accounts": [self.account.id],
            "schedule_at": slot,
            "draft": true,
        });
        if parts.len() > 1 {
            let parts: Vec<Value> = parts.iter().map(|text| json!({ "text": text })).collect();
            body["x"] = json!({ "thread_parts": parts });
        }
        post_in(&self.api.call(self.api.request(Method::POST, "posts/create").json(&body))?)
    }

    /// Confirms a draft, or moves a scheduled post. `None`: the service does not have it.
    pub fn schedule(&self, id: &str, slot: Stamp) -> Result<Option<Remote>, Fault> {
        let body = json!({ "schedule_at": slot, "draft": false });
        let response = self.api.call_unless_gone(self.api.about(Method::PATCH, id).json(&body))?;
        response.map(|response| post_in(&response)).transpose()
    }

    pub fn delete(&self, id: &str) -> Result<(), Fault> {
        self.api.call_unless_gone(self.api.about(Method::DELETE, id)).map(drop)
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
        if response.status == 404 && response.json::<Failure>().is_ok() {
            return Ok(None);
        }
        self.sort(response).map(Some)
    }

    fn sort(&self, response: Response) -> Result<Response, Fault> {
        if response.is_success() {
            return Ok(response);
        }
        let cause = match response.json::<Failure>() {
            Ok(Failure { error }) => format!("{}: {}", error.code, error.message),
            Err(_) => response.excerpt(),
        };
        let cause = format!("{NAME} answered {} ({cause})", response.status);
        let stop = |hint: &str| {
            Fault::stopped(Error::attention(&cause).hint(format!("{hint}; the queue is kept")))
        };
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

fn post_in(response: &Response) -> Result<Remote, Fault> {
    read::<Data<WirePost>>(NAME, response).map(|reply| reply.data.into_remote())
}

fn is_x(platform: &str) -> bool {
    matches!(platform, "x" | "twitter")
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

    fn targets(&self, account: &Account) -> bool {
        let accounts = self.accounts();
        accounts.is_empty() || accounts.iter().any(|target| *target == account.id || is_x(target))
    }

    fn into_remote(self) -> Remote {
        let rest = &self.rest;
        let errors = || {
            rest["errors"]["x"].as_str().map_or_else(|| rest["errors"].to_string(), String::from)
        };
        let state = match self.status.as_str() {
            "draft" => State::Draft,
            "scheduled" | "in_approval" => State::Scheduled,
            "published" | "posted" => State::Published,
            "failed" => State::Failed(errors()),
            "warning" => State::PartlyFailed(errors()),
            _ => State::Posting,
        };
        let time = |key: &str| rest[key].as_str()?.parse::<Stamp>().ok();
        let thread = rest["x"]["thread_parts"].as_array().into_iter().flatten();
        let mut parts: Vec<String> =
            thread.filter_map(|part| part["text"].as_str()).map(String::from).collect();
        if parts.is_empty() {
            let content = &rest["content"];
            parts.extend(
                [content, &content["x"], &content["default"]]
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
        let mut thread = rest["x"]["thread_parts"].as_array().into_iter().flatten();
        let media = has_media(&rest["media"]) || thread.any(|part| has_media(&part["media_ids"]));
        let at = time("schedule_at").or(time("scheduled_at")).or(time("created_at"));
        let plain = !media && self.accounts().len() <= 1;
        Remote { id: self.id, state, at, parts, links: Vec::new(), plain }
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
            let remote = serde_json::from_value::<WirePost>(post).unwrap().into_remote();
            assert_eq!((remote.state, remote.at, remote.plain), (state, noon, plain));
            assert_eq!(remote.parts, parts);
        }
    }
}
