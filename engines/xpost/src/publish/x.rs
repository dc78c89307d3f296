//! X API v2 with OAuth 1.0a. X cannot schedule, so a part is public as soon as it is sent.

use std::num::NonZeroU64;

use oauth1_request::{Builder, Credentials, HMAC_SHA1, ParameterList};
use serde::Deserialize;
use serde_json::json;
use substrate::net::{self, Method, Request, Response, Url};
use substrate::{Result, Secret, Stamp, View};

use super::fault::{MOST_PAGES, address, key, rate_limited, reachable, read, send};
use super::{Account, Created, Fault, Outgoing, Publisher, Remote, Service, Timing};
use crate::network::Network;

/// The app's key and secret, then the account's token and secret.
const KEYS: [&str; 4] = ["X_API_KEY", "X_API_SECRET", "X_ACCESS_TOKEN", "X_ACCESS_TOKEN_SECRET"];
const NAME: &str = "X";
/// The names in X's guides. Its OpenAPI file says `post.fields` and `note_post`, and both work.
const FIELDS: (&str, &str) = ("tweet.fields", "conversation_id,created_at,entities,note_tweet");

/// The `x` table of the settings.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    url: Option<String>,
}

pub struct X(Url);

impl X {
    pub fn new(settings: Settings) -> Result<Self> {
        address("x.url", settings.url.as_deref().unwrap_or("https://api.x.com")).map(Self)
    }
}

impl Publisher for X {
    fn name(&self) -> &'static str {
        "x"
    }

    fn network(&self) -> Network {
        Network::X
    }

    fn timing(&self) -> Timing {
        Timing::AtSlot
    }

    fn price(&self) -> Option<&'static str> {
        Some(
            "X charges $0.015 for a part and $0.20 for one with a link, so about $0.26 for a thread \
             of five. Each `adopt` reads the whole timeline, at $0.001 to $0.005 a post.",
        )
    }

    fn price_of_reading(&self) -> &'static str {
        "a few cents at most"
    }

    fn connect(&self, cx: &View) -> Result<Option<Box<dyn Service>>, Fault> {
        let base = reachable(cx, &self.0)?;
        let [a, b, c, d] = KEYS.map(|name| key(cx, name));
        let api = Api { base, keys: [a?, b?, c?, d?], now: cx.now() };
        let me: Data<Account> =
            read(NAME, &api.call(api.request(Method::GET, "2/users/me", Vec::new()))?)?;
        Ok(Some(Box::new(Session { api, account: me.data })))
    }
}

struct Session {
    api: Api,
    account: Account,
}

impl Service for Session {
    fn account(&self) -> &Account {
        &self.account
    }

    fn list(&self, after: Option<&str>) -> Result<Vec<Remote>, Fault> {
        let path = format!("2/users/{}/tweets", self.account.id);
        let mut posts = Vec::new();
        let mut token: Option<String> = None;
        for _ in 0..MOST_PAGES {
            let mut query = vec![("max_results", "100"), FIELDS];
            query.extend(after.map(|id| ("since_id", id)));
            query.extend(token.as_deref().map(|token| ("pagination_token", token)));
            // A 200 that holds only `errors` has no `meta`, and so is never read as an empty list.
            let page: Page =
                read(NAME, &self.api.call(self.api.request(Method::GET, &path, query))?)?;
            if page.data.is_empty() && !page.errors.is_empty() {
                break;
            }
            posts.extend(page.data);
            token = page.meta.next_token;
            if token.is_none() {
                return Ok(posts.into_iter().rev().map(Tweet::into_remote).collect());
            }
        }
        Err(Fault::endless_list(NAME))
    }

    fn try_reading(&self) -> Result<(), Fault> {
        let path = format!("2/users/{}/tweets", self.account.id);
        let request = self.api.request(Method::GET, &path, vec![("max_results", "5"), FIELDS]);
        read::<Page>(NAME, &self.api.call(request)?).map(drop)
    }

    fn create(&self, post: &Outgoing) -> Result<Created, Fault> {
        let mut body = json!({ "text": post.next_part() });
        if let Some(id) = post.sent.last() {
            body["reply"] = json!({ "in_reply_to_tweet_id": id });
        }
        let request = self.api.request(Method::POST, "2/tweets", Vec::new()).json(&body);
        let reply: Data<Posted> = read(NAME, &self.api.call(request)?)?;
        Ok(Created::Parts(vec![reply.data.id]))
    }

    fn address(&self, id: &str) -> String {
        format!("https://x.com/i/status/{id}")
    }
}

