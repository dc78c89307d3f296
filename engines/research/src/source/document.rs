//! One file's text becomes a [`Source`], with metadata from its front matter or its opening lines.

use std::path::Path;

use substrate::artifact::{FrontMatter, front_matter};
use substrate::document::{Format, web_address};
use substrate::{Stamp, files, pattern, text::capitalised};

use super::{Date, Origin, Source, plain};
use crate::prose::{one_line, without_colour_codes};

/// The error says what is wrong with the front matter.
pub fn read(file: &str, text: &str, format: Format, fetched: Stamp) -> Result<Source, String> {
    // A no-break space, as Option+Space types it, would keep a heading from being one.
    let text = without_colour_codes(text).replace("#\u{a0}", "# ");
    let (yaml, body) = front_matter::split(&text);
    let front = yaml.map(FrontMatter::parse).transpose().map_err(|cause| cause.to_string())?;
    let (header, body) = Header::split(body);
    let field = |keys: &[&str]| {
        let in_front = keys.iter().find_map(|key| front.as_ref()?.text(key));
        let value = in_front.or_else(|| keys.iter().find_map(|key| header.get(key)))?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    let text = if format == Format::Markdown { body } else { plain::to_markdown(&body) };
    let titles = [field(&["title"]), first_heading(&text), Some(from_file_name(file))];
    let title = titles
        .into_iter()
        .flatten()
        .map(|title| short_line(&title))
        .find(|title| !title.is_empty());
    let mut authors: Vec<String> = front
        .iter()
        .flat_map(|front| [front.list("authors"), front.list("author")])
        .flatten()
        .collect();
    if authors.is_empty() {
        authors.extend(field(&["author", "authors", "by"]));
    }
    let url = ["url", "source", "link"].into_iter().find_map(|key| web_address(&field(&[key])?));
    Ok(Source {
        origin: Origin::Folder { file: file.to_owned() },
        title: title.unwrap_or_else(|| "Untitled".to_owned()),
        authors: authors
            .iter()
            .map(|name| short_line(name))
            .filter(|name| !name.is_empty())
            .collect(),
        date: field(&["published_date", "published", "date", "created", "year"])
            .and_then(|date| Date::parse(&date)),
        status: field(&["status"]).map(|status| short_line(&status)),
        url,
        publisher: field(&["publisher"]).map(|name| short_line(&name)),
        full_text: None,
        tier: None,
        fetched,
        sha256: files::digest(&text),
        text,
    })
}

/// Lines such as "Date: 4 March 2021" among the first of a file.
struct Header(Vec<(String, String)>);

impl Header {
    /// The header, and the text without it.
    fn split(body: &str) -> (Self, String) {
        let line_of_header = pattern!(
            r"(?i)^[\s*_-]*(title|authors?|by|date|published|created|status|url)[*_]*:[*_]*\s+(\S.{0,200})$"
        );
        let (mut fields, mut rest) = (Vec::new(), String::with_capacity(body.len()));
        for (index, line) in body.split_inclusive('\n').enumerate() {
            match (index < 10).then(|| line_of_header.captures(line.trim_end())).flatten() {
                Some(found) => fields.push((found[1].to_lowercase(), found[2].to_owned())),
                None => rest.push_str(line),
            }
        }
        (Self(fields), rest)
    }

    fn get(&self, key: &str) -> Option<String> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value.clone())
    }
}

fn first_heading(markdown: &str) -> Option<String> {
    let found =
        pattern!(r"\A\s*(?:# +(.+?)[ #]*(?:\n|\z)|(.+)\n=+ *(?:\n|\z))").captures(markdown)?;
    Some(found.get(1).or(found.get(2))?.as_str().to_owned())
}

/// `2021-03-04_tide-tables.txt` gives "Tide tables".
pub(super) fn from_file_name(file: &str) -> String {
    let stem =
        Path::new(file).file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
    let words = pattern!(r"^(?:[0-9]{4} [0-9]{2} [0-9]{2}|[0-9]{1,2}) +").replace(&stem, "");
    capitalised(&words)
}

pub(super) fn short_line(value: &str) -> String {
    one_line(&value.chars().take(250).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metadata_comes_from_front_matter_then_the_text_then_the_file_name() {
        let cases = [
            (
                "---\nTitle: Given\nDATE: 2021-03\n---\n# Heading\n",
                Format::Markdown,
                "Given",
                Some("2021-03"),
            ),
            (
                "# The *heading*\n\n**Date:** 4 March 2021\n\nText.",
                Format::Markdown,
                "The heading",
                Some("2021-03-04"),
            ),
            ("# \x1b[32mGreen\x1b[0m\n", Format::Markdown, "Green", None),
            ("Underlined\n===\nText.", Format::Markdown, "Underlined", None),
            ("First line\nDate: 1999\n\nText goes on.", Format::Text, "First line", Some("1999")),
            ("Just a sentence.\n", Format::Text, "Tide tables", None),
        ];
        for (text, format, title, date) in cases {
            let source =
                read("private/02_tide-tables.txt", text, format, Stamp::default()).unwrap();
            assert_eq!(source.title, title);
            assert_eq!(source.date.map(|date| date.to_string()).as_deref(), date);
            assert!(!source.text.contains("Date"), "{}", source.text);
        }
    }

    #[test]
    fn only_a_web_address_without_a_password_is_kept() {
        for url in [
            "file:///home/notes/a.md",
            "/home/notes/a.md",
            "https://user:secret@a.test/",
            "javascript:x",
        ] {
            let text = format!("---\nurl: '{url}'\n---\nText.");
            assert_eq!(
                read("a.md", &text, Format::Markdown, Stamp::default()).unwrap().url,
                None,
                "{url}"
            );
        }
    }
}
