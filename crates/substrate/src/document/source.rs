//! One source, whatever form it came in: its text as Markdown, and what it says of itself.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::{
    details::{Details, arxiv_in, doi_in, web_address},
    error::ReadError,
    html::Page,
    library::Library,
    opening,
    pdf::{PageStart, Pdf},
    person,
};
use crate::{
    pattern,
    text::{Date, FrontMatter, capitalised, front_matter, inline_text},
};

/// The forms in which a source is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With Quarto and MDX.
    Markdown,
    /// Plain text.
    Text,
    /// A web page.
    Html,
    /// Read by its layout.
    Pdf,
}

impl Format {
    /// By the file's ending, in any case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "qmd" => Some(Self::Markdown),
            "txt" | "text" => Some(Self::Text),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "pdf" => Some(Self::Pdf),
            _ => None,
        }
    }
}

/// A source as text and metadata.
pub struct Document {
    /// Its file, or the name that its address gives it.
    pub path: PathBuf,
    /// The form that it came in.
    pub format: Format,
    /// Markdown, without front matter or lines such as "Date: …".
    pub text: String,
    /// Empty but for Markdown and text.
    pub front: FrontMatter,
    /// What a web page's head, a PDF's title page or the text's opening shows.
    pub shown: Details,
    /// All that a PDF's opening pages show, for a model to read.
    pub title_page: String,
    /// The entries of a PDF's reference list, which are not in `text`.
    pub references: Vec<String>,
    pages: Vec<PageStart>,
}

impl Document {
    /// Reads any format but PDF.
    pub fn parse(path: &Path, text: &str, format: Format) -> Result<Self, ReadError> {
        // Text from macOS may have its accents apart, and text from a terminal its colours.
        let composed = text.as_bytes().contains(&0xcc).then(|| text.nfc().collect::<String>());
        let text = composed.as_deref().unwrap_or(text);
        let text = pattern!(r"\x1b\[[0-9;]*m").replace_all(text, "");
        let (front, shown, text) = if format == Format::Html {
            let Page { text, details, .. } = Page::parse(&text)?;
            (FrontMatter::default(), details, text)
        } else {
            let (front, body) = front_matter::read(&text)?;
            let (header, body) = opening::take_header(body);
            (
                front,
                header,
                if format == Format::Text { opening::text_to_markdown(&body) } else { body },
            )
        };
        let mut shown = shown.or(opening::read(&text));
        shown.title.take_if(|title| is_placeholder(title));
        let (title_page, references, pages) = Default::default();
        Ok(Self {
            path: path.to_owned(),
            format,
            text,
            front,
            shown,
            title_page,
            references,
            pages,
        })
    }

    pub(super) fn of_pdf(path: &Path, pdf: Pdf) -> Self {
        let Pdf { text, pages, details: shown, title_page, references } = pdf;
        let (path, format, front) = (path.to_owned(), Format::Pdf, FrontMatter::default());
        Self { path, format, text, front, shown, title_page, references, pages }
    }

    /// The page of a PDF that holds this byte of `text`.
    pub fn page_at(&self, offset: usize) -> Option<&PageStart> {
        self.pages[..self.pages.partition_point(|page| page.at <= offset)].last()
    }

    /// From its front matter, then its entry in the library, then what it shows. A bare `date` is
    /// often that of a note on the work, so it yields to the entry.
    pub fn details(&self, library: &Library) -> Details {
        let (stated, shown) = (self.stated(), self.shown.clone());
        let listed = library.find(&self.path, &stated.clone().or(shown.clone()));
        // A date that the file's name repeats is the day of the download.
        let named = self.path.file_name().and_then(|name| Date::in_name(&name.to_string_lossy()));
        let date = self.date(&["date"]).filter(|date| Some(*date) != named);
        stated.or(listed).or(Details { date, ..Details::default() }).or(shown)
    }

    /// What the front matter says.
    pub fn stated(&self) -> Details {
        let field = |keys: &[&str]| keys.iter().find_map(|key| self.front.text(key));
        let names = ["author", "authors"].into_iter().flat_map(|key| self.front.list(key));
        let links = ["url", "source_url", "source", "link"];
        let url = links.iter().find_map(|key| web_address(&self.front.text(key)?));
        let doi = field(&["doi"]).or(url.clone().filter(|url| url.contains("doi.org/")));
        Details {
            title: field(&["title"])
                .map(|title| as_title(&title))
                .filter(|title| !is_placeholder(title)),
            authors: names.flat_map(|names| person::list(&names)).collect(),
            date: self.date(&["published_date", "published", "year"]),
            venue: field(&["venue", "journal", "booktitle"]),
            publisher: field(&["publisher", "site", "site_name"]),
            arxiv: url.iter().chain(&doi).find_map(|text| arxiv_in(text)),
            doi: doi.and_then(|doi| doi_in(&doi)),
            status: field(&["status"]),
            url,
            ..Details::default()
        }
    }

