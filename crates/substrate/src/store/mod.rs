//! An engine's state on disk: versioned files, all-or-nothing changes, the log and the locks.

pub(crate) mod durable;
mod events;
mod format;
pub(crate) mod home;
mod instance;
pub(crate) mod journal;
pub(crate) mod lock;
pub(crate) mod log;
pub(crate) mod secrets;
mod transaction;

pub use durable::fail_point;
pub(crate) use events::EventKind;
pub use format::{Stored, Versioned, from_json, to_json};
pub use instance::Instance;
pub use lock::Lock;
pub use log::Event;
pub use transaction::Transaction;
