//! Git repositories inside a sandbox.

use std::path::{Path, PathBuf};

use super::{Run, Sandbox, write};

/// A work tree or a bare repository.
pub struct Repo {
    sandbox: Sandbox,
    path: PathBuf,
}

impl Repo {
    /// The repository that is, or will be, at `path` in the sandbox.
    pub fn at(sandbox: &Sandbox, path: impl AsRef<Path>) -> Self {
        Self { sandbox: sandbox.sibling(&sandbox.binary), path: sandbox.path(path) }
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its `file://` address.
    pub fn url(&self) -> String {
        format!("file://{}", self.path.display())
    }

    /// The line of `config.toml` that points an engine here.
    pub fn setting(&self) -> String {
        format!("repo = {}\n", toml::Value::from(self.path.to_string_lossy().as_ref()))
    }

    /// Runs git here, and returns its stdout without the last line end.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).ok().stdout.trim_end().to_owned()
    }

    /// Runs git here, and lets it fail.
    pub fn try_git(&self, args: &[&str]) -> Run {
        let mut git = self.sandbox.sealed(which::which("git").unwrap());
        git.current_dir(&self.path).args(args);
        Run::of(git, "")
    }

    /// Writes a file in the work tree, and stages nothing.
    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        write(&self.path.join(file), content);
    }

    /// Writes one file and commits it alone.
    pub fn commit(&self, file: &str, content: impl AsRef<[u8]>) {
        self.write(file, content);
        self.git(&["add", "--", file]);
        self.git(&["commit", "--quiet", "--message", &format!("Save {file}"), "--", file]);
    }

    /// Commits `content/whitepapers/<slug>.md`.
    pub fn commit_paper(&self, slug: &str, markdown: impl AsRef<[u8]>) {
        self.commit(&format!("content/whitepapers/{slug}.md"), markdown);
    }

    /// Makes a bare repository, and pushes `main` to it as its upstream.
    pub fn add_remote(&self, name: &str) -> Self {
        let remote = Self::at(&self.sandbox, name);
        let path = remote.path.to_string_lossy();
        self.git(&["init", "--quiet", "--template=", "--bare", "--initial-branch=main", &path]);
        self.git(&["remote", "add", "origin", &path]);
        self.git(&["push", "--quiet", "--set-upstream", "origin", "main"]);
        remote
    }
}
