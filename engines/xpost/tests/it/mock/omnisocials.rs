//! The OmniSocials API.

use serde_json::{Value, json};
use substrate::Stamp;
use substrate::testing::{Received, Response};

use super::{Post, World};

pub fn answer(world: &mut World, request: &Received) -> Result<Response, u16> {
    if request.header("authorization") != Some("Bearer omsk_live_good") {
        return Err(401);
    }
    let body = request.json();
    let time = || body["schedule_at"].as_str().and_then(|text| text.parse::<Stamp>().ok());
    let channel = world.channel;
    let account = format!("{}_{channel}", world.account);
    let one = |status, post: Option<Post>| {
        Ok(Response::json(status, json!({ "data": wire(&post.ok_or(404_u16)?, &account) })))
    };
    match (request.method.as_str(), request.path.split('/').collect::<Vec<_>>().as_slice()) {
        ("GET", ["", "v1", "accounts"]) => Ok(Response::json(
            200,
            json!({ "data": [
                { "id": "5_tiktok", "platform": "tiktok", "username": "harbour", "status": "active" },
                { "id": account, "platform": channel, "username": "harbour", "status": "active" },
            ]}),
        )),
        ("GET", ["", "v1", "posts"]) => {
            let number = |name| request.query(name).map(|text| text.parse::<usize>().unwrap());
            // The service allows 100; a smaller cap makes small tests turn pages too.
            let (limit, offset) =
                (number("limit").unwrap_or(20).min(20), number("offset").unwrap_or(0));
            let all = world.listed();
            let data: Vec<Value> =
                all.iter().skip(offset).take(limit).map(|post| wire(post, &account)).collect();
            let pagination = json!({ "total": all.len(), "limit": limit, "offset": offset, "has_more": offset + limit < all.len() });
            Ok(Response::json(200, json!({ "data": data, "pagination": pagination })))
        }
        ("POST", ["", "v1", "posts", "create"]) => {
            let content = body["content"].as_str().ok_or(400_u16)?;
            let parts: Vec<String> = match body[channel]["thread_parts"].as_array() {
                Some(parts) if channel == "linkedin" || !(2..=25).contains(&parts.len()) => {
                    return Err(400);
                }
                Some(parts) => {
                    parts.iter().map(|part| part["text"].as_str().unwrap().into()).collect()
                }
                None => vec![content.into()],
            };
            if body["accounts"] != json!([account]) {
                return Err(400);
            }
            let status = if body["draft"] == true { "draft" } else { "scheduled" };
            let id = world.add(status, time().ok_or(400_u16)?, parts, None);
            one(201, world.get(&id))
        }
        ("GET", ["", "v1", "posts", id]) => one(200, world.get(id)),
        ("PATCH", ["", "v1", "posts", id]) => {
            let post = world.get(id).ok_or(404_u16)?;
            let at = time().unwrap_or(post.at);
            if at <= world.now {
                return Err(400);
            }
            // Even a published post is scheduled again, which is the worst that could happen.
            let status = if body["draft"] == false { "scheduled" } else { post.status };
            world.change(id, |post| (post.at, post.status) = (at, status));
            one(200, world.get(id))
        }
        ("DELETE", ["", "v1", "posts", id]) => {
            world.get(id).ok_or(404_u16)?;
            world.change(id, |post| post.status = "deleted");
            Ok(Response::text(204, ""))
        }
        _ => Err(404),
    }
}

pub fn error(status: u16) -> Value {
    let (code, message) = match status {
        400 => ("validation_error", "The post is not valid"),
        401 => ("invalid_api_key", "Invalid API key"),
        402 => ("x_credits_insufficient", "Not enough credits"),
        404 => ("not_found", "Not found"),
        429 => ("rate_limit_exceeded", "Slow down"),
        _ => ("internal_error", "Something went wrong"),
    };
    json!({ "error": { "code": code, "message": message } })
}

fn wire(post: &Post, account: &str) -> Value {
    let (_, channel) = account.split_once('_').unwrap();
    let thread: Vec<Value> = post.parts.iter().map(|text| json!({ "text": text })).collect();
    json!({
        "id": post.id,
        "status": post.status,
        "type": "post",
        "content": { "default": post.parts[0] },
        "accounts": [account],
        "media": [],
        "schedule_at": post.at.to_string().replace('Z', ".000Z"),
        "errors": (post.status == "failed").then(|| json!({ "x": "X rejected the post" })),
        channel: (thread.len() > 1).then(|| json!({ "thread_parts": thread })),
    })
}
