//! What TI is given beside the input: the main text of its links, and the same story from feeds and a search.

pub mod feeds;
pub mod search;
mod web;

use substrate::{Error, Result, net::Url};

use self::search::Searcher;
use crate::{
    source::Source,
    text::{urls, without_urls},
    trend::Trend,
};

const MOST_LINKS: usize = 5;
const MOST_FOUND: usize = 4;
/// A note or an item this long is worth a run even when its links are dead.
const STANDS_ALONE: usize = 200;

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
        let lenient = lenient || (trend.body.is_some() && without_urls(text).len() >= STANDS_ALONE);
        let mut links: Vec<Url> = Vec::new();
        for url in urls(text).filter_map(|url| Url::parse(url).ok()) {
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
        let link = item.source.link();
        match link.map(|link| web::page(&link, &item.feed)) {
            Some(Ok(page)) => gathered.add(page),
            Some(Err(error)) => gathered.missed.push(error),
            None => {}
        }
        gathered
    }

    /// Adds the feeds' items and the web's pages that tell the same story.
    pub fn corroborate(&mut self, trend: &Trend, items: &[feeds::Item], web: Option<&Searcher>) {
        let lead = self.sources.first().cloned().unwrap_or_else(|| Source::new("", None, None, ""));
        let typed = without_urls(&trend.text);
        let subject = format!("{typed} {}", lead.title);
        for item in feeds::matching(&subject, &lead.text, items.iter().map(|item| &item.source)) {
            self.add(item.clone());
        }
        let Some(web) = web else { return };
        let query = if trend.is_only_links() { &lead.title } else { &typed };
        let hits = match web.search(query) {
            Ok(hits) => hits,
            Err(error) => return self.missed.push(error),
        };
        let is_new = |hit: &&Source| !self.sources.iter().any(|known| known.is(hit));
        let mut found = feeds::matching(&subject, &lead.text, hits.iter().filter(is_new));
        found.truncate(MOST_FOUND);
        let links: Vec<_> = found.iter().filter_map(|hit| hit.link()).collect();
        let pages = side_by_side(&links, |link| web::page(link, web.url()));
        for (hit, page) in found.into_iter().zip(pages) {
            // A snippet is cut anywhere, so it is no source by itself.
            match page {
                Ok(page) => {
                    self.add(Source { published: page.published.or(hit.published), ..page })
                }
                Err(error) => self.missed.push(error),
            }
        }
    }

    /// Two copies of one article are one source.
    fn add(&mut self, source: Source) {
        let Some(known) = self.sources.iter_mut().find(|known| known.is(&source)) else {
            return self.sources.push(source);
        };
        known.author = known.author.take().or(source.author);
        known.publisher = known.publisher.take().or(source.publisher);
        known.published = known.published.or(source.published);
        if source.text.contains(&known.text) {
            known.text = source.text;
        } else if !known.text.contains(&source.text) {
            known.text = format!("{}\n\n{}", known.text, source.text);
        }
    }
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
    fn one_article_under_two_links_is_one_source() {
        let mut gathered = Gathered::default();
        for link in [
            "https://example.org/a/?utm_source=rss",
            "http://example.org/a#top",
            "http://example.org/a?id=2",
        ] {
            let title = if link.ends_with("id=2") { "B" } else { "A" };
            gathered.add(Source::new(title, Url::parse(link).ok().as_ref(), None, "Text."));
        }
        assert_eq!(gathered.sources.len(), 2);
    }
}
