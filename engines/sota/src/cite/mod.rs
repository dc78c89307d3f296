//! Citations: finding `[Author Year]` in Markdown, numbering the works, and converting.

pub mod bibliography;
pub mod bibtex;
mod convert;
mod map;
pub mod scan;

pub use convert::{Style, convert};
pub use map::{CitationMap, Target, normal_form};
