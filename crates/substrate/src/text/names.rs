//! Finding names in prose by their capitals, without a dictionary.

use std::ops::Range;

use super::Language;
use super::words::{is_in, without_possessive, words};

/// A person, organisation, place, product or acronym.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// Where it is.
    pub range: Range<usize>,
    /// As written, without a possessive ending.
    pub text: String,
}

/// Runs of capitalised words, acronyms and mixed forms such as `iPhone`, `x402` and `GPT-4o`.
///
/// Every sentence opens with a capital, so an opening word counts only if it is not an everyday
/// one, and it starts a longer name, owns something or did something.
pub fn names(text: &str) -> Vec<Name> {
    find(text, |_| false)
}

/// [`names`], and also any unfamiliar opening word that could be the subject of a verb.
pub(super) fn possible_names(text: &str) -> Vec<Name> {
    find(text, |next| next.ends_with('s') || is_in("also and can had may now will would", next))
}

fn find(text: &str, follows_subject: impl Fn(&str) -> bool) -> Vec<Name> {
    let all: Vec<_> = words(text).collect();
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut previous_end = 0;
    for (index, &(at, written)) in all.iter().enumerate() {
        let word = without_possessive(written);
        let gap = &text[previous_end..at];
        let run = found.last_mut().filter(|run| run.end == previous_end && index > 0);
        previous_end = at + written.len();
        let opens = index == 0 || opens_sentence(gap, all[index - 1].1);
        let named = match shape(word) {
            Shape::Mixed => true,
            Shape::Other => gap == "-" && run.is_some() && word.starts_with(char::is_numeric),
            Shape::Capitalised if is_grammar(word) => word == "May" && !opens,
            Shape::Capitalised if opens => {
                let adjoins = |next: usize| text[previous_end..next].chars().count() == 1;
                let next = all.get(index + 1).filter(|(next, _)| adjoins(*next));
                let next = next.map_or("", |(_, next)| next);
                // In "Cloud-based" the next word is no verb.
                let joined = text[previous_end..].starts_with('-') && shape(next) == Shape::Other;
                let next = if joined { "" } else { next };
                let subject = follows_subject(next);
                let acts = word != written || is_past(next);
                // "Tether froze", but "Consumer prices".
                let modifier = !acts && (word.ends_with("er") || word.ends_with("or"));
                !is_everyday(word)
                    && (shape(next) != Shape::Other || (!modifier && (acts || subject)))
            }
            Shape::Capitalised => true,
        };
        match run {
            _ if !named => {}
            Some(run) if matches!(gap, " " | "-" | "\u{a0}" | " & ") => run.end = at + word.len(),
            _ => found.push(at..at + word.len()),
        }
    }
    let name = |range: Range<usize>| Name { text: text[range.clone()].to_owned(), range };
    found.into_iter().map(name).filter(|name| name.text.chars().count() > 1).collect()
}

#[derive(PartialEq)]
pub(super) enum Shape {
    /// `Lisbon`
    Capitalised,
    /// `NASA`, `iPhone`, `x402`
    Mixed,
    Other,
}

pub(super) fn shape(word: &str) -> Shape {
    let rest = word.chars().skip(1);
    let lettered = word.starts_with(char::is_alphabetic);
    let digits = rest.clone().any(|c| c.is_ascii_digit());
    let capitals = rest.filter(|c| c.is_uppercase()).count();
    if !lettered {
        // `7AI` is a name; `5M` and `16GB` are quantities.
        let named = capitals > 0 && super::numbers(word).is_empty();
        if named { Shape::Mixed } else { Shape::Other }
    } else if capitals > 0 || (digits && super::numbers(word).is_empty()) {
        Shape::Mixed
    } else if word.starts_with(char::is_uppercase) {
        Shape::Capitalised
    } else {
        Shape::Other
    }
}

fn opens_sentence(gap: &str, previous: &str) -> bool {
    let abbreviation = gap.starts_with('.') && is_in("Dr Mr Mrs Ms Prof St vs", previous);
    (gap.contains(['.', '!', '?', ':', '\n', '|', '•', '¿', '¡']) && !abbreviation)
        || gap.ends_with(['"', '“', '\'', '‘'])
}

fn is_past(word: &str) -> bool {
    word.ends_with("ed") || is_in(PAST, word)
}

fn is_grammar(word: &str) -> bool {
    Language::English.is_stop_word(&word.to_lowercase().replace('’', "'"))
}

/// Whether a capitalised word looks like ordinary vocabulary.
pub(super) fn is_everyday(word: &str) -> bool {
    const ENDINGS: &str = "ly ing ed tion sion ment ness ity ance ence ship ism ous ful less able
        ible ive ical ist ure ogy";
    let lower = word.to_lowercase();
    let singular = lower.strip_suffix('s').unwrap_or(&lower);
    let ends = |ending: &str| singular.len() > ending.len() + 3 && singular.ends_with(ending);
    let plural = singular != lower && !singular.ends_with(['a', 'i', 'o', 'u', 's']);
    plural
        || is_in(EVERYDAY, &lower)
        || ENDINGS.split_whitespace().any(ends)
        || Language::Spanish.is_stop_word(&lower)
        || !super::numbers(word).is_empty()
}

const PAST: &str = "became began bought brought built chose cut fell found gave got grew held hit
    kept led left lost made met paid put ran rose said saw sent set sold spent took told went won
    wrote";

const EVERYDAY: &str = "access add age air analysis annual anyone anything apply ask average avoid
    bad behind best better beyond big bottom break build business buy call capital care case cash
    cause change cheap check children choice choose clear close code common company compare consider
    content context control core cost critical current daily data debt default demand design despite
    detail early easy effort energy enough enterprise error everybody everyone everything example
    expect fact fast fewer field final find first fix focus follow food forget free full future get
    give given global go goal good great growth half hard health heat help high higher history human
    idea imagine impact income industry inside instead interest keep key know knowledge large larger
    last late latency later law learn less lesson life like local long look loss low lower make
    market meanwhile meet memory men method model modern money need net new news next nobody none
    note nothing old one open order output outside overall paper part people pick picture plan plus
    point policy power practice price privacy private problem process product profit progress proof
    public put question quick rate read real reason recent remember report research result revenue
    risk rule run safe safety say scale second see service several share short simple size slow
    small smart software someone something source speed spend standard start static step stop story
    strategy strong study success supply support system take talent team tech tell test think third
    time today together tomorrow top total trade traffic true trust truth try turn type unlike usage
    use user value volume want watch water weak welcome women work world worse worth write wrong
    year yes yesterday";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_names_and_not_openers() {
        for (text, expected) in [
            (
                "Per the European Space Agency's survey, GPT-4o uses x402.",
                "European Space Agency|GPT-4o|x402",
            ),
            ("Nokia raised $5M in May. Growth slowed.", "Nokia|May"),
            ("Imagine Lisbon: Harbours closed, and I left.", "Lisbon"),
            ("Airbus's iPad app, v2.1, needs 16GB.", "Airbus|iPad"),
            ("Sherlock Holmes met Dr. Watson.", "Sherlock Holmes|Dr|Watson"),
        ] {
            let found: Vec<_> = names(text).into_iter().map(|name| name.text).collect();
            assert_eq!(found.join("|"), expected, "{text}");
        }
    }
}
