//! The `loop` program, run as a user runs it.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod by_hand;
mod contract;
mod direction;
mod folder;
mod page;
mod saved;
mod setup;
mod ticks;

const BINARY: &str = env!("CARGO_BIN_EXE_loop");
