//! A Bluesky personal data server. As the real one does, it refuses a key that is in use.

use serde_json::{Value, json};
use substrate::testing::{Received, Response};

use super::World;

pub fn answer(world: &mut World, request: &Received) -> Result<Response, u16> {
    let (body, did) = (request.json(), format!("did:plc:{}", world.account));
    let name = request.path.strip_prefix("/xrpc/com.atproto.").ok_or(404_u16)?;
    let wire = |(key, record): (&String, &(String, Value))| json!({ "uri": format!("at://{did}/app.bsky.feed.post/{key}"), "value": record.1 });
    let reply = match name {
        "server.createSession" if body["password"] == "good-app-password" => {
            json!({ "did": did, "handle": "harbour", "accessJwt": "session-token" })
        }
        _ if request.header("authorization") != Some("Bearer session-token") => return Err(401),
        "repo.listRecords" => {
            let before = request.query("cursor").unwrap_or("~".into());
            let page: Vec<_> = world.records.range(..before).rev().take(20).collect();
            let cursor = page.last().map(|(key, _)| *key);
            json!({ "cursor": cursor, "records": page.into_iter().map(wire).collect::<Value>() })
        }
        "repo.getRecord" => match world.records.get_key_value(&request.query("rkey").unwrap()) {
            Some(record) => wire(record),
            None => return Ok(Response::json(400, json!({ "error": "RecordNotFound" }))),
        },
        "repo.applyWrites" => {
            let writes = body["writes"].as_array().ok_or(400_u16)?;
            let key = |write: &Value| write["rkey"].as_str().unwrap().to_owned();
            if writes.iter().any(|write| world.records.contains_key(&key(write))) {
                return Err(500);
            }
            for write in writes {
                let record = &write["value"];
                let parent = record["reply"]["parent"]["uri"].as_str();
                let parent =
                    parent.map(|uri| world.records[uri.rsplit('/').next().unwrap()].0.clone());
                let text = record["text"].as_str().unwrap().into();
                let id = world.add("published", world.now, vec![text], parent);
                world.records.insert(key(write), (id, record.clone()));
            }
            json!({ "results": [] })
        }
        _ => return Err(404),
    };
    Ok(Response::json(200, reply))
}

pub fn error(status: u16) -> Value {
    let (error, message) = match status {
        400 => ("InvalidRequest", "Invalid app.bsky.feed.post record"),
        401 => ("AuthenticationRequired", "Invalid identifier or password"),
        429 => ("RateLimitExceeded", "Rate Limit Exceeded"),
        _ => ("InternalServerError", "Internal Server Error"),
    };
    json!({ "error": error, "message": message })
}
