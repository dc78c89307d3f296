//! Choosing, from files too long to give whole, the passages that bear on a draft.

use std::collections::{BTreeMap, BTreeSet};

use substrate::{
    model::estimate_tokens,
    text::{Language, Ranker},
};

use super::page::{Page, WRAPPING, numbered};
use crate::markdown;

/// A passage ends at the first line break after this many bytes.
const PASSAGE_BYTES: usize = 450;
/// How many of the previous scene's last passages are always given.
const LEAD_IN: usize = 3;

struct Passage<'a> {
    file: usize,
    line: usize,
    text: &'a str,
}

/// The passages of a draft. Each is a query of its own: a small fact that it could contradict would
/// be drowned in one query for the whole.
pub fn queries(draft: &str) -> Vec<&str> {
    split(0, draft).into_iter().map(|passage| passage.text).collect()
}

/// The best of the first `matches` for each query. `pool` holds paths and texts. With `leads_in`,
/// its last is the scene just before the draft.
pub fn choose(
    pool: &[(String, String)],
    leads_in: bool,
    (queries, matches): (&[&str], usize),
    mut room: usize,
) -> Vec<Page> {
    let all: Vec<_> =
        pool.iter().enumerate().flat_map(|(file, (_, text))| split(file, text)).collect();
    if all.is_empty() {
        return Vec::new();
    }
    let ranker = Ranker::new(Language::English, all.iter().map(|passage| plain(passage.text)));
    let mut hits: Vec<_> = queries
        .iter()
        .flat_map(|query| ranker.rank(query, matches).into_iter().enumerate())
        .collect();
    hits.sort_by(|(a, x), (b, y)| a.cmp(b).then(y.score.total_cmp(&x.score)));
    let ending = (0..all.len()).rev().take(if leads_in { LEAD_IN } else { 0 });
    let ending = ending.filter(|index| all[*index].file + 1 == pool.len());

    let mut chosen: BTreeMap<usize, BTreeMap<usize, String>> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    for index in ending.chain(hits.iter().map(|(_, hit)| hit.index)).filter(|i| seen.insert(*i)) {
        let Passage { file, line, text } = all[index];
        let lines = numbered(text, line);
        let wrapping = if chosen.contains_key(&file) { 0 } else { WRAPPING };
        if let Some(rest) = room.checked_sub(estimate_tokens(&lines) + wrapping) {
            room = rest;
            chosen.entry(file).or_default().insert(line, lines);
        }
    }
    let page = |(file, lines): (usize, BTreeMap<_, String>)| {
        Page::new(pool[file].0.clone(), lines.into_values().collect(), true)
    };
    chosen.into_iter().map(page).collect()
}

fn split(file: usize, text: &str) -> Vec<Passage<'_>> {
    let (mut passages, mut start, mut first) = (Vec::new(), 0, 1);
    for ((at, line), number) in markdown::lines(text).zip(1..) {
        let end = at + line.len();
        if end - start >= PASSAGE_BYTES || end == text.len() {
            passages.push(Passage { file, line: first, text: &text[start..end] });
            (start, first) = (end, number + 1);
        }
    }
    passages
}

/// Without curly quotes and dashes most prose is ASCII, which is indexed several times faster.
fn plain(text: &str) -> String {
    let plain = |c| match c {
        '’' => '\'',
        '\u{2000}'..='\u{206f}' => ' ',
        _ => c,
    };
    text.chars().map(plain).collect()
}
