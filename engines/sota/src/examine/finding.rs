//! What the checks found, and how much of a text they saw.

use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};
use substrate::{count, text::one_line};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub detail: String,
    /// As it stands in the text. Empty for a finding about the whole.
    pub sentence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[strum(to_string = "Unknown citation")]
    UnknownCitation,
    Uncited,
    Prescriptive,
    #[strum(to_string = "Not found in the source")]
    Unfaithful,
    /// The judge's ruling.
    Unsupported,
    #[strum(to_string = "Wrong page")]
    WrongPage,
    Shape,
}

impl Finding {
    pub fn new(kind: Kind, detail: impl fmt::Display, sentence: &str) -> Self {
        Self { kind, detail: one_line(&detail.to_string()), sentence: sentence.to_owned() }
    }
}

/// The findings as a list for a model.
pub fn listed(findings: &[Finding]) -> String {
    let item = |Finding { kind, detail, sentence }: &Finding| match sentence.as_str() {
        "" => format!("- {kind}: {detail}\n"),
        sentence => format!("- {kind}: {detail}\n  In: {}\n", one_line(sentence)),
    };
    findings.iter().take(40).map(item).collect()
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub judged: Claims,
    /// Code compared their words with the sources, and no judge ruled on them.
    pub unjudged: Claims,
    /// Sentences that cite nothing.
    pub uncited: usize,
    /// Passages that code itself quoted.
    pub quoted: usize,
    /// A digest of each control that the judge caught.
    pub controls: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Claims {
    pub sentences: usize,
    pub cells: usize,
}

impl Claims {
    pub fn add(&mut self, other: Self) {
        self.sentences += other.sentences;
        self.cells += other.cells;
    }

    fn words(self) -> Option<String> {
        let counts = [(self.sentences, "cited sentence"), (self.cells, "cell")];
        let counts: Vec<_> =
            counts.iter().filter(|(n, _)| *n > 0).map(|(n, of)| count(*n, of)).collect();
        (!counts.is_empty()).then(|| counts.join(" and "))
    }
}

impl Coverage {
    pub fn add(&mut self, other: &Self) {
        self.judged.add(other.judged);
        self.unjudged.add(other.unjudged);
        self.uncited += other.uncited;
        self.quoted += other.quoted;
        self.controls.extend(other.controls.iter().cloned());
    }

    pub fn json(&self) -> serde_json::Value {
        let Self { judged, unjudged, uncited, quoted, controls } = self;
        serde_json::json!({
            "judged": judged, "unjudged": unjudged, "uncited": uncited, "quoted": quoted,
            "controls": controls.len(), "detail": self.to_string(),
        })
    }
}

/// What was checked and what was not, in a sentence each.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tested = match self.controls.len() {
            0 => "was not tested with controls".to_owned(),
            some => format!("caught {some} of {}", count(some, "control")),
        };
        let checked = [
            self.judged.words().map(|claims| format!("The judge ruled on {claims}, and {tested}.")),
            (self.quoted > 0)
                .then(|| format!("Copied word for word: {}.", count(self.quoted, "quotation"))),
        ];
        let unchecked = [
            self.unjudged
                .words()
                .map(|claims| format!("the meaning of {claims}, on which no judge ruled")),
            (self.uncited > 0)
                .then(|| format!("{} with no citation", count(self.uncited, "sentence"))),
            (self.quoted > 0).then(|| "whether each is to the point".to_owned()),
        ];
        let unchecked: Vec<_> = unchecked.into_iter().flatten().collect();
        let unchecked =
            (!unchecked.is_empty()).then(|| format!("Not checked: {}.", unchecked.join("; ")));
        f.write_str(&checked.into_iter().chain([unchecked]).flatten().collect::<Vec<_>>().join(" "))
    }
}
