//! One queued post: what the operator wants for it, and what has happened to it so far.
//!
//! Commands change only what is wanted. A tick then brings the service into line, so no command
//! waits for the network and none can lose track of a request in flight.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use substrate::Stamp;

use super::{Outcome, Queue, Version};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub slug: String,
    pub slot: Stamp,
    /// The version of the paper that the text was last checked against.
    pub version: Version,
    /// Rises with each edit of the text.
    pub revision: u32,
    pub stage: Stage,
    pub approved: bool,
    /// Whether `slot` is a catch-up time, from which other posts keep three hours.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// Why it needs approval even without `require_approval`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caution: Option<String>,
    /// Why its paper is held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<String>,
    /// Set once it is to leave the queue, which it does when nothing of it is at the service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// The revision that is in the outbox.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filed: Option<u32>,
    /// Its copy at a service that schedules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<Copy>,
    /// The ids of the parts that are on X.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<String>,
    /// The newest post on X before the first part was sent: where a search for it starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// When to ask the service about it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look_at: Option<Stamp>,
}

/// Where a request to create the post stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// None is in flight.
    Ready,
    /// One is about to be made, or was being made when the process died.
    Sending { since: Stamp },
    /// One may have arrived. It is not repeated until the service shows that it did not.
    Unknown {
        since: Stamp,
        /// The first complete listing that lacked it.
        absent_since: Option<Stamp>,
        /// X says that it has this text, so it is never sent again.
        duplicate: bool,
    },
    /// The service cannot show what happened; `resolve` ends this.
    Undecided(String),
    /// The service refused it or failed to publish it; `retry` ends this.
    Failed(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ending {
    /// What the history records. With none, the paper may get a new post.
    pub outcome: Option<Outcome>,
    pub why: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Copy {
    pub id: String,
    /// Its time at the service.
    pub slot: Stamp,
    pub revision: u32,
    pub state: CopyState,
    /// The first look that found it gone or unscheduled without our doing.
    pub missing_since: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CopyState {
    Draft,
    /// A request to schedule or move it may have arrived.
    Changing,
    Scheduled,
    /// A request to delete it may have arrived. `safely`: it could not be going out just then.
    Deleting {
        safely: bool,
    },
}

/// The `status` that `queue` shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Scheduled,
    Due,
    Unapproved,
    Paused,
    Held,
    Sending,
    Unknown,
    Failed,
    Cancelling,
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Self::Scheduled => "scheduled",
            Self::Due => "due",
            Self::Unapproved => "unapproved",
            Self::Paused => "paused",
            Self::Held => "held",
            Self::Sending => "sending",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
            Self::Cancelling => "cancelling",
        }
    }
}

impl Entry {
    /// A post's absence counts only when two looks this far apart agree.
    pub const SECOND_LOOK: Duration = Duration::from_secs(10 * 60);

    pub fn new(slug: &str, slot: Stamp, version: Version) -> Self {
        Self {
            slug: slug.into(),
            slot,
            version,
            revision: 1,
            stage: Stage::Ready,
            approved: false,
            late: false,
            caution: None,
            held: None,
            ending: None,
            filed: None,
            copy: None,
            sent: Vec::new(),
            after: None,
            look_at: None,
        }
    }

    pub fn awaits_approval(&self, require_approval: bool) -> bool {
        !self.approved && (require_approval || self.caution.is_some())
    }

    /// Whether nothing stands between it and the public.
    pub fn is_cleared(&self, paused: bool, require_approval: bool) -> bool {
        let stopped = paused || self.held.is_some() || self.ending.is_some();
        self.stage == Stage::Ready && !stopped && !self.awaits_approval(require_approval)
    }

    /// Whether a request to create it may have arrived.
    pub fn is_in_doubt(&self) -> bool {
        matches!(self.stage, Stage::Sending { .. } | Stage::Unknown { .. } | Stage::Undecided(_))
    }

    /// Whether none of it can be public yet, so that its time and text may still change.
    pub fn is_unsent(&self) -> bool {
        !self.is_in_doubt() && self.sent.is_empty()
    }

    pub fn move_to(&mut self, slot: Stamp) {
        (self.slot, self.late, self.look_at) = (slot, false, None);
    }

    /// Asks for it to leave the queue. An outcome outranks a mere recomposition, and nothing
    /// outranks having been published.
    pub fn end(&mut self, outcome: Option<Outcome>, why: impl Into<String>) {
        let yields = |old: &Ending| outcome.is_some() && old.outcome != Some(Outcome::Published);
        if self.ending.as_ref().is_none_or(yields) {
            self.ending = Some(Ending { outcome, why: why.into() });
            self.look_at = None;
        }
    }

    pub fn standing(&self, queue: &Queue, require_approval: bool, now: Stamp) -> Standing {
        match self.stage {
            Stage::Sending { .. } => Standing::Sending,
            Stage::Unknown { .. } | Stage::Undecided(_) => Standing::Unknown,
            Stage::Failed(_) => Standing::Failed,
            Stage::Ready if self.ending.is_some() => Standing::Cancelling,
            Stage::Ready if self.held.is_some() => Standing::Held,
            Stage::Ready if queue.paused.is_some() => Standing::Paused,
            Stage::Ready if self.awaits_approval(require_approval) => Standing::Unapproved,
            Stage::Ready if !self.sent.is_empty() => Standing::Sending,
            Stage::Ready if self.slot <= now => Standing::Due,
            Stage::Ready => Standing::Scheduled,
        }
    }

    /// What a person must settle about it, with the command, if anything.
    pub fn problem(&self, now: Stamp) -> Option<String> {
        let slug = substrate::quote(&self.slug);
        let resolve =
            format!("look at the account, then run `xpost resolve {slug} --sent` or `--not-sent`");
        match &self.stage {
            Stage::Failed(why) => {
                Some(format!("{why}; run `xpost retry {slug}`, `edit` or `cancel`"))
            }
            Stage::Undecided(why) => Some(format!("{why}; {resolve}")),
            Stage::Unknown { absent_since: Some(at), duplicate: true, .. }
                if now.since(*at) >= Self::SECOND_LOOK =>
            {
                Some(format!("X has part {} but does not list it; {resolve}", self.sent.len() + 1))
            }
            _ => None,
        }
    }
}
