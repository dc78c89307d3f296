//! Sources from the network: a topic's own addresses, and what the search providers find.

mod pace;
mod page;
mod providers;
mod robots;
mod settings;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use substrate::text::content_words;
use substrate::{Error, ErrorKind, LiveCheck, Result, View, count};
use url::Url;

use crate::roadmap::Entry;
use crate::source::{Origin, Source};
use page::Fetcher;
use providers::Hit;
pub use settings::{Provider, Sources};

/// For searching, and again for fetching pages.
const TIME_ALLOWED: Duration = Duration::from_secs(3 * 60);

/// What the network gave.
#[derive(Default)]
pub struct Retrieved {
    pub sources: Vec<Source>,
    /// Each provider or address that failed, with the cause.
    pub skipped: Vec<String>,
    /// Every one of the topic's own addresses failed in a way that may pass, and nothing else came.
    pub outage: Option<Error>,
    /// A provider failed in a way that may pass, while others answered.
    pub setback: Option<Error>,
}

/// Fails only if a provider lacks its key, or all fail through no fault of the topic.
pub fn retrieve(cx: &View, settings: &Sources, entry: &Entry) -> Result<Retrieved> {
    let mut found = Retrieved::default();
    let wanted = entry.profile.sources_to_seek();
    let title = [crate::prose::plain(&entry.title)];
    let hits = search(cx, settings, &title, &angles(&title[0], entry), wanted, &mut found)?;
    Ok(fetch(cx, settings, &entry.urls, hits, found))
}

/// What the writer's own queries find, but for the pages at the `known` addresses.
pub fn search_again(
    cx: &View,
    settings: &Sources,
    queries: &[String],
    known: &[&str],
) -> Result<Retrieved> {
    let mut found = Retrieved::default();
    let mut hits = search(cx, settings, queries, &[], 5 * queries.len(), &mut found)?;
    hits.retain(|hit| !matches!(hit, Hit::Link(url) if known.contains(&url.as_str())));
    Ok(fetch(cx, settings, &[], hits, found))
}

/// Puts the whole work in the place of each abstract that has an open copy, for as long as time
/// allows, and says of how many.
pub fn read_in_full(
    cx: &View,
    settings: &Sources,
    sources: &mut [Source],
    skipped: &mut Vec<String>,
) -> usize {
    let (mut fetcher, started, mut read) = (Fetcher::new(settings), Instant::now(), 0);
    for source in sources {
        let Some(url) = source.full_text.take().and_then(|url| Url::parse(&url).ok()) else {
            continue;
        };
        let whole = match started.elapsed() > TIME_ALLOWED {
            true => Err(Error::bad_item("no time was left to fetch it")),
            false => fetcher.source(cx, &url, Origin::Search),
        };
        match whole {
            // A page that only asks for a login is shorter than the abstract.
            Ok(whole) if whole.text.len() > source.text.len() => {
                source.text = format!("{}\n\n## Full text\n\n{}", source.text, whole.text);
                source.sha256 = substrate::files::digest(&source.text);
                source.disarm();
                read += 1;
            }
            Ok(_) => skipped.push(format!("{}: it is no full text", shown(&url))),
            Err(error) => {
                skipped.push(format!("{}: {}; its abstract is used", shown(&url), error.message()))
            }
        }
    }
    read
}

fn fetch(
    cx: &View,
    settings: &Sources,
    urls: &[Url],
    hits: Vec<Hit>,
    mut found: Retrieved,
) -> Retrieved {
    let own = urls.iter().map(|url| Hit::Link(url.clone()));
    let (mut fetcher, started) = (Fetcher::new(settings), Instant::now());
    let (mut seen, mut passing) = (HashSet::new(), Vec::new());
    for hit in own.chain(hits) {
        match hit {
            Hit::Whole(source) => found.sources.push(*source),
            Hit::Link(mut url) => {
                let origin = if urls.contains(&url) { Origin::Given } else { Origin::Search };
                url.set_fragment(None);
                if !seen.insert(url.clone()) {
                    continue;
                }
                if origin == Origin::Search && started.elapsed() > TIME_ALLOWED {
                    found.skipped.push(format!("{}: no time was left to fetch it", shown(&url)));
                    continue;
                }
                match fetcher.source(cx, &url, origin) {
                    Ok(source) => found.sources.push(source),
                    Err(error) => {
                        found.skipped.push(format!("{}: {}", shown(&url), error.message()));
                        passing.extend((error.kind() == ErrorKind::Outage).then_some(error));
                    }
                }
            }
        }
    }
    found.outage =
        passing.pop().filter(|_| passing.len() + 1 == seen.len() && found.sources.is_empty());
    found
}

/// The providers are asked side by side, each at its own pace.
fn search(
    cx: &View,
    settings: &Sources,
    queries: &[String],
    angles: &[String],
    wanted: usize,
    found: &mut Retrieved,
) -> Result<Vec<Hit>> {
    let clients =
        settings.providers().into_iter().map(|one| providers::Client::new(cx, settings, one));
    let clients: Vec<providers::Client> = clients.collect::<Result<_>>()?;
    let results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = clients
            .into_iter()
            .map(|client| scope.spawn(move || client.search(queries, angles, wanted)))
            .collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).collect()
    });
    let has_failed = results.iter().all(|(hits, failure)| hits.is_empty() && failure.is_some());
    let (hits, failures): (Vec<Vec<Hit>>, Vec<Option<Error>>) = results.into_iter().unzip();
    let failures = Vec::from_iter(failures.into_iter().flatten());
    found.skipped.extend(failures.iter().map(|failure| failure.message().to_owned()));
    if has_failed && failures.iter().any(|failure| failure.kind() != ErrorKind::BadItem) {
        let causes = found.skipped.join("; ");
        return Err(Error::outage(format!("every search provider failed: {causes}"))
            .hint("the next tick tries again; `sources.search` chooses the providers"));
    }
    found.setback = failures.into_iter().find(|failure| failure.kind() == ErrorKind::Outage);
    Ok(hits.into_iter().flatten().collect())
}

/// The words that are added to the title, for one more search each.
fn angles(title: &str, entry: &Entry) -> [String; 2] {
    let named = content_words(title);
    let mut stress = content_words(entry.brief.as_deref().unwrap_or_default());
    stress.retain(|word| !named.contains(word));
    stress.truncate(2);
    let first = if stress.is_empty() { "overview".to_owned() } else { stress.join(" ") };
    [first, "limitations".to_owned()]
}

/// One search at each provider.
pub fn live_checks<'a>(cx: &'a View, settings: &'a Sources) -> Vec<LiveCheck<'a>> {
    let check = |provider: Provider| {
        let cost = match provider {
            Provider::Brave | Provider::Openalex => {
                "one search, which counts against your allowance"
            }
            _ => "one search, free",
        };
        LiveCheck::new(&provider.to_string(), cost, move || {
            Ok(count(providers::Client::new(cx, settings, provider)?.probe()?, "result"))
        })
    };
    settings.providers().into_iter().map(check).collect()
}

/// For the log, so without a query, which may hold a key.
fn shown(url: &Url) -> &str {
    &url[..url::Position::AfterPath]
}
