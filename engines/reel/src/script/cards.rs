//! Groups words into cards of two or three, breaking where a speaker would.

use std::ops::Range;

use super::words::{Token, Tone, core, is_currency, is_leading, is_scale, is_year};

const MOST_WORDS: usize = 3;
/// Characters that a card can hold before its type has to shrink.
const COMFORTABLE: usize = 24;

/// The cheapest way to cut `tokens` into cards, over all ways.
pub fn group(tokens: &[Token], tones: &[Tone]) -> Vec<Range<usize>> {
    let bonds: Vec<i32> = (1..tokens.len()).map(|next| bond(tokens, tones, next)).collect();
    let tokens: Vec<&str> = tokens.iter().map(|token| token.text).collect();
    let may_start = |word: &usize| *word == 0 || !is_inside_figure(&tokens, tones, *word);
    // "$5 billion" counts as one word.
    let is_scaling = |word: &usize| is_scale(tokens[*word]) && !may_start(word);
    // For each prefix of the words: its least cost, and where its last card starts.
    let mut best = vec![(0, 0)];
    for end in 1..=tokens.len() {
        let cut = bonds.get(end - 1).copied().unwrap_or(0);
        // A figure of many words makes a card of many words.
        let starts = (0..end).rev().filter(may_start).enumerate();
        let words = |start: usize| end - start - (start + 1..end).filter(is_scaling).count();
        let starts = starts.take_while(|(tried, start)| *tried == 0 || words(*start) <= MOST_WORDS);
        let options = starts.map(|(_, start)| {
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

/// Whether a cut before `next` would show a part of a figure as if it were the whole.
///
/// An amount keeps the word after it, which in any language may be its scale or its unit.
fn is_inside_figure(tokens: &[&str], tones: &[Tone], next: usize) -> bool {
    let (left, right) = (tokens[next - 1], tokens[next]);
    let is_open = |at: usize| {
        tones[at] == Tone::Number
            && tokens[at].ends_with(|c: char| c.is_ascii_digit())
            && !is_year(tokens[at])
    };
    // "10 to 20 million": the first amount borrows from the second.
    let is_range = |joint: usize| {
        matches!(tokens[joint], "to" | "and" | "or" | "in" | "of" | "–" | "-" | "→")
            && joint.checked_sub(1).is_some_and(is_open)
            && tones.get(joint + 1) == Some(&Tone::Number)
    };
    let is_sign = right.starts_with(is_currency) && !right.contains(char::is_numeric);
    let is_prefix = matches!(left, "−" | "~" | "≈" | "<" | ">" | "≤" | "≥" | "±")
        && tones[next] == Tone::Number;
    let has_unit = is_open(next - 1)
        && !matches!(tones[next], Tone::Minor | Tone::Number)
        && !right.starts_with('(');
    let has_scale =
        tones[next - 1] == Tone::Number && left.ends_with(char::is_alphanumeric) && is_scale(right);
    has_unit || has_scale || is_sign || is_prefix || is_range(next) || is_range(next - 1)
}

/// The cost of cutting just before `next`; negative where a cut is wanted.
fn bond(tokens: &[Token], tones: &[Tone], next: usize) -> i32 {
    let (left, right) = (tokens[next - 1].text, tokens[next].text);
    let bare = left.trim_end_matches(['"', '”', '’', '\'']);
    if matches!(right, "—" | "–" | "-" | "/" | "|") {
        20
    } else if left.strip_suffix(',').is_some_and(|day| day.parse::<u8>().is_ok()) && is_year(right)
    {
        8
    } else if tokens[next - 1].ends_sentence {
        -100
    } else if bare.ends_with([';', ':', '—', '；', '：']) || matches!(left, "–" | "-" | "/") {
        -30
    } else if bare.ends_with([',', ')', '，', '、', '،']) || right.starts_with('(') {
        -16
    } else if tones[next - 1] == Tone::Name && tones[next] == Tone::Name && core(right).len() <= 2 {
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
            (Tone::Number, _) => 4,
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
    fn a_figure_stays_on_one_card() {
        for figure in [
            "2 400 000 €",
            "1\u{202f}250\u{a0}000 kr",
            "7 %",
            "€ 40",
            "3,5 Millionen €",
            "10 to 20 million",
            "≈ 9 km",
            "1 in 1 000",
        ] {
            for lead in ["", "So ", "It took ", "In all it took ", "The works then really took "] {
                let script = Script::plain(&format!("{lead}{figure} last winter."));
                assert!(
                    script.cards.iter().any(|card| script.slice(card).contains(figure)),
                    "{lead}{figure}"
                );
            }
        }
    }

    #[test]
    fn a_long_figure_strands_no_small_words() {
        let script = Script::plain("It raised a $500 million Series A at a $5 billion valuation.");
        let cards: Vec<&str> = script.cards.iter().map(|card| script.slice(card)).collect();
        assert!(!cards.contains(&"at a"), "{cards:?}");
    }

    #[test]
    fn cards_break_at_phrase_boundaries() {
        for expected in [
            "The barrage opened | on the Rance | in 1966.",
            "It cost $94 million. | Nobody objected.",
            "Turbines turned | on Monday, | March 3, 2025, | without a fault.",
            "Within 24 hours | of the first | spring tide.",
            "Output rose — | a 19× lift.",
            "It closed on | March 18, 2026 | despite local protests.",
            "Investors backed | Series A | at a discount.",
        ] {
            let script = Script::plain(&expected.replace(" | ", " "));
            let cards: Vec<&str> = script.cards.iter().map(|card| script.slice(card)).collect();
            assert_eq!(cards.join(" | "), expected);
        }
    }
}
