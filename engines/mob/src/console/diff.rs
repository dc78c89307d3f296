//! Word diffs that read as prose: whole phrases struck out, with a little of what surrounds them.

use super::text::{Line, Style};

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
    let mut at = 0;
    let hunks = crate::diff::of_words(old, new).into_iter();
    let pieces = hunks.map(|hunk| Piece {
        same: old[std::mem::replace(&mut at, hunk.old.end)..hunk.old.start].to_owned(),
        removed: old[hunk.old].to_owned(),
        added: new[hunk.new].to_owned(),
    });
    let mut pieces: Vec<_> = pieces.collect();
    pieces.push(Piece { same: old[at..].to_owned(), ..Piece::default() });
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
