//! Finding quantities in prose, and reading each as an exact value with a unit.

use std::ops::Range;

use super::Language;
use super::fold::{fold, is_raised};
use super::units::UNITS;
pub(super) use super::units::is_year;
use super::words::{is_in, words};
use crate::pattern;

/// A quantity, in digits or in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    /// Where it is, with its currency sign, scale and unit.
    pub range: Range<usize>,
    /// As written.
    pub text: String,
    /// An exact decimal with the scale applied: `1200000000` for `$1.2B`.
    pub value: String,
    /// One spelling for each unit: `$`, `€`, `%`, `pp`, `x`, `ms`, `day`, `GB` and so on.
    pub unit: Option<String>,
}

/// [`Language::numbers`] in English.
pub fn numbers(text: &str) -> Vec<Number> {
    Language::English.numbers(text)
}

/// A number before a range has lent it a scale or a unit.
struct Reading {
    range: Range<usize>,
    digits: String,
    zeros: usize,
    unit: Option<&'static str>,
}

impl Language {
    /// The quantities in the text. Digits inside a name (`x402`, `Q4`) are not one.
    pub fn numbers(self, text: &str) -> Vec<Number> {
        let mut found: Vec<Reading> = Vec::new();
        for (at, word) in words(text) {
            if found.last().is_some_and(|last| at < last.range.end) {
                continue;
            }
            if let Some(mut next) = self.read(text, at, word) {
                if let Some(last) = found.last_mut() {
                    next.range.start = next.range.start.max(last.range.end);
                    share_across_range(text, last, &mut next);
                }
                found.push(next);
            }
        }
        let finish = |reading: Reading| Number {
            text: text[reading.range.clone()].to_owned(),
            value: reading.value(),
            unit: reading.unit.map(str::to_owned),
            range: reading.range,
        };
        found.into_iter().map(finish).collect()
    }

    fn read(self, text: &str, at: usize, word: &str) -> Option<Reading> {
        let (mut digits, mut end) = match self.digits(&text[at..]) {
            Some((digits, length)) => (digits, at + length),
            None => spelled(text, at, word)?,
        };
        let (mut unit, start) = currency_before(&text[..at]);
        let mut zeros = 0;
        if let Some((exponent, length)) = power(&text[end..]) {
            end += length;
            match exponent.parse() {
                Ok(tens @ 0..=30) if digits == "10" => (digits, zeros) = ("1".to_owned(), tens),
                _ => digits = format!("{digits}^{exponent}"),
            }
        }
        while let Some((more, length)) = scale(&text[end..], unit.is_some(), zeros == 0) {
            (zeros, end) = (zeros + more, end + length);
        }
        if let Some((found, length)) = unit_after(&text[end..])
            && unit.is_none_or(|currency| currency == found)
        {
            (unit, end) = (Some(found), end + length);
        }
        let glued = text[end..].starts_with(|c: char| c.is_ascii_alphabetic());
        let bare = zeros == 0 && unit.is_none();
        if glued {
            let suffix = words(&text[end..]).next().map_or("", |(_, suffix)| suffix);
            if bare && !is_in("st nd rd th s", suffix) {
                return None;
            }
            end += suffix.len();
        }
        // "One" is more often a pronoun than a count, and "a" is a number only before a scale.
        let lower = word.to_ascii_lowercase();
        if (lower == "one" && bare) || (lower == "a" && zeros == 0) {
            return None;
        }
        Some(Reading { range: start..end, digits, zeros, unit })
    }

    /// The digits that open the text, with `.` as the only separator, and their length there.
    fn digits(self, text: &str) -> Option<(String, usize)> {
        if !text.starts_with(|c: char| c.is_ascii_digit() || c == 'v') {
            return None;
        }
        let continental =
            pattern!(r"^(?:[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]+)?|[0-9]+,[0-9]{1,2})");
        let plain =
            pattern!(r"^(?:[0-9]{1,3}(?:[,\u{202f}][0-9]{3})+(?:\.[0-9]+)?|v?[0-9]+(?:\.[0-9]+)*)");
        let is_digit = |c: char| c.is_ascii_digit();
        let whole = |found: &regex::Match<'_>| !text[found.end()..].starts_with(is_digit);
        if self == Self::Spanish
            && let Some(found) = continental.find(text).filter(whole)
        {
            return Some((found.as_str().replace('.', "").replace(',', "."), found.end()));
        }
        let run = text.len() - text.trim_start_matches(is_digit).len();
        let end = plain.find(text).filter(whole).map_or(run, |found| found.end());
        (end > 0).then(|| (text[..end].replace([',', 'v', '\u{202f}'], ""), end))
    }
}

