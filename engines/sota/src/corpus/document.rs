//! One file of the corpus, read as text, with what it says about itself.

use std::path::Path;

use substrate::{
    Error, View,
    artifact::{FrontMatter, front_matter},
    document::{Format, Page, Pdf, doi_in, person, web_address, year_in},
    files, pattern,
};

use super::{opening, pdf};
use crate::work::{Metadata, Passage, passage};

pub struct Document {
    format: Format,
    text: String,
    body_start: usize,
    front: FrontMatter,
    /// What an HTML page's head or a PDF's first page says.
    embedded: Metadata,
    first_page: Option<u32>,
}

impl Document {
    /// `None` for a file that this engine wrote. The error says why a file cannot be used.
    pub fn read(cx: &View, path: &Path) -> Result<Option<Self>, String> {
        let format = Format::of(path).ok_or("it is not Markdown, text, HTML or PDF")?;
        let text = || files::read_text(path).map(|file| file.text).map_err(|e| cause(&e, path));
        let document = match format {
            Format::Markdown | Format::Text => Self::parse(format, text()?),
            Format::Html => {
                let Page { text, details, .. } =
                    Page::parse(&text()?).map_err(|it| it.to_string())?;
                Self { embedded: details.into(), ..Self::parse(format, text) }
            }
            Format::Pdf => {
                let Pdf { text, details, first_page } = pdf::read(cx, path)?;
                Self {
                    embedded: details.into(),
                    first_page: Some(first_page),
                    ..Self::parse(format, text)
                }
            }
        };
        if document.front.text("type").is_some_and(|kind| kind.starts_with("sota-")) {
            return Ok(None);
        }
        if !document.body().contains(char::is_alphanumeric) && document.wiki_links().is_none() {
            return Err("it holds no text".to_owned());
        }
        Ok(Some(document))
    }

    pub fn parse(format: Format, text: String) -> Self {
        let text = crate::text::composed(text);
        let (yaml, body) = front_matter::split(&text);
        let front = yaml.map(read_front_matter).unwrap_or_default();
        let body_start = text.len() - body.len();
        Self { format, text, body_start, front, embedded: Metadata::default(), first_page: None }
    }

    pub fn body(&self) -> &str {
        &self.text[self.body_start..]
    }

    /// The title and tags, where a single mention is not a passing one.
    pub fn labels(&self) -> String {
        let title = (self.front.text("title").or_else(|| self.embedded.title.clone()))
            .or_else(|| opening::title(self.body(), self.format));
        let tags = ["tags", "keywords", "aliases"].into_iter().flat_map(|key| self.front.list(key));
        title.into_iter().chain(tags).collect::<Vec<_>>().join(" . ")
    }

    /// The pages that a wiki page draws on, or `None` if this is a source.
    pub fn wiki_links(&self) -> Option<Vec<String>> {
        let links = |text: &str| -> Vec<String> {
            let found = pattern!(r"\[\[([^\[\]\n]+)\]\]").captures_iter(text);
            found.map(|link| link[1].trim_matches(['"', '\'']).to_owned()).collect()
        };
        let block = pattern!(r"(?mi)^sources[ \t]*:.*(?:\n(?:[ \t]|- ).*)*");
        let block = block.find(&self.text[..self.body_start]);
        let linked = block.map(|block| links(block.as_str())).unwrap_or_default();
        let has = |key| !self.front.list(key).is_empty();
        let is_source = ["author", "authors", "url", "doi", "published_date"].into_iter().any(has)
            || ["type", "kind"]
                .iter()
                .any(|key| self.front.text(key).is_some_and(|v| v == "source"));
        match (has("kind"), block.is_some()) {
            _ if !linked.is_empty() => Some(linked),
            (true, true) => Some(self.front.list("sources")),
            (true, false) if !is_source => Some(links(self.body())),
            _ => None,
        }
    }

