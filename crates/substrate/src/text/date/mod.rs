//! Dates as people, pages and feeds write them, kept as precise as they were given.

#[cfg(feature = "engine")]
mod running;

use std::fmt;

use chrono::{Month, NaiveDate, NaiveTime};
#[cfg(feature = "engine")]
pub use running::MONTHS;
use serde::{Deserialize, Serialize};

use super::plain::one_line;
use crate::pattern;

/// `2026`, `2026-05`, `2026-05-06` or `2026-05-06T22:34`, as written and so without a zone.
/// A vaguer date sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Date {
    /// In full.
    pub year: u16,
    /// From 1.
    pub month: Option<u8>,
    /// From 1.
    pub day: Option<u8>,
    /// The hour and the minute.
    time: Option<(u8, u8)>,
}

/// Something in a text that is written like a date.
struct Mention {
    /// The parts that are in the calendar.
    date: Date,
    /// No part had to be left out.
    is_sound: bool,
    has_year: bool,
    /// Nothing else is in the text.
    is_all: bool,
    /// What to add to [`Date::unix`] for the seconds and the zone.
    shift: i64,
}

impl Date {
    /// Reads a text that is one date, which starts with its year or names its month.
    /// `01/02/2026` is ambiguous.
    pub fn parse(text: &str) -> Option<Self> {
        let only = mentions(text, 0).into_iter().next()?;
        (only.is_all && only.is_sound && only.has_year).then_some(only.date)
    }

    /// As much of a day as is certain in any text: of `01/02/2024`, only the year.
    pub fn find(text: &str) -> Option<Self> {
        let dates = mentions(text, 0).into_iter().filter(|mention| mention.has_year);
        let plausible = dates.map(|it| it.date).filter(|date| (1000..3000).contains(&date.year));
        let date = plausible.min_by_key(|date| date.month.is_none())?;
        Some(Self { time: None, ..date })
    }

    /// The Unix time of a feed's or a page's date. It is in UTC unless it has a known zone.
    pub fn instant(text: &str) -> Option<i64> {
        let is_day = |it: &Mention| it.has_year && it.date.day.is_some();
        mentions(text, 0).into_iter().find(is_day).map(|it| it.date.unix() + it.shift)
    }

    /// A year, and no more.
    pub fn of_year(year: u16) -> Self {
        Self::checked(year, None, None)
    }

    /// The Unix time at which it starts, in UTC.
    pub fn unix(self) -> i64 {
        let (hour, minute) = self.time.unwrap_or_default();
        let time = NaiveTime::from_hms_opt(hour.into(), minute.into(), 0).unwrap_or_default();
        self.first_day().unwrap_or_default().and_time(time).and_utc().timestamp()
    }

    /// Without the parts that the calendar lacks.
    fn checked(year: u16, month: Option<u8>, day: Option<u8>) -> Self {
        let month = month.filter(|month| (1..=12).contains(month));
        let date = Self { year, month, day, time: None };
        Self { day: day.filter(|_| month.is_some() && date.first_day().is_some()), ..date }
    }

    fn first_day(self) -> Option<NaiveDate> {
        let [month, day] = [self.month, self.day].map(|part| part.unwrap_or(1).into());
        NaiveDate::from_ymd_opt(self.year.into(), month, day)
    }
}

