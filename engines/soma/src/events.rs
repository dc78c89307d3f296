//! The words of this engine's lines in `log.md`.

#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EventKind {
    Added,
    Amended,
    Answered,
    Cancelled,
    Completed,
    Created,
    Degraded,
    Drifted,
    Exported,
    Failed,
    Flagged,
    #[strum(serialize = "gave up")]
    GaveUp,
    Posted,
    Ranked,
    Recovered,
    Redone,
    Resumed,
    Retried,
    Scored,
    Skipped,
    Started,
    #[strum(serialize = "winners logged")]
    WinnersLogged,
}
