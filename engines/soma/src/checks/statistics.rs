//! Finding the statistics in a piece of copy that its sources do not have.
//!
//! Social copy is full of numbers that claim nothing ("3 things", "2/5", "[0:15]"), so this is
//! narrower than the check for cited prose.

use std::collections::{BTreeMap, BTreeSet};

use substrate::{
    pattern,
    text::{Number, fold, numbers},
};

use crate::text::without_urls;

/// A whole number up to this, with no unit, counts the points of a post.
const SMALL: u32 = 10;

/// How far from a bare number, in bytes, a source may give its unit.
const NEAR: usize = 60;

/// The quantities that the sources state.
pub struct Figures {
    /// For each value, the units that it comes with and where in `lower`.
    uses: BTreeMap<String, Vec<(Option<String>, usize)>>,
    ratios: BTreeSet<(String, String)>,
    lower: String,
}

impl Figures {
    pub fn new(sources: &str, today: &str) -> Self {
        let text = prepared(&format!("{} ; {today}", without_urls(sources)));
        let (found, lower) = (numbers(&text), text.to_ascii_lowercase());
        let ratios = found.windows(2).filter(|pair| is_ratio(&text, &pair[0], &pair[1], true));
        let ratios = ratios.map(|pair| (pair[0].value.clone(), pair[1].value.clone())).collect();
        let stated =
            found.into_iter().map(|number| (number.value, number.unit, number.range.start));
        // "FY2025" gives its digits, and "twice a week" may be retold as "on two days".
        let implied = pattern!(r"[a-z][0-9]+| twice | couple of ").find_iter(&lower).map(|word| {
            let value = if word.as_str().starts_with(' ') { "2" } else { &word.as_str()[1..] };
            (value.to_owned(), None, word.start())
        });
        let mut uses: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (value, unit, at) in stated.chain(implied) {
            uses.entry(value).or_default().push((unit, at));
        }
        Self { uses, ratios, lower }
    }

    /// The statistics of `copy` that no source has, as the copy writes them.
    pub fn missing_from_sources(&self, copy: &str) -> Vec<String> {
        let scaffolding = pattern!(
            r"(?xm)^[^A-Za-z0-9\n]*(?:[0-9]{1,2}(?:[.)]\ |/[0-9]{0,2}(?:[^0-9]|$))|(?i-u:slide|tweet|scene)\ [0-9]+)
            |[(\[](?:[0-9]{1,2}/[0-9]{1,2}|[0-9]+\ ?(?:[-–]\ ?[0-9]+\ ?)?(?:s|secs?|seconds))[)\]]
            |(?-u:\b)(?:[0-9]{1,2}[-–][0-9]{1,2}s|[0-9]{1,2}:[0-9]{2}|24/7)(?-u:\b)|[\#@][A-Za-z][A-Za-z0-9_]*"
        );
        let text = prepared(&scaffolding.replace_all(&without_urls(copy), " ; "));
        let found = numbers(&text);
        let mut missing: Vec<String> = Vec::new();
        for pair in found.windows(2).filter(|pair| is_ratio(&text, &pair[0], &pair[1], false)) {
            if !self.ratios.contains(&(pair[0].value.clone(), pair[1].value.clone())) {
                missing.push(text[pair[0].range.start..pair[1].range.end].to_owned());
            }
        }
        let unsourced =
            found.into_iter().filter(|number| is_statistic(number) && !self.has(number));
        for figure in unsourced.map(|number| number.text).chain(self.missing_words(&text)) {
            if !missing.contains(&figure) {
                missing.push(figure);
            }
        }
        missing
    }

    fn has(&self, number: &Number) -> bool {
        // Without one of these, a number is a different claim: 40 firms are not 40% of them.
        let is_telling =
            |unit: &str| ["%", "pp", "bp", "x", "$", "€", "£", "¥", "₹"].contains(&unit);
        let is_near = |unit: &str, at: usize| {
            let start = self.lower.floor_char_boundary(at.saturating_sub(NEAR));
            self.lower[start..self.lower.floor_char_boundary(at + NEAR)]
                .contains(&unit.to_lowercase())
        };
        let mut stated = self.uses.get(&number.value).into_iter().flatten();
        stated.any(|(theirs, at)| match (number.unit.as_deref(), theirs.as_deref()) {
            (Some(ours), Some(theirs)) => ours == theirs,
            // A table gives its unit once, and a decimal seldom matches by chance.
            (Some("%"), None) | (None, Some("%")) => number.value.contains('.'),
            (Some(ours), None) => !is_telling(ours) && is_near(ours, *at),
            (None, theirs) => !theirs.is_some_and(is_telling),
        })
    }

    /// Quantities with no numeral. A source supports one in words, or with the figure.
    fn missing_words(&self, text: &str) -> Vec<String> {
        let claims = pattern!(
            r"(?xi-u)\b(?:twice\ as|doubled|tripled|halved
            |(?:half|a\ third|two[-\ ]thirds|a\ quarter|three[-\ ]quarters)\ of\ (?:all|people|[a-z]{3,}[a-rt-z]s))\b"
        );
        let meanings: [(&[&str], &str, &str); 5] = [
            (&["twice as", "doubl"], "2", "x"),
            (&["tripl"], "3", "x"),
            (&["half", "halv"], "50", "%"),
            (&["third"], "33", "%"),
            (&["quarter"], "25", "%"),
        ];
        let is_supported = |claim: &str| {
            let mut meant =
                meanings.iter().filter(|(stems, ..)| stems.iter().any(|stem| claim.contains(stem)));
            meant.any(|(stems, value, unit)| {
                stems.iter().any(|stem| self.lower.contains(stem))
                    || self
                        .uses
                        .get(*value)
                        .into_iter()
                        .flatten()
                        .any(|(said, _)| said.as_deref() == Some(unit))
            })
        };
        let found = claims.find_iter(text).map(|claim| claim.as_str().to_owned());
        found.filter(|claim| !is_supported(&claim.to_lowercase())).collect()
    }
}

