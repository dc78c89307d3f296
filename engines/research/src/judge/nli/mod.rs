//! The judge that runs a small entailment model in this process.
//!
//! The model comes from the [`hub`] or a [`folder`]. For each claim, [`reading`] chooses what it is
//! shown and [`verdict`] makes a ruling of its answers. Only [`network`] needs the feature `nli`.

mod card;
mod folder;
mod hub;
mod memory;
#[cfg_attr(not(feature = "nli"), path = "network/absent.rs")]
mod network;
mod reading;
mod settings;
mod verdict;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde::{Deserialize, Serialize};
use substrate::{Check, Error, Event, Locked, Progress, Result, View, count};

use super::Case;
use folder::Folder;
use hub::Hub;
use memory::Memory;
use network::Network;
pub use settings::Settings;
pub use verdict::Verdict;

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
/// the next hearing repeats none of the work.
pub fn hear(cx: &Locked, settings: &Settings, cases: &[Case]) -> Result<(String, Vec<Verdict>)> {
    let folder = provide(cx, settings)?;
    let broken = |cause| folder::unsupported(&folder.path.display().to_string(), cause);
    let network = Network::load(&folder).map_err(broken)?;
    let memory = Memory::load(cx, &folder.name);
    let ask = |pair: &Pair| memory.recall(pair, || network.odds(pair).map_err(broken));
    let label = format!("Judging {}", count(cases.len(), "claim"));
    let progress = Progress::new(label, cases.len() as u64);
    let (threads, mut verdicts) = (network.threads(), Vec::new());
    for batch in cases.chunks(SHARE * threads) {
        let known = memory.count();
        let weigh = |case: &Case| verdict::weigh(case, &ask).inspect(|_| progress.advance(1));
        verdicts.extend(side_by_side(batch, threads, weigh)?);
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
    require_feature()?;
    if let Some(path) = &settings.folder {
        return Folder::open(path);
    }
    let name = settings.name();
    let hub = Hub { url: settings.hub_url()?, name: &name, folder: &name.folder(cx) };
    let (folder, downloaded) = hub.fetch(&|| cx.checkpoint())?;
    if downloaded {
        let detail = format!("{} from {}, with its checksums right", folder.name, hub.url);
        cx.log(Event::new("downloaded", "nli", detail))?;
    }
    Ok(folder)
}

/// For `doctor`, which downloads nothing.
pub fn check(cx: &View, settings: &Settings) -> Check {
    let (name, title) = (settings.name(), "judge");
    let look = || {
        require_feature()?;
        if let Some(path) = &settings.folder {
            let folder = Folder::open(path)?;
            let pair = Pair { premise: "It rains.".to_owned(), claim: "It is wet.".to_owned() };
            let tried = Network::load(&folder).and_then(|network| network.odds(&pair));
            tried.map_err(|cause| folder::unsupported(&path.display().to_string(), cause))?;
            return Ok(Check::ok(title, format!("nli, with {}", folder.name)));
        }
        let hub = Hub { url: settings.hub_url()?, name: &name, folder: &name.folder(cx) };
        if hub.folder.join(folder::CONFIG).is_file() {
            folder::card(hub.folder, &name.to_string())?;
        }
        Ok(if hub.is_fetched() {
            Check::ok(title, format!("nli, with {name}"))
        } else {
            Check::warning(
                title,
                format!("{name} is not here yet, and will come from {} on first use", hub.url),
                "to download it now, run `research support /dev/null`",
            )
        })
    };
    look().unwrap_or_else(|error| Check::failed(title, &error))
}

fn require_feature() -> Result<()> {
    if cfg!(feature = "nli") {
        return Ok(());
    }
    Err(Error::attention("`judge` is \"nli\", but this research was built without that judge").hint(
        "in the checkout, run `cargo install --locked --path engines/research --features nli`, or set another `judge`",
    ))
}

/// The results in the order of the items. Each thread takes the next item that is free.
fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take = || {
        let at = next.fetch_add(1, Ordering::Relaxed);
        items.get(at).map(|item| (at, work(item)))
    };
    let mut results = Vec::new();
    thread::scope(|scope| {
        let start = |_| scope.spawn(|| Vec::from_iter(std::iter::from_fn(take)));
        for worker in Vec::from_iter((0..threads).map(start)) {
            results.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
