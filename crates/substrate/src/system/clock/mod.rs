//! UTC instants.

#[cfg(feature = "engine")]
mod spans;

use std::{fmt, str::FromStr};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
#[cfg(feature = "engine")]
pub use spans::spoken;

/// An instant to the second, written as RFC 3339 in UTC.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp(i64);

/// The years 0000 to 9999, which are all that RFC 3339 can write.
const RANGE: (i64, i64) = (-62_167_219_200, 253_402_300_799);

impl Stamp {
    /// The system's clock. Engines use `View::now`, which obeys `--now`.
    pub(crate) fn system() -> Self {
        Self::from_unix(Utc::now().timestamp())
    }

    /// From seconds since 1970.
    pub fn from_unix(seconds: i64) -> Self {
        Self(seconds.clamp(RANGE.0, RANGE.1))
    }

    /// Seconds since 1970.
    pub fn unix(self) -> i64 {
        self.0
    }

    fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp(self.0, 0).unwrap_or_default()
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.utc().to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

impl fmt::Debug for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is not an RFC 3339 time.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a time such as 2026-05-16T14:00:00Z")]
pub struct NotATime(String);

impl FromStr for Stamp {
    type Err = NotATime;

    fn from_str(text: &str) -> Result<Self, NotATime> {
        DateTime::parse_from_rfc3339(text.trim())
            .map(|time| Self::from_unix(time.timestamp()))
            .map_err(|_| NotATime(text.to_owned()))
    }
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Stamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn offsets_become_utc_and_arithmetic_stays_writable() {
        let stamp: Stamp = "2026-05-17T01:00:02.9+02:00".parse().unwrap();
        assert_eq!(stamp.to_string(), "2026-05-16T23:00:02Z");
        assert_eq!(stamp.day(), "2026-05-16");
        assert_eq!(stamp.plus(Duration::MAX).to_string(), "9999-12-31T23:59:59Z");
        assert_eq!(stamp.since(stamp.plus(Duration::from_secs(5))), Duration::ZERO);
        assert!("2026-05-16".parse::<Stamp>().is_err());
    }
}
