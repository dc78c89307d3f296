//! Who wrote a document: the user's word first, then a catalogue's, then what its pages show.

use std::collections::BTreeSet;

use substrate::document::{Details, Document, Format, Library};

use super::records::Records;
use crate::text::squashed;

/// A title and its first author stand within this many lines of a title page.
const HEAD_LINES: usize = 25;

pub fn details(document: &Document, library: &Library, records: &Records) -> Details {
    let read = records.of_title_page(document).unwrap_or_default();
    listed(document, library, records).or(read).or(document.details(&Library::default()))
}

/// What the user and the catalogues say.
pub fn listed(document: &Document, library: &Library, records: &Records) -> Details {
    let (stated, shown) = (document.stated(), shown(document, records));
    let mut own = library.find(&document.path, &stated.clone().or(shown.clone()));
    if own.entry.is_none() {
        own = on_title_page(document, library).cloned().unwrap_or_default();
    }
    let own = stated.or(own);
    let record = records.of_identifier(&own.clone().or(shown));
    own.or(record.unwrap_or_default())
}

fn shown(document: &Document, records: &Records) -> Details {
    records.of_title_page(document).unwrap_or_default().or(document.shown.clone())
}

/// The entry whose title and first author head a PDF, however its layout was understood.
fn on_title_page<'a>(document: &Document, library: &'a Library) -> Option<&'a Details> {
    let head = squashed(&document.title_page.lines().take(HEAD_LINES).collect::<String>());
    let title = |entry: &Details| squashed(entry.title.as_deref().unwrap_or_default());
    let fits = |entry: &&Details| {
        entry.authors.first().is_some_and(|first| head.contains(&squashed(&first.family)))
            && entry.title_words().len() > 2
            && head.contains(&title(entry))
    };
    let entries = library.entries().iter().filter(|_| !head.is_empty());
    entries.filter(fits).max_by_key(|entry| title(entry).len())
}

/// Where a PDF is sure of something else than the user's entry says. The entry stands.
pub fn disagreements(document: &Document, known: &Details, records: &Records) -> Vec<String> {
    let own =
        known.entry.clone().filter(|own| !own.key.is_empty() && document.format == Format::Pdf);
    let Some((key, own)) = own.map(|own| (own.key.clone(), own.details())) else {
        return Vec::new();
    };
    let shown = shown(document, records);

    let [a, b] = [&shown, &own].map(|details| BTreeSet::from_iter(details.title_words()));
    let is_other_title =
        !shown.title_unsure && a.intersection(&b).count() * 3 < a.len().min(b.len()) * 2;
    let title = shown.title.as_ref().zip(own.title.as_ref()).filter(|_| is_other_title);
    let first = shown.sure_authors().first().zip(own.authors.first());
    let first = first.filter(|(a, b)| {
        !squashed(&a.full()).contains(&squashed(&b.family))
            && !squashed(&b.full()).contains(&squashed(&a.family))
    });
    let year = shown.year().zip(own.year()).filter(|(a, b)| a != b);
    let found = [
        ("title", title.map(|(a, b)| (format!("“{a}”"), format!("“{b}”")))),
        ("first author", first.map(|(a, b)| (a.full(), b.full()))),
        ("year", year.map(|(a, b)| (a.to_string(), b.to_string()))),
    ];
    let line = |(what, values): (&str, Option<(String, String)>)| {
        let (printed, listed) = values?;
        Some(format!(
            "the PDF and your entry {key} disagree on the {what}: {printed} against {listed}, which is used"
        ))
    };
    found.into_iter().filter_map(line).collect()
}
