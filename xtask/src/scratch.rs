//! A throwaway home and repository under `target/`, sealed from the user's settings and keys.

use std::{
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use crate::workspace;

/// Overrides the encoder that `research init` names, so that no check downloads it unasked.
pub const ENCODER: &str = "SIBLINGS_RESEARCH_ENCODER__MODEL";

pub struct Scratch {
    root: PathBuf,
    binaries: PathBuf,
}

impl Scratch {
    /// Empties and returns `target/<name>`. `binaries` is the folder of the engines to run.
    pub fn new(name: &str, binaries: &Path) -> Result<Self> {
        let Self { root, binaries } = Self::kept(name, binaries)?;
        if root.exists() {
            fs::remove_dir_all(&root)
                .with_context(|| format!("cannot empty {}", root.display()))?;
        }
        let identity = "[user]\nname = Operator\nemail = operator@example.org\n[gc]\nauto = 0\n";
        workspace::write(&root.join("user/.gitconfig"), identity)?;
        Ok(Self { root, binaries })
    }

    /// `target/<name>` as an earlier run left it.
    pub fn kept(name: &str, binaries: &Path) -> Result<Self> {
        Ok(Self { root: workspace::target()?.join(name), binaries: binaries.to_owned() })
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// A path in an engine's state folder. The scratch folder itself is the home.
    pub fn state(&self, engine: &str, relative: &str) -> PathBuf {
        self.root.join("state").join(engine).join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        workspace::write(&self.path(relative), content)
    }

    /// Any program, in the scratch folder, with only this machine's PATH.
    pub fn sealed(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.path("user")).env("SIBLINGS_HOME", &self.root);
        command.envs([("TZ", "UTC"), ("LANG", "C.UTF-8"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        command.env(ENCODER, "none");
        // Keeps the checkout's own repository out of sight.
        command.envs(self.root.parent().map(|target| ("GIT_CEILING_DIRECTORIES", target)));
        command
    }

    pub fn command(&self, engine: &str, args: &[&str]) -> Command {
        let mut command = self.sealed(self.binaries.join(engine));
        command.args(args);
        command
    }

    /// An engine's stdout. Any exit code but 0 is an error.
    pub fn run(&self, engine: &str, args: &[&str]) -> Result<String> {
        stdout(self.command(engine, args))
    }

    /// As [`Self::run`], with `--json` added and the result parsed.
    pub fn json<T: DeserializeOwned>(&self, engine: &str, args: &[&str]) -> Result<T> {
        let text = self.run(engine, &[&["--json"], args].concat())?;
        serde_json::from_str(&text).with_context(|| format!("{engine} {args:?} printed {text}"))
    }

    /// Runs git in the repository `site`.
    pub fn git(&self, args: &[&str]) -> Result<String> {
        let mut git = self.sealed("git");
        git.args(["-C", "site"]).args(args);
        stdout(git)
    }

    /// Commits `(slug, content)` papers to the repository `site`, which is made if need be.
    /// `--set repo=site` points an engine at it.
    pub fn commit_papers<B: AsRef<[u8]>>(
        &self,
        papers: impl IntoIterator<Item = (String, B)>,
    ) -> Result<()> {
        for (slug, content) in papers {
            self.write(format!("site/content/whitepapers/{slug}.md"), content)?;
        }
        if !self.path("site/.git").exists() {
            self.git(&["init", "--quiet", "--initial-branch=main"])?;
        }
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--message=Add papers"]).map(drop)
    }
}

/// What `tick --json` prints.
#[derive(Debug, serde::Deserialize)]
pub struct Tick {
    pub outcome: String,
    pub subject: Option<String>,
    pub detail: String,
    pub outputs: Vec<PathBuf>,
}

/// A command's stdout, if it succeeds.
pub fn stdout(mut command: Command) -> Result<String> {
    let name = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|b| String::from_utf8_lossy(&b).into_owned());
    ensure!(output.status.success(), "{name} failed ({}):\n{stdout}{stderr}", output.status);
    Ok(stdout)
}
