//! A Quotable prepared for performance: its words, how each is said, and the cards that show them.
//!
//! Words and cards are ranges of the display text, so nothing here can alter what is on screen.

mod cards;
mod chart;
mod spoken;
mod words;

use std::ops::Range;

pub use chart::Chart;
pub use spoken::{Diction, spelt};
use words::Token;
pub use words::{Tone, Word, is_year};

/// One Quotable, cut into words and cards.
#[derive(Debug, Clone)]
pub struct Script {
    pub text: String,
    pub words: Vec<Word>,
    /// Consecutive ranges of `words`.
    pub cards: Vec<Range<usize>>,
}

impl Script {
    /// `context` is more text by the same author; it tells whether a sentence opens with a name.
    pub fn new(text: &str, context: &str, diction: &Diction) -> Self {
        let tokens = words::tokens(text);
        let tones = words::tones(&tokens, context);
        let spoken = spoken::forms(&tokens, diction);
        let cards = cards::group(&tokens, &tones);
        let word = |((token, tone), spoken): ((Token, _), _)| Word {
            span: token.span,
            ends_sentence: token.ends_sentence,
            tone,
            spoken,
        };
        Self {
            text: text.to_owned(),
            words: tokens.into_iter().zip(tones).zip(spoken).map(word).collect(),
            cards,
        }
    }

    /// With no context, in English.
    pub fn plain(text: &str) -> Self {
        Self::new(text, "", &Diction::default())
    }

    /// For a title, whose capitals do not mark names.
    pub fn without_names(mut self) -> Self {
        for word in self.words.iter_mut().filter(|word| word.tone != Tone::Number) {
            word.tone = Tone::Plain;
        }
        self
    }

    pub fn chart(&self) -> Option<Chart> {
        chart::find(&self.text, &self.words)
    }

    /// The display text of a run of words.
    pub fn slice(&self, words: &Range<usize>) -> &str {
        match self.words.get(words.clone()) {
            Some([only]) => &self.text[only.span.clone()],
            Some([first, .., last]) => &self.text[first.span.start..last.span.end],
            _ => "",
        }
    }

    /// The whole Quotable as the voice gets it.
    pub fn spoken(&self) -> String {
        let mut speech = String::new();
        for word in self.words.iter().filter(|word| !word.spoken.is_empty()) {
            if word.is_voiced() {
                speech.push(' ');
            } else if !speech.ends_with(char::is_alphanumeric) {
                continue;
            }
            speech.push_str(&word.spoken);
        }
        speech.trim_start().to_owned()
    }
}

impl Word {
    /// Whether the voice makes a sound for this word.
    pub fn is_voiced(&self) -> bool {
        self.spoken.chars().any(|c| !c.is_whitespace() && !spoken::CLOSING.contains(c))
    }

    /// Whether a speaker would pause after this word.
    pub fn ends_phrase(&self) -> bool {
        self.spoken.ends_with([',', '.', ';', ':', '!', '?'])
    }
}

/// Whether `cards` are exactly `text`, in order, with only the white space between them left out.
pub fn rejoins<'a>(text: &str, cards: impl IntoIterator<Item = &'a str>) -> bool {
    cards
        .into_iter()
        .try_fold(text, |rest, card| rest.trim_start().strip_prefix(card))
        .is_some_and(|rest| rest.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn cards_always_rejoin(text in r"(\PC{1,6}|[a-z]{1,9} |[$€0-9.,%×–/]{1,6} |the |[一-龥，。]{1,12}|[ا-ي]{2,6} |\s){0,30}") {
            let script = Script::plain(&text);
            prop_assert!(rejoins(&text, script.cards.iter().map(|card| script.slice(card))));
            prop_assert!(script.cards.iter().all(|card| !card.is_empty()));
        }

        #[test]
        fn spaced_text_rejoins_with_single_spaces(tokens in prop::collection::vec("[!-~]{1,70}", 1..20)) {
            let text = tokens.join(" ");
            let script = Script::plain(&text);
            let cards: Vec<&str> = script.cards.iter().map(|card| script.slice(card)).collect();
            prop_assert_eq!(cards.join(" "), text);
        }
    }

    #[test]
    fn fuzz_spoken_forms_and_cards() {
        let samples = [
            "On Oct 2, 2025 a $5 billion bet (US$1.2B–$3M/yr, 7€, £5.25) rose 85–99% vs. 12% in the 1990s.",
            "Louis XIV, Annex III, v1.2.3 and Python 3.11: 9 m/s, 21 °C, 10⁻⁷ km², CO₂, 4:1, 2025-11-23.",
            "1 in 1 000 paid € 40 — ~2 400 000 €, from 17 → 12 days; **kwargs, C#, https://a.example/b.",
            "潮汐发电站，2030年建成。 La Rance's 3 of 4 turbines, 5-15 of them, gave 19× and FY25 $228M.",
        ];
        let pronounce = [("La Rance".to_owned(), "la ronce".to_owned())];
        substrate::testing::fuzz(&samples, |text| {
            for is_foreign in [false, true] {
                let diction = Diction { is_foreign, pronounce: pronounce.clone().into() };
                let script = Script::new(text, samples[0], &diction);
                assert!(rejoins(text, script.cards.iter().map(|card| script.slice(card))));
                // A speech program would take these for a command.
                assert!(!spelt(&script.spoken()).contains(|c: char| c.is_control() || c == '['));
                script.chart();
            }
        });
    }

    #[test]
    fn a_lost_changed_or_moved_card_does_not_rejoin() {
        assert!(rejoins("up to 40% less", ["up to", "40% less"]));
        for cards in [&["up to", "40%"][..], &["up to", "41% less"], &["40% less", "up to"]] {
            assert!(!rejoins("up to 40% less", cards.iter().copied()), "{cards:?}");
        }
    }
}
