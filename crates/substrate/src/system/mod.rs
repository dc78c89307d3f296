//! The lowest layer: errors, the clock, other programs, HTTP, secrets and the terminal.

#[cfg(feature = "engine")]
pub(crate) mod check;
#[cfg(feature = "engine")]
pub mod child;
pub mod clock;
#[cfg(feature = "engine")]
pub(crate) mod command_line;
pub(crate) mod error;
#[cfg(feature = "engine")]
pub mod net;
#[cfg(feature = "engine")]
pub(crate) mod secret;
#[cfg(feature = "engine")]
pub(crate) mod terminal;
#[cfg(feature = "engine")]
pub(crate) mod trace;
