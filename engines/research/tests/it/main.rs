//! The `research` program, run as people run it.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod approval;
mod checkout;
mod contract;
mod desk;
mod push;
mod roadmap;
mod sources;
