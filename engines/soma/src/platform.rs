//! The platforms, the six hook patterns, and scores out of 20.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, pattern, text::pattern::Regex};

/// The least score of a winner.
pub const WINNING: u8 = 17;
/// The least drop from HW's score to CR's that counts as degraded.
const DEGRADING: u8 = 3;

/// In the order that breaks ties.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
pub enum Platform {
    LinkedIn,
    X,
    YouTube,
    Instagram,
    TikTok,
    Bluesky,
    Threads,
    Facebook,
    Newsletter,
}

impl Platform {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
    /// Those of a score line, and of every run unless `platforms` is set.
    pub const USUAL: [Self; 5] =
        [Self::LinkedIn, Self::X, Self::YouTube, Self::Instagram, Self::TikTok];

    /// Reads a name as agents and people write it: `X/Twitter`, `youtube_shorts`, `LI`.
    pub fn named(text: &str) -> Option<Self> {
        let lower = text.to_lowercase().replace('𝕏', "x");
        let mut words = lower.split(|c: char| !c.is_ascii_alphabetic()).filter(|w| !w.is_empty());
        match words.next()? {
            "linkedin" | "linked" | "li" => Some(Self::LinkedIn),
            "x" | "twitter" => Some(Self::X),
            "youtube" | "yt" => Some(Self::YouTube),
            "instagram" | "ig" => Some(Self::Instagram),
            "tiktok" | "tik" | "tt" => Some(Self::TikTok),
            "bluesky" | "bsky" | "bs" => Some(Self::Bluesky),
            "threads" | "th" => Some(Self::Threads),
            "facebook" | "fb" => Some(Self::Facebook),
            "newsletter" | "nl" => Some(Self::Newsletter),
            _ => None,
        }
    }

    /// Reads a name that the owner typed.
    pub fn parse(text: &str) -> Result<Self> {
        Self::named(text).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|it| it.to_string().to_lowercase()).collect();
            Error::usage(format!("`{text}` is not a platform; they are {}", names.join(", ")))
        })
    }

    fn code(self) -> &'static str {
        ["LI", "X", "YT", "IG", "TT", "BS", "TH", "FB", "NL"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Pattern {
    P1,
    P2,
    P3,
    P4,
    P5,
    P6,
}

impl Pattern {
    pub const ALL: [Self; 6] = [Self::P1, Self::P2, Self::P3, Self::P4, Self::P5, Self::P6];

    /// The first pattern that a label mentions. `P1a` is a kind of `P1`.
    pub fn mentioned(label: &str) -> Option<Self> {
        let digit = |at: usize| {
            let digit = label[at + 1..].bytes().next().filter(|d| (b'1'..=b'6').contains(d))?;
            let alone = !label[..at].ends_with(char::is_alphanumeric)
                && !label[at + 2..].starts_with(char::is_numeric);
            alone.then(|| Self::ALL[usize::from(digit - b'1')])
        };
        label.match_indices(['P', 'p']).find_map(|(at, _)| digit(at))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::P1 => "hard statistic",
            Self::P2 => "unpopular opinion",
            Self::P3 => "curiosity gap",
            Self::P4 => "direct result",
            Self::P5 => "community framing",
            Self::P6 => "pattern interrupt",
        }
    }

    /// As a row shows it.
    pub fn label(pattern: Option<Self>) -> String {
        pattern.map_or("unknown".to_owned(), |pattern| format!("{pattern:?}"))
    }
}

/// Each platform's score, from 0 to 20. It is empty for unscored work.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scores(pub BTreeMap<Platform, u8>);

impl Scores {
    /// The form in which a reply carries its own scores.
    pub fn line() -> &'static Regex {
        pattern!(r"(?-u)LI: ?(\d+)[ ,|]+X: ?(\d+)[ ,|]+YT: ?(\d+)[ ,|]+IG: ?(\d+)[ ,|]+TT: ?(\d+)")
    }

    /// The first score line of a reply, unless one of its scores is above 20.
    pub fn carried_by(reply: &str) -> Option<Self> {
        let found = Self::line().captures(reply)?;
        let score = |platform: Platform| {
            Some((platform, found[platform as usize + 1].parse().ok().filter(|n| *n <= 20)?))
        };
        Platform::USUAL.into_iter().map(score).collect::<Option<_>>().map(Self)
    }

    /// Reads a row's field, which may name only some platforms, in any order.
    pub fn in_field(field: &str) -> Option<Self> {
        let (mut scores, mut pieces) = (BTreeMap::new(), field.split(':'));
        let mut name = pieces.next()?;
        for piece in pieces {
            let piece = piece.trim_start();
            let (digits, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            scores.insert(Platform::named(name)?, digits.parse().ok().filter(|n| *n <= 20)?);
            name = rest;
        }
        (!scores.is_empty()).then_some(Self(scores))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Platform, u8)> {
        self.0.iter().map(|(platform, score)| (*platform, *score))
    }

    /// The highest score; of equals, the earliest platform's.
    pub fn best(&self) -> Option<(Platform, u8)> {
        self.iter().rev().max_by_key(|(_, score)| *score)
    }

    /// Each platform that `later` degrades, as `X: 18 → 15`.
    pub fn degraded_in(&self, later: &Self) -> Vec<String> {
        let fall = |(platform, before): (Platform, u8)| {
            let after = *later.0.get(&platform)?;
            (before.saturating_sub(after) >= DEGRADING)
                .then(|| format!("{platform}: {before} → {after}"))
        };
        self.iter().filter_map(fall).collect()
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.iter().map(|(p, score)| format!("{}:{score}", p.code())).collect();
        if pairs.is_empty() { f.write_str("UNSCORED") } else { f.write_str(&pairs.join(" ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(line: &str) -> Scores {
        Scores::carried_by(line).unwrap()
    }

    #[test]
    fn ties_go_to_the_earlier_platform() {
        for (line, best) in [
            ("LI:18 X:18 YT:18 IG:18 TT:18", Platform::LinkedIn),
            ("LI:17 X:18 YT:18 IG:18 TT:18", Platform::X),
            ("LI:17 X:17 YT:18 IG:18 TT:18", Platform::YouTube),
            ("LI:17 X:17 YT:17 IG:18 TT:18", Platform::Instagram),
            ("LI:17 X:17 YT:17 IG:17 TT:18", Platform::TikTok),
        ] {
            assert_eq!(scores(line).best(), Some((best, 18)), "{line}");
        }
    }

    #[test]
    fn a_score_above_twenty_voids_the_line() {
        assert_eq!(
            scores("Scores: LI:20 X:0 YT:7 IG:17 TT:18.").to_string(),
            "LI:20 X:0 YT:7 IG:17 TT:18"
        );
        for line in ["LI:21 X:18 YT:17 IG:17 TT:18", "LI:9999 X:1 YT:1 IG:1 TT:1", "LI:19 X:18"] {
            assert_eq!(Scores::carried_by(line), None, "{line}");
        }
    }

    #[test]
    fn a_drop_of_three_is_degraded_and_of_two_is_not() {
        let fallen = scores("LI:19 X:18 YT:17 IG:17 TT:18")
            .degraded_in(&scores("LI:17 X:15 YT:20 IG:17 TT:18"));
        assert_eq!(fallen, ["X: 18 → 15"]);
    }

    #[test]
    fn patterns_are_found_only_as_words() {
        let found = ["P1a", "(pattern p6)", "P7", "MP3", "P10", "P"].map(Pattern::mentioned);
        assert_eq!(found, [Some(Pattern::P1), Some(Pattern::P6), None, None, None, None]);
    }
}
