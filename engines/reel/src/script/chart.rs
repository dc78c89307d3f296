//! Finds the figures in a Quotable that can be drawn as bars: two that it compares, or a share.
//!
//! A wrong chart is worse than none, so whatever is in doubt is not drawn.

use std::ops::Range;

use substrate::text::{Number, numbers};

use super::words::{Word, core};

/// What stands between two figures that are compared.
const CONTRASTS: [&str; 10] = [
    "versus",
    "vs",
    "against",
    "compared",
    "than",
    "→",
    "->",
    "up from",
    "down from",
    "instead of",
];
/// The most words between them.
const REACH: usize = 10;

#[derive(Debug, Clone, PartialEq)]
pub struct Chart {
    /// In the order in which they are said.
    pub bars: Vec<Bar>,
    /// Each bar is a part of a whole, which is drawn behind it.
    pub is_share: bool,
    /// From the first figure to the end of its sentence, or to a like figure that is not drawn.
    pub words: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Bar {
    /// The figure as it is written.
    pub label: String,
    /// From 0 to 1.
    pub length: f64,
    /// The word at which it appears.
    pub word: usize,
}

/// A quantity that stands for itself: not a date, a version, a change with a sign or the end of a range.
struct Figure<'a> {
    number: Number,
    value: f64,
    word: usize,
    /// The text after it.
    rest: &'a str,
    /// The word before it.
    before: &'a str,
}

/// The chart of the first sentence that has one.
pub fn find(text: &str, words: &[Word]) -> Option<Chart> {
    let figures: Vec<Figure> =
        numbers(text).into_iter().filter_map(|number| Figure::new(text, words, number)).collect();
    let sentence_end = |word: usize| {
        (word..words.len()).find(|at| words[*at].ends_sentence).map_or(words.len(), |at| at + 1)
    };
    figures.chunk_by(|a, b| sentence_end(a.word) == sentence_end(b.word)).find_map(|figures| {
        let compared = figures.windows(2).find_map(|pair| comparison(&pair[0], &pair[1]));
        let is_share = compared.is_none();
        let bars = compared.unwrap_or_else(|| shares(text, figures));
        let first = bars.first()?.word;
        // Beside a later figure of their kind, the bars would seem to show that one.
        let last = figures
            .iter()
            .position(|figure| Some(figure.word) == bars.last().map(|bar| bar.word))?;
        let is_rival = |figure: &&Figure| {
            figure.number.unit.is_some() && figure.number.unit == figures[last].number.unit
        };
        let end = figures[last + 1..]
            .iter()
            .find(is_rival)
            .map_or(sentence_end(first), |rival| rival.word);
        Some(Chart { bars, is_share, words: first..end })
    })
}

impl<'a> Figure<'a> {
    fn new(text: &'a str, words: &[Word], number: Number) -> Option<Self> {
        let word = words.iter().position(|word| word.span.end > number.range.start)?;
        let before = word.checked_sub(1).map_or("", |at| &text[words[at].span.clone()]);
        let lead = text.get(words[word].span.start..number.range.start).unwrap_or_default();
        let rest = &text[number.range.end..];
        let value: f64 = number.value.parse().ok()?;
        let is_joined =
            lead.contains(|c| !"(~≈\"“".contains(c)) || rest.starts_with(['–', '-', ':']);
        let after_name = word > 1
            && before.starts_with(char::is_uppercase)
            && before.ends_with(char::is_alphanumeric);
        let before_month =
            substrate::text::MONTHS.iter().any(|month| rest.trim_start().starts_with(month));
        let is_year = number.text.len() == 4 && (1500.0..2200.0).contains(&value);
        let is_label = number.unit.is_none() && (after_name || before_month || is_year);
        (!is_joined && !is_label && value.is_finite()).then_some(Self {
            number,
            value,
            word,
            rest,
            before,
        })
    }

    /// The words between this figure and a later one.
    fn until(&self, later: &Self) -> &str {
        &self.rest[..later.number.range.start - self.number.range.end]
    }

    /// What it is counted by: "month" in `$5/month` and `$5 a month`.
    fn rate(&self) -> Option<&str> {
        let rest =
            ["/", " per ", " a ", " an "].iter().find_map(|mark| self.rest.strip_prefix(mark))?;
        rest.split_whitespace().next().map(core)
    }

    fn next_word(&self) -> &str {
        self.rest.split_whitespace().next().map_or("", core)
    }

    fn bar(&self, length: f64) -> Bar {
        Bar { label: self.number.text.clone(), length, word: self.word }
    }
}

