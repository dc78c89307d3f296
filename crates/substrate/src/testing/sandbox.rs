//! A temporary home with a fixed clock, an emptied environment and no way to the network.

use std::{
    fs,
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::Value;

use super::Repo;
use crate::{
    Stamp,
    store::log::{self, Entry},
};

/// Where every sandbox's clock starts.
pub const NOW: &str = "2026-05-16T09:00:00Z";

/// The only programs on a sandbox's PATH, if this machine has them. [`Sandbox::allow`] adds more.
const BASIC_PROGRAMS: &[&str] = &[
    "git", "sh", "cat", "sleep", "env", "printf", "echo", "touch", "rm", "mv", "cp", "mkdir", "ls",
    "grep", "sed", "head", "tail", "tr", "wc", "tee", "true", "false", "dirname", "basename",
];

/// One engine's binary in a temporary folder. The folder's name has a space and an accent.
pub struct Sandbox {
    pub(super) binary: PathBuf,
    root: PathBuf,
    now: Arc<Mutex<Option<Stamp>>>,
    folder: Arc<tempfile::TempDir>,
}

impl Sandbox {
    /// `binary` is usually `env!("CARGO_BIN_EXE_<engine>")`.
    pub fn new(binary: impl AsRef<Path>) -> Self {
        Self::within(tempfile::Builder::new().prefix("siblings-").tempdir().unwrap(), binary)
    }

    /// A sandbox in a folder of the caller's choice.
    pub fn within(folder: tempfile::TempDir, binary: impl AsRef<Path>) -> Self {
        let root = folder.path().canonicalize().unwrap().join("café box");
        let sandbox = Self {
            binary: binary.as_ref().to_owned(),
            root,
            now: Arc::new(Mutex::new(NOW.parse().ok())),
            folder: Arc::new(folder),
        };
        for name in ["home", "user", "bin", "tmp"] {
            fs::create_dir_all(sandbox.path(name)).unwrap();
        }
        sandbox.write("user/.gitconfig", "[user]\nname = Operator\nemail = operator@example.org\n[gc]\nauto = 0\n[maintenance]\nauto = false\n");
        BASIC_PROGRAMS
            .iter()
            .filter(|name| which::which(name).is_ok())
            .for_each(|name| sandbox.allow(name));
        sandbox
    }

    /// Another engine in the same folder, on the same clock.
    pub fn sibling(&self, binary: impl AsRef<Path>) -> Self {
        let (now, folder) = (Arc::clone(&self.now), Arc::clone(&self.folder));
        Self { binary: binary.as_ref().to_owned(), root: self.root.clone(), now, folder }
    }

    /// The binary's name.
    pub fn engine(&self) -> &str {
        self.binary.file_name().unwrap().to_str().unwrap()
    }

    /// The current folder of every run.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A path in the sandbox.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// `SIBLINGS_HOME`. The user's own home is `path("user")`.
    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    /// A path in the engine's state folder.
    pub fn state(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.home().join("state").join(self.engine()).join(relative)
    }

    /// Writes a file and its folders, and returns its path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        write(&path, content);
        path
    }

    /// A file's text.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
    }

    /// Replaces `config.toml`.
    pub fn config(&self, toml: impl AsRef<[u8]>) {
        self.write(self.state("config.toml"), toml);
    }

    /// Replaces `secrets.env`.
    pub fn secrets(&self, lines: impl AsRef<[u8]>) {
        let path = self.write(self.state(crate::store::secrets::FILE), lines);
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    }

    /// Puts one of this machine's programs on the sandbox's PATH.
    pub fn allow(&self, program: &str) {
        if program == "chromium" {
            // A browser finds its own files from its path, so it is not linked.
            return drop(self.script(program, &format!("exec {} \"$@\"", crate::quote(browser()))));
        }
        let Ok(real) = which::which(program) else {
            panic!("this test needs `{program}`; `cargo xtask test --install` installs it");
        };
        self.forbid(program);
        symlink(real, self.path("bin").join(program)).unwrap();
    }

    /// Takes a program off the sandbox's PATH.
    pub fn forbid(&self, program: &str) {
        let _ = fs::remove_file(self.path("bin").join(program));
    }

    /// Puts a shell script on the sandbox's PATH, and returns its path.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        self.forbid(name);
        let path = self.path("bin").join(name);
        // Written by a child: a file open here while another test forks could not be run yet.
        let mut writer = Command::new("/bin/sh");
        writer.args(["-c", "cat > \"$0\" && chmod 755 \"$0\""]).arg(&path);
        Run::of(writer, &format!("#!/bin/sh\n{body}\n")).ok();
        path
    }

    /// A new repository with `main` checked out and one commit.
    pub fn repo(&self, name: &str) -> Repo {
        let repo = Repo::at(self, name);
        fs::create_dir_all(repo.path()).unwrap();
        repo.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        repo.commit("README.md", "A site.\n");
        repo
    }

    /// The time that runs are given.
    pub fn now(&self) -> Stamp {
        self.now.lock().unwrap().unwrap_or_else(Stamp::system)
    }

    /// Sets the clock to an RFC 3339 time.
    pub fn set_now(&self, time: impl ToString) {
        *self.now.lock().unwrap() = Some(time.to_string().parse().unwrap());
    }

    /// Moves the clock on.
    pub fn advance(&self, span: Duration) {
        self.set_now(self.now().plus(span));
    }

    /// Stops passing `--now`.
    pub fn use_real_clock(&self) {
        *self.now.lock().unwrap() = None;
    }

    /// Any program, in the sandbox's environment.
    pub fn sealed(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().stdin(Stdio::null());
        command.env("HOME", self.path("user")).env("SIBLINGS_HOME", self.home());
        command.env("PATH", self.path("bin")).env("TMPDIR", self.path("tmp"));
        command.envs([("TZ", "UTC"), ("LANG", "C.UTF-8"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        // Git reaches files only, and any request beyond loopback meets a proxy that is not there.
        command.env("GIT_SSH_COMMAND", "false").env("no_proxy", "127.0.0.1,localhost,::1");
        command.envs([("http_proxy", "http://127.0.0.1:0"), ("https_proxy", "http://127.0.0.1:0")]);
        let date = self.now().to_string();
        command.env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date);
        command
    }

    /// The engine with these arguments, for a test that adds a variable or spawns it.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sealed(&self.binary);
        if let Some(now) = *self.now.lock().unwrap() {
            command.args(["--now", &now.to_string()]);
        }
        command.args(args);
        command
    }

    /// Runs the engine with these arguments and no input.
    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(args), "")
    }

    /// Runs these commands in turn, and gives all that a user would see, for a snapshot.
    pub fn transcript(&self, commands: &[&[&str]]) -> String {
        let shown = commands.iter().map(|args| {
            let Run { code, stdout, stderr } = self.run(args);
            let line = shlex::try_join(args.iter().copied()).unwrap();
            let ending = code.filter(|&code| code != 0).map(|code| format!("[exit {code}]\n"));
            format!("$ {} {line}\n{stdout}{stderr}{}", self.engine(), ending.unwrap_or_default())
        });
        self.without_root(&shown.collect::<Vec<_>>().join("\n"))
    }

    /// The text with `$ROOT` for this sandbox's folder, which differs from run to run.
    pub fn without_root(&self, text: &str) -> String {
        text.replace(self.root.to_str().unwrap(), "$ROOT")
    }

    /// Runs `tick --json`.
    pub fn tick(&self) -> Run {
        self.run(&["tick", "--json"])
    }

    /// Ticks until the engine is idle, and returns how many ticks worked.
    #[track_caller]
    pub fn settle(&self) -> usize {
        let worked = (0..200).position(|_| self.tick().ok().outcome() == "idle");
        worked.unwrap_or_else(|| panic!("{} never became idle:\n{}", self.engine(), self.log()))
    }

    /// `log.md`, or nothing.
    pub fn log(&self) -> String {
        fs::read_to_string(self.state(log::FILE)).unwrap_or_default()
    }

    /// The log's lines of one kind.
    pub fn events(&self, kind: &str) -> Vec<Entry> {
        self.log().lines().filter_map(Entry::parse).filter(|entry| entry.event == kind).collect()
    }

    /// Holds `tick.lock` until the result is dropped.
    pub fn hold_lock(&self) -> crate::store::Lock {
        fs::create_dir_all(self.state("")).unwrap();
        crate::store::Lock::wait(&self.state("tick.lock")).unwrap()
    }
}

