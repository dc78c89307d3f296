//! How long a hook and each part of a post may be, counted as each platform counts.

use substrate::text::{word_count, x_length};
use unicode_segmentation::UnicodeSegmentation;

use crate::{platform::Platform, reply::Part};

/// Why a hook does not fit, if it does not.
pub fn hook(platform: Platform, text: &str) -> Option<String> {
    let characters = text.chars().count();
    let (size, limit, unit) = match platform {
        Platform::LinkedIn => (characters, 210, "characters"),
        Platform::X => (x_length(text), 280, "characters"),
        Platform::YouTube => (characters, 150, "characters"),
        Platform::Instagram => (characters, 2_200, "characters"),
        Platform::TikTok => (word_count(text), 12, "words"),
        Platform::Bluesky | Platform::Threads | Platform::Facebook => {
            (characters, 200, "characters")
        }
        Platform::Newsletter => (characters, 70, "characters"),
    };
    over("hook", size, limit, unit)
}

/// Each reason for which the platform would refuse a part. Scripts and slides have no limit.
pub fn part(platform: Platform, Part { name, text }: &Part) -> Vec<String> {
    let characters = text.chars().count();
    let marked = |mark| {
        text.split_whitespace().filter(|word| word.len() > 1 && word.starts_with(mark)).count()
    };
    let limits = match (platform, name.as_str()) {
        (Platform::LinkedIn, "first comment") => vec![(characters, 1_250, "characters")],
        (Platform::LinkedIn, _) => vec![(characters, 3_000, "characters")],
        (Platform::X, _) => vec![(x_length(text), 280, "characters")],
        (Platform::YouTube, "title") => vec![(characters, 100, "characters")],
        (Platform::YouTube, "tags") => vec![(characters, 500, "characters")],
        (Platform::YouTube, "description" | "post") => vec![(text.len(), 5_000, "bytes")],
        (Platform::Instagram, "caption" | "post" | "hashtags") => {
            vec![
                (characters, 2_200, "characters"),
                (marked('#'), 5, "hashtags"),
                (marked('@'), 20, "mentions"),
            ]
        }
        (Platform::TikTok, "caption" | "post") => {
            vec![(text.encode_utf16().count(), 2_200, "UTF-16 units")]
        }
        (Platform::Bluesky, _) => {
            vec![(text.graphemes(true).count(), 300, "characters"), (text.len(), 3_000, "bytes")]
        }
        (Platform::Threads, _) => {
            vec![(characters, 500, "characters"), (marked('#'), 1, "hashtags")]
        }
        (Platform::Facebook, _) => vec![(characters, 63_206, "characters")],
        (Platform::Newsletter, "subject") => vec![(characters, 70, "characters")],
        _ => Vec::new(),
    };
    let mut faults: Vec<_> = limits
        .into_iter()
        .filter_map(|(size, limit, unit)| over(name, size, limit, unit))
        .collect();
    if platform == Platform::YouTube
        && matches!(name.as_str(), "title" | "description")
        && text.contains(['<', '>'])
    {
        faults.push(format!("the {name} has < or >, which YouTube refuses"));
    }
    faults
}

fn over(name: &str, size: usize, limit: usize, unit: &str) -> Option<String> {
    (size > limit).then(|| format!("the {name} has {size} {unit}, and the limit is {limit}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_fits_up_to_its_limit_and_no_further() {
        for (platform, unit, most) in [
            (Platform::LinkedIn, "é", 210),
            (Platform::X, "a", 280),
            (Platform::X, "語", 140),
            (Platform::YouTube, "a", 150),
            (Platform::Instagram, "a", 2_200),
            (Platform::TikTok, "word — ", 12),
        ] {
            assert_eq!(hook(platform, &unit.repeat(most)), None, "{platform}");
            assert!(hook(platform, &unit.repeat(most + 1)).is_some(), "{platform}");
        }
        let link = format!("{} https://example.org/{}", "a".repeat(256), "b".repeat(80));
        assert_eq!(hook(Platform::X, &link), None);
    }

    #[test]
    fn each_part_is_counted_in_its_platforms_unit() {
        for (platform, name, unit, most) in [
            (Platform::LinkedIn, "post", "é", 3_000),
            (Platform::LinkedIn, "first comment", "é", 1_250),
            (Platform::X, "thread 2", "a", 280),
            (Platform::YouTube, "title", "é", 100),
            (Platform::YouTube, "title", "<", 0),
            (Platform::YouTube, "description", "é", 2_500),
            (Platform::Instagram, "caption", "#a ", 5),
            (Platform::Instagram, "caption", "@a ", 20),
            (Platform::TikTok, "caption", "🚢", 1_100),
            (Platform::Bluesky, "post", "🇳🇴", 300),
            (Platform::Threads, "post", "é", 500),
        ] {
            let faults = |times| {
                part(platform, &Part { name: name.to_owned(), text: unit.repeat(times) }).len()
            };
            assert_eq!((faults(most), faults(most + 1)), (0, 1), "{platform} {name}");
        }
    }
}
