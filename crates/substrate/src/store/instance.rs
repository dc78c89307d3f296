//! One engine in one home: its state folder, its clock, its secrets and the programs that it runs.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use super::{
    Event, Lock, Stored, Transaction, Versioned,
    durable::{self, Op},
    home, journal,
    log::{self, Actor, Tail},
    secrets::{self, Secrets},
};
use crate::{CommandLine, Error, Program, Result, Secret, Stamp, files};

/// What the layers below `tick` know of the running engine. A `&View` serves as one.
pub struct Instance {
    name: &'static str,
    home: PathBuf,
    dir: PathBuf,
    read_only: bool,
    /// The time of `--now`.
    pub(crate) fixed_now: Option<Stamp>,
    pub(crate) secrets: Secrets,
    pub(crate) pass_env: Vec<String>,
    /// Set once this process is a numbered tick; otherwise the operator acts.
    pub(crate) tick: OnceLock<u64>,
}

impl Instance {
    pub(crate) fn new(
        name: &'static str,
        home: PathBuf,
        fixed_now: Option<Stamp>,
        read_only: bool,
    ) -> Self {
        let (dir, secrets) = (home::state_dir(&home, name), Secrets::default());
        Self {
            name,
            home,
            dir,
            read_only,
            fixed_now,
            secrets,
            pass_env: Vec::new(),
            tick: OnceLock::new(),
        }
    }

    /// The engine's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The folder that holds `state/`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// `state/<engine>/`.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The time, which `--now` may have fixed.
    pub fn now(&self) -> Stamp {
        self.fixed_now.unwrap_or_else(Stamp::system)
    }

    /// True in a dry run, when not even a cache may be written.
    pub fn read_only(&self) -> bool {
        self.read_only
    }

    /// A stored value, or its default if it has no file yet.
    pub fn load<T: Stored>(&self) -> Result<T> {
        Ok(self.load_at(T::FILE)?.unwrap_or_default())
    }

    /// A relative path is inside the state folder.
    pub fn load_at<T: Versioned>(&self, path: impl AsRef<Path>) -> Result<Option<T>> {
        let path = self.dir.join(path);
        let bytes = files::read_if_present(&path, u64::MAX)?;
        bytes.map(|bytes| super::from_json(&path, &bytes)).transpose()
    }

    /// Saves something that can be worked out again, as `cache/NAME`: atomically, but unflushed,
    /// so a reader must treat a damaged one as absent. A failure to save is not an error.
    pub fn save_cache(&self, name: &str, bytes: &[u8]) {
        if !self.read_only {
            let path = self.dir.join("cache").join(name);
            let saved =
                self.write_lock().and_then(|_lock| durable::replace_unflushed(&path, bytes));
            if let Err(error) = saved {
                tracing::debug!(%error, "cache not saved");
            }
        }
    }

    /// What [`Self::save_cache`] saved, if it is still there.
    pub fn load_cache(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.dir.join("cache").join(name)).ok()
    }

    /// From the environment, else from `secrets.env`.
    pub fn secret(&self, name: &str) -> Option<Secret> {
        self.secrets.get(name)
    }

    /// As [`Self::secret`], with an error that says where to put it.
    pub fn require_secret(&self, name: &str) -> Result<Secret> {
        self.secret(name).ok_or_else(|| {
            let file = self.dir.join(secrets::FILE);
            Error::attention(format!("{name} is not set"))
                .hint(format!("add the line {name}=… to {}, with mode 600", file.display()))
        })
    }

    /// A program that sees no secret but those in `pass_env`.
    pub fn program(&self, name: impl AsRef<OsStr>) -> Program {
        let passed = self.pass_env.iter();
        let passed = passed.filter_map(|key| Some((key, self.secret(key)?)));
        passed.fold(Program::new(name), |program, (key, value)| program.env(key, value.expose()))
    }

    /// A command from the settings.
    pub fn command(&self, line: &CommandLine) -> Program {
        self.program(self.program_path(line)).args(&line.args)
    }

    /// The editor that `VISUAL` or else `EDITOR` names, if either does.
    pub fn editor(&self) -> Result<Option<Program>> {
        let set =
            |name| Some((name, std::env::var(name).ok().filter(|line| !line.trim().is_empty())?));
        let Some((name, line)) = set("VISUAL").or_else(|| set("EDITOR")) else { return Ok(None) };
        let line = CommandLine::try_from(line).map_err(|cause| {
            Error::usage(format!("{name} is not a command: {cause}")).hint("check its quotes")
        })?;
        Ok(Some(self.program(&line.program).args(&line.args)))
    }

    /// A bare name is left for PATH; a relative path starts at the home.
    pub fn program_path(&self, line: &CommandLine) -> PathBuf {
        let program = Path::new(&line.program);
        let is_path = line.program.contains('/');
        let resolved = is_path.then(|| home::resolve(&self.home, program).ok()).flatten();
        resolved.unwrap_or_else(|| program.to_owned())
    }

    /// `Context::update`, for the shared code.
    pub(crate) fn update<T>(
        &self,
        change: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let _lock = self.write_lock()?;
        journal::recover(self.dir(), self.now(), self.actor())?;
        let mut transaction = Transaction::new(self.dir(), self.now());
        let value = change(&mut transaction)?;
        journal::commit(transaction, self.now(), self.actor())?;
        Ok(value)
    }

    pub(crate) fn recover(&self) -> Result<()> {
        if journal::needs_recovery(self.dir()) { self.update(|_| Ok(())) } else { Ok(()) }
    }

    /// Logs a condition that may last: when it is news, and otherwise once a day.
    /// Nothing is flushed, since the next tick would write a lost line again.
    pub(crate) fn log_condition(&self, event: &Event) -> Result<()> {
        let _lock = self.write_lock()?;
        // A change that is stuck must not keep its own failure out of the log.
        let _ = journal::recover(self.dir(), self.now(), self.actor());
        let path = self.dir().join(log::FILE);
        let tail = Tail::read(&path)?;
        if tail.has_told(event, self.now()) {
            return Ok(());
        }
        let line = event.line(self.now(), self.actor());
        let text = if tail.unfinished { format!("\n{line}") } else { line };
        let length = fs::metadata(&path).map_or(0, |file| file.len());
        durable::perform(&path, Op::Append(text.as_bytes())).inspect_err(|_| {
            // A full disk may have taken part of the line.
            let _ =
                fs::OpenOptions::new().write(true).open(&path).and_then(|log| log.set_len(length));
        })
    }

    fn actor(&self) -> Actor {
        self.tick.get().map_or(Actor::Operator, |&number| Actor::Tick(number))
    }

    /// The short lock round each change, which commands take without waiting for a tick.
    fn write_lock(&self) -> Result<Lock> {
        let path = self.dir.join("write.lock");
        Lock::take(&path, Duration::from_secs(30))?.ok_or_else(|| {
            Error::outage(format!("another run has held {} for 30 seconds", path.display()))
                .hint(format!("end the {} process that is stuck or suspended", self.name()))
        })
    }
}
