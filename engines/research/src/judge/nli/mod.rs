//! The judge that runs a small entailment model in this process.
//!
//! For each claim, [`reading`] chooses what the [`network`] is shown, and [`verdict`] makes a ruling
//! of its answers.

mod memory;
mod network;
mod reading;
mod verdict;

use serde::{Deserialize, Serialize};
use substrate::{Check, Locked, Progress, Result, View, count};

use super::Case;
pub use crate::neural::Settings;
use crate::neural::{self, Folder, Task};
use memory::Memory;
use network::Network;
pub use verdict::Ruling;

/// Claims for each thread between one save and the next.
const SHARE: usize = 8;

/// One question to the model: does the premise entail the claim?
#[derive(Debug)]
pub struct Pair {
    premise: String,
    claim: String,
}

/// Its answer, as probabilities. The rest is "neither".
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Odds {
    pub entailment: f64,
    pub contradiction: f64,
}

/// The model's name and its verdict on each case. The tick's deadline may end it early, and then
/// the next call repeats none of the work.
pub fn rule(cx: &Locked, settings: &Settings, cases: &[Case]) -> Result<(String, Vec<Ruling>)> {
    let folder = provide(cx, settings)?;
    let broken = |cause| folder.broken(cause);
    let network = Network::load(&folder).map_err(broken)?;
    let memory = Memory::load(cx, &folder.name);
    let ask = |pair: &Pair| memory.recall(pair, || network.odds(pair).map_err(broken));
    let label = format!("Judging {}", count(cases.len(), "claim"));
    let progress = Progress::new(label, cases.len() as u64);
    let mut verdicts = Vec::new();
    for batch in cases.chunks(SHARE * neural::threads()) {
        let known = memory.count();
        let weigh = |case: &Case| verdict::weigh(case, &ask).inspect(|_| progress.advance(1));
        for verdict in neural::side_by_side(batch, weigh) {
            verdicts.push(verdict?);
        }
        if memory.count() > known {
            memory.save(cx);
            if verdicts.len() < cases.len() {
                cx.checkpoint()?;
            }
        }
    }
    Ok((folder.name, verdicts))
}

/// The model's files, downloaded if need be.
pub fn provide(cx: &Locked, settings: &Settings) -> Result<Folder> {
    neural::provide(cx, Task::Entailment, settings)
}

/// For `doctor`, which downloads nothing.
pub fn check(cx: &View, settings: &Settings) -> Check {
    let pair = Pair { premise: "It rains.".to_owned(), claim: "It is wet.".to_owned() };
    neural::check(cx, Task::Entailment, settings, |folder| {
        Network::load(folder)?.odds(&pair).map(drop)
    })
}
