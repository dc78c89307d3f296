//! An engine's state on disk: versioned files, all-or-nothing changes, the log and the locks.

pub(crate) mod durable;
mod format;
pub(crate) mod journal;
pub(crate) mod lock;
pub(crate) mod log;
mod transaction;

pub use durable::fail_point;
pub use format::{Stored, Versioned, from_json, to_json};
pub use lock::Lock;
pub use log::Event;
pub use transaction::Transaction;
