//! The works that the corpus cites most and does not hold, from its own reference lists.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use substrate::text::{bare_words, unaccented, word_count};

use crate::{
    text::{escape, shorten, squashed},
    wording::{Wording, fill},
    work::Work,
};

const MOST: usize = 10;

#[derive(Serialize)]
pub struct Lacking {
    /// As one of the works prints it.
    reference: String,
    cited_by: Vec<String>,
}

/// An entry of a reference list.
struct Entry<'a> {
    text: &'a str,
    work: &'a Work,
    letters: String,
    /// Squashed, like `letters`.
    title: String,
    /// The words before the title.
    names: BTreeSet<String>,
}

/// Those that two works or more cite, the most cited first.
pub fn most_cited(works: &[Work]) -> Vec<Lacking> {
    let entries =
        works.iter().flat_map(|w| w.references.iter().filter_map(move |text| Entry::new(text, w)));
    let mut entries: Vec<_> = entries.collect();
    // A short title may be a piece of the long one, so the long one gathers its entries first.
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.title.len()));
    let (mut groups, mut by_name) = (Vec::<Vec<&Entry>>::new(), HashMap::<_, Vec<usize>>::new());
    for entry in &entries {
        let mut by_its_authors = entry.names.iter().filter_map(|name| by_name.get(name)).flatten();
        match by_its_authors.find(|&&at| entry.letters.contains(&groups[at][0].title)) {
            Some(&at) => groups[at].push(entry),
            None => {
                entry
                    .names
                    .iter()
                    .for_each(|name| by_name.entry(name).or_default().push(groups.len()));
                groups.push(vec![entry]);
            }
        }
    }
    let held: Vec<_> = works.iter().map(|work| squashed(&work.title())).collect();
    let is_held = |entry: &&Entry| {
        held.iter().any(|title| {
            title.starts_with(&entry.title) || (title.len() > 15 && entry.letters.contains(title))
        })
    };
    let lacking = groups
        .iter()
        .filter(|group| group.len() > 1 && !group.iter().any(is_held))
        .filter_map(|group| {
            let cited_by: BTreeSet<_> = group.iter().map(|entry| entry.work.form.clone()).collect();
            let reference = group.iter().map(|entry| entry.text).min_by_key(|text| text.len())?;
            let (reference, cited_by) = (shorten(reference, 60), Vec::from_iter(cited_by));
            (cited_by.len() > 1).then_some(Lacking { reference, cited_by })
        });
    let mut lacking: Vec<_> = lacking.collect();
    lacking.sort_by_key(|one| (std::cmp::Reverse(one.cited_by.len()), one.reference.clone()));
    lacking.truncate(MOST);
    lacking
}

/// The list, if there is anything on it.
pub fn markdown(works: &[Work], wording: &Wording) -> Option<String> {
    let item = |one: Lacking| {
        let cited_by = fill(wording.plan.cited_by, &[("works", &one.cited_by.len())]);
        format!("- {} ({cited_by})\n", escape(&one.reference))
    };
    Some(most_cited(works).into_iter().map(item).collect::<String>())
        .filter(|list| !list.is_empty())
}

impl<'a> Entry<'a> {
    /// In every common style the title is the first piece of several words that is not names.
    fn new(text: &'a str, work: &'a Work) -> Option<Self> {
        let is_label = |first: &str| {
            first.ends_with(']') || first.trim_end_matches('.').parse::<u16>().is_ok()
        };
        let text = text
            .split_once(' ')
            .filter(|(first, _)| is_label(first))
            .map_or(text, |(_, rest)| rest);
        let is_names = |piece: &str| {
            let last = bare_words(piece).last().unwrap_or_default();
            let is_plain = |word: &str| word.len() > 3 && word.starts_with(char::is_lowercase);
            last.chars().count() == 1
                || last == "al"
                || last.parse::<u16>().is_ok()
                || (piece.contains(", ") && !bare_words(piece).any(is_plain))
        };
        let mut pieces = text.split_inclusive(['.', '?', '“', '”', '"']);
        let mut before = pieces.next()?.to_owned();
        let title = pieces.find(|piece| {
            let is_title = word_count(piece) >= 3 && !is_names(piece);
            before += if is_title { "" } else { piece };
            is_title
        });
        let title = squashed(title.filter(|title| !title.starts_with(" In "))?);
        let before = unaccented(&before);
        let names = bare_words(&before)
            .filter(|word| word.len() > 1 && !["and", "et", "al"].contains(word));
        let names =
            names.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned).collect();
        Some(Self { text, work, letters: squashed(text), title, names })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_work_is_known_in_any_style_and_neither_a_venue_nor_a_held_work_is_listed() {
        let lists = [
            "[1] I. Adler and J. Watson. On mud and the moon. In Proceedings of Tides, 1891.\n\n\
             [2] S. Holmes. Fog over the river. In Proceedings of Tides, 1890.",
            "ADLER, I., AND WATSON, J. On Mud and the Moon. Proc. Tides (1891).\n\n\
             Holmes, S. (1890). Fog over the river.\n\nAdler, I. (1893). Sand and the sun. In Proceedings of Tides.",
            "Irene Adler and John Watson, “On mud and the moon,” in Tides, 1891.",
        ];
        let work = |(form, list)| Work::sample(form, &format!("## References\n\n{list}"));
        let mut works = Vec::from_iter(["A", "B", "C"].into_iter().zip(lists).map(work));
        works[2].details.title = Some("Fog over the River".into());
        let [only] = &most_cited(&works)[..] else { panic!("not one") };
        assert_eq!(only.cited_by, ["A", "B", "C"]);
        assert!(only.reference.to_lowercase().contains("on mud and the moon"));
    }
}