fn mentions(text: &str, this_year: u16) -> Vec<Mention> {
    let dates = pattern!(
        r"(?xi-u)\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\ )?
        (?: (?:(?<before>\d\d?)(?:st|nd|rd|th|\.)?(?:\ of)?[\ -])?
            (?<name>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\b\.?
            (?:\ (?<after>\d\d?)(?:st|nd|rd|th)?\b)? (?:,?[\ -](?<in>\d{4})\b)?
          | (?<year>\d{4}) (?:(?:[-/.]|(?u:\ ?年\ ?))(?<month>\d\d?)
            (?:(?:[-/.]|(?u:\ ?月\ ?))(?<day>\d\d?))?(?u:[月日])?)? )
        (?:(?:t|,?\ (?:at\ |-\ )?)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)?
           (?:\ ?(?<half>[ap])\.?m\b\.?)? (?:\ ?(?<zone>(?-i:[A-Z]{1,5}|z))\b)?
           (?:\ ?(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?(?:\ (?-i:[A-Z]{3,4})\b)?)? )?"
    );
    let text = one_line(text);
    let read = |found: regex::Captures<'_>| {
        let written = |name: &str| found.name(name).map(|part| part.as_str());
        let part = |name: &str| written(name)?.parse::<u8>().ok();
        let whole = found.get(0)?;
        if text[whole.end()..].starts_with(|c: char| c.is_ascii_digit()) {
            // "2019-2020" starts in its first year, and "20190" is no date.
            let date = Date::of_year(written("month").and(written("year"))?.parse().ok()?);
            return Some(Mention {
                date,
                is_sound: false,
                has_year: true,
                is_all: false,
                shift: 0,
            });
        }
        // RFC 822 has two digits for the year: "4 Jan 27".
        let short = part("before").and(part("hour")).and(part("after")).map(u16::from);
        let short = short.map(|year| if year < 70 { 2000 + year } else { 1900 + year });
        let year = written("year").or(written("in")).and_then(|year| year.parse().ok()).or(short);
        let month = written("name").map_or(part("month"), month_number);
        let day = part("day").or(part("before")).or(part("after"));
        let mut date = Date::checked(year.unwrap_or(this_year), month, day);
        let hour = part("hour").map(|hour| match written("half") {
            Some("p" | "P") => hour % 12 + 12,
            Some(_) => hour % 12,
            None => hour,
        });
        let time = hour.zip(part("minute"));
        date.time = time.filter(|time| date.day.is_some() && time.0 < 24 && time.1 < 60);
        let [second, hours, minutes] =
            ["second", "hours", "minutes"].map(|name| i64::from(part(name).unwrap_or(0)));
        let east = match written("sign") {
            Some("-") => -(hours * 60 + minutes),
            Some(_) => hours * 60 + minutes,
            None => written("zone").map_or(0, minutes_east),
        };
        Some(Mention {
            date,
            is_sound: (date.month, date.day, date.time) == (month, day, time)
                && (month.is_some() || written("name").is_none()),
            has_year: year.is_some(),
            is_all: whole.len() == text.len(),
            shift: second - east * 60,
        })
    };
    dates.captures_iter(&text).filter_map(read).collect()
}

/// A name that several zones share stands for the one of RFC 822, else the most populous.
fn minutes_east(zone: &str) -> i64 {
    const ZONES: &str = "HST-600 AKST-540 AKDT-480 PST-480 PDT-420 MST-420 MDT-360 CST-360 CDT-300
        EST-300 EDT-240 AST-240 ADT-180 BRT-180 ART-180 BST+60 WEST+60 CET+60 MEZ+60 WAT+60
        CEST+120 MESZ+120 EET+120 SAST+120 CAT+120 EEST+180 MSK+180 EAT+180 PKT+300 IST+330
        ICT+420 WIB+420 HKT+480 SGT+480 PHT+480 AWST+480 JST+540 KST+540 ACST+570 AEST+600
        ACDT+630 AEDT+660 NZST+720 NZDT+780";
    ZONES.split_whitespace().find_map(|entry| entry.strip_prefix(zone)?.parse().ok()).unwrap_or(0)
}

/// The number of a month, from its name or the first three or more letters of it, in any case.
pub fn month_number(name: &str) -> Option<u8> {
    let is_it = |month: &str| {
        name.len() >= 3
            && month.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
    };
    (1..=12).find(|&number| Month::try_from(number).is_ok_and(|month| is_it(month.name())))
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [self.month, self.day].into_iter().flatten();
        let parts: String = parts.map(|part| format!("-{part:02}")).collect();
        let time = self.time.map(|(hour, minute)| format!("T{hour:02}:{minute:02}"));
        f.pad(&format!("{:04}{parts}{}", self.year, time.unwrap_or_default()))
    }
}

impl From<Date> for String {
    fn from(date: Date) -> Self {
        date.to_string()
    }
}

