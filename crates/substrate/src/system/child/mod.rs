//! Other programs, run with a timeout and without this process's secrets.

mod group;

use std::{
    ffi::{OsStr, OsString},
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
    time::Duration,
};

use crate::{Error, Result, clock::spoken, redact};

/// The variables that a child inherits. Nothing else can be known not to be a secret.
const INHERITED: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "LANGUAGE",
    "TZ",
    "TMPDIR",
    "TERM",
    "COLORTERM",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
    "GNUPGHOME",
    "GPG_TTY",
    "EMAIL",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_EXEC_PATH",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_SSL_CAINFO",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "LD_LIBRARY_PATH",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];
const INHERITED_PREFIXES: &[&str] = &["LC_", "XDG_", "GIT_AUTHOR_", "GIT_COMMITTER_"];

/// A program about to be run. `View::program` makes one.
#[derive(Clone)]
#[must_use]
pub struct Program {
    name: OsString,
    /// Where it is, if that was looked up beforehand.
    path: Option<PathBuf>,
    args: Vec<OsString>,
    env: Vec<(OsString, OsString)>,
    dir: Option<PathBuf>,
    input: Vec<u8>,
    timeout: Duration,
    output_limit: usize,
    outlives: bool,
    group_wait: Duration,
}

impl Program {
    pub(crate) fn new(name: impl AsRef<OsStr>) -> Self {
        let inherited = |key: &str| {
            INHERITED.contains(&key) || INHERITED_PREFIXES.iter().any(|p| key.starts_with(p))
        };
        Self {
            name: name.as_ref().to_owned(),
            path: None,
            args: Vec::new(),
            env: std::env::vars_os()
                .filter(|(key, _)| key.to_str().is_some_and(inherited))
                .collect(),
            dir: None,
            input: Vec::new(),
            timeout: Duration::from_secs(60),
            output_limit: 256 << 20,
            outlives: false,
            group_wait: Duration::ZERO,
        }
    }

