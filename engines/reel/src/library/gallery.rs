//! `index.html`: one page that plays every reel, straight from the disk.

use minijinja::{Environment, Value, context, value::Serde};
use serde_json::json;
use substrate::{Error, Result, text::escape_segment};

use super::{
    note::{caption, web_address},
    record::{Quoted, Record, minutes},
};

/// A page without this line is someone else's.
pub const SIGNATURE: &str = r#"<meta name="generator" content="reel">"#;

/// The newest reel comes first.
pub fn page(records: &[Record]) -> Result<String> {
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
            "caption": caption(record),
            "lines": record.quotables.iter().map(line).collect::<Vec<_>>(),
        })
    };
    let reels = Value::from(Serde(records.into_iter().map(reel).collect::<Vec<_>>()));
    Environment::new()
        .render_named_str(
            "index.html",
            include_str!("../../templates/index.html"),
            context! { reels },
        )
        .map_err(|cause| {
            Error::attention(format!("cannot draw the gallery: {cause}"))
                .hint("report this as a bug")
        })
}
