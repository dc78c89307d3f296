//! The `long` format: the whole post in one, for X Premium and for networks without threads.

use super::clarity::Flaw;
use super::{Candidate, MOST_QUOTES, Material, Outline, rank};
use crate::post::{LONG_LEAST, LONG_MOST};

/// How far down the ranking to look for Quotables of the right length.
const CONSIDERED: usize = 60;
/// About how much of a long post is shown until the reader asks for more.
pub const ABOVE_THE_FOLD: usize = 280;

/// Chooses without a model: the strongest that fit, traded for longer ones if the post is short.
pub fn choose<'a>(material: &'a Material) -> Outline<'a> {
    let mut ranked = rank::ranked(&material.candidates, CONSIDERED);
    ranked.sort_by_key(|quote| !quote.is_sound());
    // A long post has room for a dense Quotable, once the sound ones are used.
    let is_whole = |quote: &Candidate| quote.flaw.is_none_or(|flaw| flaw >= Flaw::Dense);
    let render = |chosen: &[&Candidate]| text(material, &Outline::plain(chosen));
    let fits = |chosen: &[&Candidate]| material.rules.network.length(&render(chosen)) <= LONG_MOST;
    let is_short = |chosen: &[&Candidate]| render(chosen).chars().count() < LONG_LEAST;

    let mut chosen = Vec::new();
    let mut spare = Vec::new();
    for quote in ranked {
        let wanted = chosen.len() < MOST_QUOTES && (is_whole(quote) || chosen.is_empty());
        if wanted && (chosen.is_empty() || fits(&[chosen.as_slice(), &[quote]].concat())) {
            chosen.push(quote);
        } else if is_whole(quote) {
            spare.push(quote);
        }
    }

    rank::lead(&mut chosen, |quote| if quote.length > ABOVE_THE_FOLD { 2.0 } else { 0.0 });

    let mut longer = chosen.clone();
    for quote in spare {
        if !is_short(&longer) {
            break;
        }
        let mut traded = longer.clone();
        let shortest = traded.iter_mut().skip(1).min_by_key(|kept| kept.length);
        if let Some(shortest) = shortest.filter(|shortest| shortest.length < quote.length) {
            *shortest = quote;
            if fits(&traded) {
                longer = traded;
            }
        }
    }
    // Strength is given up for length only when that reaches the range.
    Outline::plain(if is_short(&longer) { &chosen } else { &longer })
}

/// Lays an outline out as paragraphs.
pub fn text(material: &Material, outline: &Outline) -> String {
    let mut paragraphs: Vec<String> = outline.hook.iter().cloned().collect();
    for finding in &outline.findings {
        let opens = paragraphs.is_empty();
        paragraphs.extend(finding.lead_in.clone());
        let bullet = if opens { "" } else { "• " };
        let source =
            finding.quote.source.as_ref().map(|line| format!(" ({line})")).unwrap_or_default();
        paragraphs.push(format!("{bullet}{}{source}", finding.quote.text));
        if opens && outline.findings.len() > 1 {
            let more = material
                .titles()
                .first()
                .map(|title| format!("More from {}:", super::quoted(title)));
            paragraphs.extend(more);
        }
    }
    paragraphs.extend(outline.close.clone());
    let sign_offs = material.sign_offs(outline.close.is_none());
    paragraphs
        .extend(sign_offs.into_iter().find(|ending| ending.chars().count() <= LONGEST_SIGN_OFF));
    paragraphs.join("\n\n")
}

/// A title and subtitle longer than this would outweigh the findings.
const LONGEST_SIGN_OFF: usize = 500;
