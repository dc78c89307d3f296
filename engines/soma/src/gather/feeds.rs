//! Reading RSS and Atom feeds, and finding the items that tell one story.

use std::{cmp::Reverse, collections::BTreeSet};

use feed_rs::model::Entry;
use substrate::{
    Error, Result, Stamp,
    net::{self, Url},
    text::terms,
};

use super::{side_by_side, web};
use crate::{config::Address, source::Source, text::clip};

/// Feeds put their newest items first, and some keep years of them.
const MOST_ITEMS: usize = 100;
const MOST_MATCHES: usize = 5;
/// The characters of a text that say what it is about.
const OPENING: usize = 400;

#[derive(Debug, Clone)]
pub struct Item {
    pub source: Source,
    pub feed: Url,
}

/// The items of the feeds that answered, and an error for each that did not.
#[derive(Debug, Default)]
pub struct Feeds {
    pub items: Vec<Item>,
    pub dead: Vec<Error>,
    alive: usize,
}

impl Feeds {
    pub fn read(addresses: &[Address]) -> Self {
        let urls: Vec<_> = addresses.iter().map(|address| address.0.clone()).collect();
        let mut feeds = Self::default();
        for result in side_by_side(&urls, items) {
            match result {
                Ok(items) => {
                    feeds.items.extend(items);
                    feeds.alive += 1;
                }
                Err(error) => feeds
                    .dead
                    .push(error.context("dead feed").hint("check it, or take it out of `feeds`")),
            }
        }
        feeds
    }

    /// An error if there are feeds and none answered.
    pub fn require_one(&self) -> Result<()> {
        match self.dead.first() {
            Some(error) if self.alive == 0 => Err(error.clone()),
            _ => Ok(()),
        }
    }
}

fn items(url: &Url) -> Result<Vec<Item>> {
    let parser = feed_rs::parser::Builder::new().base_uri(Some(url.as_str())).build();
    let feed = parser.parse(web::get(url, url)?.body.as_slice()).map_err(|cause| {
        Error::bad_item(format!("{} is not RSS or Atom ({cause})", substrate::net::shown(url)))
    })?;
    let mut entries = feed.entries;
    entries.sort_by_key(|entry| Reverse(entry.published.or(entry.updated)));
    let sources = entries.into_iter().take(MOST_ITEMS).filter_map(source);
    Ok(sources.map(|source| Item { source, feed: url.clone() }).collect())
}

fn source(entry: Entry) -> Option<Source> {
    let link =
        entry.links.iter().find(|link| matches!(link.rel.as_deref(), None | Some("alternate")));
    let link = link.and_then(|link| net::parse_url(&link.href).ok());
    let published =
        entry.published.or(entry.updated).map(|time| Stamp::from_unix(time.timestamp()));
    let html =
        entry.content.and_then(|content| content.body).or(entry.summary.map(|text| text.content));
    let title = web::plain(&entry.title?.content);
    Some(Source::new(&title, link.as_ref(), published, &web::plain(&html.unwrap_or_default())))
}

/// The items that share at least three words with the story, the closest first. Half of the
/// words of `subject` must be in an item's opening, or two thirds of its title in the story's.
pub fn matching<'a>(subject: &str, text: &str, items: &'a [Item]) -> Vec<&'a Source> {
    let words = |text: &str| terms(clip(text, OPENING)).into_iter().collect::<BTreeSet<_>>();
    let wanted = words(subject);
    let story = &wanted | &words(text);
    let closeness = |item: &'a Item| {
        let title = words(&item.source.title);
        let in_item = wanted.intersection(&(&title | &words(&item.source.text))).count();
        let in_story = title.intersection(&story).count();
        let is_close = (in_item >= 3 && 2 * in_item >= wanted.len())
            || (in_story >= 3 && 3 * in_story >= 2 * title.len());
        (is_close && !title.is_disjoint(&wanted)).then_some((in_item + in_story, &item.source))
    };
    let mut found: Vec<_> = items.iter().filter_map(closeness).collect();
    found.sort_by_key(|(shared, source)| Reverse((*shared, source.published)));
    found.into_iter().take(MOST_MATCHES).map(|(_, source)| source).collect()
}
