//! `check`: the gates, on any paper.

use std::path::Path;

use serde_json::json;
use substrate::{Reply, Result, View, files};

use crate::config::Config;
use crate::dossier::Dossier;
use crate::gates;
use crate::progress::PaperDir;
use crate::roadmap::{Roadmap, Slug};

/// A file named after a topic, or that topic's draft, is checked against the topic's dossier.
pub fn check(cx: &View, config: &Config, file: &Path) -> Result<Reply> {
    let text = files::read_text(file)?.text;
    let roadmap = Roadmap::load(cx)?;
    let real = file.canonicalize().ok();
    let named: Option<Slug> = file.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
    let entry = roadmap.entries().find(|entry| {
        Some(&entry.slug) == named.as_ref()
            || real.is_some()
                && PaperDir::of(cx, &entry.slug).draft_path().canonicalize().ok() == real
    });
    let dossier: Option<Dossier> = entry
        .map(|entry| cx.load_at(PaperDir::of(cx, &entry.slug).dossier_path()))
        .transpose()?
        .flatten();
    let rules = config.rules(cx, entry.map(|entry| entry.profile).zip(dossier.as_ref()));
    let slug = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut report = gates::check(&slug, &text, &rules);
    if config.site().check_command.is_some() {
        report = report.with_site(config.site().complaint(cx, &slug, &text)?);
    }
    let failed = report.failures().next().is_some();
    let data = json!({ "file": file.to_string_lossy(), "failed": failed, "gates": report });
    Ok(Reply::new(&report, &data)?.exit_code(u8::from(failed)))
}
