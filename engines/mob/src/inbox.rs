//! Comments that came in with a manuscript: tracked changes, margin comments, and the wording that
//! a later draft replaced. The traces say which of them have been ruled on.

use serde::{Deserialize, Serialize};
use substrate::{Result, Versioned, store};

use crate::{
    room::comment::Comment,
    story::{File, Story, position::Artifact},
    trace::Memories,
};

pub const FILE: &str = "imported-comments.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Inbox {
    pub comments: Vec<Waiting>,
}

impl Versioned for Inbox {
    const VERSION: u32 = 1;
}

/// A comment that waits for the review of its scene.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Waiting {
    pub scene: Artifact,
    pub comment: Comment,
}

impl Inbox {
    /// `text` is that of `file`, or what it is to become.
    pub fn parse(file: &File, text: &str) -> Result<Self> {
        if file.exists() {
            store::from_json(&file.path, text.as_bytes())
        } else {
            Ok(Self::default())
        }
    }

    /// Those on which no committed review has ruled.
    pub fn open(story: &Story, memories: &Memories) -> Result<Vec<Waiting>> {
        let file = story.record(FILE)?;
        let mut comments = Self::parse(&file, &file.text)?.comments;
        comments.retain(|waiting| !memories.has_ruled(&waiting.comment));
        Ok(comments)
    }
}
