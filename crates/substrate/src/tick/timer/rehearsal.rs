//! Refuses a timer that would not behave as the engine does in this shell.

use std::{collections::BTreeMap, env, time::Duration};

use super::job::Job;
use crate::{
    Error, Result, Setting, View, quote,
    store::secrets,
    system::check::CheckResult,
    tick::{config::Origin, doctor::Findings},
};

/// The settings that differ from the file's.
pub(in crate::tick) type Overrides = BTreeMap<String, (Origin, Setting)>;

/// What a user's session gives to the jobs that systemd or launchd start, besides the job's own.
const FROM_THE_SCHEDULER: [&str; 5] =
    ["USER", "LOGNAME", "LANG", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

/// `shell` is what `doctor` found here, which has also asked for every secret in use.
pub(super) fn rehearse(
    cx: &View,
    job: &Job,
    overrides: &Overrides,
    shell: &Findings,
) -> Result<()> {
    let mut problems = differences(cx, overrides);
    // The timer's own run is about other settings until those are fixed.
    if problems.is_empty() {
        problems = compare(shell, &doctor_as_timer(cx, job)?);
    }
    if problems.is_empty() {
        return Ok(());
    }
    let list: String = problems.iter().map(|problem| format!("\n  - {problem}")).collect();
    Err(Error::attention(format!("the timer was not installed:{list}"))
        .hint(format!("apply each fix, then run `{} timer install` again", cx.name())))
}

/// The settings and secrets that this run has and a timer would not.
pub(super) fn differences(cx: &View, overrides: &Overrides) -> Vec<String> {
    let settings = overrides.iter().map(|(key, (origin, setting))| {
        let source = match origin {
            Origin::Flag => "--set",
            Origin::Variable(name) => name,
        };
        let store = format!(
            "{} --home {} init --set {}",
            cx.name(),
            quote(cx.home()),
            quote(setting.to_string())
        );
        format!("`{key}` comes from {source}, which a timer does not have. Fix: run `{store}`")
    });
    let file = cx.dir().join(secrets::FILE);
    let keys = cx.secrets.shell_only().into_iter().map(|name| {
        format!(
            "{name} comes from this shell, and a timer would have another value or none. \
             Fix: put the line {name}=… in {}, with mode 600",
            file.display()
        )
    });
    settings.chain(keys).collect()
}

fn doctor_as_timer(cx: &View, job: &Job) -> Result<Findings> {
    let mut doctor = cx.program(&job.program).env_clear().dir(cx.home());
    // launchd gives every job the login's SSH agent; systemd does not.
    let agent = cfg!(target_os = "macos").then_some("SSH_AUTH_SOCK");
    for name in FROM_THE_SCHEDULER.into_iter().chain(agent) {
        if let Some(value) = env::var_os(name) {
            doctor = doctor.env(name, value);
        }
    }
    let doctor =
        job.environment.iter().fold(doctor, |doctor, (name, value)| doctor.env(name, value));
    let finished = doctor
        .args(["--home", &job.home, "--json", "doctor"])
        .timeout(Duration::from_secs(300))
        .output()?;
    serde_json::from_slice(&finished.stdout)
        .map_err(|_| finished.error().context("doctor did not run in the timer's environment"))
}

fn compare(shell: &Findings, timer: &Findings) -> Vec<String> {
    let mut problems = Vec::new();
    for check in &shell.checks {
        let for_timer = timer.checks.iter().find(|other| other.name == check.name);
        if let Some(here) = &check.program
            && for_timer.and_then(|other| other.program.as_ref()) != Some(here)
        {
            problems.push(format!(
                "this shell runs {} as `{}`, and the timer's PATH would not. \
                 Fix: put that folder on PATH by its absolute path",
                here.display(),
                check.name
            ));
        }
    }
    for check in timer.checks.iter().filter(|check| check.result == CheckResult::Failed) {
        let in_shell = shell.checks.iter().find(|other| other.name == check.name);
        let (name, detail) = (&check.name, &check.detail);
        let fix = check.fix.as_deref().unwrap_or("see `doctor`");
        match in_shell {
            Some(other) if other.program.is_some() => {}
            Some(other) if other.result != CheckResult::Failed => problems.push(format!(
                "{name} works in this shell, but not with only the timer's HOME and PATH: {detail}. \
                 Fix: put the variable it needs in secrets.env and name it in `pass_env`; or {fix}"
            )),
            _ => problems.push(format!("{name}: {detail}. Fix: {fix}")),
        }
    }
    problems
}
