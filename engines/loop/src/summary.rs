//! `state/loop_state.json` and `show-state`. The file is only ever written: nothing depends on it.

use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use substrate::{Result, Versioned, store};

use crate::{
    evaluation::Score,
    project::{PAGE, Project},
    rules::Selection,
    standing::{Counts, Entry},
};

pub const FILE: &str = "state/loop_state.json";

#[derive(Serialize)]
pub struct Summary<'a> {
    loop_name: &'a str,
    input_hash: &'a str,
    criteria_hash: &'a str,
    selection_mode: Selection,
    winner_id: Option<&'a str>,
    winner_score: Option<Score>,
    picked_id: Option<&'a str>,
    shortlist_ids: Vec<&'a str>,
    counts: Counts,
    rounds: u32,
    rounds_since_promotion: u32,
    stopped: Option<String>,
    #[serde(skip)]
    project: &'a Project,
}

/// The file: a version, and then whatever that version holds.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Stored(serde_json::Map<String, serde_json::Value>);

impl Versioned for Stored {
    const VERSION: u32 = 1;
}

impl<'a> Summary<'a> {
    pub fn of(project: &'a Project) -> Self {
        let standing = &project.standing;
        Self {
            loop_name: project.name(),
            input_hash: &project.hashes.input,
            criteria_hash: &project.hashes.criteria,
            selection_mode: project.rules.selection,
            winner_id: standing.winner().map(Entry::id),
            winner_score: standing.winner().and_then(Entry::score),
            picked_id: standing.picked().map(Entry::id),
            shortlist_ids: standing.shortlist().map(Entry::id).collect(),
            counts: standing.counts(),
            rounds: standing.rounds,
            rounds_since_promotion: standing.rounds_since_promotion,
            stopped: standing.stop.map(|stop| stop.to_string()),
            project,
        }
    }

    pub fn stored(&self) -> Stored {
        Stored(serde_json::json!(self).as_object().cloned().unwrap_or_default())
    }
}

/// Whether the state file or the page is missing or out of date.
pub fn is_behind(project: &Project) -> bool {
    fs::read(project.path(FILE)).ok() != store::to_json(&Summary::of(project).stored()).ok()
        || !project.path(PAGE).exists()
}

/// A damaged file is rebuilt, but one from a later program is left alone.
pub fn refuse_newer(project: &Project) -> Result<()> {
    let path = project.path(FILE);
    let bytes = fs::read(&path).unwrap_or_default();
    let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    match value["version"].as_u64() {
        Some(version) if version > Stored::VERSION.into() => {
            store::from_json::<Stored>(&path, &bytes).map(drop)
        }
        _ => Ok(()),
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let standing = &self.project.standing;
        writeln!(f, "Loop:       {}", self.loop_name)?;
        writeln!(
            f,
            "Winner:     {}",
            standing.winner().map_or("none".to_owned(), Entry::described)
        )?;
        if let Some(picked) = standing.picked() {
            writeln!(f, "Picked:     {}", picked.described())?;
        }
        for (entry, place) in standing.shortlist().zip(1..) {
            let label = if place == 1 { "Shortlist:" } else { "" };
            writeln!(f, "{label:11} {place}. {}", entry.described())?;
        }
        writeln!(f, "Candidates: {}", self.counts)?;
        writeln!(
            f,
            "Rounds:     {}, {} since a promotion",
            self.rounds, self.rounds_since_promotion
        )?;
        if let Some(reason) = &self.stopped {
            writeln!(f, "Stopped:    {reason}")?;
        }
        writeln!(f, "Input:      {}\nCriteria:   {}", self.input_hash, self.criteria_hash)?;
        write!(f, "Overview:   {}", self.project.path(PAGE).display())
    }
}
