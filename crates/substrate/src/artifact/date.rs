//! A paper's date, as precise as its author gave it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{pattern, text::month_number};

/// `2026`, `2026-05`, `2026-05-06` or `2026-05-06T22:34`. A vaguer date sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PaperDate(String);

impl PaperDate {
    /// Reads a date that starts with its year or names its month. `01/02/2026` is ambiguous.
    pub fn parse(text: &str) -> Option<Self> {
        let numeric = pattern!(
            r"(?x)^(?<year>[0-9]{4})(?:[-/.](?<month>[0-9]{1,2})(?:[-/.](?<day>[0-9]{1,2})
            (?:[Tt\ ](?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})[-+0-9:.\ ZzUTC]*)?)?)?$"
        );
        let worded = pattern!(
            r"(?x)^(?:(?<before>[0-9]{1,2})[a-z]{0,2}[\ -])?(?<name>[A-Za-z]{3})[A-Za-z]*[.,]?[\ -]
            (?:(?<day>[0-9]{1,2})[a-z]{0,2},?\ )?(?<year>[0-9]{4})$"
        );
        let text = text.trim();
        let found = numeric.captures(text).or_else(|| worded.captures(text))?;
        let part = |name| found.name(name).and_then(|part| part.as_str().parse::<usize>().ok());
        let month = match found.name("name") {
            Some(name) => Some(usize::from(month_number(name.as_str())?)),
            None => part("month"),
        };
        let mut date = found["year"].to_owned();
        for (separator, value, valid) in [
            ('-', month, 1..=12),
            ('-', part("day").or(part("before")), 1..=31),
            ('T', part("hour"), 0..=23),
            (':', part("minute"), 0..=59),
        ] {
            match value {
                Some(value) if valid.contains(&value) => date += &format!("{separator}{value:02}"),
                Some(_) => return None,
                None => break,
            }
        }
        Some(Self(date))
    }
}

impl fmt::Display for PaperDate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_unambiguous_dates() {
        for (text, date) in [
            ("2026-05", Some("2026-05")),
            ("2026/5/6", Some("2026-05-06")),
            ("2026-05-06 22:34:10Z", Some("2026-05-06T22:34")),
            ("May 6th, 2026", Some("2026-05-06")),
            ("6 September 2026", Some("2026-09-06")),
            ("01/02/2026", None),
            ("2026-13", None),
            ("Spring 2026", None),
        ] {
            assert_eq!(PaperDate::parse(text).map(|date| date.0).as_deref(), date, "{text}");
        }
        assert!(PaperDate::parse("2026-05") < PaperDate::parse("2026-05-01"));
    }
}
