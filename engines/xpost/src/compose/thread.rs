//! The `thread` format: a hook, one Quotable a part, and a close.

use super::{Candidate, Finding, Material, Outline, rank};
use crate::network::Network;

/// How far down the ranking to look for an opener.
const CONSIDERED: usize = 20;
/// Ends a part that the next one continues, and opens that next one.
const ELLIPSIS: char = '…';

/// Chooses without a model. A short thread of sound findings beats a long one, so a weak or
/// overlong Quotable is used only when there is no other, and then alone.
pub fn choose<'a>(material: &'a Material) -> Outline<'a> {
    let network = &material.rules.network;
    let credit = material.credits().iter().map(|credit| network.length(credit) + 2).min();
    // An opening that names the paper serves a stranger better than one slightly stronger.
    let handicap = |quote: &Candidate| match quote.length {
        length if length > network.part => 4.0,

        length if length + credit.unwrap_or(0) > network.part => 1.5,
        _ => 0.0,
    };
    let sound = |quote: &&Candidate| quote.is_sound() && quote.length <= network.part;
    let mut chosen = rank::ranked(material.candidates.iter().filter(sound), CONSIDERED);
    let most = match (chosen.is_empty(), material.rules.sequels) {
        (true, _) => 1,
        // Half is for the single findings, which have begun on it if the thread is composed anew.
        (_, Some(taken)) => (chosen.len() + taken).div_ceil(2).clamp(2, 3),
        (_, None) => 4,
    };
    if chosen.is_empty() {
        chosen = rank::ranked(&material.candidates, CONSIDERED);
    }
    rank::lead(&mut chosen, handicap);
    // Parts that open with one word read as a list, so a second such part goes last.
    let mut openings = Vec::new();
    chosen.sort_by_cached_key(|quote| {
        let word = quote.quote.split(' ').next();
        openings.push(word);
        (quote.flaw.is_some(), openings.iter().filter(|earlier| **earlier == word).count() > 1)
    });
    chosen.truncate(most);
    Outline::plain(&chosen)
}

/// Lays an outline out. Prose that is too long stays so, for the length check to report.
pub fn parts(material: &Material, outline: &Outline) -> Vec<String> {
    let network = &material.rules.network;
    let mut parts: Vec<String> = outline.hook.iter().cloned().collect();
    let mut credited = None;
    for finding in &outline.findings {
        let credits = if parts.is_empty() { material.credits() } else { Vec::new() };
        let mut pieces = pieces(network, finding);
        if let Some(last) = pieces.last_mut() {
            // A source that the part before has named is not named again.
            let source = finding.quote.source.as_ref().filter(|line| Some(*line) != credited);
            let both = credits.iter().filter_map(|credit| Some(paragraphs(source?, credit)));
            let endings = both.chain(credits.iter().cloned()).chain(source.cloned());
            append_first_that_fits(network, last, endings);
            let shown = |line: &&String| source.is_none() || last.contains(*line);
            credited = finding.quote.source.as_ref().filter(shown);
        }
        parts.append(&mut pieces);
    }
    let sign_offs = material.sign_offs(outline.close.is_none());
    let mut close = outline.close.clone().unwrap_or_default();
    let is_signed = append_first_that_fits(network, &mut close, sign_offs.iter().cloned());
    if !is_signed && material.rules.link.is_some() {
        close = paragraphs(&close, sign_offs.last().map_or("", String::as_str));
    }
    parts.extend(Some(close).filter(|close| !close.is_empty()));
    parts
}

fn pieces(network: &Network, finding: &Finding) -> Vec<String> {
    let text = paragraphs(finding.lead_in.as_deref().unwrap_or(""), &finding.quote.text);
    // A Quotable that fits is never split to make room for a lead-in.
    if finding.quote.length <= network.part { vec![text] } else { split(network, &text) }
}

fn append_first_that_fits(
    network: &Network,
    part: &mut String,
    endings: impl Iterator<Item = String>,
) -> bool {
    let fitting = endings.map(|ending| paragraphs(part, &ending)).find(|text| network.fits(text));
    fitting.map(|text| *part = text).is_some()
}

fn paragraphs(first: &str, second: &str) -> String {
    if first.is_empty() { second.into() } else { format!("{first}\n\n{second}") }
}

/// Continues `text` over as many parts as it needs, breaking at a clause where there is one.
fn split(network: &Network, text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    let mut rest = text.to_string();
    while !network.fits(&rest) {
        let at = best_break(network, &rest);
        let Some((head, tail)) = at.and_then(|at| rest.split_at_checked(at)) else { break };
        parts.push(format!("{} {ELLIPSIS}", head.trim_end()));
        rest = format!("{ELLIPSIS} {}", tail.trim_start());
    }
    parts.push(rest);
    parts
}

/// The byte at which to end the first part of `text`.
fn best_break(network: &Network, text: &str) -> Option<usize> {
    let ends: Vec<usize> = text.char_indices().map(|(at, _)| at).skip(1).collect();
    let fitting = ends.partition_point(|&at| network.fits(&format!("{} {ELLIPSIS}", &text[..at])));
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
        let parts = split(&Network::X, &text);
        assert_eq!(parts.len(), 2);
        assert!(parts[0].ends_with("at the pier; …"), "{parts:?}");
        assert!(parts[1].starts_with("… the second gauge"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn splitting_loses_nothing_and_every_part_fits(text in "([a-z]{1,12}[,;]? |潮汐|é){60,120}") {
            let parts = split(&Network::X, &text);
            prop_assert!(parts.iter().all(|part| Network::X.fits(part)));
            let letters = |text: &str| text.replace([' ', ELLIPSIS], "");
            prop_assert_eq!(letters(&parts.concat()), letters(&text));
        }
    }
}
