//! Small raised and lowered type, and numbers in brackets: which of it cites, and which is meant.

use std::ops::Range;

use crate::pattern;
use crate::text::plain::is_unspaced;
use crate::text::units::{is_unit, is_year};

/// Whether `raised`, in small type above the line between `before` and `after`, is a citation or
/// a note's mark. In doubt it is not: kept as a superscript, it reads as it does on the page.
pub fn is_citation(before: &str, raised: &str, after: &str) -> bool {
    let raised = raised.trim();
    if raised.starts_with('[') || raised.chars().all(|c| "*†‡§¶, ".contains(c)) {
        return true;
    }
    let numbers = raised.trim_matches(['(', ')']);
    if !numbers.starts_with(|c: char| c.is_ascii_digit())
        || numbers.ends_with(['-', '–'])
        || !numbers.chars().all(|c| c.is_ascii_digit() || ",;–- ".contains(c))
    {
        return false;
    }
    let base = before.trim_end_matches(')');
    let is_part = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let word = &base[base.trim_end_matches(is_part).len()..];
    let unit = word.trim_start_matches(char::is_numeric);
    let is_list = !numbers.chars().all(|c| c.is_ascii_digit());
    match unit.chars().count() {
        // An isotope or a fraction, as in ¹⁴C and ¹/₂.
        _ if word.is_empty() => {
            let opens = before.is_empty() || before.ends_with([' ', '\u{a0}', '(', '-']);
            !(opens && after.starts_with(|c: char| c.is_uppercase() || "/⁄".contains(c)))
        }
        0 => {
            (is_year(word) && !base[..base.len() - word.len()].ends_with('.'))
                || (is_list && word != "10")
        }
        1 => is_list,
        letters => {
            let is_measure = (letters == 2 && !unit.ends_with(char::is_uppercase)) || is_unit(unit);
            !(is_measure && matches!(numbers, "2" | "3"))
        }
    }
}

/// The text as it is written above the line: `⁻³`, `th`, or `^k` where Unicode has no such signs.
pub fn superscript(text: &str) -> String {
    let is_level = ["st", "nd", "rd", "th", "er", "e", "o", "a", "®", "™", "°"].contains(&text);
    match text {
        "TM" => "™".to_owned(),
        _ if is_level => text.to_owned(),
        _ => shifted(text, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾", '^'),
    }
}

/// The text as it is written below the line: `₂`, or `_max` where Unicode has no such signs.
pub fn subscript(text: &str) -> String {
    shifted(text, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎.", '_')
}

fn shifted(text: &str, signs: &str, otherwise: char) -> String {
    let sign = |c| "0123456789+-−–().".chars().zip(signs.chars()).find(|(plain, _)| *plain == c);
    match text.chars().map(|c| Some(sign(c)?.1)).collect() {
        Some(shifted) => shifted,
        None if text.chars().all(|c| c.is_alphanumeric() || c == '.') => {
            format!("{otherwise}{text}")
        }
        None => format!("{otherwise}({text})"),
    }
}

/// The ids that a raised citation names.
pub(super) fn cited(raised: &str) -> Vec<String> {
    let inner = raised.trim_matches(['[', ']', '(', ')', ' ']);
    let listed = numbered_markers(&format!("[{inner}]")).next().map(|(_, ids)| ids);
    listed.unwrap_or_else(|| vec![inner.replace(' ', "-")])
}

/// Each `[3]`, `[2, 5]` or `[2-4]` with the ids it cites. `[0, 1024]` is not a marker.
/// Stored fingerprints depend on what this finds.
pub(crate) fn numbered_markers(text: &str) -> impl Iterator<Item = (Range<usize>, Vec<String>)> {
    let markers = pattern!(r"\[[1-9][0-9]{0,2}(?: ?[,;–-] ?[1-9][0-9]{0,2})*\]");
    markers.find_iter(text).filter_map(|found| {
        let mut ids = Vec::new();
        for part in found.as_str().trim_matches(['[', ']']).split([',', ';']) {
            let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
            let (first, last): (u32, u32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
            last.checked_sub(first).filter(|span| *span < 20)?;
            ids.extend((first..=last).map(|id| id.to_string()));
        }
        Some((found.range(), ids))
    })
}
