//! The engine's part of `status` and `doctor`.

use std::path::PathBuf;

use substrate::{Check, Result, Status, View, count};

use crate::{
    heartbeat::{self, Caller, Rest},
    journal::Fact,
    project::Project,
    standing::{self, Entry},
    tick,
};

/// This many model calls in a row without a score mean that a role or a rule is at fault.
const BARREN: usize = 10;

pub fn status(cx: &View, folders: &[PathBuf]) -> Result<Status> {
    let loops: Vec<_> =
        folders.iter().map(|folder| (folder, tick::open_for_tick(cx, folder))).collect();
    let step = |project| heartbeat::next_step(cx, project, Caller::Timer);
    let readable = loops.iter().filter_map(|(_, project)| project.as_ref().ok());
    let mut status = Status::new(readable.filter(|project| step(project).is_ok()).count());
    for (folder, project) in &loops {
        let project = match project {
            Ok(project) => project,
            Err(error) => {
                status.fault(folder.file_name().unwrap_or_default().display(), error);
                continue;
            }
        };
        let (name, standing) = (project.name(), &project.standing);
        let winner = standing.winner().map_or("none".to_owned(), Entry::described);
        let rounds = count(standing.rounds as usize, "round");
        status.fact("Loop", format!("{name}: {rounds}; {}; winner {winner}", standing.counts()));
        if let Err(Rest::Unready(reason) | Rest::Stopped(reason)) = step(project) {
            status.awaits(name, reason);
        }
        for entry in &standing.entries {
            let latest = || standing.entries_of(entry.id()).next().map(Entry::name);
            if matches!(entry.status, standing::Status::SetAside(_))
                && latest() == Some(entry.name())
            {
                let requeue = project.command(&format!("requeue {}", entry.id()));
                status.awaits(name, format!("a candidate is set aside; try again with {requeue}"));
            }
        }
        if is_barren(project) {
            let advice = "see why in `loop log`, then correct the model, the briefs or loop.toml";
            status.fault(name, format!("the last {BARREN} tries brought no score; {advice}"));
        }
    }
    Ok(status)
}

fn is_barren(project: &Project) -> bool {
    let newest_first = project.journal.records.iter().rev().map(|record| &record.fact);
    let since = newest_first
        .take_while(|fact| !matches!(fact, Fact::Evaluated { .. } | Fact::Briefs { .. }));
    let wasted = since.filter(|fact| match fact {
        Fact::Submitted(submission) => submission.invalid.is_some(),
        other => matches!(other, Fact::Fruitless { .. } | Fact::EvaluationFailed { .. }),
    });
    wasted.count() >= BARREN
}

pub fn doctor(cx: &View, folders: &[PathBuf]) -> Vec<Check> {
    if folders.is_empty() {
        return vec![Check::warning("loops", "none is registered", "run `loop new DIR`")];
    }
    let check = |folder: &PathBuf| {
        let name = format!("loop {}", folder.file_name().unwrap_or_default().display());
        let project = match tick::open_for_tick(cx, folder) {
            Ok(project) => project,
            Err(error) => return Check::failed(&name, &error),
        };
        let damage = project.standing.entries.iter().find_map(|entry| {
            let evaluation = entry.mark.as_ref().and_then(|_| project.evaluation_of(entry).err());
            project.text_of(entry).err().or(evaluation)
        });
        match (damage, heartbeat::next_step(cx, &project, Caller::Timer)) {
            (Some(error), _) => Check::warning(&name, error.message(), "restore that file"),
            (_, Err(Rest::Unready(advice))) => Check::warning(&name, "ticks leave it idle", advice),
            _ => Check::ok(&name, folder.display()),
        }
    };
    folders.iter().map(check).collect()
}
