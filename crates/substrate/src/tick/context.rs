//! The right to change state ([`Context`]), and the right to do long work ([`Locked`]).

use std::{
    fs,
    ops::Deref,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use super::signals;
use crate::{
    Error, ErrorKind, Event, Result, Transaction, View,
    store::{
        Lock,
        durable::{self, Op},
    },
};

/// The right to change state. It has the methods of a [`View`] too.
pub struct Context {
    pub(super) view: View,
}

impl Context {
    /// Creates the state folder, unless the view is read-only.
    pub(super) fn new(view: View) -> Result<Self> {
        let ignore = view.dir().join(".gitignore");
        if !view.read_only() && fs::metadata(&ignore).map_or(true, |file| file.len() == 0) {
            durable::create_folder_of(&ignore)?;
            fs::write(&ignore, "*\n").map_err(|cause| Error::io("write", &ignore, cause))?;
        }
        Ok(Self { view })
    }

    /// Makes one all-or-nothing change: every file and log line that `change` gathers, or none.
    ///
    /// Other processes cannot change state meanwhile, so load what you modify inside `change`,
    /// and keep it short: no program, no network, no person, and no other call on the context
    /// that writes.
    pub fn update<T>(&self, change: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.view.update(change)
    }

    /// Logs an event that goes with no change of state.
    pub fn log(&self, event: Event) -> Result<()> {
        self.update(|change| {
            change.log(event);
            Ok(())
        })
    }

    /// Takes `tick.lock` for a command, waiting visibly. Drop it before asking a person anything.
    pub fn lock(&self) -> Result<Locked<'_>> {
        let locked = Locked::new(self, Lock::wait(&self.tick_lock_path())?, None);
        self.recover()?;
        Ok(locked)
    }
}

impl Deref for Context {
    type Target = View;

    fn deref(&self) -> &View {
        &self.view
    }
}

/// Proof that this process holds `tick.lock`, which it does until this is dropped.
pub struct Locked<'a> {
    context: &'a Context,
    lock: Lock,
    deadline: Option<Instant>,
    past_first_step: AtomicBool,
}

impl<'a> Locked<'a> {
    pub(super) fn new(context: &'a Context, lock: Lock, deadline: Option<Instant>) -> Self {
        lock.mark(context.now());
        Self { context, lock, deadline, past_first_step: AtomicBool::new(false) }
    }

    /// Call before each step, with earlier work saved. It ends a tick, as `worked`, once
    /// `tick_minutes` are up or `watch` is stopping. The first call always passes, so that every
    /// tick makes progress, and a command has no deadline.
    pub fn checkpoint(&self) -> Result<()> {
        let Some(deadline) = self.deadline else {
            self.lock.mark(self.now());
            return Ok(());
        };
        let reason = match self.past_first_step.swap(true, Ordering::SeqCst) {
            true if signals::stop_requested() => "asked to stop",
            true if Instant::now() >= deadline => "tick_minutes are up",
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Deadline, format!("{reason}; the next tick goes on from here")))
    }

    /// An empty folder in the state folder for temporary files. Each call, and each tick, removes
    /// what was there before.
    pub fn scratch(&self) -> Result<PathBuf> {
        self.clear_scratch()?;
        let path = self.dir().join("scratch");
        fs::create_dir(&path).map_err(|cause| Error::io("create", &path, cause))?;
        Ok(path)
    }

    pub(super) fn clear_scratch(&self) -> Result<()> {
        let path = self.dir().join("scratch");
        if path.exists() { durable::perform(&path, Op::Remove) } else { Ok(()) }
    }
}

impl Deref for Locked<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}
