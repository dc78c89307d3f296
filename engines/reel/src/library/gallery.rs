//! `index.html`: one page that plays every reel, straight from the disk.

use minijinja::{Environment, Value, context, value::Serde};
use serde_json::json;
use substrate::{Error, Result, text::escape_segment};

use super::{
    captions::Captions,
    note::web_address,
    record::{Quoted, Record, minutes},
};

use crate::posts::{Posts, State};

/// A page without this line is someone else's.
pub const SIGNATURE: &str = r#"<meta name="generator" content="reel">"#;

/// The newest reel comes first.
pub fn page(records: &[Record], posts: &Posts) -> Result<String> {
    let mut records: Vec<&Record> = records.iter().collect();
    records.sort_by(|a, b| b.rendered.cmp(&a.rendered).then(a.slug.cmp(&b.slug)));
    let line = |quoted: &Quoted| {
        let start = quoted.cards.first().map_or(0.0, |card| card.start);
        json!({
            "start": start,
            "at": minutes(start),
            "text": quoted.text,
            "source": quoted.source,
            "url": web_address(quoted.url.as_deref()),
        })
    };
    let reel = |record: &Record| {
        json!({
            "title": record.title,
            "file": escape_segment(&record.slug),
            "length": minutes(record.duration),
            "day": record.rendered.day(),
            "caption": Captions::of(record).instagram,
            "aspect": record.aspect,
            "link": web_address(record.link.as_deref()),
            "post": posts.reels.get(&record.slug).and_then(|post| badge(&post.state)),
            "lines": record.quotables.iter().map(line).collect::<Vec<_>>(),
        })
    };
    let reels = Value::from(Serde(records.into_iter().map(reel).collect::<Vec<_>>()));
    Environment::new()
        .render_named_str(
            "index.html",
            include_str!("../../templates/index.html"),
            context! { reels, script => include_str!("../../templates/gallery.js") },
        )
        .map_err(|cause| {
            Error::attention(format!("cannot draw the gallery: {cause}"))
                .hint("report this as a bug")
        })
}

fn badge(state: &State) -> Option<serde_json::Value> {
    let (kind, words) = match state {
        State::Unsent => return None,
        State::Queued => ("waiting", "Queued".to_owned()),
        State::Running | State::Publishing { .. } => ("waiting", "Being posted".to_owned()),
        State::Unknown { .. } => ("fault", "Perhaps posted".to_owned()),
        State::Failed { .. } => ("fault", "Refused".to_owned()),
        State::Posted { at, refused: Some(_), .. } => {
            ("fault", format!("Posted in part {}", at.day()))
        }
        State::Posted { at, .. } => ("posted", format!("Posted {}", at.day())),
    };
    let urls = if let State::Posted { urls, .. } = state { &urls[..] } else { &[] };
    let link = |url: &String| {
        Some(json!({ "url": web_address(Some(url))?, "site": crate::film::site_of(url)? }))
    };
    Some(
        json!({ "kind": kind, "words": words, "links": urls.iter().filter_map(link).collect::<Vec<_>>() }),
    )
}
