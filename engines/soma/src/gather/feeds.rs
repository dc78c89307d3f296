//! Reading RSS and Atom feeds, and finding the items that tell one story.

use std::{cmp::Reverse, collections::BTreeSet};

use feed_rs::model::Entry;
use substrate::{
    Error, Result, Stamp, count,
    net::{self, Url},
    pattern,
    text::{sentences, terms},
};

use super::{side_by_side, web};
use crate::{
    config::Address,
    source::{Source, stamp},
    text::clip,
};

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

/// The items of the feeds that answered, and an error for each that did not, or only in part.
#[derive(Debug, Default)]
pub struct Feeds {
    pub items: Vec<Item>,
    pub faults: Vec<Error>,
    alive: usize,
}

impl Feeds {
    pub fn read(addresses: &[Address]) -> Self {
        let urls: Vec<_> = addresses.iter().map(|address| address.0.clone()).collect();
        let mut feeds = Self::default();
        for result in side_by_side(&urls, items) {
            match result {
                Ok((items, lost)) => {
                    feeds.items.extend(items);
                    feeds.faults.extend(lost);
                    feeds.alive += 1;
                }
                Err(error) => feeds
                    .faults
                    .push(error.context("dead feed").hint("check it, or take it out of `feeds`")),
            }
        }
        feeds
    }

    /// An error if there are feeds and none answered.
    pub fn require_one(&self) -> Result<()> {
        match self.faults.first() {
            Some(error) if self.alive == 0 => Err(error.clone()),
            _ => Ok(()),
        }
    }
}

fn items(url: &Url) -> Result<(Vec<Item>, Option<Error>)> {
    parse(&web::text_of(&web::get(url, url)?, url)?, url)
}

/// The items, and an error if some had to be left out.
pub fn parse(text: &str, url: &Url) -> Result<(Vec<Item>, Option<Error>)> {
    let xml = mended(text);
    // A parser that has met a fault cannot be used again.
    let parse = |xml: &str| {
        let parser = feed_rs::parser::Builder::new().base_uri(Some(url.as_str()));
        let parser = parser.timestamp_parser(|text| stamp(text)?.to_string().parse().ok());
        parser.build().parse(xml.as_bytes())
    };
    let (feeds, lost) = match parse(&xml) {
        Ok(feed) => (vec![feed], None),
        Err(cause) => {
            let (read, lost): (Vec<_>, Vec<_>) =
                one_item_each(&xml).map(|xml| parse(&xml)).partition(Result::is_ok);
            let shown = net::shown(url);
            if read.is_empty() {
                return Err(Error::bad_item(format!("{shown} is not RSS or Atom ({cause})"))
                    .caused_by(cause));
            }
            let error = Error::bad_item(format!(
                "{shown} has {} that cannot be read",
                count(lost.len(), "item")
            ));
            (
                read.into_iter().flatten().collect(),
                Some(error.caused_by(cause)).filter(|_| !lost.is_empty()),
            )
        }
    };
    let mut items = Vec::new();
    for feed in feeds {
        let publisher = feed.title.as_ref().map(words);
        let sources =
            feed.entries.into_iter().filter_map(|entry| source(entry, publisher.as_deref()));
        items.extend(sources.map(|source| Item { source, feed: url.clone() }));
    }
    items.sort_by_key(|item| Reverse(item.source.published));
    items.truncate(MOST_ITEMS);
    Ok((items, lost))
}

/// With each bare `&` escaped, and no declaration: it is no longer in that encoding, and one further
/// on, as a pasted picture has, makes the parser panic.
fn mended(xml: &str) -> String {
    let places = pattern!(r"(?s)<!\[CDATA\[.*?\]\]>|&(?:#?[0-9A-Za-z]+;)?");
    let mend = |found: &regex::Captures<'_>| match &found[0] {
        "&" => "&amp;".to_owned(),
        other => other.to_owned(),
    };
    // JSON Feed has no entities.
    if xml.trim_start().starts_with('{') {
        xml.to_owned()
    } else {
        places
            .replace_all(pattern!(r"<\?xml[^>\]]*>?").replace_all(xml, " ").trim(), mend)
            .into_owned()
    }
}

/// The feed once for each item, with that item alone, so that a faulty one costs no other.
fn one_item_each(xml: &str) -> impl Iterator<Item = String> {
    let items: Vec<_> =
        pattern!(r"(?s)<item[\s>].*?</item>|<entry[\s>].*?</entry>").find_iter(xml).collect();
    let head = &xml[..items.first().map_or(0, regex::Match::start)];
    let tail = &xml[items.last().map_or(0, regex::Match::end)..];
    items.into_iter().take(MOST_ITEMS).map(move |item| format!("{head}{}{tail}", item.as_str()))
}

fn source(entry: Entry, publisher: Option<&str>) -> Option<Source> {
    let link =
        entry.links.iter().find(|link| matches!(link.rel.as_deref(), None | Some("alternate")));
    let link = link.and_then(|link| net::parse_url(&link.href).ok());
    let published =
        entry.published.or(entry.updated).map(|time| Stamp::from_unix(time.timestamp()));
    let content = entry
        .content
        .and_then(|content| Some(as_text(&content.body?, content.content_type.as_str())));
    let text = content.or(entry.summary.as_ref().map(words)).unwrap_or_default();
    // A microblog's items have no titles.
    let opening = || Some(text[sentences(&text).into_iter().next()?].to_owned());
    let title =
        entry.title.as_ref().map(words).filter(|title| !title.is_empty()).or_else(opening)?;
    let names = entry.authors.iter().filter_map(|person| person.name.as_deref());
    let names = names.collect::<Vec<_>>().join(", ");
    Some(Source::new(&title, link.as_ref(), published, &text).by(publisher, Some(&names)))
}

fn words(text: &feed_rs::model::Text) -> String {
    as_text(&text.content, text.content_type.as_str())
}

/// Plain text keeps its angle brackets, but feeds often escape its other signs twice. RSS cannot
/// say which kind a title is, and a closing tag shows markup.
fn as_text(text: &str, kind: &str) -> String {
    match kind.contains("html") || text.contains("</") {
        true => web::plain(text),
        false => web::plain(&text.replace('<', "&lt;")),
    }
}

/// The items that share at least three words with the story, the closest first. Half of the
/// words of `subject` must be in an item's opening, or two thirds of its title in the story's.
pub fn matching<'a>(
    subject: &str,
    text: &str,
    items: impl Iterator<Item = &'a Source>,
) -> Vec<&'a Source> {
    let words = |text: &str| terms(clip(text, OPENING)).into_iter().collect::<BTreeSet<_>>();
    let wanted = words(subject);
    let story = &wanted | &words(text);
    let closeness = |item: &'a Source| {
        let title = words(&item.title);
        let in_item = wanted.intersection(&(&title | &words(&item.text))).count();
        let in_story = title.intersection(&story).count();
        let is_close = (in_item >= 3 && 2 * in_item >= wanted.len())
            || (in_story >= 3 && 3 * in_story >= 2 * title.len());
        (is_close && !title.is_disjoint(&wanted)).then_some((in_item + in_story, item))
    };
    let mut found: Vec<_> = items.filter_map(closeness).collect();
    found.sort_by_key(|(shared, source)| Reverse((*shared, source.published)));
    found.into_iter().take(MOST_MATCHES).map(|(_, source)| source).collect()
}
