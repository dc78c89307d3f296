//! Words in any script: finding, counting, comparing and listing them.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::fold::fold_lower;
pub(super) use super::plain::{is_in, is_unspaced};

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

/// Whether `needle` occurs in `haystack` once both are folded and in lower case.
pub fn contains_folded(haystack: &str, needle: &str) -> bool {
    fold_lower(haystack).contains(&fold_lower(needle))
}

/// Whether the words of `phrase` stand together in `text`, whatever their case and punctuation.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let spaced = |text: &str| -> String {
        words(&fold_lower(text)).flat_map(|(_, word)| [" ", without_possessive(word)]).collect()
    };
    let phrase = spaced(phrase);
    !phrase.is_empty() && (spaced(text) + " ").contains(&(phrase + " "))
}

pub(super) fn without_possessive(word: &str) -> &str {
    (word.strip_suffix("'s").or_else(|| word.strip_suffix("’s"))).unwrap_or(word)
}

/// In lower case and without accents, for comparing and sorting.
pub fn unaccented(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut rest = text;
    loop {
        let (ascii, more) =
            rest.split_at(rest.bytes().position(|b| !b.is_ascii()).unwrap_or(rest.len()));
        result.push_str(ascii);
        let mut chars = more.chars();
        let Some(c) = chars.next() else { break };
        rest = chars.as_str();
        for c in c.to_lowercase().nfkd().filter(|&c| !is_combining_mark(c)) {
            match c {
                'ł' => result.push('l'),
                'ø' => result.push('o'),
                'đ' => result.push('d'),
                'ß' => result.push_str("ss"),
                '\u{ad}' => {}
                c => result.push(c),
            }
        }
    }
    result.make_ascii_lowercase();
    result
}

/// The word without the accents of the Latin, Greek and Cyrillic alphabets.
pub(super) fn without_accents(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    word.nfkd().filter(|c| !is_accent(*c)).nfc().collect()
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

/// With its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// "a, b and c", with the given word for "and".
pub fn listed(items: &[impl AsRef<str>], and: &str) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {and} {last}", rest.join(", ")),
        _ => items.concat(),
    }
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
