//! Counting with instants: days, and spans between them.

use std::time::Duration;

use super::Stamp;

impl Stamp {
    /// The UTC day, as `2026-05-16`.
    pub fn day(self) -> String {
        self.utc().date_naive().to_string()
    }

    /// That much later.
    #[must_use]
    pub fn plus(self, span: Duration) -> Self {
        Self::from_unix(self.0.saturating_add_unsigned(span.as_secs()))
    }

    /// That much earlier.
    #[must_use]
    pub fn minus(self, span: Duration) -> Self {
        Self::from_unix(self.0.saturating_sub_unsigned(span.as_secs()))
    }

    /// The time since `earlier`; zero if that is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_secs(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }
}

/// A span in its largest whole unit, such as "3 hours".
pub fn spoken(span: Duration) -> String {
    let (count, unit) = match span.as_secs() {
        seconds @ ..60 => (seconds, "second"),
        seconds @ ..7_200 => (seconds / 60, "minute"),
        seconds @ ..172_800 => (seconds / 3_600, "hour"),
        seconds => (seconds / 86_400, "day"),
    };
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}
