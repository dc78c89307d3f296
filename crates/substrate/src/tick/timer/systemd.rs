//! A systemd user service and its timer.

use std::{env, path::PathBuf};

use super::{Job, Scheduler, UnitFile, home, job::Cadence};
use crate::{Ending, Program, Result, View};

pub(super) struct Systemd;

impl Scheduler for Systemd {
    fn folder(&self) -> Result<PathBuf> {
        let named = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|p| p.is_absolute());
        Ok(named
            .map_or_else(|| home::user_home().map(|h| h.join(".config")), Ok)?
            .join("systemd/user"))
    }

    fn files(&self, job: &Job) -> Vec<UnitFile> {
        let Job { name, engine, .. } = job;
        let [program, arguments @ ..] = job.command_line();
        // systemd takes no quote or backslash in a program's path, and does not expand `$` there.
        let (program, rest) = if program.contains(['"', '\'', '\\', '$']) {
            ("/usr/bin/nice".to_owned(), [&["-n0".to_owned(), program], &arguments[..]].concat())
        } else {
            (program, arguments.to_vec())
        };
        let rest: String =
            rest.iter().map(|word| format!(" {}", quoted(word).replace('$', "$$"))).collect();
        let environment: String = job
            .environment
            .iter()
            .map(|(key, value)| format!("Environment={}\n", quoted(&format!("{key}={value}"))))
            .collect();
        // This one setting takes no quotes. The final slash protects a last space or backslash.
        let folder = job.home.replace('%', "%%");
        let slash = if folder.ends_with([' ', '\\']) { "/" } else { "" };
        let service = format!(
            "[Unit]\nDescription=Siblings: one tick of {engine}\n\n\
             [Service]\nType=oneshot\nExecStart={}{rest}\nWorkingDirectory={folder}{slash}\n\
             {environment}TimeoutStartSec={}\nSuccessExitStatus=75\n",
            quoted(&program),
            job.timeout.as_secs(),
        );
        let schedule = match job.cadence() {
            Cadence::EveryMinutes(minutes) => format!("OnCalendar=*:0/{minutes}\nPersistent=true"),
            Cadence::EveryHours(24) => "OnCalendar=daily\nPersistent=true".to_owned(),
            Cadence::EveryHours(hours) => format!("OnCalendar=0/{hours}:00\nPersistent=true"),
            Cadence::Seconds(seconds) => format!("OnActiveSec=60\nOnUnitActiveSec={seconds}"),
        };
        let timer = format!(
            "[Unit]\nDescription=Siblings: the ticks of {engine}\n\n\
             [Timer]\n{schedule}\nAccuracySec=10\n\n[Install]\nWantedBy=timers.target\n"
        );
        vec![
            UnitFile { name: format!("{name}.service"), text: service },
            UnitFile { name: format!("{name}.timer"), text: timer },
        ]
    }

    fn start(&self, cx: &View, name: &str) -> Result<()> {
        let timer = format!("{name}.timer");
        // The restart makes a timer that was already running take up a new interval.
        let steps: [&[&str]; 3] =
            [&["daemon-reload"], &["enable", "--now", &timer], &["restart", &timer]];
        steps.into_iter().try_for_each(|step| systemctl(cx, step).run().map(drop)).map_err(
            |error| {
                let engine = cx.name();
                error.hint(format!(
                    "run this in a systemd user session, or use `{engine} watch` instead"
                ))
            },
        )
    }

    fn stop(&self, cx: &View, name: &str) -> Result<()> {
        let stopped = systemctl(cx, &["disable", "--now", &format!("{name}.timer")]).run();
        match stopped {
            Err(error) if self.is_active(cx, name) == Ok(true) => Err(error),
            _ => Ok(()),
        }
    }

    fn forget(&self, cx: &View) {
        let _ = systemctl(cx, &["daemon-reload"]).run();
    }

    fn is_active(&self, cx: &View, name: &str) -> Result<bool> {
        let finished = systemctl(cx, &["is-active", &format!("{name}.timer")]).output()?;
        match finished.ending {
            Ending::Exited(0) => Ok(true),
            Ending::Exited(3 | 4) => Ok(false),
            _ => Err(finished.error()),
        }
    }

    fn caveat(&self) -> &'static str {
        "It runs while you are logged in; `loginctl enable-linger` keeps it running after that."
    }
}

fn systemctl(cx: &View, arguments: &[&str]) -> Program {
    cx.program("systemctl").arg("--user").args(arguments)
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
