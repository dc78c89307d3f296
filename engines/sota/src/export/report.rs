//! A report read back, with its citations in any style brought to one form for typesetting.

use std::path::{Path, PathBuf};

use regex::Captures;
use substrate::{
    Error, Result,
    document::{Details, Library},
    files, pattern,
    text::{FrontMatter, front_matter},
};

use crate::{cite::bibliography::reference, plan::is_language_code, text::outside_code, wording};

pub struct Report {
    pub language: String,
    /// The file that `[@key]` citations lead to.
    pub bib: Option<PathBuf>,
    body: String,
}

impl Report {
    pub fn parse(text: &str, path: &Path) -> Self {
        let (yaml, body) = front_matter::split(text);
        let front = yaml.and_then(|yaml| FrontMatter::parse(yaml).ok()).unwrap_or_default();
        let language = front.text("language").filter(|code| is_language_code(code));
        Self {
            language: language.unwrap_or_else(|| "en".to_owned()).replace('_', "-"),
            bib: front.text("bibliography").map(|name| path.with_file_name("").join(name)),
            body: body.to_owned(),
        }
    }

    /// Pandoc's Markdown, with references as paragraphs rather than headings.
    pub fn for_pandoc(&self) -> String {
        let cite = |links: &str| format!("^{}^", links.replace(' ', "\\ "));
        typeset(&self.body, cite, |number| format!("[{number}.]{{#ref-{number}}} "))
    }

    /// CommonMark, in which a citation is a link to `#ref-N` and a reference opens with a link to
    /// `#entry-N`.
    pub fn for_html(&self) -> Result<String> {
        let body = match &self.bib {
            Some(bib) => self.numbered(bib)?,
            None => self.body.clone(),
        };
        Ok(typeset(
            &body,
            |links| links.replace("),[", ")[,](#ref-)["),
            |n| format!("[{n}.](#entry-{n}) "),
        ))
    }

    /// The body with `[@key]` citations numbered by their place in the `.bib`.
    fn numbered(&self, bib: &Path) -> Result<String> {
        let (text, mut library) = (files::read_text(bib)?.text, Library::default());
        if let Some(problem) = library.add(&text).first() {
            return Err(
                Error::attention(format!("{}: {problem}", bib.display())).hint("correct it")
            );
        }
        let has_key =
            |entry: &Details, key: &str| entry.entry.as_ref().is_some_and(|own| own.key == key);
        let part = |found: &Captures| {
            let key = found[1].trim_matches(['{', '}']);
            let number =
                library.entries().iter().position(|entry| has_key(entry, key)).map(|at| at + 1);
            let locator =
                found.get(2).map(|text| format!(" ({})", text.as_str())).unwrap_or_default();
            number.map_or_else(|| found[0].to_owned(), |n| format!("^[{n}](#ref-{n})^{locator}"))
        };
        let body = outside_code(&self.body, |plain| {
            let bracket =
                pattern!(r"\[((?:[\w.]+ )*@[^\[\]]+)\]").replace_all(plain, |found: &Captures| {
                    pattern!(r"@(\{[^}]+\}|[^\s,;]+)(?:, ([^;]+))?")
                        .replace_all(&found[1], part)
                        .replace(';', ",")
                });
            bracket.into_owned()
        });
        let wording = wording::of(&self.language);
        let entries = (1..).zip(library.entries()).map(|(number, entry)| {
            let text = reference(entry, "", !entry.gaps().is_empty(), wording);
            format!("### {number} {{#ref-{number}}}\n\n{text}\n\n")
        });
        Ok(body.replace("::: {#refs}\n:::", &entries.collect::<String>()))
    }
}

/// Rewrites each run of citations, as links joined by commas, and the start of each reference.
fn typeset(body: &str, cite: impl Fn(&str) -> String, entry: impl Fn(&str) -> String) -> String {
    let body = pattern!(r"(?m)^(?:### (\d+) \{#ref-\d+\}\s+|\[\^(\d+)\]: )").replace_all(
        body,
        |found: &Captures| {
            entry(found.get(1).or(found.get(2)).map_or("", |number| number.as_str()))
        },
    );
    let one = r"(?:\^\[\d+\]\(#ref-\d+\)\^|\[\^\d+\])(?: \((?:pp?\.|PDF sheet) [\w:–-]+\))?";
    let Ok(run) = regex::Regex::new(&format!(" ?{one}(?:, {one})*")) else {
        return body.into_owned();
    };
    outside_code(&body, |plain| {
        let runs = run.replace_all(plain, |found: &Captures| {
            let marks = pattern!(r"\[\^?(\d+)\](?:\(#ref-\d+\)\^)?( \([pP][^)]+\))?")
                .captures_iter(&found[0]);
            let links = marks.map(|mark| {
                format!("[{0}{1}](#ref-{0})", &mark[1], mark.get(2).map_or("", |m| m.as_str()))
            });
            // Straight after a figure, a raised number would read as its power.
            let start = found.get(0).map_or(0, |run| run.start());
            let gap = if plain[..start].ends_with(char::is_numeric) { "\u{a0}" } else { "" };
            gap.to_owned() + &cite(&links.collect::<Vec<_>>().join(","))
        });
        runs.into_owned()
    })
}

pub fn without_last_section(text: &str) -> &str {
    text.rfind("\n## ").filter(|&at| text[at..].contains("{#refs}")).map_or(text, |at| &text[..at])
}
