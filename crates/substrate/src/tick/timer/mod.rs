//! `timer print|install|remove`.

mod job;
mod launchd;
mod rehearsal;
mod systemd;

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use self::job::Job;
pub(super) use self::rehearsal::Overrides;
use super::doctor::Findings;
use crate::{
    Context, Error, Event, Reply, Result, Stamp, Status, Versioned, View,
    clock::spoken,
    say,
    store::{EventKind, durable, home},
};

#[derive(Debug, clap::Subcommand)]
pub(super) enum TimerCommand {
    /// Show the timer's files
    Print {
        #[command(flatten)]
        choice: Choice,
        /// Write the files into this folder
        #[arg(long)]
        dir: Option<PathBuf>,
    },
    /// Run doctor as the timer would, then install and start it
    Install(Choice),
    /// Stop the timer, and delete what install wrote
    Remove(Choice),
}

#[derive(Debug, clap::Args)]
pub(super) struct Choice {
    /// The kind of timer [default: launchd on macOS, else systemd]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Format {
    Systemd,
    Launchd,
}

impl Format {
    const HOST: Self = if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd };

    fn scheduler(self) -> &'static dyn Scheduler {
        match self {
            Self::Systemd => &systemd::Systemd,
            Self::Launchd => &launchd::Launchd,
        }
    }
}

trait Scheduler {
    /// The folder that holds a user's timers.
    fn folder(&self) -> Result<PathBuf>;
    fn files(&self, job: &Job) -> Vec<UnitFile>;
    fn start(&self, cx: &View, name: &str) -> Result<()>;
    /// Succeeds too if there is no such timer.
    fn stop(&self, cx: &View, name: &str) -> Result<()>;
    /// Tells the scheduler that files have gone.
    fn forget(&self, cx: &View);
    fn is_active(&self, cx: &View, name: &str) -> Result<bool>;
    /// What a person should know about this kind of timer.
    fn caveat(&self) -> &'static str;
}

#[derive(Serialize)]
struct UnitFile {
    name: String,
    text: String,
}

/// What `install` did, so that `remove` can undo it even after the home has moved.
#[derive(Serialize, Deserialize)]
struct Installed {
    format: Format,
    name: String,
    home: PathBuf,
    at: Stamp,
    files: Vec<PathBuf>,
}

impl Versioned for Installed {
    const VERSION: u32 = 1;
}

const RECORD: &str = "timer.json";

impl Installed {
    /// A copied home has the record of the original's timer, which is not its own to touch.
    fn load(cx: &View) -> Result<Option<Self>> {
        let is_ours = |timer: &Self| timer.home == cx.home() || !timer.home.exists();
        Ok(cx.load_at(RECORD)?.filter(is_ours))
    }
}

/// `refused` is the fault in the settings, if any; removing a timer must work regardless.
pub(super) fn run(
    cx: &Context,
    command: TimerCommand,
    refused: Option<Error>,
    overrides: &Overrides,
    doctor: impl FnOnce() -> Findings,
) -> Result<Reply> {
    match (command, refused) {
        (TimerCommand::Remove(choice), _) => remove(cx, choice.format),
        (_, Some(error)) => Err(error),
        (TimerCommand::Print { choice, dir }, None) => {
            let job = Job::new(cx)?;
            for difference in rehearsal::differences(cx, overrides) {
                say(format!("warning: {difference}"));
            }
            if job.is_a_build() {
                say(
                    "warning: the program is in a build folder; `timer install` makes a lasting copy",
                );
            }
            print(&choice.format.unwrap_or(Format::HOST).scheduler().files(&job), dir.as_deref())
        }
        (TimerCommand::Install(choice), None) => {
            let job = Job::new(cx)?;
            let (findings, format) = (doctor(), choice.format.unwrap_or(Format::HOST));
            rehearsal::rehearse(cx, &job, overrides, &findings)?;
            if format == Format::Launchd {
                let folders = cx.folders()?.into_iter().map(|folder| folder.display().to_string());
                let checked = findings.checks.into_iter().map(|check| check.detail);
                let places = checked.chain(folders).chain(cx.paper_settings().repo.clone());
                launchd::warn_of_private_folders(&places.collect::<Vec<_>>());
            }
            install(cx, job, format)
        }
    }
}

fn print(files: &[UnitFile], dir: Option<&Path>) -> Result<Reply> {
    let Some(dir) = dir else {
        let titled = files.iter().map(|file| match files {
            [_] => file.text.clone(),
            _ => format!("# {}\n{}", file.name, file.text),
        });
        return Reply::new(titled.collect::<Vec<_>>().join("\n"), &files);
    };
    let mut text = String::new();
    for file in files {
        let path = home::resolve(&home::current_dir()?, dir)?.join(&file.name);
        durable::replace_unflushed(&path, file.text.as_bytes())?;
        text.push_str(&format!("{}\n", path.display()));
    }
    Reply::new(text, &files)
}

