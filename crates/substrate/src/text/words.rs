//! Words, stop words and stems, in English and Spanish.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use super::fold::{fold_lower, is_accent, without_accents};

/// The language whose stop words, stems and number formats apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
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
    pub fn content_words(self, text: &str) -> Vec<String> {
        words(&fold_lower(text))
            .map(|(_, word)| without_possessive(word))
            .filter(|word| !self.is_stop_word(word))
            .map(str::to_owned)
            .collect()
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

/// Each word with its byte offset. `don't` and `1,000.5` are one word, and so is each ideograph.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut last) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let mut end = start + last.len_utf8();
        while let Some(&(at, c)) = chars.peek().filter(|_| !is_ideograph(last)) {
            let after = at + c.len_utf8();
            let joins = match c {
                '\'' | '’' => text[after..].starts_with(char::is_alphabetic),
                '.' | ',' => last.is_ascii_digit() && text[after..].starts_with(char::is_numeric),
                _ => (c.is_alphanumeric() || is_accent(c)) && !is_ideograph(c),
            };
            if !joins {
                break;
            }
            (last, end) = (c, after);
            chars.next();
        }
        Some((start, &text[start..end]))
    })
}

pub(super) fn without_possessive(word: &str) -> &str {
    (word.strip_suffix("'s").or_else(|| word.strip_suffix("’s"))).unwrap_or(word)
}

/// Whether `word` is in a list of words separated by white space.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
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
            ["nasa", "long", "range", "probes", "cost", "1,000.5", "東", "京"]
        );
    }

    #[test]
    fn forms_of_a_word_share_a_term() {
        assert_eq!(terms("Measuring the cafés"), terms("measured cafe\u{301}"));
        let spanish = Language::Spanish;
        assert_eq!(spanish.terms("las evaluaciones"), spanish.terms("Evaluación"));
    }
}
