//! OpenAlex's index of scholarly works, which gives abstracts as the positions of their words.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Client, Hit, PAGE_SIZE, Page, abstract_only};
use crate::source::{Date, Source};

const FIELDS: &str = "id,doi,title,publication_date,is_retracted,authorships,abstract_inverted_index,best_oa_location";

#[derive(Deserialize)]
struct Reply {
    meta: Meta,
    results: Vec<Work>,
}

#[derive(Deserialize)]
struct Meta {
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Work {
    id: String,
    doi: Option<String>,
    title: Option<String>,
    publication_date: Option<String>,
    is_retracted: Option<bool>,
    #[serde(default)]
    authorships: Vec<Authorship>,
    abstract_inverted_index: Option<BTreeMap<String, Vec<usize>>>,
    best_oa_location: Option<Location>,
}

#[derive(Deserialize)]
struct Location {
    pdf_url: Option<String>,
}

#[derive(Deserialize)]
struct Authorship {
    author: Author,
}

#[derive(Deserialize)]
struct Author {
    display_name: Option<String>,
}

pub fn page(client: &mut Client, query: &str, cursor: Option<&str>) -> Page {
    let mut request = client
        .request("works")
        // In capitals, "and", "or" and "not" are operators.
        .query("search", query.to_lowercase())
        .query("filter", "has_abstract:true")
        .query("select", FIELDS)
        .query("per_page", PAGE_SIZE.to_string())
        .query("cursor", cursor.unwrap_or("*"));
    if let Some(key) = &client.key {
        request = request.query("api_key", key.expose());
    }
    let Reply { meta, results } = client.json(&request)?;
    let next = meta.next_cursor.filter(|_| !results.is_empty());
    Ok((results.into_iter().filter_map(|work| hit(client, work)).collect(), next))
}

fn hit(client: &mut Client, work: Work) -> Option<Hit> {
    let index = work.abstract_inverted_index?;
    let placed: BTreeMap<usize, &str> = index
        .iter()
        .flat_map(|(word, places)| places.iter().map(|at| (*at, word.as_str())))
        .collect();
    let text = abstract_only(&placed.into_values().collect::<Vec<_>>().join(" "));
    let source = Source {
        date: work.publication_date.and_then(|date| Date::find(&date)),
        full_text: work.best_oa_location.and_then(|copy| copy.pdf_url),
        status: (work.is_retracted == Some(true)).then(|| "Retracted".to_owned()),
        ..client.document(&work.title?, &work.doi.unwrap_or(work.id), text)?
    };
    Some(source.by(work.authorships.into_iter().filter_map(|one| one.author.display_name)).into())
}
