//! A launchd agent.

use std::{path::PathBuf, thread, time::Duration};

use super::{Job, Scheduler, UnitFile, home, job::Cadence};
use crate::{Result, View, say};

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
        let errors = string(&errors_path(&job.name).to_string_lossy());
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
  <key>StandardErrorPath</key>{errors}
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
        let bootstrap = cx.program("launchctl").args(["bootstrap", &domain()]).arg(plist);
        // It fails for a moment longer than the old job can be seen.
        if !within(5, || bootstrap.clone().run().is_ok()) {
            let instead = format!("`{} watch` instead", cx.name());
            let hint = format!("run this while logged in at the Mac, or use {instead}");
            bootstrap.run().map_err(|error| error.hint(hint))?;
        }
        // Loading starts a tick, the first with launchd's own rights and not the terminal's.
        let mut code = None;
        within(20, || {
            code = last_exit_code(cx, name);
            code.as_ref().is_none_or(|code| !code.contains("never"))
        });
        if let Some(code @ (1..=74 | 76..)) =
            code.and_then(|code| code.split(':').next()?.parse::<u8>().ok())
        {
            let errors = errors_path(name);
            say(format!("warning: its first tick exited with {code}; see {}", errors.display()));
        }
        Ok(())
    }

    /// A running tick is slow to end, and its label cannot be loaded again until it has.
    fn stop(&self, cx: &View, name: &str) -> Result<()> {
        let stopped =
            cx.program("launchctl").args(["bootout", &format!("{}/{name}", domain())]).run();
        if within(30, || self.is_active(cx, name) != Ok(true)) { Ok(()) } else { stopped.map(drop) }
    }

    fn forget(&self, _cx: &View) {}

    fn is_active(&self, cx: &View, name: &str) -> Result<bool> {
        Ok(cx.program("launchctl").args(["print", &format!("{}/{name}", domain())]).output()?.ok())
    }

    fn caveat(&self) -> &'static str {
        "It runs while you are logged in and the Mac is awake."
    }
}

/// Warns of each folder that the terminal may read and an agent may not, if one of `places` is in it.
pub(super) fn warn_of_private_folders(places: &[String]) {
    let home = home::user_home().unwrap_or_default();
    let private =
        ["Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"];
    for folder in private.map(|name| home.join(name).display().to_string()) {
        if places.iter().any(|place| format!("{place}/").contains(&format!("{folder}/"))) {
            say(format!(
                "warning: macOS keeps timers out of {folder}, which this engine uses. Move that \
                 work elsewhere, or give the program Full Disk Access in System Settings"
            ));
        }
    }
}

/// Where a fault shows that comes before `log.md` can be opened.
fn errors_path(name: &str) -> PathBuf {
    home::user_home().unwrap_or_default().join(format!("Library/Logs/{name}.log"))
}

/// As `launchctl` words it: `0`, `78: EX_CONFIG` or `(never exited)`.
fn last_exit_code(cx: &View, name: &str) -> Option<String> {
    let printed =
        cx.program("launchctl").args(["print", &format!("{}/{name}", domain())]).run().ok()?;
    let printed = String::from_utf8_lossy(&printed);
    printed
        .lines()
        .find_map(|line| line.trim().strip_prefix("last exit code = "))
        .map(str::to_owned)
}

/// Whether it comes true in that time.
fn within(seconds: u32, mut holds: impl FnMut() -> bool) -> bool {
    (0..seconds * 4).any(|turn| {
        thread::sleep(Duration::from_millis(if turn == 0 { 0 } else { 250 }));
        holds()
    })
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
