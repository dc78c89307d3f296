//! The wall time and peak memory of one command.

use std::{
    ffi::OsString,
    path::Path,
    process::{Command, ExitCode},
    time::Instant,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::{scratch, workspace};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub ms: f64,
    /// The peak resident size of the process, or of its largest child, in 10⁶ bytes.
    pub mb: f64,
}

/// Runs a command from [`scratch::Scratch`], which must succeed. Returns its cost and stdout.
///
/// A child starts with its parent's peak memory on its record, so a fresh, small copy of xtask
/// stands in between.
pub fn cost(command: &Command) -> Result<(Cost, String)> {
    let report = tempfile::NamedTempFile::new()?;
    let mut wrapper = Command::new(workspace::target()?.join("debug/xtask"));
    wrapper.arg("measure").arg(report.path()).arg("--");
    wrapper.arg(command.get_program()).args(command.get_args()).env_clear();
    wrapper.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    wrapper.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    let stdout = scratch::stdout(wrapper)?;
    Ok((serde_json::from_str(&workspace::read(report.path())?)?, stdout))
}

/// The hidden task behind [`cost`].
pub fn wrap(report: &Path, command: &[OsString]) -> ExitCode {
    let run = || -> Result<bool> {
        let (program, args) = command.split_first().context("no command")?;
        let started = Instant::now();
        let usage = Command::new(program).args(args).spawn()?.wait4()?;
        let ms = started.elapsed().as_secs_f64() * 1e3;
        workspace::write(
            report,
            serde_json::to_vec(&Cost { ms, mb: usage.rusage.maxrss as f64 / 1e6 })?,
        )?;
        Ok(usage.status.success())
    };
    match run().inspect_err(|error| eprintln!("{error:#}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
