//! `posts.json`: where each reel stands on its way out. A reel that is not in it is never sent.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use substrate::Stamp;
use substrate::store::{Stored, Versioned};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Posts {
    /// By the reel's name in the library.
    pub reels: BTreeMap<String, Post>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Post {
    /// When its paper was first seen. The latest goes out first.
    pub arrived: Stamp,
    /// It takes no slot earlier than this.
    pub ready: Stamp,
    pub approved: bool,
    /// When it was handed to the publisher, which uses up a slot.
    pub sent: Option<Stamp>,
    #[serde(flatten)]
    pub state: State,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum State {
    /// As if it were not listed.
    Unsent,
    Queued,
    /// The intent, saved before a command is run. A later tick that finds it cannot know the outcome.
    Running,
    /// The intent, saved before this draft at OmniSocials is published. Its status there gives the outcome.
    Publishing {
        draft: String,
    },
    /// Only a person can tell whether it went out.
    Unknown {
        cause: String,
    },
    /// It went out nowhere.
    Failed {
        cause: String,
    },
    Posted {
        at: Stamp,
        urls: Vec<String>,
        /// What the platforms that refused it said, if others took it.
        refused: Option<String>,
    },
}

impl Versioned for Posts {
    const VERSION: u32 = 1;
}

impl Stored for Posts {
    const FILE: &'static str = "posts.json";
}

impl Post {
    pub fn queued(arrived: Stamp, ready: Stamp) -> Self {
        Self { arrived, ready, approved: false, sent: None, state: State::Queued }
    }

    /// Back in the queue, a reel gives its slot back.
    pub fn set(&mut self, state: State) {
        self.sent = self.sent.filter(|_| state != State::Queued);
        self.state = state;
    }
}
