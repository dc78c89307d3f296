//! Word diffs that read as prose: whole phrases struck out, with a little of what surrounds them.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};
use substrate::pattern;

use super::text::{Line, Style};

/// Unchanged words between two changes are taken into them if there are no more than this.
const BRIDGE: usize = 2;
/// The unchanged words shown on each side of a change.
const CONTEXT: usize = 12;

/// Unchanged text, then a change.
#[derive(Default)]
struct Piece {
    same: String,
    removed: String,
    added: String,
}

/// Each changed passage, with the line of `old` on which it starts.
pub fn hunks(old: &str, new: &str) -> Vec<(usize, Line)> {
    let (mut hunks, mut open, mut number) = (Vec::new(), None::<(usize, Line)>, 1);
    for Piece { same, removed, added } in pieces(old, new) {
        let is_last = removed.is_empty() && added.is_empty();
        number += same.matches('\n').count();
        let near = !is_last && !same.contains('\n') && same.split(' ').count() <= 2 * CONTEXT;
        let (start, line) = match open.take() {
            Some((start, line)) if near => (start, line.then(Style::Plain, &same)),
            before => {
                hunks.extend(
                    before.map(|(start, line)| (start, line.then(Style::Plain, head(&same)))),
                );
                (number, Line::of(Style::Plain, tail(&same)))
            }
        };
        number += removed.matches('\n').count();
        open = (!is_last)
            .then(|| (start, line.then(Style::Removed, removed).then(Style::Added, added)));
    }
    hunks.extend(open);
    hunks
}

fn pieces(old: &str, new: &str) -> Vec<Piece> {
    let token = pattern!(r"[\w'’]+|\s+|.");
    let [old, new] =
        [old, new].map(|text| token.find_iter(text).map(|t| t.as_str()).collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_slices(&old, &new);
    let (mut pieces, mut same) = (Vec::<Piece>::new(), String::new());
    for change in diff.iter_all_changes() {
        if change.tag() == ChangeTag::Equal {
            same += change.value();
            continue;
        }
        let same = std::mem::take(&mut same);
        match pieces.last_mut() {
            Some(last) if !same.contains('\n') && same.split_whitespace().count() <= BRIDGE => {
                last.removed += &same;
                last.added += &same;
            }
            _ => pieces.push(Piece { same, ..Piece::default() }),
        }
        if let Some(Piece { removed, added, .. }) = pieces.last_mut() {
            *(if change.tag() == ChangeTag::Delete { removed } else { added }) += change.value();
        }
    }
    pieces.push(Piece { same, ..Piece::default() });
    pieces
}

fn head(text: &str) -> String {
    let line = text.split('\n').next().unwrap_or_default();
    line.match_indices(' ')
        .nth(CONTEXT)
        .map_or(line.to_owned(), |(at, _)| format!("{}…", &line[..at]))
}

fn tail(text: &str) -> String {
    let line = text.rsplit('\n').next().unwrap_or_default();
    line.rmatch_indices(' ')
        .nth(CONTEXT)
        .map_or(line.to_owned(), |(at, _)| format!("…{}", &line[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearby_changes_join_and_distant_ones_get_their_own_line() {
        let old = "Title\n\nShe ran to the old pier today.\n\nIt rained.\n";
        let new = "Title\n\nShe walked to the new pier today.\n\nIt snowed.\n";
        let shown: Vec<_> =
            hunks(old, new).into_iter().map(|(n, line)| (n, line.render(0, 99, false))).collect();
        assert_eq!(
            shown[0],
            (3, "She [-ran to the old-]{+walked to the new+} pier today.".to_owned())
        );
        assert_eq!(shown[1..], [(5, "It [-rained-]{+snowed+}.".to_owned())]);
        assert!(hunks(old, old).is_empty());
    }
}
