//! Why a file is of no use as a source.

use super::html::PageError;
use crate::{Error, text::front_matter::FrontMatterError};

/// The cause, for a line that names the file already.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Its ending is not one of a source.
    #[error("it is not Markdown, text, HTML or PDF")]
    Format,
    /// It has no word.
    #[error("it holds no text")]
    Empty,
    /// The file could not be read, or a program could not be run.
    #[error("{}", .0.message())]
    Failed(#[from] Error),
    /// Its front matter cannot be read.
    #[error(transparent)]
    FrontMatter(#[from] FrontMatterError),
    /// A web page has no article.
    #[error(transparent)]
    Page(#[from] PageError),
    /// A PDF's pages are pictures.
    #[error(
        "it has no readable text, as with a scan; install tesseract, which reads up to 100 pages, or run OCR on it"
    )]
    Scan,
    /// A PDF needs a password.
    #[error("the PDF is encrypted ({}); get another copy", .0.message())]
    Encrypted(#[source] Error),
    /// Poppler cannot read a PDF.
    #[error("the PDF is broken ({}); get another copy", .0.message())]
    Broken(#[source] Error),
    /// A PDF holds more text than any source may.
    #[error("its text is longer than the limit of about a million words; split it")]
    TooMuchText,
}
