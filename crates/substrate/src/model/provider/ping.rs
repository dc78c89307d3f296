//! What `doctor` asks a server, for nothing.

use std::time::Duration;

use serde_json::json;

use super::http::{read, request, trimmed};
use super::{Fault, anthropic};
use crate::model::Model;
use crate::model::settings::Endpoint;
use crate::net::{self, Method, Url};
use crate::{Result, Secret};

/// Checks the address and the key by listing the models, which is free. Returns a doubt, if the
/// list settles nothing.
pub(in crate::model) fn ping(
    endpoint: &Endpoint,
    url: &Url,
    key: Option<&Secret>,
) -> Result<Option<String>> {
    let get = |url| request(endpoint, Method::GET, url, key);
    let name = endpoint.model.name().unwrap_or_default();
    let request = match &endpoint.model {
        Model::Ollama(_) => request(endpoint, Method::POST, super::ollama::url(url, "show"), key)
            .json(&json!({"model": name})),
        Model::Anthropic(_) => {
            get(net::join(&anthropic::base(url), "models")).query("limit", "1000")
        }
        _ => get(net::join(&trimmed(url, &["/chat/completions"]), "models")),
    };
    let response = request
        .timeout(Duration::from_secs(10))
        .send()
        .map_err(|failure| Fault::from(failure).error)?;
    if matches!(response.status, 404 | 405 | 501) && !matches!(endpoint.model, Model::Ollama(_)) {
        return Ok(Some(
            "the server lists no models, so the name and the key are unchecked".to_owned(),
        ));
    }
    let listing = read(endpoint, &response).map_err(|fault| fault.error)?;
    let ids =
        listing["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
    let ids: Vec<_> = ids.collect();
    // A server with one model answers to any name, and an alias is the start of a dated name.
    let unlisted = ids.len() > 1 && !ids.iter().any(|id| id.starts_with(name));
    let nearest = ids.iter().filter(|_| unlisted).min_by_key(|id| strsim::levenshtein(id, name));
    Ok(nearest.map(|id| format!("the server does not list `{name}`; the nearest is `{id}`")))
}
