//! Answers to a title that asks why. A ranking by subject cannot tell the causes of a thing from
//! its consequences, but the side of a causal connective on which the thing stands can.

use std::collections::{BTreeMap, BTreeSet};

use substrate::text::{is_in, is_self_contained, terms, words};
use substrate::{Result, pattern};

use super::encoder::Nearness;
use super::query::is_akin;
use super::rank::best_first;
use crate::prose::{self, plain};
use crate::source::Source;

/// A cause and its effect are named within this many words of their connective.
const NEAR_WORDS: usize = 7;
/// The most names that are encoded.
const SHORTLIST: usize = 200;
/// A source is weighed by this many of its answers.
const BEST_ANSWERS: usize = 3;
/// The least cosine of a question with the name of what it asks about.
const SAME_THING: f64 = 0.45;

type Terms = BTreeSet<String>;

/// What a title wants explained.
pub struct Question {
    /// Its terms, in each way that it is put.
    wordings: Vec<Terms>,
}

impl Question {
    /// Of "Why do tides turn?", "What causes tides?" or "The causes of tides". The `note` may put
    /// it in other words.
    pub fn of(title: &str, note: &str) -> Option<Self> {
        let wordings = Vec::from_iter([asked(title)?].into_iter().chain(asked(note)));
        Some(Self { wordings })
    }

    /// From 0 to 1: how much of the question is in what a sentence explains. Nothing is its own cause.
    pub fn answer(&self, sentence: &str) -> f64 {
        let share = |asked: &Terms, text: &str| {
            let own = terms(text);
            let has = |one: &&String| own.iter().any(|term| term == *one || is_akin(term, one));
            asked.iter().filter(has).count() as f64 / asked.len() as f64
        };
        let of_link = |link: Link| {
            let is_circular = |asked| share(asked, link.cause) >= 1.0;
            let open = self.wordings.iter().take_while(|asked| !is_circular(asked));
            open.map(|asked| share(asked, link.effect)).fold(0.0, f64::max)
        };
        let is_denied =
            |link: &Link| words(link.cause).last().is_some_and(|(_, word)| word == "not");
        links(&plain(sentence))
            .filter(|link| !is_denied(link))
            .map(of_link)
            .fold(0.0, f64::max)
            .powi(2)
    }

    /// From 0 to 1: how well a source answers, in sentences that can be quoted.
    pub fn weigh(&self, source: &Source) -> f64 {
        let mut answers = Vec::new();
        for block in prose::read(&source.text).blocks.iter().filter(|block| block.is_prose()) {
            let texts = block.sentences().into_iter().map(|range| &block.text[range]);
            answers.extend(texts.filter_map(|text| {
                Some(self.answer(text)).filter(|answer| *answer > 0.0 && is_self_contained(text))
            }));
        }
        let best = best_first(&answers).into_iter().take(BEST_ANSWERS);
        (best.map(|at| answers[at].powi(2)).sum::<f64>() / BEST_ANSWERS as f64).sqrt()
    }
}

/// The sources' own word for what a general question describes, as "erosion" for "Why do cliffs
/// crumble?". It is in one of their titles, they give causes of it, and the encoder finds it near.
pub fn name(title: &str, sources: &[Source], nearness: Nearness) -> Result<Option<String>> {
    let is_general = pattern!(r"(?i)^why (do|does|is|are) ").is_match(title);
    let Some(asked) = asked(title).filter(|asked| is_general && asked.len() > 1) else {
        return Ok(None);
    };
    let titles =
        Vec::from_iter(sources.iter().map(|source| Terms::from_iter(terms(&source.title))));
    if titles.iter().any(|title| asked.is_subset(title)) {
        return Ok(None);
    }
    let whole_effect = pattern!(r"^(?: \p{Ll}+){0,2} \**(\p{Ll}+)\**[.,;]");
    let mut effects: BTreeMap<&str, usize> = BTreeMap::new();
    for text in sources.iter().map(|source| &source.text) {
        let after = cause_first().find_iter(text).map(|found| &text[found.end()..]);
        let nouns = after.filter_map(|after| whole_effect.captures(after)?.get(1));
        nouns.for_each(|noun| *effects.entry(noun.as_str()).or_default() += 1);
    }
    let is_subject =
        |term: &String| !asked.contains(term) && titles.iter().any(|own| own.contains(term));
    effects.retain(|noun, times| *times > 1 && terms(noun).iter().any(is_subject));
    let names = Vec::from_iter(effects.into_keys().take(SHORTLIST));
    let cosines = nearness(&names)?;
    let best = best_first(&cosines).into_iter().find(|&at| cosines[at] >= SAME_THING);
    Ok(best.map(|at| names[at].to_owned()))
}

fn asked(title: &str) -> Option<Terms> {
    let title = plain(title).to_lowercase();
    let asked = title.split([':', '?', '.']).map(str::trim).find_map(|clause| {
        clause.strip_prefix("why ").or_else(|| {
            let found = cause_first().find(clause)?;
            // "Sources of energy" and "The rise to power" ask nothing.
            let is_noun = ["cause", "reason"].iter().any(|noun| found.as_str().starts_with(noun));
            let asks = clause.starts_with("what ") || is_noun && found.as_str().contains(' ');
            asks.then_some(&clause[found.end()..])
        })
    })?;
    Some(Terms::from_iter(terms(asked))).filter(|terms| !terms.is_empty())
}

/// The words on each side of a connective.
struct Link<'a> {
    cause: &'a str,
    effect: &'a str,
}

