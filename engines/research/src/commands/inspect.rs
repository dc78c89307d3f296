//! Commands that only look: `roadmap`, `show` and `check`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use substrate::{Reply, Result, View, files, printable, say};

use crate::config::Config;
use crate::dossier::Dossier;
use crate::gates::{self, Report, Rules};
use crate::progress::{Desk, Phase, Progress};
use crate::prose::plain;
use crate::roadmap::{Entry, Roadmap, Slug, Status};

pub fn roadmap(cx: &View, config: &Config) -> Result<Reply> {
    let roadmap = Roadmap::load(cx)?;
    roadmap.problems.iter().for_each(|problem| say(format!("warning: {problem}")));
    let entries: Vec<&Entry> = <Status as clap::ValueEnum>::value_variants()
        .iter()
        .flat_map(|status| roadmap.queue(*status))
        .collect();
    if entries.is_empty() {
        return Reply::new("The roadmap is empty. Next: `research add \"A topic\"`", &entries);
    }
    let width = entries.iter().map(|entry| entry.slug.as_str().len()).fold(4, usize::max);
    let mut lines = vec![format!("STATUS     TIER  PRIORITY  {:width$}  TITLE", "SLUG")];
    for entry in &entries {
        let Entry { status, tier, priority, slug, title, .. } = entry;
        let note = match status {
            Status::InFlight => Some(stage(entry, &Desk::of(cx, slug).progress(cx)?, config)),
            Status::Blocked => entry.reason.clone(),
            _ => None,
        };
        let note = note.map(|note| format!(" ({note})")).unwrap_or_default();
        lines.push(printable(&format!(
            "{status:9}  {tier:4}  {priority:8}  {slug:width$}  {title}{note}"
        )));
    }
    Reply::new(lines.join("\n"), &entries)
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    phase: Option<Phase>,
    awaits_approval: bool,
    commit: Option<String>,
    sources: Vec<String>,
    gates: Option<Report>,
    draft_path: Option<PathBuf>,
    draft: Option<String>,
}

pub fn show(cx: &View, config: &Config, name: &str) -> Result<Reply> {
    let roadmap = Roadmap::load(cx)?;
    let entry = roadmap.require(name)?;
    let desk = Desk::of(cx, &entry.slug);
    // What a waiting topic has on disk is left from an earlier run, and will be replaced.
    let begun = !matches!(entry.status, Status::Backlog | Status::Proposed)
        && entry.started.is_some()
        || entry.status == Status::InFlight;
    let progress = if begun { desk.progress(cx)? } else { Progress::default() };
    let dossier: Option<Dossier> = if begun { cx.load_at(desk.dossier_path())? } else { None };
    let draft = if begun { desk.draft_if_present()? } else { None };
    let state = stage(entry, &progress, config);
    let shown = Shown {
        entry,
        phase: begun.then_some(progress.phase),
        awaits_approval: entry.status == Status::InFlight
            && progress.awaits_approval(config.require_approval),
        commit: progress.commit,
        sources: dossier
            .iter()
            .flat_map(|dossier| &dossier.sources)
            .map(|source| plain(&source.title))
            .collect(),
        gates: progress.report,
        draft_path: draft.is_some().then(|| desk.draft_path()),
        draft,
    };
    let Entry { slug, title, tier, priority, profile, .. } = entry;
    let mut parts = vec![format!(
        "{slug}: {title}\n{state}; tier {tier}, priority {priority}, profile {profile}"
    )];
    if !shown.sources.is_empty() {
        parts.push(format!("Sources gathered:\n  {}", shown.sources.join("\n  ")));
    }
    parts.extend(
        shown.gates.as_ref().map(|report| format!("Gates:\n{}", report.to_string().trim_end())),
    );
    parts.extend(
        shown
            .draft
            .as_ref()
            .map(|text| format!("Draft, at {}:\n\n{text}", desk.draft_path().display())),
    );
    Reply::new(printable(&parts.join("\n\n")), &shown)
}

fn stage(entry: &Entry, progress: &Progress, config: &Config) -> String {
    match (entry.status, &entry.reason, &progress.commit) {
        (Status::InFlight, ..) if progress.awaits_approval(config.require_approval) => {
            format!("awaits `research approve {}`", entry.slug)
        }
        (Status::InFlight, ..) => format!("at its {} phase", progress.phase),
        (Status::Blocked, Some(reason), _) => {
            format!("blocked at its {} phase: {reason}", progress.phase)
        }
        (Status::Shipped, _, Some(commit)) => format!("shipped as {commit:.7}"),
        (status, ..) => status.to_string(),
    }
}

/// A file named after a topic, or that topic's draft, is checked against the topic's dossier.
pub fn check(cx: &View, config: &Config, file: &Path) -> Result<Reply> {
    let text = files::read_text(file)?.text;
    let roadmap = Roadmap::load(cx)?;
    let real = file.canonicalize().ok();
    let named: Option<Slug> = file.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
    let entry = roadmap.entries().find(|entry| {
        Some(&entry.slug) == named.as_ref()
            || real.is_some() && Desk::of(cx, &entry.slug).draft_path().canonicalize().ok() == real
    });
    let dossier: Option<Dossier> = entry
        .map(|entry| cx.load_at(Desk::of(cx, &entry.slug).dossier_path()))
        .transpose()?
        .flatten();
    let profile = entry.filter(|_| dossier.is_some()).map(|entry| entry.profile);
    let slug = file.file_stem().unwrap_or_default().to_string_lossy();
    let report = gates::check(
        &slug,
        &text,
        &Rules { profile, dossier: dossier.as_ref(), tiers: &config.tiers },
    );
    let failed = report.failures().next().is_some();
    let data = json!({ "file": file.to_string_lossy(), "failed": failed, "gates": report });
    Ok(Reply::new(&report, &data)?.exit_code(u8::from(failed)))
}
