//! Bluesky, through the AT Protocol. A thread's record keys are chosen and stored first, and one
//! call writes all its parts or none, so it can be neither doubled nor left half sent.
//!
//! A tick that needs the service logs in afresh. That is a few times a day, far below the limit
//! of 300, and no token has to be stored.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use substrate::net::{self, Method, Request, Response, Url};
use substrate::{Error, Result, Stamp, View};

use super::fault::{MOST_PAGES, address, key, rate_limited, reachable, read, send};
use super::{Account, Created, Fault, Outgoing, Publisher, Remote, Search, Service, Timing};
use crate::network::{Network, links};

const KEY: &str = "BLUESKY_APP_PASSWORD";
const NAME: &str = "Bluesky";
const POSTS: &str = "app.bsky.feed.post";
/// The digits of a record key, which sort as their values do.
const KEY_DIGITS: &str = "234567abcdefghijklmnopqrstuvwxyz";

/// The `bluesky` table of the settings.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    url: Option<String>,
    handle: Option<String>,
}

pub struct Bluesky {
    url: Url,
    handle: Option<String>,
}

impl Bluesky {
    pub fn new(Settings { url, handle }: Settings) -> Result<Self> {
        let url = address("bluesky.url", url.as_deref().unwrap_or("https://bsky.social"))?;
        let handle = handle.map(|handle| handle.trim().trim_start_matches('@').to_owned());
        Ok(Self { url, handle: handle.filter(|handle| !handle.is_empty()) })
    }
}

impl Publisher for Bluesky {
    fn name(&self) -> &'static str {
        "bluesky"
    }

    fn network(&self) -> Network {
        Network::BLUESKY
    }

    fn timing(&self) -> Timing {
        Timing::AtSlot
    }

    fn connect(&self, cx: &View) -> Result<Option<Box<dyn Service>>, Fault> {
        let handle = self.handle.as_ref().ok_or_else(|| {
            let fix = "set it to your handle, such as example.bsky.social";
            Fault::stopped(Error::attention("`bluesky.handle` is not set").hint(fix))
        })?;
        let (base, now) = (reachable(cx, &self.url)?, cx.now());
        let body = json!({ "identifier": handle, "password": key(cx, KEY)?.expose() });
        let request = Request::post(endpoint(&base, "server.createSession")).json(&body);
        let Login { did, handle, token } = read(NAME, &sort(send(NAME, &request)?, now)?)?;
        Ok(Some(Box::new(Session {
            base,
            token,
            now,
            account: Account { id: did, username: handle },
        })))
    }
}

struct Session {
    base: Url,
    token: String,
    now: Stamp,
    account: Account,
}

impl Service for Session {
    fn account(&self) -> &Account {
        &self.account
    }

    fn list(&self, after: Option<&str>) -> Result<Vec<Remote>, Fault> {
        let mut posts = Vec::new();
        let mut cursor: Option<String> = None;
        for _ in 0..MOST_PAGES {
            let request = self.about_posts("repo.listRecords").query("limit", "100");
            let request = cursor.iter().fold(request, |request, at| request.query("cursor", at));
            let page: Page = read(NAME, &sort(send(NAME, &request)?, self.now)?)?;
            let listed = page.records.len();
            let newer = page.records.into_iter().map(Record::into_remote);
            let newer: Vec<_> = newer.take_while(|post| Some(&*post.id) > after).collect();
            cursor = page.cursor.filter(|_| listed > 0 && newer.len() == listed);
            posts.extend(newer);
            if cursor.is_none() {
                posts.reverse();
                return Ok(posts);
            }
        }
        Err(Fault::endless_list(NAME))
    }

    fn try_reading(&self) -> Result<(), Fault> {
        let request = self.about_posts("repo.listRecords").query("limit", "1");
        read::<Page>(NAME, &sort(send(NAME, &request)?, self.now)?).map(drop)
    }

