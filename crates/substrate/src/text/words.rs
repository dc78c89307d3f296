//! Words, in any script.

use unicode_normalization::char::is_combining_mark;

use super::fold::fold_lower;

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

pub(super) fn is_ideograph(c: char) -> bool {
    matches!(c, '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
