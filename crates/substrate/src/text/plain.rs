//! Small functions of plain text.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// With single spaces for line ends, tabs and control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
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

/// The runs of letters and digits.
pub fn bare_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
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

/// The known name that a mistyped one most resembles, if any does.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&typed, name), name));
    scored
        .filter(|(score, _)| *score > 0.78)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
