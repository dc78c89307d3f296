//! Wikipedia's action API: a search, then each article's plain text.

use serde::Deserialize;
use substrate::{Error, Result, net};

use super::{Client, Hit, Page};
use crate::prose::markdown;

/// Each article costs a request of its own.
const PAGE_SIZE: usize = 4;

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    query: Query,
    #[serde(rename = "continue")]
    more: Option<More>,
    error: Option<Refusal>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Query {
    search: Vec<Article>,
    pages: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    title: String,
    #[serde(default)]
    extract: String,
}

#[derive(Deserialize)]
struct More {
    sroffset: Option<usize>,
}

#[derive(Deserialize)]
struct Refusal {
    info: String,
}

pub fn page(client: &mut Client, query: &str, offset: usize) -> Page {
    let (limit, offset) = (PAGE_SIZE.to_string(), offset.to_string());
    let found = ask(
        client,
        &[("list", "search"), ("srsearch", query), ("srlimit", &limit), ("sroffset", &offset)],
    )?;
    let mut hits = Vec::new();
    for Article { title, .. } in found.query.search {
        if client.is_late() || !client.seen.insert(title.clone()) {
            continue;
        }
        let wanted =
            [("prop", "extracts"), ("explaintext", "1"), ("redirects", "1"), ("titles", &title)];
        for Article { title, extract } in ask(client, &wanted)?.query.pages {
            let url = net::join(&client.base, &format!("wiki/{}", title.replace(' ', "_")));
            hits.extend(
                client.document(&title, url.as_str(), to_markdown(&extract)).map(Hit::from),
            );
        }
    }
    Ok((hits, found.more.and_then(|more| more.sroffset).map(|next| next.to_string())))
}

/// An error comes with status 200.
fn ask(client: &mut Client, parameters: &[(&str, &str)]) -> Result<Reply> {
    let common = [("action", "query"), ("format", "json"), ("formatversion", "2")];
    let request = (common.iter().chain(parameters))
        .fold(client.request("w/api.php"), |request, (name, value)| request.query(name, value));
    match client.json(&request)? {
        Reply { error: Some(Refusal { info }), .. } => Err(Error::outage(info)),
        reply => Ok(reply),
    }
}

/// An extract has a paragraph on each line, and headings between equals signs.
fn to_markdown(extract: &str) -> String {
    let block = |line: &str| match line.len() - line.trim_start_matches('=').len() {
        rank @ 2..=6 if line.ends_with("==") => {
            format!("{} {}\n\n", "#".repeat(rank), markdown(line.trim_matches(['=', ' '])))
        }
        _ => format!("{}\n\n", markdown(line)),
    };
    extract.lines().map(str::trim).filter(|line| !line.is_empty()).map(block).collect()
}
