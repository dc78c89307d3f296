//! The `calls/` folder: receipts, the counter that asks afresh, and pruning.
//!
//! Every file of a unit begins with that unit's [`prefix`], so no index is needed to find them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::call::{Call, prefix};
use super::provider::{Completion, Stop};
use super::{Model, Usage, estimate_tokens};
use crate::system::secret::without_keys;
use crate::{
    Error, Event, Result, Stamp, Stored, Transaction, Versioned, count, redact, store::EventKind,
};

const FOLDER: &str = "calls";
pub(super) const RECEIPT: &str = ".json";
pub(super) const REQUEST: &str = ".request.md";
pub(super) const REPLY: &str = ".reply.md";

/// The record of one call. Its reply is kept whether or not it turned out to be usable.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Receipt {
    unit: String,
    role: String,
    model: Model,
    at: Stamp,
    pub usage: Usage,
    /// The provider reported no token counts.
    estimated: bool,
    pub duration_ms: u64,
    pub stop: Stop,
    /// What the provider refused, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    prompt: String,
    pub reply: String,
}

impl Versioned for Receipt {
    const VERSION: u32 = 1;
}

impl Receipt {
    pub fn new(call: &Call, completion: Completion, duration: Duration, at: Stamp) -> Self {
        let tokens = completion.tokens.unwrap_or_else(|| super::budget::Tokens {
            input: call.input_tokens as u64,
            output: estimate_tokens(&completion.text) as u64,
            ..Default::default()
        });
        let mut usage = tokens.priced(call.endpoint.price);
        usage.usd = completion.usd.or(usage.usd);
        Self {
            unit: redact(&call.request.unit),
            role: call.request.role.clone(),
            model: call.endpoint.model.clone(),
            at,
            usage,
            estimated: completion.tokens.is_none(),
            duration_ms: duration.as_millis() as u64,
            stop: completion.stop,
            notes: completion.notes,
            prompt: without_keys(&call.prompt()),
            reply: without_keys(&completion.text),
        }
    }

    /// Adds the receipt and its log line to a change.
    pub fn store(&self, tx: &mut Transaction, call: &Call) -> Result<()> {
        let path = path(&call.id, RECEIPT);
        let [input, output] =
            [self.usage.input_tokens, self.usage.output_tokens].map(crate::grouped);
        let about = if self.estimated { "about " } else { "" };
        let mut parts = vec![call.who(), format!("{about}{input} tokens in and {output} out")];
        parts.extend(self.usage.usd.map(super::budget::dollars));
        if self.model != Model::Files {
            parts.push(format!("{:.1} s", self.duration_ms as f64 / 1000.0));
        }
        let left_out = call.request.left_out.as_ref().filter(|_| call.number == 1);
        parts.extend(left_out.map(|what| format!("left out {what}")));
        parts.extend(self.notes.iter().cloned());
        parts.push(path.display().to_string());
        tx.log(Event::new(EventKind::Called, call.request.subject(), parts.join(", ")));
        tx.save_at(path, self)?;

        // Work that is taken up again keeps its receipts until it finishes again.
        let mut finished: Finished = tx.load()?;
        match finished.units.remove(&prefix(&call.request.unit)) {
            Some(_) => tx.save(&finished),
            None => Ok(()),
        }
    }
}

/// How often each unit has been asked afresh. Nothing lowers or removes a count.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Generations {
    units: BTreeMap<String, u32>,
}

impl Versioned for Generations {
    const VERSION: u32 = 1;
}

impl Stored for Generations {
    const FILE: &'static str = "calls/generations.json";
}

impl Generations {
    pub fn of(&self, unit: &str) -> u32 {
        self.units.get(&prefix(unit)).copied().unwrap_or(0)
    }
}

/// When each unit that still has receipts was finished.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Finished {
    units: BTreeMap<String, Stamp>,
}

impl Versioned for Finished {
    const VERSION: u32 = 1;
}

impl Stored for Finished {
    const FILE: &'static str = "calls/finished.json";
}

impl Finished {
    pub fn any_before(&self, time: Stamp) -> bool {
        self.units.values().any(|finished| *finished < time)
    }
}

/// Makes the unit's next requests new calls, whatever is stored. For `retry`, `resume` and
/// `--force`.
pub fn ask_afresh(tx: &mut Transaction, unit: &str) -> Result<()> {
    withdraw(tx, unit, |_| true)?;
    let mut generations: Generations = tx.load()?;
    generations.units.insert(prefix(unit), generations.of(unit).saturating_add(1));
    tx.save(&generations)
}

/// Says that the unit is done, cancelled or given up: its waiting requests go at once, and its
/// receipts after `keep_calls_days`.
pub fn finish_calls(tx: &mut Transaction, unit: &str) -> Result<()> {
    if withdraw(tx, unit, |_| true)? == 0 {
        return Ok(());
    }
    let mut finished: Finished = tx.load()?;
    finished.units.insert(prefix(unit), tx.now());
    tx.save(&finished)
}

/// Removes the unit's waiting requests whose ids are `superseded`, and counts all of its files.
/// A reply that someone has saved stays until it is pruned.
pub(super) fn withdraw(
    tx: &mut Transaction,
    unit: &str,
    superseded: impl Fn(&str) -> bool,
) -> Result<usize> {
    let names = names(tx.dir(), &prefix(unit))?;
    for id in names.iter().filter_map(|name| name.strip_suffix(REQUEST)).filter(|id| superseded(id))
    {
        let path = path(id, REQUEST);
        let reply = format!("{id}{REPLY}");
        let kept = names.contains(&reply).then(|| format!("; {reply} is kept, unread"));
        let detail = format!("{} is no longer needed{}", path.display(), kept.unwrap_or_default());
        tx.log(Event::new(EventKind::Withdrawn, unit, detail));
        tx.remove(path);
    }
    Ok(names.len())
}

/// Removes the files of units that were finished before `time`.
pub(super) fn prune(tx: &mut Transaction, time: Stamp) -> Result<()> {
    let mut finished: Finished = tx.load()?;
    let old: Vec<_> =
        finished.units.extract_if(.., |_, at| *at < time).map(|(unit, _)| unit).collect();
    let mut names = names(tx.dir(), "")?;
    names.retain(|name| old.iter().any(|prefix| name.starts_with(prefix)));
    for name in &names {
        tx.remove(path(name, ""));
    }
    let detail = format!("{} of work finished before {time}", count(names.len(), "receipt"));
    tx.log(Event::new(EventKind::Pruned, "", detail));
    tx.save(&finished)
}

/// A call's file, relative to the state folder.
pub(super) fn path(id: &str, suffix: &str) -> PathBuf {
    Path::new(FOLDER).join(format!("{id}{suffix}"))
}

/// The files in `calls/` that begin with `prefix`, in order.
pub(super) fn names(dir: &Path, prefix: &str) -> Result<Vec<String>> {
    let folder = dir.join(FOLDER);
    let entries = match fs::read_dir(&folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|cause| Error::io("list", &folder, cause))?,
    };
    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name.starts_with(prefix)).collect();
    names.sort();
    Ok(names)
}
