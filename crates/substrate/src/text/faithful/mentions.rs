//! Numbers, names and quotations that a sentence has and its source lacks.

use std::collections::{HashMap, HashSet};

use super::{Finding, Source};
use crate::pattern;
use crate::text::names::{Shape, names, possible_names, shape};
use crate::text::numbers::{CURRENCIES, is_year};
use crate::text::words::{is_in, without_accents, without_possessive, words};
use crate::text::{Date, MONTHS, Number};

/// Everything that a source mentions.
#[derive(Clone, Debug, Default)]
pub(super) struct Mentions {
    /// For each value, the units it comes with and the passages where it does.
    numbers: HashMap<String, Vec<(Option<String>, usize)>>,
    /// The [`key`] of every word, and the initials of every run of capitalised words.
    words: HashSet<String>,
    /// The words that it writes in lower case somewhere, which are therefore not names.
    ordinary: HashSet<String>,
    /// All its keys in order, each between spaces.
    sequence: String,
}

impl Mentions {
    pub fn new(passages: &[String], numbers: Vec<Vec<Number>>) -> Self {
        let mut all = Self { sequence: " ".to_owned(), ..Self::default() };
        for (index, (passage, numbers)) in passages.iter().zip(numbers).enumerate() {
            for number in numbers {
                all.numbers.entry(number.value).or_default().push((number.unit, index));
            }
            // "2024-02" supports "February".
            for (dash, _) in passage.match_indices('-').filter(|(dash, _)| *dash >= 4) {
                let date = passage.get(dash - 4..dash + 3).and_then(Date::parse);
                let month = date.and_then(|date| MONTHS.get(usize::from(date.month?) - 1));
                all.words.extend(month.map(|name| key(name)));
            }
            all.add_words(passage, index);
        }
        all
    }

    fn add_words(&mut self, passage: &str, index: usize) {
        let mut initials = String::new();
        for (_, word) in words(passage).chain([(0, "")]) {
            let key = key(word);
            if word.starts_with(char::is_uppercase) {
                initials.extend(key.chars().next());
            } else if !is_in("of and for", word) && !initials.is_empty() {
                // "The United States" supports "US".
                self.words.insert(initials.chars().skip(1).collect());
                self.words.insert(std::mem::take(&mut initials));
            }
            if word.starts_with(char::is_lowercase) {
                self.ordinary.insert(key.clone());
            }
            // "FY2025" supports "2025", "one" supports "1" and "third" supports "3rd".
            let ordinals = "first second third fourth fifth sixth seventh eighth ninth tenth";
            let value = match ordinals.split(' ').position(|ordinal| ordinal == key) {
                Some(place) => (place + 1).to_string(),
                None if key == "one" => "1".to_owned(),
                None if key == "both" => "2".to_owned(),
                None if word.starts_with(char::is_numeric) => String::new(),
                None => key.trim_matches(char::is_alphabetic).to_owned(),
            };
            if !value.is_empty() {
                self.numbers.entry(value).or_default().push((None, index));
            }
            if !key.is_empty() {
                self.sequence.push_str(&key);
                self.sequence.push(' ');
                self.words.insert(key);
            }
        }
    }
}

impl Source {
    /// What a folded sentence mentions and this source does not, and whether that is certain.
    pub(super) fn missing(&self, sentence: &str) -> Vec<(Finding, bool)> {
        let mut found = Vec::new();
        for number in self.language.numbers(sentence).into_iter().filter(|n| !self.has_number(n)) {
            // "Five prerequisites" may count the items of a list.
            // "One week" may be the source's "a week".
            let is_count = (number.unit.is_none() || number.value == "1")
                && !number.text.contains(char::is_numeric)
                && number.value.parse().is_ok_and(|count: u8| count <= 12);
            // In "94 and 84 times" the first figure shares the unit of the second.
            let may_share_unit =
                number.unit.is_none() && self.mentions.numbers.contains_key(&number.value);
            found.push((Finding::Number(number.text), !is_count && !may_share_unit));
        }
        let certain = names(sentence);
        for name in possible_names(sentence).into_iter().filter(|name| !self.has_name(&name.text)) {
            // Any word has a capital where it opens a sentence or follows a label.
            let opens = name.range.start == 0 || sentence[..name.range.start].ends_with(": ");
            let (first, rest) = name.text.split_once(' ').unwrap_or((&name.text, ""));
            let only_opens = opens
                && shape(first) == Shape::Capitalised
                && (rest.is_empty() || self.has_name(rest) && !rest.chars().all(char::is_numeric));
            let is_certain = certain.contains(&name) && !only_opens && !self.may_name(&name.text);
            found.push((Finding::Name(name.text), is_certain));
        }
        let quotations = quotations(sentence).filter(|quoted| !self.has_quotation(quoted));
        found.extend(quotations.map(|quoted| (Finding::Quotation(quoted.to_owned()), true)));
        found
    }

