//! What an engine may look at without changing anything.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    cli::Globals,
    heartbeat::Heartbeat,
    home,
    settings::{CommandLine, PaperSettings, Settings},
};
use crate::{
    Error, Profile, Program, Result, Secret, Stamp, Stored, Versioned, files,
    secrets::Secrets,
    store::{self, Lock, durable},
};

pub struct View {
    pub(crate) profile: Profile,
    pub(crate) settings: Settings,
    pub(crate) secrets: Secrets,
    pub(crate) globals: Globals,
    pub(crate) read_only: bool,
    pub(crate) shelf: std::sync::OnceLock<Result<Option<crate::papers::Shelf>>>,
    pub(crate) calls: crate::model::Calls,
    home: PathBuf,
    dir: PathBuf,
}

impl View {
    /// With default settings, until the caller has read them.
    pub(crate) fn new(profile: Profile, globals: Globals, read_only: bool) -> Result<Self> {
        let home = home::find(globals.home.as_deref(), profile.name)?;
        Ok(Self {
            profile,
            settings: Settings::default(),
            secrets: Secrets::default(),
            globals,
            read_only,
            shelf: std::sync::OnceLock::new(),
            calls: crate::model::Calls::default(),
            dir: home::state_dir(&home, profile.name),
            home,
        })
    }

    pub fn name(&self) -> &'static str {
        self.profile.name
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// `state/<engine>/`.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn now(&self) -> Stamp {
        self.globals.now.unwrap_or_else(Stamp::system)
    }

    /// Whether `--json` was given. A command that prints as it goes must then keep off stdout.
    pub fn json(&self) -> bool {
        self.globals.json
    }

    /// True in a dry run, when not even a cache may be written.
    pub fn read_only(&self) -> bool {
        self.read_only
    }

    pub fn paper_settings(&self) -> &PaperSettings {
        &self.settings.papers
    }

    pub fn load<T: Stored>(&self) -> Result<T> {
        Ok(self.load_at(T::FILE)?.unwrap_or_default())
    }

    /// A relative path is inside the state folder.
    pub fn load_at<T: Versioned>(&self, path: impl AsRef<Path>) -> Result<Option<T>> {
        let path = self.dir.join(path);
        let bytes = files::read_if_present(&path, u64::MAX)?;
        bytes.map(|bytes| store::from_json(&path, &bytes)).transpose()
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
            let file = self.dir.join(crate::secrets::FILE);
            Error::attention(format!("{name} is not set"))
                .hint(format!("add the line {name}=… to {}, with mode 600", file.display()))
        })
    }

    /// A program that sees no secret but those in `pass_env`.
    pub fn program(&self, name: impl AsRef<OsStr>) -> Program {
        let passed = self.settings.tick.pass_env.iter();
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

    /// Call before posting or pushing beyond this machine, which `--now` must never do.
    pub fn refuse_rehearsal(&self, effect: &str) -> Result<()> {
        match self.globals.now {
            Some(_) => {
                Err(Error::usage(format!("--now is for rehearsals, and this would {effect}"))
                    .hint("run it without --now"))
            }
            None => Ok(()),
        }
    }

    /// Call before sending or pruning. An outage while the clock is earlier than the last tick.
    pub fn check_clock(&self) -> Result<()> {
        match Heartbeat::read(self)?.and_then(|beat| beat.latest(self)) {
            Some(latest) if self.now() < latest => {
                let file = self.dir.join(Heartbeat::FILE);
                Err(Error::outage(format!("the clock is earlier than the last tick, at {latest}"))
                    .hint(format!("set the clock; if it is right now, delete {}", file.display())))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn interval(&self) -> Duration {
        let set = self.settings.tick.interval_minutes;
        set.map_or(self.profile.every, |minutes| Duration::from_secs(u64::from(minutes.get()) * 60))
    }

    /// The longest that a tick can take.
    pub(crate) fn timeout(&self) -> Duration {
        // A step may be a call and its second try, with a timeout that the operator has raised.
        let calls = 2 * self.settings.model.longest_wait(self.profile.roles);
        self.settings.tick.tick_minutes.0 + self.profile.longest_step.max(calls)
    }

    pub(crate) fn tick_lock_path(&self) -> PathBuf {
        self.dir.join("tick.lock")
    }

    /// The short lock round each change, which commands take without waiting for a tick.
    pub(crate) fn write_lock(&self) -> Result<Lock> {
        let path = self.dir.join("write.lock");
        Lock::take(&path, Duration::from_secs(30))?.ok_or_else(|| {
            Error::outage(format!("another run has held {} for 30 seconds", path.display()))
                .hint(format!("end the {} process that is stuck or suspended", self.name()))
        })
    }
}
