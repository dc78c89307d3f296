//! Many questions about a book, of which none is asked twice and none passes the budget cap.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use substrate::{
    Locked, Result, files,
    model::{Prompt, fence},
};

use crate::{
    room::{
        Room,
        spending::{Call, NoReply, Replies, Spending},
    },
    story::agent::Agent,
};

pub const CAST: Prompt = Prompt::new("cast.md", include_str!("../../prompts/cast.md"));

/// The names that mean one person, place or thing, the fullest first.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Groups {
    pub groups: Vec<Vec<String>>,
}

pub struct Reader<'a> {
    pub cx: &'a Locked<'a>,
    room: &'a Room<'a>,
    pub spending: &'a mut Spending,
    /// Earlier replies, by a digest of the model and the question.
    pub replies: BTreeMap<String, Value>,
    /// The keys of those that this reading has needed.
    pub used: BTreeSet<String>,
    /// What could not be done, and why.
    pub missed: Vec<String>,
    pub is_capped: bool,
}

/// One question: what to call it, and its text.
pub type Query = (String, String);

impl<'a> Reader<'a> {
    pub fn new(cx: &'a Locked<'a>, room: &'a Room<'a>, spending: &'a mut Spending) -> Self {
        Self {
            cx,
            room,
            spending,
            replies: BTreeMap::new(),
            used: BTreeSet::new(),
            missed: Vec::new(),
            is_capped: false,
        }
    }

    /// The Lead Editor stands in for an editor that has no model.
    fn call(&self, agent: Agent, text: &str, reply_tokens: usize) -> Option<Call> {
        let mut calls = [agent, Agent::Continuity, Agent::Lead].into_iter();
        let call = calls.find_map(|agent| {
            self.room.call(self.cx, &self.spending.unit, agent, text.to_owned())
        })?;
        Some(call.with(|request| request.max_output_tokens(reply_tokens)))
    }

    pub fn has_model(&self) -> bool {
        self.call(Agent::Continuity, "", 0).is_some()
    }

    /// The tokens that can be added to a question, up to `most`.
    pub fn room(&self, text: &str, reply_tokens: usize, most: usize) -> Result<usize> {
        let call = self.call(Agent::Continuity, text, reply_tokens);
        Ok(call.map(|call| self.cx.room(&call.request)).transpose()?.unwrap_or(0).min(most))
    }

    /// The replies, in order. Each that is missing is named in `missed`.
    pub fn ask<T: JsonSchema + Serialize + DeserializeOwned>(
        &mut self,
        agent: Agent,
        queries: &[Query],
        reply_tokens: usize,
    ) -> Result<Vec<Option<T>>> {
        let (mut keys, mut open, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for (label, text) in queries {
            let Some(call) = self.call(agent, text, reply_tokens) else { continue };
            let key = files::digest(format!("{}\n{text}", call.model));
            if self.used.insert(key.clone()) && !self.replies.contains_key(&key) {
                open.push((label, key.clone()));
                calls.push(call.with(|request| request.label(label)));
            }
            keys.push(key);
        }
        let (cap, mut replies) = (self.room.state.rules.budget_cap_usd, Vec::new());
        match self.spending.ask(self.cx, cap, &calls, |_, reply: T| Ok(reply))? {
            Replies::Given(all) => replies = all,
            // The highest cost of them all is far above the likely one, so some may still fit.
            Replies::Capped => {
                for call in calls {
                    replies.push(self.spending.ask_one(self.cx, cap, call, |reply: T| Ok(reply))?);
                }
            }
        }
        for ((label, key), reply) in open.into_iter().zip(replies) {
            match reply {
                Ok(reply) => drop(self.replies.insert(key, json!(reply))),
                Err(why) => {
                    self.is_capped |= matches!(why, NoReply::Capped);
                    self.missed.push(format!("{label}: {why}"));
                }
            }
        }
        Ok(keys.iter().map(|key| T::deserialize(self.replies.get(key)?).ok()).collect())
    }

    /// For each name that is another form of one, that other. `names` has what is noted of each.
    pub fn same_names(
        &mut self,
        names: &BTreeMap<&str, Vec<&str>>,
    ) -> Result<BTreeMap<String, String>> {
        let line = |(name, notes): (&&str, &Vec<&str>)| {
            format!("- {name}: {}\n", notes[..notes.len().min(2)].join(" "))
        };
        let lines: Vec<_> = names.iter().map(line).collect();
        let prompt = |list: &str| self.cx.prompt(&CAST, &[("names", &fence("The names", list))]);
        let room = self.room(&prompt("")?, 5_000, 40_000)?;
        let queries = packed(&lines, room)
            .into_iter()
            .map(|list| Ok(("Merging names".to_owned(), prompt(&list)?)));
        let queries = queries.collect::<Result<Vec<_>>>()?;
        let groups = self
            .ask::<Groups>(Agent::Lead, &queries, 5_000)?
            .into_iter()
            .flatten()
            .flat_map(|reply| reply.groups);
        Ok(groups
            .flat_map(|group| {
                group.iter().map(|name| (name.clone(), group[0].clone())).collect::<Vec<_>>()
            })
            .collect())
    }
}

/// The texts joined into as few as will each fit `room`, in order.
pub fn packed(texts: &[String], room: usize) -> Vec<String> {
    let (mut packs, mut tokens) = (Vec::<String>::new(), 0);
    for text in texts {
        let size = substrate::model::estimate_tokens(text);
        tokens += size;
        match packs.last_mut().filter(|_| tokens <= room) {
            Some(last) => *last += text,
            None => {
                packs.push(text.clone());
                tokens = size;
            }
        }
    }
    packs
}