/// A definition counts as one too, since it explains its subject.
fn links(sentence: &str) -> impl Iterator<Item = Link<'_>> {
    let effect_first = pattern!(
        r"(?x) \b(because|due\ to|(caused|driven|triggered|explained)\ by|(a|the)\ result\ of
        | (result|stem|arise)(s|ed)?\ from | (occur|arise|happen)s?\ (when|if))\b"
    );
    let backward = effect_first.find_iter(sentence).map(|found| Link {
        cause: first_words(&sentence[found.end()..]),
        effect: last_words(&sentence[..found.start()]),
    });
    let forward = cause_first().captures_iter(sentence).filter_map(|found| {
        let (before, after) =
            (&sentence[..found.get(0)?.start()], &sentence[found.get(0)?.end()..]);
        // "The causes of tides are…" gives them, and "The causes of tides puzzled Galileo" does not.
        let gives = found.name("noun").is_none()
            || words(after).any(|(_, word)| is_in("is are was were be include", word));
        let is_active = !after.starts_with(" by ");
        (gives && is_active).then(|| Link { cause: last_words(before), effect: first_words(after) })
    });
    let fronted = sentence.strip_prefix("Because ").and_then(|rest| rest.split_once(", "));
    let defined = sentence.split_once(" is a ").filter(|(subject, _)| !subject.contains(' '));
    let others = fronted.into_iter().chain(defined.map(|(subject, rest)| (rest, subject)));
    let others = others.map(|(cause, effect)| Link { cause, effect: last_words(effect) });
    backward.chain(forward).chain(others)
}

/// Up to where another clause begins.
fn first_words(text: &str) -> &str {
    let ends = |(number, (_, word)): &(usize, (usize, &str))| {
        *number == NEAR_WORDS || is_in("because but during if when which while", word)
    };
    words(text).enumerate().find(ends).map_or(text, |(_, (end, _))| &text[..end])
}

/// Of the last clause.
fn last_words(text: &str) -> &str {
    let text = text.trim_end_matches([' ', ',']).rsplit([',', ';', ':']).next().unwrap_or(text);
    let skipped = words(text).count().saturating_sub(NEAR_WORDS);
    words(text).nth(skipped).map_or(text, |(start, _)| &text[start..])
}

/// The connectives after which the effect stands.
fn cause_first() -> &'static regex::Regex {
    pattern!(
        r"(?x) \b((?<noun>causes?|reasons?|sources?|origins?)\ (of|for|why|behind) | (is|explains?)\ why
        | (lead(s|ing)?|led|contribut\w+|rise)\ to | result(s|ed|ing)?\ in
        | (caus|driv)(es?|ed|ing) | (push|trigger)(e?s|ed|ing)?)\b"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_title_that_asks_for_a_cause_is_a_question() {
        let asked = |title| Some(Vec::from_iter(asked(title)?).join(" "));
        for title in [
            "Why do harbours silt?",
            "What causes harbour silting?",
            "The causes of harbour silting",
            "Mud: what led to the harbours silting",
        ] {
            assert_eq!(asked(title).as_deref(), Some("harbour silt"), "{title}");
        }
        for title in [
            "Harbour silting",
            "Driving in harbours",
            "What is silt?",
            "Why?",
            "Renewable sources of energy",
            "The rise to power",
            "Contributing to charts",
            "A lost cause at sea",
        ] {
            assert_eq!(asked(title), None, "{title}");
        }
    }

    #[test]
    fn a_subject_whose_causes_are_given_may_be_what_a_question_describes() {
        let text = "# Erosion and tolls\n\nWaves cause **erosion**. Frost leads to slow erosion, \
            and causes cracks. Ice causes cracks. Tolls are high.";
        let sources = [crate::source::tests::source(text)];
        let named = |title, near: &str| {
            let cosine = |text: &&str| if *text == near { 0.6 } else { 0.2 };
            name(title, &sources, &mut |texts| Ok(texts.iter().map(cosine).collect())).unwrap()
        };
        assert_eq!(named("Why Do Cliffs Crumble?", "erosion").as_deref(), Some("erosion"));
        for (title, near) in [
            ("Why do cliffs crumble?", "cracks"),
            ("Why do cliffs crumble?", "tolls"),
            ("Why did the cliff crumble?", "erosion"),
            ("Why are there tolls on erosion?", "erosion"),
        ] {
            assert_eq!(named(title, near), None, "{title} {near}");
        }
    }

    #[test]
    fn a_cause_answers_and_a_consequence_does_not() {
        let question = Question::of("Why do harbours silt?", "").unwrap();
        for (sentence, is_answer) in [
            ("Harbours silt because rivers slow at the sea.", true),
            ("Because rivers slow at the sea, harbours silt.", true),
            ("Slow rivers lead to the silting of harbours.", true),
            ("Harbour silting is caused by slow rivers.", true),
            ("The cause of harbour silting is a slow river.", true),
            ("Ships run aground because harbours silt.", false),
            ("Because harbours silt, ships run aground.", false),
            ("The silting of harbours leads to wrecks.", false),
            ("The causes of harbour silting puzzled the Romans.", false),
            ("Harbour silting leads to more harbour silting.", false),
            ("Fast rivers do not cause harbours to silt.", false),
            ("Mud causes wrecks when harbours silt.", false),
            ("Harbours silt in every country.", false),
        ] {
            assert_eq!(question.answer(sentence) > 0.5, is_answer, "{sentence}");
        }
    }
}
