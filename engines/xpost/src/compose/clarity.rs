//! What would stop a stranger who meets one Quotable in a feed, judged by its shape alone.

use std::collections::BTreeSet;

use substrate::artifact::{Credit, Paper, Quotable};
use substrate::text::{self, Appeal};

use crate::gist::opens_with_source;

/// Why a Quotable needs a person's say, the worst first. Each completes "the best Quotable …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Flaw {
    #[strum(to_string = "quotes someone who is not named")]
    NoSpeaker,
    #[strum(to_string = "leans on text that the post does not have")]
    Leans,
    #[strum(to_string = "is a fragment or a list, not a sentence")]
    Fragment,
    #[strum(to_string = "is hard to take in at a glance")]
    Dense,
    #[strum(to_string = "uses an abbreviation or a code that the post does not explain")]
    Abbreviation,

    #[strum(to_string = "ends in a remark that would pass for its source's")]
    Remark,
    #[strum(to_string = "is too long for one part")]
    Overlong,
    #[strum(to_string = "says too little to a stranger")]
    Slight,
}

/// What a reader of one paper's posts can be expected to know.
pub struct Audience<'a> {
    /// The title's abbreviations, which name the subject.
    familiar: BTreeSet<&'a str>,
    /// Those that the author thought had to be spelled out, as in "mean sea level (MSL)".
    explained: BTreeSet<&'a str>,
    /// The terms of the title.
    subject: Vec<String>,
}

impl<'a> Audience<'a> {
    pub fn of(paper: &'a Paper) -> Self {
        let bracketed = paper.body().split('(').skip(1).filter_map(|rest| rest.split_once(')'));
        let alone = bracketed.map(|(inside, _)| inside).filter(|inside| !inside.contains(' '));
        Self {
            familiar: abbreviations(&paper.title).collect(),
            explained: alone.flat_map(abbreviations).collect(),
            subject: text::terms(&paper.title),
        }
    }

    /// The worst flaw of a Quotable, if it has any.
    pub fn flaw(&self, quotable: &Quotable, appeal: Appeal) -> Option<Flaw> {
        let quote = quotable.text.as_str();
        let is_strange = |word: &&str| {
            !self.familiar.contains(word)
                && !quote.contains(&format!("({word})"))
                && !quote.contains(&format!("{word} ("))
        };
        let strange: BTreeSet<&str> = abbreviations(quote).filter(is_strange).collect();

        let is_shorthand = text::sentences(quote).into_iter().any(|at| is_shorthand(&quote[at]));
        // "The catch: …" answers something that the reader has not seen.
        let has_label = quote.split_whitespace().take(6).any(|word| word.ends_with(':'));
        let is_opaque = strange.len() > 1
            || !strange.is_disjoint(&self.explained)
            || quote.split_whitespace().any(is_reference);
        let is_sourced = matches!(quotable.credit, Credit::Source(_)) || opens_with_source(quote);
        let flaws = [
            (quotable.credit == Credit::UnknownSpeaker, Flaw::NoSpeaker),
            (!appeal.stands_alone || has_label || self.recalls(quote), Flaw::Leans),
            (!appeal.is_prose || quote.matches(';').count() > 1, Flaw::Fragment),
            (appeal.score < Appeal::FAIR || is_shorthand || strange.len() > 2, Flaw::Dense),
            (is_opaque, Flaw::Abbreviation),
            (is_sourced && ends_in_remark(quote), Flaw::Remark),
            (appeal.score < Appeal::STRONG && text::numbers(quote).is_empty(), Flaw::Slight),
        ];
        flaws.into_iter().find_map(|(is_found, flaw)| is_found.then_some(flaw))
    }

    /// Whether it acts on or speaks of "the strategy" without saying which. After a preposition or
    /// "is", such a phrase is more often a setting or a description, as in "around the world".
    fn recalls(&self, quote: &str) -> bool {
        const RELATES: &str = "of for in on at to from by with between across around over under \
            through into that which who where is are was were";
        let words = Vec::from_iter(quote.split_whitespace());
        let is_bare = |at: usize| {
            let (before, next) = (&words[..at], words.get(at + 2).copied().unwrap_or_default());
            let noun = words[at + 1].trim_end_matches([',', '.', ';']);
            let known = [&self.subject[..], &text::terms(&before.join(" "))].concat();
            let ends = noun != words[at + 1]
                || text::content_words(next).is_empty() && !text::is_in(RELATES, next)
                || text::is_in("is are was were", next);
            ends && noun.chars().all(char::is_lowercase)
                && text::terms(noun).iter().any(|term| !known.contains(term))
                && !before.last().is_some_and(|word| text::is_in(RELATES, word))
        };
        (0..words.len().saturating_sub(1))
            .any(|at| text::is_in("The the", words[at]) && is_bare(at))
    }
}

