//! Sources from the network: a topic's own addresses, and what the search providers find.

mod pace;
mod page;
mod providers;
mod robots;
mod settings;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use substrate::text::content_words;
use substrate::{Error, ErrorKind, Result, View};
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
}

/// Fails only if every provider does, or one lacks its key.
pub fn retrieve(cx: &View, settings: &Sources, entry: &Entry) -> Result<Retrieved> {
    let mut found = Retrieved::default();
    let hits = search(cx, settings, entry, &mut found.skipped)?;
    let own = entry.urls.iter().map(|url| Hit::Link(url.clone()));
    let (mut fetcher, started) = (Fetcher::new(settings), Instant::now());
    let (mut seen, mut passing) = (HashSet::new(), Vec::new());
    for hit in own.chain(hits) {
        match hit {
            Hit::Whole(source) => found.sources.push(*source),
            Hit::Link(mut url) => {
                let origin = if entry.urls.contains(&url) { Origin::Given } else { Origin::Search };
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
    Ok(found)
}

/// The providers are asked side by side, each at its own pace.
fn search(
    cx: &View,
    settings: &Sources,
    entry: &Entry,
    skipped: &mut Vec<String>,
) -> Result<Vec<Hit>> {
    let (angles, wanted) = (angles(entry), entry.profile.sources_to_seek());
    let clients =
        settings.providers().into_iter().map(|one| providers::Client::new(cx, settings, one));
    let clients: Vec<providers::Client> = clients.collect::<Result<_>>()?;
    let results: Vec<_> = std::thread::scope(|scope| {
        let angles = &angles;
        let threads: Vec<_> = clients
            .into_iter()
            .map(|client| scope.spawn(move || client.search(angles, wanted)))
            .collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).collect()
    });
    let is_down = !results.is_empty()
        && results.iter().all(|(hits, failure)| hits.is_empty() && failure.is_some());
    let (hits, failures): (Vec<Vec<Hit>>, Vec<Option<String>>) = results.into_iter().unzip();
    skipped.extend(failures.into_iter().flatten());
    if is_down {
        return Err(Error::outage(format!("every search provider failed: {}", skipped.join("; ")))
            .hint("the next tick tries again; `sources.search` chooses the providers"));
    }
    Ok(hits.into_iter().flatten().collect())
}

fn angles(entry: &Entry) -> Vec<String> {
    let title = crate::prose::plain(&entry.title);
    let named = content_words(&title);
    let mut stress = content_words(entry.brief.as_deref().unwrap_or_default());
    stress.retain(|word| !named.contains(word));
    stress.truncate(2);
    let second = if stress.is_empty() { "overview".to_owned() } else { stress.join(" ") };
    vec![title.clone(), format!("{title} {second}"), format!("{title} limitations")]
}

/// For the log, so without a query, which may hold a key.
fn shown(url: &Url) -> &str {
    &url[..url::Position::AfterPath]
}
