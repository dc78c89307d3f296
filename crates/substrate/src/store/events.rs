//! The events that the shared code logs. Each engine has an enum of its own beside this one.

/// It displays as the words in `log.md`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum EventKind {
    #[strum(serialize = "asked again")]
    AskedAgain,
    Called,
    Clock,
    Configured,
    Conflict,
    Failed,
    Idle,
    Initialised,
    Interrupted,
    #[strum(serialize = "not notified")]
    NotNotified,
    Notified,
    Pruned,
    Recovered,
    Registered,
    Requested,
    Retried,
    #[strum(serialize = "set aside")]
    SetAside,
    Stopped,
    #[strum(serialize = "stopped watching")]
    StoppedWatching,
    #[strum(serialize = "timer installed")]
    TimerInstalled,
    #[strum(serialize = "timer not installed")]
    TimerNotInstalled,
    #[strum(serialize = "timer removed")]
    TimerRemoved,
    Unregistered,
    Waiting,
    Watching,
    Withdrawn,
    Woke,
}

impl EventKind {
    /// It does not change how things stand.
    pub(super) fn is_aside(self) -> bool {
        matches!(self, Self::Notified | Self::NotNotified | Self::Pruned)
    }

    /// Every tick of an outage would log it.
    pub(super) fn is_trouble(self) -> bool {
        matches!(self, Self::Waiting | Self::Failed | Self::NotNotified)
    }
}
