//! Reading the user's BibTeX files, matching their entries to files, and writing entries.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use biblatex::{Bibliography, Chunk, ChunksExt, Entry};
use substrate::{
    document::{
        doi_in,
        person::{Person, is_organisation},
        web_address, year_in,
    },
    pattern,
    text::{is_in, one_line, unaccented},
};

use super::{Metadata, metadata::OwnEntry};

/// Fields of the user's entry that are copied to ours as they are.
const COPIED: &str = "volume number publisher editor edition series address location institution
    school organization isbn issn chapter";

#[derive(Default)]
pub struct Library(Vec<Record>);

struct Record {
    metadata: Metadata,
    files: Vec<PathBuf>,
}

impl Library {
    /// Adds a file's entries. It returns what is wrong with each one that cannot be read.
    pub fn add(&mut self, text: &str) -> Vec<String> {
        let text = &crate::text::composed(text.to_owned());
        let starts: Vec<_> = pattern!(r"(?m)^[ \t]*@(\w+)").captures_iter(text).collect();
        let start = |index: usize| starts.get(index).and_then(|s| s.get(0)).map(|s| s.start());
        let (mut strings, mut problems) = (HashMap::new(), Vec::new());
        let (mut line, mut counted) = (1, 0);
        for (index, found) in starts.iter().enumerate() {
            let from = start(index).unwrap_or(0);
            let entry = &text[from..start(index + 1).unwrap_or(text.len())];
            line += text[std::mem::replace(&mut counted, from)..from].matches('\n').count();
            match found[1].to_lowercase().as_str() {
                "string" => strings.extend(identifiers(entry).nth(1).map(|name| (name, entry))),
                "comment" | "preamble" => {}
                kind => match Bibliography::parse(&with_strings(entry, &strings)) {
                    Ok(parsed) => self.0.extend(parsed.iter().map(|e| Record::new(e, kind))),
                    Err(error) => problems
                        .push(format!("the entry on line {line} has an error: {}", error.kind)),
                },
            }
        }
        problems
    }

    /// What the entries say of a file: those that name it, then its DOI, then its title.
    pub fn find(&self, file: &Path, known: &Metadata) -> Metadata {
        let closeness = |record: &Record| {
            record.files.iter().map(|named| shared_ending(named, file)).max().unwrap_or(0)
        };
        let closest = self.0.iter().map(closeness).max().unwrap_or(0);
        let by_file: Vec<_> =
            self.0.iter().filter(|record| closest > 0 && closeness(record) == closest).collect();
        // Reference managers give many files one name, each in a folder of its own.
        let is_ambiguous =
            by_file.windows(2).any(|pair| pair[0].files != pair[1].files) && closest == 1;
        let by_file = by_file.into_iter().filter(|_| !is_ambiguous);
        let found = by_file.fold(Metadata::default(), |all, more| all.or(more.metadata.clone()));

        let known = found.clone().or(known.clone());
        let title = known.title_words();
        let by_doi = self.entries().find(|entry| entry.has_doi_of(&known));
        let by_title = || {
            let same = self.entries().filter(|e| !title.is_empty() && e.title_words() == title);
            same.min_by_key(|entry| (entry.gaps().len(), entry.is_preprint()))
        };
        found.or(by_doi.or_else(by_title).cloned().unwrap_or_default())
    }

