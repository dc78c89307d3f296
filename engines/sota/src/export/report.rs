//! A report read back, with its citations in any style brought to the form that a typesetter needs.

use std::path::{Path, PathBuf};

use substrate::{
    Error, Result,
    document::{Details, Library},
    text::front_matter,
};

use crate::{
    chapter::{self, Edit},
    cite::{
        bibliography::{PLACE_OF_LIST, reference},
        marks::{self, Citation, Id, Mark},
    },
    corpus::library,
    paths::companion,
    plan::is_language_code,
    wording,
};

pub struct Report {
    pub language: String,
    /// The entries of the works that it cites.
    pub bib: PathBuf,
    /// It cites by `[@key]`.
    pub has_keys: bool,
    pub body: String,
}

impl Report {
    pub fn parse(text: &str, path: &Path) -> Self {
        let front = front_matter::read(text).map(|(front, _)| front).unwrap_or_default();
        let language = front.text("language").filter(|code| is_language_code(code));
        let bib = front.text("bibliography").map(|name| path.with_file_name("").join(name));
        Self {
            language: language.unwrap_or_else(|| "en".to_owned()).replace('_', "-"),
            has_keys: bib.is_some(),
            bib: bib.unwrap_or_else(|| companion(path, "bib")),
            body: front_matter::split(text).1.to_owned(),
        }
    }

    fn entries(&self) -> Result<Vec<Details>> {
        let mut library = Library::default();
        match library::add(&mut library, &self.bib).first() {
            Some(fault) => {
                Err(Error::attention(fault)
                    .hint("correct it, or have `sota update` write it again"))
            }
            None => Ok(library.entries().to_vec()),
        }
    }

    /// Pandoc's Markdown, with numbers raised and references as paragraphs rather than headings.
    pub fn for_pandoc(&self) -> String {
        raised(&self.body)
    }

    /// The same with every work that has an entry cited by its key.
    pub fn by_key(&self) -> Result<String> {
        if self.has_keys {
            return Ok(self.for_pandoc());
        }
        let (entries, items) = (self.entries()?, marks::items(&self.body));
        let key_of = |id: &Id| {
            let item = items.iter().find(|item| Id::Number(item.number) == *id)?;
            let at = marks::record_of(&self.body[item.range.clone()], entries.iter())?;
            Some(marks::at_key(&entries[at].entry.as_ref()?.key))
        };
        let known = items.iter().filter(|item| key_of(&Id::Number(item.number)).is_some());
        let mut edits: Vec<_> = known.map(|item| Edit::remove(&self.body, &item.range)).collect();
        let end = items.last().map_or(self.body.len(), |item| item.range.end);
        edits.push(Edit::insert(end, format!("\n\n{PLACE_OF_LIST}")));
        let keyed = marks::rewrite(&chapter::edited(&self.body, &edits), |mark, _| {
            let (keyed, own): (Vec<_>, Vec<_>) =
                mark.citations.iter().partition(|c| key_of(&c.id).is_some());
            let keyed: Vec<_> =
                keyed.iter().filter_map(|c| Some(c.naming(&key_of(&c.id)?))).collect();
            let own = own.iter().filter_map(|citation| match (&citation.id, &citation.locator) {
                (Id::Number(n), Some(place)) => Some(format!(" [^{n}] ({place})")),
                (Id::Number(n), None) => Some(format!(" [^{n}]")),
                _ => None,
            });
            (!keyed.is_empty())
                .then(|| format!("[{}]{}", keyed.join("; "), own.collect::<String>()))
        });
        Ok(raised(&keyed))
    }

    /// CommonMark, in which a citation is a link to where `target` says and a reference opens with
    /// a link to `#entry-N`. `target` is given a mark's place in the body, a citation and its number.
    pub fn for_html(
        &self,
        mut target: impl FnMut(usize, &Citation, u32) -> String,
    ) -> Result<String> {
        let entries = if self.has_keys { self.entries()? } else { Vec::new() };
        let number = |id: &Id| match id {
            Id::Number(number) => Some(*number),
            Id::Key(key) => (1..)
                .zip(&entries)
                .find(|(_, e)| e.entry.as_ref().is_some_and(|own| own.key == *key))
                .map(|(n, _)| n),
            Id::Form(_) => None,
        };
        let body = marks::rewrite(&self.body, |mark, before| {
            let numbers: Vec<_> = mark
                .citations
                .iter()
                .map(|citation| number(&citation.id))
                .collect::<Option<_>>()?;
            let links = mark.citations.iter().zip(numbers).map(|(citation, number)| {
                format!(
                    "[{}]({})",
                    label(number, citation),
                    target(mark.range.start, citation, number)
                )
            });
            let links = links.collect::<Vec<_>>().join("[,](#ref-)");
            Some(joined(before, mark) + &links)
        });
        let list = (1..).zip(&entries).map(|(number, entry)| {
            let text = reference(entry, "", !entry.gaps().is_empty(), wording::of(&self.language));
            format!("[^{number}]: {text}\n\n")
        });
        let body = body.replace(PLACE_OF_LIST, &list.collect::<String>());
        Ok(with_items(&body, |number| format!("[{number}.](#entry-{number}) ")))
    }
}

fn raised(body: &str) -> String {
    let body = marks::rewrite(body, |mark, before| {
        let link = |citation: &Citation| match citation.id {
            Id::Number(number) => Some(format!("[{}](#ref-{number})", label(number, citation))),
            _ => None,
        };
        let links: Vec<_> = mark.citations.iter().map(link).collect::<Option<_>>()?;
        Some(format!("{}^{}^", joined(before, mark), links.join(",").replace(' ', "\\ ")))
    });
    with_items(&body, |number| format!("[{number}.]{{#ref-{number}}} "))
}

fn label(number: u32, citation: &Citation) -> String {
    citation.locator.as_ref().map_or(number.to_string(), |place| format!("{number} ({place})"))
}

/// Closes up the text before a raised number, and gives what must stand between them.
fn joined(before: &mut String, mark: &Mark) -> String {
    let prefix = mark.citations.first().map_or("", |citation| citation.prefix.trim());
    before.truncate(before.trim_end_matches(' ').len());
    match prefix {
        // After a figure it would read as a power, and after "!" as a picture.
        "" if before.ends_with(|c: char| c.is_numeric() || c == '!') => "\u{a0}".to_owned(),
        "" => String::new(),
        prefix => format!(" {prefix}"),
    }
}

/// Gives each reference another opening.
fn with_items(body: &str, opening: impl Fn(u32) -> String) -> String {
    let edit = |item: marks::Item| Edit {
        range: item.range.start..item.start,
        text: format!("\n{}", opening(item.number)),
    };
    chapter::edited(body, &marks::items(body).into_iter().map(edit).collect::<Vec<_>>())
}

/// For LaTeX, which prints the list itself. The heading stays over references of the user's own.
pub fn without_list(text: &str) -> String {
    let Some(at) = text.find(PLACE_OF_LIST) else { return text.to_owned() };
    let heading = text[..at].rfind("\n## ").unwrap_or(at);
    let is_bare = text[heading..at].trim().lines().count() <= 1;
    let after = text[at..].find("\n## ").map_or("", |next| &text[at + next..]);
    format!("{}{after}", &text[..if is_bare { heading } else { at }])
}
