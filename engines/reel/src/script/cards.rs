//! Groups words into cards of two or three, breaking where a speaker would.

use std::ops::Range;

use super::words::{Tone, core, ends_sentence, is_leading, is_scale};

const MOST_WORDS: usize = 3;
/// Characters that a card can hold before its type has to shrink.
const COMFORTABLE: usize = 24;

/// The cheapest way to cut `tokens` into cards, over all ways.
pub fn group(tokens: &[&str], tones: &[Tone]) -> Vec<Range<usize>> {
    let bonds: Vec<i32> = (1..tokens.len()).map(|next| bond(tokens, tones, next)).collect();
    // For each prefix of the words: its least cost, and where its last card starts.
    let mut best = vec![(0, 0)];
    for end in 1..=tokens.len() {
        let cut = bonds.get(end - 1).copied().unwrap_or(0);
        let options = (end.saturating_sub(MOST_WORDS)..end).map(|start| {
            (best[start].0 + cut + shape(&tokens[start..end], &tones[start..end]), start)
        });
        best.push(options.min().unwrap_or_default());
    }
    let mut cards = Vec::new();
    let mut end = tokens.len();
    while end > 0 {
        cards.push(best[end].1..end);
        end = best[end].1;
    }
    cards.reverse();
    cards
}

/// The cost of cutting just before `next`; negative where a cut is wanted.
fn bond(tokens: &[&str], tones: &[Tone], next: usize) -> i32 {
    let (left, right) = (tokens[next - 1], tokens[next]);
    let is_year = |token: &str| core(token).parse().is_ok_and(|year| (1900..2100).contains(&year));
    let bare = left.trim_end_matches(['"', '”', '’', '\'']);
    if matches!(right, "—" | "–" | "-" | "/" | "|") {
        20
    } else if left.strip_suffix(',').is_some_and(|day| day.parse::<u8>().is_ok()) && is_year(right)
    {
        8
    } else if ends_sentence(left) {
        -100
    } else if bare.ends_with([';', ':', '—', '；', '：']) || matches!(left, "–" | "-" | "/") {
        -30
    } else if bare.ends_with([',', ')', '，', '、', '،']) || right.starts_with('(') {
        -16
    } else if (tones[next - 1] == Tone::Number && is_scale(right))
        || (tones[next - 1] == Tone::Name && tones[next] == Tone::Name && core(right).len() <= 2)
    {
        24
    } else if tones[next - 1] == Tone::Minor || (tones[next - 1] == Tone::Plain && is_leading(left))
    {
        match core(left).to_lowercase().as_str() {
            "a" | "an" | "the" => 12,
            "" => 6,
            _ if is_leading(left) => 8,
            _ => 5,
        }
    } else if tones[next] == Tone::Minor || is_leading(right) {
        if right == "of" { -1 } else { -3 }
    } else {
        // A word that ends like a verb is likely to open a phrase of its own.
        let opens_phrase = right.len() > 4
            && right.chars().all(char::is_lowercase)
            && ["ed", "ing", "ly"].iter().any(|ending| right.ends_with(ending));
        match (tones[next - 1], tones[next]) {
            (Tone::Name, Tone::Number) => 14,
            (Tone::Name, Tone::Name) => 8,
            (Tone::Number, _) if is_year(left) || opens_phrase => -2,
            (Tone::Number, _) => 12,
            _ if left.ends_with("'s") || left.ends_with("’s") => 4,
            _ if opens_phrase => -1,
            (Tone::Plain, Tone::Plain) if left.contains('-') => 3,
            (Tone::Plain, Tone::Plain) => 1,
            _ => 0,
        }
    }
}

/// The cost of showing these words together.
fn shape(tokens: &[&str], tones: &[Tone]) -> i32 {
    let letters: usize = tokens.iter().map(|token| token.chars().count()).sum();
    let crowding = letters.saturating_sub(COMFORTABLE).min(1000) as i32 / 2;
    // One word can stand alone if it takes long enough to say.
    let lonely = match tokens {
        [_] if letters >= 11 || (tones[0] == Tone::Number && letters >= 3) => 3,
        [_] if letters >= 7 => 7,
        [_] => 11,
        _ => 0,
    };
    let empty = if tones.iter().all(|tone| *tone == Tone::Minor) { 10 } else { 0 };
    2 + crowding + lonely + empty
}

#[cfg(test)]
mod tests {
    use crate::script::Script;

    #[test]
    fn cards_break_at_phrase_boundaries() {
        for expected in [
            "The barrage opened | on the Rance | in 1966.",
            "It cost | $94 million. | Nobody objected.",
            "Turbines turned | on Monday, | March 3, 2025, | without a fault.",
            "Within 24 hours | of the first | spring tide.",
            "Output rose — | a 19× lift.",
            "It closed on | March 18, 2026 | despite local protests.",
            "Investors backed | Series A | at a discount.",
        ] {
            let script = Script::new(&expected.replace(" | ", " "), "");
            let cards: Vec<&str> = script.cards.iter().map(|card| script.slice(card)).collect();
            assert_eq!(cards.join(" | "), expected);
        }
    }
}
