//! What `reel` writes in its log.

/// The word that opens a line of `log.md`.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EventKind {
    Rendered,
    #[strum(serialize = "not rendered")]
    NotRendered,
    Kept,
    Skipped,
    Retried,
    Installed,
    Approved,
    Posted,
    #[strum(serialize = "not posted")]
    NotPosted,
    #[strum(serialize = "in doubt")]
    InDoubt,
    Resolved,
}
