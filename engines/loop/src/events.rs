//! The words of this engine's lines in `log.md`.

#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EventKind {
    Created,
    Edited,
    Evaluated,
    Fruitless,
    Invalid,
    Picked,
    Prepared,
    Promoted,
    Refused,
    Rendered,
    Requeued,
    #[strum(serialize = "set aside")]
    SetAside,
    #[strum(serialize = "stop rule")]
    StopRule,
    Submitted,
    Tested,
    Unscored,
}
