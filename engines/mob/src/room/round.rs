//! One round of a review: the text before the editors, and what the author has ruled so far.

use super::{
    Room,
    comment::{Comment, Resolution, Ruling},
};
use crate::{
    citation::Canon,
    story::{agent::Agent, position::Artifact},
};

/// What the editors are looking at.
pub struct Round<'a> {
    pub room: &'a Room<'a>,
    pub artifact: Artifact,
    pub draft: &'a str,
    pub number: u32,
    pub speakers: Vec<Agent>,
    /// The rulings that the editors should know of, oldest first.
    pub history: Vec<Ruling>,
}

impl Round<'_> {
    /// Whether the author has already turned this down or put it aside.
    pub fn was_raised(&self, comment: &Comment) -> bool {
        let closed =
            |r: &&Ruling| r.resolution != Resolution::Accepted || r.comment.edits.is_empty();
        self.history.iter().filter(closed).any(|ruling| comment.repeats(&ruling.comment))
    }

    pub fn canon(&self) -> Canon<'_> {
        Canon::new(self.room.story, Some((self.artifact, self.draft)))
    }
}
