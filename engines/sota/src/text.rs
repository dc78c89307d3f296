//! Small functions that keep outside text as text, and make names from it.

use substrate::{pattern, text::Language};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Plain text as Markdown that shows it unchanged, in pandoc as on GitHub. `Code` stays code.
pub fn escape(text: &str) -> String {
    outside_code(&one_line(text), |plain| {
        let special = pattern!(r"[\\`*\[\]<>|^~$@{}]|\b_+|_+\b|&#?\w+;|#$");
        let escaped = special.replace_all(plain, |found: &regex::Captures| {
            let mark = |c: char| if c.is_ascii_punctuation() { format!("\\{c}") } else { c.into() };
            found[0].chars().map(mark).collect::<String>()
        });
        escaped.into_owned()
    })
}

/// Applies `change` to everything but the code spans.
pub fn outside_code(text: &str, change: impl Fn(&str) -> String) -> String {
    let (mut result, mut from) = (String::new(), 0);
    for code in pattern!(r"``[^`\n]+``|`[^`\n]+`").find_iter(text) {
        result += &change(&text[from..code.start()]);
        // Pandoc reads braces straight after code as attributes, which can make it raw HTML.
        result += code.as_str();
        from = code.end();
        if text[from..].starts_with('{') {
            result.push(' ');
        }
    }
    result + &change(&text[from..])
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// In lower case and without accents, for comparing and sorting.
pub fn plain(text: &str) -> String {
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

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Words joined by hyphens, for a file name. A long text keeps its first words.
pub fn kebab(text: &str) -> String {
    let text = plain(text).replace("++", "pp");
    let mut name = words(&text).collect::<Vec<_>>().join("-");
    if name.len() > 60 {
        let cut = name.floor_char_boundary(61);
        name.truncate(name[..cut].rfind('-').unwrap_or(cut));
    }
    name
}

pub fn word_count(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
}

/// The first `limit` words, with an ellipsis if there were more.
pub fn shorten(text: &str, limit: usize) -> String {
    let mut all = text.split_whitespace();
    let kept = all.by_ref().take(limit).collect::<Vec<_>>().join(" ");
    if all.next().is_some() { kept + "…" } else { kept }
}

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

/// A YAML scalar that reads back as this text: bare if that is safe, else quoted.
pub fn yaml(text: &str) -> String {
    let bare = pattern!(r"^(?:\p{L}|\.{0,2}/)(?:[\w ./()-]*[\w/)])?$").is_match(text)
        && !pattern!(r"(?i)^(?:y|n|yes|no|on|off|true|false|null)$").is_match(text);
    if bare { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// Whether a lower-case word is in a list of words separated by white space.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The built-in language whose stop words are commonest in the opening of a text.
pub fn language_of(text: &str) -> Language {
    let opening = text[..text.floor_char_boundary(2_000)].to_lowercase();
    let count = |language: Language| words(&opening).filter(|w| language.is_stop_word(w)).count();
    if count(Language::Spanish) > count(Language::English) {
        Language::Spanish
    } else {
        Language::English
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_text_renders_as_itself() {
        let text = "*a* [b](c) <i>x</i> _d_ snake_case $1 ^2^ @me &amp; \\ `a | b*` ` #";
        let escaped = escape(text);
        let shown = pulldown_cmark::Parser::new(&escaped).filter_map(|event| match event {
            pulldown_cmark::Event::Text(text) => Some(text.to_string()),
            pulldown_cmark::Event::Code(code) => Some(format!("`{code}`")),
            _ => None,
        });
        assert_eq!(shown.collect::<String>(), text);
    }

    #[test]
    fn file_names_are_short_and_safe() {
        assert_eq!(
            kebab("../Razonamiento neurosimbólico: C++?"),
            "razonamiento-neurosimbolico-cpp"
        );
        assert_eq!(kebab(&"tidal ".repeat(40)).len(), 59);
    }
}
