//! Groups words into cards of two or three, breaking where a speaker would.

use std::ops::Range;

use super::Tone;
use super::words::{core, ends_sentence, is_leading, is_scale};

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
    let is_date = tones[next - 1] == Tone::Number
        && substrate::pattern!(r"^\d{1,2},$").is_match(left)
        && substrate::pattern!(r"^\d{4}\b").is_match(right);
    let bare = left.trim_end_matches(['"', '”', '’', '\'']);
    if matches!(right, "—" | "–" | "-" | "/" | "|") {
        20
    } else if is_date {
        8
    } else if ends_sentence(left) {
        -100
    } else if bare.ends_with([';', ':', '—', '；', '：']) || matches!(left, "–" | "-" | "/") {
        -30
    } else if bare.ends_with([',', ')', '，', '、', '،']) || right.starts_with('(') {
        -14
    } else if tones[next - 1] == Tone::Number && is_scale(right) {
        30
    } else if tones[next - 1] == Tone::Minor && (is_leading(left) || core(left).is_empty()) {
        if matches!(core(left).to_lowercase().as_str(), "a" | "an" | "the") { 14 } else { 9 }
    } else if tones[next] == Tone::Minor {
        if right == "of" { 1 } else { -2 }
    } else {
        match (tones[next - 1], tones[next]) {
            (Tone::Name, Tone::Number) => 9,
            (Tone::Name, Tone::Name) | (Tone::Number, _) => 6,
            (Tone::Minor, _) => 4,
            _ => 2,
        }
    }
}

/// The cost of showing these words together.
fn shape(tokens: &[&str], tones: &[Tone]) -> i32 {
    let letters: usize = tokens.iter().map(|token| token.chars().count()).sum();
    let crowding = letters.saturating_sub(COMFORTABLE).min(1000) as i32;
    let lonely = match tokens {
        [_] if letters >= 12 => 3,
        [_] if tones[0] >= Tone::Name => 6,
        [_] => 9,
        _ => 0,
    };
    let empty = if tones.iter().all(|tone| *tone == Tone::Minor) { 9 } else { 0 };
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
            "Output rose — | a 19× lift.",
        ] {
            let script = Script::new(&expected.replace(" | ", " "), "");
            let cards: Vec<&str> = script.cards.iter().map(|card| script.slice(card)).collect();
            assert_eq!(cards.join(" | "), expected);
        }
    }
}
