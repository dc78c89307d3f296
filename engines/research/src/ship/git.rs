//! Running git, and the few questions that shipping asks of it.

use substrate::{Program, Result};

pub struct Git(Program);

impl Git {
    /// Git is left to finish if the engine is killed, since it leaves lock files when cut short.
    pub fn new(program: Program) -> Self {
        Self(program.let_finish())
    }

    pub fn command(&self, args: &[&str]) -> Program {
        self.0.clone().args(args)
    }

    pub fn text(&self, args: &[&str]) -> Result<String> {
        text_of(self.command(args))
    }

    /// `None` if git says no by failing.
    pub fn answer(&self, args: &[&str]) -> Result<Option<String>> {
        let finished = self.command(args).output()?;
        Ok(finished.ok().then(|| trimmed(&finished.stdout)))
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        Ok(self.answer(&["merge-base", "--is-ancestor", older, newer])?.is_some())
    }

    /// Whether this is a new repository that waits for its first commit on `branch_ref`.
    pub fn is_unborn(&self, branch_ref: &str) -> Result<bool> {
        Ok(self.answer(&["symbolic-ref", "--quiet", "HEAD"])?.as_deref() == Some(branch_ref)
            && self
                .text(&["for-each-ref", "--count=1", "refs/heads/", "refs/remotes/"])?
                .is_empty())
    }

    /// The object at a path of a commit.
    pub fn blob(&self, commit: &str, path: &str) -> Result<Option<String>> {
        self.answer(&["rev-parse", "--verify", "--quiet", &format!("{commit}:{path}")])
    }

    /// The names directly inside a folder of a commit.
    pub fn names_in(&self, commit: &str, folder: &str) -> Result<Vec<String>> {
        let inside = format!("{folder}/");
        let paths = self.command(&["ls-tree", "-z", "--name-only", "--full-tree", commit, "--"]);
        let listed = text_of(paths.args((!folder.is_empty()).then_some(&inside)))?;
        Ok(listed
            .split_terminator('\0')
            .map(|path| path.strip_prefix(&inside).unwrap_or(path).to_owned())
            .collect())
    }
}

pub fn text_of(command: Program) -> Result<String> {
    command.run().map(|output| trimmed(&output))
}

fn trimmed(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}
