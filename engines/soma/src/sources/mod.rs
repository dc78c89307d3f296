//! What TI is given beside the input: the main text of its links, and matching items from feeds.

pub mod feeds;
mod web;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, Stamp, net::Url, text::one_line};

use crate::trend::{self, Trend, clip};

const MOST_LINKS: usize = 5;
const LONGEST_TEXT: usize = 60_000;
/// A note or an item this long is worth a run even when its links are dead.
const STANDS_ALONE: usize = 200;
const HOUR: Duration = Duration::from_secs(60 * 60);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub title: String,
    pub url: Option<String>,
    pub published: Option<Stamp>,
    pub text: String,
}

impl Source {
    pub fn new(title: &str, url: Option<&Url>, published: Option<Stamp>, text: &str) -> Self {
        let title = one_line(title);
        let (title, text) =
            (clip(&title, 300).to_owned(), clip(text.trim(), LONGEST_TEXT).to_owned());
        Self { title, url: url.map(Url::to_string), published, text }
    }

    /// The same for every copy of one article, whatever tracking its link carries.
    pub fn identity(&self) -> String {
        let Some(url) = self.url.as_deref().and_then(|url| Url::parse(url).ok()) else {
            return self.title.to_lowercase();
        };
        let query = url.query().into_iter().flat_map(|query| query.split('&'));
        let query: Vec<_> = query.filter(|pair| !pair.starts_with("utm_")).collect();
        format!("{}{}?{}", url.authority(), url.path().trim_end_matches('/'), query.join("&"))
    }

    /// A date more than a day ahead is a mistake, not news.
    fn is_younger_than(&self, hours: u32, now: Stamp) -> bool {
        self.published
            .is_some_and(|then| now.since(then) < hours * HOUR && then.since(now) <= 24 * HOUR)
    }
}

/// The sources of one trend, the input's own first, and what could not be had.
#[derive(Debug, Default)]
pub struct Gathered {
    pub sources: Vec<Source>,
    pub missed: Vec<Error>,
}

impl Gathered {
    /// Fetches the links that the operator gave. A dead one is an error, unless `lenient` or the
    /// input is a note that says enough by itself.
    pub fn from_links(trend: &Trend, lenient: bool) -> Result<Self> {
        let text = match &trend.body {
            // A note that names its source is a clipped article, whose links are someone else's.
            Some(Source { url: Some(_), .. }) => "",
            Some(note) => &note.text,
            None => &trend.text,
        };
        let lenient =
            lenient || (trend.body.is_some() && trend::without_urls(text).len() >= STANDS_ALONE);
        let mut links: Vec<Url> = Vec::new();
        for url in trend::urls(text).filter_map(|url| Url::parse(url).ok()) {
            if links.len() < MOST_LINKS && !links.contains(&url) {
                links.push(url);
            }
        }
        let mut gathered =
            Self { sources: trend.body.iter().cloned().collect(), missed: Vec::new() };
        for page in side_by_side(&links, |url| web::page(url, url)) {
            match page {
                Ok(page) => gathered.add(page),
                Err(error) if lenient => gathered.missed.push(error),
                Err(error) => return Err(error),
            }
        }
        Ok(gathered)
    }

    /// The item, with the text of its page if that can be had.
    pub fn from_item(item: &feeds::Item) -> Self {
        let mut gathered = Self { sources: vec![item.source.clone()], missed: Vec::new() };
        let link = item.source.url.as_deref().and_then(|url| Url::parse(url).ok());
        match link.map(|link| web::page(&link, &item.feed)) {
            Some(Ok(page)) => gathered.add(page),
            Some(Err(error)) => gathered.missed.push(error),
            None => {}
        }
        gathered
    }

    /// Adds the items that tell the same story.
    pub fn corroborate(&mut self, trend: &Trend, items: &[feeds::Item]) {
        let (title, text) = self.sources.first().map_or(("", ""), |lead| (&lead.title, &lead.text));
        let subject = format!("{} {title}", trend::without_urls(&trend.text));
        for item in feeds::matching(&subject, text, items) {
            self.add(item.clone());
        }
    }

    /// Two copies of one article are one source.
    fn add(&mut self, source: Source) {
        let Some(known) =
            self.sources.iter_mut().find(|known| known.identity() == source.identity())
        else {
            return self.sources.push(source);
        };
        known.published = known.published.or(source.published);
        if source.text.contains(&known.text) {
            known.text = source.text;
        } else if !known.text.contains(&source.text) {
            known.text = format!("{}\n\n{}", known.text, source.text);
        }
    }
}

/// The most stars of confidence that these sources can bear.
pub fn stars(sources: &[Source], now: Stamp) -> u8 {
    let younger =
        |hours| sources.iter().filter(|source| source.is_younger_than(hours, now)).count();
    match (younger(48), younger(72)) {
        (3.., _) => 3,
        (_, 2..) => 2,
        _ => 1,
    }
}

/// A time as pages and notes give it. A day alone is its midnight, UTC.
pub fn stamp(text: &str) -> Option<Stamp> {
    let text = text.trim();
    let midnight = || format!("{}T00:00:00Z", clip(text, 10)).parse().ok();
    text.parse().ok().or_else(|| Stamp::from_rfc2822(text)).or_else(midnight)
}

/// Fetches several at a time, so that slow servers do not add up. Results keep their order.
fn side_by_side<T: Send>(urls: &[Url], fetch: impl Fn(&Url) -> Result<T> + Sync) -> Vec<Result<T>> {
    let broke = |url: &Url| {
        Err(Error::bad_item(format!("cannot make sense of {}", substrate::net::shown(url))))
    };
    let batch = |urls: &[Url]| {
        std::thread::scope(|scope| {
            let running: Vec<_> =
                urls.iter().map(|url| (url, scope.spawn(|| fetch(url)))).collect();
            let results = running
                .into_iter()
                .map(|(url, thread)| thread.join().unwrap_or_else(|_| broke(url)));
            results.collect::<Vec<_>>()
        })
    };
    urls.chunks(8).flat_map(batch).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_are_counted_from_the_ages_of_the_sources() {
        let now: Stamp = "2026-05-16T09:00:00Z".parse().unwrap();
        let aged = |hours: &i64| {
            Source::new("", None, Some(Stamp::from_unix(now.unix() - hours * 3_600)), "")
        };
        for (ages, expected) in [
            (&[1, 20, 47][..], 3),
            (&[1, 20, 48], 2),
            (&[1, 71], 2),
            (&[1, 72], 1),
            (&[1, -100, -100], 1),
            (&[], 1),
        ] {
            assert_eq!(
                stars(&ages.iter().map(aged).collect::<Vec<_>>(), now),
                expected,
                "{ages:?}"
            );
        }
    }

    #[test]
    fn one_article_under_two_links_is_one_source() {
        let mut gathered = Gathered::default();
        for link in [
            "https://example.org/a/?utm_source=rss",
            "http://example.org/a#top",
            "http://example.org/a?id=2",
        ] {
            gathered.add(Source::new("A", Url::parse(link).ok().as_ref(), None, "Text."));
        }
        assert_eq!(gathered.sources.len(), 2);
    }
}
