//! What a network takes: how it counts a text, how much fits, and what it would act on.

use std::ops::Range;

use substrate::pattern;
use substrate::text::{x_length, x_links};
use unicode_segmentation::UnicodeSegmentation;

/// More bytes than any link or any part has.
pub const LONGEST_WORD: usize = 4_500;

#[derive(Clone, Copy, Debug)]
pub struct Network {
    pub name: &'static str,
    /// A text's length as the network counts it.
    pub count: fn(&str) -> usize,
    /// The most that one part may count.
    pub part: usize,
    /// The most that a long post may count, where there are long posts.
    pub long: Option<usize>,
    pub has_threads: bool,
    /// Whether `Booking.com` becomes a link there.
    pub links_bare_hosts: bool,
}

impl Network {
    pub const X: Self = Self {
        name: "X",
        count: x_length,
        part: 280,
        long: Some(25_000),
        has_threads: true,
        links_bare_hosts: true,
    };
    /// 300 graphemes, within 3,000 bytes.
    pub const BLUESKY: Self = Self {
        name: "Bluesky",
        count: |text| text.graphemes(true).count().max(text.len().div_ceil(10)),
        part: 300,
        long: None,
        has_threads: true,
        links_bare_hosts: false,
    };
    /// 500 graphemes, of which any link takes 23.
    pub const MASTODON: Self = Self {
        name: "Mastodon",
        count: |text| replace_links(text, |_| "x".repeat(23)).graphemes(true).count(),
        part: 500,
        ..Self::BLUESKY
    };
    /// 500 characters, of which an emoji takes as many as it has bytes.
    pub const THREADS: Self = Self {
        name: "Threads",
        count: |text| text.chars().map(|c| if c < '\u{2190}' { 1 } else { c.len_utf8() }).sum(),
        part: 500,
        long: None,
        ..Self::X
    };
    pub const LINKEDIN: Self = Self {
        name: "LinkedIn",
        count: |text| text.encode_utf16().count(),
        part: 3_000,
        long: Some(3_000),
        has_threads: false,
        links_bare_hosts: true,
    };
    pub const FACEBOOK: Self = Self { name: "Facebook", long: Some(63_206), ..Self::LINKEDIN };

    pub fn length(&self, text: &str) -> usize {
        (self.count)(text)
    }

    /// Whether `text` can be one part.
    pub fn fits(&self, text: &str) -> bool {
        self.length(text) <= self.part
    }

    /// Why `text` would be refused as one post of at most `limit`, if it would.
    pub fn fault(&self, text: &str, limit: usize) -> Option<String> {
        if text.trim().is_empty() {
            return Some("is empty".into());
        }
        if let Some(refused) = text.chars().find(|c| is_unprintable(*c)) {
            return Some(format!("holds the unprintable character U+{:04X}", u32::from(refused)));
        }
        let (length, name) = (self.length(text), self.name);
        (length > limit)
            .then(|| format!("weighs {length} by {name}'s count, and the limit is {limit}"))
    }

    /// What the network would act on in `text`, in words: a link, which X charges for, an account
    /// that it notifies, or a second cashtag, which X refuses.
    pub fn side_effect(&self, text: &str) -> Option<String> {
        let found = if self.links_bare_hosts { x_links(text) } else { links(text) };
        if let Some(link) = found.into_iter().next() {
            return Some(format!("a link ({})", &text[link]));
        }
        let tags = pattern!(r"(?-u:\B)(?:[@＠]([A-Za-z0-9_]+)|\$[A-Za-z]{1,6}(?-u:\b))");
        let tags: Vec<_> = tags.captures_iter(text).collect();
        match tags.iter().find_map(|tag| tag.get(1)) {
            Some(name) => Some(format!("a mention (@{})", name.as_str())),
            None => (tags.len() > 1).then(|| "more than one cashtag".into()),
        }
    }

    /// Whether `text` would be shown as it is, at no charge and with nobody notified.
    pub fn is_inert(&self, text: &str) -> bool {
        !text.contains(is_unprintable) && self.side_effect(text).is_none()
    }
}

/// The addresses that are written out with their scheme, without the sentence's punctuation.
pub fn links(text: &str) -> Vec<Range<usize>> {
    let link = pattern!(r#"https?://(?:[^\s<>"“”()]*(?:[\w/=#%~+-]|\([^\s()]*\)))+"#);
    link.find_iter(text).map(|found| found.range()).collect()
}

/// `text` with each of its [`links`] exchanged.
pub fn replace_links(text: &str, exchange: impl Fn(&str) -> String) -> String {
    let mut replaced = text.to_owned();
    for link in links(text).into_iter().rev() {
        replaced.replace_range(link.clone(), &exchange(&text[link]));
    }
    replaced
}

fn is_unprintable(c: char) -> bool {
    matches!(c, '\u{FFFE}' | '\u{FEFF}' | '\u{FFFF}') || (c.is_control() && c != '\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_network_counts_in_its_own_unit() {
        let text = "潮 👩‍🔬 (https://example.org/a-long-way/to/the_(tide)/tables).";
        let counts = [Network::X, Network::BLUESKY, Network::MASTODON, Network::LINKEDIN];
        assert_eq!(counts.map(|network| network.length(text)), [32, 58, 30, 62]);
        assert!(!Network::BLUESKY.fits(&"👨‍👩‍👧‍👦".repeat(121)), "3,025 bytes");
    }

    #[test]
    fn links_mentions_and_cashtags_are_found() {
        for (text, expected) in [
            ("Booking.com grew.", Some("a link (Booking.com)")),
            ("Use the @final decorator.", Some("a mention (@final)")),
            ("$ABC rose and $XYZ fell.", Some("more than one cashtag")),
            ("From $5 to $7.5M in the U.S., e.g. with Node.js.", None),
        ] {
            assert_eq!(Network::X.side_effect(text).as_deref(), expected, "{text}");
        }
        assert!(Network::BLUESKY.is_inert("Booking.com grew."));
    }

    #[test]
    fn the_limit_is_inclusive_and_unprintable_text_is_refused() {
        let fault = |text: &str| Network::X.fault(text, 280);
        assert_eq!(fault(&"a".repeat(280)), None);
        assert!(fault(&"a".repeat(281)).unwrap().contains("281"));
        assert!(fault("red \u{1b}[31m").unwrap().contains("U+001B"));
        assert!(fault(" \n").unwrap().contains("empty"));
    }
}