    /// Adds an argument.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    /// Adds several.
    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Sets a variable for it.
    pub fn env(mut self, key: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((key.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Drops every variable set so far.
    pub(crate) fn env_clear(mut self) -> Self {
        self.env.clear();
        self
    }

    /// Looks it up on PATH now. Left to search a changed environment, the standard library forks
    /// this whole process, which costs an idle tick more than the program does.
    pub(crate) fn located(self) -> Self {
        Self { path: which::which(&self.name).ok(), ..self }
    }

    /// The folder that it starts in.
    pub fn dir(mut self, dir: impl AsRef<Path>) -> Self {
        self.dir = Some(dir.as_ref().to_owned());
        self
    }

    /// All of its input.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// One minute unless set.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The most bytes it may print; 256 MiB unless set.
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Lets the program finish if the engine is killed, and leaves its background processes
    /// alone. For git, which leaves lock files behind when it is cut short.
    pub fn let_finish(mut self) -> Self {
        self.outlives = true;
        self
    }

    /// As [`Self::let_finish`], and waits this long at most for its background processes too.
    pub(crate) fn wait_for_group(self, group_wait: Duration) -> Self {
        Self { group_wait, ..self.let_finish() }
    }

    /// Its stdout, or an error unless it succeeds.
    pub fn run(self) -> Result<Vec<u8>> {
        self.output()?.stdout_if_ok()
    }

    /// Runs it to its end. Only failing to start it is an error.
    pub fn output(mut self) -> Result<Finished> {
        let input = std::mem::take(&mut self.input);
        self.feed(|stdin| stdin.write_all(&input))
    }

    /// As [`Self::output`], with `write` streaming its stdin. If `write` fails for a reason of
    /// its own, the program is stopped before it can take the short input for a whole one.
    pub fn feed(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Finished> {
        let _span = tracing::debug_span!("program", name = ?self.name, args = ?self.args).entered();
        group::supervise(&self, write).map_err(|cause| self.cannot_run(cause))
    }

    /// Runs it on this terminal, with no timeout. For an editor; hold no lock meanwhile.
    pub fn interactive(self) -> Result<ExitStatus> {
        self.command().status().map_err(|cause| self.cannot_run(cause))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.path.as_deref().unwrap_or(self.name.as_ref()));
        command.args(&self.args).env_clear().envs(self.env.iter().map(|(k, v)| (k, v)));
        if let Some(dir) = &self.dir {
            command.current_dir(dir);
        }
        command
    }

    fn cannot_run(&self, cause: io::Error) -> Error {
        match (&self.dir, cause.kind()) {
            (Some(dir), _) if !dir.is_dir() => Error::io("enter", dir, cause),
            (_, io::ErrorKind::NotFound) => missing(&self.name.to_string_lossy()),
            _ => Error::io("run", &self.name, cause),
        }
    }
}

/// Where `name` is on PATH, or an error that says how to install it.
pub fn locate(name: &str) -> Result<PathBuf> {
    which::which(name).map_err(|_| missing(name))
}

fn missing(name: &str) -> Error {
    if name.contains('/') {
        return Error::attention(format!("the program {name} does not exist or cannot be run"))
            .hint("correct its path in the settings");
    }
    let (apt, brew) = match name {
        "ffprobe" => ("ffmpeg", "ffmpeg"),
        "pdftotext" | "pdfinfo" | "pdftoppm" => ("poppler-utils", "poppler"),
        "tesseract" => ("tesseract-ocr", "tesseract"),
        "git" | "ffmpeg" | "espeak-ng" | "pandoc" => (name, name),
        _ => ("", ""),
    };
    let error = Error::attention(format!("the program `{name}` is not on PATH"));
    if apt.is_empty() {
        return error.hint("install it, or add its folder to PATH");
    }
    error.hint(format!("install it with `apt install {apt}` or `brew install {brew}`"))
}

/// What a program did.
#[derive(Debug)]
pub struct Finished {
    name: String,
    /// How it ended.
    pub ending: Ending,
    /// All that it printed there.
    pub stdout: Vec<u8>,
    /// The last 64 KiB.
    pub stderr: String,
}

/// How a program ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this code.
    Exited(i32),
    /// By this signal, which was not ours.
    Signalled(i32),
    /// It was stopped after this long.
    TimedOut(Duration),
    /// It printed more than this many bytes.
    Overflowed(usize),
}

impl Finished {
    /// Whether it exited with 0.
    pub fn ok(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// Its stdout, or else [`Self::error`].
    pub fn stdout_if_ok(self) -> Result<Vec<u8>> {
        if self.ok() { Ok(self.stdout) } else { Err(self.error()) }
    }

    /// Whether it failed for lack of disk space, which never uses an attempt.
    pub fn disk_was_full(&self) -> bool {
        let says = |signs: &[&str]| signs.iter().any(|sign| self.stderr.contains(sign));
        // Git does not pass on the system's reason when a file that it has opened takes no more.
        let of_git =
            ["Out of diskspace", "failed to write new", "couldn't write '", "unable to write file"];
        says(&["No space left on device", "Disk quota exceeded"])
            || (self.name == "git" && says(&of_git))
    }

    /// The failure, with the end of stderr: an outage after a timeout, else a call for attention.
    pub fn error(&self) -> Error {
        // Git follows the cause with advice that would crowd it out of the message.
        let advice = self.stderr.find("fatal: Could not read from remote").filter(|at| *at > 0);
        let stderr = &self.stderr[..advice.unwrap_or(self.stderr.len())];
        let lines: Vec<_> = stderr.lines().map(str::trim).filter(|l| !l.is_empty()).collect();
        let said: String =
            redact(&lines[lines.len().saturating_sub(3)..].join("; ")).chars().take(500).collect();
        let (name, colon) = (&self.name, if said.is_empty() { "" } else { ": " });
        let error = match self.ending {
            Ending::TimedOut(limit) => {
                return Error::outage(format!("`{name}` was stopped after {}", spoken(limit)))
                    .hint("the next tick tries again; if it lasts, run the program by hand");
            }
            Ending::Exited(code) => format!("`{name}` failed with exit code {code}{colon}{said}"),
            Ending::Signalled(signal) => format!("`{name}` was killed by signal {signal}"),
            Ending::Overflowed(limit) => {
                format!("`{name}` printed more than the {} MiB limit and was stopped", limit >> 20)
            }
        };
        if self.disk_was_full() {
            return Error::disk_full(error);
        }
        Error::attention(error).hint("check that the program works when run by hand")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Program {
        Program::new("/bin/sh").args(["-c", script])
    }

    #[test]
    fn large_input_and_output_do_not_deadlock() {
        let input = vec![b'x'; 1 << 20];
        assert_eq!(shell("cat").stdin(input.clone()).run().unwrap(), input);
        assert!(shell("exit 0").stdin(input).output().unwrap().ok());
    }

    #[test]
    fn a_timeout_ends_the_grandchildren_too() {
        let limit = Duration::from_millis(500);
        let finished = shell("sleep 600 & echo $!; wait").timeout(limit).output().unwrap();
        assert_eq!(finished.ending, Ending::TimedOut(limit));
        let pid = String::from_utf8(finished.stdout).unwrap();
        let state = Program::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
        let state = String::from_utf8(state.stdout).unwrap();
        assert!(state.trim().is_empty() || state.trim().starts_with('Z'), "{state}");
    }

    #[test]
    fn endless_output_is_stopped() {
        let finished = shell("while :; do echo more; done").output_limit(4096).output().unwrap();
        assert_eq!(finished.ending, Ending::Overflowed(4096));
    }

    #[test]
    fn only_listed_variables_are_inherited() {
        assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
        assert_eq!(shell("echo \"${CARGO_MANIFEST_DIR-unset}\"").run().unwrap(), b"unset\n");
    }

    #[test]
    fn failures_name_the_program_and_the_cause() {
        let error = shell("echo broken >&2; exit 3").run().unwrap_err();
        assert_eq!(error.message(), "`/bin/sh` failed with exit code 3: broken");
        let error = Program::new("no-such-program").run().unwrap_err();
        assert_eq!(error.message(), "the program `no-such-program` is not on PATH");
    }
}