    /// Whether the source may have this name in another form: its words apart, as its initials,
    /// spelled out, as "request for proposals" spells out "RFPs", or as "Asia" is to "Asian".
    fn may_name(&self, name: &str) -> bool {
        let initials = |text: &str, all: bool| -> String {
            let kept = words(text).filter(|(_, word)| all || !self.language.is_stop_word(word));
            kept.filter_map(|(_, word)| key(word).chars().next()).collect()
        };
        let spells_out = |word: &str| {
            let letters = word.trim_end_matches('s');
            let is_acronym = letters.len() > 2 && letters.chars().all(char::is_uppercase);
            let has = |all| initials(&self.mentions.sequence, all).contains(&key(letters));
            is_acronym && (has(true) || has(false))
        };
        let is_derived = |word: &str| {
            let ours = key(word);
            let mut known = self.mentions.words.difference(&self.mentions.ordinary);
            known.any(|theirs| is_adjective_of(&ours, theirs) || is_adjective_of(theirs, &ours))
        };
        let short = initials(name, false);
        short.len() > 2
            && self.mentions.words.contains(&short)
            && !self.mentions.ordinary.contains(&short)
            || words(name).all(|(_, word)| {
                word.starts_with(char::is_alphabetic)
                    && (self.has_name(word) || spells_out(word) || is_derived(word))
            })
    }

    /// Numbers put in the place of one in the `closest` passage, which the source has only in
    /// passages about other things. `cover` is a passage's share of the sentence, but for a value.
    pub(super) fn misplaced(
        &self,
        sentence: &str,
        closest: usize,
        cover: impl Fn(usize, &str) -> f64,
    ) -> Vec<Finding> {
        const RESTATED: f64 = 0.6;
        const UNRELATED: f64 = 0.2;
        let ours = self.language.numbers(sentence);
        let mut unused = self.language.numbers(&self.folded[closest]);
        unused.retain(|theirs| ours.iter().all(|number| number.value != theirs.value));
        // A year or a version often comes from a heading or an earlier sentence.
        let is_amount =
            |n: &Number| n.unit.is_some() || !(is_year(&n.value) || n.value.contains('.'));
        // The 2 of "SOC 2" belongs to a name, wherever the source has that name.
        let ends_name = |number: &Number| {
            let before = words(&sentence[..number.range.start]).last();
            before.is_some_and(|(_, word)| {
                number.unit.is_none()
                    && word.starts_with(char::is_uppercase)
                    && self.has_sequence(&[key(word), key(&number.text)])
            })
        };
        let misplaced = |number: &&Number| {
            let uses = self.mentions.numbers.get(&number.value).into_iter().flatten();
            let mut uses = uses.filter(|(unit, _)| *unit == number.unit).peekable();
            uses.peek().is_some()
                && is_amount(number)
                && !ends_name(number)
                && !sentence[..number.range.start].ends_with('-')
                && unused.iter().any(|theirs| theirs.unit == number.unit && is_amount(theirs))
                && cover(closest, &number.value) >= RESTATED
                && uses.all(|(_, index)| cover(*index, &number.value) < UNRELATED)
        };
        ours.iter().filter(misplaced).map(|n| Finding::Number(n.text.clone())).collect()
    }

