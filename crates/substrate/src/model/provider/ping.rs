//! What `doctor` asks a server, for nothing.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Fault, Server, anthropic, http, ollama, openai};
use crate::Result;
use crate::model::Model;
use crate::model::settings::Endpoint;
use crate::net::{self, Method};

const CHECK_NAME: &str = "check `model` and `model_url`";

/// Checks the address and the key by listing the models. Returns a doubt and its fix, if any.
pub(in crate::model) fn ping(
    endpoint: &Endpoint,
    server: &Server,
) -> Result<Option<(String, &'static str)>> {
    let get = |url| server.request(endpoint, Method::GET, url);
    let send = |request: net::Request| {
        request
            .timeout(Duration::from_secs(10))
            .send()
            .map_err(|failure| Fault::from(failure).error)
    };
    let read = |response| http::read(endpoint, &response).map_err(|fault| fault.error);
    let name = endpoint.model.name().unwrap_or_default();
    let listing = send(match &endpoint.model {
        Model::Ollama(_) => {
            let show = server.request(endpoint, Method::POST, ollama::url(&server.url, "show"));
            let about = read(send(show.json(&json!({"model": name})))?)?;
            let thinks = about["capabilities"]
                .as_array()
                .is_some_and(|all| all.contains(&json!("thinking")));
            let doubt = "it thinks before it answers, which can use up the room for a reply";
            let fix = "set `thinking`: \"off\" is faster, and a level leaves room for it";
            return Ok((thinks && endpoint.thinking.is_none()).then(|| (doubt.to_owned(), fix)));
        }
        Model::Anthropic(_) => {
            get(net::join(&anthropic::base(&server.url), "models")).query("limit", "1000")
        }
        _ => get(openai::url(&server.url, "models")),
    })?;
    // OpenRouter, known by its path, lists its models to anyone.
    if let url = openai::url(&server.url, "key")
        && url.path() == "/api/v1/key"
    {
        Some(send(get(url))?).filter(|key| key.status == 401).map(read).transpose()?;
    }
    if matches!(listing.status, 404 | 405 | 501) {
        let doubt = "the server lists no models, so the name and the key are unchecked";
        return Ok(Some((doubt.to_owned(), CHECK_NAME)));
    }
    Ok(doubt_about(name, &read(listing)?))
}

fn doubt_about(name: &str, listing: &Value) -> Option<(String, &'static str)> {
    // Gemini lists its names with this prefix, and takes them with or without it.
    let bare = |id: &str| id.trim_start_matches("models/").to_owned();
    let (name, models) = (bare(name), listing["data"].as_array()?);
    let ids: Vec<_> = models.iter().map(|model| bare(model["id"].as_str().unwrap_or(""))).collect();
    let own = ids.iter().position(|id| *id == name);
    if let Some(date) = own.and_then(|at| models[at]["shutdown_date"].as_str()) {
        return Some((format!("its provider shuts it down on {date}"), "choose another `model`"));
    }
    // A server with one model answers to any name, and an alias is the start of a dated name.
    let unlisted = ids.len() > 1 && !ids.iter().any(|id| id.starts_with(&name));
    let nearest =
        ids.iter().filter(|_| unlisted).min_by_key(|id| strsim::levenshtein(id, &name))?;
    Some((format!("the server does not list `{name}`; the nearest is `{nearest}`"), CHECK_NAME))
}
