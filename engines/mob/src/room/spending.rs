//! Every model call goes through here, so that each is counted and none passes the budget cap.

use std::collections::BTreeMap;

use crate::story::agent::Agent;
use serde::{Deserialize, Serialize};
use substrate::{
    Error, ErrorKind, Locked, Result,
    model::{self, Model, Request, Shape, Usage},
};

/// A second try may be given twice the room of the first.
const COST_OF_TWO_TRIES: f64 = 3.0;

pub struct Call {
    pub agent: Agent,
    pub model: Model,
    pub request: Request,
}

impl Call {
    pub fn with(self, change: impl FnOnce(Request) -> Request) -> Self {
        Self { request: change(self.request), ..self }
    }
}

/// What one piece of work has spent.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Spending {
    pub unit: String,
    pub by_agent: BTreeMap<Agent, Usage>,
}

/// What is wrong with a reply. The model is told, and may be asked again.
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error(transparent)]
    Edit(#[from] crate::quotation::EditError),
    #[error("{0}")]
    Content(String),
}

#[derive(Debug, thiserror::Error)]
pub enum NoReply {
    #[error("the budget cap is reached")]
    Capped,
    #[error("{}", .0.message())]
    Unusable(#[source] Error),
}

pub enum Replies<U> {
    /// Nothing was sent, because it could have cost more than the cap allows.
    Capped,
    /// For each call, the reply or why it could not be used.
    Given(Vec<Result<U, NoReply>>),
}

impl Spending {
    pub fn new(unit: String) -> Self {
        Self { unit, by_agent: BTreeMap::new() }
    }

    pub fn usd(&self) -> f64 {
        self.by_agent.values().filter_map(|usage| usage.usd).fold(0.0, |sum, usd| sum + usd)
    }

    /// Asks side by side. An outage or a missing reply is an error, and counts nothing yet.
    pub fn ask<T: Shape, U>(
        &mut self,
        cx: &Locked,
        cap: Option<f64>,
        calls: &[Call],
        check: impl FnMut(usize, T) -> Result<U, Flaw>,
    ) -> Result<Replies<U>> {
        let mut tries = 2;
        if let Some(cap) = cap.filter(|_| !calls.is_empty()) {
            let most = calls.iter().map(|call| most_usd(cx, call)).sum::<Result<f64>>()?;
            if self.usd() + most > cap || cx.spent_on(&self.unit)?.usd > Some(cap) {
                return Ok(Replies::Capped);
            }
            if self.usd() + COST_OF_TWO_TRIES * most > cap {
                tries = 1;
            }
        }
        let requests: Vec<_> = calls.iter().map(|call| call.request.clone().tries(tries)).collect();
        let answers = cx.ask_all_checked(&requests, check).into_iter().map(|answer| match answer {
            Err(error) if error.kind() == ErrorKind::BadItem => Ok(Err(NoReply::Unusable(error))),
            answer => answer.map(Ok),
        });
        let answers = model::all(answers.collect())?;
        for (call, answer) in calls.iter().zip(&answers) {
            if let Ok(answer) = answer {
                *self.by_agent.entry(call.agent).or_default() += answer.usage;
            }
        }
        // Replies that could not be used were paid for too.
        if let Some((call, _)) = calls.iter().zip(&answers).find(|(_, answer)| answer.is_err()) {
            let (all, mut counted) = (cx.spent_on(&self.unit)?, Usage::default());
            self.by_agent.values().for_each(|usage| counted += *usage);
            *self.by_agent.entry(call.agent).or_default() += Usage {
                input_tokens: all.input_tokens.saturating_sub(counted.input_tokens),
                output_tokens: all.output_tokens.saturating_sub(counted.output_tokens),
                usd: all.usd.map(|all| (all - counted.usd.unwrap_or(0.0)).max(0.0)),
            };
        }
        Ok(Replies::Given(answers.into_iter().map(|answer| answer.map(|a| a.value)).collect()))
    }

    /// As [`Self::ask`], with the cap as one more reason for having no reply.
    pub fn ask_one<T: Shape, U>(
        &mut self,
        cx: &Locked,
        cap: Option<f64>,
        call: Call,
        mut check: impl FnMut(T) -> Result<U, Flaw>,
    ) -> Result<Result<U, NoReply>> {
        let reply = match self.ask(cx, cap, &[call], |_, reply| check(reply))? {
            Replies::Given(mut replies) => replies.pop(),
            Replies::Capped => None,
        };
        Ok(reply.unwrap_or(Err(NoReply::Capped)))
    }
}

fn most_usd(cx: &Locked, call: &Call) -> Result<f64> {
    match (cx.most_usd(&call.request)?, &call.model) {
        (Some(usd), _) => Ok(usd),
        (None, Model::Anthropic(_) | Model::OpenAi(_)) => Err(Error::attention(format!(
            "`budget_cap_usd` cannot be kept, because {} has no price",
            call.model
        ))
        .hint(format!("set prices.\"{}\".input and .output in config.toml", call.model))),
        (None, _) => Ok(0.0),
    }
}
