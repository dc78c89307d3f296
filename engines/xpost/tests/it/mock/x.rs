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
            let posts = world.between(request.query("since_id"), request.query("pagination_token"));
            let page = &posts[..posts.len().min(number("max_results").unwrap_or(10).min(20))];
            let mut reply = json!({ "meta": { "result_count": page.len() } });
            if let Some(last) = page.last() {
                let asked = request.query("tweet.fields").unwrap_or_default();
                reply["data"] = page.iter().map(|post| wire(world, post, &asked)).collect();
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
        403 => ("Forbidden", "Your enrolled account has reached its billing cycle spend cap."),
        429 => ("Too Many Requests", "Too Many Requests"),
        _ => ("Service Unavailable", "Service Unavailable"),
    };
    let kind = if status == 403 {
        "https://api.x.com/2/problems/spend-cap-reached"
    } else {
        "about:blank"
    };
    json!({ "title": title, "detail": detail, "type": kind, "status": status })
}

/// As X lists a post: links shortened, and markup escaped. Other fields must be `asked` for.
fn wire(world: &World, post: &Post, asked: &str) -> Value {
    let link = pattern!(r"https://\S+");
    let urls: Vec<Value> = link
        .find_iter(&post.parts[0])
        .map(|url| json!({ "url": "https://t.co/a1", "expanded_url": url.as_str() }))
        .collect();
    let text = link.replace_all(&post.parts[0], "https://t.co/a1").replace('&', "&amp;");
    let parent = |post: &&Post| world.public.iter().find(|p| Some(&p.id) == post.reply_to.as_ref());
    let first = std::iter::successors(Some(post), parent).last().unwrap();
    let mut listed = json!({ "id": post.id, "text": text });
    for (field, value) in [
        ("conversation_id", json!(first.id)),
        ("created_at", json!(post.at)),
        ("entities", json!({ "urls": urls })),
    ] {
        if asked.split(',').any(|name| name == field) {
            listed[field] = value;
        }
    }
    listed
}
