//! The times of day at which reels go out.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use substrate::{Error, Result, Stamp};

/// A slot that was missed by this much is still used, unless the next is less than `GAP` away.
const LATE: Duration = Duration::from_secs(3600);
const GAP: Duration = Duration::from_secs(3 * 3600);

#[derive(Debug)]
pub struct Slots {
    times: Vec<Time>,
    zone: TimeZone,
}

impl Slots {
    pub fn new(times: Option<&[String]>, zone: Option<&str>) -> Result<Self> {
        let wrong = |key: &str, message: String, hint: &str| {
            Error::attention(message).hint(hint).in_setting(key)
        };
        let read = |text: &String| {
            Time::strptime("%H:%M", text.trim()).map_err(|_| {
                wrong(
                    "slots",
                    format!("`{text}` in `slots` is not a time of day"),
                    "use the 24-hour clock, as in \"17:30\"",
                )
            })
        };
        let times: Vec<Time> =
            times.unwrap_or(&["17:00".to_owned()]).iter().map(read).collect::<Result<_>>()?;
        if times.is_empty() {
            return Err(wrong(
                "slots",
                "`slots` is empty".into(),
                "list a time, or set `publisher = \"none\"`",
            ));
        }
        // An idle tick can do without the zone database.
        let zone = zone.filter(|name| !name.eq_ignore_ascii_case("UTC")).map(|name| {
            TimeZone::get(name).map_err(|_| {
                wrong(
                    "timezone",
                    format!("this machine knows no time zone `{name}`"),
                    "use a name such as \"Europe/Lisbon\", and install tzdata",
                )
            })
        });
        Ok(Self { times, zone: zone.transpose()?.unwrap_or(TimeZone::UTC) })
    }

    /// The latest slot that has come, unless it is too late to use it. So downtime is never made up in a burst.
    pub fn current(&self, now: Stamp) -> Option<Stamp> {
        let latest = self.around(now).filter(|slot| *slot <= now).max()?;
        (now.since(latest) < LATE || self.next(now)?.since(now) >= GAP).then_some(latest)
    }

    pub fn next(&self, now: Stamp) -> Option<Stamp> {
        self.around(now).filter(|slot| *slot > now).min()
    }

    /// As the owner's wall clock shows it.
    pub fn show(&self, at: Stamp) -> String {
        let local =
            Timestamp::from_second(at.unix()).map(|at| at.to_zoned_datetime(self.zone.clone()));
        local.map_or_else(
            |_| at.to_string(),
            |local| local.strftime("%a %Y-%m-%d %H:%M %Z").to_string(),
        )
    }

    /// The slots of yesterday, today and tomorrow.
    fn around(&self, now: Stamp) -> impl Iterator<Item = Stamp> {
        let today =
            Timestamp::from_second(now.unix()).map(|now| self.zone.to_datetime(now).date()).ok();
        let days = today
            .into_iter()
            .flat_map(|day| [day.yesterday().ok(), Some(day), day.tomorrow().ok()])
            .flatten();
        let local = days.flat_map(|day| self.times.iter().map(move |time| day.to_datetime(*time)));
        local
            .filter_map(|at| self.zone.to_timestamp(at).ok())
            .map(|at| Stamp::from_unix(at.as_second()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missed_slot_is_used_late_unless_the_next_is_near() {
        let slots =
            Slots::new(Some(&["18:00".into(), "08:00".into()]), Some("Europe/Lisbon")).unwrap();
        for (now, current) in [
            ("2026-07-01T07:00:00Z", Some("2026-07-01T07:00:00Z")),
            ("2026-07-01T13:00:00Z", Some("2026-07-01T07:00:00Z")),
            ("2026-07-01T15:00:00Z", None),
            ("2026-12-02T01:00:00Z", Some("2026-12-01T18:00:00Z")),
        ] {
            assert_eq!(
                slots.current(now.parse().unwrap()),
                current.map(|slot| slot.parse().unwrap()),
                "{now}"
            );
        }
    }
}