    pub fn names_file(&self, file: &Path) -> bool {
        self.0.iter().flat_map(|record| &record.files).any(|named| file.ends_with(named))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Metadata> {
        self.0.iter().map(|record| &record.metadata)
    }
}

/// The entry, after the `@string` definitions that it may use, directly or through one another.
fn with_strings(entry: &str, strings: &HashMap<String, &str>) -> String {
    let (mut used, mut unread) = (BTreeSet::new(), vec![entry]);
    while let Some(text) = unread.pop() {
        let named = identifiers(text).filter_map(|name| strings.get(&name).copied());
        unread.extend(named.filter(|definition| used.insert(*definition)));
    }
    used.into_iter().chain([entry]).collect()
}

/// Whatever could be the name of a `@string`, in lower case.
fn identifiers(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || "{}()=,#\"".contains(c));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// How many of two paths' last components are the same.
fn shared_ending(a: &Path, b: &Path) -> usize {
    let same = |(a, b): &(&std::ffi::OsStr, &std::ffi::OsStr)| {
        unaccented(&a.to_string_lossy()) == unaccented(&b.to_string_lossy())
    };
    a.iter().rev().zip(b.iter().rev()).take_while(same).count()
}

impl Record {
    fn new(entry: &Entry, kind: &str) -> Self {
        let field = |names: &[&str]| {
            let values = names.iter().filter_map(|name| entry.get(name));
            values.map(|value| one_line(&value.format_verbatim())).find(|value| !value.is_empty())
        };
        let people = entry.get_as::<Vec<biblatex::Person>>("author").unwrap_or_default();
        let authors = people.into_iter().filter(|person| !person.name.trim().is_empty()).map(|p| {
            let family = one_line(&format!("{} {} {}", p.prefix, p.name, p.suffix));
            let person = Person { given: one_line(&p.given_name), family };
            Some(person.full())
                .filter(|name| is_organisation(name))
                .map_or(person, |family| Person { given: String::new(), family })
        });
        let copied = entry.fields.iter().filter(|(name, _)| is_in(COPIED, name));
        let other_fields = copied.map(|(name, value)| {
            let chunks = value.iter().map(|chunk| match &chunk.v {
                Chunk::Normal(text) => escape(text),
                Chunk::Verbatim(text) | Chunk::Math(text) => format!("{{{}}}", escape(text)),
            });
            (name.clone(), chunks.collect())
        });
        let (key, kind) = (entry.key.clone(), kind.to_owned());
        let metadata = Metadata {
            title: field(&["title"]),
            authors: authors.collect(),
            year: field(&["year", "date"]).and_then(|date| year_in(&date)),
            venue: field(&["journal", "journaltitle", "booktitle", "howpublished"]),
            pages: field(&["pages"]).map(|pages| pages.replace("--", "-").replace('-', "–")),
            url: field(&["url"]).and_then(|url| web_address(&url)),
            doi: field(&["doi"]).and_then(|doi| doi_in(&doi.replace('\\', ""))),
            entry: Some(OwnEntry { key, kind, other_fields: other_fields.collect() }),
            ..Metadata::default()
        };
        // Zotero and JabRef write `description:path:type`, with semicolons between files.
        let files = field(&["file"]).unwrap_or_default().replace('\\', "/");
        let files = files.split([';', ':']).filter(|piece| piece.contains('.')).map(PathBuf::from);
        Self { metadata, files: files.collect() }
    }
}

/// An entry with every field that is known, followed by `more`, whose values are BibTeX already.
pub fn entry(key: &str, metadata: &Metadata, more: &[(&str, String)]) -> String {
    let in_proceedings = metadata.venue.as_ref().map(|venue| venue.contains("Proceedings"));
    let kind = match (&metadata.entry, in_proceedings) {
        (Some(own), _) => own.kind.as_str(),
        (None, Some(true)) => "inproceedings",
        (None, Some(false)) => "article",
        (None, None) => "misc",
    };
    let venue = match kind {
        "article" => "journal",
        "misc" | "online" => "howpublished",
        _ => "booktitle",
    };
    let name = |person: &Person| match (escape(&person.family), escape(&person.given)) {
        (family, _) if *person == Person::others() => family,
        (family, given) if given.is_empty() => format!("{{{family}}}"),
        (family, given) => format!("{family}, {given}"),
    };
    let authors: Vec<_> = metadata.authors.iter().map(name).collect();
    let known = [
        ("author", Some(authors.join(" and ")).filter(|names| !names.is_empty())),
        ("title", metadata.title.as_ref().map(|t| format!("{{{}}}", escape(&t.replace('`', ""))))),
        ("year", metadata.year.map(|year| year.to_string())),
        (venue, metadata.venue.as_deref().map(|name| format!("{{{}}}", escape(name)))),
        ("pages", metadata.pages.as_ref().map(|pages| escape(&pages.replace('–', "--")))),
        ("doi", metadata.doi.clone()),
        ("url", metadata.url.clone()),
    ];
    let own = metadata.entry.iter().flat_map(|own| &own.other_fields);
    let fields = (known.into_iter().filter_map(|(name, value)| Some((name, value?))))
        .chain(own.map(|(name, value)| (name.as_str(), value.clone())))
        .chain(more.iter().cloned());
    let lines: Vec<_> = fields.map(|(name, value)| format!("  {name} = {{{value}}},\n")).collect();
    format!("@{kind}{{{key},\n{}}}\n", lines.concat())
}

pub fn escape(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '&' | '%' | '$' | '#' | '_' => format!("\\{c}"),
        // BibTeX counts braces even after a backslash.
        '{' => "\\textbraceleft{}".to_owned(),
        '}' => "\\textbraceright{}".to_owned(),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        c => c.to_string(),
    });
    escaped.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIBRARY: &str = r#"@string{jt = "Journal of Tides"}
@article{lupin:tides, author = {Lupin, Ars{\`e}ne and {Harbour Board}}, title = {On {Tides} \& Mud},
  journal = jt, year = 1905, pages = {3--9}, file = {Full Text:files/1/paper.pdf:application/pdf}}
@misc{broken, title = {No end
@misc{second, title = {Waves}, date = {1907-03}, doi = {10.1000/W_1}, file = {files/2/paper.pdf}}"#;

    #[test]
    fn entries_match_by_file_then_doi_then_title_and_a_broken_one_costs_only_itself() {
        let mut library = Library::default();
        let problems = library.add(LIBRARY);
        assert!(problems.len() == 1 && problems[0].contains("line 4"), "{problems:?}");
        let titled = Metadata { title: Some("On tides & mud".into()), ..Metadata::default() };
        let with_doi = Metadata { doi: Some("10.1000/w_1".into()), ..titled.clone() };
        for (file, known, year) in [
            ("/a/files/1/paper.pdf", &with_doi, Some(1905)),
            ("/a/other.pdf", &with_doi, Some(1907)),
            ("/a/other.pdf", &titled, Some(1905)),
            ("/a/paper.pdf", &Metadata::default(), None),
        ] {
            assert_eq!(library.find(Path::new(file), known).year, year, "{file}");
        }
    }

    #[test]
    fn a_written_entry_reads_back() {
        let (mut library, mut again) = (Library::default(), Library::default());
        library.add(LIBRARY);
        let first = library.entries().next().unwrap();
        assert_eq!(first.authors[0].full(), "Arsène Lupin");
        assert_eq!(again.add(&entry("lupin:tides", first, &[])), [""; 0]);
        assert_eq!(again.entries().next(), Some(first));
    }
}
