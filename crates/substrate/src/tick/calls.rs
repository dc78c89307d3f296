//! The model call, as each of the three contexts offers it.

use std::fmt::Display;

use crate::{
    Context, Error, Locked, Result, View,
    model::{self, Answer, Client, Model, Prompt, Request, Shape, Usage},
};

impl View {
    pub(super) fn models(&self) -> Client<'_> {
        let (settings, roles) = (&self.settings.model, self.profile.roles);
        Client { instance: self, settings, roles, calls: &self.calls }
    }

    /// The role's model, if the operator has configured one.
    pub fn model_for(&self, role: &str) -> Option<Model> {
        self.settings.model.endpoint(role, None).map(|endpoint| endpoint.model)
    }

    /// The role's model, or an error that shows the line to add.
    pub fn require_model(&self, role: &str) -> Result<Model> {
        self.models().model(role)
    }

    /// The tokens that can still be added to `request`, leaving room for its reply.
    pub fn room(&self, request: &Request) -> Result<usize> {
        self.models().room(request)
    }

    /// The most that one call for `request` can cost, if its model has a price.
    pub fn most_usd(&self, request: &Request) -> Result<Option<f64>> {
        Ok(self.models().most(request)?.usd)
    }

    /// The total of the unit's receipts, bad replies included.
    pub fn spent_on(&self, unit: &str) -> Result<Usage> {
        self.models().spent_on(unit)
    }

    /// The operator's version of a prompt, else ours, with its `{{placeholders}}` filled.
    pub fn prompt(&self, prompt: &Prompt, values: &[(&str, &str)]) -> Result<String> {
        prompt.filled(self, values)
    }
}

impl Context {
    /// [`model::ask_afresh`] as a change of its own.
    pub fn ask_afresh(&self, unit: &str) -> Result<()> {
        self.update(|tx| model::ask_afresh(tx, unit))
    }

    /// [`model::finish_calls`] as a change of its own.
    pub fn finish_calls(&self, unit: &str) -> Result<()> {
        self.update(|tx| model::finish_calls(tx, unit))
    }
}

/// Only a reply that stays unusable is a bad item. Every other failure keeps the work and uses
/// none of its attempts.
impl Locked<'_> {
    /// Asks one question, or finds its stored answer.
    pub fn ask<T: Shape>(&self, request: &Request) -> Result<Answer<T>> {
        self.ask_checked(request, Ok::<T, Error>)
    }

    /// As [`Self::ask`], with a `check` whose error makes the reply a bad one and tells the model
    /// why. It sees stored replies too, so it must give the same result each time.
    pub fn ask_checked<T: Shape, U, E: Display>(
        &self,
        request: &Request,
        mut check: impl FnMut(T) -> Result<U, E>,
    ) -> Result<Answer<U>> {
        let mut answers =
            self.ask_all_checked(std::slice::from_ref(request), |_, reply| check(reply));
        answers.pop().unwrap_or_else(|| Err(Error::outage("the request got no answer")))
    }

    /// Asks independent questions side by side. The answers are in the order of the requests.
    pub fn ask_all<T: Shape>(&self, requests: &[Request]) -> Vec<Result<Answer<T>>> {
        self.ask_all_checked(requests, |_, reply| Ok::<T, Error>(reply))
    }

    /// As [`Self::ask_all`], with a `check` that is also given the request's index.
    pub fn ask_all_checked<T: Shape, U, E: Display>(
        &self,
        requests: &[Request],
        check: impl FnMut(usize, T) -> Result<U, E>,
    ) -> Vec<Result<Answer<U>>> {
        model::ask_all(&self.models(), &|| self.checkpoint(), requests, check)
    }
}