    /// The first part's record key: microseconds, then ten bits that tell writers apart.
    fn bookmark(&self, id: &str, _: Option<String>) -> Option<String> {
        let digest = Sha256::digest(id);
        let spread = u64::from(u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]));
        let micros = self.now.unix().unsigned_abs() * 1_000_000;
        Some(record_key((micros << 10) + spread % (900_000 << 10)))
    }

    fn create(&self, post: &Outgoing) -> Result<Created, Fault> {
        let keys = record_keys(post)?;
        let mut writes = Vec::new();
        let mut earlier: Vec<Value> = Vec::new();
        for (key, text) in keys.iter().zip(post.parts) {
            // Apps order a thread by its times, so each part is a millisecond later.
            let at = self.now.to_string().replace('Z', &format!(".{:03}Z", earlier.len()));
            let mut record = record(text, &at, post);
            if let (Some(root), Some(parent)) = (earlier.first(), earlier.last()) {
                record["reply"] = json!({ "root": root, "parent": parent });
            }
            let uri = format!("at://{}/{POSTS}/{key}", self.account.id);
            earlier.push(json!({ "uri": uri, "cid": content_id(&record)? }));
            let kind = "com.atproto.repo.applyWrites#create";
            writes
                .push(json!({ "$type": kind, "collection": POSTS, "rkey": key, "value": record }));
        }
        let body = json!({ "repo": self.account.id, "validate": true, "writes": writes });
        let request = self.request(Method::POST, "repo.applyWrites").json(&body);
        // A proxy's page must not pass for the server's answer.
        read::<serde_json::Map<String, Value>>(NAME, &sort(send(NAME, &request)?, self.now)?)?;
        Ok(Created::Parts(keys))
    }

    fn find(&self, post: &Outgoing, _: &BTreeSet<String>) -> Result<Search, Fault> {
        let keys = record_keys(post)?;
        let request = self.about_posts("repo.getRecord").query("rkey", post.bookmark.unwrap_or(""));
        let response = send(NAME, &request)?;
        if response.parse::<Failure>().is_ok_and(|failure| failure.error == "RecordNotFound") {
            return Ok(Search::Absent);
        }
        read::<Record>(NAME, &sort(response, self.now)?)?;
        Ok(Search::Found(Created::Parts(keys)))
    }

    fn address(&self, id: &str) -> String {
        format!("https://bsky.app/profile/{}/post/{id}", self.account.username)
    }
}

impl Session {
    fn request(&self, method: Method, name: &str) -> Request {
        Request::new(method, endpoint(&self.base, name)).bearer(&self.token)
    }

    fn about_posts(&self, name: &str) -> Request {
        self.request(Method::GET, name).query("repo", &self.account.id).query("collection", POSTS)
    }
}

fn endpoint(base: &Url, name: &str) -> Url {
    net::join(base, &format!("xrpc/com.atproto.{name}"))
}

fn sort(response: Response, now: Stamp) -> Result<Response, Fault> {
    if response.is_success() {
        return Ok(response);
    }
    let Failure { error, message } = response
        .parse()
        .unwrap_or_else(|_| Failure { error: "error".into(), message: response.excerpt() });
    let cause = format!("{NAME} answered {} ({error}: {message})", response.status);
    let stop = |fix: &str| Fault::of_account(&cause, fix);
    Err(match response.status {
        429 => rate_limited(NAME, &response, "ratelimit-reset", now),
        // The machine slept between the login and this request.
        _ if error == "ExpiredToken" => Fault::stopped(Error::outage(cause)),
        _ if error.starts_with("Account") => stop("log in to Bluesky and look at the account"),
        401 | 403 => stop(&format!("check `bluesky.handle`, and put an app password in {KEY}")),
        404 | 405 => stop("check `bluesky.url`"),
        _ => Fault::Refused(cause),
    })
}

