//! The `soma` program, run whole against scripted models and servers on loopback.

#![cfg(test)]

mod calls;
mod contract;
mod fixture;
mod inputs;
mod quality;
mod recovery;
mod review;
mod rows;
mod saved;
mod studio;
mod ticks;
