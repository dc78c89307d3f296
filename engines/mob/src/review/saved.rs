//! A review as it is saved before every question, so that it resumes at that question.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use substrate::{Result, Stamp, Versioned, View};

use crate::{
    room::{
        Room,
        comment::{Exchange, Opinion, Ruling},
        offer::{Material, Offer},
        proposal::Proposal,
        round::Round,
        spending::Spending,
    },
    story::{Story, agent::Agent, fingerprint, position::Artifact},
    trace::{Loaded, Memory, Structure, Unchecked},
};

const FOLDER: &str = ".mob/reviews";
/// How many rulings `back` can take back.
const MOST_BACK: usize = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Review {
    pub artifact: Artifact,
    pub opened: Stamp,
    /// The artifact's text when the review began.
    pub base: String,
    pub input: String,
    /// From `--agents`.
    pub only: Vec<Agent>,
    pub step: Step,
    pub offer: Offer,
    pub structure: Structure,
    /// The text with every accepted edit, which nothing but the commit writes to the canon.
    pub draft: String,
    pub round: u32,
    pub queue: VecDeque<Turn>,
    pub rulings: Vec<Ruling>,
    /// Each editor that made no comment in this round, and how to list it in the ledger.
    pub silent: Vec<(Agent, String)>,
    /// The round of each change that the author made in their editor.
    pub own_edits: Vec<u32>,
    /// Each governance prompt, with its answer.
    pub governance: Vec<String>,
    pub proposals: VecDeque<Proposal>,
    pub relationships: Vec<Proposal>,
    pub context: Vec<Loaded>,
    #[serde(rename = "purse")]
    pub spending: Spending,
    #[serde(default)]
    pub unchecked: Vec<Unchecked>,
    /// Whether the report's findings are among its comments.
    #[serde(default)]
    pub from_report: bool,
    /// How it stood before each of the latest rulings, for `back`.
    #[serde(default)]
    pub earlier: Vec<Earlier>,
}

/// The parts of a review that a ruling changes, or that may have changed since one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Earlier {
    step: Step,
    draft: String,
    round: u32,
    queue: VecDeque<Turn>,
    silent: Vec<(Agent, String)>,
    proposals: VecDeque<Proposal>,
    /// How many rulings, relationships, decisions and unchecked editors there were.
    counts: [usize; 4],
}

impl Versioned for Review {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    MakeOffer,
    Structure,
    FetchComments,
    Comments,
    Ledger,
    /// The author is not ready to commit.
    Choice,
    /// The next round would pass the budget cap.
    Capped,
    FindRelationships,
    Relationships,
    Commit,
}

/// One editor's place in the queue.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub agent: Agent,
    pub opinion: Opinion,
    pub exchanges: Vec<Exchange>,
    /// Whether the editor has yet to answer the last exchange.
    pub unanswered: bool,
    /// Whether an earlier review parked it.
    pub carried: bool,
}

impl Turn {
    pub fn speaker(&self) -> String {
        match &self.opinion {
            Opinion::Comment(comment) => comment.speaker(),
            _ => self.agent.to_string(),
        }
    }

    pub fn new(agent: Agent, opinion: Opinion) -> Self {
        Self { agent, opinion, exchanges: Vec::new(), unanswered: false, carried: false }
    }
}

impl Review {
    /// A tick and a session name the work alike, so the session finds the tick's replies.
    pub fn new(room: &Room, artifact: Artifact, base: String, input: String, now: Stamp) -> Self {
        let text = fingerprint(&format!("{}\n{base}\n{input}", room.state.canon_version));
        let unit = format!("{}/{}/{}", room.story.id(), artifact.slug(), &text[..6]);
        Self {
            artifact,
            opened: now,
            draft: base.clone(),
            base,
            input,
            only: Vec::new(),
            step: Step::MakeOffer,
            offer: Offer::default(),
            structure: Structure::default(),
            round: 0,
            queue: VecDeque::new(),
            rulings: Vec::new(),
            silent: Vec::new(),
            own_edits: Vec::new(),
            governance: Vec::new(),
            proposals: VecDeque::new(),
            relationships: Vec::new(),
            context: Vec::new(),
            spending: Spending::new(unit),
            unchecked: Vec::new(),
            from_report: false,
            earlier: Vec::new(),
        }
    }

    pub fn path(artifact: Artifact) -> String {
        format!("{FOLDER}/{}.json", artifact.slug())
    }

    /// The story's unfinished reviews, the one opened last at the end.
    pub fn unfinished(cx: &View, story: &Story) -> Result<Vec<Self>> {
        let paths = story.list(FOLDER).into_iter().filter(|path| path.ends_with(".json"));
        let reviews = paths.filter_map(|path| cx.load_at::<Self>(story.path(&path)).transpose());
        let mut reviews = reviews.collect::<Result<Vec<_>>>()?;
        reviews.sort_by_key(|review| review.opened);
        Ok(reviews)
    }

    pub fn material(&self) -> Material<'_> {
        let note = self.structure.adjustments.last();
        let adjustment = note.map(|note| (note.as_str(), self.offer.text.as_str()));
        Material { artifact: self.artifact, existing: &self.base, input: &self.input, adjustment }
    }

    /// What the editors see in round `number`.
    pub fn in_round<'a>(&'a self, room: &'a Room, memory: &Memory, number: u32) -> Round<'a> {
        let parked = memory.carried().filter(|_| self.round == 0);
        Round {
            room,
            artifact: self.artifact,
            draft: &self.draft,
            number,
            speakers: room.speakers(self.artifact.level(), &self.only),
            history: memory.rejected.iter().chain(parked).chain(&self.rulings).cloned().collect(),
        }
    }

    /// To be called just before the author's ruling takes effect.
    pub fn remember(&mut self) {
        self.earlier.drain(..self.earlier.len().saturating_sub(MOST_BACK - 1));
        self.earlier.push(Earlier {
            step: self.step,
            draft: self.draft.clone(),
            round: self.round,
            queue: self.queue.clone(),
            silent: self.silent.clone(),
            proposals: self.proposals.clone(),
            counts: [
                self.rulings.len(),
                self.relationships.len(),
                self.governance.len(),
                self.unchecked.len(),
            ],
        });
    }

    /// Takes back the last ruling, if there is one.
    pub fn back(&mut self) -> bool {
        let Some(Earlier { step, draft, round, queue, silent, proposals, counts }) =
            self.earlier.pop()
        else {
            return false;
        };
        (self.step, self.draft, self.round) = (step, draft, round);
        (self.queue, self.silent, self.proposals) = (queue, silent, proposals);
        self.rulings.truncate(counts[0]);
        self.relationships.truncate(counts[1]);
        self.governance.truncate(counts[2]);
        self.unchecked.truncate(counts[3]);
        true
    }

    /// The changes accepted in this round.
    pub fn deltas(&self) -> usize {
        let rulings = self.rulings.iter().filter(|r| r.round == self.round && r.is_delta());
        rulings.count() + self.own_edits.iter().filter(|round| **round == self.round).count()
    }
}
