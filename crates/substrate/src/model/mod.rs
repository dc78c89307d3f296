//! Asking a model: six providers behind one call that is journalled, budgeted and checked.
//!
//! A call's receipt is stored before its reply is used, and a stored reply is reused. An engine
//! can therefore run its chain of questions from the top after any crash or wait, and pays only
//! for what it has not yet been told.

mod batch;
mod budget;
mod call;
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

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

pub use journal::{ask_afresh, finish_calls};
pub use name::Model;
pub use prompt::{Fit, Prompt, estimate_tokens, fence, fill, fit};
pub use reply::{Flaw, Shape, Text, json_in};
pub use request::{Answer, Request, Usage};
pub(crate) use settings::ModelSettings;

use crate::{Context, Error, ErrorKind, Locked, Result, View, files};
use call::Call;
use journal::{Finished, Generations, Receipt};

/// What this run has asked so far.
#[derive(Default)]
pub(crate) struct Calls {
    any_sent: AtomicBool,
    /// The ids of its `files` requests.
    wanted: Mutex<BTreeSet<String>>,
}

/// Only a reply that stays unusable is an [`ErrorKind::BadItem`]. Every other failure keeps the
/// work and uses none of its attempts.
impl Locked<'_> {
    pub fn ask<T: Shape>(&self, request: &Request) -> Result<Answer<T>> {
        self.ask_checked(request, Ok)
    }

    /// As [`Self::ask`], with a `check` whose error makes the reply a bad one and tells the model
    /// why. It sees stored replies too, so it must give the same verdict each time.
    pub fn ask_checked<T: Shape, U>(
        &self,
        request: &Request,
        mut check: impl FnMut(T) -> Result<U, String>,
    ) -> Result<Answer<U>> {
        let mut answers =
            self.ask_all_checked(std::slice::from_ref(request), |_, reply| check(reply));
        answers.pop().unwrap_or_else(|| Err(Error::outage("the request got no answer")))
    }

    /// Asks independent questions side by side. The answers are in the order of the requests.
    pub fn ask_all<T: Shape>(&self, requests: &[Request]) -> Vec<Result<Answer<T>>> {
        self.ask_all_checked(requests, |_, reply| Ok(reply))
    }

    /// As [`Self::ask_all`], with a `check` that is also given the request's index.
    pub fn ask_all_checked<T: Shape, U>(
        &self,
        requests: &[Request],
        mut check: impl FnMut(usize, T) -> Result<U, String>,
    ) -> Vec<Result<Answer<U>>> {
        let (schema, generations) = (T::schema(), self.load::<Generations>());
        let calls = requests.iter().map(|request| {
            let schema = request.schema.clone().or_else(|| schema.clone());
            let generation = generations.as_ref().map_err(Error::clone)?.of(&request.unit);
            self.call(Request { schema, ..request.clone() }, generation)
        });
        batch::run(self, calls.collect(), &mut |index, reply, schema| {
            check(index, T::read(reply, schema)?).map_err(Flaw::Wrong)
        })
    }

    /// Removes the receipts of work that finished more than `keep_calls_days` ago.
    pub(crate) fn prune_calls(&self) -> Result<()> {
        let time = self.now().minus(self.settings.model.keep_calls());
        if !self.load::<Finished>()?.any_before(time) || self.check_clock().is_err() {
            return Ok(());
        }
        self.update(|tx| journal::prune(tx, time))
    }
}

impl Context {
    /// [`ask_afresh`] as a change of its own.
    pub fn ask_afresh(&self, unit: &str) -> Result<()> {
        self.update(|tx| ask_afresh(tx, unit))
    }

    /// [`finish_calls`] as a change of its own.
    pub fn finish_calls(&self, unit: &str) -> Result<()> {
        self.update(|tx| finish_calls(tx, unit))
    }
}

impl View {
    /// The role's model, if the operator has configured one.
    pub fn model_for(&self, role: &str) -> Option<Model> {
        self.settings.model.endpoint(role, None).map(|endpoint| endpoint.model)
    }

    /// The role's model, or an error that shows the line to add.
    pub fn require_model(&self, role: &str) -> Result<Model> {
        self.model_for(role).ok_or_else(|| self.no_model(role))
    }

    /// The tokens that can still be added to `request`, leaving room for its reply.
    pub fn room(&self, request: &Request) -> Result<usize> {
        Ok(self.call(request.clone(), 0)?.room())
    }

    /// The most that one call for `request` can cost, if its model has a price.
    pub fn most_usd(&self, request: &Request) -> Result<Option<f64>> {
        Ok(self.call(request.clone(), 0)?.most().usd)
    }

    /// The total of the unit's receipts, bad replies included.
    pub fn spent_on(&self, unit: &str) -> Result<Usage> {
        let mut total = Usage::default();
        for name in journal::names(self.dir(), &journal::prefix(unit))? {
            if let Some(id) = name.strip_suffix(journal::RECEIPT) {
                let receipt = self.load_at::<Receipt>(journal::path(id, journal::RECEIPT))?;
                total += receipt.map(|receipt| receipt.usage).unwrap_or_default();
            }
        }
        Ok(total)
    }

    /// The operator's version of a prompt, else ours, with its `{{placeholders}}` filled.
    pub fn prompt(&self, prompt: &Prompt, values: &[(&str, &str)]) -> Result<String> {
        let path = self.dir().join("prompts").join(prompt.name);
        let own = files::read_text_if_present(&path)?;
        let refuse =
            |cause: &str| Error::attention(format!("the prompt {} {cause}", path.display()));
        let template = own.as_ref().map_or(prompt.text, |file| &file.text).trim();
        if template.is_empty() {
            return Err(refuse("is empty").hint("write it, or delete it to use the built-in one"));
        }
        fill(template, values).map_err(|unknown| {
            let known: Vec<_> = values.iter().map(|(name, _)| format!("{{{{{name}}}}}")).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            refuse(&format!("has the unknown placeholder {{{{{unknown}}}}}"))
                .hint(format!("correct it; this prompt takes {known}"))
        })
    }

    fn call(&self, request: Request, generation: u32) -> Result<Call> {
        let endpoint = self.settings.model.endpoint(&request.role, request.model.as_ref());
        let endpoint = endpoint.ok_or_else(|| self.no_model(&request.role))?;
        Ok(Call::first(request, endpoint, generation))
    }

    fn no_model(&self, role: &str) -> Error {
        Error::attention(format!("the role `{role}` needs a model, and none is set"))
            .hint(health::line_to_add(self))
    }
}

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
