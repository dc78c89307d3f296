//! Committed papers: their front matter, Quotables, references and holds, and the index of them.

#[cfg(feature = "engine")]
mod attribution;
mod fingerprint;
mod folder;
mod git;
mod holds;
mod identity;
mod index;
mod outline;
mod paper;
mod quotables;
mod references;
mod settings;
mod shelf;
mod snapshot;
#[cfg(test)]
mod tests;

pub use crate::text::{FrontMatter, front_matter};
#[cfg(feature = "engine")]
pub use attribution::{Citation, Credit, credit};
pub use fingerprint::Fingerprint;
pub use paper::{Paper, PaperError};
pub use quotables::{Facts, Quotable};
pub use references::{Marker, Reference};
pub use settings::{Barrier, PaperSettings, is_url};
pub use shelf::{Entry, Ineligible, Problem, Shelf};

pub(crate) use folder::PassedOver;
pub(crate) use git::Git;
pub(crate) use holds::{Hold, Until};
pub(crate) use index::{Index, Row, load};
#[cfg(feature = "engine")]
pub(crate) use snapshot::QUIET;
pub(crate) use snapshot::Snapshot;
