//! The links in a text, and its opening.

use substrate::pattern;

/// The web addresses in a text, without the punctuation that follows them.
pub fn urls(text: &str) -> impl Iterator<Item = &str> {
    let found = pattern!(r#"(?i)https?://(?:\[[0-9a-f:]+\])?(?:[^\s<>"“”()\[\]`]|\([^\s()]*\))*"#)
        .find_iter(text);
    found.map(|url| url.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '’', '*']))
}

pub fn without_urls(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    for url in urls(text) {
        let (before, after) = rest.split_once(url).unwrap_or((rest, ""));
        kept.extend([before, " "]);
        rest = after;
    }
    kept + rest
}

/// At most the first `characters` of a text.
pub fn clip(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(at, _)| text[..at].trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_ends_before_the_sentence_does() {
        let text = "See https://example.org/a_(b), [this](http://example.org/c?d=1) or <https://example.org/e>.";
        let found: Vec<_> = urls(text).collect();
        assert_eq!(
            found,
            ["https://example.org/a_(b)", "http://example.org/c?d=1", "https://example.org/e"]
        );
    }
}