    /// What its front matter states, and what its own opening shows.
    pub fn metadata(&self, path: &Path) -> (Metadata, Metadata) {
        // A bare `date` that the file's name repeats is the day of the download.
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_download = |date: &String| date.get(..10).is_some_and(|day| name.starts_with(day));
        let date = self.front.text("date").filter(|date| !is_download(date));
        let field = |keys: &[&str]| keys.iter().find_map(|key| self.front.text(key));
        let names = ["author", "authors"].into_iter().flat_map(|key| self.front.list(key));
        let url = ["url", "source_url", "source", "link"]
            .iter()
            .find_map(|key| web_address(&self.front.text(key)?));
        let arxiv = pattern!(r"arxiv\.org/(?:abs|pdf|html)/(\d{4}\.\d{4,5})");
        let stated = Metadata {
            title: field(&["title"])
                .map(|title| opening::unescaped(&title))
                .filter(|title| !opening::is_placeholder(title)),
            authors: names.flat_map(|names| person::list(&names)).collect(),
            year: ["published_date", "published", "year"]
                .iter()
                .find_map(|key| year_in(&self.front.text(key)?))
                .or_else(|| year_in(&date?)),
            venue: field(&["venue", "journal", "booktitle"]),
            doi: field(&["doi"])
                .or_else(|| url.clone().filter(|url| url.contains("doi.org/")))
                .and_then(|doi| doi_in(&doi)),
            arxiv: url.as_ref().and_then(|url| Some(arxiv.captures(url)?[1].to_owned())),
            status: field(&["status"]),
            url,
            ..Metadata::default()
        };
        let inferred = match self.format {
            Format::Pdf => self.embedded.clone(),
            format => self.embedded.clone().or(opening::read(self.body(), format)),
        };
        (stated, inferred)
    }

    pub fn passages(&self) -> Vec<Passage> {
        match self.format {
            Format::Markdown | Format::Html => passage::from_markdown(self.body()),
            Format::Text | Format::Pdf => {
                passage::from_pages(self.body().split('\u{c}'), self.first_page)
            }
        }
    }
}

/// Tools that save sources often leave a colon unquoted, so each key may be read on its own.
fn read_front_matter(yaml: &str) -> FrontMatter {
    FrontMatter::parse(yaml).unwrap_or_else(|_| {
        let entries =
            pattern!(r"(?m)^([\w-]+)[ \t]*:(.*)(?:\n(?:[ \t]|- ).*)*").captures_iter(yaml);
        let repaired = entries.map(|entry| match FrontMatter::parse(&entry[0]) {
            Ok(_) => format!("{}\n", &entry[0]),
            Err(_) => {
                let value = serde_json::Value::from(entry[2].trim().trim_matches('"'));
                format!("{}: {value}\n", &entry[1])
            }
        });
        FrontMatter::parse(&repaired.collect::<String>()).unwrap_or_default()
    })
}

/// The reason in an error about a file, for a line that names the file already.
pub fn cause(error: &Error, path: &Path) -> String {
    error.message().replace(&format!("cannot read {}: ", path.display()), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown(front: &str) -> Document {
        Document::parse(Format::Markdown, format!("---\n{front}\n---\nSee [[in-body]].\n"))
    }

    #[test]
    fn wiki_pages_are_told_from_sources() {
        for (front, links) in [
            ("kind: concept\nsources: [[a]], [[b|B]]", Some("a b|B")),
            ("kind: concept\nsources:\n  - \"[[a]]\"\n  - [[b]]\ntags: [[c]]", Some("a b")),
            ("Kind: concept\nSources: [a, b]", Some("a b")),
            ("kind: index", Some("in-body")),
            ("kind: paper\nauthor: Harbour Board", None),
            ("title: Tides", None),
        ] {
            let found = markdown(front).wiki_links().map(|links| links.join(" "));
            assert_eq!(found.as_deref(), links, "{front}");
        }
    }

    #[test]
    fn the_day_of_a_download_is_not_a_year_of_publication() {
        let year = |front, name| markdown(front).metadata(Path::new(name)).0.year;
        assert_eq!(year("date: 2026-04-01", "2026-04-01-tides.md"), None);
        assert_eq!(year("date: 1999-04-01", "2026-04-01-tides.md"), Some(1999));
        assert_eq!(year("published_date: 2026-04-01", "2026-04-01-tides.md"), Some(2026));
    }

    #[test]
    fn one_broken_key_does_not_cost_the_others() {
        let front = "title: Tides: a survey\nauthor:\n- Harbour Board\nyear: 1999\nurl: file:///x";
        let (stated, _) = markdown(front).metadata(Path::new("a.md"));
        assert_eq!((stated.title.as_deref(), stated.year), (Some("Tides: a survey"), Some(1999)));
        assert_eq!((stated.authors.len(), stated.url), (1, None));
    }
}
