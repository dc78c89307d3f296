//! How well a finding does away from its paper, measured by its shape and not by its vocabulary.

use std::collections::BTreeSet;

use super::{content_words, is_self_contained, names, numbers, sentences, terms};

/// What a stranger would make of one finding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appeal {
    /// From about 0 to 10. See [`Appeal::FAIR`] and [`Appeal::STRONG`].
    pub score: f64,
    /// It points at nothing outside itself.
    pub stands_alone: bool,
    /// It is made of whole sentences: not a heading, a caption or a row of a table.
    pub is_prose: bool,
}

impl Appeal {
    /// The least score of a finding that is worth quoting.
    pub const FAIR: f64 = 5.0;
    /// The least score of one that can lead.
    pub const STRONG: f64 = 6.5;
}

/// Weighs the display text of a finding. `topic` is its paper's title, or empty.
pub fn appeal(text: &str, topic: &str) -> Appeal {
    let words: Vec<&str> =
        text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).collect();
    let count = words.len();
    let figures = numbers(text);
    let named = names(text);
    let topic = term_set(topic);
    let is_known = |word: &str| !term_set(word).is_disjoint(&topic);
    // Abbreviations and identifiers, which a stranger knows only if the title has them.
    let jargon: BTreeSet<&str> = (words.iter().flat_map(|word| word.split(['/', '-', '\'', '’'])))
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| word.starts_with(char::is_alphabetic) && word.chars().count() > 2)
        .filter(|word| 2 * word.matches(char::is_lowercase).count() <= word.chars().count())
        .filter(|word| word.contains(char::is_uppercase) && !is_known(word))
        .collect();
    let marks = text.matches([';', '(', '[', '{', '=', '_', '#', '→', '§', '|']).count()
        + text.matches(" / ").count()
        + text.matches(" + ").count();
    let opening = words.iter().take(8).copied().collect::<Vec<_>>().join(" ");
    let has_subject = !names(&opening).is_empty() || is_known(&opening);
    let stands_alone = is_self_contained(text);
    let is_prose = 4 * marks < count.max(1) && is_prose(text);

    let when = |holds: bool, worth: f64| if holds { worth } else { 0.0 };
    let beyond = |found: usize, free: usize, each: f64| found.saturating_sub(free) as f64 * each;
    let merits = when(stands_alone, 3.0)
        + when(is_prose, 2.0)
        + when(!figures.is_empty(), 0.5)
        // A share, a price or a multiple says more than a date or a version.
        + when(figures.iter().any(|figure| figure.unit.is_some()), 1.25)
        + when(!named.is_empty(), 0.5)
        + when(has_subject, 0.75)
        + 0.4 * term_set(text).intersection(&topic).count().min(3) as f64;
    let faults = beyond(figures.len(), 4, 0.4)
        + beyond(jargon.len(), 1, 0.5)
        + beyond(marks, 0, 0.45)
        + beyond(text.matches(", ").count(), 3, 0.3)
        + beyond(count, 32, 0.08)
        + beyond(10, count, 0.3)
        // "The catch: …" answers something that the reader has not seen.
        + when(words.iter().take(4).any(|word| word.ends_with(':')), 1.25)
        + when(text.contains("://") || text.trim_end().ends_with('?'), 1.5);
    Appeal { score: merits - faults, stands_alone, is_prose }
}

/// Sentences end in a stop and are held together by grammar, of which a caption has next to none.
fn is_prose(text: &str) -> bool {
    let grammar = |text: &str| {
        let words = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
        words.filter(|word| content_words(word).is_empty()).count()
    };
    // The stop words are English; other text is judged by its punctuation alone.
    let foreign = text.chars().filter(|c| c.is_alphabetic() && !c.is_ascii()).count() > 2;
    let is_whole = |sentence: &str| {
        let words = sentence.split_whitespace().count();
        let stopped = sentence.trim_end_matches(['"', '”', '’', ')', '»']);
        (stopped.ends_with(['.', '!', '?', '。']) || words > 9)
            && (foreign || (words > 3 && 12 * grammar(sentence) >= words))
    };
    sentences(text).into_iter().all(|range| is_whole(&text[range]))
}

/// The places of at most `most` of the scored findings, best first. Each is marked down for its
/// likeness to those before it, and one that only repeats another is left out.
pub fn varied<'a>(findings: impl IntoIterator<Item = (&'a str, f64)>, most: usize) -> Vec<usize> {
    const REPEAT: f64 = 0.75;
    struct Open {
        place: usize,
        terms: BTreeSet<String>,
        score: f64,
        likeness: f64,
    }
    let open = |(place, (text, score)): (usize, (&str, f64))| {
        // Authors put their broadest findings first.
        let score = score + 1.0 / (1.0 + place as f64 / 3.0);
        Open { place, terms: term_set(text), score, likeness: 0.0 }
    };
    let mut pool: Vec<Open> = findings.into_iter().enumerate().map(open).collect();
    let mut order = Vec::new();
    while order.len() < most {
        let merit = |at: &usize| pool[*at].score - 4.0 * pool[*at].likeness;
        let best = (0..pool.len()).rev().max_by(|a, b| merit(a).total_cmp(&merit(b)));
        let Some(best) = best.map(|at| pool.remove(at)) else { break };
        order.push(best.place);
        pool.retain_mut(|other| {
            other.likeness = other.likeness.max(overlap(&other.terms, &best.terms));
            other.likeness < REPEAT
        });
    }
    order
}

/// The share of the shorter finding's words that the other has too, from 0 to 1.
fn overlap(one: &BTreeSet<String>, other: &BTreeSet<String>) -> f64 {
    one.intersection(other).count() as f64 / one.len().min(other.len()).max(1) as f64
}

fn term_set(text: &str) -> BTreeSet<String> {
    terms(text).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_fault_costs_a_finding_its_place() {
        let score = |text| appeal(text, "Waiting times in port").score;
        let good = score("Maersk cut waiting at the port of Rotterdam by 40% in 2024.");
        assert!(good >= Appeal::STRONG, "{good}");
        for worse in [
            "It cut waiting at the port of Rotterdam by 40% in 2024.",
            "The catch: Maersk cut waiting at the port of Rotterdam by 40% in 2024.",
            "Maersk cut TEU waiting at the APMT and RWG berths of the ECT port by 40% in 2024.",
            "Maersk operates some of the cranes that stand in Rotterdam.",
            "40% less waiting. Maersk's Rotterdam port baseline.",
            "Maersk $4B / 40% / 12 berths; Rotterdam 2024 + Antwerp 2025 (est.)",
        ] {
            assert!(score(worse) < good - 1.0, "{worse}: {}", score(worse));
        }
    }

    #[test]
    fn a_repeat_is_left_out_and_a_near_one_falls_behind() {
        let findings = [
            ("The Orkney turbine met 40% of winter demand on the island.", 8.0),
            ("On the island, 40% of winter demand was met by the Orkney turbine.", 8.0),
            ("The Orkney turbine cost less than a cable to the island.", 8.0),
            ("La Rance has kept 24 generators turning since 1966.", 7.5),
        ];
        assert_eq!(varied(findings, 9), [0, 3, 2]);
    }
}
