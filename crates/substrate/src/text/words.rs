//! Words in any script, and stop words and stems in English and Spanish.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use super::fold::{fold_lower, without_accents};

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

/// Each word with its byte offset. `don't` and `1,000.5` are one word, and so is each character
/// of a script without spaces.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut last) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let (mut end, alone) = (start + last.len_utf8(), is_unspaced(last));
        while let Some(&(at, c)) = chars.peek() {
            let after = at + c.len_utf8();
            let joins = match c {
                _ if !c.is_ascii() && is_combining_mark(c) => true,
                _ if alone => false,
                '\'' | '’' => text[after..].starts_with(char::is_alphabetic),
                '.' | ',' => last.is_ascii_digit() && text[after..].starts_with(char::is_numeric),
                _ => c.is_alphanumeric() && !is_unspaced(c),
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

/// What stands between spaces, but for lone dashes and other marks. In a script without spaces,
/// a word is two characters of Chinese or Japanese, or four of another.
pub fn word_count(text: &str) -> usize {
    let quarters = |c: char| if c >= '\u{3000}' { 2 } else { 1 };
    let count = |token: &str| {
        let spaced = token.split(is_unspaced).filter(|word| word.contains(char::is_alphanumeric));
        let unspaced: usize = token.chars().filter(|c| is_unspaced(*c)).map(quarters).sum();
        spaced.count() + unspaced.div_ceil(4)
    };
    text.split_whitespace().map(count).sum()
}

/// Whether the words of `phrase` stand together in `text`, whatever their case and punctuation.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let spaced = |text: &str| -> String {
        words(&fold_lower(text)).flat_map(|(_, word)| [" ", without_possessive(word)]).collect()
    };
    let phrase = spaced(phrase);
    !phrase.is_empty() && (spaced(text) + " ").contains(&(phrase + " "))
}

/// Whether it is a letter of a script that has no spaces between words: Chinese, Japanese, Thai,
/// Lao, Burmese or Khmer.
pub fn is_unspaced(c: char) -> bool {
    let is_letter = matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}' | '\u{3041}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}');
    is_letter || is_ideograph(c)
}

pub(super) fn without_possessive(word: &str) -> &str {
    (word.strip_suffix("'s").or_else(|| word.strip_suffix("’s"))).unwrap_or(word)
}

/// Whether `word` is in a list of words separated by white space.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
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
    fn words_are_counted_and_found_in_any_script() {
        for (text, count, phrase, absent) in [
            ("Neap\u{a0}tides — twice a month", 5, "NEAP tides", "tide"),
            ("东海的潮汐发电站有12台机组。", 7, "潮汐发电", "汐潮"),
            ("有明海のノリ養殖", 4, "ノリ養殖", "海苔"),
            ("น้ำขึ้นวันละสองครั้ง", 5, "น้ำขึ้น", "น้ำลง"),
            ("समुद्र का ज्वार", 3, "ज्वार", "वार"),
        ] {
            assert_eq!(word_count(text), count, "{text}");
            assert!(has_phrase(text, phrase) && !has_phrase(text, absent), "{text}");
        }
    }

    #[test]
    fn forms_of_a_word_share_a_term() {
        assert_eq!(terms("Measuring the cafés"), terms("measured cafe\u{301}"));
        let spanish = Language::Spanish;
        assert_eq!(spanish.terms("las evaluaciones"), spanish.terms("Evaluación"));
    }
}
