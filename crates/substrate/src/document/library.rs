//! The user's bibliography, from BibTeX, and which entry is that of a file.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use biblatex::{RawBibliography, RawChunk};
use unicode_normalization::UnicodeNormalization;

use super::{
    details::{Details, Entry, arxiv_in, doi_in, web_address},
    latex,
};
use crate::text::{Date, MONTHS, is_in, month_number, unaccented};

/// Entries, in the order of their files.
#[derive(Default)]
pub struct Library {
    records: Vec<Details>,
    /// The files that entries name, by their last component, each with its entry's place.
    files: HashMap<String, Vec<(PathBuf, usize)>>,
    titles: HashMap<Vec<String>, Vec<usize>>,
}

/// An entry that breaks the syntax, with its line.
#[derive(Debug, thiserror::Error)]
#[error("the entry on line {0} has an error: {1}")]
pub struct BibError(usize, biblatex::ParseErrorKind);

impl Library {
    /// Adds the entries of a file's text, and returns what is wrong with the others.
    pub fn add(&mut self, text: &str) -> Vec<BibError> {
        let mut faults = Vec::new();
        bibtex(&text.nfc().collect::<String>(), &mut faults).into_iter().for_each(|e| self.push(e));
        faults
    }

    /// Adds one entry.
    pub fn push(&mut self, entry: Entry) {
        // Zotero and JabRef write `description:path:type`, with semicolons between files.
        let files = entry.get("file").unwrap_or_default().replace("\\_", "_").replace('\\', "/");
        for file in files.split([';', ':']).filter(|piece| piece.contains('.')) {
            let file = PathBuf::from(file.replace(['{', '}'], ""));
            self.files.entry(last_name(&file)).or_default().push((file, self.records.len()));
        }
        let details = entry.details();
        self.titles.entry(details.title_words()).or_default().push(self.records.len());
        self.records.push(details);
    }

    /// What the entries say of a file: those that name it, then its DOI or arXiv id, then its title.
    pub fn find(&self, file: &Path, known: &Details) -> Details {
        let named = self.files.get(&last_name(file)).map_or(&[][..], Vec::as_slice);
        let closest = named.iter().map(|(named, _)| shared_ending(named, file)).max().unwrap_or(0);
        let named: Vec<_> =
            named.iter().filter(|(named, _)| shared_ending(named, file) == closest).collect();
        // Reference managers give many files one name, each in a folder of its own.
        let is_ambiguous = closest == 1 && named.windows(2).any(|pair| pair[0].0 != pair[1].0);
        let by_file = named.into_iter().filter(|_| !is_ambiguous);
        let found =
            by_file.fold(Details::default(), |all, (_, at)| all.or(self.records[*at].clone()));

        let known = found.clone().or(known.clone());
        let by_title = || {
            let same = self.titles.get(&known.title_words()).filter(|_| known.title.is_some())?;
            let same = same.iter().map(|&at| &self.records[at]);
            same.min_by_key(|entry| (entry.gaps().len(), entry.is_preprint()))
        };
        let by_identifier = self.records.iter().find(|entry| entry.has_identifier_of(&known));
        let other = by_identifier.or_else(by_title).cloned().unwrap_or_default();
        // An entry with gaps, or a garbled title's, yields its key to a whole one.
        if found.gaps().len() > other.gaps().len() && other.entry.is_some() {
            other.or(found)
        } else {
            found.or(other)
        }
    }

    /// All of them.
    pub fn entries(&self) -> &[Details] {
        &self.records
    }
}

fn last_name(file: &Path) -> String {
    unaccented(&file.file_name().unwrap_or_default().to_string_lossy())
}

/// How many of two paths' last components are the same.
fn shared_ending(a: &Path, b: &Path) -> usize {
    a.ancestors()
        .zip(b.ancestors())
        .take_while(|(a, b)| a.file_name().is_some() && last_name(a) == last_name(b))
        .count()
}

