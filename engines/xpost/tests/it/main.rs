//! The real binary, in sealed sandboxes, against loopback mocks.

#![expect(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "a test fails by panicking"
)]

mod calendar;
mod commands;
mod contract;
mod findings;
mod mock;
mod omnisocials;
mod outbox;
mod owner;
mod publishers;
mod real_bluesky;
mod saved;
mod simulation;
mod site;
mod sweeps;
mod writer;
mod x;
