//! What TI is given beside the input: the main text of its links, and matching items from feeds.

pub mod feeds;
mod web;

use substrate::{Error, Result, net::Url};

use crate::{
    source::Source,
    text::{urls, without_urls},
    trend::Trend,
};

const MOST_LINKS: usize = 5;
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
        let subject = format!("{} {title}", without_urls(&trend.text));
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
            gathered.add(Source::new("A", Url::parse(link).ok().as_ref(), None, "Text."));
        }
        assert_eq!(gathered.sources.len(), 2);
    }
}
