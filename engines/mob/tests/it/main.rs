//! Whole runs of the `mob` program.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod commit;
mod contract;
mod files;
mod governance;
mod manuscript;
mod reading;
mod report;
mod round_trip;
mod saved;
mod session;
mod support;
mod talk;
mod without_model;
