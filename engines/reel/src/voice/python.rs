//! The Python environment that a neural voice lives in, inside the state folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use substrate::child::{Program, locate};
use substrate::{Error, Result, View, say};

/// The longest that one step of an installation may take.
const STEP: Duration = Duration::from_secs(20 * 60);

pub struct Environment<'a> {
    cx: &'a View,
    /// The voice's name, as `voice` spells it.
    name: &'static str,
}

impl<'a> Environment<'a> {
    pub fn new(cx: &'a View, name: &'static str) -> Self {
        Self { cx, name }
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.cx.dir().join(self.name).join(relative)
    }

    /// Isolated, so that nothing in the current folder is imported.
    pub fn python(&self) -> Program {
        self.cx.program(self.path("env/bin/python")).args(["-I", "-X", "utf8"])
    }

    /// Fails unless an installation was completed that has this file or folder.
    pub fn require(&self, relative: impl AsRef<Path>) -> Result<()> {
        let path = self.path(relative);
        if self.path("env/bin/python").is_file() && path.exists() {
            return Ok(());
        }
        Err(Error::attention(format!("{} is not set up in {}", self.name, path.display()))
            .hint(format!("run `reel voice install {}`", self.name)))
    }

    /// Makes the environment with these packages, and an empty `incoming/` for downloads.
    pub fn create(&self, packages: &[&str]) -> Result<()> {
        locate("python3")?;
        let incoming = self.path("incoming");
        if incoming.exists() {
            std::fs::remove_dir_all(&incoming)
                .map_err(|cause| Error::io("remove", &incoming, cause))?;
        }
        std::fs::create_dir_all(&incoming)
            .map_err(|cause| Error::io("create", &incoming, cause))?;
        let venv = self.cx.program("python3").args(["-m", "venv"]).arg(self.path("env"));
        self.step("Making a Python environment", venv).map_err(|error| {
            error.hint("install Python's venv module (`apt install python3-venv`)")
        })?;
        let pip = self
            .cx
            .program(self.path("env/bin/python"))
            .args(["-m", "pip", "install"])
            .args(packages);
        self.step(&format!("Installing {}", packages.join(" and ")), pip)
    }

    /// Runs one step of an installation in `incoming/`.
    pub fn step(&self, what: &str, program: Program) -> Result<()> {
        say(what);
        // These say which index, hub and certificates this machine uses.
        let is_setting = |key: &OsStr| {
            let starts = ["PIP_", "HF_HUB_", "HF_ENDPOINT", "REQUESTS_CA_BUNDLE"];
            key.to_str().is_some_and(|key| starts.iter().any(|start| key.starts_with(start)))
        };
        let settings = std::env::vars_os().filter(|(key, _)| is_setting(key));
        let program = settings.fold(program, |program, (key, value)| program.env(key, value));
        program.dir(self.path("incoming")).timeout(STEP).run().map(drop).map_err(|error| {
            error.context(format!("cannot set up {}", self.name)).hint(format!(
                "check the network and the free disk space, then run `reel voice install {}` again",
                self.name
            ))
        })
    }

    /// Gives a download its final name, which marks it as complete.
    pub fn keep(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
        let to = self.path(to);
        let folder = to.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder
            .and_then(|()| std::fs::rename(self.path(from), &to))
            .map_err(|cause| Error::io("create", &to, cause))
    }
}
