//! Commands that only look: `roadmap` and `show`.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Serialize;
use substrate::{Reply, Result, View, printable, say};

use crate::config::Config;
use crate::dossier::{Choice, Considered, Dossier};
use crate::gates::Report;
use crate::progress::{PaperDir, Phase, Progress};
use crate::prose::plain;
use crate::roadmap::{Entry, Roadmap, Status};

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
            Status::InFlight => Some(stage(entry, &PaperDir::of(cx, slug).progress(cx)?, config)),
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
    considered: Vec<Fate>,
    doubt: Option<String>,
    gates: Option<Report>,
    draft_path: Option<PathBuf>,
    draft: Option<String>,
    /// Of a revision, against the paper on the branch.
    diff: Option<String>,
}

pub fn show(cx: &View, config: &Config, name: &str) -> Result<Reply> {
    let roadmap = Roadmap::load(cx)?;
    let entry = roadmap.require(name)?;
    let dir = PaperDir::of(cx, &entry.slug);
    // What a waiting topic has on disk is left from an earlier run, and will be replaced.
    let begun = !matches!(entry.status, Status::Backlog | Status::Proposed)
        && entry.started.is_some()
        || entry.status == Status::InFlight;
    let progress = if begun { dir.progress(cx)? } else { Progress::default() };
    let dossier: Option<Dossier> = if begun { cx.load_at(dir.dossier_path())? } else { None };
    let draft = if begun { dir.draft_if_present()? } else { None };
    let state = stage(entry, &progress, config);
    let published = progress.revises.is_some().then(|| dir.published()).transpose()?;
    let diff = published.zip(draft.as_ref()).map(|(old, new)| crate::revision::diff(&old, new));
    let shown = Shown {
        diff,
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
        considered: dossier.iter().flat_map(|dossier| fates(dossier, draft.as_deref())).collect(),
        doubt: dossier.as_ref().and_then(|dossier| dossier.doubt.clone()),
        gates: progress.report,
        draft_path: draft.is_some().then(|| dir.draft_path()),
        draft,
    };
    let Entry { slug, title, tier, priority, profile, .. } = entry;
    let mut parts = vec![format!(
        "{slug}: {title}\n{state}; tier {tier}, priority {priority}, profile {profile}"
    )];
    if !shown.considered.is_empty() {
        parts.push(listing(&shown.considered));
    } else if !shown.sources.is_empty() {
        parts.push(format!("Sources gathered:\n  {}", shown.sources.join("\n  ")));
    }
    parts.extend(
        shown.gates.as_ref().map(|report| format!("Gates:\n{}", report.to_string().trim_end())),
    );
    let path = dir.draft_path();
    parts.extend(match (&shown.diff, &shown.draft) {
        (Some(diff), _) => {
            Some(format!("What the revision at {} changes:\n\n{diff}", path.display()))
        }
        (None, draft) => {
            draft.as_ref().map(|text| format!("Draft, at {}:\n\n{text}", path.display()))
        }
    });
    Reply::new(printable(&parts.join("\n\n")), &shown)
}

fn stage(entry: &Entry, progress: &Progress, config: &Config) -> String {
    match (entry.status, &entry.reason, &progress.commit) {
        (Status::InFlight, ..) if progress.awaits_approval(config.require_approval) => {
            format!("awaits `research approve {}`{}", entry.slug, progress.caveat())
        }
        (Status::InFlight, ..) => format!("at its {} phase", progress.phase),
        (Status::Blocked, Some(reason), _) => {
            format!("blocked at its {} phase: {reason}", progress.phase)
        }
        (Status::Shipped, _, Some(commit)) => format!("shipped as {commit:.7}"),
        (status, ..) => status.to_string(),
    }
}

/// A document that was considered, and what became of it.
#[derive(Serialize)]
struct Fate {
    title: String,
    place: Option<String>,
    score: f64,
    choice: Choice,
    /// Whether the draft cites it; unknown until there is one.
    cited: Option<bool>,
}

fn fates(dossier: &Dossier, draft: Option<&str>) -> Vec<Fate> {
    let fate = |Considered { title, place, source, score, choice }| {
        let source = source.and_then(|at| dossier.sources.get(at));
        let cited = draft.map(|draft| source.is_some_and(|source| source.is_cited_in(draft)));
        Fate { title, place, score, choice, cited }
    };
    dossier.considered.iter().cloned().map(fate).collect()
}

/// One list for each reason.
fn listing(fates: &[Fate]) -> String {
    let mut lists: BTreeMap<_, String> = BTreeMap::new();
    for Fate { title, place, score, choice, cited } in fates {
        let outcome = match (choice, cited) {
            (Choice::Required | Choice::Kept | Choice::Near | Choice::Sought, Some(true)) => {
                "Cited"
            }
            (Choice::Required | Choice::Kept | Choice::Near | Choice::Sought, Some(false)) => {
                "Read, but nothing in the draft is from it"
            }
            (Choice::Required | Choice::Kept | Choice::Near | Choice::Sought, None) => "Gathered",
            _ => "Not used",
        };
        let list =
            lists.entry((*choice, outcome)).or_insert_with(|| format!("{outcome} ({choice}):"));
        let place = place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
        let score = if *choice < Choice::Copy { format!("{score:.2}  ") } else { String::new() };
        list.push_str(&format!("\n  {score}{title}{place}"));
    }
    Vec::from_iter(lists.into_values()).join("\n\n")
}
