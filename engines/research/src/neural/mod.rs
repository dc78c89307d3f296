//! Small transformers that run in this process: the `nli` judge's, and the encoder of sources.
//!
//! A model comes from the [`hub`] or the operator's own [`folder`]. Its [`card`] says whether it
//! can be run, and the [`transformer`] runs it.

mod card;
mod folder;
mod hub;
mod settings;
mod task;
mod transformer;
mod weights;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use substrate::{Check, Event, Locked, Result, View};

use crate::events::EventKind;
pub use card::Labels;
pub use folder::Folder;
use hub::Hub;
pub use settings::Settings;
pub use task::Task;
pub use transformer::Transformer;

/// The model's files, downloaded if need be.
pub fn provide(cx: &Locked, task: Task, settings: &Settings) -> Result<Folder> {
    if let Some(path) = &settings.folder {
        return Folder::open(task, path);
    }
    let name = settings.name(task);
    let hub = Hub { task, url: settings.hub_url()?, name: &name, folder: &name.folder(cx) };
    let (folder, downloaded) = hub.fetch(&|| cx.checkpoint())?;
    if downloaded {
        let detail = format!("{} from {}, with its checksums right", folder.name, hub.url);
        cx.log(Event::new(EventKind::Downloaded, task.key(), detail))?;
    }
    Ok(folder)
}

/// For `doctor`, which downloads nothing. The operator's own folder is put to the `trial`.
pub fn check(
    cx: &View,
    task: Task,
    settings: &Settings,
    trial: impl Fn(&Folder) -> candle_core::Result<()>,
) -> Check {
    let (name, title) = (settings.name(task), task.noun());
    let (lead, hint) = match task {
        Task::Entailment => ("nli, with ", "to download it now, run `research support /dev/null`"),
        Task::Similarity => ("", "to rank by words alone, set `encoder.model` to \"none\""),
    };
    let look = || {
        if let Some(path) = &settings.folder {
            let folder = Folder::open(task, path)?;
            trial(&folder).map_err(|cause| folder.broken(cause))?;
            return Ok(Check::ok(title, format!("{lead}{}", folder.name)));
        }
        let hub = Hub { task, url: settings.hub_url()?, name: &name, folder: &name.folder(cx) };
        if hub.folder.join(folder::CONFIG).is_file() {
            folder::card(task, hub.folder, &name)?;
        }
        Ok(if hub.is_fetched() {
            Check::ok(title, format!("{lead}{name}"))
        } else {
            let absent =
                format!("{name} is not here yet, and will come from {} on first use", hub.url);
            Check::warning(title, absent, hint)
        })
    };
    look().unwrap_or_else(|error| Check::failed(title, &error))
}

/// How many inputs to run at once. Each also shares out its larger products among the cores.
pub fn threads() -> usize {
    candle_core::utils::get_num_threads().clamp(1, 4)
}

/// The results in the order of the items. Each thread takes the next item that is free.
pub fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || {
        let at = next.fetch_add(1, Ordering::Relaxed);
        items.get(at).map(|item| (at, work(item)))
    };
    let mut results = Vec::new();
    thread::scope(|scope| {
        let start = |_| scope.spawn(|| Vec::from_iter(std::iter::from_fn(take)));
        for worker in Vec::from_iter((0..threads()).map(start)) {
            results.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
