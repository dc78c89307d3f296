//! Claims that are surely unsupported, mixed into a batch to show whether the judge reads.
//!
//! Every choice follows from the batch's text, so that a resumed run asks the same.

use substrate::files;
use substrate::text::{Number, Source, is_in, numbers, words};

use super::case::{Case, Exhibit, Kind};

/// After one of these a figure is a bound or a date limit, and another figure may be true as well.
const BOUNDS: &str = "than over under above below least most up within since before after by until
    not no never nearly almost";
/// The share of a claim's wording that an unrelated passage may have by chance.
const UNRELATED: f64 = 0.25;
/// Claims of a batch for which an unrelated passage is sought.
const TRIED: usize = 8;

/// The batch with two controls in it, each marked `true`. `draw` chooses another two.
pub fn mix<'a>(cases: &[Case<'a>], draw: u32) -> Vec<(Case<'a>, bool)> {
    let claims = Vec::from_iter(cases.iter().map(Case::claim)).join("\n");
    let pick = |purpose: &str, among: usize| {
        let digest = files::digest(format!("{draw} {purpose} {claims}"));
        usize::from_str_radix(&digest[..7], 16).unwrap_or_default() % among
    };
    let from = |purpose| cases.iter().cycle().skip(pick(purpose, cases.len())).take(cases.len());
    let shift = pick("shift", 7) + 2;
    let changed = from("figure").find_map(|case| with_changed_figure(case, shift));
    let cited = cases.iter().filter(|case| case.kind == Kind::Cited);
    let others = Vec::from_iter(cited.map(|case| (case, Source::new(&evidence_of(case)))));
    let mispaired =
        from("passage").take(TRIED).find_map(|case| with_unrelated_passage(case, &others));
    let invented = from("invention").map(|case| with_invented_figure(case, shift));
    let mut mixed = Vec::from_iter(cases.iter().map(|case| (case.clone(), false)));
    for control in changed.into_iter().chain(mispaired).chain(invented).take(2) {
        mixed.insert(pick(&control.claim(), mixed.len() + 1), (control, true));
    }
    mixed
}

fn evidence_of(case: &Case) -> String {
    Vec::from_iter(case.evidence().map(Exhibit::to_string)).join("\n\n")
}

fn with_changed_figure<'a>(case: &Case<'a>, shift: usize) -> Option<Case<'a>> {
    let text = &case.clauses.first().filter(|_| case.kind == Kind::Cited)?.text;
    let known = numbers(&evidence_of(case));
    let is_known = |value: &str| known.iter().any(|number| number.value == value);
    let change = |number: Number| {
        let before = Vec::from_iter(words(&text[..number.range.start]));
        let mut before = before.iter().rev().take(3).map(|(_, word)| word.to_lowercase());
        // A range that starts past its end, or "75 August", would give the control away.
        let after = &text[number.range.end..];
        let is_bounded =
            after.starts_with(['-', '–']) || after.trim_start().starts_with(char::is_uppercase);
        if is_bounded || !is_known(&number.value) || before.any(|word| is_in(BOUNDS, &word)) {
            return None;
        }
        // A year stays a year, and any other figure changes in its first digit, beyond rounding.
        let is_year = number.text.starts_with(&number.value)
            && number.value.parse().is_ok_and(|year| (1000..2200).contains(&year));
        let mut digits = number.text.match_indices(|c: char| c.is_ascii_digit());
        let (at, digit) = digits.nth(if is_year { 2 } else { 0 })?;
        let digit = digit.parse::<usize>().ok()?;
        let other = if is_year { digit.abs_diff(1) } else { (digit + 2 + shift % 3) % 9 + 1 };
        let (mut changed, at) = (text.clone(), number.range.start + at);
        changed.replace_range(at..=at, &other.to_string());
        let mut new = numbers(&changed).into_iter().filter(|one| one.range.contains(&at));
        new.any(|one| !is_known(&one.value)).then_some(changed)
    };
    numbers(text).into_iter().find_map(change).map(|changed| reworded(case, changed))
}

/// The claim with another's passages, which lack a figure or a name of it and most of its words.
fn with_unrelated_passage<'a>(case: &Case<'a>, others: &[(&Case<'a>, Source)]) -> Option<Case<'a>> {
    let (other, _) = others.iter().filter(|_| case.kind == Kind::Cited).find(|(_, evidence)| {
        let check = evidence.check(&case.claim());
        check.score < UNRELATED && !check.vetoes.is_empty()
    })?;
    let control = Case::new(Kind::Cited, &case.claim(), other.evidence().cloned().collect());
    Some(Case { context: case.context.clone(), ..control })
}

/// For a batch with no figure to change and no passage to exchange.
fn with_invented_figure<'a>(case: &Case<'a>, shift: usize) -> Case<'a> {
    let evidence = evidence_of(case);
    let share = (shift * 9 + 4..).find(|share| !evidence.contains(&share.to_string()));
    let text = case.clauses.first().map_or("", |clause| &clause.text);
    let (words, stop) = text.split_at(text.trim_end_matches(['.', ',', ';', '?', '!']).len());
    reworded(case, format!("{words}, as measured in {}% of cases{stop}", share.unwrap_or_default()))
}

fn reworded<'a>(case: &Case<'a>, first_clause: String) -> Case<'a> {
    let mut control = case.clone();
    if let Some(clause) = control.clauses.first_mut() {
        control.context = case.context.as_ref().map(|all| all.replace(&clause.text, &first_clause));
        clause.text = first_clause;
    }
    control
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_control_has_something_that_its_evidence_lacks() {
        let true_claims = [
            "The ferry took 40 minutes in 1998.",
            "More than 300 boats moor at Aldby.",
            "Dredging cost $2.5 million in the 1970s.",
            "Gulls nest on the wall.",
        ];
        let cases =
            true_claims.map(|text| Case::new(Kind::Cited, text, vec![text.to_owned().into()]));
        let claims = |mixed: &[(Case, bool)]| Vec::from_iter(mixed.iter().map(|one| one.0.claim()));
        for (draw, batch) in (0..60).zip([&cases[..], &cases[1..2], &cases[3..]].iter().cycle()) {
            let mixed = mix(batch, draw);
            assert_eq!(claims(&mixed), claims(&mix(batch, draw)));
            assert_eq!(mixed.len() - batch.len(), batch.len().min(2));
            for (case, is_control) in &mixed {
                let vetoes = Source::new(&evidence_of(case)).check(&case.claim()).vetoes;
                assert_eq!(vetoes.is_empty(), !is_control, "{case:?}");
                assert!(!case.claim().contains("than") || case.claim().contains("than 300"));
            }
        }
    }
}
