//! The date of a source, which may be only a year or a month.

use std::fmt;

use serde::{Deserialize, Serialize};

use substrate::pattern;
use substrate::text::{MONTHS, month_number};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Date {
    pub year: u16,
    month: Option<u8>,
    day: Option<u8>,
}

impl Date {
    /// Reads as much of a date as is certain: of `01/02/2024`, only the year.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(found) =
            pattern!(r"^\W*([0-9]{4})[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?(?:$|[^0-9])")
                .captures(text)
        {
            let number = |group: usize| found.get(group)?.as_str().parse().ok();
            return Some(Self::new(found[1].parse().ok()?, number(2), number(3)));
        }
        let worded = pattern!(
            r"(?x)(?:(?:^|\s)(?<before>[0-9]{1,2})(?:st|nd|rd|th)?(?:\ of)?[\ -])?\b(?<month>\p{L}+)[.,]?[\ -]
            (?:(?<day>[0-9]{1,2})(?:st|nd|rd|th)?,?\ )?(?<year>[12][0-9]{3})\b"
        );
        let in_words = worded.captures(text).and_then(|found| {
            let day = found
                .name("day")
                .or(found.name("before"))
                .and_then(|day| day.as_str().parse().ok());
            Some(Self::new(found["year"].parse().ok()?, Some(month_number(&found["month"])?), day))
        });
        let early = || pattern!(r"\b[12][0-9]{3}\b").find(text)?.as_str().parse().ok();
        in_words.or_else(|| {
            substrate::text::Date::find(text)
                .map(|date| date.year)
                .or_else(early)
                .map(Self::of_year)
        })
    }

    pub fn of_year(year: u16) -> Self {
        Self::new(year, None, None)
    }

    fn new(year: u16, month: Option<u8>, day: Option<u8>) -> Self {
        let month = month.filter(|month| (1..=12).contains(month));
        Self { year, month, day: day.filter(|day| month.is_some() && (1..=31).contains(day)) }
    }

    pub fn in_words(self) -> String {
        match self.day {
            Some(day) => format!("{day} {}", self.month_in_words()),
            None => self.month_in_words(),
        }
    }

    pub fn month_in_words(self) -> String {
        match self.month.and_then(|month| MONTHS.get(usize::from(month) - 1)) {
            Some(month) => format!("{month} {}", self.year),
            None => self.year.to_string(),
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}", self.year)?;
        [self.month, self.day].into_iter().flatten().try_for_each(|part| write!(f, "-{part:02}"))
    }
}

impl From<Date> for String {
    fn from(date: Date) -> Self {
        date.to_string()
    }
}

impl TryFrom<String> for Date {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let year_only = || text.parse().ok().map(Self::of_year);
        Self::parse(&text).or_else(year_only).ok_or_else(|| format!("`{text}` is not a date"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_certain_is_read() {
        let cases = [
            ("2021-03-04T10:00", Some("2021-03-04")),
            ("2021/3", Some("2021-03")),
            ("4th March 2021", Some("2021-03-04")),
            ("Sept. 5, 1977", Some("1977-09-05")),
            ("20-Mar-2019", Some("2019-03-20")),
            ("01/02/2024", Some("2024")),
            ("2021-13-40", Some("2021")),
            ("Summary of 2020", Some("2020")),
            ("Decided 2020", Some("2020")),
            ("v2, March 2021", Some("2021-03")),
            ("10:30 on 4 March 2021", Some("2021-03-04")),
            ("Tue, 4 Mar 2021 10:00 GMT", Some("2021-03-04")),
            ("last week", None),
        ];
        for (text, expected) in cases {
            assert_eq!(
                Date::parse(text).map(|date| date.to_string()).as_deref(),
                expected,
                "{text}"
            );
        }
    }
}
