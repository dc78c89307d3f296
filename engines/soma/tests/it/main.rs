//! The `soma` program, run whole against scripted models and servers on loopback.

#![cfg(test)]

mod afterwards;
mod calls;
mod contract;
mod feeds;
mod fixture;
mod inputs;
mod outage;
mod quality;
mod recovery;
mod review;
mod rows;
mod saved;
mod studio;
mod ticks;
