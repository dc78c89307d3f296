//! What an engine may look at without changing anything.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use super::{heartbeat::Heartbeat, settings::Settings};
use crate::{
    Error, Instance, PaperSettings, Profile, Result, Secret, Setting, Stamp, Stored, model,
    papers::{self, Papers, Repository, Shelf},
    store::home,
};

pub(super) const GLOBAL: &str = "Global options";

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = GLOBAL, about = None, long_about = None)]
pub(crate) struct Globals {
    /// The folder that holds state/ [default: $SIBLINGS_HOME, else the nearest folder that has this engine's state, else ~/.local/share/siblings]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Fix the clock, for rehearsals and tests
    #[arg(long, global = true, value_name = "RFC3339")]
    pub now: Option<Stamp>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show each phase, model call and child program on stderr, with its time
    #[arg(long, short, global = true)]
    pub verbose: bool,
    #[arg(skip)]
    pub set: Vec<Setting>,
}

/// The right to read settings, state and papers. It has the methods of an [`Instance`] too.
pub struct View {
    pub(super) instance: Instance,
    pub(super) profile: Profile,
    pub(super) settings: Settings,
    pub(super) globals: Globals,
    pub(super) papers: Papers,
    pub(super) calls: model::Calls,
    /// While `pick` runs, the items that seem to be set aside so that others get their turn.
    pub(super) passed_over: Mutex<Option<Vec<String>>>,
}

impl Deref for View {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}

impl View {
    /// With default settings, until the caller has read them.
    pub(super) fn new(profile: Profile, globals: Globals, read_only: bool) -> Result<Self> {
        let home = home::find(globals.home.as_deref(), profile.name)?;
        let instance = Instance::new(profile.name, home, globals.now, read_only);
        let (settings, papers, calls, passed_over) = Default::default();
        Ok(Self { instance, profile, settings, globals, papers, calls, passed_over })
    }

    pub(super) fn configure(&mut self, settings: Settings) {
        self.instance.pass_env.clone_from(&settings.tick.pass_env);
        self.papers.settings = settings.papers.clone();
        self.papers.is_writer = self.profile.writes_papers;
        self.settings = settings;
    }

    /// `state/<engine>/`.
    pub fn dir(&self) -> &Path {
        self.instance.dir()
    }

    /// The time, which `--now` may have fixed.
    pub fn now(&self) -> Stamp {
        self.instance.now()
    }

    /// A stored value, or its default if it has no file yet.
    pub fn load<T: Stored>(&self) -> Result<T> {
        self.instance.load()
    }

    /// A key from the environment or `secrets.env`, or an error that says where to put it.
    pub fn require_secret(&self, name: &str) -> Result<Secret> {
        self.instance.require_secret(name)
    }

    /// Call before posting or pushing beyond this machine, which `--now` must never do.
    pub fn refuse_rehearsal(&self, effect: &str) -> Result<()> {
        let refusal = Error::usage(format!("--now is for rehearsals, and this would {effect}"));
        self.fixed_now.map_or(Ok(()), |_| Err(refusal.hint("run it without --now")))
    }

    /// The papers, or `None` if `repo` is unset. They are read once in a run.
    ///
    /// A repository or branch that cannot be read is an outage, and broken holds are an error.
    pub fn papers(&self) -> Result<Option<&Shelf>> {
        let shelf = self.papers_despite_holds()?;
        shelf.and_then(Shelf::broken_holds).map_or(Ok(shelf), Err)
    }

    /// As [`Self::papers`], for a command that cannot do without them.
    pub fn require_papers(&self) -> Result<&Shelf> {
        let unset = || Error::attention("`repo` is not set").hint(papers::set_repo(self));
        self.papers()?.ok_or_else(unset)
    }

    /// As [`Self::papers`], but broken holds only make every paper held. For an engine that must
    /// first withdraw what it has scheduled, and then report [`Shelf::broken_holds`].
    pub fn papers_despite_holds(&self) -> Result<Option<&Shelf>> {
        self.papers.shelf(self)
    }

    /// Keeps `pick`'s finding that the papers it has read leave nothing to do. `key` is a hash of
    /// all else that this rests on.
    pub fn save_idle(&self, key: u64, reason: &str) {
        if self.set_aside().is_ok_and(|items| items.is_empty()) {
            self.papers.save_idle(self, key, reason);
        }
    }

    /// The reason that [`Self::save_idle`] kept under `key`, if the papers are surely as they were.
    pub fn still_idle(&self, key: u64) -> Option<String> {
        let reason = self.papers.still_idle(self, key)?;
        self.set_aside().ok()?.is_empty().then_some(reason)
    }

    /// The configured repository, located but not yet fetched or read.
    pub fn repository(&self) -> Result<Option<Repository>> {
        self.papers.repository(self)
    }

    /// Whether `--json` was given. A command that prints as it goes must then keep off stdout.
    pub fn json(&self) -> bool {
        self.globals.json
    }

    /// The keys that [`Profile::papers`] adds.
    pub fn paper_settings(&self) -> &PaperSettings {
        &self.settings.papers
    }

    /// Call before sending or pruning. An outage while the clock is earlier than the last tick.
    pub fn check_clock(&self) -> Result<()> {
        match Heartbeat::read(self)?.and_then(|beat| beat.latest(self)) {
            Some(latest) if self.now() < latest => {
                let file = self.dir().join(Heartbeat::FILE);
                Err(Error::outage(format!("the clock is earlier than the last tick, at {latest}"))
                    .hint(format!(
                        "set the clock; if it is right, wait a day or delete {}",
                        file.display()
                    )))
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
        self.dir().join("tick.lock")
    }
}
