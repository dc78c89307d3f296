//! The time and peak memory of one command.

use std::{
    ffi::OsString,
    path::Path,
    process::{Command, ExitCode},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wait4::{ResUse, Wait4};

use crate::{scratch::Scratch, workspace};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub ms: f64,
    /// The peak resident size of the process, or of its largest child, in 10⁶ bytes.
    pub mb: f64,
}

/// A finished command, whatever its exit code.
#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub cost: Cost,
    /// User and system time, with that of its children.
    pub cpu_ms: f64,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    #[serde(skip)]
    pub stdout: String,
    #[serde(skip)]
    pub stderr: String,
}

impl Measured {
    /// Fails unless the command ended as an engine does and printed `words`.
    pub fn says(self, words: &str) -> Result<Self> {
        let said = format!("{}{}", self.stdout, self.stderr);
        let (code, start) = (self.code, &said[..said.floor_char_boundary(2_000)]);
        ensure!(
            matches!(code, Some(0 | 1 | 75)) && said.contains(words),
            "no {words:?} (exit {code:?}) in: {start}"
        );
        Ok(self)
    }
}

/// Runs a command from [`Scratch`], which must succeed. Returns its cost and stdout.
pub fn cost(command: &Command) -> Result<(Cost, String)> {
    let Measured { cost, code, stdout, stderr, .. } = run(command)?;
    let (program, args) = (command.get_program(), command.get_args().collect::<Vec<_>>());
    ensure!(code == Some(0), "{program:?} {args:?} failed (exit {code:?}):\n{stdout}{stderr}");
    Ok((cost, stdout))
}

/// Runs a shell line that starts with an engine's name, with at most `megabytes` of data and a
/// minute of CPU time. The scratch folder's `bin/` comes first on its PATH.
pub fn capped(scratch: &Scratch, line: &str, megabytes: u32) -> Result<Measured> {
    let (engine, rest) = line.split_once(' ').context("no command")?;
    let caps = format!("ulimit -t 60; ulimit -d {}", megabytes * 1_000);
    let script = format!("{caps}; PATH=\"$PWD/bin:$PATH\"; \"$0\" {rest}");
    run(scratch.sealed("sh").args(["-c", &script]).arg(scratch.command(engine, &[]).get_program()))
}

/// A child starts with its parent's peak memory on its record, so a fresh, small copy of xtask
/// stands in between.
fn run(command: &Command) -> Result<Measured> {
    let report = tempfile::NamedTempFile::new()?;
    let mut wrapper = Command::new(workspace::target()?.join("debug/xtask"));
    wrapper.arg("measure").arg(report.path()).arg("--");
    wrapper.arg(command.get_program()).args(command.get_args()).env_clear();
    wrapper.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    wrapper.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    let output = wrapper.output()?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(output.status.success(), "cannot run {:?}: {stderr}", command.get_program());
    Ok(Measured { stdout, stderr, ..serde_json::from_str(&workspace::read(report.path())?)? })
}

/// The hidden task behind [`run`].
pub fn wrap(report: &Path, command: &[OsString]) -> ExitCode {
    let run = || -> Result<()> {
        let (program, args) = command.split_first().context("no command")?;
        let started = Instant::now();
        let ResUse { status, rusage } = Command::new(program).args(args).spawn()?.wait4()?;
        let measured = Measured {
            cost: Cost {
                ms: started.elapsed().as_secs_f64() * 1e3,
                mb: rusage.maxrss as f64 / 1e6,
            },
            cpu_ms: (rusage.utime + rusage.stime).as_secs_f64() * 1e3,
            code: status.code(),
            stdout: String::new(),
            stderr: String::new(),
        };
        workspace::write(report, serde_json::to_vec(&measured)?)
    };
    match run().inspect_err(|error| eprintln!("{error:#}")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
