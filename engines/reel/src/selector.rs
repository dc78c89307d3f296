//! The `selector` role: a model orders Quotables by their numbers, so it can never change a word, and may write an opening line.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::artifact::Paper;
use substrate::model::{self, Prompt, Request};
use substrate::{ErrorKind, Locked, Result};

use crate::choose::{FEWEST, MOST, is_usable};
use crate::script::Script;
use crate::voice::Speech;

pub const ROLE: &str = "selector";
const PROMPT: Prompt = Prompt::new("selector.md", include_str!("../prompts/selector.md"));

#[derive(Deserialize, JsonSchema)]
pub struct Selection {
    /// The numbers of the chosen Quotables, in playing order.
    pub ids: Vec<usize>,
    /// The opening line, or nothing.
    #[serde(default)]
    pub hook: String,
    /// One sentence on why these, in this order.
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, thiserror::Error)]
enum BadSelection {
    #[error("choose {FEWEST} to {MOST} Quotables, not {0}")]
    Count(usize),
    #[error("{0} is not the number of a listed Quotable")]
    Unlisted(usize),
    #[error("{0} is chosen twice")]
    Twice(usize),
}

/// Asks for a selection. `ranked` decides which Quotables are offered when not all fit in the request.
pub fn ask(cx: &Locked, paper: &Paper, ranked: &[usize]) -> Result<Selection> {
    let request = |listing: &str| -> Result<Request> {
        let paper_text = model::fence(
            "The paper's title and Quotables",
            &format!("{}\n\n{listing}", paper.title),
        );
        let values =
            [("fewest", &*FEWEST.to_string()), ("most", &MOST.to_string()), ("paper", &paper_text)];
        Ok(Request::new(&paper.slug, ROLE, cx.prompt(&PROMPT, &values)?).max_output_tokens(2048))
    };
    let line = |index: &usize| {
        let quotable = &paper.quotables[*index];
        let seconds = Speech::silent(&Script::plain(&quotable.text)).sound.seconds();
        let source =
            quotable.source().map(|source| format!("; source: {source}")).unwrap_or_default();
        format!("{}. [{seconds:.0} s{source}] {}\n", quotable.number, quotable.text)
    };
    let rest = (0..paper.quotables.len())
        .filter(|index| !ranked.contains(index) && is_usable(&paper.quotables[*index]));
    let order: Vec<usize> = ranked.iter().copied().chain(rest).collect();
    let fit = model::fit(order.iter().map(line), cx.room(&request("")?)?);
    // With room for too few, the request is sent too large, and the error says which setting to raise.
    let mut offered: Vec<usize> = fit.kept.iter().map(|at| order[*at]).collect();
    if offered.len() < FEWEST {
        offered = order.iter().copied().take(FEWEST).collect();
    }
    offered.sort_unstable();
    let mut request = request(&offered.iter().map(line).collect::<String>())?;
    if let Some(note) = fit.note() {
        request = request.left_out(note);
    }
    match cx.ask_checked(&request, |selection| check(selection, &offered)) {
        Ok(answer) => Ok(answer.value),
        Err(error) if error.kind() == ErrorKind::BadItem => {
            cx.ask_afresh(&paper.slug).and(Err(error))
        }
        Err(error) => Err(error),
    }
}

fn check(selection: Selection, offered: &[usize]) -> Result<Selection, BadSelection> {
    let ids = &selection.ids;
    if !(FEWEST..=MOST).contains(&ids.len()) {
        return Err(BadSelection::Count(ids.len()));
    }
    for (at, id) in ids.iter().enumerate() {
        if !id.checked_sub(1).is_some_and(|index| offered.contains(&index)) {
            return Err(BadSelection::Unlisted(*id));
        }
        if ids[..at].contains(id) {
            return Err(BadSelection::Twice(*id));
        }
    }
    Ok(selection)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_three_to_five_distinct_listed_numbers_pass() {
        let passes = |ids: &[usize]| {
            check(
                Selection { ids: ids.to_vec(), hook: String::new(), reason: String::new() },
                &[0, 1, 2, 3, 4, 6],
            )
            .is_ok()
        };
        assert!(passes(&[7, 1, 3]));
        for ids in [&[1, 2][..], &[1, 2, 3, 4, 5, 7], &[1, 2, 6], &[0, 1, 2], &[1, 2, 1]] {
            assert!(!passes(ids), "{ids:?}");
        }
    }
}
