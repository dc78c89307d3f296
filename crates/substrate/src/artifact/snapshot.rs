//! One commit of a repository, and how git is run to read it without an engine.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Barrier, Git, PaperSettings};
use crate::{Error, Result};

/// The variables under which git never prompts, and writes its messages in English.
pub(crate) const QUIET: [(&str, &str); 6] = [
    ("LC_ALL", "C"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

/// One commit, and the means to read it.
pub(crate) struct Snapshot {
    pub commit: String,
    /// The branch that it was taken from, for messages.
    pub branch: String,
    pub git: Box<dyn Git>,
}

impl Snapshot {
    /// The branch in the repository at `dir`, or its upstream as last fetched if that is the barrier.
    pub(super) fn local(dir: &Path, settings: &PaperSettings) -> Result<Self> {
        let (git, branch) = (Local(dir.to_owned()), settings.branch.clone());
        let commit_of = |name: String| git.run(&["rev-parse", "--verify", &name], "");
        let pushed = (settings.barrier == Barrier::Upstream)
            .then(|| commit_of(format!("{branch}@{{upstream}}")).ok());
        let commit =
            pushed.flatten().map_or_else(|| commit_of(format!("refs/heads/{branch}")), Ok)?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();
        Ok(Self { commit, branch, git: Box::new(git) })
    }
}

struct Local(PathBuf);

impl Git for Local {
    fn run(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let failed = |cause| Error::io("run", "git", cause);
        let mut git = Command::new("git");
        git.envs(QUIET).env("TZ", "UTC").arg("-C").arg(&self.0).args(args);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = git.spawn().map_err(failed)?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output().map_err(failed)
        })?;
        let refusal = || self.unreadable(String::from_utf8_lossy(&output.stderr).trim());
        if output.status.success() { Ok(output.stdout) } else { Err(refusal()) }
    }

    fn unreadable(&self, cause: &str) -> Error {
        Error::outage(format!("cannot read the papers in {}: {cause}", self.0.display()))
    }
}
