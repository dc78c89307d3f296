//! Source documents as their publishers made them: the text, and who wrote it and when.
//!
//! A detail is given only where the document states it. Two engines must not cite one PDF in two ways.

pub mod html;
mod imprint;
mod nesting;
mod pdf;
pub mod person;
mod title_page;
pub(crate) mod to_markdown;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use html::{Page, PageError};
pub use imprint::{doi_in, imprint, is_imprint, opening_title, opens_text, year_in};
pub use pdf::{Pdf, is_word};
use person::Person;

use crate::{net, text::is_in};

/// What a document says about itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub title: Option<String>,
    pub authors: Vec<Person>,
    /// The authors were read from a layout that may hold more of them, or other words.
    pub authors_unsure: bool,
    pub year: Option<u16>,
    pub venue: Option<String>,
    pub pages: Option<String>,
    pub url: Option<String>,
    pub doi: Option<String>,
    pub arxiv: Option<String>,
}

impl Details {
    /// The authors, or none if there is room for doubt.
    pub fn sure_authors(&self) -> &[Person] {
        if self.authors_unsure { &[] } else { &self.authors }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Text,
    Html,
    Pdf,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "qmd" => Some(Self::Markdown),
            "txt" | "text" => Some(Self::Text),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "pdf" => Some(Self::Pdf),
            _ => None,
        }
    }

    /// Whether the file is a document of a kind that is not read, which its owner should hear of.
    pub fn is_unsupported(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        is_in("doc docx epub odt rst rtf", &extension)
    }
}

/// An address that may be cited. A path on disk, a user name or a password never may.
pub fn web_address(text: &str) -> Option<String> {
    let url = net::parse_url(text.trim().trim_matches(['<', '>'])).ok()?;
    let unsafe_in_markup = [('{', "%7B"), ('}', "%7D"), ('\\', "%5C")];
    let address =
        unsafe_in_markup.iter().fold(url.to_string(), |url, (c, code)| url.replace(*c, code));
    url.username().is_empty().then_some(address)
}
