//! What the Siblings engines share: committed papers, the tick contract and the model call.
//!
//! Only the items that `docs/new-engine.md` lists are kept working between releases. Everything
//! else here, public or not, is internal to the engines of this workspace.

pub mod artifact;
pub mod child;
pub mod clock;
#[cfg(feature = "document")]
pub mod document;
mod error;
pub mod files;
pub mod model;
pub mod net;
pub mod papers;
mod secrets;
pub mod store;
mod terminal;
#[cfg(feature = "testing")]
pub mod testing;
pub mod text;
mod tick;

pub use child::{Ending, Finished, Program};
pub use clock::Stamp;
pub use error::{Error, ErrorKind, Outage, Result};
pub use secrets::{Secret, redact};
pub use store::{Event, Stored, Transaction, Versioned, fail_point};
pub use terminal::{Progress, count, grouped, print, printable, quote, say};
pub use tick::{
    Check, Context, Engine, Locked, NoCommand, NoFlags, Outcome, Pick, Profile, Reply, Report,
    SetAside, Setting, Status, View, main,
    settings::{Barrier, CommandLine, PaperSettings},
};