fn comparison(first: &Figure, second: &Figure) -> Option<Vec<Bar>> {
    let between = first.until(second);
    let words: Vec<&str> =
        between.split_whitespace().map(|word| word.trim_matches([',', '.', '('])).collect();
    let spaced = format!(
        " {} ",
        words.join(" ").replace("more than", "").replace("less than", "").replace("fewer than", "")
    );
    let is_change = first.before.eq_ignore_ascii_case("from")
        && words.iter().rev().take(2).any(|word| *word == "to");
    let is_contrast = CONTRASTS.iter().any(|contrast| spaced.contains(&format!(" {contrast} ")));
    // Figures with no known unit must count the same thing, or share the word that says what.
    let counts_alike = first.number.unit.is_some()
        || words.len() == 1
        || first.next_word() == second.next_word()
        || !second.rest.starts_with(' ');
    let is_one_unit = first.number.unit == second.number.unit
        || (first.number.unit.is_none() && words.len() == 1);
    let is_alike = is_one_unit && first.rate() == second.rate() && counts_alike;
    // "Rose by 5%, up from 40%" sets a change against a level.
    let is_level = first.before != "by" && !between.contains(';');
    let larger = first.value.max(second.value);
    ((is_change || is_contrast) && is_alike && is_level && words.len() <= REACH && larger > 0.0)
        .then(|| vec![first.bar(first.value / larger), second.bar(second.value / larger)])
}

/// "40% of" and "3 in 10", two at most.
fn shares(text: &str, figures: &[Figure]) -> Vec<Bar> {
    let share = |(at, figure): (usize, &Figure)| {
        if matches!(figure.before, "to" | "and" | "or")
            && at > 0
            && figures[at - 1].word + 2 == figure.word
        {
            return None;
        }
        if figure.number.unit.as_deref() == Some("%") {
            // "4% of firms do, and 74% do not": the second leaves out what it is a share of.
            let follows_share = at > 0
                && figures[at - 1].next_word() == "of"
                && figures[at - 1].number.unit == figure.number.unit
                && matches!(figure.before, "and" | "but" | "while" | "only");
            return ((figure.next_word() == "of" || follows_share) && figure.value <= 100.0)
                .then(|| figure.bar(figure.value / 100.0));
        }
        let whole = figures.get(at + 1).filter(|whole| whole.number.unit == figure.number.unit)?;
        let is_part =
            matches!(figure.until(whole).trim(), "of" | "in" | "out of" | "of the" | "of every");
        let label = text[figure.number.range.start..whole.number.range.end].to_owned();
        (is_part && figure.value < whole.value)
            .then(|| Bar { label, ..figure.bar(figure.value / whole.value) })
    };
    figures.iter().enumerate().filter_map(share).take(2).collect()
}

#[cfg(test)]
mod tests {
    use crate::script::Script;

    fn drawn(text: &str) -> String {
        let bars = Script::plain(text).chart().map(|chart| chart.bars).unwrap_or_default();
        bars.iter()
            .map(|bar| format!("{} {:.2}", bar.label, bar.length))
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[test]
    fn compared_figures_and_shares_become_bars_of_their_size() {
        for (text, bars) in [
            ("Ferries were on time for 80% versus 20% for buses.", "80% 1.00, 20% 0.25"),
            ("Fees rose from $500K in 2019 to $2M in 2024.", "$500K 0.25, $2M 1.00"),
            ("The fleet has 30 boats, up from 12 boats.", "30 1.00, 12 0.40"),
            ("It opened in 1966. Now 45% of berths stand empty.", "45% 0.45"),
            ("Only 4% of pilots agree and 74% refuse.", "4% 0.04, 74% 0.74"),
            ("Waits fell 20 → 5 days.", "20 1.00, 5 days 0.25"),
            ("Only 3 in 10 pilots agree.", "3 in 10 0.30"),
            ("In all, 60% of crews and 15% of owners agree.", "60% 0.60, 15% 0.15"),
        ] {
            assert_eq!(drawn(text), bars, "{text}");
        }
    }

    #[test]
    fn figures_that_do_not_measure_one_thing_get_no_bars() {
        for text in [
            "It ran from 1966 to 2011.",
            "It moved from Python 3.9 to 3.12 at last.",
            "A pass is $5 a day against $90 a year.",
            "It has 12 cranes against 400 workers.",
            "Fees are $40 versus 12% elsewhere.",
            "Some 60–70% of berths are full.",
            "Between 60% and 70% of berths are full.",
            "Traffic grew 40% and fees 10%.",
            "It hit 140% of its target.",
            "Fees were $3M and debts more than $9M.",
            "Margins went from -4% to 8%.",
        ] {
            assert_eq!(drawn(text), "", "{text}");
        }
    }
}
