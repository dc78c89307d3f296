//! Dimensions without a model: the recurring themes that between them cover the most works.

use std::collections::{BTreeMap, BTreeSet};

use substrate::text::Language;

use super::{
    DIMENSIONS, Dimension, Plan,
    vocabulary::{self, Phrase},
};
use crate::{
    text::{capitalised, listed, plain, word_count, words},
    wording,
    work::Work,
};

/// A longer list of quotations stops being a map.
const MOST_SOURCES: usize = 12;

/// A theme after the fourth must add this share of what the fourth added.
const WORTHWHILE: f64 = 0.5;

struct Theme {
    phrase: Phrase,
    /// From 0 to 1 for each work that dwells on it.
    strength: BTreeMap<usize, f64>,
    /// How well it would serve as a heading.
    quality: f64,
}

/// Up to seven dimensions. A thin corpus may give fewer than a plan needs.
pub fn propose(plan: &Plan, works: &[Work]) -> Vec<Dimension> {
    let topic = plain(&plan.topic);
    let forms = |word| [Language::English, Language::Spanish].map(|language| language.stem(word));
    let topic: BTreeSet<_> = words(&topic).flat_map(forms).collect();
    let is_topic = |stem: &String| words(stem).all(|word| forms_meet(word, &topic));
    let lengths: Vec<_> =
        works.iter().map(|work| work.passages.iter().map(|p| word_count(&p.text)).sum()).collect();
    let phrases =
        vocabulary::phrases(works).into_iter().filter(|phrase| !phrase.stems.iter().all(is_topic));
    let themes: Vec<_> = phrases.filter_map(|phrase| Theme::new(phrase, &lengths)).collect();

    let overlaps = |a: &Theme, b: &Theme| {
        let shares_word = a.phrase.stems.iter().any(|stem| {
            stem.len() > 2
                && !is_topic(stem)
                && b.phrase.stems.iter().any(|other| same_root(stem, other))
        });
        shares_word || a.association(b) > 0.5
    };
    let mut chosen: Vec<&Theme> = Vec::new();
    let (mut covered, mut bar) = (vec![0.0; works.len()], 0.0);
    while chosen.len() < *DIMENSIONS.end() {
        let open = themes.iter().filter(|theme| !chosen.iter().any(|other| overlaps(theme, other)));
        let best =
            open.map(|theme| (theme, theme.gain(&covered))).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((theme, gain)) = best.filter(|(_, gain)| *gain >= bar) else { break };
        theme.strength.iter().for_each(|(&work, &strength)| covered[work] += strength);
        chosen.push(theme);
        if chosen.len() == *DIMENSIONS.start() {
            bar = gain * WORTHWHILE;
        }
    }
    chosen.iter().map(|theme| theme.dimension(&themes, &chosen, plan, works)).collect()
}

fn forms_meet(word: &str, stems: &BTreeSet<String>) -> bool {
    [Language::English, Language::Spanish]
        .iter()
        .any(|language| stems.contains(&language.stem(word)))
}

fn same_root(a: &str, b: &str) -> bool {
    Language::English.stem(a) == Language::English.stem(b)
}

impl Theme {
    /// `lengths` are those of the works, in words.
    fn new(phrase: Phrase, lengths: &[usize]) -> Option<Self> {
        // Longer phrases are rarer by nature, so each mention of one says more.
        let worth = if phrase.stems.len() > 1 { 2.0 } else { 1.0 };
        let strength = phrase.weight.iter().filter_map(|(&work, &weight)| {
            let length = lengths[work] as f64;
            let density = weight * worth * 1e3 / (length + 1e3);
            let dwells = weight >= (length / 500.0).clamp(1.0, 3.0);
            dwells.then(|| (work, density * density / (density * density + 16.0)))
        });
        let strength: BTreeMap<_, _> = strength.collect();
        // What every work says tells none apart, though in a small corpus much is shared.
        let spread = phrase.weight.len() as f64 / (lengths.len() as f64 + 4.0);
        let headed = phrase.headed.len() as f64;
        let quality = phrase.wholeness()
            * (1.0 - spread).powf(1.5)
            * (0.4 + 0.6 * headed / (headed + 1.0))
            * if phrase.stems.len() > 1 || phrase.is_name() { 1.0 } else { 0.7 };
        (strength.len() >= 2).then_some(Self { phrase, strength, quality: quality.max(1e-6) })
    }

    /// What it adds to the themes so far. Its strongest work is left out, since one work's own
    /// subject is not a theme of the corpus.
    fn gain(&self, covered: &[f64]) -> f64 {
        let added =
            self.strength.iter().map(|(&work, strength)| strength / (1.0 + 2.0 * covered[work]));
        let (sum, most) =
            added.fold((0.0, 0.0), |(sum, most), added| (sum + added, f64::max(most, added)));
        (sum - most * 0.8) * self.quality
    }

    /// The cosine between the sets of passages that use the two.
    fn association(&self, other: &Self) -> f64 {
        let (a, b) = (&self.phrase.passages, &other.phrase.passages);
        let shared = a.intersection(b).count() as f64;
        shared / ((a.len() * b.len()) as f64 + 25.0).sqrt()
    }

    fn dimension(
        &self,
        themes: &[Self],
        chosen: &[&Self],
        plan: &Plan,
        works: &[Work],
    ) -> Dimension {
        let mut members: Vec<_> = self.strength.iter().collect();
        members.sort_by(|a, b| b.1.total_cmp(a.1));
        let floor = members.get(1).map_or(0.0, |second| second.1 * 0.15);
        members.retain(|(_, strength)| **strength >= floor);
        members.truncate(MOST_SOURCES);

        let is_chosen = |theme: &&Self| chosen.iter().any(|other| std::ptr::eq(*theme, *other));
        let others = themes.iter().filter(|theme| !is_chosen(theme));
        let mut near: Vec<_> =
            others.map(|theme| (theme, theme.association(self) * theme.quality)).collect();
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut related: Vec<&Phrase> = Vec::new();
        for (Self { phrase, .. }, _) in near.into_iter().filter(|(_, score)| *score > 0.02) {
            let within = |a: &Phrase, b: &Phrase| {
                a.stems.iter().all(|s| b.stems.iter().any(|t| same_root(s, t)))
            };
            let repeats = |other: &&Phrase| within(phrase, other) || within(other, phrase);
            if related.len() < 3 && !related.iter().chain([&&self.phrase]).any(repeats) {
                related.push(phrase);
            }
        }

        let wording = wording::of(&plan.language);
        let theme = self.phrase.text();
        let related: Vec<_> = related.into_iter().map(Phrase::text).collect();
        let axis = if related.is_empty() { wording.theme_axis_alone } else { wording.theme_axis };
        let headed = members.iter().filter(|(work, _)| self.phrase.headed.contains(work)).count();
        Dimension {
            name: capitalised(&theme),
            axis: wording::fill(
                axis,
                &[("theme", &theme), ("related", &listed(&related, wording.and))],
            ),
            why: wording::fill(
                wording.theme_why,
                &[("works", &members.len()), ("headed", &headed)],
            ),
            terms: [vec![theme], related].concat(),
            sources: members.iter().filter_map(|(work, _)| plan.source(&works[**work])).collect(),
            ..Dimension::default()
        }
    }
}
