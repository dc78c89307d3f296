//! Claims that are surely unsupported, mixed into a batch to show whether the judge reads.
//!
//! Every choice follows from the batch's text, so that a resumed run asks the same.

use substrate::{
    files,
    text::{Number, Source, bare_words, is_in, numbers},
};

use super::claim::Claim;

/// After one of these a figure is a bound, and another figure may be true as well.
const BOUNDS: &str = "than over under above below least most up within since before after by until
    not no never nearly almost más menos hasta desde antes después casi";
/// The share of a claim's wording that an unrelated passage may have by chance.
const UNRELATED: f64 = 0.25;

/// The batch with up to two controls in it, each marked `true`. `draw` chooses others.
pub fn mix<'a>(claims: &[Claim<'a>], draw: u32) -> Vec<(Claim<'a>, bool)> {
    let all: String = claims.iter().map(|claim| claim.text.as_str()).collect();
    let pick = |purpose: &str, among: usize| {
        let digest = files::digest(format!("{draw} {purpose} {all}"));
        usize::from_str_radix(&digest[..7], 16).unwrap_or_default() % among
    };
    let from = |purpose| claims.iter().cycle().skip(pick(purpose, claims.len())).take(claims.len());
    let shift = pick("shift", 7) + 2;
    let changed = from("figure").find_map(|claim| with_changed_figure(claim, shift));
    let mispaired = from("work").filter_map(|claim| with_another_work(claim, claims));
    let invented = from("invention").map(|claim| with_invented_figure(claim, shift));
    let mut mixed: Vec<_> = claims.iter().map(|claim| (claim.clone(), false)).collect();
    for control in changed.into_iter().chain(mispaired).chain(invented).take(2) {
        mixed.insert(pick(&control.text, mixed.len() + 1), (control, true));
    }
    mixed
}

/// All that the judge is shown for a claim.
fn shown(claim: &Claim) -> String {
    let works = claim.cited.iter().map(|cited| cited.work.description());
    works.chain(claim.evidence.iter().map(ToString::to_string)).collect::<Vec<_>>().join("\n\n")
}

/// A year stays a year, and any other figure changes in its first digit, beyond rounding.
fn with_changed_figure<'a>(claim: &Claim<'a>, shift: usize) -> Option<Claim<'a>> {
    let own = Some(numbers(&claim.text)).filter(|own| !own.is_empty())?;
    let known = numbers(&shown(claim));
    let is_known = |number: &Number| known.iter().any(|other| other.value == number.value);
    let change = |number: &Number| {
        let before: Vec<_> = bare_words(&claim.text[..number.range.start]).collect();
        let is_bound = before.iter().rev().take(3).any(|word| is_in(BOUNDS, &word.to_lowercase()));
        let is_year = number.text.parse().is_ok_and(|year: u16| (1500..2100).contains(&year));
        let mut digits = number.text.match_indices(|c: char| c.is_ascii_digit());
        let (at, digit) = digits.nth(if is_year { 2 } else { 0 })?;
        let digit = digit.parse::<usize>().ok()?;
        let other = if is_year {
            digit.checked_sub(1).unwrap_or(1)
        } else {
            (digit + 2 + shift % 3) % 9 + 1
        };
        let (mut text, at) = (claim.text.clone(), number.range.start + at);
        text.replace_range(at..=at, &other.to_string());
        let is_new = numbers(&text).iter().any(|new| new.range.contains(&at) && !is_known(new));
        (is_known(number) && !is_bound && is_new).then(|| Claim { text, ..claim.clone() })
    };
    own.iter().find_map(change)
}

/// The claim with another's citations, whose passages lack a figure or a name of it and most of
/// its words.
fn with_another_work<'a>(claim: &Claim<'a>, batch: &[Claim<'a>]) -> Option<Claim<'a>> {
    let is_apart = |other: &&Claim| {
        claim.cell.is_none()
            && other.cited.iter().all(|a| claim.cited.iter().all(|b| a.work != b.work))
    };
    let other = batch.iter().filter(is_apart).take(3).find(|other| {
        let check = Source::new(&shown(other)).check(&claim.text);
        check.score < UNRELATED && !check.vetoes.is_empty()
    })?;
    Some(Claim { cited: other.cited.clone(), evidence: other.evidence.clone(), ..claim.clone() })
}

/// For a batch with no figure to change and no work to exchange.
fn with_invented_figure<'a>(claim: &Claim<'a>, shift: usize) -> Claim<'a> {
    let evidence = shown(claim);
    let share = (shift * 9 + 4..).find(|share| !evidence.contains(&share.to_string()));
    let (words, stop) = claim.text.split_at(claim.text.trim_end_matches(['.', '?', '!']).len());
    let text = format!("{words}, as measured in {}% of cases{stop}", share.unwrap_or_default());
    Claim { text, ..claim.clone() }
}

#[cfg(test)]
mod tests {
    use substrate::text::Language;

    use super::*;
    use crate::{examine::claim::Cited, work::Work};

    #[test]
    fn every_control_has_something_that_its_evidence_lacks_and_the_same_batch_gets_the_same() {
        let facts = [
            ("Adler 1891", "The ferry took 40 minutes at low water in 1986."),
            ("Holmes 1890", "More than 300 boats moor at Aldby."),
            ("Watson 1892", "Gulls nest on the wall."),
        ];
        let works = facts.map(|(form, text)| Work::sample(form, text));
        let claims = Vec::from_iter(works.iter().zip(facts).map(|(work, (_, text))| {
            let cited = vec![Cited { work, locator: None, sheets: Vec::new() }];
            Claim::new(text, "", cited, Some(Language::English))
        }));
        let digests =
            |mixed: &[(Claim, bool)]| Vec::from_iter(mixed.iter().map(|one| one.0.digest()));
        for (draw, batch) in (0..30).zip([&claims[..], &claims[1..2], &claims[2..]].iter().cycle())
        {
            let mixed = mix(batch, draw);
            assert_eq!(digests(&mixed), digests(&mix(batch, draw)));
            assert_eq!(mixed.len() - batch.len(), batch.len().min(2));
            for (claim, is_control) in &mixed {
                let vetoes = Source::new(&shown(claim)).check(&claim.text).vetoes;
                assert_eq!(vetoes.is_empty(), !is_control, "{}", claim.text);
                assert!(!claim.text.contains("than") || claim.text.contains("than 300"));
            }
        }
    }
}
