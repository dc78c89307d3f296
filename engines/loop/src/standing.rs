//! Who is winning: a pure function of the journal, the current hashes and the rules.

use std::{
    collections::{HashMap, HashSet},
    fmt,
};

use serde::Serialize;
use substrate::{Stamp, count};

use crate::{
    briefs::Hashes,
    evaluation::{Score, Verdict},
    journal::{Fact, Record, Submission},
    rules::{Rules, Selection},
};

/// A model's failures that set a candidate aside.
pub const ATTEMPTS: usize = 3;

pub struct Standing {
    /// In the order of submission.
    pub entries: Vec<Entry>,
    /// The places in `entries` of the winner and the rest of the shortlist, best first.
    kept: Vec<usize>,
    selection: Selection,
    /// The id of the owner's choice.
    picked: Option<String>,
    /// Creator calls under the current hashes and scoring.
    pub rounds: u32,
    pub rounds_since_promotion: u32,
    /// Creator calls ever.
    pub all_rounds: u32,
    /// A stop rule that holds, so that nothing more should be created.
    pub limit: Option<Stop>,
    /// The same, once nothing is pending either.
    pub stop: Option<Stop>,
}

pub struct Entry {
    pub submission: Submission,
    pub at: Stamp,
    pub mark: Option<Mark>,
    /// Why each of a model's evaluations was unusable.
    pub failures: Vec<String>,
    pub status: Status,
}

/// An entry's evaluation.
pub struct Mark {
    pub at: Stamp,
    pub score: Score,
    pub verdict: Verdict,
    /// The place that it took when it was recorded, from 0, if it was promoted.
    pub took: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Pending,
    Evaluated,
    Invalid(String),
    /// Counted and shown as invalid.
    SetAside(String),
    Stale(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stop {
    Target(f64),
    MaxRounds(u32),
    Plateau(u32),
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub pending: usize,
    pub evaluated: usize,
    pub invalid: usize,
    pub stale: usize,
}

impl Standing {
    pub fn derive(records: &[Record], hashes: &Hashes, rules: &Rules) -> Self {
        let mut standing = Self {
            entries: Vec::new(),
            kept: Vec::new(),
            selection: rules.selection,
            picked: None,
            rounds: 0,
            rounds_since_promotion: 0,
            all_rounds: 0,
            limit: None,
            stop: None,
        };
        let current = rules.scoring.fingerprint();
        let (mut places, mut scored) = (HashMap::new(), HashSet::new());
        for Record { at, fact } in records {
            match fact {
                Fact::Submitted(submission) => {
                    if submission.is_round() {
                        standing.count_round(
                            submission.hashes == *hashes && submission.scoring == current,
                            true,
                        );
                    }
                    places.insert(&submission.entry, standing.entries.len());
                    standing.entries.push(Entry::new(submission, *at, hashes));
                }
                Fact::Fruitless { hashes: then, scoring, empty, .. } => {
                    standing.count_round(then == hashes && *scoring == current, !empty);
                }
                Fact::Picked { candidate_id } => {
                    standing.picked.clone_from(candidate_id);
                    standing.rounds_since_promotion = 0;
                }
                Fact::Evaluated { entry, scoring, score, verdict } => {
                    let Some(&place) = places.get(entry) else { continue };
                    let mark =
                        Mark { at: *at, score: *score, verdict: verdict.clone(), took: None };
                    standing.mark(place, mark, *scoring == current, &mut scored);
                }
                Fact::EvaluationFailed { entry, reason } => {
                    let Some(&place) = places.get(entry) else { continue };
                    standing.entries[place].fail(reason);
                }
                _ => {}
            }
        }
        standing.limit = standing.first_stop(rules);
        // A candidate that is paid for gets its score, and may yet end a plateau.
        standing.stop = standing.limit.filter(|_| standing.next_pending().is_none());
        standing
    }

    fn count_round(&mut self, is_current: bool, is_try: bool) {
        self.all_rounds += 1;
        self.rounds += u32::from(is_current);
        self.rounds_since_promotion += u32::from(is_current && is_try);
    }

    /// Only a strictly higher score passes one that was recorded earlier.
    fn mark(
        &mut self,
        place: usize,
        mut mark: Mark,
        comparable: bool,
        scored: &mut HashSet<String>,
    ) {
        let entry = &mut self.entries[place];
        if entry.mark.is_some() {
            return;
        }
        if entry.status == Status::Pending {
            entry.status = if !comparable {
                Status::Stale("it was scored on another scale, or with other weights".to_owned())
            } else if scored.insert(entry.id().to_owned()) {
                Status::Evaluated
            } else {
                Status::Stale("the same text was scored earlier".to_owned())
            };
        }
        if entry.status == Status::Evaluated && !mark.verdict.rejects() {
            let holds = |&kept: &usize| self.entries[kept].score() >= Some(mark.score);
            let rank = self.kept.partition_point(holds);
            if rank < self.selection.places() {
                self.kept.insert(rank, place);
                self.kept.truncate(self.selection.places());
                self.rounds_since_promotion = 0;
                mark.took = Some(rank);
            }
        }
        self.entries[place].mark = Some(mark);
    }

    fn first_stop(&self, rules: &Rules) -> Option<Stop> {
        let (stops, best) = (rules.stops, self.winner().and_then(Entry::score));
        let target = stops.target_score.filter(|&target| best >= Some(Score(target)));
        let max_rounds = stops.max_rounds.filter(|&most| self.rounds >= most);
        let plateau = Some(stops.plateau).filter(|&n| n > 0 && self.rounds_since_promotion >= n);
        target.map(Stop::Target).or(max_rounds.map(Stop::MaxRounds)).or(plateau.map(Stop::Plateau))
    }

    pub fn winner(&self) -> Option<&Entry> {
        self.kept.first().map(|&place| &self.entries[place])
    }

    /// The owner's choice, which need not be the winner.
    pub fn picked(&self) -> Option<&Entry> {
        self.foremost(self.picked.as_deref()?)
    }

    /// The text that the owner started the loop from.
    pub fn original(&self) -> Option<&Entry> {
        self.foremost(self.entries.first().filter(|entry| entry.submission.original)?.id())
    }

    /// The entry of a text that competes now, or else its newest.
    pub fn foremost(&self, id: &str) -> Option<&Entry> {
        let of_text = || self.entries.iter().rev().filter(|entry| entry.id() == id);
        of_text().find(|entry| entry.competes()).or_else(|| of_text().next())
    }

    /// Best first, and empty unless the loop keeps a shortlist.
    pub fn shortlist(&self) -> impl Iterator<Item = &Entry> {
        let kept = self.kept.iter().filter(|_| self.selection == Selection::Shortlist);
        kept.map(|&place| &self.entries[place])
    }

    /// The oldest.
    pub fn next_pending(&self) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.status == Status::Pending)
    }

