//! arXiv's Atom API, which gives each preprint's abstract.

use substrate::Error;
use substrate::text::content_words;

use super::{Client, Hit, PAGE_SIZE, Page, abstract_only};
use crate::source::{Date, Source};

pub fn page(client: &mut Client, query: &str, start: usize) -> Page {
    let terms: Vec<String> =
        content_words(query).iter().map(|word| format!("all:{word}")).collect();
    let request = client
        .request("api/query")
        .query("search_query", terms.join(" AND "))
        .query("start", start.to_string())
        .query("max_results", PAGE_SIZE.to_string());
    let feed = feed_rs::parser::parse(client.send(&request)?.body.as_slice())
        .map_err(|cause| Error::outage(format!("the reply is not an Atom feed ({cause})")))?;
    let next = (feed.entries.len() >= PAGE_SIZE).then(|| (start + PAGE_SIZE).to_string());
    let mut hits = Vec::new();
    for entry in feed.entries {
        let [title, summary] = [entry.title, entry.summary]
            .map(|text| text.map(|text| text.content).unwrap_or_default());
        if entry.id.contains("/api/errors") {
            return Err(Error::bad_item(summary));
        }
        hits.extend(client.document(&title, &entry.id, abstract_only(&summary)).map(|source| {
            let date = entry.published.and_then(|time| Date::find(&time.to_rfc3339()));
            let names = entry.authors.into_iter().filter_map(|person| person.name);
            let pdf = entry.links.into_iter().find(|link| link.title.as_deref() == Some("pdf"));
            let source = Source { full_text: pdf.map(|link| link.href), ..source };
            Hit::from(Source { date, status: Some("Preprint".to_owned()), ..source }.by(names))
        }));
    }
    Ok((hits, next))
}
