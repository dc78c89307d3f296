//! Stop words and stems, in English and Spanish.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use super::fold::fold_lower;
use super::plain::{is_ideograph, is_unspaced};
use super::words::{without_accents, without_possessive, words};

/// The language whose stop words, stems and number formats apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// Also used for any language that is not listed.
    #[default]
    English,
    /// With `1.000,5` for a thousand and a half.
    Spanish,
}

/// [`Language::content_words`] in English.
pub fn content_words(text: &str) -> Vec<String> {
    Language::English.content_words(text)
}

/// [`Language::terms`] in English.
pub fn terms(text: &str) -> Vec<String> {
    Language::English.terms(text)
}

impl Language {
    /// The words that are not stop words, in lower case and in order. Hyphens split words.
    ///
    /// Where a script has no spaces, each pair of neighbouring characters stands for a word, and
    /// so does each ideograph.
    pub fn content_words(self, text: &str) -> Vec<String> {
        let text = fold_lower(text);
        let mut found = Vec::new();
        let mut neighbour = None;
        for (at, word) in words(&text) {
            let (end, unspaced) = (at + word.len(), word.starts_with(is_unspaced));
            if let Some((start, _)) = neighbour.filter(|(_, its_end)| unspaced && *its_end == at) {
                found.push(text[start..end].to_owned());
            }
            neighbour = unspaced.then_some((at, end));
            let word = without_possessive(word);
            if word.starts_with(is_ideograph) || !(unspaced || self.is_stop_word(word)) {
                found.push(word.to_owned());
            }
        }
        found
    }

    /// The stems of the content words.
    pub fn terms(self, text: &str) -> Vec<String> {
        let words = self.content_words(text);
        words.iter().map(|word| self.stem(word)).collect()
    }

    /// The stem of a word, in lower case and without accents.
    pub fn stem(self, word: &str) -> String {
        let word = word.to_lowercase();
        if word.len() > 40 || word.starts_with(|c: char| c.is_ascii_digit()) {
            return word.replace(',', "");
        }
        let algorithm = match self {
            Self::English => Algorithm::English,
            Self::Spanish => Algorithm::Spanish,
        };
        without_accents(&Stemmer::create(algorithm).stem(&word))
    }

    /// Whether a lower-case word carries grammar rather than content.
    pub fn is_stop_word(self, word: &str) -> bool {
        static SETS: LazyLock<[HashSet<&str>; 2]> =
            LazyLock::new(|| [ENGLISH, SPANISH].map(|list| list.split_whitespace().collect()));
        SETS[self as usize].contains(word) || word.ends_with("n't")
    }
}

const ENGLISH: &str = "a about above across after again against all almost along already also
    although am among an and another any are around as at be because been before being below
    between both but by can cannot could did do does doing down during each either else etc even
    ever every few for from further had has have having he her here hers herself him himself his
    how however i i'd i'll i'm i've if in into is it its itself just let many may me might more most
    much must my myself neither never no nor not now of off on once only onto or other others our
    ours out over own per quite rather s same shall she should since so some still such than that
    the their theirs them themselves then there therefore these they they'll they're they've this
    those though through thus to too toward towards under unless until up upon us very via was we
    we'll we're we've were what when where whereas whether which while who whom whose why will with
    within without would yet you you'll you're you've your yours yourself";

const SPANISH: &str = "a al algo algunas algunos ante antes aquel aquella así aun aunque aún bajo
    cada como con contra cual cuales cuando cuál cómo de del desde donde durante e el ella ellas
    ello ellos en entre era eran es esa esas ese eso esos esta estaba estas este esto estos está
    están fue fueron ha haber había han hacia hasta hay la las le les lo los me mediante mi mientras
    mismo mucho muchos muy más ni no nos nosotros nuestra nuestro nunca o otra otras otro otros para
    pero poco por porque puede pueden que quien quienes qué se sea según ser si sido sin sino sobre
    solo son su sus sí también tan tanto te tiene tienen toda todas todo todos tras tu u un una unas
    uno unos y ya yo él";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_words_drop_grammar_and_keep_figures() {
        assert_eq!(
            content_words("NASA’s long-range probes don't cost 1,000.5 in 東京."),
            ["nasa", "long", "range", "probes", "cost", "1,000.5", "東", "東京", "京"]
        );
    }

    #[test]
    fn forms_of_a_word_share_a_term() {
        assert_eq!(terms("Measuring the cafés"), terms("measured cafe\u{301}"));
        let spanish = Language::Spanish;
        assert_eq!(spanish.terms("las evaluaciones"), spanish.terms("Evaluación"));
    }
}
