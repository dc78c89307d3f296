//! What `research` writes in its log.

/// The word that opens a line of `log.md`.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EventKind {
    Created,
    Added,
    Proposed,
    Approved,
    Rejected,
    Retried,
    Started,
    Resumed,
    Downloaded,
    Skipped,
    Removed,
    Gathered,
    Searched,
    Read,
    Outlined,
    Drafted,
    Cut,
    Distrusted,
    Repaired,
    Reviewed,
    Verified,
    Held,
    Refreshed,
    Revised,
    Unchanged,
    Raced,
    Shipped,
    Blocked,
    Stopped,
}