/// Folded, with dates cut down to their years, and with the "one" of "one in five" as a numeral,
/// since alone it is no quantity.
fn prepared(text: &str) -> String {
    let dates = pattern!(
        r"(?x-u)\b([0-9]{4})-[01][0-9]-[0-3][0-9]\b
        |\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?
         \.?\ [0-3]?[0-9](?:st|nd|rd|th|,\ |\.\ |\.?$)
        |\b[0-3]?[0-9](?:st|nd|rd|th)?\ (?:January|February|March|April|May|June|July|August|September
         |October|November|December)\b"
    );
    let undated = dates.replace_all(&fold(text), "$1 ; ").into_owned();
    pattern!(r"(?i-u)\bone( in | out of )").replace_all(&undated, "1$1").into_owned()
}

fn is_statistic(number: &Number) -> bool {
    // "One day" and "a second" are figures of speech.
    let is_idiom = number.value == "1" && !number.text.contains(['1', '%']);
    let is_small = number.value.parse().is_ok_and(|value: u32| value <= SMALL);
    if number.unit.is_some() { !is_idiom } else { !is_small }
}

/// "9 out of 10" or "1 in 5". In a source, "9 of the 10" supports them too.
fn is_ratio(text: &str, part: &Number, whole: &Number, loosely: bool) -> bool {
    let between = text.get(part.range.end..whole.range.start).unwrap_or_default().to_lowercase();
    let link = between.trim_matches([' ', '-']).trim_end_matches(" every");
    let is_linked = matches!(link, "in" | "out of" | "of")
        || (loosely && link.len() < 30 && (between.contains(" of ") || link == "/"));
    let (Ok(low), Ok(high)) = (part.value.parse::<u64>(), whole.value.parse::<u64>()) else {
        return false;
    };
    let is_year = whole.text.len() == 4 && (1900..2100).contains(&high);
    is_linked && low < high && !is_year && part.unit.is_none() && (loosely || whole.unit.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "In FY2025 the port cut waits by 40% across 18 berths, spending $1.2 billion in 90 days. \
        Three of the four terminals doubled output. Rate: 72.7, checked twice a week, by day. See https://example.org/77.";

    #[test]
    fn only_claims_that_the_source_lacks_are_reported() {
        let figures = Figures::new(SOURCE, "2026-05-16");
        for (copy, missing) in [
            ("Waits fell 40 percent at eighteen berths for $1.2B, a 90-day job in 2025.", ""),
            ("3 lessons for 2026. One day it will pay: 72.7%, and twice as much cargo.", ""),
            ("12/ A thread\n11. An item\n[0-3s] (15 sec) 0:45 Slide #Port2030 (2/12)", ""),
            ("3 out of 4 terminals, and 2 in 2025, checked on two days a week.", ""),
            ("Waits fell 73%.", "73%"),
            ("Waits fell ７３％.", "73%"),
            ("Waits fell seventy-three percent.", "seventy-three percent"),
            ("18% of ships, 40 ships, 40x faster, $90", "18%|40|40x|$90"),
            ("It cost $1.2 million, saved 5 hours and drew 77 bids.", "$1.2 million|5 hours|77"),
            ("Nine out of ten ports, or one in five.", "Nine out of ten|1 in five"),
            (
                "Half of ports tripled their fees, in the second half of the year.",
                "Half of ports|tripled",
            ),
            ("Since May 14, or 21 April, 7 of 10 ports.", "7 of 10"),
            ("It saves 18 hours, for 16 firms.", "18 hours|16"),
            ("2.5x the cargo", "2.5x"),
        ] {
            assert_eq!(figures.missing_from_sources(copy).join("|"), missing, "{copy}");
        }
    }
}
