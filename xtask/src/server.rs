//! Real servers for the release check: installed from conda-forge, and run on loopback.

use std::{
    fs::File,
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

use crate::workspace;

/// Finds the program `name`, or installs `package`, which may have a version and build after `=`.
///
/// Each package gets a prefix of its own: in a shared one, Ollama loads llama.cpp's copy of ggml
/// beside its own and aborts.
pub fn program(folder: &Path, package: &str, name: &str, install: bool) -> Result<PathBuf> {
    let prefix = folder.join(package.split('=').next().unwrap_or(package));
    let own = prefix.join("bin").join(name);
    if let Ok(found) = which::which(&own).or_else(|_| which::which(name)) {
        return Ok(found);
    }
    install_package(&prefix, package, name, install)?;
    Ok(own)
}

/// Installs `package`, which has the program `name`, under `prefix`.
pub fn install_package(prefix: &Path, package: &str, name: &str, install: bool) -> Result<()> {
    ensure!(install, "`{name}` is not installed; add --install");
    let manager =
        ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
    let manager =
        manager.with_context(|| format!("install micromamba, or put `{name}` on PATH"))?;
    let mut create = Command::new(manager);
    create.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(prefix);
    workspace::run(create.arg(package))
}

pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// A running server. Dropping it stops it.
pub struct Server {
    child: Child,
    log: PathBuf,
    pub url: String,
}

impl Server {
    pub fn start(mut command: Command, port: u16, log: PathBuf) -> Result<Self> {
        let file = File::create(&log)?;
        let child = command.stdout(file.try_clone()?).stderr(file).spawn()?;
        Ok(Self { child, log, url: format!("http://127.0.0.1:{port}") })
    }

    pub fn wait_until(&mut self, ready: impl Fn() -> bool) -> Result<()> {
        let started = Instant::now();
        while !ready() {
            if self.child.try_wait()?.is_some() || started.elapsed() > Duration::from_secs(120) {
                bail!("the server did not start; see {}", self.log.display());
            }
            sleep(Duration::from_millis(200));
        }
        Ok(())
    }
}

impl Drop for Server {
    /// SIGTERM comes first, so that Ollama can stop the runner that it started.
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let term = ["-c", "kill \"$0\"", &self.child.id().to_string()];
            let _ = Command::new("sh").args(term).stderr(Stdio::null()).status();
        }
        let asked = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && asked.elapsed().as_secs() < 20 {
            sleep(Duration::from_millis(50));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
