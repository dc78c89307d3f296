//! Writes a literature review by dimension from the user's own corpus, once its plan is approved.
//!
//! `corpus` finds the works, `plan` proposes and checks the dimensions, `write` makes the report,
//! and `cite` owns the bibliography, so that no model ever writes a reference.

mod cite;
mod commands;
mod corpus;
mod export;
mod plan;
mod reviews;
mod text;
mod wording;
mod work;
mod write;

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;
use substrate::{
    Check, Context, Engine, Error, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status,
    Stored, View, count, quote,
};

use crate::{
    plan::{Place, file::PlanFile},
    reviews::{Reviews, Stage},
};

pub struct Sota {
    style: cite::Style,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    citation_style: cite::Style,
}

/// Writing up one approved plan.
pub struct WriteUp(Place);

impl fmt::Display for WriteUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "write the report of {}, the oldest approved plan", self.0.slug())
    }
}

impl Engine for Sota {
    const PROFILE: Profile = Profile::new(
        "sota",
        "Writes a literature review by dimension from your own corpus",
        Duration::from_secs(10 * 60),
    )
    .config_template(include_str!("../config.toml"))
    .roles(write::ROLES);
    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = commands::Command;
    type Work = WriteUp;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        Ok(Self { style: config.citation_style })
    }

    fn pick(&self, cx: &View) -> Result<Pick<WriteUp>> {
        let Survey { ready, needs, .. } = Survey::of(cx)?;
        Ok(match (ready.into_iter().min(), needs.first()) {
            (Some((_, place)), _) => Pick::Work(WriteUp(place)),
            (None, Some(Need { slug, detail, .. })) => Pick::Idle(format!("{slug}: {detail}")),
            (None, None) => Pick::Idle("no plan is waiting; run `sota plan TOPIC`".to_owned()),
        })
    }

    fn work(&self, cx: &Locked<'_>, WriteUp(place): WriteUp) -> Result<Report> {
        let summary = write::run(cx, &PlanFile::read(&place)?, self.style)?;
        Ok(Report::worked(place.slug(), summary.lines().join(" "))
            .output(&summary.report)
            .output(summary.bib()))
    }

    fn command(&self, cx: &Context, command: commands::Command) -> Result<Reply> {
        command.run(cx, self.style)
    }

    fn status(&self, cx: &View) -> Result<Status> {
        let Survey { ready, needs, written } = Survey::of(cx)?;
        let mut status = Status::new(ready.len());
        status.fact("Written", count(written, "review"));
        for Need { slug, detail, is_fault } in needs {
            if is_fault { status.fault(slug, detail) } else { status.awaits(slug, detail) }
        }
        Ok(status)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        let programs = ["pdftotext", "pandoc"].map(|name| Check::program(name).optional());
        let folders = cx.folders().unwrap_or_default().into_iter().map(|folder| {
            if folder.is_dir() {
                Check::ok("plans", folder.display())
            } else {
                Check::warning(
                    "plans",
                    format!("{} is gone", folder.display()),
                    "mount its disk, if it is still in use",
                )
            }
        });
        programs.into_iter().chain(folders).collect()
    }

    fn inputs(&self, cx: &View) -> Vec<PathBuf> {
        vec![cx.dir().join(Reviews::FILE)]
    }
}

/// All plans, sorted by who must act next.
#[derive(Default)]
struct Survey {
    /// With the time of approval.
    ready: Vec<(substrate::Stamp, Place)>,
    needs: Vec<Need>,
    written: usize,
}

struct Need {
    slug: String,
    detail: String,
    is_fault: bool,
}

impl Survey {
    fn of(cx: &View) -> Result<Self> {
        let (mut survey, set_aside) = (Self::default(), cx.set_aside()?);
        for (place, stage) in reviews::all(cx)? {
            let (slug, name) = (place.slug().to_owned(), quote(place.slug()));
            let (detail, is_fault) = match stage {
                Stage::Proposed => {
                    (format!("it awaits approval; run `sota approve {name}`"), false)
                }
                Stage::Withdrawn => {
                    (format!("an edit withdrew its approval; run `sota approve {name}`"), false)
                }
                Stage::Blocked(report) => {
                    (format!("{} exists; run `sota run {name} --force`", report.display()), false)
                }
                Stage::Broken(error) => (error.to_string(), true),
                Stage::Approved(at) => {
                    match set_aside.reason(&slug, &PlanFile::read(&place)?.digest()) {
                        Some(reason) => (format!("{reason}; run `sota run {name}`"), true),
                        None => {
                            survey.ready.push((at, place));
                            continue;
                        }
                    }
                }
                Stage::Written(written) => {
                    survey.written += 1;
                    if written.failed.is_empty() {
                        continue;
                    }
                    let failed = written.failed.join(", ");
                    (format!("its report lacks {failed}; run `sota run {name} --force`"), false)
                }
            };
            survey.needs.push(Need { slug, detail, is_fault });
        }
        Ok(survey)
    }
}

/// A path as the user would type it from the current folder.
fn shown(path: &Path) -> String {
    let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    match here.and_then(|here| path.strip_prefix(here).ok()) {
        Some(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        inside => inside.unwrap_or(path).display().to_string(),
    }
}

/// Creates a folder if need be, and proves that it takes a file before any work is paid for.
fn check_writable(folder: &Path) -> Result<()> {
    let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.map(drop).map_err(|cause| Error::io("write in", folder, cause))
}
