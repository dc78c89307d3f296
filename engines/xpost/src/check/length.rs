//! Text as X sees it: its weighted length, and the links and mentions that X would find in it.

use twitter_text::extractor::Extractor;
use twitter_text::{ParserBackend, parse_with_parser_backend};

/// The most that one part of a thread may weigh.
pub const PART: usize = 280;
/// The length that a long post aims to reach.
pub const LONG_LEAST: usize = 1_500;
/// The most that a long post may weigh.
pub const LONG_MOST: usize = 2_200;

/// More bytes than any link or any post has, and than the parser can take in good time.
pub const LONGEST_WORD: usize = 4_500;

/// The crate's default backend misses links that have no scheme, such as `example.com`.
const BACKEND: ParserBackend = ParserBackend::External;

/// X's weighted length: most scripts count 1, CJK and emoji 2, any link 23.
pub fn weight(text: &str) -> usize {
    // Nothing that X counts as one spans a space, and the parser is slow: most words can skip it.
    text.split_inclusive([' ', '\n']).map(word_weight).fold(0, usize::saturating_add)
}

fn word_weight(word: &str) -> usize {
    let is_plain = |c: char| c.is_ascii() || ('\u{2010}'..='\u{201F}').contains(&c);
    let is_wide =
        |c: char| matches!(c, '、' | '。' | 'ぁ'..='ゖ' | 'ァ'..='ー' | '一'..='鿿' | '！'..='～');
    let is_simple = word.chars().all(|c| is_plain(c) || is_wide(c)) && !may_hold_link(word);
    if is_simple || word.len() > LONGEST_WORD {
        return word.chars().map(|c| if is_plain(c) { 1 } else { 2 }).sum();
    }
    // X's parser gives up on the characters that it refuses; each weighs as much as this one.
    let word = word.replace(is_noncharacter, "\u{FFFD}");
    let parsed = parse_with_parser_backend(&word, twitter_text_config::config_v3(), true, BACKEND);
    usize::try_from(parsed.weighted_length).unwrap_or(usize::MAX)
}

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
    let suspect = |word: &&str| may_hold_link(word) || word.contains(['@', '＠', '$']);
    let text = &text.split_whitespace().filter(suspect).collect::<Vec<_>>().join(" ");
    let extractor = Extractor::with_parser_backend(BACKEND);
    // The search for all entities at once misses links that have no scheme.
    if let Some(link) = extractor.extract_urls(text).first() {
        return Some(format!("a link ({link})"));
    }
    if let Some(name) = extractor.extract_mentioned_screennames(text).first() {
        return Some(format!("a mention (@{})", name.trim_start_matches('@')));
    }
    (extractor.extract_cashtags(text).len() > 1).then(|| "more than one cashtag".into())
}

/// Every link has a dot before a letter.
fn may_hold_link(text: &str) -> bool {
    text.split('.').skip(1).any(|rest| rest.starts_with(char::is_alphabetic))
}

fn is_noncharacter(c: char) -> bool {
    matches!(c, '\u{FFFE}' | '\u{FEFF}' | '\u{FFFF}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn weights_follow_the_published_rules() {
        for (text, expected) in [
            ("plain words", 11),
            ("see example.com", 27),
            ("https://example.org/a/very/long/path/that/is/shortened", 23),
            ("a — b", 5),
            ("wait…", 6),
            ("潮汐", 4),
            ("👩‍🔬", 2),
            ("cafe\u{301}", 4),
            ("v1.2 at 3.5%", 12),
        ] {
            assert_eq!(weight(text), expected, "{text}");
        }
    }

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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_shortcut_agrees_with_the_parser(text in "([a-z]{1,5}|com|http://|[0-9]|[ \n.:/@$#,—“•é潮。，のー-]){1,20}") {
            let parsed = parse_with_parser_backend(&text, twitter_text_config::config_v3(), true, BACKEND);
            prop_assert_eq!(weight(&text), usize::try_from(parsed.weighted_length).unwrap());
        }
    }
}
