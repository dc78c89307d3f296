//! What the gates found, as it is stored, printed and given with `--json`.

use std::fmt;

use serde::{Deserialize, Serialize};
use substrate::printable;

/// Faults printed for one gate; `--json` gives them all.
const SHOWN: usize = 5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Report(Vec<Line>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Line {
    gate: Gate,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    References,
    Retrieved,
    Faithful,
    Cited,
    Quotas,
    Hosts,
    Quotables,
    Finished,
    /// The operator's own `check_command`.
    Site,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Passed { note: String },
    Failed { faults: Vec<Fault> },
    Unchecked { note: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub line: Option<usize>,
    pub message: String,
}

impl Report {
    pub(super) fn new(outcomes: impl IntoIterator<Item = (Gate, Outcome)>) -> Self {
        Self(outcomes.into_iter().map(|(gate, outcome)| Line { gate, outcome }).collect())
    }

    pub(super) fn unreadable(cause: &str) -> Self {
        Self::new([(Gate::Finished, Outcome::Failed { faults: vec![Fault::new(cause)] })])
    }

    /// Adds the outcome of the operator's own check: what it printed, if it failed.
    pub fn with_site(mut self, complaint: Option<String>) -> Self {
        let faults = complaint.map(Fault::new).into_iter().collect();
        self.0.push(Line { gate: Gate::Site, outcome: Outcome::of(faults, "`check_command`") });
        self
    }

    /// An unchecked gate has not passed.
    pub fn all_passed(&self) -> bool {
        self.0.iter().all(|line| matches!(line.outcome, Outcome::Passed { .. }))
    }

    pub fn failures(&self) -> impl Iterator<Item = (Gate, &[Fault])> {
        self.0.iter().filter_map(|line| match &line.outcome {
            Outcome::Failed { faults } => Some((line.gate, faults.as_slice())),
            _ => None,
        })
    }

    /// The first fault of each failed gate, on one line.
    pub fn first_faults(&self) -> String {
        let first = self
            .failures()
            .filter_map(|(gate, faults)| Some(format!("{gate}: {}", faults.first()?)));
        first.collect::<Vec<_>>().join("; ")
    }
}

impl Outcome {
    /// Passed with `note` if there are no faults.
    pub(super) fn of(faults: Vec<Fault>, note: impl Into<String>) -> Self {
        if faults.is_empty() { Self::Passed { note: note.into() } } else { Self::Failed { faults } }
    }

    pub(super) fn without_dossier() -> Self {
        Self::Unchecked { note: "needs the paper's dossier of sources".to_owned() }
    }
}

impl Fault {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    pub(super) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&printable(&self.message))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Line { gate, outcome } in &self.0 {
            match outcome {
                Outcome::Passed { note } => writeln!(f, "passed     {gate:<10}  {note}")?,
                Outcome::Unchecked { note } => writeln!(f, "unchecked  {gate:<10}  {note}")?,
                Outcome::Failed { faults } => {
                    writeln!(f, "FAILED     {gate}")?;
                    faults
                        .iter()
                        .take(SHOWN)
                        .try_for_each(|fault| writeln!(f, "           - {fault}"))?;
                    if faults.len() > SHOWN {
                        writeln!(
                            f,
                            "           - and {} more; --json lists them all",
                            faults.len() - SHOWN
                        )?;
                    }
                }
            }
        }
        Ok(())
    }
}
