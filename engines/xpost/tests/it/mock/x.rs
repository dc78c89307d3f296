//! X API v2.

use serde_json::{Value, json};
use substrate::pattern;
use substrate::testing::{Received, Response};

use super::{Post, World};
use crate::site::HOUR;

pub fn answer(world: &mut World, request: &Received) -> Result<Response, u16> {
    let header = request.header("authorization").unwrap_or("");
    let fields = [
        "OAuth ",
        "oauth_consumer_key=\"consumer-key\"",
        "oauth_token=\"access-token\"",
        "oauth_signature=\"",
    ];
    if !fields.iter().all(|field| header.contains(field)) {
        return Err(401);
    }
    match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/2/users/me") => Ok(Response::json(
            200,
            json!({ "data": { "id": world.account, "username": "harbour" } }),
        )),
        ("GET", path) if path == format!("/2/users/{}/tweets", world.account) => {
            let number = |name| request.query(name).map(|text| text.parse::<usize>().unwrap());
            let (after, before) =
                (number("since_id").unwrap_or(0), number("pagination_token").unwrap_or(usize::MAX));
            let mut posts = world.listed();
            posts.retain(|post| (after + 1..before).contains(&post.id.parse().unwrap()));
            let page = &posts[..posts.len().min(number("max_results").unwrap_or(10).min(20))];
            let mut reply = json!({ "meta": { "result_count": page.len() } });
            if let Some(last) = page.last() {
                reply["data"] = page.iter().map(wire).collect();
                if page.len() < posts.len() {
                    reply["meta"]["next_token"] = json!(last.id);
                }
            }
            Ok(Response::json(200, reply))
        }
        ("POST", "/2/tweets") => {
            let body = request.json();
            let text = body["text"].as_str().ok_or(400_u16)?;
            let reply_to = body["reply"]["in_reply_to_tweet_id"].as_str().map(String::from);
            // X does not say how long it remembers, so the mock forgets soon.
            if world
                .public
                .iter()
                .any(|post| post.parts[0] == text && world.now.since(post.at) < HOUR)
            {
                let detail = "You are not allowed to create a Tweet with duplicate content.";
                return Ok(Response::json(
                    403,
                    json!({ "title": "Forbidden", "type": "about:blank", "detail": detail, "status": 403 }),
                ));
            }
            let id = world.add("published", world.now, vec![text.into()], reply_to);
            Ok(Response::json(201, json!({ "data": { "id": id, "text": text } })))
        }
        _ => Err(404),
    }
}

pub fn error(status: u16) -> Value {
    let (title, detail) = match status {
        400 => ("Invalid Request", "One or more parameters to your request was invalid."),
        401 => ("Unauthorized", "Unauthorized"),
        402 => ("CreditsDepleted", "Your account has no credits."),
        429 => ("Too Many Requests", "Too Many Requests"),
        _ => ("Service Unavailable", "Service Unavailable"),
    };
    json!({ "title": title, "detail": detail, "type": "about:blank", "status": status })
}

/// As X lists a post: links shortened, and markup escaped.
fn wire(post: &Post) -> Value {
    let link = pattern!(r"https://\S+");
    let urls: Vec<Value> = link
        .find_iter(&post.parts[0])
        .map(|url| json!({ "url": "https://t.co/a1", "expanded_url": url.as_str() }))
        .collect();
    let text = link.replace_all(&post.parts[0], "https://t.co/a1").replace('&', "&amp;");
    json!({ "id": post.id, "text": text, "created_at": post.at, "entities": { "urls": urls } })
}
