//! Committed papers: their front matter, Quotables, references and holds, and the index of them.

#[cfg(feature = "engine")]
mod attribution;
mod entry;
mod fingerprint;
mod folder;
mod git;
mod holds;
mod identity;
mod index;
#[cfg(feature = "engine")]
mod lookup;
#[cfg(feature = "engine")]
mod markers;
mod outline;
mod paper;
mod quotables;
mod references;
mod settings;
mod shelf;
mod snapshot;
#[cfg(test)]
mod tests;

pub use entry::{Entry, Ineligible};
pub use fingerprint::Fingerprint;
pub use paper::{Paper, PaperError};
pub use quotables::Quotable;
pub use references::Reference;
pub use settings::{Barrier, PaperSettings};
pub use shelf::{Problem, Shelf};
#[cfg(feature = "engine")]
pub use {attribution::Credit, markers::Marker};

pub(crate) use folder::PassedOver;
pub(crate) use git::Git;
pub(crate) use holds::{Hold, Until};
pub(crate) use index::{Index, Row, load};
#[cfg(feature = "engine")]
pub(crate) use snapshot::QUIET;
pub(crate) use snapshot::Snapshot;
