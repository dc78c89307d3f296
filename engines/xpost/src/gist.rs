//! What a finding says, in a form that is small enough to keep for years and survives rewording.

use std::collections::BTreeSet;

use substrate::{files, text};

/// Four hexadecimal digits.
type Hash = [u8; 4];

/// The hashes of a finding's wording, terms, figures and names. They are stored, so must never
/// change. Each new post is held against all earlier ones, so they are compared as they are stored.
#[derive(Debug)]
pub struct Gist<'a> {
    wording: Option<&'a [u8; 12]>,
    terms: &'a [Hash],
    figures: &'a [Hash],
    years: &'a [Hash],
    /// The terms that name someone or something, other than the source.
    names: &'a [Hash],
}

/// The stored form of a finding's [`Gist`].
pub fn of(finding: &str) -> String {
    let is_year = |number: &text::Number| {
        number.unit.is_none() && number.text.parse().is_ok_and(|n| (1900..2100).contains(&n))
    };
    let (years, figures): (Vec<_>, Vec<_>) = text::numbers(finding).into_iter().partition(is_year);
    let spelled = |number: text::Number| number.value + &number.unit.unwrap_or_default();
    let terms = text::terms(finding).into_iter();
    let claim = finding.split_once(", ").filter(|_| opens_with_source(finding));
    let names = text::names(claim.map_or(finding, |(_, claim)| claim)).into_iter();
    [
        format!("{:.12}", files::digest(text::fold_lower(finding))),
        hashes(terms.filter(|term| !term.starts_with(char::is_numeric))),
        hashes(figures.into_iter().map(spelled)),
        hashes(years.into_iter().map(spelled)),
        hashes(names.flat_map(|name| text::terms(&name.text))),
    ]
    .join("/")
}

impl<'a> Gist<'a> {
    /// Reads the stored form, which may be the wording's hash alone.
    pub fn read(stored: &'a str) -> Self {
        let mut fields = stored.split('/').map(str::as_bytes);
        let wording = fields.next().and_then(<[u8]>::first_chunk);
        let mut list = || fields.next().unwrap_or_default().as_chunks().0;
        Self { wording, terms: list(), figures: list(), years: list(), names: list() }
    }

    /// Whether a reader of one would learn nothing from the other.
    pub fn repeats(&self, other: &Self) -> bool {
        if self.wording == other.wording {
            return true;
        }
        let figures = shared(self.figures, other.figures);
        let fewer = self.figures.len().min(other.figures.len());
        if 2 * figures < fewer {
            return false;
        }
        let terms = shared(self.terms, other.terms) as f64;
        let of_both = 2.0 * terms / (self.terms.len() + other.terms.len()).max(1) as f64;
        let of_shorter = terms / self.terms.len().min(other.terms.len()).max(1) as f64;
        let years = self.years.len().min(other.years.len());
        // The same sentence with other figures, another year or another subject is another finding.
        let differs = figures < fewer || shared(self.years, other.years) < years;
        let names_another =
            |one: &Self, other: &Self| shared(one.names, other.terms) < one.names.len();
        let is_about_another = names_another(self, other) && names_another(other, self);
        match figures {
            _ if of_both >= 0.75 => !differs && !is_about_another,
            0 => false,
            1 => of_shorter >= if differs { 0.55 } else { 0.4 },
            _ => of_shorter >= 0.3,
        }
    }
}

/// Whether a finding begins as "Per the 2024 survey, …" does.
pub fn opens_with_source(finding: &str) -> bool {
    finding.starts_with("Per ") || finding.starts_with("According to ")
}

fn hashes(words: impl Iterator<Item = String>) -> String {
    let hashes: BTreeSet<_> = words.map(|word| format!("{:.4}", files::digest(word))).collect();
    hashes.into_iter().collect()
}

fn shared(one: &[Hash], other: &[Hash]) -> usize {
    one.iter().filter(|hash| other.contains(hash)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_repeat(finding: &str, stored: &str) -> bool {
        Gist::read(&of(finding)).repeats(&Gist::read(stored))
    }

    #[test]
    fn a_finding_is_known_in_other_words_but_not_with_other_figures() {
        let first = "Radar gauges cut maintenance costs by 38% at Newlyn in 2024.";
        for (other, repeats) in [
            ("RADAR gauges cut maintenance costs by 38% at Newlyn in 2024.", true),
            ("Newlyn's bill for maintenance fell 38 percent once radar gauges came in.", true),
            (
                "Per the harbour's 12th report, radar at Newlyn made maintenance cost 38% less.",
                true,
            ),
            ("Radar gauges cut maintenance costs by 21% at Newlyn in 2024.", false),
            ("Radar gauges cut maintenance costs by 38% at Newlyn in 2019.", false),
            ("Radar gauges cut maintenance costs by 38% at Dover in 2024.", false),
            ("38% of the boats at Newlyn fish for crab and lobster in summer.", false),
            ("Radar gauges need no stilling well.", false),
        ] {
            assert_eq!(is_repeat(other, &of(first)), repeats, "{other}");
        }
    }

    #[test]
    fn another_source_does_not_make_another_finding() {
        let claim = "radar gauges cut the maintenance costs of small ports by 38% in 2024.";
        let [one, other] = ["NOAA", "Lloyd's"].map(|source| format!("Per {source}, {claim}"));
        assert!(is_repeat(&one, &of(&other)));
    }

    #[test]
    fn the_stored_form_is_stable() {
        assert_eq!(of("abc"), "ba7816bf8f01/ba78///");
        assert!(is_repeat("ABC", "ba7816bf8f01"));
    }
}
