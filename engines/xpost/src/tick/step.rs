//! The things that a tick can do next.

use std::fmt;

/// Each names a post by its id, or a paper by its slug.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Forget a live publisher that is no longer configured, and refill the outbox.
    Refile,
    /// Compare a queued post with its paper, which has changed, gone, or been held or released.
    Recheck(String),
    /// Compare published posts with their changed papers.
    Drift(Vec<String>),
    /// Move a post that missed its slot, or that lies beyond the horizon.
    Reslot(String),
    /// Look for a post whose fate is unknown.
    Settle(String),
    /// Read the service's list of posts.
    Survey,
    /// Make the next request that creates a post at the service.
    Send(String),
    /// Bring the service's copy into line, or learn what became of it.
    Update(String),
    /// Record that a paper is a rename or a copy.
    Inherit {
        slug: String,
        original: String,
    },
    Compose {
        id: String,
        slug: String,
    },
}

impl Step {
    /// Whether it speaks to the service.
    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Settle(_) | Self::Survey | Self::Send(_) | Self::Update(_))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refile => write!(f, "bring the outbox into line with the settings"),
            Self::Recheck(id) => write!(f, "review the post {id}, whose paper or hold has changed"),
            Self::Drift(ids) => {
                write!(f, "check published posts against changed papers: {}", ids.join(", "))
            }
            Self::Reslot(id) => write!(f, "give {id} another slot"),
            Self::Settle(id) => write!(f, "look at the service for {id}, whose outcome is unknown"),
            Self::Survey => write!(f, "read the service's list of posts"),
            Self::Send(id) => write!(f, "send {id} to the service"),
            Self::Update(id) => write!(f, "reconcile {id} with its copy at the service"),
            Self::Inherit { slug, original } => {
                write!(f, "record {slug} as a rename or copy of {original}")
            }
            Self::Compose { id, slug } if id == slug => {
                write!(f, "compose a post for {slug}, the newest paper without one")
            }
            Self::Compose { id, slug } => write!(f, "compose {id}, a single finding of {slug}"),
        }
    }
}