    fn has_number(&self, number: &Number) -> bool {
        let mut uses = self.mentions.numbers.get(&number.value).into_iter().flatten();
        uses.any(|(unit, index)| match (number.unit.as_deref(), unit.as_deref()) {
            (ours, theirs) if ours == theirs => true,
            // A table gives its unit once, in the heading.
            (Some("%"), None) => {
                self.folded[..=*index].iter().rev().take(30).any(|p| p.contains("(%)"))
            }
            // "Aged 40" and "40 years old"; "40 long days" and "40 days".
            (None, Some("year")) => number.value.len() <= 2,
            (Some(unit), None) if !is_in(CURRENCIES, unit) => {
                self.ranker.has(*index, &self.language.stem(unit))
            }
            _ => false,
        })
    }

    fn has_name(&self, name: &str) -> bool {
        let parts: Vec<_> = words(name).map(|(_, word)| word).collect();
        let keys: Vec<_> = parts.iter().map(|word| key(word)).collect();
        let known = &self.mentions.words;
        if known.contains(&keys.concat()) || self.has_sequence(&keys) {
            return true;
        }
        let is_known = |key: &String| {
            is_in("dr mr mrs ms prof", key)
                || known.contains(key)
                || key.strip_suffix('s').is_some_and(|singular| known.contains(singular))
                || known.contains(&format!("{key}s"))
                || !self.ranker.postings(&self.language.stem(key)).is_empty()
        };
        let is_proper = |at: usize| {
            shape(parts[at]) == Shape::Capitalised
                && known.contains(&keys[at])
                && !self.mentions.ordinary.contains(&keys[at])
                && !MONTHS.iter().any(|month| month.starts_with(&keys[at]))
        };
        let fits_previous = |at: usize| {
            if parts[at].starts_with(char::is_numeric) {
                return self.has_sequence(&keys[at - 1..=at]);
            }
            // One person's first name and another's surname make a third person.
            let [first, second] = [at - 1, at].map(|at| self.language.stem(parts[at]));
            !(is_proper(at - 1) && is_proper(at))
                || (self.ranker.postings(&first).iter())
                    .any(|(index, _)| self.ranker.has(*index, &second))
        };
        keys.iter().all(is_known) && (1..parts.len()).all(fits_previous)
    }

    /// An ellipsis or an editor's bracket may stand between the quoted pieces.
    fn has_quotation(&self, quoted: &str) -> bool {
        let mut pieces = pattern!(r"\.\.\.|\[[^\]]*\]\w*").split(quoted);
        pieces.all(|piece| {
            let keys: Vec<_> = words(piece).map(|(_, word)| key(word)).collect();
            keys.is_empty() || self.has_sequence(&keys)
        })
    }

    fn has_sequence(&self, keys: &[String]) -> bool {
        self.mentions.sequence.contains(&format!(" {} ", keys.join(" ")))
    }
}

/// Whether a word may be made from a name by an ending, which may replace its last letter.
fn is_adjective_of(word: &str, name: &str) -> bool {
    let stem = name.char_indices().last().map_or(name, |(at, _)| &name[..at]);
    let mut endings = [name, stem].into_iter().filter_map(|start| word.strip_prefix(start));
    name.len() > 3 && endings.any(|ending| is_in("n ns an ans ian ians ese ish i", ending))
}

/// The text between double quotes, or from one that the sentence leaves open,
/// and between single quotes that are not apostrophes.
fn quotations(sentence: &str) -> impl Iterator<Item = &str> {
    let quoted = pattern!(r#"(?:^|\W)(?:"([^"\s][^"]*)(?:"|$)|'(\w(?:[^']|\b'\b)*)'\B)"#);
    let found = quoted.captures_iter(sentence);
    found.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
}

/// A word in lower case, without accents or a possessive. A month is its first three letters.
fn key(word: &str) -> String {
    let mut key = without_accents(&without_possessive(word).to_lowercase());
    if key == "sept" || MONTHS.contains(&key.as_str()) {
        key.truncate(3);
    }
    key
}
