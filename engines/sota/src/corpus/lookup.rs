//! A work's record from Crossref or OpenAlex, by its identifier. Nothing else is sent.

use std::time::Duration;

use serde_json::{Value, json};
use substrate::{
    Context, Error, Event, LiveCheck, Result, View,
    document::{Details, Document, Entry, person::Person},
    net, say,
};

use super::records::{Records, doi_of};
use crate::{cite::csl, config::Config, events::Logged, paths::shown, text::squashed};

/// Crossref allows five requests a second.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, strum::Display)]
enum Catalogue {
    Crossref,
    OpenAlex,
}

const CATALOGUES: [Catalogue; 2] = [Catalogue::Crossref, Catalogue::OpenAlex];

/// The records not yet stored. A catalogue that fails is named, and is not asked again in this run.
pub(super) fn all(
    cx: &Context,
    config: &Config,
    wanted: &[(&Document, Details)],
    stored: &Records,
) -> Result<Vec<(String, Entry)>> {
    let (mut open, mut found) = (CATALOGUES.to_vec(), Vec::new());
    for (document, known) in
        wanted.iter().filter(|(_, known)| stored.of_identifier(known).is_none())
    {
        let Some(doi) = doi_of(known).filter(|_| !open.is_empty()) else { continue };
        let record = open.clone().into_iter().find_map(|catalogue| {
            let record = catalogue.get(cx, config, &doi).unwrap_or_else(|error| {
                say(format!(
                    "Nothing more is looked up in {catalogue} this time: {}",
                    error.message()
                ));
                open.retain(|other| *other != catalogue);
                None
            });
            record.map(|record| (catalogue, record))
        });
        let outcome = match record {
            Some((catalogue, record)) if is_of(&record, document) => {
                found.push((doi.clone(), record));
                format!("{catalogue} has it")
            }
            Some((catalogue, _)) => {
                format!("its record in {catalogue} is of another work, and was not used")
            }
            None => "no record was found".to_owned(),
        };
        let line = format!("{doi} for {}: {outcome}", shown(&document.path));
        say(format!("Looked up {line}"));
        cx.log(Event::new(Logged::LookedUp, "", line))?;
    }
    Ok(found)
}

/// A first page may print the DOI of its volume, or of a work that it corrects.
fn is_of(record: &Entry, document: &Document) -> bool {
    let (page, words) = (squashed(&document.title_page), record.clone().details().title_words());
    page.is_empty()
        || words.iter().filter(|word| page.contains(*word)).count() * 4 > words.len() * 3
}

pub fn live_checks<'a>(cx: &'a View, config: &'a Config) -> Vec<LiveCheck<'a>> {
    const KNOWN: &str = "10.1145/359545.359563";
    let check = |catalogue: Catalogue| {
        LiveCheck::new(&catalogue.to_string(), "one lookup by DOI, free", move || {
            let title = catalogue.get(cx, config, KNOWN)?.and_then(|record| record.details().title);
            let unknown = || Error::attention(format!("{catalogue} has no record of {KNOWN}"));
            Ok(format!(
                "{KNOWN} is “{}”",
                title.ok_or_else(|| unknown().hint("check its address"))?
            ))
        })
    };
    CATALOGUES.into_iter().filter(|_| config.lookup).map(check).collect()
}

impl Catalogue {
    fn get(self, cx: &View, config: &Config, doi: &str) -> Result<Option<Entry>> {
        let (base, name, key) = match self {
            Self::Crossref => (&config.crossref_url, doi.to_owned(), None),
            Self::OpenAlex => {
                (&config.openalex_url, format!("doi:{doi}"), cx.secret("OPENALEX_API_KEY"))
            }
        };
        let mut url = net::parse_url(base)?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("works").extend(name.split('/'));
        }
        if !net::is_loopback(&url) {
            std::thread::sleep(PAUSE);
        }
        // Both redirect from a record that was merged into another.
        let (_, response) = net::follow(&url, |at| {
            let key = key.iter().filter(|_| at.origin() == url.origin());
            Ok(key
                .fold(net::Request::get(at.clone()), |get, key| get.query("api_key", key.expose()))
                .send()?)
        })?;
        if response.status == 404 {
            return Ok(None);
        }
        let reply = response.parse::<Value>().ok().filter(|_| response.is_success());
        let reply = reply.ok_or_else(|| {
            Error::outage(format!("{self} answered {}: {}", response.status, response.excerpt()))
        })?;
        let item = if self == Self::Crossref { reply["message"].clone() } else { as_csl(&reply) };
        let entry = Entry { key: String::new(), ..csl::entry(&item) };
        Ok(entry.get("title").is_some().then_some(entry))
    }
}

fn as_csl(work: &Value) -> Value {
    let authors = work["authorships"].as_array().into_iter().flatten();
    let authors = authors.filter_map(|one| Person::parse(one["author"]["display_name"].as_str()?));
    let (source, place) = (&work["primary_location"]["source"], &work["biblio"]);
    let pages = place["first_page"].as_str().zip(place["last_page"].as_str());
    json!({
        "type": match source["type"].as_str() {
            Some("journal") => "article-journal",
            Some("conference") => "paper-conference",
            _ => "document",
        },
        "title": work["title"],
        "author": authors.collect::<Vec<_>>(),
        "issued": {"date-parts": [[work["publication_year"]]]},
        "container-title": source["display_name"],
        "volume": place["volume"],
        "issue": place["issue"],
        "page": pages.map(|(first, last)| format!("{first}-{last}")),
        "DOI": work["doi"].as_str().map(|doi| doi.trim_start_matches("https://doi.org/")),
    })
}
