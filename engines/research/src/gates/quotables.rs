//! The Quotables rule: 5 to 12 cited sentences of the body, each fit to stand alone.

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
};

use substrate::text::{display_text, fold, is_self_contained, names, numbers};

use super::{Draft, Fault, Outcome, Role};
use crate::prose::{excerpt, word_count};

pub const QUOTABLES: RangeInclusive<usize> = 5..=12;
const WORDS: RangeInclusive<usize> = 15..=40;
/// A brief cannot fill a good short sentence out.
const QUOTED_WORDS: RangeInclusive<usize> = 10..=40;

/// Why a sentence, given as Markdown, cannot be a Quotable wherever it stands. Code counts as a name.
pub fn quotable_fault(markdown: &str) -> Option<String> {
    let text = display_text(markdown);
    let is_vague = numbers(&text).is_empty() && names(&text).is_empty() && !markdown.contains('`');
    fault(markdown, WORDS)
        .or_else(|| is_vague.then(|| "has neither a number nor a name".to_owned()))
}

/// The same for a brief, which cannot reword a definition to give it a number or a name.
pub fn quoted_fault(markdown: &str) -> Option<String> {
    fault(markdown, QUOTED_WORDS)
}

fn fault(markdown: &str, length: RangeInclusive<usize>) -> Option<String> {
    let text = display_text(markdown);
    let words = word_count(&text);
    if !length.contains(&words) {
        return Some(format!("has {words} words, not {} to {}", length.start(), length.end()));
    }
    (!is_self_contained(&text)).then(|| "does not stand alone".to_owned())
}

pub(super) fn rule(draft: &Draft) -> Outcome {
    let quotables = &draft.paper.quotables;
    let mut faults = Vec::new();
    // A brief has those that its sources give, and is never padded.
    let is_brief = draft.is_extractive();
    if !(QUOTABLES.contains(&quotables.len()) || is_brief && quotables.len() < *QUOTABLES.start()) {
        let (least, most) = QUOTABLES.into_inner();
        faults.push(Fault::new(format!(
            "the paper has {} and needs {least} to {most}",
            substrate::count(quotables.len(), "Quotable")
        )));
    }
    let (mut by_line, mut by_wording) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for sentence in &draft.statements {
        match sentence.role == Role::Quotable {
            true => by_line.entry(sentence.line).or_default().push(sentence),
            false => by_wording.entry(fold(&sentence.text)).or_default().push(sentence),
        }
    }
    let mut seen = HashSet::new();
    for quotable in quotables {
        let listed = by_line.remove(&quotable.line).unwrap_or_default();
        let fault = match listed.as_slice() {
            [only] => {
                let words = fold(&only.text);
                let body = by_wording.get(&words).map_or(&[][..], Vec::as_slice);
                if body.is_empty() {
                    Some("is not a sentence of the body".to_owned())
                } else if only.cites.is_empty()
                    || !body
                        .iter()
                        .any(|sentence| only.cites.iter().all(|id| sentence.cites.contains(id)))
                {
                    Some("is not cited as it is in the body".to_owned())
                } else if !seen.insert(words) {
                    Some("is there twice".to_owned())
                } else if is_brief {
                    quoted_fault(&quotable.markdown)
                } else {
                    quotable_fault(&quotable.markdown)
                }
            }
            _ => Some("is not one sentence".to_owned()),
        };
        faults.extend(
            fault.map(|fault| {
                Fault::at(quotable.line, format!("{} {fault}", excerpt(&quotable.text)))
            }),
        );
    }
    Outcome::of(faults, format!("{} Quotables", quotables.len()))
}
