//! Committed papers: their front matter, Quotables, references and holds, and the index of them.
//!
//! This module imports only `text` from the rest of the crate, and reaches git through [`Git`].

mod attribution;
mod date;
mod fingerprint;
pub mod front_matter;
mod git;
mod holds;
mod index;
mod outline;
mod paper;
mod quotables;
mod references;
#[cfg(test)]
mod tests;

pub use attribution::{Citation, Credit, credit};
pub use date::PaperDate;
pub use fingerprint::Fingerprint;
pub use front_matter::FrontMatter;
pub use paper::{Paper, PaperError};
pub use quotables::{Facts, Quotable};
pub use references::{Marker, Reference};

pub(crate) use git::Git;
pub(crate) use holds::{Hold, Until};
pub(crate) use index::{Index, Row, load};
