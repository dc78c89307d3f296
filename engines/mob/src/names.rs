//! The names that a manuscript teaches, and the words that look like slips for them.

use std::collections::{HashMap, HashSet};

use substrate::text::{self, Language, is_in};

/// Capitalised in any book, and no part of its cast.
const EVERYDAY: &str = "monday tuesday wednesday thursday friday saturday sunday god lord christ \
    heaven christmas easter mrs miss sir lady madam english";

#[derive(Default)]
pub struct Names {
    capitalised: HashMap<String, Use>,
    /// The words that the book also has in lower case.
    ordinary: HashSet<String>,
}

#[derive(Default)]
struct Use {
    times: usize,
    /// How often it stands where an ordinary word would have no capital.
    inside: usize,
    /// How many of the texts have it, and the last of them.
    texts: (usize, Option<usize>),
}

/// A word without the ending of a possessive or a contraction.
pub fn bare(word: &str) -> &str {
    word.rsplit_once(['\'', '’'])
        .filter(|(_, ending)| ending.len() <= 2)
        .map_or(word, |(word, _)| word)
}

pub fn is_name(word: &str) -> bool {
    let lower = word.to_lowercase();
    word.starts_with(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && word.chars().count() > 2
        && !Language::English.is_stop_word(&lower)
        && !is_in(EVERYDAY, lower.trim_end_matches('s'))
        && !is_in(EVERYDAY, &lower)
        && !text::MONTHS.iter().any(|month| month.eq_ignore_ascii_case(word))
}

/// Whether the word that follows `before` would have a capital whatever it was.
pub fn opens_sentence(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\u{a0}', '*', '_']);
    let is_title = ["Mr.", "Mrs.", "Ms.", "Dr.", "St."].iter().any(|title| before.ends_with(title));
    !(is_title || before.ends_with(|c: char| c.is_alphanumeric() || ",;".contains(c)))
}

impl Names {
    pub fn learn<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut capitalised, mut ordinary) = (HashMap::<&str, Use>::new(), HashSet::new());
        for (index, text) in texts.into_iter().enumerate() {
            for line in text.lines() {
                for (at, word) in text::words(line) {
                    if !word.starts_with(char::is_uppercase) {
                        ordinary.insert(bare(word));
                        continue;
                    }
                    let used = capitalised.entry(bare(word)).or_default();
                    used.times += 1;
                    used.inside +=
                        usize::from(!line.starts_with('#') && !opens_sentence(&line[..at]));
                    used.texts =
                        (used.texts.0 + usize::from(used.texts.1 != Some(index)), Some(index));
                }
            }
        }
        let capitalised = capitalised.into_iter().filter(|(word, _)| is_name(word));
        Self {
            capitalised: capitalised.map(|(word, used)| (word.to_owned(), used)).collect(),
            ordinary: ordinary.into_iter().map(str::to_owned).collect(),
        }
    }

    pub fn times(&self, word: &str) -> usize {
        self.capitalised.get(word).map_or(0, |used| used.times)
    }

    /// Whether more than one of the texts has it.
    pub fn is_established(&self, word: &str) -> bool {
        self.capitalised.get(word).is_some_and(|used| used.texts.0 > 1)
    }

    /// Each rare word that is a letter or two from a name, with that name.
    pub fn near_misses(&self) -> Vec<(&str, &str)> {
        let stems: HashSet<_> =
            self.ordinary.iter().map(|word| Language::English.stem(word)).collect();
        let is_ordinary = |word: &str| self.ordinary.contains(&word.to_lowercase());
        // A name such as Rose is an ordinary word too, but is then often capitalised for no other reason.
        let names = self.capitalised.iter().filter(|(word, used)| {
            used.times > 1 && used.inside > if is_ordinary(word) { 4 } else { 0 }
        });
        let names: Vec<_> =
            names.map(|(name, used)| (name, used, letters(name), name.chars().count())).collect();
        let slips = self.capitalised.iter().filter(|(word, _)| !is_ordinary(word)).filter_map(
            |(word, rare)| {
                let (own, length) = (letters(word), word.chars().count());
                let near = names.iter().filter(|(_, used, other, size)| {
                    let is_rarer = 3 * rare.times <= used.times
                        || (rare.times == 1 && *size >= 6)
                        || (rare.texts.0 == 1 && used.texts.0 > 2 && rare.times < used.times);
                    (own ^ other).count_ones() <= 4
                        && size.abs_diff(length) <= 2
                        && is_rarer
                        && (rare.texts.0 <= 3 || 20 * rare.times <= used.times)
                });
                let (_, name) = near
                    .filter(|(name, used, ..)| is_slip(word, name, rare, used))
                    .map(|(name, used, ..)| (used.times, name))
                    .max()?;
                let may_be_a_word = rare.inside == 0
                    && stems.contains(&Language::English.stem(&word.to_lowercase()));
                (!may_be_a_word).then_some((word.as_str(), name.as_str()))
            },
        );
        let mut slips: Vec<_> = slips.collect();
        slips.sort_unstable();
        slips
    }
}

/// A set of letters, by which most pairs of words are told apart without comparing them.
fn letters(word: &str) -> u64 {
    word.chars().fold(0, |set, c| set | 1 << (c.to_ascii_lowercase() as u32 % 64))
}

fn is_slip(word: &str, name: &str, rare: &Use, usual: &Use) -> bool {
    let (short, long) = if word.len() < name.len() { (word, name) } else { (name, word) };
    let is_derived = long.strip_prefix(short).is_some_and(|ending| match ending {
        // "Holme" is a slip for "Holmes", but "the Smiths" are Smith's family.
        "s" | "es" => long == word || usual.times < 10 * rare.times,
        "n" | "an" | "ns" => short.ends_with(['a', 'e', 'o']) && !long.ends_with("on"),
        _ => false,
    });
    let (length, same_start) = (name.chars().count(), word.chars().next() == name.chars().next());
    let most = match length {
        _ if is_derived || text::fold(word) == text::fold(name) => 0,
        // Short names, and ordinary words that open a sentence, are often a letter apart by chance.
        ..=5 => usize::from(same_start && (rare.inside > 0 || usual.times >= 10) && length > 3),
        6 => usize::from(same_start || rare.inside > 0),
        _ => {
            1 + usize::from(
                same_start
                    && usual.times >= 5 * rare.times
                    && word.chars().take(3).eq(name.chars().take(3)),
            )
        }
    };
    most > 0 && strsim::damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase()) <= most
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_spelling_is_a_slip_but_a_family_or_a_day_is_not() {
        let usual = "On Sunday, by God, Odile met Casimir and Marchetti in Galicia. Then Hurry.\n"
            .repeat(10);
        let odd = "Odille’s boat left on Sundays with Casmir, the Marchettis and a Galician cook. Marchetty waved. Oddly, it sank oddly.";
        let names = Names::learn([&*usual, odd]);
        assert_eq!(
            names.near_misses(),
            [("Casmir", "Casimir"), ("Marchetty", "Marchetti"), ("Odille", "Odile")]
        );
    }
}
