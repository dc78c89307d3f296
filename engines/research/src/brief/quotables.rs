//! Picks the sentences of the body that are fit to stand alone in a post or a video.

use substrate::{pattern, text::names};

use super::Chapter;
use super::quote::{Quote, figures, is_first_person, is_hypothetical, total};
use super::survey::Role;
use super::wording::{self, Footing};
use crate::gates::{self, QUOTABLES};
use crate::prose::{code_spans, markdown, plain, without_code};
use crate::source::{Source, Standing};

/// Beyond the fewest that the rule allows, only strong sentences are added, up to this many.
const ENOUGH: usize = 9;
const STRONG: f64 = 4.0;
const FAIR: f64 = 3.0;

/// The chosen sentences, source by source.
pub fn choose<'c>(chapters: &'c [Chapter]) -> Vec<&'c Quote> {
    let mut pool: Vec<(f64, usize, &Quote)> = Vec::new();
    for (index, chapter) in chapters.iter().enumerate() {
        let aside = if chapter.role == Role::Devoted { 0.0 } else { 0.7 };
        pool.extend(
            chapter
                .quotes()
                .filter_map(|quote| Some((appeal(quote, chapter.source)? - aside, index, quote))),
        );
    }
    let mut chosen: Vec<(usize, &Quote)> = Vec::new();
    while chosen.len() < ENOUGH {
        // Each source's first sentence is worth more than another's second.
        let value = |&(appeal, index, quote): &(f64, usize, &Quote)| {
            let echoes = chosen.iter().any(|(_, earlier)| {
                5 * earlier.terms.intersection(&quote.terms).count() >= 3 * quote.terms.len()
            });
            let taken = chosen.iter().filter(|(chapter, _)| *chapter == index).count();
            let is_missing = taken == 0
                && chapters[index].role == Role::Devoted
                && chapters[index].source.standing() == Standing::Current;
            appeal - 0.6 * taken as f64 + total(&[(is_missing, 1.0), (echoes, -2.0)])
        };
        let best = pool
            .iter()
            .map(value)
            .enumerate()
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        match best {
            Some((at, value)) if value >= STRONG || chosen.len() < *QUOTABLES.start() => {
                let (_, index, quote) = pool.remove(at);
                chosen.push((index, quote));
            }
            _ => break,
        }
    }
    chosen.sort_by_key(|(index, quote)| {
        (*index, chapters[*index].quotes().position(|other| std::ptr::eq(other, *quote)))
    });
    chosen.into_iter().map(|(_, quote)| quote).collect()
}

/// Whether there are enough sentences, and none was taken only to make up the number.
pub fn are_fair(chosen: &[&Quote], chapters: &[Chapter]) -> bool {
    let is_fair = |quote: &Quote, chapter: &Chapter| {
        appeal(quote, chapter.source).is_some_and(|appeal| appeal >= FAIR)
    };
    let fair_in = |chapter: &Chapter| {
        chapter
            .quotes()
            .filter(|quote| {
                chosen.iter().any(|one| std::ptr::eq(*one, *quote)) && is_fair(quote, chapter)
            })
            .count()
    };
    chapters.iter().map(fair_in).sum::<usize>() >= *QUOTABLES.start()
}

pub fn has_quantity(text: &str) -> bool {
    pattern!(r"[0-9]%|[$€£][0-9]|[0-9],[0-9]{3}|[0-9] (million|billion|times)").is_match(text)
}

/// How well a sentence would do away from the paper; `None` if it breaks the Quotables rule, or
/// needs the source's status beside it to be true.
pub fn appeal(quote: &Quote, source: &Source) -> Option<f64> {
    let bare = without_code(&quote.text);
    let holds = match source.standing() {
        Standing::Current => true,
        Standing::Draft => {
            source.label().is_none() || quote.announces && bare.contains(" proposes ")
        }
        Standing::Superseded | Standing::Abandoned => false,
    };
    if !holds
        || !quote.opens
        || wording::footing(&quote.text, true) != Footing::Alone
        || gates::quotable_fault(&markdown(&quote.text)).is_some()
    {
        return None;
    }
    let figures = figures(&quote.text);
    let is_series = source.label().is_some();
    let merits = [
        (quote.on_topic, 0.6),
        (quote.announces && is_series, 0.8),
        (quote.defines, 0.3),
        (figures > 0, 0.4),
        (figures > 0 && has_quantity(&bare), 0.6),
        (
            pattern!(r"\b(the (first|only|\w{3,}est)|ever|unlike|Unlike|never|less than)\b")
                .is_match(&bare),
            0.5,
        ),
    ];
    let faults = [
        (!quote.on_topic && !quote.announces, 0.8),
        (!quote.leads && !quote.announces, 0.4),
        (is_series && wording::states_problem(&quote.text), 2.0),
        (is_series && !quote.announces && !quote.defines, 0.4),
        (is_hypothetical(&bare) && figures == 0, 0.8),
        (bare.contains('[') && !(quote.announces && is_series), 1.2),
        (wording::opens_with_bare_definite(&quote.text) && !quote.on_topic, 1.5),
        (is_first_person(&bare), 1.5),
        (
            pattern!(r"\b(also|again|still|now|additional|then|further|the same)\b")
                .is_match(&bare),
            1.8,
        ),
        (pattern!(r"^(If|When|For|To|As|Since|Because|While)\b").is_match(&bare), 0.3),
        (
            code_spans(&quote.text)
                .any(|span| span.contains(['[', '(', '=', '_']) && !span.ends_with("[]")),
            0.4,
        ),
        (code_spans(&quote.text).count() > 3, 0.5),
        (figures > 4, 0.8),
        (figures == 0 && names(&plain(&quote.text)).is_empty(), 0.8),
        (bare.contains(['(', ';', '"', '“', '—']), 0.4),
        (bare.contains('?'), 1.5),
        (pattern!(r"\b(he|him|his|she|her)\b").is_match(&bare), 0.5),
        (quote.words > 34, 0.3),
    ];
    Some(quote.score + total(&merits) - total(&faults))
}
