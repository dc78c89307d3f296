//! OmniSocials, which passes a reel on to YouTube Shorts, TikTok and Instagram.
//!
//! It has no idempotency key. So a reel first becomes a draft, which never goes out by itself and can be
//! made twice without harm, and only a draft whose id we have saved is published.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use substrate::net::{self, Method, Request, Response, Url};
use substrate::{Error, Result, Secret, View, files};

use crate::library::Captions;

const KEY: &str = "OMNISOCIALS_API_KEY";
const PLATFORMS: [&str; 3] = ["youtube", "tiktok", "instagram"];
pub const UPLOAD: Duration = Duration::from_secs(10 * 60);

/// The `[omnisocials]` table.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    url: String,
    /// Ids, user names or platforms.
    accounts: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { url: "https://api.omnisocials.com/v1".into(), accounts: Vec::new() }
    }
}

impl Settings {
    pub fn base(&self) -> Result<Url> {
        net::parse_url(&self.url)
            .map_err(|error| error.context("`omnisocials.url`").in_setting("omnisocials.url"))
    }

    /// Fails without the key. Nothing is sent.
    pub fn client(&self, cx: &View) -> Result<Client<'_>> {
        Ok(Client { base: self.base()?, key: cx.require_secret(KEY)?, wanted: &self.accounts })
    }
}

/// A refusal of the reel itself is a bad item, and any other fault is not.
pub struct Client<'a> {
    pub base: Url,
    key: Secret,
    wanted: &'a [String],
}

#[derive(Deserialize)]
pub struct Account {
    id: String,
    pub platform: String,
    username: Option<String>,
    status: Option<String>,
}

/// How a post stands at the service.
#[derive(Debug, PartialEq)]
pub enum Standing {
    Draft,
    UnderWay,
    Posted { urls: Vec<String>, refused: Option<String> },
    Failed(String),
    Gone,
}

#[derive(Deserialize)]
struct Data<T> {
    data: T,
}

#[derive(Deserialize)]
struct Created {
    id: String,
}

impl Client<'_> {
    /// Those that `omnisocials.accounts` names, or else the one account on each platform that takes reels.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        let all: Vec<Account> =
            self.data(self.request(Method::GET, "accounts")).map_err(not_the_reel)?;
        let mut accounts: Vec<Account> =
            all.into_iter().filter(|account| PLATFORMS.contains(&&*account.platform)).collect();
        let found: Vec<String> = accounts.iter().map(Account::to_string).collect();
        let wrong = |what: String| {
            let found = if found.is_empty() { "none".to_owned() } else { found.join(", ") };
            Err(Error::attention(format!(
                "{what}; the workspace's accounts for reels are: {found}"
            ))
            .hint("connect them at OmniSocials, and list their ids in `omnisocials.accounts`"))
        };
        if let Some(name) =
            self.wanted.iter().find(|name| !accounts.iter().any(|account| account.is(name)))
        {
            return wrong(format!("OmniSocials has no account `{name}`"));
        }
        accounts.retain(|account| {
            self.wanted.is_empty() || self.wanted.iter().any(|name| account.is(name))
        });
        let is_shared = |platform: &&str| {
            accounts.iter().filter(|account| account.platform == *platform).count() > 1
        };
        if accounts.is_empty() || (self.wanted.is_empty() && PLATFORMS.iter().any(is_shared)) {
            return wrong("it is not clear where reels should go".into());
        }
        match accounts.iter().find(|account| account.status.as_deref() == Some("needs_reconnect")) {
            Some(account) => {
                Err(Error::attention(format!("OmniSocials has lost its connection to {account}"))
                    .hint("reconnect it there, or leave it out of `omnisocials.accounts`"))
            }
            None => Ok(accounts),
        }
    }

    /// Uploads the video and returns the id of a draft that has it. `is_synthetic` declares a machine's voice.
    pub fn draft(&self, video: &[u8], captions: &Captions, is_synthetic: bool) -> Result<String> {
        let accounts = self.accounts()?;
        // No file holds its own digest.
        let boundary = files::digest(video);
        let head = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"reel-{}.mp4\"\r\nContent-Type: video/mp4\r\n\r\n",
            &boundary[..12]
        );
        let form = [head.as_bytes(), video, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
        let upload = self.request(Method::POST, "media/upload").timeout(UPLOAD);
        let media: Created =
            self.data(upload.body(&format!("multipart/form-data; boundary={boundary}"), form))?;

        let mut post = json!({
            "type": "reel",
            "content": { "default": captions.instagram },
            "accounts": accounts.iter().map(|account| &account.id).collect::<Vec<_>>(),
            "media_ids": [media.id],
        });
        for Account { platform, .. } in &accounts {
            let (text, options) = match platform.as_str() {
                "youtube" => (
                    &captions.youtube,
                    json!({ "title": captions.youtube_title, "privacy_status": "public", "contains_synthetic_media": is_synthetic }),
                ),
                "tiktok" => (
                    &captions.tiktok,
                    json!({ "privacy_level": "PUBLIC_TO_EVERYONE", "is_aigc": is_synthetic }),
                ),
                _ => (&captions.instagram, json!({ "share_to_feed": true })),
            };
            post["content"][platform] = json!(text);
            post[platform] = options;
        }
        self.data(self.request(Method::POST, "posts/create").json(&post))
            .map(|post: Created| post.id)
    }

    /// The service refuses to publish one post twice.
    pub fn publish(&self, draft: &str) -> Result<()> {
        let response = self
            .request(Method::POST, &format!("posts/{draft}/publish"))
            .json(&json!({}))
            .send()?;
        if response.status == 409 { Ok(()) } else { checked(response).map(drop) }
    }

    pub fn standing(&self, id: &str) -> Result<Standing> {
        let response = self.request(Method::GET, &format!("posts/{id}")).send()?;
        // A proxy's 404 does not mean that the post is gone.
        if response.status == 404 && cause_in(&response).is_some() {
            return Ok(Standing::Gone);
        }
        let post: Value = read(&checked(response).map_err(not_the_reel)?)?;
        let by_platform = |key: &str| post[key].as_object().into_iter().flatten();
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let urls = by_platform("published_urls")
            .filter_map(|(_, url)| url.as_str())
            .map(str::to_owned)
            .collect();
        let errors =
            by_platform("errors").map(|(platform, error)| format!("{platform}: {}", text(error)));
        let errors = errors
            .reduce(|all, error| format!("{all}; {error}"))
            .unwrap_or_else(|| format!("its status is {}", post["status"]));
        Ok(match post["status"].as_str().unwrap_or_default() {
            "draft" => Standing::Draft,
            "published" | "posted" => Standing::Posted { urls, refused: None },
            "warning" => Standing::Posted { urls, refused: Some(errors) },
            "failed" | "rejected" => Standing::Failed(errors),
            _ => Standing::UnderWay,
        })
    }

    fn request(&self, method: Method, path: &str) -> Request {
        Request::new(method, net::join(&self.base, path)).bearer(self.key.expose())
    }

    fn data<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        read(&checked(request.send()?)?)
    }
}

