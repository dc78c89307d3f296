//! Where a paper's body cites its references, for an engine that checks or rewrites it.

use std::collections::HashSet;
use std::ops::Range;

use super::{outline::Line, references::Entry};
use crate::pattern;
use crate::text::prose::numbered_markers;

/// A citation in the body, whether or not its id is defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// That of the reference it cites.
    pub id: String,
    /// Where it is in the whole file.
    pub range: Range<usize>,
    /// From 1.
    pub line: usize,
}

/// Every marker outside code, but for the labels of the references themselves.
pub(super) fn markers(lines: &[Line<'_>], entries: &[Entry<'_>], numbered: bool) -> Vec<Marker> {
    let listed = entries.iter().filter(|entry| !entry.footnote);
    let listed: HashSet<_> = listed.flat_map(|entry| entry.lines).map(|line| line.number).collect();
    let code = pattern!(r"``.+?``|`[^`]+`|\\\[");
    let mut markers = Vec::new();
    for line in
        lines.iter().filter(|line| line.text.contains('[') && !listed.contains(&line.number))
    {
        let text =
            code.replace_all(line.text, |code: &regex::Captures<'_>| " ".repeat(code[0].len()));
        let footnotes = pattern!(r"\[\^([^\]\s]+)\]").captures_iter(&text);
        let mut found: Vec<_> = footnotes
            .filter_map(|found| Some((found.get(0)?.range(), vec![found[1].to_owned()])))
            .chain(numbered_markers(&text).filter(|_| numbered))
            .collect();
        found.sort_by_key(|(range, _)| range.start);
        for (range, ids) in found {
            let range = line.at + range.start..line.at + range.end;
            let marker = |id| Marker { id, range: range.clone(), line: line.number };
            markers.extend(ids.into_iter().map(marker));
        }
    }
    markers
}

#[cfg(test)]
mod tests {
    use super::super::Paper;

    #[test]
    fn markers_are_found_outside_code() {
        let text = "---\na: b\n---\nA[^1][^x] `[^2]` b[3].\n\n| c[^1] |\n\n[^1]: One.\n";
        let paper = Paper::parse("p", text).unwrap();
        let found: Vec<_> =
            paper.markers.iter().map(|m| (&text[m.range.clone()], m.line)).collect();
        assert_eq!(found, [("[^1]", 4), ("[^x]", 4), ("[^1]", 6)]);
    }
}
