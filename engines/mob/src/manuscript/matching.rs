//! Which chapter of the story each chapter of a draft is a later version of.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
};

use substrate::text;

use crate::story::{contents, headings, slug};

/// Texts are compared by their runs of this many words.
const RUN: usize = 3;
/// Unrelated chapters by one author share about 3% of their runs.
const ALIKE: f64 = 0.25;
/// A lone chapter under a known title replaces it if they share this much of their vocabulary.
const SAME_WORDS: f64 = 0.25;

/// For each of `new`, its place in `old`. Each is a chapter's scenes.
pub fn chapters(old: &[&[String]], new: &[&[String]]) -> Vec<Option<usize>> {
    let title =
        |scenes: &&[String]| scenes.first().map(|scene| contents::title(scene)).unwrap_or_default();
    let [old_titles, new_titles] = [old, new].map(|all| all.iter().map(title).collect::<Vec<_>>());
    let same_title = |o: usize, n: usize| {
        !new_titles[n].is_empty() && slug(&old_titles[o]) == slug(&new_titles[n])
    };
    // A lone "Chapter 9" is no version of "Chapter 8", however much it repeats.
    let is_next = |o: usize, n: usize| {
        let numbers =
            headings::chapter_number(&old_titles[o]).zip(headings::chapter_number(&new_titles[n]));
        new.len() == 1 && numbers.is_some_and(|(old, new)| old != new)
    };
    let mut found = by_content(old, new, |o, n| match same_title(o, n) {
        _ if is_next(o, n) => -1.0,
        same => 0.1 * f64::from(same),
    });
    // Titles alone would take a second book's "Chapter 1" for the first's.
    let is_known_book = found.iter().any(Option::is_some);
    for n in 0..new.len() {
        if found[n].is_none() && (is_known_book || new.len() == 1) {
            let fits = |o: &usize| {
                is_known_book || likeness(&runs(old[*o], 1), &runs(new[n], 1)) >= SAME_WORDS
            };
            found[n] = (0..old.len())
                .filter(|o| same_title(*o, n) && !found.contains(&Some(*o)))
                .find(fits);
        }
    }
    found
}

/// For each of the `new` scenes of a chapter, its place among the `old`.
pub fn scenes(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let [before, after] = [old, new].map(|all| all.chunks(1).collect::<Vec<_>>());
    let mut found = by_content(&before, &after, |o, n| 0.1 * f64::from(o == n));
    for n in 0..new.len() {
        if old.len() == new.len() && found[n].is_none() && !found.contains(&Some(n)) {
            found[n] = Some(n);
        }
    }
    found
}

fn by_content(
    old: &[&[String]],
    new: &[&[String]],
    bonus: impl Fn(usize, usize) -> f64,
) -> Vec<Option<usize>> {
    let mut same: HashMap<&[String], VecDeque<usize>> = HashMap::new();
    old.iter().enumerate().for_each(|(at, scenes)| same.entry(scenes).or_default().push_back(at));
    let mut found: Vec<_> = new.iter().map(|scenes| same.get_mut(scenes)?.pop_front()).collect();
    if found.iter().all(Option::is_some) {
        return found;
    }
    let mut sizes: BTreeMap<_, _> = same.into_values().flatten().map(|at| (at, 0)).collect();
    let mut index = Vec::new();
    for (&at, size) in &mut sizes {
        let own = runs(old[at], RUN);
        *size = own.len();
        index.extend(own.into_iter().map(|run| (run, at)));
    }
    index.sort_unstable();
    let mut pairs = Vec::new();
    for n in (0..new.len()).filter(|n| found[*n].is_none() && !index.is_empty()) {
        let (own, mut shared) = (runs(new[n], RUN), BTreeMap::<usize, usize>::new());
        for run in &own {
            let holders = index[index.partition_point(|(other, _)| other < run)..].iter();
            // A run that is everywhere says nothing, and would cost the square of the book.
            for (_, o) in holders.take_while(|(other, _)| other == run).take(32) {
                *shared.entry(*o).or_default() += 1;
            }
        }
        for (o, shared) in shared {
            let dice = 2.0 * shared as f64 / (own.len() + sizes[&o]) as f64;
            let within = shared as f64 / own.len().min(sizes[&o]).max(2 * RUN) as f64;
            pairs.push((dice.max(within / 2.0) + bonus(o, n), n, o));
        }
    }
    pairs.retain(|(score, ..)| *score >= ALIKE);
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, n, o) in pairs {
        if found[n].is_none() && sizes.remove(&o).is_some() {
            found[n] = Some(o);
        }
    }
    found
}

/// The distinct runs of `length` words, hashed and sorted.
fn runs(scenes: &[String], length: usize) -> Vec<u64> {
    let words: Vec<_> =
        scenes.iter().flat_map(|scene| text::words(scene)).map(|(_, word)| word).collect();
    let hash = |run: &[&str]| {
        let mut hasher = DefaultHasher::new();
        run.hash(&mut hasher);
        hasher.finish()
    };
    let mut runs: Vec<_> = words.windows(length).map(hash).collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}

fn likeness(a: &[u64], b: &[u64]) -> f64 {
    let shared = a.iter().filter(|run| b.binary_search(run).is_ok()).count();
    2.0 * shared as f64 / (a.len() + b.len()).max(1) as f64
}