impl Reading {
    fn value(&self) -> String {
        let (whole, fraction) = self.digits.split_once('.').unwrap_or((&self.digits, ""));
        if fraction.contains('.') || self.digits.contains('^') {
            return self.digits.clone();
        }
        let padded = format!("{fraction:0<width$}", width = self.zeros);
        let (moved, mut fraction) = padded.split_at(self.zeros);
        // Version 3.10 is not 3.1, but $3.10 is $3.1.
        if self.zeros > 0 || self.unit.is_some() || fraction == "0" {
            fraction = fraction.trim_end_matches('0');
        }
        let whole = format!("{whole}{moved}");
        let whole = Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty());
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{}{point}{fraction}", whole.unwrap_or("0"))
    }
}

/// In `$3–5M` and `5 to 10 percent`, both ends have the unit and the scale.
fn share_across_range(text: &str, low: &mut Reading, high: &mut Reading) {
    let between = text[low.range.end..high.range.start].trim();
    let opened = text[..low.range.start].trim_end();
    let joined = is_in("- – — to", between)
        || (between == "and" && (opened.ends_with("between") || opened.ends_with("Between")));
    if !joined || (low.unit.is_none() && is_year(&low.digits)) {
        return;
    }
    let size = |reading: &Reading| reading.digits.parse::<f64>().unwrap_or(f64::NAN);
    if low.zeros == 0 && size(low) < size(high) {
        low.zeros = high.zeros;
    }
    if high.unit.is_none() && low.unit.is_some_and(|unit| is_in(CURRENCIES, unit)) {
        high.unit = low.unit.filter(|_| !is_year(&high.digits));
    }
    low.unit = low.unit.or(high.unit);
}

/// The value of `seven` or `twenty-five`, and where it ends.
fn spelled(text: &str, at: usize, word: &str) -> Option<(String, usize)> {
    let value = |word: &str| match word.to_ascii_lowercase().as_str() {
        "a" => Some(1),
        lower => {
            let index = SPELLED.iter().position(|spelled| *spelled == lower)?;
            Some(if index <= 20 { index } else { (index - 18) * 10 })
        }
    };
    let (mut total, mut end) = (value(word)?, at + word.len());
    if total >= 20
        && let Some((gap @ 1..=2, next)) = words(&text[end..]).next()
        && matches!(&text[end..end + gap], "-" | " " | "\u{a0}")
        && let Some(ones @ 1..=9) = value(next).filter(|_| next.len() > 1)
    {
        (total, end) = (total + ones, end + gap + next.len());
    }
    Some((total.to_string(), end))
}

/// The currency that ends the text, and where it starts.
fn currency_before(text: &str) -> (Option<&'static str>, usize) {
    let trimmed = text.strip_suffix([' ', '\u{a0}']).unwrap_or(text);
    let signs = [("US$", "$"), ("USD", "$"), ("EUR", "€"), ("GBP", "£")].into_iter();
    let mut signs = signs.chain(CURRENCIES.split(' ').map(|sign| (sign, sign)));
    match signs.find(|(written, _)| trimmed.ends_with(written)) {
        Some((written, sign)) => (Some(sign), trimmed.len() - written.len()),
        None => (None, text.len()),
    }
}

/// The exponent that opens the text, as `⁻³` or `^-3`, and its length there.
fn power(text: &str) -> Option<(String, usize)> {
    let rest = match text.strip_prefix('^') {
        Some(rest) => rest.strip_prefix('-').unwrap_or(rest).trim_start_matches(char::is_numeric),
        None => text.trim_start_matches(is_raised),
    };
    let written = &text[..text.len() - rest.len()];
    written.ends_with(char::is_numeric).then(|| (fold(written).replace('^', ""), written.len()))
}

