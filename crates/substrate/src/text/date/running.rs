//! Dates among other words: in running text and in names, read and written.

use super::{Date, mentions, month_number};
use crate::pattern;

/// In English.
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

impl Date {
    /// Every day that a text names. One without a year, such as `16 May`, is in `this_year`.
    pub fn all_in(text: &str, this_year: u16) -> Vec<Self> {
        let dates = mentions(text, this_year).into_iter().map(|mention| mention.date);
        dates.filter(|date| date.day.is_some()).collect()
    }

    /// The day or month in a file name or an address: `2026-05-06-tides.md`, `20260506_tides.md`,
    /// `/2026/05/tides`. A year alone may be the subject, and is not read.
    pub fn in_name(name: &str) -> Option<Self> {
        let dated = pattern!(
            r"(?x-u)(?:^|[/_\ -])((?:19|20)\d\d)
            (?:[-/_.](\d\d|[A-Za-z]{3})(?:[-/_.](\d\d))?|(\d\d)(\d\d))(?:$|[/_\ .-])"
        );
        dated.captures_iter(name).find_map(|found| {
            let (month, day) = (found.get(2).or(found.get(4))?, found.get(3).or(found.get(5)));
            // "2011-12" may be a season, and "2024-may" the start of a title.
            if day.is_none() && !found[0].contains(&format!("/{}/", month.as_str())) {
                return None;
            }
            let month = month.as_str().parse().ok().or_else(|| month_number(month.as_str()));
            let day = day.and_then(|day| day.as_str().parse().ok());
            let date = Self::checked(found[1].parse().ok()?, month, day);
            (date.month.is_some() && date.day == day).then_some(date)
        })
    }

    /// "6 May 2026".
    pub fn in_words(self) -> String {
        self.day.map(|day| format!("{day} ")).unwrap_or_default() + &self.month_in_words()
    }

    /// "May 2026".
    pub fn month_in_words(self) -> String {
        match self.month.and_then(|month| MONTHS.get(usize::from(month).checked_sub(1)?)) {
            Some(month) => format!("{month} {}", self.year),
            None => self.year.to_string(),
        }
    }
}
