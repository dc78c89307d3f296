//! One commit of a repository, and how git is run to read it.

use std::path::{Path, PathBuf};

use super::{Barrier, Git, PaperSettings};
use crate::{Error, Program, Result};

/// One commit, and the means to read it.
pub(crate) struct Snapshot {
    pub commit: String,
    /// The branch that it was taken from, for messages.
    pub branch: String,
    pub git: Program,
    /// The `HEAD` of the mirror that it is in. Deleting that has a damaged mirror made again.
    pub mirror_head: Option<PathBuf>,
    /// A dry run's mirror, which lasts as long as this does.
    pub _scratch: Option<tempfile::TempDir>,
}

impl Git for Snapshot {
    type Error = Error;

    fn run(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let git = self.git.clone().env("TZ", "UTC").args(args).stdin(input);
        git.output()?.stdout_if_ok().map_err(|error| self.unreadable(error.message()))
    }

    fn missing(&self, id: &str) -> Error {
        self.unreadable(&format!("the object {id} is missing"))
    }
}

impl Snapshot {
    /// The branch in the repository at `dir`, or its upstream as last fetched if that is the barrier.
    pub(super) fn local(dir: &Path, settings: &PaperSettings) -> Result<Self> {
        let git = Self::quiet(Program::new("git")).arg("-C").arg(dir);
        let commit_of = |name: String| git.clone().args(["rev-parse", "--verify", &name]).run();
        let branch = settings.branch.clone();
        let pushed = (settings.barrier == Barrier::Upstream)
            .then(|| commit_of(format!("{branch}@{{upstream}}")).ok());
        let commit =
            pushed.flatten().map_or_else(|| commit_of(format!("refs/heads/{branch}")), Ok)?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();
        Ok(Self { commit, branch, git, mirror_head: None, _scratch: None })
    }

    /// `git`, set never to prompt and to write its messages in English.
    pub(crate) fn quiet(git: Program) -> Program {
        let quiet = [
            ("LC_ALL", "C"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("SSH_ASKPASS", "false"),
            ("SSH_ASKPASS_REQUIRE", "force"),
        ];
        quiet.into_iter().fold(git, |git, (key, value)| git.env(key, value))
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