/// Chromium or Chrome, wherever this system keeps it.
pub fn browser() -> PathBuf {
    let on_a_mac = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
    let names = ["chromium", "chromium-browser", "google-chrome", on_a_mac];
    let found = names.into_iter().find_map(|name| which::which(name).ok());
    found.unwrap_or_else(|| {
        panic!("this test needs a browser; `cargo xtask test --install` adds one")
    })
}

/// Writes a file and its folders.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Waits for something that another process does. The minute is a guard, not a measure.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    for _ in 0..3_000 {
        if happened() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("gave up waiting until {what}");
}

/// A finished run. Its checks return it, so that they chain.
#[derive(Debug, Clone)]
pub struct Run {
    /// `None` if a signal killed it.
    pub code: Option<i32>,
    /// Its results.
    pub stdout: String,
    /// Its progress and errors.
    pub stderr: String,
}

impl Run {
    /// Runs any command to its end.
    pub fn of(mut command: Command, stdin: &str) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut pipe, input) = (child.stdin.take().unwrap(), stdin.to_owned());
        std::thread::spawn(move || pipe.write_all(input.as_bytes()));
        child.wait_with_output().unwrap().into()
    }

    /// Checks that it exited with 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Checks its exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Checks that stdout or stderr contains `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self}");
        self
    }

    /// Its stdout as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause} in {self}"))
    }

    /// The `outcome` of `tick --json`.
    #[track_caller]
    pub fn outcome(&self) -> String {
        self.json()["outcome"].as_str().unwrap_or_default().to_owned()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "exit {:?}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}
