//! The requests that the tests send to their mocks, checked by the services' own SDKs.

use std::{fs, process::Command};

use anyhow::Result;

use crate::workspace::{self, cargo, run};

/// Each wire format, every engine's schemas, and the calls to X.
const TESTS: [&str; 4] = ["model::http", "model::services", "month::three_days", "x::"];

pub fn check() -> Result<()> {
    let (folder, sources) = (workspace::target()?.join("sdk"), workspace::root().join("xtask/sdk"));
    let (python, requests) = (folder.join("bin/python"), folder.join("requests"));
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    let python = |args: &[&str]| {
        let mut command = Command::new(&python);
        command.current_dir(&sources).args(args).env("MYPY_CACHE_DIR", folder.join("mypy"));
        command
    };
    run(&mut python(&["-m", "pip", "install", "--quiet", "--requirement", "requirements.txt"]))?;
    let kokoro = "../../engines/reel/src/voice/kokoro.py";
    run(&mut python(&["-m", "ruff", "check", "--no-cache", "check.py", kokoro]))?;
    run(&mut python(&["-m", "mypy", "--strict", "--ignore-missing-imports", kokoro]))?;
    run(&mut python(&["-m", "mypy", "--strict", "--allow-untyped-calls", "check.py"]))?;

    if requests.exists() {
        fs::remove_dir_all(&requests)?;
    }
    fs::create_dir(&requests)?;
    run(cargo(&["test", "--workspace", "--"]).args(TESTS).env("SIBLINGS_RECORD", &requests))?;
    run(python(&["check.py"]).arg(&requests))
}