/// The power of ten that opens the text, and its length there.
fn scale(text: &str, money: bool, first: bool) -> Option<(usize, usize)> {
    let (gap, word) = words(text).next()?;
    if !matches!(&text[..gap], "" | " " | "\u{a0}" | "\n" | "-") {
        return None;
    }
    let short = first && (gap == 0 || (money && !text.starts_with('-')));
    let zeros = match word.to_ascii_lowercase().as_str() {
        "hundred" if first => 2,
        "thousand" | "mil" => 3,
        "million" | "millones" | "millón" | "mn" => 6,
        "billion" | "bn" => 9,
        "trillion" | "tn" => 12,
        "k" if short => 3,
        "m" | "mm" if short && (money || word == "M") => 6,
        "b" if short && (money || word == "B") => 9,
        "t" if short && (money || word == "T") => 12,
        _ => return None,
    };
    Some((zeros, gap + word.len()))
}

/// The unit that opens the text, and its length there.
fn unit_after(text: &str) -> Option<(&'static str, usize)> {
    let found = pattern!(
        r"(?xi)^\+?[\s-]?(?:(?:working|business|calendar|consecutive|more|US|de)\ )?
        (per\ cent|por\ ciento|percentage[\ -]points?|basis\ points?|[%×€]|°[CF]|\p{L}+)"
    )
    .captures(text)?;
    let written = found[1].to_lowercase().replace([' ', '-'], "_");
    let glued = found.get(1)?.start() == 0;
    let unit = match written.as_str() {
        // In "the 1990s" and "a 3 x 4 grid" these are not units.
        "x" | "h" if !glued => return None,
        "seconds" | "second" if text.starts_with(" second ") => return None,
        _ => UNITS.iter().find(|(_, names)| is_in(names, &written))?.0,
    };
    Some((unit, found[0].len()))
}

pub(super) const CURRENCIES: &str = "$ € £ ¥ ₹";

const SPELLED: [&str; 28] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
    "thirty",
    "forty",
    "fifty",
    "sixty",
    "seventy",
    "eighty",
    "ninety",
];

#[cfg(test)]
mod tests {
    use super::*;

    fn read(language: Language, text: &str) -> String {
        let show = |n: Number| format!("{}{}", n.value, n.unit.unwrap_or_default());
        language.numbers(text).into_iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn reads_values_and_units() {
        for (text, expected) in [
            (
                "$1.2B, 1.2 billion dollars, USD 1,200 million",
                "1200000000$ 1200000000$ 1200000000$",
            ),
            ("1,000 or 1000 or 1k or a thousand", "1000 1000 1000 1000"),
            ("40%, 40 per cent, 40.0 percent, 40 percentage points", "40% 40% 40% 40pp"),
            ("60–70% of $3-5M; between 2 and 4 days", "60% 70% 3000000$ 5000000$ 2day 4day"),
            ("from 3% in 2025 to 4%", "3% 2025 4%"),
            ("3.10, v1.2.3, $3.10, 2026-05-06", "3.10 1.2.3 3.1$ 2026 5 6"),
            ("19×, 19x, a 19-fold rise, 506ms, a 90-day plan", "19x 19x 19x 506ms 90day"),
            ("twenty-five ships, the 3rd in the 1990s, one of them, a day", "25 3 1990"),
            ("10⁷ or 10^7 or 10 million, not 107", "10000000 10000000 10000000 107"),
            ("2³² keys, 1.05¹⁰, 10⁻³ m", "2^32 1.05^10 10^-3metre"),
            ("x402, Q4, 7AI, 3D", ""),
            ("5 m deep, 5m deep, $5m, 5M", "5metre 5metre 5000000$ 5000000"),
        ] {
            assert_eq!(read(Language::English, text), expected, "{text}");
        }
        assert_eq!(read(Language::Spanish, "1.000 y 2,5 millones de euros"), "1000 2500000€");
    }

    #[test]
    fn a_number_spans_its_sign_and_scale() {
        assert_eq!(numbers("It cost €1.2 billion.")[0].text, "€1.2 billion");
    }
}
