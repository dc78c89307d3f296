//! A sealed environment for running real binaries, and the contract test for every engine.

#![expect(clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

#[doc(hidden)]
pub mod contract;
mod fuzz;
mod inputs;
mod repo;
mod sandbox;
mod scripted;
mod server;
mod sweep;

pub use contract::Scenario;
pub use fuzz::fuzz;
pub use inputs::saved_forms;
pub use repo::Repo;
pub use sandbox::{NOW, Run, Sandbox, browser, eventually, write};
pub use scripted::{Asked, Say, ScriptedModel};
pub use server::{Received, Response, Server};
pub use sweep::Snapshot;