/// Each entry is parsed alone, so that a broken one does not cost the rest.
fn bibtex(text: &str, faults: &mut Vec<BibError>) -> Vec<Entry> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut strings, mut entries, mut line) = (HashMap::<String, String>::new(), Vec::new(), 1);
    for group in lines.chunk_by(|_, next| !next.trim_start().starts_with('@')) {
        let (source, start) = (group.concat(), line);
        line += group.len();
        let raw = match RawBibliography::parse(&source) {
            Ok(raw) => raw,
            Err(_) if source.trim_start().to_lowercase().starts_with("@comment") => continue,
            Err(error) => {
                faults.push(BibError(start, error.kind));
                continue;
            }
        };
        let field = |pair: &biblatex::Pair, strings: &HashMap<String, String>| {
            let parts = pair.value.v.iter().map(|chunk| match chunk.v {
                RawChunk::Normal(text) => text,
                RawChunk::Abbreviation(name) => {
                    let month = month_number(name).map(|month| MONTHS[usize::from(month) - 1]);
                    strings.get(&name.to_lowercase()).map(String::as_str).or(month).unwrap_or(name)
                }
            });
            let value: String = parts.collect();
            // Definitions that double one another would fill the memory.
            (pair.key.v.to_lowercase(), value[..value.floor_char_boundary(1 << 16)].to_owned())
        };
        for pair in &raw.abbreviations {
            let (name, value) = field(pair, &strings);
            strings.insert(name, value);
        }
        entries.extend(raw.entries.iter().map(|entry| Entry {
            key: entry.v.key.v.to_owned(),
            kind: entry.v.kind.v.to_lowercase(),
            fields: entry.v.fields.iter().map(|pair| field(pair, &strings)).collect(),
        }));
    }
    let places: HashMap<_, _> =
        (0..).zip(&entries).map(|(at, e)| (e.key.to_lowercase(), at)).collect();
    for at in 0..entries.len() {
        let parent = entries[at].get("crossref").and_then(|key| places.get(&key.to_lowercase()));
        let Some(parent) = parent.map(|&parent: &usize| entries[parent].fields.clone()) else {
            continue;
        };
        let entry = &mut entries[at];
        entry.fields.retain(|(name, _)| name != "crossref");
        for (name, value) in parent.into_iter().rev() {
            let name = if name == "title" { "booktitle".to_owned() } else { name };
            if entry.get(&name).is_none() && !is_in("doi url file crossref author", &name) {
                entry.fields.push((name, value));
            }
        }
    }
    entries
}

impl Entry {
    /// A field's value, unless it is empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        let named = self.fields.iter().filter(|(field, _)| field == name);
        named.map(|(_, value)| value.trim()).find(|value| !value.is_empty())
    }

    /// What it says, as plain text.
    pub fn details(self) -> Details {
        let raw = |names: &[&str]| names.iter().find_map(|name| self.get(name));
        let field = |names: &[&str]| raw(names).map(latex::plain);
        let eprint = self.get("eprint").map(|id| format!("arxiv:{id}"));
        let places =
            ["url", "doi", "journal", "note"].into_iter().filter_map(|name| self.get(name));
        Details {
            title: field(&["title"]),
            authors: raw(&["author", "editor"]).map(latex::people).unwrap_or_default(),
            is_edited: self.get("author").is_none() && self.get("editor").is_some(),
            date: raw(&["date", "year"]).and_then(Date::find),
            venue: field(&["journal", "journaltitle", "booktitle", "howpublished"]),
            publisher: field(&["publisher", "institution", "school", "organization"]),
            pages: field(&["pages"]).map(|pages| pages.replace('-', "–")),
            url: self.get("url").and_then(|url| web_address(&url.replace("\\_", "_"))),
            doi: self.get("doi").and_then(|doi| doi_in(&doi.replace(['\\', '{', '}'], ""))),
            arxiv: places.chain(eprint.as_deref()).find_map(arxiv_in),
            entry: Some(self),
            ..Details::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIBRARY: &str = r#"@string{jt = "Journal of Tides"}
@article{lupin:tides, author = {Lupin, Ars{\`e}ne and {Harbour Board}}, title = {On {Tides} \& Mud},
  journal = jt, year = 1905, pages = {3--9}, file = {Full Text:files/1/paper.pdf:application/pdf}}
@misc{broken, title = {No end
@misc{second, title = {Waves}, date = {1907-03}, doi = {10.1000/W_1}, file = {files/2/paper.pdf}}
@inproceedings{third, title = {Fog}, author = {Ode, A.}, crossref = {Meeting}, eprint = {2101.00001}}
@proceedings{meeting, title = {Harbour Meeting}, editor = {Adler, Irene}, year = 2021}"#;

    #[test]
    fn entries_match_by_file_then_identifier_then_title_and_a_broken_one_costs_only_itself() {
        let mut library = Library::default();
        let faults = library.add(LIBRARY);
        assert!(matches!(faults[..], [BibError(4, _)]), "{faults:?}");
        let titled = Details { title: Some("On tides & mud".into()), ..Details::default() };
        let with_doi = Details { doi: Some("10.1000/w_1".into()), ..titled.clone() };
        let preprint = Details { arxiv: Some("2101.00001".into()), ..titled.clone() };
        for (file, known, year) in [
            ("/a/files/1/paper.pdf", &with_doi, Some(1905)),
            ("/a/other.pdf", &with_doi, Some(1907)),
            ("/a/other.pdf", &preprint, Some(2021)),
            ("/a/other.pdf", &titled, Some(1905)),
            ("/a/paper.pdf", &Details::default(), None),
        ] {
            assert_eq!(library.find(Path::new(file), known).year(), year, "{file}");
        }
        let [first, _, part, volume] = library.entries() else { panic!() };
        assert_eq!(
            (first.authors[0].full().as_str(), first.venue.as_deref()),
            ("Arsène Lupin", Some("Journal of Tides"))
        );
        assert_eq!((part.venue.as_deref(), part.is_edited), (Some("Harbour Meeting"), false));
        assert!(volume.is_edited && volume.gaps().is_empty());
    }
}
