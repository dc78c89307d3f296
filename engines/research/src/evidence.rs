//! The file committed beside a paper: each claim, its supporting passage, its source and the verdict.

use serde::{Deserialize, Serialize};
use substrate::{Stamp, Versioned, files};

use crate::prose::plain;
use crate::source::{Date, Source};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evidence {
    pub slug: String,
    /// Of the paper that was checked, so that a later edit shows.
    pub paper_sha256: String,
    /// The weakest judge that accepted a claim.
    #[serde(flatten)]
    pub judged: Judged,
    /// The gates that failed, and `judge` if it had not accepted everything, when the owner forced it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overruled: Vec<String>,
    pub sources: Vec<Cited>,
    pub claims: Vec<Claim>,
}

impl Versioned for Evidence {
    const VERSION: u32 = 1;
}

/// From the weakest to the strongest.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    /// The faithful-text check alone.
    Lexical,
    /// That check, and then an entailment model in this process.
    Nli,
    /// What is certain in that check, and then the model of the role `judge`.
    #[default]
    Model,
}

/// Who has judged a paper. The default is the strongest judge, so the first that rules takes its place.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judged {
    pub judge: Judge,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge_model: Option<String>,
    /// The entailment model that seconded it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_judge_model: Option<String>,
    /// The false claims that it rejected, in the calls whose rulings were kept.
    #[serde(default)]
    pub controls: usize,
    /// Calls in which it passed one, and whose rulings were discarded.
    #[serde(default)]
    pub discarded_calls: usize,
}

/// What may be published about a source: not its text, and not where it is on disk.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cited {
    /// Its footnote in the paper.
    pub id: String,
    pub title: String,
    pub authors: Vec<String>,
    pub date: Option<Date>,
    pub status: Option<String>,
    pub url: Option<String>,
    pub fetched: Stamp,
    pub sha256: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    /// The line of the paper on which its paragraph starts.
    pub line: usize,
    /// One for each source that it cites.
    pub support: Vec<Support>,
    /// It was shipped on the owner's word, against a gate or without the judge.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_owner: bool,
}

impl Claim {
    pub fn is(&self, text: &str, line: usize) -> bool {
        self.line == line && self.text == plain(text)
    }

    pub fn leave_to_owner(&mut self) {
        self.by_owner = true;
        self.support.iter_mut().for_each(|support| support.verdict = Backing::Owner);
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Support {
    pub source: String,
    pub passage: String,
    pub verdict: Backing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backing {
    /// The claim is the passage's own words.
    Quoted,
    /// The judge accepted other words for it.
    Supported,
    /// The passage is only the closest; the owner vouches for the claim.
    Owner,
}

impl Evidence {
    pub fn new(slug: &str, paper: &str, sources: &[(&str, &Source)], claims: Vec<Claim>) -> Self {
        let cited = |&(id, source): &(&str, &Source)| Cited {
            id: id.to_owned(),
            title: plain(&source.title),
            authors: source.authors.clone(),
            date: source.date,
            status: source.status.clone(),
            url: source.url.clone(),
            fetched: source.fetched,
            sha256: source.sha256.clone(),
        };
        Self {
            slug: slug.to_owned(),
            paper_sha256: files::digest(paper),
            judged: Judged { judge: Judge::Lexical, ..Judged::default() },
            overruled: Vec::new(),
            sources: sources.iter().map(cited).collect(),
            claims,
        }
    }
}
