//! The posting times: local wall-clock slots turned into instants, and back into words.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use substrate::{Error, Result, Stamp};

/// The least time between a post that missed its slot and any other.
pub const CATCH_UP_GAP: Duration = Duration::from_secs(3 * 3600);

/// The daily slots in their time zone.
#[derive(Debug)]
pub struct Slots {
    times: Vec<Time>,
    zone: TimeZone,
    horizon: Duration,
}

impl Slots {
    /// Checks the `slots`, `timezone` and `horizon_days` settings.
    pub fn new(times: &[String], zone: &str, horizon_days: u16) -> Result<Self> {
        let mut times = times.iter().map(|text| time_of_day(text)).collect::<Result<Vec<_>>>()?;
        times.sort();
        times.dedup();
        if times.is_empty() {
            return Err(Error::attention("`slots` is empty, so there is no time to post at")
                .hint("list at least one time, such as slots = [\"14:00\"]")
                .in_setting("slots"));
        }
        if !(1..=366).contains(&horizon_days) {
            return Err(Error::attention(format!("`horizon_days` is {horizon_days}"))
                .hint("use a number of days from 1 to 366")
                .in_setting("horizon_days"));
        }
        let horizon = Duration::from_secs(u64::from(horizon_days) * 86_400);
        Ok(Self { times, zone: time_zone(zone)?, horizon })
    }

    /// How far ahead the calendar is filled.
    pub fn horizon(&self) -> Duration {
        self.horizon
    }

    /// How many posts a day has room for.
    pub fn per_day(&self) -> usize {
        self.times.len()
    }

    /// The calendar's day at an instant.
    pub fn day(&self, at: Stamp) -> Date {
        self.local(at).date()
    }

    /// Every slot later than `after`, in order.
    ///
    /// A time that a clock change skips moves forward by the gap; one that it repeats counts once.
    pub fn after(&self, after: Stamp) -> impl Iterator<Item = Stamp> {
        let mut latest = after;
        std::iter::successors(Some(self.local(after).date()), |day| day.tomorrow().ok())
            .flat_map(|day| {
                let instants = self.times.iter().map(|time| day.to_datetime(*time));
                let mut slots: Vec<Stamp> = instants.filter_map(|at| self.instant(at)).collect();
                slots.sort();
                slots
            })
            .filter(move |slot| {
                let later = *slot > latest;
                latest = latest.max(*slot);
                later
            })
    }

    /// Whether an instant is one of the slots.
    pub fn contains(&self, at: Stamp) -> bool {
        self.after(at.minus(Duration::from_secs(1))).next() == Some(at)
    }

    /// Reads a time that a person typed: RFC 3339, or a date and time in the calendar's zone.
    pub fn parse(&self, text: &str) -> Result<Stamp> {
        let text = text.trim();
        let absolute = text.parse::<Timestamp>().ok().map(|at| Stamp::from_unix(at.as_second()));
        let local =
            || text.parse().ok().filter(|_| text.contains(':')).and_then(|at| self.instant(at));
        absolute.or_else(local).ok_or_else(|| {
            Error::usage(format!("`{text}` is not a date and time"))
                .hint("write it as \"2026-05-16 14:00\" (in `timezone`) or 2026-05-16T14:00:00Z")
        })
    }

    /// An instant as the operator's wall clock shows it: `Sat 2026-05-16 14:00 UTC`.
    pub fn show(&self, at: Stamp) -> String {
        self.format(at, "%a %Y-%m-%d %H:%M %Z")
    }

    /// An instant in the calendar's zone, laid out by a `strftime` pattern.
    pub fn format(&self, at: Stamp, pattern: &str) -> String {
        timestamp(at).to_zoned_datetime(self.zone.clone()).strftime(pattern).to_string()
    }

    fn local(&self, at: Stamp) -> DateTime {
        self.zone.to_datetime(timestamp(at))
    }

    fn instant(&self, local: DateTime) -> Option<Stamp> {
        self.zone.to_timestamp(local).ok().map(|at| Stamp::from_unix(at.as_second()))
    }
}

/// The first instant from `earliest` on that keeps [`CATCH_UP_GAP`] from all the `others`.
pub fn catch_up_time(earliest: Stamp, others: impl IntoIterator<Item = Stamp>) -> Stamp {
    let mut others: Vec<Stamp> = others.into_iter().collect();
    others.sort();
    others.into_iter().fold(earliest, |at, other| {
        if apart(at, other) < CATCH_UP_GAP { other.plus(CATCH_UP_GAP) } else { at }
    })
}

