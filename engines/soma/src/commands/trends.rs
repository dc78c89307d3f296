//! `trends`: what a tick would choose from, and why.

use serde::Serialize;
use serde_json::json;
use substrate::{Context, Error, Reply, Result, Stamp, count, say};

use crate::{config::Config, gather::feeds::Feeds, ranking, validate::Validation, vault::Vault};

#[derive(Serialize)]
struct Row<'a> {
    title: &'a str,
    url: Option<&'a str>,
    publisher: Option<String>,
    published: Option<Stamp>,
    /// A tick would run it.
    worthy: bool,
    merit: Option<u8>,
    reason: String,
    validation: &'a Validation,
}

pub fn run(cx: &Context, config: &Config, vault: &Vault, most: usize) -> Result<Reply> {
    if config.feeds.is_empty() {
        return Err(
            Error::attention("no `feeds` are set").hint("run `soma init --set 'feeds=[\"URL\"]'`")
        );
    }
    vault.check(cx)?;
    let feeds = Feeds::read(&config.feeds);
    feeds.require_one()?;
    feeds.faults.iter().for_each(|error| say(format!("warning: {error}")));
    let ranked = ranking::rank(&cx.lock()?, &feeds.items, &vault.niche()?)?;
    let rows: Vec<_> = (ranked.iter().take(most))
        .map(|it| Row {
            title: &it.item.source.title,
            url: it.item.source.url.as_deref(),
            publisher: it.item.source.publisher(),
            published: it.item.source.published,
            worthy: it.is_worthy,
            merit: it.opinion.as_ref().map(|opinion| opinion.merit),
            reason: it.reason(),
            validation: &it.validation,
        })
        .collect();
    let worthy = ranked.iter().filter(|it| it.is_worthy).count();
    let mut text = format!(
        "{} of {} unseen, {worthy} worth a run (★). A tick takes the first of those.\n",
        ranked.len(),
        count(feeds.items.len(), "item")
    );
    for (place, row) in (1..).zip(&rows) {
        let mark =
            row.merit.map_or_else(|| row.validation.summary(), |merit| format!("merit {merit}/5"));
        let facts = [
            Some(mark),
            row.publisher.clone(),
            row.published.map(Stamp::day),
            row.url.map(str::to_owned),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let star = if row.worthy { '★' } else { ' ' };
        text +=
            &format!("\n{place:>3}. {star} {}\n       {}\n       {facts}", row.title, row.reason);
    }
    Reply::new(text, &json!({ "trends": rows }))
}