fn install(cx: &Context, mut job: Job, format: Format) -> Result<Reply> {
    let scheduler = format.scheduler();
    let earlier = Installed::load(cx)?;
    let renewal = earlier.as_ref().is_some_and(|old| old.format == format && old.name == job.name);
    if let Some(old) = earlier.filter(|_| !renewal) {
        uninstall(cx, &old)?;
    }

    let copy = home::default()?.join("bin").join(&job.name);
    let mut contents = Vec::new();
    if job.is_a_build() {
        let program = fs::read(&job.program).map_err(|e| Error::io("read", &job.program, e))?;
        contents.push((copy.clone(), program));
        job.program = copy.clone();
    }
    let folder = scheduler.folder()?;
    contents
        .extend(scheduler.files(&job).into_iter().map(|f| (folder.join(f.name), f.text.into())));
    let mut files: Vec<_> = contents.iter().map(|(path, _)| path.clone()).collect();
    if copy.exists() && !files.contains(&copy) {
        files.push(copy.clone());
    }
    let record = Installed {
        format,
        name: job.name.clone(),
        home: cx.home().to_owned(),
        at: cx.now(),
        files,
    };
    let listing: String =
        contents.iter().map(|(path, _)| format!("\n  {}", path.display())).collect();
    cx.update(|change| {
        contents.into_iter().for_each(|(path, bytes)| change.write(path, bytes));
        change.save_at(RECORD, &record)
    })?;
    if job.program == copy {
        let runnable = fs::set_permissions(&copy, fs::Permissions::from_mode(0o755));
        runnable.map_err(|cause| Error::io("write", &copy, cause))?;
    }
    if let Err(error) = scheduler.start(cx, &job.name) {
        if !renewal {
            let _ = scheduler.stop(cx, &job.name);
            delete(cx, &record, Event::new(EventKind::TimerNotInstalled, "", &error))?;
        }
        return Err(error);
    }
    let detail = format!("{} ticks every {}", job.name, spoken(job.interval));
    cx.log(Event::new(EventKind::TimerInstalled, "", &detail))?;
    Ok(Reply::done(format!("Installed: {detail}.{listing}\n{}", scheduler.caveat())))
}

fn remove(cx: &Context, format: Option<Format>) -> Result<Reply> {
    let job = Job::new(cx)?;
    let installed = match Installed::load(cx)?.filter(|old| format.is_none_or(|f| f == old.format))
    {
        Some(installed) => installed,
        // The state folder may have been deleted since, or the files put there by hand.
        None => {
            let format = format.unwrap_or(Format::HOST);
            let folder = format.scheduler().folder()?;
            let mut files: Vec<_> =
                format.scheduler().files(&job).iter().map(|f| folder.join(&f.name)).collect();
            if !files.iter().any(|path| path.exists()) {
                return Ok(Reply::done(format!(
                    "No timer is installed for {}.",
                    cx.dir().display()
                )));
            }
            files.push(home::default()?.join("bin").join(&job.name));
            Installed { format, name: job.name, home: cx.home().to_owned(), at: cx.now(), files }
        }
    };
    uninstall(cx, &installed)?;
    Ok(Reply::done(format!("Removed the timer {}.", installed.name)))
}

fn uninstall(cx: &Context, installed: &Installed) -> Result<()> {
    installed.format.scheduler().stop(cx, &installed.name)?;
    delete(cx, installed, Event::new(EventKind::TimerRemoved, "", &installed.name))
}

fn delete(cx: &Context, installed: &Installed, event: Event) -> Result<()> {
    cx.update(|change| {
        installed.files.iter().for_each(|path| change.remove(path));
        change.remove(RECORD);
        change.log(event);
        Ok(())
    })?;
    installed.format.scheduler().forget(cx);
    Ok(())
}

/// Adds the timer's state to `status`, and returns when it was installed.
pub(super) fn describe(cx: &View, status: &mut Status) -> Option<Stamp> {
    let installed = Installed::load(cx).unwrap_or_else(|error| {
        status.fault("", error);
        None
    });
    let Some(Installed { format, name, at, .. }) = installed else {
        status.fact("Timer", "not installed");
        return None;
    };
    match format.scheduler().is_active(cx, &name) {
        Ok(true) => status.fact("Timer", format!("{name}, active")),
        Ok(false) => {
            let next = format!("run `{} timer install`", cx.name());
            status.fault("", format!("the timer {name} is stopped. Next: {next}"));
        }
        Err(error) => status.fact("Timer", format!("{name}, state unknown: {}", error.message())),
    }
    Some(at)
}
