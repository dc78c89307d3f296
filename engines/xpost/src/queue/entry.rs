//! One queued post: what the operator wants for it, and what has happened to it so far.
//!
//! Commands change only what is wanted. A tick then brings the service into line, so no command
//! waits for the network and none can lose track of a request in flight.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use substrate::Stamp;

/// The id of a paper's `number`th post, from 1: `tides`, `tides+2`, `tides+3`.
pub fn post_id(slug: &str, number: usize) -> String {
    if number == 1 { slug.into() } else { format!("{slug}+{number}") }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// See [`post_id`].
    pub id: String,
    pub slug: String,
    pub slot: Stamp,
    /// The version of the paper that the text was last checked against.
    pub version: Version,
    /// Rises with each change of the text.
    pub revision: u32,
    pub stage: Stage,
    pub delivery: Delivery,
    pub approved: bool,
    /// Whether a person has made it need approval.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held_back: bool,
    /// Whether a person wrote some of the text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// Whether a person chose the time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed: bool,
    /// Whether it gives its slot up to news, as the backlog and single findings do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub yields: bool,
    /// Whether `slot` is a catch-up time, from which other posts keep three hours.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// Why it needs approval even without `require_approval`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caution: Option<String>,
    /// What its paper no longer backs. It waits until the paper does, or a person approves anew.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unbacked: Option<String>,
    /// Why its paper is held.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<String>,
    /// Set once it is to leave the queue, which it does when nothing of it is at the service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// When to ask the service about it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look_at: Option<Stamp>,
}

/// How much of a post has left xpost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    #[default]
    None,
    /// This revision is in the outbox.
    Filed(u32),
    /// It has a copy at a service that schedules.
    Copy(Copy),
    /// Sending has begun at a service that publishes at once.
    Parts {
        /// The ids of the parts that are out.
        sent: Vec<String>,
        /// What the publisher needs to find a part whose reply was lost.
        bookmark: Option<String>,
    },
}

/// What became of a post, or why a paper has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Published,
    /// The service has a post about it, with this id, that xpost does not manage.
    Found(String),
    Cancelled,
    Skipped,
    Unpostable(String),
    /// It is a rename or a copy of this other paper.
    SameAs(String),
    /// The paper has nothing more to post, for this reason.
    Spent(String),
    /// This finding would need approval, so it gets only a slot that nothing else fills.
    Deferred,
}

/// The start of a paper's blob id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Version(String);

impl Version {
    pub fn of(blob: &str) -> Self {
        Self(blob.chars().take(12).collect())
    }

    pub fn is(&self, blob: &str) -> bool {
        blob.starts_with(&self.0)
    }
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
        /// The service says that it has this text, so it is never sent again.
        duplicate: bool,
    },
    /// The service cannot show what happened; `resolve` ends this.
    Undecided(String),
    /// The service refused it or failed to publish it; `retry` ends this.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// What the history records. With none, the paper may get a new post.
    pub outcome: Option<Outcome>,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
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

impl Entry {
    /// A post's absence counts only when two looks this far apart agree.
    pub const SECOND_LOOK: Duration = Duration::from_secs(10 * 60);

    pub fn new(id: &str, slug: &str, slot: Stamp, version: Version) -> Self {
        Self {
            id: id.into(),
            slug: slug.into(),
            slot,
            version,
            revision: 1,
            stage: Stage::Ready,
            delivery: Delivery::None,
            approved: false,
            held_back: false,
            edited: false,
            timed: false,
            yields: false,
            late: false,
            caution: None,
            unbacked: None,
            held: None,
            ending: None,
            look_at: None,
        }
    }

    /// Whether it is a single finding, and not its paper's first post.
    pub fn is_finding(&self) -> bool {
        self.id != self.slug
    }

    /// Whether a person has put something into it, which must then not be lost.
    pub fn is_owned(&self) -> bool {
        self.edited || self.held_back || self.approved || self.timed
    }

    pub fn filed(&self) -> Option<u32> {
        if let Delivery::Filed(revision) = self.delivery { Some(revision) } else { None }
    }

    pub fn copy(&self) -> Option<&Copy> {
        if let Delivery::Copy(copy) = &self.delivery { Some(copy) } else { None }
    }

    /// The ids of the parts that are public.
    pub fn sent(&self) -> &[String] {
        if let Delivery::Parts { sent, .. } = &self.delivery { sent } else { &[] }
    }

    pub fn bookmark(&self) -> Option<&str> {
        if let Delivery::Parts { bookmark, .. } = &self.delivery {
            bookmark.as_deref()
        } else {
            None
        }
    }

    pub fn awaits_approval(&self, require_approval: bool) -> bool {
        self.unbacked.is_some()
            || (!self.approved && (require_approval || self.held_back || self.caution.is_some()))
    }

    /// Why it awaits approval, beside `require_approval`.
    pub fn reason_to_wait(&self) -> Option<&str> {
        let caution = self.caution.as_deref().or(self.held_back.then_some("you held it back"));
        self.unbacked.as_deref().or(caution.filter(|_| !self.approved))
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
        !self.is_in_doubt() && self.sent().is_empty()
    }

    pub fn move_to(&mut self, slot: Stamp) {
        (self.slot, self.late, self.look_at) = (slot, false, None);
    }

    /// Moves it to a time that a person chose, from which news does not displace it.
    pub fn pin(&mut self, slot: Stamp) {
        self.move_to(slot);
        (self.timed, self.yields) = (true, false);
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

    pub fn standing(&self, paused: bool, require_approval: bool, now: Stamp) -> Standing {
        match self.stage {
            Stage::Sending { .. } => Standing::Sending,
            Stage::Unknown { .. } | Stage::Undecided(_) => Standing::Unknown,
            Stage::Failed(_) => Standing::Failed,
            Stage::Ready if self.ending.is_some() => Standing::Cancelling,
            Stage::Ready if self.held.is_some() => Standing::Held,
            Stage::Ready if paused => Standing::Paused,
            Stage::Ready if self.awaits_approval(require_approval) => Standing::Unapproved,
            Stage::Ready if !self.sent().is_empty() => Standing::Sending,
            Stage::Ready if self.slot <= now => Standing::Due,
            Stage::Ready => Standing::Scheduled,
        }
    }

    /// What a person must settle about it, with the command, if anything.
    pub fn problem(&self, now: Stamp) -> Option<String> {
        let id = substrate::quote(&self.id);
        let resolve =
            format!("look at the account, then run `xpost resolve {id} --sent` or `--not-sent`");
        match &self.stage {
            Stage::Failed(why) => {
                Some(format!("{why}; run `xpost retry {id}`, `edit` or `cancel`"))
            }
            Stage::Undecided(why) => Some(format!("{why}; {resolve}")),
            Stage::Unknown { absent_since: Some(at), duplicate: true, .. }
                if now.since(*at) >= Self::SECOND_LOOK =>
            {
                Some(format!(
                    "the service has part {} but does not list it; {resolve}",
                    self.sent().len() + 1
                ))
            }
            _ => None,
        }
    }
}
