//! Which earlier candidates are scored again after an edit, before anything new is made.

use std::collections::{HashMap, HashSet};

use crate::{
    candidate::Candidate,
    journal::Fact,
    project::Project,
    standing::{Entry, Status},
};

/// The least that are scored again: a noisy winner may not be the best under the new criteria.
const LEADERS: usize = 3;

/// The owner's choice, the leaders and the owner's original, unless they have had their turn.
pub fn due(project: &Project) -> Vec<Candidate> {
    let Project { standing, rules, hashes, journal, .. } = project;
    let asked = journal.last(|fact| match fact {
        Fact::Briefs { rescore, .. } => Some(*rescore),
        _ => None,
    });
    let is_new = standing.rounds == 0 || asked.is_some_and(|(_, asked)| asked);
    if !is_new || project.unwritten().is_some() {
        return Vec::new();
    }
    let scoring = rules.scoring.fingerprint();
    let has_had_its_turn = |id| {
        standing.entries_of(id).any(|entry| {
            entry.competes()
                || (entry.submission.hashes == *hashes && entry.submission.scoring == scoring)
        })
    };
    let leaders = leaders(project).take(LEADERS.max(rules.selection.places()));
    let mut taken = HashSet::new();
    let entries = standing.picked().into_iter().chain(leaders).chain(standing.original());
    let entries = entries.filter(|entry| taken.insert(entry.id()) && !has_had_its_turn(entry.id()));
    // A damaged file has its warning on the page.
    let texts = entries.filter_map(|entry| project.text_of(entry).ok());
    let candidates = texts.map(|text| Candidate::new(&text, &rules.structure));
    candidates.filter(|candidate| candidate.fault.is_none()).collect()
}

/// The stale texts that were not rejected. Scores under different briefs cannot be compared, so
/// those of the version last used come first, each version's best first.
fn leaders(project: &Project) -> impl Iterator<Item = &Entry> {
    let is_sound = |entry: &&Entry| entry.mark.as_ref().is_some_and(|mark| !mark.verdict.rejects());
    let entries = project.standing.entries.iter().filter(is_sound);
    let mut stale: Vec<_> = entries.filter(|e| matches!(e.status, Status::Stale(_))).collect();
    let last_used: HashMap<_, _> = stale.iter().copied().map(version).zip(0_usize..).collect();
    let score = |entry: &Entry| entry.score().map_or(f64::MIN, |score| score.0);
    stale.sort_by(|a, b| {
        last_used[&version(b)].cmp(&last_used[&version(a)]).then(score(b).total_cmp(&score(a)))
    });
    let mut taken = HashSet::new();
    stale.into_iter().filter(move |entry| taken.insert(entry.id()))
}

fn version(entry: &Entry) -> [&str; 3] {
    let submission = &entry.submission;
    [&submission.hashes.input, &submission.hashes.criteria, &submission.scoring]
}
