//! The `thread` format: a hook, one Quotable a part, and a close.

use super::{Candidate, FEWEST_QUOTES, Finding, MOST_QUOTES, Material, Outline, rank};
use crate::check::length::{PART, weight};

/// Ends a part that the next one continues, and opens that next one.
const ELLIPSIS: char = '…';

/// Chooses without a model: Quotables that stand alone and fit, and others only to reach three.
pub fn choose<'a>(material: &'a Material) -> Outline<'a> {
    let whole = |quote: &&Candidate| quote.stands_alone && quote.weight <= PART;
    let mut chosen = rank::ranked(material.candidates.iter().filter(whole), MOST_QUOTES);
    let mut spare =
        rank::ranked(material.candidates.iter().filter(|quote| !whole(quote)), MOST_QUOTES);
    spare.sort_by_key(|quote| (!quote.stands_alone, quote.weight > PART));
    chosen.extend(spare.into_iter().take(FEWEST_QUOTES.saturating_sub(chosen.len())));

    // An opening that names the paper serves a stranger better than one slightly stronger.
    let credit = material.credits().iter().map(|credit| weight(credit) + 2).min().unwrap_or(0);
    rank::lead(&mut chosen, |quote| match quote.weight {
        weight if weight + credit <= PART => 0.0,
        ..=PART => 1.5,
        _ => 4.0,
    });
    Outline::plain(&chosen)
}

/// Lays an outline out. Prose that is too long stays so, for the length check to report.
pub fn parts(material: &Material, outline: &Outline) -> Vec<String> {
    let mut parts: Vec<String> = outline.hook.iter().cloned().collect();
    for finding in &outline.findings {
        let credits = if parts.is_empty() { material.credits() } else { Vec::new() };
        let mut pieces = pieces(finding);
        if let Some(last) = pieces.last_mut() {
            let sources = &finding.quote.sources;
            let both = credits.iter().flat_map(|credit| {
                sources.iter().map(move |source| format!("{source}\n\n{credit}"))
            });
            append_first_that_fits(
                last,
                both.chain(credits.iter().cloned()).chain(sources.iter().cloned()),
            );
        }
        parts.append(&mut pieces);
    }
    let sign_offs = material.sign_offs(outline.close.is_none());
    let mut close = outline.close.clone().unwrap_or_default();
    if !append_first_that_fits(&mut close, sign_offs.iter().cloned()) && material.link.is_some() {
        close = paragraphs(&close, sign_offs.last().map_or("", String::as_str));
    }
    parts.extend(Some(close).filter(|close| !close.is_empty()));
    parts
}

fn pieces(finding: &Finding) -> Vec<String> {
    let text = paragraphs(finding.lead_in.as_deref().unwrap_or(""), &finding.quote.text);
    // A Quotable that fits is never split to make room for a lead-in.
    if finding.quote.weight <= PART { vec![text] } else { split(&text) }
}

fn append_first_that_fits(part: &mut String, endings: impl Iterator<Item = String>) -> bool {
    let fitting = endings.map(|ending| paragraphs(part, &ending)).find(|text| weight(text) <= PART);
    fitting.map(|text| *part = text).is_some()
}

fn paragraphs(first: &str, second: &str) -> String {
    if first.is_empty() { second.into() } else { format!("{first}\n\n{second}") }
}

/// Continues `text` over as many parts as it needs, breaking at a clause where there is one.
fn split(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut rest = text.to_string();
    while weight(&rest) > PART {
        let Some((head, tail)) = best_break(&rest).and_then(|at| rest.split_at_checked(at)) else {
            break;
        };
        parts.push(format!("{} {ELLIPSIS}", head.trim_end()));
        rest = format!("{ELLIPSIS} {}", tail.trim_start());
    }
    parts.push(rest);
    parts
}

/// The byte at which to end the first part of `text`.
fn best_break(text: &str) -> Option<usize> {
    let room = PART - weight(&format!(" {ELLIPSIS}"));
    let ends: Vec<usize> = text.char_indices().map(|(at, _)| at).skip(1).collect();
    let fitting =
        ends.partition_point(|&at| text.get(..at).is_some_and(|head| weight(head) <= room));
    let late_enough = ends.get(fitting / 3..fitting)?;
    late_enough.iter().copied().max_by_key(|&at| {
        let (head, tail) = text.split_at_checked(at).unwrap_or_default();
        // The last part should hold more than a stray word or two.
        (firmness(head, tail), tail.chars().nth(40).is_some(), at)
    })
}

/// How natural a pause lies between `head` and `tail`; 0 is the middle of a word.
fn firmness(head: &str, tail: &str) -> u8 {
    if head.ends_with(['。', '；', '，', '、']) {
        return 3;
    }
    if !tail.starts_with(' ') {
        return 0;
    }
    let open = |opening: char, closing: char| {
        head.matches(opening).count() > head.matches(closing).count()
    };
    let enclosed = open('(', ')') || open('“', '”') || head.matches('"').count() % 2 == 1;
    let conjunction = [" and ", " but ", " which ", " while ", " with ", " so "]
        .iter()
        .any(|word| tail.starts_with(word));
    let last_word = head.rsplit(' ').next().unwrap_or("");
    let full_stop =
        last_word.ends_with('.') && last_word.len() > 5 && last_word.matches('.').count() == 1;
    match head.chars().next_back() {
        _ if enclosed => 1,
        Some(';' | ':' | '—') => 5,
        _ if full_stop => 5,
        Some(',') if conjunction => 4,
        Some(',') => 3,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_long_quotable_continues_at_a_clause() {
        let first = "The gauge recorded a rise ".repeat(7);
        let text = format!(
            "{first}at the pier; the second gauge (moved in 1990, then rebuilt) {first}too."
        );
        let parts = split(&text);
        assert_eq!(parts.len(), 2);
        assert!(parts[0].ends_with("at the pier; …"), "{parts:?}");
        assert!(parts[1].starts_with("… the second gauge"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn splitting_loses_nothing_and_every_part_fits(text in "([a-z]{1,12}[,;]? |潮汐|é){60,120}") {
            let parts = split(&text);
            prop_assert!(parts.iter().all(|part| weight(part) <= PART));
            let letters = |text: &str| text.replace([' ', ELLIPSIS], "");
            prop_assert_eq!(letters(&parts.concat()), letters(&text));
        }
    }
}