/// Runs of three or more capitals and digits, without a plural's `s`.
fn abbreviations(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric()).map(|word| word.trim_end_matches('s'));
    words.filter(|word| {
        word.chars().count() > 2
            && word.starts_with(char::is_uppercase)
            && word.chars().all(|c| c.is_uppercase() || c.is_ascii_digit())
    })
}

/// `#212` and `B-7` name an item of some list that the reader does not have.
fn is_reference(word: &str) -> bool {
    let lettered = || word.strip_prefix(char::is_uppercase)?.strip_prefix('-');
    word.strip_prefix('#').or_else(lettered).is_some_and(|rest| rest.starts_with(char::is_numeric))
}

/// What follows a lone dash, if it has no figure, is most often the author's own conclusion.
fn ends_in_remark(quote: &str) -> bool {
    let pieces: Vec<&str> = quote.split('—').collect();
    // A shorter ending is a name or a word of emphasis.
    matches!(pieces[..], [_, tail] if tail.split_whitespace().count() > 4 && text::numbers(tail).is_empty())
}

/// Notes to oneself: signs in place of verbs, or two codes and figures in every five words.
fn is_shorthand(sentence: &str) -> bool {
    let words: Vec<&str> = sentence.split_whitespace().collect();
    let is_code =
        |word: &&&str| word.contains(char::is_numeric) || abbreviations(word).next().is_some();
    let is_sign = |word: &&str| ["=", "+", "→", "/"].contains(word);
    // A script without spaces gives too few words to go by.
    words.iter().any(is_sign)
        || (words.len() > 7 && 5 * words.iter().filter(is_code).count() >= 2 * words.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flaw_is_told_by_its_shape() {
        for (quote, expected) in [
            ("GNSS buoys cut the error at Dover by 40% in 2024.", None),
            ("NOAA cut the error at Dover by 40% in 2024.", None),
            ("Dover's mean sea level (MSL) rose by 4% more than forecast.", None),
            ("Dover saw the MSL rise by 4% more than forecast.", Some(Flaw::Abbreviation)),
            ("NOAA and SHOM cut the error at Dover by 40% last year.", Some(Flaw::Abbreviation)),
            ("Order B-7 cut the error at Dover by 40% in 2024.", Some(Flaw::Abbreviation)),
            (
                "Per NOAA, errors at Dover fell by 40% — the old floats were always a waste.",
                Some(Flaw::Remark),
            ),
            ("Per NOAA, errors at Dover fell by 40% — from 5 mm to 3 mm a day.", None),
            ("The catch: Dover cut the error by only 4% in 2024.", Some(Flaw::Leans)),
            ("Dover's 4% gain in 2024 shows the strategy is sound.", Some(Flaw::Leans)),
            ("Dover spent $4 million in 2024 to mask the gap.", Some(Flaw::Leans)),
            ("Dover cut errors by 40% in 2024, as ports did around the world.", None),
            ("Dover rose by 4%; Brest fell by 2%; Newlyn is as it was.", Some(Flaw::Fragment)),
            ("Dues of $2M in FY24 are up 4% on Q3.", Some(Flaw::Dense)),
            ("Dover has radar + floats on 40% of its quays.", Some(Flaw::Dense)),
            (
                "The harbour keeps a float gauge on the pier beside the fish market.",
                Some(Flaw::Slight),
            ),
        ] {
            let text =
                format!("# GNSS buoys\n\nMean sea level (MSL).\n\n## Quotables\n\n- {quote}\n");
            let paper = Paper::parse("buoys", &text).unwrap();
            let appeal = text::appeal(quote, &paper.title);
            assert_eq!(Audience::of(&paper).flaw(&paper.quotables[0], appeal), expected, "{quote}");
        }
    }
}
