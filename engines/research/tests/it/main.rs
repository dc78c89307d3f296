//! The `research` program, run as people run it.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod approval;
mod author;
mod checkout;
mod contract;
mod healing;
mod home;
mod internet;
mod judging;
mod nli;
mod profiles;
mod push;
mod refresh;
mod roadmap;
mod rounds;
mod saved;
mod site;
mod sources;
mod tools;
mod web;
mod whitepaper;
mod writing;