/// One part. An address is a link only if a facet says so, and the paper's also gets a card.
fn record(text: &str, created_at: &str, post: &Outgoing) -> Value {
    let mut record = json!({ "$type": POSTS, "text": text, "createdAt": created_at });
    let mut facets = Vec::new();
    for range in links(text) {
        let uri = &text[range.clone()];
        facets.push(json!({
            "index": { "byteStart": range.start, "byteEnd": range.end },
            "features": [{ "$type": "app.bsky.richtext.facet#link", "uri": uri }],
        }));
        if post.link == Some(uri) {
            let description = post.subtitle.unwrap_or_default();
            let card = json!({ "uri": uri, "title": post.title, "description": description });
            record["embed"] = json!({ "$type": "app.bsky.embed.external", "external": card });
        }
    }
    if !facets.is_empty() {
        record["facets"] = facets.into();
    }
    record
}

/// A key for each part, a microsecond apart, from the stored first one.
fn record_keys(post: &Outgoing) -> Result<Vec<String>> {
    let digit = |value: u64, digit| Some(value.checked_mul(32)? + KEY_DIGITS.find(digit)? as u64);
    let first = post.bookmark.and_then(|key| key.chars().try_fold(0, digit));
    let first = first.ok_or_else(|| Error::attention("the post's record key is damaged"))?;
    Ok((0..post.parts.len() as u64).map(|part| record_key(first + (part << 10))).collect())
}

fn record_key(value: u64) -> String {
    let digit =
        |place: u64| char::from(KEY_DIGITS.as_bytes()[(value >> (5 * place)) as usize & 31]);
    (0..13).rev().map(digit).collect()
}

/// The CID that the server will give a record, which a reply in the same call must name:
/// version 1, DAG-CBOR, SHA-256.
fn content_id(record: &Value) -> Result<String> {
    let bytes = cbor4ii::serde::to_vec(Vec::new(), &canonical(record))
        .map_err(|cause| Error::attention(format!("cannot encode the post: {cause}")))?;
    let id = [&[0x01, 0x71, 0x12, 0x20][..], &Sha256::digest(bytes)[..]].concat();
    Ok(format!("b{}", data_encoding::BASE32_NOPAD.encode(&id).to_lowercase()))
}

/// DAG-CBOR orders a map's keys by length, and then by their bytes.
fn canonical(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| (key.len(), *key));
            fields.into_iter().map(|(key, value)| (key.as_str(), canonical(value))).collect()
        }
        plain => plain.clone(),
    }
}

#[derive(Deserialize)]
struct Login {
    did: String,
    handle: String,
    #[serde(rename = "accessJwt")]
    token: String,
}

#[derive(Deserialize)]
struct Failure {
    error: String,
    #[serde(default)]
    message: String,
}

#[derive(Deserialize)]
struct Page {
    records: Vec<Record>,
    cursor: Option<String>,
}

/// Any app may write records, so their content is read as a value.
#[derive(Deserialize)]
struct Record {
    uri: String,
    value: Value,
}

impl Record {
    fn into_remote(self) -> Remote {
        let Self { uri, value } = self;
        let facets = value["facets"].as_array().into_iter().flatten();
        let features = facets.filter_map(|facet| facet["features"].as_array()).flatten();
        let links = features.chain([&value["embed"]["external"]]);
        let key = |uri: &str| uri.rsplit('/').next().unwrap_or_default().to_owned();
        let post = Remote::published(
            key(&uri),
            value["createdAt"].as_str().and_then(|at| at.parse().ok()),
            value["text"].as_str().unwrap_or_default().into(),
            links.filter_map(|link| link["uri"].as_str()).map(String::from).collect(),
        );
        Remote { follows: value["reply"]["root"]["uri"].as_str().map(key), ..post }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_has_the_id_that_the_real_server_gave_it() {
        let link = "https://example.org/mar%C3%A9es";
        let post = Outgoing {
            parts: &[],
            sent: &[],
            bookmark: None,
            slot: Stamp::default(),
            link: Some(link),
            title: "Marées",
            subtitle: None,
        };
        let record = record(&format!("潮 🌊 ({link})."), "2026-05-16T14:00:00.000Z", &post);
        assert_eq!(record["facets"][0]["index"], json!({ "byteStart": 10, "byteEnd": 41 }));
        assert_eq!(
            content_id(&record).unwrap(),
            "bafyreiavr26foxexjj6pubr237qjbvoiehiabnefc2ekzubmlgptbrrdpm"
        );
    }
}
