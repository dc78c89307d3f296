//! The model reads title pages. Code keeps only what stands on them.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    ErrorKind, Locked, Result,
    document::{Document, Entry, person::Person},
    model::{self, Prompt, Request, estimate_tokens, fence},
    say,
    text::{bare_words, one_line},
};

use super::records::name_of_page;
use crate::{cite::bibtex, paths::shown, roles, text::squashed};

const PROMPT: Prompt = Prompt::new("title-pages.md", include_str!("../../prompts/title-pages.md"));
const MOST_IN_A_CALL: usize = 7;

#[derive(Deserialize, JsonSchema)]
struct Readings {
    /// One for each document, in order.
    documents: Vec<Reading>,
}

#[derive(Deserialize, JsonSchema)]
struct Reading {
    title: Option<String>,
    authors: Vec<Name>,
    year: Option<u16>,
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    given: String,
    family: String,
}

#[derive(Debug, thiserror::Error)]
#[error("`documents` needs exactly {0} items")]
struct Miscounted(usize);

/// A record for each document, but for those of a call whose replies were unusable.
pub fn read(cx: &Locked, unit: &str, documents: &[Document]) -> Result<Vec<(String, Entry)>> {
    let request = |pages: &str| -> Result<Request> {
        let prompt = cx.prompt(&PROMPT, &[("pages", pages)])?;
        Ok(Request::new(unit, roles::PLANNER, prompt).label("title pages"))
    };
    let longest = documents.iter().map(|d| estimate_tokens(&d.title_page) + 30).max().unwrap_or(1);
    let batches = documents.chunks((cx.room(&request("")?)? / longest).clamp(1, MOST_IN_A_CALL));
    let batches: Vec<_> = batches.collect();
    let requests = batches.iter().map(|batch| {
        let pages = (1..).zip(*batch).map(|(n, d)| fence(&format!("Document {n}"), &d.title_page));
        request(&pages.collect::<Vec<_>>().join("\n\n"))
    });
    let requests = requests.collect::<Result<Vec<_>>>()?;
    let answers = cx.ask_all_checked(&requests, |at, Readings { documents }| {
        let count = batches[at].len();
        if documents.len() == count { Ok(documents) } else { Err(Miscounted(count)) }
    });
    let records = batches.iter().zip(answers).map(|(batch, answer)| match answer {
        Ok(answer) => {
            let read = batch.iter().zip(answer.value);
            Ok(read.map(|(d, reading)| (name_of_page(d), reading.held_to(&d.title_page))).collect())
        }
        Err(error) if error.kind() == ErrorKind::BadItem => {
            let names =
                Vec::from_iter(batch.iter().map(|document| shown(&document.path))).join(", ");
            say(format!("Only the layout tells who wrote {names}: {}", error.message()));
            Ok(Vec::new())
        }
        Err(error) => Err(error),
    });
    Ok(model::all(records.collect())?.concat())
}

impl Reading {
    /// Each field, if all of it is on the page. A title or a given name may mend a garbled letter.
    fn held_to(self, page: &str) -> Entry {
        let (letters, tokens) =
            (squashed(page), Vec::from_iter(page.split_whitespace().map(squashed)));
        let is_near = |text: &str| {
            bare_words(text).map(squashed).all(|word| {
                let is_like = |token: &String| strsim::levenshtein(token, &word) <= word.len() / 4;
                letters.contains(&word) || tokens.iter().any(is_like)
            })
        };
        let is_there = |name: &Name| {
            let family = squashed(&name.family);
            !family.is_empty() && letters.contains(&family) && is_near(&name.given)
        };
        let has_authors = !self.authors.is_empty() && self.authors.iter().all(is_there);
        let person =
            |name: &Name| Person { given: one_line(&name.given), family: one_line(&name.family) };
        let title = self.title.filter(|title| is_near(title));
        let fields = [
            ("title", title.map(|title| bibtex::escape(&one_line(&title)))),
            (
                "author",
                has_authors
                    .then(|| bibtex::names(&Vec::from_iter(self.authors.iter().map(person)))),
            ),
            ("year", self.year.map(|year| year.to_string()).filter(|year| page.contains(year))),
        ];
        let fields = fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        Entry { key: String::new(), kind: "misc".to_owned(), fields: fields.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_on_the_page_is_dropped_and_a_garbled_word_may_be_mended() {
        let read = |title: &str, family: &str, year| {
            let authors = vec![Name { given: "Arsène".into(), family: family.into() }];
            let reading = Reading { title: Some(title.into()), authors, year: Some(year) };
            reading.held_to("TIDES SIMPLI&ED\nArs`ene Lupin\nDover, 1905").details().gaps()
        };
        assert_eq!(read("Tides simplified", "Lupin", 1905), [""; 0]);
        assert_eq!(read("Tides explained", "Lupine", 1906), ["title", "author", "year"]);
    }
}
