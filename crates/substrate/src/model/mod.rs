//! Asking a model: six providers behind one call that is journalled, budgeted and checked.
//!
//! A call's receipt is stored before its reply is used, and a stored reply is reused. An engine
//! can therefore run its chain of questions from the top after any crash or wait, and pays only
//! for what it has not yet been told.

mod batch;
mod budget;
mod call;
mod client;
mod failure;
mod handoff;
pub(crate) mod health;
mod journal;
mod name;
mod prompt;
mod provider;
mod reply;
mod request;
mod schema;
mod settings;

pub(crate) use batch::ask_all;
pub(crate) use client::{Calls, Client};
pub use failure::Outage;
pub use journal::{ask_afresh, finish_calls};
pub use name::{Model, NotAModel};
pub use prompt::{Fit, Prompt, UnknownPlaceholder, estimate_tokens, fence, fill, fit};
pub use reply::{Flaw, Shape, Text, parse_json};
pub use request::{Answer, Request, Usage};
pub(crate) use settings::ModelSettings;

use crate::{ErrorKind, Result};

/// Every answer, or the error that matters most: one for a person, then one that keeps the work
/// for later, and only then a bad reply.
pub fn all<A>(results: Vec<Result<A>>) -> Result<Vec<A>> {
    let errors = results.iter().filter_map(|result| result.as_ref().err());
    let first = errors.min_by_key(|error| match error.kind() {
        ErrorKind::Usage | ErrorKind::Attention => 0,
        ErrorKind::Outage => 1,
        ErrorKind::Waiting => 2,
        ErrorKind::Deadline => 3,
        ErrorKind::BadItem => 4,
    });
    first.cloned().map_or_else(|| results.into_iter().collect(), Err)
}
