//! Text as X sees it: its weighted length, and the links and mentions that X would find in it.

use substrate::pattern;
pub use substrate::text::x_length as weight;
use substrate::text::x_links;

/// The most that one part of a thread may weigh.
pub const PART: usize = 280;
/// The length that a long post aims to reach.
pub const LONG_LEAST: usize = 1_500;
/// The most that a long post may weigh.
pub const LONG_MOST: usize = 2_200;

/// More bytes than any link or any post has.
pub const LONGEST_WORD: usize = 4_500;

/// Why X would refuse `text` as one post of at most `limit`, if it would.
pub fn fault(text: &str, limit: usize) -> Option<String> {
    if text.trim().is_empty() {
        return Some("is empty".into());
    }
    if let Some(refused) = text.chars().find(|c| is_refused(*c)) {
        return Some(format!("holds the unprintable character U+{:04X}", u32::from(refused)));
    }
    let weight = weight(text);
    (weight > limit).then(|| format!("weighs {weight} by X's count, and the limit is {limit}"))
}

/// Whether a character has no place in a post.
pub fn is_refused(c: char) -> bool {
    is_noncharacter(c) || (c.is_control() && c != '\n')
}

/// What X would act on in `text`, in words: a link that it charges for, an account that it
/// notifies, or a second cashtag, which it refuses.
pub fn side_effect(text: &str) -> Option<String> {
    if let Some(link) = x_links(text).into_iter().next() {
        return Some(format!("a link ({})", &text[link]));
    }
    let tags = pattern!(r"(?-u:\B)(?:[@＠]([A-Za-z0-9_]+)|\$[A-Za-z]{1,6}(?-u:\b))");
    let tags: Vec<_> = tags.captures_iter(text).collect();
    match tags.iter().find_map(|tag| tag.get(1)) {
        Some(name) => Some(format!("a mention (@{})", name.as_str())),
        None => (tags.len() > 1).then(|| "more than one cashtag".into()),
    }
}

fn is_noncharacter(c: char) -> bool {
    matches!(c, '\u{FFFE}' | '\u{FEFF}' | '\u{FFFF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_mentions_and_cashtags_are_found() {
        for (text, expected) in [
            ("Booking.com grew.", Some("a link (Booking.com)")),
            ("Read AGENTS.md first.", Some("a link (AGENTS.md)")),
            ("Use the @final decorator.", Some("a mention (@final)")),
            ("$ABC rose and $XYZ fell.", Some("more than one cashtag")),
            ("From $5 to $7.5M in the U.S., e.g. with Node.js.", None),
        ] {
            assert_eq!(side_effect(text).as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn the_limit_is_inclusive_and_unprintable_text_is_refused() {
        assert_eq!(fault(&"a".repeat(280), PART), None);
        assert!(fault(&"a".repeat(281), PART).unwrap().contains("281"));
        assert!(fault("red \u{1b}[31m", PART).unwrap().contains("U+001B"));
        assert!(fault(" \n", PART).unwrap().contains("empty"));
    }
}