    pub fn named(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().rev().find(|entry| entry.name() == name)
    }

    /// Every entry of one text, newest first.
    pub fn entries_of<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().rev().filter(move |entry| entry.id() == id)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for entry in &self.entries {
            *match entry.status {
                Status::Pending => &mut counts.pending,
                Status::Evaluated => &mut counts.evaluated,
                Status::Invalid(_) | Status::SetAside(_) => &mut counts.invalid,
                Status::Stale(_) => &mut counts.stale,
            } += 1;
        }
        counts
    }
}

impl Entry {
    fn new(submission: &Submission, at: Stamp, hashes: &Hashes) -> Self {
        let status = match (&submission.invalid, submission.hashes.differences(hashes)) {
            (Some(reason), _) => Status::Invalid(reason.clone()),
            (None, Some(files)) => {
                Status::Stale(format!("it belongs to another version of {files}"))
            }
            (None, None) => Status::Pending,
        };
        Self { submission: submission.clone(), at, mark: None, failures: Vec::new(), status }
    }

    fn fail(&mut self, reason: &str) {
        self.failures.push(reason.to_owned());
        if self.failures.len() >= ATTEMPTS && self.status == Status::Pending {
            let reason =
                format!("set aside after {ATTEMPTS} failed evaluations; the last: {reason}");
            self.status = Status::SetAside(reason);
        }
    }

    pub fn id(&self) -> &str {
        &self.submission.candidate_id
    }

    pub fn name(&self) -> &str {
        &self.submission.entry
    }

    pub fn competes(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Evaluated)
    }

    pub fn score(&self) -> Option<Score> {
        self.mark.as_ref().map(|mark| mark.score)
    }

    /// Its id, title and score, for a line of text.
    pub fn described(&self) -> String {
        let score = self.score().map(|score| format!(", score {score}")).unwrap_or_default();
        format!("{} “{}”{score}", self.id(), self.submission.title)
    }
}

impl Status {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Evaluated => "evaluated",
            Self::Invalid(_) | Self::SetAside(_) => "invalid",
            Self::Stale(_) => "stale",
        }
    }
}

impl Stop {
    /// The setting that would let the loop go on.
    pub fn key(self) -> &'static str {
        match self {
            Self::Target(_) => "target_score",
            Self::MaxRounds(_) => "max_rounds",
            Self::Plateau(_) => "plateau",
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Target(score) => write!(f, "the target score of {score} is reached"),
            Self::MaxRounds(n) => {
                write!(f, "the limit of {} is reached", count(n as usize, "round"))
            }
            Self::Plateau(n) => write!(f, "no promotion in {}", count(n as usize, "round")),
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pending, evaluated, invalid, stale } = self;
        write!(f, "{evaluated} evaluated, {pending} pending, {invalid} invalid, {stale} stale")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        /// Compares the running promotion with one sort of everything that may win.
        #[test]
        fn the_best_current_unrejected_scores_are_kept_and_the_earlier_wins_a_tie(
            marks in prop::collection::vec((0..6_u8, any::<bool>(), any::<bool>()), 0..30),
        ) {
            let rules = Rules::parse("selection = 'shortlist'", "x").unwrap();
            let (now, then) = (Hashes::of("a", "b"), Hashes::of("a", "c"));
            let (at, scoring) = (Stamp::default(), rules.scoring.fingerprint());
            let records = marks.iter().enumerate().flat_map(|(n, &(score, stale, rejected))| [
                json!({ "at": at, "event": "submitted", "entry": n.to_string(), "title": "",
                    "candidate_id": n.to_string(), "hashes": if stale { &then } else { &now },
                    "scoring": scoring }),
                json!({ "at": at, "event": "evaluated", "entry": n.to_string(), "scoring": scoring,
                    "score": score, "verdict": if rejected { "reject" } else { "accept" } }),
            ]);
            let records: Vec<Record> = serde_json::from_value(records.collect()).unwrap();

            let mut best: Vec<_> = (0..marks.len()).filter(|&n| !marks[n].1 && !marks[n].2).collect();
            best.sort_by_key(|&n| std::cmp::Reverse(marks[n].0));
            best.truncate(5);
            prop_assert_eq!(Standing::derive(&records, &now, &rules).kept, best);
        }
    }
}