impl Account {
    fn name(&self) -> &str {
        self.username.as_deref().unwrap_or_default().trim_start_matches('@')
    }

    fn is(&self, wanted: &str) -> bool {
        [&self.id, &self.platform, self.name()]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(wanted.trim_start_matches('@')))
    }
}

impl std::fmt::Display for Account {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "@{} on {} (id {})", self.name(), self.platform, self.id)
    }
}

fn read<T: DeserializeOwned>(response: &Response) -> Result<T> {
    let reply = serde_json::from_slice::<Data<T>>(&response.body).map(|reply| reply.data);
    reply.map_err(|cause| {
        Error::outage(format!(
            "OmniSocials's reply cannot be read ({cause}): {}",
            response.excerpt()
        ))
    })
}

/// The service's own account of a failure.
fn cause_in(response: &Response) -> Option<String> {
    let error = serde_json::from_slice::<Value>(&response.body).ok()?.get("error")?.clone();
    Some(format!("{}: {}", error["code"].as_str()?, error["message"].as_str().unwrap_or_default()))
}

fn checked(response: Response) -> Result<Response> {
    if response.is_success() {
        return Ok(response);
    }
    let cause = cause_in(&response).unwrap_or_else(|| response.excerpt());
    let message = format!("OmniSocials answered {} ({cause})", response.status);
    Err(match response.status {
        400 | 413 | 415 | 422 => Error::bad_item(message),
        401 => Error::attention(message).hint(format!("put a valid key in {KEY}")),
        403 => Error::attention(message).hint(
            "use a key with the scopes accounts:read, media:write, posts:read and posts:write",
        ),
        408 | 429 | 500.. => Error::outage(message).hint("the next tick tries again"),
        _ => Error::attention(message).hint("check `omnisocials.url` and the workspace's plan"),
    })
}

/// For a request that says nothing about a reel, so that its refusal cannot fail one.
fn not_the_reel(error: Error) -> Error {
    match error.kind() {
        substrate::ErrorKind::BadItem => error.with_kind(substrate::ErrorKind::Attention),
        _ => error,
    }
}
