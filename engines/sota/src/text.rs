//! Small functions that keep outside text as text, and make names from it.

use substrate::{
    pattern,
    text::{Language, bare_words, one_line, unaccented},
};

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

/// Words joined by hyphens, for a file name. A long text keeps its first words.
pub fn kebab(text: &str) -> String {
    let text = unaccented(text).replace("++", "pp");
    let mut name = bare_words(&text).collect::<Vec<_>>().join("-");
    if name.len() > 60 {
        let cut = name.floor_char_boundary(61);
        name.truncate(name[..cut].rfind('-').unwrap_or(cut));
    }
    name
}

/// Its letters and digits alone, to compare titles however they were broken and spaced.
pub fn squashed(text: &str) -> String {
    bare_words(&unaccented(text)).collect()
}

/// The first `limit` words, with an ellipsis if there were more.
pub fn shorten(text: &str, limit: usize) -> String {
    let mut all = text.split_whitespace();
    let kept = all.by_ref().take(limit).collect::<Vec<_>>().join(" ");
    if all.next().is_some() { kept + "…" } else { kept }
}

/// The built-in language whose stop words are commonest in the opening of a text.
pub fn language_of(text: &str) -> Language {
    let opening = text[..text.floor_char_boundary(2_000)].to_lowercase();
    let count =
        |language: Language| bare_words(&opening).filter(|w| language.is_stop_word(w)).count();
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
