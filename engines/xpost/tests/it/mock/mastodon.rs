//! Mastodon's API, which remembers an idempotency key for an hour.

use serde_json::{Value, json};
use substrate::testing::{Received, Response};

use super::{Post, World};
use crate::site::HOUR;

pub fn answer(world: &mut World, request: &Received) -> Result<Response, u16> {
    if request.header("authorization") != Some("Bearer good-mastodon-token") {
        return Err(401);
    }
    let path = request.path.strip_prefix("/api/v1/").ok_or(404_u16)?;
    let reply = match path {
        "accounts/verify_credentials" => json!({ "id": world.account, "username": "harbour" }),
        "statuses" => {
            let (body, key) = (request.json(), request.header("idempotency-key").unwrap());
            let earlier = world.records.get(key).and_then(|(id, _)| world.get(id));
            if let Some(post) = earlier.filter(|post| world.now.since(post.at) < HOUR) {
                return Ok(Response::json(200, wire(&post)));
            }
            let text = body["status"].as_str().ok_or(422_u16)?.into();
            let parent = body["in_reply_to_id"].as_str().map(String::from);
            let id = world.add("published", world.now, vec![text], parent);
            world.records.insert(key.into(), (id.clone(), body));
            wire(&world.get(&id).unwrap())
        }
        _ if path == format!("accounts/{}/statuses", world.account) => {
            let page = world.between(request.query("since_id"), request.query("max_id"));
            page.iter().take(20).map(wire).collect()
        }
        _ => return Err(404),
    };
    Ok(Response::json(200, reply))
}

pub fn error(status: u16) -> Value {
    json!({ "error": match status {
        401 => "The access token is invalid",
        429 => "Too many requests",
        _ => "Validation failed",
    }})
}

/// As Mastodon shows a post: paragraphs of HTML, with most of each link's text hidden.
fn wire(post: &Post) -> Value {
    let line = |line: &str| match line.strip_prefix("https://") {
        Some(rest) => {
            let (shown, hidden) = rest.split_at(rest.len().min(20));
            format!(
                "<a href=\"{line}\" rel=\"nofollow\"><span class=\"invisible\">https://</span>\
                 <span class=\"ellipsis\">{shown}</span><span class=\"invisible\">{hidden}</span></a>"
            )
        }
        None => line.replace('&', "&amp;").replace('<', "&lt;"),
    };
    let paragraph = |text: &str| {
        format!("<p>{}</p>", text.lines().map(line).collect::<Vec<_>>().join("<br />"))
    };
    let content: String = post.parts[0].split("\n\n").map(paragraph).collect();
    json!({ "id": post.id, "created_at": post.at, "in_reply_to_id": post.reply_to, "content": content })
}
