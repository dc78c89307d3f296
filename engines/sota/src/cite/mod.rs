//! Citations: finding `[Author Year]` in Markdown, numbering the works, and converting.

pub mod bibliography;
pub mod bibtex;
mod convert;
pub mod csl;
mod map;
pub mod marks;
pub mod scan;

pub use convert::{Style, convert, is_convertible};
pub use map::{CitationMap, Target, normal_form};