    /// A date that may be only that of a download: `created`, or one in its name or its address.
    pub fn loose_date(&self) -> Option<Date> {
        let name = self.path.file_name().map(|name| name.to_string_lossy().into_owned());
        let mut names = [self.stated().url, self.shown.url.clone(), name].into_iter().flatten();
        self.date(&["date", "created"]).or_else(|| names.find_map(|name| Date::in_name(&name)))
    }

    /// `2021-03-04_tide-tables.txt` gives "Tide tables".
    pub fn title_from_name(&self) -> String {
        let stem =
            self.path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
        let words: Vec<_> = stem.split_whitespace().collect();
        let is_digits = |at: usize, most: usize| {
            words.get(at).is_some_and(|w| w.len() <= most && w.parse::<u16>().is_ok())
        };
        let dated = is_digits(0, 4) && is_digits(1, 2) && is_digits(2, 2);
        let skipped = if dated { 3 } else { usize::from(is_digits(0, 2)) };
        capitalised(&words[if skipped < words.len() { skipped } else { 0 }..].join(" "))
    }

    fn date(&self, keys: &[&str]) -> Option<Date> {
        keys.iter().find_map(|key| Date::find(&self.front.text(key)?))
    }
}

/// Tools often leave a title's marks escaped, as if it were Markdown. Its code stays marked.
fn as_title(title: &str) -> String {
    let parts = title.replace("``", "`");
    let plain = |(at, part): (usize, &str)| {
        let is_escaped = at % 2 == 0 && part.contains('\\');
        if is_escaped { part.replace(part.trim(), &inline_text(part)) } else { part.to_owned() }
    };
    parts.split('`').enumerate().map(plain).collect::<Vec<_>>().join("`")
}

fn is_placeholder(title: &str) -> bool {
    let title = title.to_lowercase();
    let is_file = [".pdf", ".doc", ".docx"].iter().any(|ending| title.ends_with(ending));
    ["", "untitled", "unknown", "sin título"].contains(&title.as_str())
        || (!title.contains(' ') && (is_file || arxiv_in(&format!("arxiv:{title}")).is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(name: &str, front: &str) -> Document {
        Document::parse(Path::new(name), &format!("---\n{front}\n---\nText.\n"), Format::Markdown)
            .unwrap()
    }

    #[test]
    fn a_clipped_page_gives_its_linked_authors_and_its_own_date() {
        let front = "title: Tides: a survey\nauthor:\n- \"[[People/adler|Irene Adler]]\"\n- [[John Watson]]\n\
                     published: 1999-03-04\ncreated: 2026-01-01\nsource: file:///x\nsite: Harbour News";
        let details = note("a.md", front).details(&Library::default());
        let names: Vec<_> = details.authors.iter().map(person::Person::full).collect();
        assert_eq!(names, ["Irene Adler", "John Watson"]);
        assert_eq!(
            (details.title.as_deref(), details.year()),
            (Some("Tides: a survey"), Some(1999))
        );
        assert_eq!((details.url, details.publisher.as_deref()), (None, Some("Harbour News")));
    }

    #[test]
    fn the_day_of_a_download_or_of_a_note_is_not_that_of_the_work() {
        let mut library = Library::default();
        library.add("@book{k, title = {Listed}, year = 1905}");
        for (front, year, loose) in [
            ("date: 2026-04-01", None, "2026-04-01"),
            ("date: 1999-04-01", Some(1999), "1999-04-01"),
            ("date: 1999-04-01\ntitle: Listed", Some(1905), "1999-04-01"),
            ("published_date: 2026-04-01", Some(2026), "2026-04-01"),
            ("url: https://example.org/2019/07/02/neaps/", None, "2019-07-02"),
        ] {
            let note = note("2026-04-01_tide-tables.md", front);
            assert_eq!(note.details(&library).year(), year, "{front}");
            assert_eq!(note.loose_date().unwrap().to_string(), loose, "{front}");
            assert_eq!(note.title_from_name(), "Tide tables");
        }
    }
}
