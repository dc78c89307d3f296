//! How an engine runs git to read a commit: under its own deadline and environment.

use std::path::PathBuf;

use crate::artifact::{Git, QUIET, Snapshot};
use crate::{Error, Instance, Program, Result};

/// `git`, set never to prompt and to write its messages in English.
pub(super) fn quiet_git(cx: &Instance) -> Program {
    QUIET.into_iter().fold(cx.program("git").located(), |git, (key, value)| git.env(key, value))
}

/// Git in one repository, for one branch.
pub(super) struct Reading {
    pub git: Program,
    pub branch: String,
    /// The `HEAD` of the mirror that it reads. Deleting that has a damaged mirror made again.
    pub mirror_head: Option<PathBuf>,
    /// A dry run's mirror, which lasts as long as this does.
    pub _scratch: Option<tempfile::TempDir>,
}

impl Reading {
    pub fn at(self, commit: String) -> Snapshot {
        Snapshot { commit, branch: self.branch.clone(), git: Box::new(self) }
    }
}

impl Git for Reading {
    fn run(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let git = self.git.clone().env("TZ", "UTC").args(args).stdin(input);
        git.output()?.stdout_if_ok().map_err(|error| self.unreadable(error.message()))
    }

    fn unreadable(&self, cause: &str) -> Error {
        let error = Error::outage(format!("cannot read the papers on {}: {cause}", self.branch));
        match &self.mirror_head {
            Some(head) => {
                let _ = std::fs::remove_file(head);
                error.hint("the next tick makes a new mirror")
            }
            None => error.hint("check the repository with `git fsck`"),
        }
    }
}
