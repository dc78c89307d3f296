//! A launchd agent.

use std::path::PathBuf;

use super::{Job, Scheduler, UnitFile, home, job::Cadence};
use crate::{Result, View};

pub(super) struct Launchd;

impl Scheduler for Launchd {
    fn folder(&self) -> Result<PathBuf> {
        Ok(home::user_home()?.join("Library/LaunchAgents"))
    }

    fn files(&self, job: &Job) -> Vec<UnitFile> {
        let arguments: String =
            job.command_line().iter().map(|word| format!("    {}\n", string(word))).collect();
        let environment: String = job
            .environment
            .iter()
            .map(|(key, value)| format!("    <key>{key}</key>{}\n", string(value)))
            .collect();
        let calendar = |times: Vec<String>| {
            let times: String =
                times.iter().map(|time| format!("    <dict>{time}</dict>\n")).collect();
            format!("<key>StartCalendarInterval</key>\n  <array>\n{times}  </array>")
        };
        let schedule = match job.cadence() {
            Cadence::EveryMinutes(step) => {
                calendar((0..60 / step).map(|n| integer("Minute", n * step)).collect())
            }
            Cadence::EveryHours(step) => calendar(
                (0..24 / step).map(|n| integer("Hour", n * step) + &integer("Minute", 0)).collect(),
            ),
            Cadence::Seconds(seconds) => integer("StartInterval", seconds),
        };
        let (label, folder) = (string(&job.name), string(&job.home));
        let text = format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>{label}
  <key>ProgramArguments</key>
  <array>
{arguments}  </array>
  <key>WorkingDirectory</key>{folder}
  <key>EnvironmentVariables</key>
  <dict>
{environment}  </dict>
  <key>RunAtLoad</key><true/>
  {schedule}
</dict>
</plist>
"#
        );
        vec![UnitFile { name: format!("{}.plist", job.name), text }]
    }

    fn start(&self, cx: &View, name: &str) -> Result<()> {
        self.stop(cx, name)?;
        let plist = self.folder()?.join(format!("{name}.plist"));
        let loaded = cx.program("launchctl").args(["bootstrap", &domain()]).arg(plist).run();
        loaded.map(drop).map_err(|error| {
            let engine = cx.name();
            error.hint(format!(
                "run this while logged in at the Mac, or use `{engine} watch` instead"
            ))
        })
    }

    fn stop(&self, cx: &View, name: &str) -> Result<()> {
        match cx.program("launchctl").args(["bootout", &format!("{}/{name}", domain())]).run() {
            Err(error) if self.is_active(cx, name) == Ok(true) => Err(error),
            _ => Ok(()),
        }
    }

    fn forget(&self, _cx: &View) {}

    fn is_active(&self, cx: &View, name: &str) -> Result<bool> {
        Ok(cx.program("launchctl").args(["print", &format!("{}/{name}", domain())]).output()?.ok())
    }

    fn caveat(&self) -> &'static str {
        "It runs while you are logged in and the Mac is awake."
    }
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn string(text: &str) -> String {
    format!(
        "<string>{}</string>",
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    )
}

fn integer(key: &str, value: u64) -> String {
    format!("<key>{key}</key><integer>{value}</integer>")
}
