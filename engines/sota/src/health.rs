//! The engine's part of `status` and `doctor`.

use std::path::Path;

use substrate::{Check, Result, Status, View, count};

use crate::tick::{Need, Survey};

pub fn status(cx: &View) -> Result<Status> {
    let Survey { ready, needs, written } = Survey::of(cx)?;
    let mut status = Status::new(ready.len());
    status.fact("Written", count(written, "review"));
    for Need { slug, detail, is_fault } in needs {
        if is_fault { status.fault(slug, detail) } else { status.awaits(slug, detail) }
    }
    for folder in cx.folders()? {
        if let Err(gone) = require(cx, &folder) {
            status.fault("", gone);
        }
    }
    Ok(status)
}

pub fn doctor(cx: &View) -> Vec<Check> {
    let programs = ["pdftotext", "pandoc"].map(|name| Check::program(name).optional());
    let folders = cx.folders().unwrap_or_default().into_iter();
    let folders =
        folders.map(|folder| Check::of("plans", require(cx, &folder).map(|()| folder.display())));
    programs.into_iter().chain(folders).collect()
}

fn require(cx: &View, folder: &Path) -> Result<()> {
    if folder.is_dir() { Ok(()) } else { Err(cx.gone("folder of plans", folder)) }
}
