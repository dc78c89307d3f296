//! `watch`: ticks at the interval, and early when an input changes.
//!
//! Each tick is a child process, so the daemon stays small and outlives a tick's crash.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver, Sender},
    time::{Duration, Instant},
};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use rustix::process::{Pid, Signal, kill_process};

use super::{config, signals};
use crate::{
    Context, Error, Event, Reply, Result,
    clock::spoken,
    say,
    store::{EventKind, Lock, secrets},
};

/// An editor's save or a commit is several changes in quick succession.
const SETTLE: Duration = Duration::from_millis(250);
/// How soon a change is tried again when another run held the lock.
const AFTER_BUSY: Duration = Duration::from_secs(1);

enum Wake {
    Changed,
    TickEnded,
    Stop,
}

/// `open` reads the settings afresh, and gives the engine's own inputs.
pub(super) fn run(open: impl Fn() -> Result<(Context, Vec<PathBuf>)>) -> Result<Reply> {
    let (mut cx, mut inputs) = open()?;
    let program = env::current_exe().map_err(|cause| Error::io("find", "this program", cause))?;
    let (sender, wakes) = mpsc::channel();
    let stopper = sender.clone();
    signals::on_stop(move || drop(stopper.send(Wake::Stop)))?;
    let detail = format!("ticking every {}, and when an input changes", spoken(cx.interval()));
    cx.log(Event::new(EventKind::Watching, "", &detail))?;
    say(format!("{}: {detail}. Ctrl-C stops it.", cx.name()));

    while !signals::stop_requested() {
        let watcher = observe(&cx, &inputs, sender.clone());
        if let Err(cause) = &watcher {
            say(format!("warning: changes will not be noticed before the interval: {cause}"));
        }
        let started = Instant::now();
        let pause = if Lock::is_held(&cx.tick_lock_path()) {
            AFTER_BUSY
        } else if tick(&cx, &program, &sender, &wakes)? {
            Duration::ZERO
        } else {
            cx.interval().saturating_sub(started.elapsed())
        };
        if !signals::stop_requested() {
            let _ = wakes.recv_timeout(pause);
            std::thread::sleep(SETTLE);
            wakes.try_iter().for_each(drop);
        }
        // With broken settings the old inputs stay, and the tick reports the fault.
        if let Ok(fresh) = open() {
            (cx, inputs) = fresh;
        }
    }
    cx.log(Event::new(EventKind::StoppedWatching, "", "asked to stop"))?;
    Ok(Reply::silent())
}

/// Runs one tick, and tells whether another should follow at once because an input changed
/// meanwhile. After a failure none does, or a tick that touches its own input would spin.
fn tick(
    cx: &Context,
    program: &Path,
    sender: &Sender<Wake>,
    wakes: &Receiver<Wake>,
) -> Result<bool> {
    let mut child = Command::new(program)
        .args(tick_arguments(cx))
        .stdin(Stdio::null())
        .spawn()
        .map_err(|cause| Error::io("run", program, cause))?;
    let (pid, sender) = (Pid::from_child(&child), sender.clone());
    let waiter = std::thread::spawn(move || {
        let status = child.wait();
        let _ = sender.send(Wake::TickEnded);
        status
    });
    let mut changed = false;
    for wake in wakes {
        match wake {
            Wake::Changed => changed = true,
            Wake::Stop => drop(kill_process(pid, Signal::TERM)),
            Wake::TickEnded => break,
        }
    }
    Ok(changed && waiter.join().is_ok_and(|status| status.is_ok_and(|status| status.success())))
}

/// This run's own arguments with `tick` in the place of `watch`, so that every flag carries over.
fn tick_arguments(cx: &Context) -> Vec<OsString> {
    let mut arguments: Vec<_> = env::args_os().skip(1).collect();
    let is_value = |at: usize| {
        let before = at.checked_sub(1).and_then(|at| arguments[at].to_str()).unwrap_or("");
        before.starts_with("--")
            && !before.contains('=')
            && !matches!(before, "--json" | "--verbose")
    };
    let command = (0..arguments.len()).find(|&at| arguments[at] == "watch" && !is_value(at));
    if let Some(at) = command.or_else(|| arguments.iter().rposition(|word| word == "watch")) {
        arguments.splice(at..=at, ["tick".into(), "--watched".into()]);
    }
    if cx.globals.home.is_none() {
        arguments.extend(["--home".into(), cx.home().into()]);
    }
    arguments
}

fn observe(
    cx: &Context,
    inputs: &[PathBuf],
    sender: Sender<Wake>,
) -> notify::Result<RecommendedWatcher> {
    let mut inputs = inputs.to_vec();
    inputs.extend(cx.papers.inputs(cx));
    inputs.extend(crate::model::health::awaited(cx));
    inputs.extend([config::FILE, secrets::FILE].map(|name| cx.dir().join(name)));

    // A file is replaced by renaming and may not exist yet, so its nearest folder is watched.
    let mut folders = BTreeMap::new();
    let mut real_inputs = Vec::new();
    for input in &inputs {
        let Some(folder) = input.ancestors().find(|folder| folder.is_dir()) else { continue };
        let real = folder.canonicalize()?;
        real_inputs.push(real.join(input.strip_prefix(folder).unwrap_or(input)));
        *folders.entry(real).or_default() |= folder == input;
    }
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let concerns = |path: &PathBuf| {
            real_inputs.iter().any(|input| path.starts_with(input) || input.starts_with(path))
        };
        let matters = event.is_ok_and(|event| {
            let written = !matches!(event.kind, notify::EventKind::Access(_));
            event.need_rescan() || (written && event.paths.iter().any(concerns))
        });
        if matters {
            let _ = sender.send(Wake::Changed);
        }
    })?;
    for (folder, whole) in folders {
        watcher.watch(
            &folder,
            if whole { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive },
        )?;
    }
    Ok(watcher)
}