impl TryFrom<String> for Date {
    type Error = &'static str;

    /// Stored dates may have a day that their month lacks, which is then left out.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        // An index holds thousands, so the stored form is read without the pattern.
        let mut parts = text.split(['-', 'T', ':']);
        let year = parts.next().and_then(|year| year.parse().ok()).ok_or("not a date")?;
        let [month, day, hour, minute] = [(); 4].map(|()| parts.next()?.parse().ok());
        let date = Self::checked(year, month, day);
        Ok(Self { time: date.day.and(hour.zip(minute)), ..date })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(read: fn(&str) -> Option<Date>, cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            let date = read(text);
            assert_eq!(date.map(String::from).unwrap_or_default(), *expected, "{text}");
            assert_eq!(Date::try_from(expected.to_string()).ok(), date);
        }
    }

    #[test]
    fn a_whole_text_is_one_clear_date_or_none() {
        let cases = [
            ("2026-05", "2026-05"),
            ("2026/5/6", "2026-05-06"),
            ("2026-05-06 22:34:10Z", "2026-05-06T22:34"),
            ("2026-05-06T22:34:10.5+02:00", "2026-05-06T22:34"),
            ("2026-05-06 22:34 +0000 UTC", "2026-05-06T22:34"),
            ("May\u{a0}6th, 2026 at 1:05 pm", "2026-05-06T13:05"),
            ("Sunday, 6 September 2026", "2026-09-06"),
            ("2026年5月6日", "2026-05-06"),
            ("01/02/2026", ""),
            ("2026-13", ""),
            ("2026-02-30", ""),
            ("Spring 2026", ""),
            ("Marching 2026", ""),
        ];
        check(Date::parse, &cases);
        assert!(Date::parse("2026-05") < Date::parse("2026-05-01"));
    }

    #[test]
    fn only_what_is_certain_is_found() {
        let cases = [
            ("2021-03-04T10:00", "2021-03-04"),
            ("4th of March 2021", "2021-03-04"),
            ("Sept. 5, 1977", "1977-09-05"),
            ("20-Mar-2019", "2019-03-20"),
            ("01/02/2024", "2024"),
            ("2021-13-40", "2021"),
            ("2019-2020", "2019"),
            ("Decided 2020", "2020"),
            ("v2, 1999 edition, March 2021", "2021-03"),
            ("10:30 on 4 March 2021", "2021-03-04"),
            ("order 20210, last week", ""),
        ];
        check(Date::find, &cases);
        let days = Date::all_in("on 16 may, may 2020, 2025-01-02 and june 3, 2024", 2026);
        let days: Vec<_> = days.into_iter().map(Date::in_words).collect();
        assert_eq!(days, ["16 May 2026", "2 January 2025", "3 June 2024"]);
    }

    #[test]
    fn a_name_gives_its_day_or_month() {
        let cases = [
            ("notes/2021-03-04-tides.md", "2021-03-04"),
            ("tides_20210304.md", "2021-03-04"),
            ("https://a.test/2021/03/tides/", "2021-03"),
            ("https://a.test/sea/2021/mar/04/tides", "2021-03-04"),
            ("budget-2011-12.md", ""),
            ("https://arxiv.org/abs/2012.03041", ""),
            ("https://a.test/item/20219999", ""),
        ];
        check(Date::in_name, &cases);
    }

    #[test]
    fn an_instant_obeys_its_zone() {
        for text in [
            "Mon, 04 Jan 2027 07:00:09 GMT",
            "Tue, 4 Jan 2027 08:00:09 CET",
            "04 Jan 2027 12:30:09 IST",
            "4 Jan 27 07:00:09 GMT",
            "January 3, 2027 11:00:09 PM PST",
            "2027-01-04 07:00:09",
            "2027-01-04T02:00:09-05:00",
            "Mon, 04 Jan 2027 15:00:09 GMT+8",
            "Mon, 04 Jan 2027 07:00:09 XYZT",
        ] {
            assert_eq!(Date::instant(text), Some(1_799_046_009), "{text}");
        }
        assert_eq!(Date::instant("January 2027"), None);
    }
}
