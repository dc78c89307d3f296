//! The engine's part of `status` and `doctor`.

use std::path::Path;

use substrate::{Check, Result, Status, View, count, quote};

use crate::{
    config::Config,
    corpus::Listing,
    edition::Edition,
    plan::file::PlanFile,
    tick::{Need, Survey},
};

pub fn status(cx: &View, config: &Config) -> Result<Status> {
    let Survey { ready, needs, written } = Survey::of(cx, config)?;
    let mut status = Status::new(ready.len());
    status.fact("Written", count(written.len(), "review"));
    for Need { slug, detail, is_fault } in needs {
        if is_fault { status.fault(slug, detail) } else { status.awaits(slug, detail) }
    }
    for place in written {
        // A report outlives its corpus.
        let Ok(plan) = PlanFile::read(&place).and_then(|file| file.plan()) else { continue };
        let changes = Edition::of(cx, &place)?.changes(&plan, &Listing::of(cx, &plan.corpus_dirs));
        if let Some(changes) = changes.words() {
            status.awaits(
                place.slug(),
                format!("{changes}; run `sota update {}`", quote(place.slug())),
            );
        }
    }
    for folder in cx.folders()? {
        if let Err(gone) = require(cx, &folder) {
            status.fault("", gone);
        }
    }
    Ok(status)
}

pub fn doctor(cx: &View) -> Vec<Check> {
    let programs = ["pdftotext", "tesseract", "pandoc"].map(|name| Check::program(name).optional());
    let folders = cx.folders().unwrap_or_default().into_iter();
    let folders =
        folders.map(|folder| Check::of("plans", require(cx, &folder).map(|()| folder.display())));
    programs.into_iter().chain(folders).collect()
}

fn require(cx: &View, folder: &Path) -> Result<()> {
    if folder.is_dir() { Ok(()) } else { Err(cx.gone("folder of plans", folder)) }
}