/// The time between two instants, whichever comes first.
pub fn apart(a: Stamp, b: Stamp) -> Duration {
    Duration::from_secs(a.unix().abs_diff(b.unix()))
}

fn timestamp(at: Stamp) -> Timestamp {
    Timestamp::from_second(at.unix()).unwrap_or(Timestamp::MAX)
}

fn time_of_day(text: &str) -> Result<Time> {
    Time::strptime("%H:%M", text.trim()).map_err(|_| {
        Error::attention(format!("`{text}` in `slots` is not a time of day"))
            .hint("write it on the 24-hour clock, such as \"09:30\" or \"22:00\"")
            .in_setting("slots")
    })
}

fn time_zone(name: &str) -> Result<TimeZone> {
    // Opening the zone database costs an idle tick more than all its other work.
    if name.eq_ignore_ascii_case("UTC") {
        return Ok(TimeZone::UTC);
    }
    TimeZone::get(name).map_err(|_| {
        Error::attention(format!(
            "`timezone` is `{name}`, which is not in this machine's zone database"
        ))
        .hint("use a name such as \"Europe/Madrid\", and install tzdata if it is missing")
        .in_setting("timezone")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slots(times: &[&str], zone: &str) -> Result<Slots> {
        Slots::new(&times.iter().map(ToString::to_string).collect::<Vec<_>>(), zone, 14)
    }

    fn at(text: &str) -> Stamp {
        text.parse().unwrap()
    }

    #[test]
    fn local_times_hold_across_clock_changes() {
        let york = "America/New_York";
        let cases: [(&[&str], &str, &str, [&str; 3]); 5] = [
            (
                &["22:00", "14:00"],
                "UTC",
                "05-16T14:00",
                ["05-16T22:00", "05-17T14:00", "05-17T22:00"],
            ),
            (&["9:00"], york, "03-07T00:00", ["03-07T14:00", "03-08T13:00", "03-09T13:00"]),
            (
                &["02:30", "03:30"],
                york,
                "03-08T00:00",
                ["03-08T07:30", "03-09T06:30", "03-09T07:30"],
            ),
            (&["01:30"], york, "10-31T00:00", ["10-31T05:30", "11-01T05:30", "11-02T06:30"]),
            (
                &["00:15"],
                "Asia/Kolkata",
                "05-16T18:00",
                ["05-16T18:45", "05-17T18:45", "05-18T18:45"],
            ),
        ];
        let in_2026 = |text: &str| at(&format!("2026-{text}:00Z"));
        for (times, zone, after, expected) in cases {
            let found: Vec<_> = slots(times, zone).unwrap().after(in_2026(after)).take(3).collect();
            assert_eq!(found, expected.map(in_2026), "{times:?} in {zone}");
        }
    }

    #[test]
    fn bad_settings_are_named() {
        for (times, zone, named) in [
            (&["25:00"][..], "UTC", "25:00"),
            (&["2pm"], "UTC", "2pm"),
            (&[], "UTC", "empty"),
            (&["14:00"], "Mars/Olympus", "Mars/Olympus"),
        ] {
            assert!(slots(times, zone).unwrap_err().to_string().contains(named), "{named}");
        }
    }

    #[test]
    fn typed_times_are_local_unless_they_carry_an_offset() {
        let madrid = slots(&["14:00"], "Europe/Madrid").unwrap();
        assert_eq!(madrid.parse("2026-05-16 14:00").unwrap(), at("2026-05-16T12:00:00Z"));
        assert_eq!(madrid.parse("2026-05-16T14:00:00Z").unwrap(), at("2026-05-16T14:00:00Z"));
        assert!(madrid.parse("2026-05-16").is_err());
        assert_eq!(madrid.show(at("2026-05-16T12:00:00Z")), "Sat 2026-05-16 14:00 CEST");
    }

    #[test]
    fn a_missed_post_keeps_three_hours_from_every_other() {
        let hour = |hour: u32| at(&format!("2026-05-16T{hour:02}:00:00Z"));
        for (earliest, others, expected) in
            [(9, vec![14], 9), (12, vec![22, 14], 17), (12, vec![14, 18], 21), (9, vec![7], 10)]
        {
            assert_eq!(catch_up_time(hour(earliest), others.into_iter().map(hour)), hour(expected));
        }
    }
}
