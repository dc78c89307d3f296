//! SearXNG and Brave, which search the whole web and give links.

use serde::Deserialize;
use serde_json::Value;
use substrate::{Error, net};

use super::{Client, Hit, PAGE_SIZE, Page};

#[derive(Default, Deserialize)]
struct Results {
    results: Vec<Listed>,
    #[serde(default)]
    unresponsive_engines: Vec<Value>,
}

#[derive(Deserialize)]
struct Listed {
    url: Option<String>,
}

#[derive(Deserialize)]
struct Brave {
    #[serde(default)]
    web: Results,
    query: Option<BraveQuery>,
}

#[derive(Deserialize)]
struct BraveQuery {
    more_results_available: Option<bool>,
}

pub fn searxng(client: &mut Client, query: &str, page: usize) -> Page {
    let request = client
        .request("search")
        .query("q", query)
        .query("format", "json")
        .query("pageno", (page + 1).to_string());
    let Results { results, unresponsive_engines } = client.json(&request)?;
    if page == 0 && results.is_empty() && !unresponsive_engines.is_empty() {
        let engines = Value::from(unresponsive_engines);
        return Err(Error::outage(format!("its engines did not answer: {engines}")));
    }
    let next = (!results.is_empty()).then(|| (page + 1).to_string());
    Ok((links(client, results), next))
}

pub fn brave(client: &mut Client, query: &str, page: usize) -> Page {
    let request = client
        .request("res/v1/web/search")
        .header("accept", "application/json")
        .header("x-subscription-token", client.key.as_ref().map_or("", |key| key.expose()))
        .query("q", query.split_whitespace().take(50).collect::<Vec<_>>().join(" "))
        .query("count", PAGE_SIZE.to_string())
        .query("offset", page.to_string());
    let Brave { web, query } = client.json(&request)?;
    let more =
        query.and_then(|query| query.more_results_available).unwrap_or(!web.results.is_empty());
    Ok((links(client, web.results), more.then(|| (page + 1).to_string())))
}

fn links(client: &mut Client, results: Vec<Listed>) -> Vec<Hit> {
    let urls = results.into_iter().filter_map(|listed| net::parse_url(&listed.url?).ok());
    urls.filter(|url| client.seen.insert(url.to_string())).map(Hit::Link).collect()
}
