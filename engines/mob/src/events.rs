//! The kinds of line that this engine writes in its log.

#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EventKind {
    Adjusted,
    Carried,
    Committed,
    Decided,
    Edited,
    Exported,
    Imported,
    Moved,
    Parked,
    Prepared,
    Revise,
    Ruled,
    Session,
    Started,
    Structured,
    Undone,
}
