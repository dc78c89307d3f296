//! What the engine writes in its log.

/// It displays as the words in `log.md`.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Logged {
    Aborted,
    Approved,
    Checked,
    Converted,
    Distrusted,
    Exported,
    Kept,
    #[strum(serialize = "looked up")]
    LookedUp,
    #[strum(serialize = "no agreement")]
    NoAgreement,
    Overruled,
    Proposed,
    Revised,
    Rewriting,
    Section,
    #[strum(serialize = "section failed")]
    SectionFailed,
    Skipped,
    Tabulated,
    Unchanged,
    Updated,
    Wrote,
}
