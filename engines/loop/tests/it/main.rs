//! The `loop` program, run as a user runs it.

mod by_hand;
mod contract;
mod folder;
mod page;
mod setup;
mod ticks;

const BINARY: &str = env!("CARGO_BIN_EXE_loop");
