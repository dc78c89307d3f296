//! The kinds of line that this engine writes in its log.

#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EventKind {
    Adjusted,
    Asked,
    Back,
    Carried,
    Committed,
    Decided,
    Edited,
    Exported,
    Fixed,
    Imported,
    Moved,
    Parked,
    Prepared,
    Reported,
    Revise,
    Ruled,
    Session,
    Started,
    Structured,
    Undone,
}
