//! Folding away the differences that a reader would not see, before text is compared.

use unicode_normalization::UnicodeNormalization;

/// The text in NFKC, with straight quotes, plain dashes, single spaces and no invisible characters.
/// A power stays one: `10⁷` gives `10^7`.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let push = |c: char| {
        if !c.is_whitespace() {
            folded.push(c);
        } else if !folded.is_empty() && !folded.ends_with(' ') {
            folded.push(' ');
        }
    };
    let plain = text.chars().filter_map(plain);
    if text.is_ascii() {
        plain.for_each(push);
    } else {
        let mut after_digit = false;
        let marked = plain.flat_map(|c| {
            let is_power = std::mem::replace(&mut after_digit, c.is_ascii_digit()) && is_raised(c);
            is_power.then_some('^').into_iter().chain([c])
        });
        marked.nfkc().filter_map(self::plain).for_each(push);
    }
    folded.truncate(folded.trim_end().len());
    folded
}

/// [`fold`], in lower case.
pub fn fold_lower(text: &str) -> String {
    fold(text).to_lowercase()
}

/// Whether it is a superscript digit or sign.
pub(crate) fn is_raised(c: char) -> bool {
    matches!(c, '⁰' | '¹' | '²' | '³' | '⁴'..='⁻')
}

fn plain(c: char) -> Option<char> {
    match c {
        '‘' | '’' | '‚' | '‛' | '′' | 'ʼ' | '´' | '‹' | '›' => Some('\''),
        '“' | '”' | '„' | '‟' | '″' | '«' | '»' => Some('"'),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{ad}'
        | '\u{34f}'
        | '\u{61c}'
        | '\u{180e}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{feff}'
        | '\u{e0000}'..='\u{e007f}' => None,
        _ if c.is_control() && !c.is_whitespace() => None,
        _ => Some(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::contains_folded;

    #[test]
    fn folds_what_a_reader_would_not_see() {
        for (text, folded) in [
            ("  “It’s”\u{a0}\r\n here ", "\"It's\" here"),
            ("3–5 — or −2", "3-5 - or -2"),
            ("e\u{301}\u{200b}ﬃ\u{ad}cace\u{feff}", "éfficace"),
            ("４０％…", "40%..."),
            ("10¹² in 10⁻³ km²", "10^12 in 10^-3 km2"),
        ] {
            assert_eq!(fold(text), folded);
        }
        assert!(contains_folded("The “Café”\nclosed.", "\"cafe\u{301}\" CLOSED"));
        assert!(!contains_folded("The café closed.", "opened"));
    }
}