struct Api {
    base: Url,
    keys: [Secret; 4],
    now: Stamp,
}

impl Api {
    fn request(&self, method: Method, path: &str, query: Vec<(&str, &str)>) -> Request {
        let url = net::join(&self.base, path);
        let header = sign(
            self.keys.each_ref().map(Secret::expose),
            method.as_str(),
            &url,
            query.clone(),
            None,
        );
        let request = Request::new(method, url).header("authorization", header);
        query.into_iter().fold(request, |request, (name, value)| request.query(name, value))
    }

    fn call(&self, request: Request) -> Result<Response, Fault> {
        let response = send(NAME, &request)?;
        if response.is_success() {
            return Ok(response);
        }
        let problem: Problem = response.parse().unwrap_or_default();
        let detail = if problem.detail.is_empty() { response.excerpt() } else { problem.detail };
        let cause = format!("X answered {} ({detail})", response.status);
        let stop = |fix: &str| Fault::of_account(&cause, fix);
        let about_the_app =
            ["oauth1-permissions", "client-forbidden", "unsupported-authentication"];
        Err(match response.status {
            403 if detail.to_lowercase().contains("duplicate content") => Fault::Duplicate,
            401 => stop(&format!("check {}, and this machine's clock", KEYS.join(", "))),
            402 => stop("add credit in X's developer console"),
            _ if problem.kind.ends_with("usage-capped")
                || problem.kind.ends_with("cap-reached") =>
            {
                stop("raise the spending cap in X's developer console")
            }
            403 if about_the_app.iter().any(|kind| problem.kind.ends_with(kind)) => {
                stop("give the app read and write permission, then make a new access token")
            }
            // X does not list its refusals, and one of the account would fail every post in turn.
            403 => stop("look at X's developer console, or `xpost edit` or `cancel` the next post"),
            404 | 405 => stop("check `x.url`"),
            429 => rate_limited(NAME, &response, "x-rate-limit-reset", self.now),
            _ => Fault::Refused(cause),
        })
    }
}

/// The `Authorization` header. A JSON body is not signed. `fixed` sets the nonce and the time.
fn sign(
    keys: [&str; 4],
    method: &str,
    url: &Url,
    query: Vec<(&str, &str)>,
    fixed: Option<(&str, u64)>,
) -> String {
    let [key, secret, token, token_secret] = keys;
    Builder::<_, &str>::new(Credentials::new(key, secret), HMAC_SHA1)
        .token(Credentials::new(token, token_secret))
        .version(true)
        .nonce(fixed.map(|(nonce, _)| nonce))
        .timestamp(fixed.and_then(|(_, time)| NonZeroU64::new(time)))
        .authorize(method, url, &ParameterList::<_, _, Vec<_>>::new(query))
}

#[derive(Deserialize)]
struct Data<T> {
    data: T,
}

#[derive(Deserialize)]
struct Posted {
    id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Problem {
    detail: String,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    data: Vec<Tweet>,
    #[serde(default)]
    errors: Vec<Problem>,
    meta: Meta,
}

#[derive(Deserialize)]
struct Meta {
    next_token: Option<String>,
}

#[derive(Deserialize)]
struct Tweet {
    id: String,
    created_at: Option<Stamp>,
    /// The id of its thread's first post.
    conversation_id: Option<String>,
    #[serde(flatten)]
    short: Text,
    /// The whole of a long post, of which `short` has only the start.
    #[serde(alias = "note_post")]
    note_tweet: Option<Text>,
}

#[derive(Deserialize)]
struct Text {
    text: String,
    #[serde(default)]
    entities: Entities,
}

#[derive(Default, Deserialize)]
struct Entities {
    #[serde(default)]
    urls: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    expanded_url: Option<String>,
}

impl Tweet {
    fn into_remote(self) -> Remote {
        let Text { text, entities } = self.note_tweet.unwrap_or(self.short);
        let links = entities.urls.into_iter().filter_map(|link| link.expanded_url).collect();
        let follows = self.conversation_id.filter(|first| *first != self.id);
        Remote { follows, ..Remote::published(self.id, self.created_at, text, links) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_matches_the_test_vector() {
        let url = "https://api.x.com/2/tweets".parse().unwrap();
        let header =
            sign(["ck", "cs", "tk", "ts"], "POST", &url, Vec::new(), Some(("n1", 1_700_000_000)));
        assert!(header.contains(r#"oauth_signature="IkqzcoSodURYDr0EVrc6NxWWJfI%3D""#), "{header}");
    }
}
