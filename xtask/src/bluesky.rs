//! Starts Bluesky's own server on loopback, and runs the tests of `xpost` that need it.

use std::{env, fs, net::TcpStream, process::Command};

use anyhow::{Context, Result};

use crate::{
    server::{Server, free_port, install_package},
    workspace::{self, cargo, run},
};

/// The module of those tests.
pub const TESTS: &str = "real_bluesky";
const SCRIPT: &str = "server.js";

pub fn check(install: bool) -> Result<()> {
    let folder = workspace::target()?.join("bluesky");
    // The server needs Node 22, and its headers to build SQLite's binding.
    let node = folder.join("nodejs");
    if !node.exists() {
        install_package(&node, "nodejs=22", "node", install)?;
    }
    let path = env::var_os("PATH").context("PATH is not set")?;
    let path = env::join_paths([node.join("bin")].into_iter().chain(env::split_paths(&path)))?;
    let command = |line: &str| {
        let mut words = line.split_whitespace();
        let mut command = Command::new(node.join("bin").join(words.next().unwrap_or_default()));
        command.args(words).current_dir(&folder).env("PATH", &path);
        command.env("npm_config_nodedir", &node).env("npm_config_build_from_source", "true");
        command
    };
    for file in ["package.json", SCRIPT] {
        fs::copy(workspace::root().join("xtask/bluesky").join(file), folder.join(file))?;
    }
    run(&mut command("npm install --ignore-scripts --no-audit --no-fund"))?;
    if !folder.join("node_modules/better-sqlite3/build/Release/better_sqlite3.node").exists() {
        // Optimising SQLite would take minutes, to speed up a few hundred posts.
        run(command("npm rebuild better-sqlite3").envs([("CFLAGS", "-O0"), ("CXXFLAGS", "-O0")]))?;
    }
    let types = "npx tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --module nodenext";
    run(command(types).args(["--target", "es2023", SCRIPT]))?;
    run(command("npx oxlint --deny-warnings --no-ignore").arg(SCRIPT))?;

    let (port, data) = (free_port()?, tempfile::tempdir()?);
    let mut start = command("node");
    start.env_clear().args([SCRIPT, &port.to_string()]).arg(data.path());
    let mut server = Server::start(start, port, folder.join("server.log"))?;
    server.wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok())?;
    let mut tests = cargo(&["test", "--workspace", "--", "--ignored", "--nocapture", TESTS]);
    run(tests.env("SIBLINGS_BLUESKY", &server.url))
}
