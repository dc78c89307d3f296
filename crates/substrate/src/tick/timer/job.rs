//! What a timer runs, in what environment and how often, whichever scheduler runs it.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use super::home;
use crate::{Error, Result, View, files};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub(super) struct Job {
    /// `siblings-<engine>`, with a digest of the home unless that is the default one.
    pub name: String,
    pub engine: &'static str,
    pub program: PathBuf,
    pub home: String,
    pub environment: Vec<(&'static str, String)>,
    pub interval: Duration,
    pub timeout: Duration,
}

/// An interval as times of day where it divides the hour or the day. Such timers catch up after
/// sleep, and plain intervals do not.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Cadence {
    EveryMinutes(u64),
    EveryHours(u64),
    Seconds(u64),
}

impl Job {
    pub(super) fn new(cx: &View) -> Result<Self> {
        let program = env::current_exe().map_err(|e| Error::io("find", "this program", e))?;
        plain(&program)?;
        let home = plain(cx.home())?;
        let mut name = format!("siblings-{}", cx.name());
        if cx.home() != home::default()? {
            name = format!("{name}-{}", &files::digest(&home)[..6]);
        }
        Ok(Self {
            name,
            engine: cx.name(),
            program,
            home,
            environment: vec![("HOME", plain(&home::user_home()?)?), ("PATH", lasting_path())],
            interval: cx.interval(),
            timeout: cx.timeout(),
        })
    }

    pub(super) fn command_line(&self) -> [String; 4] {
        [&self.program.to_string_lossy(), "--home", &self.home, "tick"].map(str::to_owned)
    }

    /// Whether the program is where the next build, or `cargo clean`, would replace it.
    pub(super) fn is_a_build(&self) -> bool {
        let is_output =
            |folder: &Path| folder.ends_with("target") || folder.join("CACHEDIR.TAG").exists();
        self.program.ancestors().skip(1).any(is_output)
    }

    pub(super) fn cadence(&self) -> Cadence {
        match self.interval.as_secs() / 60 {
            minutes @ 1..60 if 60 % minutes == 0 => Cadence::EveryMinutes(minutes),
            minutes @ 60.. if minutes % 60 == 0 && 1440 % minutes == 0 => {
                Cadence::EveryHours(minutes / 60)
            }
            _ => Cadence::Seconds(self.interval.as_secs()),
        }
    }
}

/// The shell's PATH without the entries that depend on the current folder.
fn lasting_path() -> String {
    let path = env::var("PATH").unwrap_or_default();
    let mut kept = Vec::new();
    for entry in path.split(':') {
        if entry.starts_with('/') && !entry.contains(char::is_control) && !kept.contains(&entry) {
            kept.push(entry);
        }
    }
    if kept.is_empty() { SYSTEM_PATH.to_owned() } else { kept.join(":") }
}

fn plain(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.map(str::to_owned).ok_or_else(|| {
        Error::attention(format!("a timer cannot name the path {path:?}"))
            .hint("move it to a path with no control characters")
    })
}
