//! What differs between two texts, word by word, and joining two revisions of one text.

use std::{hash::Hash, ops::Range, time::Duration};

use similar::{Algorithm, DiffTag};
use substrate::text;

/// Unchanged words between two changes are taken into them if there are no more than this.
const BRIDGE: usize = 2;
/// After this long a comparison settles for a coarser answer, which is still a true one.
const PATIENCE: Duration = Duration::from_secs(2);

/// A part of the old text and the part of the new one that replaces it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The runs of items that differ, by index.
pub fn of_items<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let deadline = std::time::Instant::now() + PATIENCE;
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline));
    let (mut hunks, mut from) = (Vec::<Hunk>::new(), (0, 0));
    for op in ops {
        let to = (from.0 + op.old_range().len(), from.1 + op.new_range().len());
        match hunks.last_mut().filter(|last| (last.old.end, last.new.end) == from) {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) => (last.old.end, last.new.end) = to,
            None => hunks.push(Hunk { old: from.0..to.0, new: from.1..to.1 }),
        }
        from = to;
    }
    hunks
}

/// The changed phrases, in bytes. Paragraphs are compared first, so a long text costs little.
pub fn of_words(old: &str, new: &str) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let whole = Hunk { old: 0..old.len(), new: 0..new.len() };
    let paragraphs = refined(old, new, &whole, |text| text.split_inclusive("\n\n").collect());
    for hunk in paragraphs.iter().flat_map(|hunk| refined(old, new, hunk, tokens)) {
        match hunks.last_mut().filter(|last| is_bridged(&old[last.old.end..hunk.old.start])) {
            Some(last) => (last.old.end, last.new.end) = (hunk.old.end, hunk.new.end),
            None => hunks.push(hunk),
        }
    }
    hunks
}

fn is_bridged(gap: &str) -> bool {
    !gap.contains('\n') && text::words(gap).nth(BRIDGE).is_none()
}

/// Each word, and each character that is in no word.
pub fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    for (start, word) in text::words(text).chain([(text.len(), "")]) {
        tokens.extend(text[at..start].split_inclusive(|_| true));
        tokens.extend(Some(word).filter(|word| !word.is_empty()));
        at = start + word.len();
    }
    tokens
}

fn refined(old: &str, new: &str, within: &Hunk, cut: fn(&str) -> Vec<&str>) -> Vec<Hunk> {
    let (before, after) = (cut(&old[within.old.clone()]), cut(&new[within.new.clone()]));
    let starts = |pieces: &[&str], start: usize| -> Vec<usize> {
        let ends = pieces.iter().scan(start, |at, piece| {
            *at += piece.len();
            Some(*at)
        });
        [start].into_iter().chain(ends).collect()
    };
    let (was, is) = (starts(&before, within.old.start), starts(&after, within.new.start));
    let in_bytes = |Hunk { old, new }| Hunk {
        old: was[old.start]..was[old.end],
        new: is[new.start]..is[new.end],
    };
    of_items(&before, &after).into_iter().map(in_bytes).collect()
}

/// Two revisions of one text, joined.
#[derive(Debug, Default)]
pub struct Merged {
    pub text: String,
    pub conflicts: Vec<Conflict>,
}

/// A passage that both sides changed. The merged text has theirs.
#[derive(Debug)]
pub struct Conflict {
    /// In the merged text.
    pub at: Range<usize>,
    /// Our wording of that passage.
    pub ours: String,
    /// Our changes in it, from the base to our text.
    pub hunks: Vec<Hunk>,
}

/// `base` with the changes of both sides. Changes a word or two apart count as one passage.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    let sides = [ours, theirs];
    let hunks =
        (0..2).flat_map(|side| of_words(base, sides[side]).into_iter().map(move |h| (side, h)));
    let mut hunks: Vec<_> = hunks.collect();
    hunks.sort_by_key(|(_, hunk)| hunk.old.start);
    let (mut merged, mut at, mut rest) = (Merged::default(), 0, &hunks[..]);
    while let [(_, first), ..] = rest {
        let (start, mut end) = (first.old.start, first.old.end);
        let near = rest.iter().take_while(|(_, hunk)| {
            let is_near = hunk.old.start <= end || is_bridged(&base[end..hunk.old.start]);
            end = if is_near { end.max(hunk.old.end) } else { end };
            is_near
        });
        let passage;
        (passage, rest) = rest.split_at(near.count());
        let of = |side| passage.iter().filter(move |(own, _)| *own == side).map(|(_, hunk)| hunk);
        let [mine, other] = [0, 1].map(|side| {
            let (first, last) = (of(side).next()?, of(side).next_back()?);
            let (before, after) = (first.old.start - start, end - last.old.end);
            Some(&sides[side][first.new.start - before..last.new.end + after])
        });
        merged.text += &base[at..start];
        let from = merged.text.len();
        merged.text += other.or(mine).unwrap_or_default();
        if let Some((mine, other)) = mine.zip(other).filter(|(mine, other)| mine != other) {
            let is_taken = |hunk: &Hunk| {
                let added = &ours[hunk.new.clone()];
                other.contains(added) && !base[start..end].contains(added)
            };
            if !of(0).all(is_taken) && as_read(mine) != as_read(&base[start..end]) {
                let (at, hunks) = (from..merged.text.len(), of(0).cloned().collect());
                merged.conflicts.push(Conflict { at, ours: mine.to_owned(), hunks });
            }
        }
        at = end;
    }
    merged.text += &base[at..];
    merged
}

/// Markdown without the choices that do not show: where lines end, and how italics are marked.
fn as_read(text: &str) -> String {
    text.replace('\n', " ").replace('_', "*").replace('\\', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_are_kept_and_a_clash_is_named() {
        let base = "She wore a red coat to the old pier at dawn.\n\nIt rained.\n";
        for (ours, theirs, merged, lost) in [
            (("red", "blue"), ("dawn", "dusk"), "a blue coat to the old pier at dusk", None),
            (("red", "blue"), ("red", "blue"), "a blue coat", None),
            (("red", "blue"), ("red coat", "blue cape"), "a blue cape", None),
            (("red", "blue"), ("red", "green"), "a green coat", Some("blue")),
            (("red coat", "red\ncoat"), ("red", "green"), "a green coat", None),
            (("rained", "snowed"), ("\nIt rained.\n", ""), "dawn.\n", Some("\nIt snowed.\n")),
        ] {
            let [ours, theirs] = [ours, theirs].map(|(old, new)| base.replace(old, new));
            let Merged { text, conflicts } = merge(base, &ours, &theirs);
            assert!(text.contains(merged), "{text}");
            assert_eq!(conflicts.first().map(|clash| clash.ours.trim()), lost.map(str::trim));
        }
    }
}
