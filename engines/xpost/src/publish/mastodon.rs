//! Mastodon's API. A thread cannot be scheduled, so it goes out part by part at its slot.

use serde::Deserialize;
use serde_json::json;
use substrate::net::{self, Method, Request, Response, Url};
use substrate::{Error, Result, Secret, Stamp, View, files, text};

use super::fault::{MOST_PAGES, address, key, rate_limited, reachable, read, send};
use super::{Account, Created, Fault, Outgoing, Publisher, Remote, Service, Timing};
use crate::network::Network;

const KEY: &str = "MASTODON_ACCESS_TOKEN";
const NAME: &str = "Mastodon";

/// The `mastodon` table of the settings.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    url: Option<String>,
}

pub struct Mastodon(Option<Url>);

impl Mastodon {
    pub fn new(settings: Settings) -> Result<Self> {
        settings.url.map(|url| address("mastodon.url", &url)).transpose().map(Self)
    }
}

impl Publisher for Mastodon {
    fn name(&self) -> &'static str {
        "mastodon"
    }

    fn network(&self) -> Network {
        Network::MASTODON
    }

    fn timing(&self) -> Timing {
        Timing::AtSlot
    }

    fn connect(&self, cx: &View) -> Result<Option<Box<dyn Service>>, Fault> {
        let url = self.0.as_ref().ok_or_else(|| {
            let fix = "set it to your server's address, such as https://mastodon.social";
            Fault::stopped(Error::attention("`mastodon.url` is not set").hint(fix))
        })?;
        let api = Api { base: reachable(cx, url)?, token: key(cx, KEY)?, now: cx.now() };
        let me = api.call(api.request(Method::GET, "accounts/verify_credentials"))?;
        let Account { id, username } = read(NAME, &me)?;
        // Every server numbers its own accounts.
        let host = url.host_str().unwrap_or_default();
        let account = Account { id: format!("{id}@{host}"), username };
        Ok(Some(Box::new(Session { api, local_id: id, account })))
    }
}

struct Session {
    api: Api,
    local_id: String,
    account: Account,
}

impl Service for Session {
    fn account(&self) -> &Account {
        &self.account
    }

    fn list(&self, after: Option<&str>) -> Result<Vec<Remote>, Fault> {
        let path = format!("accounts/{}/statuses", self.local_id);
        let mut posts: Vec<Status> = Vec::new();
        for _ in 0..MOST_PAGES {
            let mut query = vec![("limit", "40"), ("exclude_reblogs", "true")];
            query.extend(after.map(|id| ("since_id", id)));
            query.extend(posts.last().map(|oldest| ("max_id", oldest.id.as_str())));
            let request = self.api.request(Method::GET, &path);
            let request = query.iter().fold(request, |request, (key, to)| request.query(key, to));
            let mut page: Vec<Status> = read(NAME, &self.api.call(request)?)?;
            // Some servers that speak this API ignore the bounds.
            page.truncate(page.iter().take_while(|post| Some(&*post.id) != after).count());
            page.retain(|post| posts.iter().all(|seen| seen.id != post.id));
            if page.is_empty() {
                return Ok(posts.into_iter().rev().map(Status::into_remote).collect());
            }
            posts.extend(page);
        }
        Err(Fault::endless_list(NAME))
    }

    fn try_reading(&self) -> Result<(), Fault> {
        let request =
            self.api.request(Method::GET, &format!("accounts/{}/statuses", self.local_id));
        read::<Vec<Status>>(NAME, &self.api.call(request.query("limit", "1"))?).map(drop)
    }

    fn create(&self, post: &Outgoing) -> Result<Created, Fault> {
        let parent = post.sent.last();
        // By custom only a thread's first part fills the public timelines.
        let visibility = if parent.is_some() { "unlisted" } else { "public" };
        let mut body = json!({ "status": post.next_part(), "visibility": visibility });
        if let Some(id) = parent {
            body["in_reply_to_id"] = json!(id);
        }
        // For an hour, the server answers the same key with the post that it made.
        let request = self.api.request(Method::POST, "statuses").json(&body);
        let request = request.header("idempotency-key", files::digest(body.to_string()));
        let response = send(NAME, &request)?;
        if response.status == 404 && parent.is_some() {
            return Err(Fault::Refused(format!("{NAME} no longer has the part before this one")));
        }
        Ok(Created::Parts(vec![read::<Status>(NAME, &self.api.sort(response)?)?.id]))
    }

    fn address(&self, id: &str) -> String {
        net::join(&self.api.base, &format!("@{}/{id}", self.account.username)).into()
    }
}

struct Api {
    base: Url,
    token: Secret,
    now: Stamp,
}

impl Api {
    fn request(&self, method: Method, path: &str) -> Request {
        Request::new(method, net::join(&self.base, &format!("api/v1/{path}")))
            .bearer(self.token.expose())
    }

    fn call(&self, request: Request) -> Result<Response, Fault> {
        self.sort(send(NAME, &request)?)
    }

    fn sort(&self, response: Response) -> Result<Response, Fault> {
        if response.is_success() {
            return Ok(response);
        }
        let detail = response.parse::<Failure>().map_or(response.excerpt(), |reply| reply.error);
        let cause = format!("{NAME} answered {} ({detail})", response.status);
        let stop = |fix: &str| Fault::of_account(&cause, fix);
        Err(match response.status {
            401 => stop(&format!("put a valid token in {KEY}")),
            403 => {
                stop("use a token with the scopes read:accounts, read:statuses and write:statuses")
            }
            404 | 405 | 410 => stop("check `mastodon.url`"),
            429 => rate_limited(NAME, &response, "x-ratelimit-reset", self.now),
            _ => Fault::Refused(cause),
        })
    }
}

#[derive(Deserialize)]
struct Failure {
    error: String,
}

#[derive(Deserialize)]
struct Status {
    id: String,
    created_at: Option<Stamp>,
    in_reply_to_id: Option<String>,
    /// HTML, in which a link's whole address is its text.
    #[serde(default)]
    content: String,
}

impl Status {
    fn into_remote(self) -> Remote {
        let text = text::display_text(&format!("<div>{}</div>", self.content));
        let follows = self.in_reply_to_id;
        Remote { follows, ..Remote::published(self.id, self.created_at, text, Vec::new()) }
    }
}
