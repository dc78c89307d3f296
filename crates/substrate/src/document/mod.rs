//! Sources as their publishers made them: the text, and who wrote it and when.
//!
//! A detail is given only where a file states it. Two engines must not cite one file in two ways.

mod details;
mod error;
mod folder;
pub mod html;
mod imprint;
pub mod latex;
mod library;
mod nesting;
mod opening;
mod pdf;
pub mod person;
mod source;
pub(crate) mod to_markdown;

pub use details::{Details, Entry, arxiv_in, doi_in, web_address};
pub use error::ReadError;
pub(crate) use folder::Host;
pub use folder::{Folder, Reader, Skipped};
pub use html::{Page, PageError};
pub use library::{BibError, Library};
pub use pdf::{PageStart, is_word};
pub use source::{Document, Format};
