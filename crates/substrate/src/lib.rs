//! What the Siblings engines share: committed papers, the tick contract and the model call.
//!
//! Without the default feature, `engine`, this is only the reader of committed papers; start at
//! [`artifact::Shelf::read`]. Each module imports only those above it in `docs/architecture.md`.
//!
//! Only the items that `docs/new-engine.md` lists are kept working between releases. Everything
//! else here, public or not, is internal to the engines of this workspace.

#![deny(missing_docs)]
#![cfg_attr(
    not(feature = "engine"),
    allow(dead_code, reason = "engines use more of these modules")
)]

pub mod artifact;
#[cfg(feature = "document")]
pub mod document;
#[cfg(feature = "engine")]
pub mod files;
#[cfg(feature = "engine")]
pub mod model;
#[cfg(feature = "engine")]
pub mod papers;
#[cfg(feature = "engine")]
pub mod store;
mod system;
#[cfg(feature = "testing")]
pub mod testing;
pub mod text;
#[cfg(feature = "engine")]
mod tick;

pub use artifact::{Barrier, PaperSettings};
pub use system::{
    clock::{self, Stamp},
    error::{Error, ErrorKind, Result},
};
#[cfg(feature = "engine")]
pub use {
    model::Outage,
    store::{Event, Instance, Stored, Transaction, Versioned, fail_point},
    system::{
        check::{Check, LiveCheck},
        child::{self, Ending, Finished, Program},
        command_line::CommandLine,
        net,
        secret::{Secret, redact},
        terminal::{Progress, count, grouped, print, printable, quote, say},
    },
    tick::{
        Context, Engine, Locked, NoCommand, NoFlags, Outcome, Pick, Profile, Reply, Report,
        SetAside, Setting, Status, View, main,
    },
};
