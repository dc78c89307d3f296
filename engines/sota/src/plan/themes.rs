//! Dimensions without a model: the recurring themes that between them cover the most works.

use std::collections::{BTreeMap, BTreeSet};

use substrate::text::{Language, bare_words, capitalised, listed, unaccented};

use super::{
    DIMENSIONS, Dimension, Plan, angles,
    vocabulary::{self, Phrase},
};
use crate::{wording, work::Work};

/// A longer list of quotations stops being a map.
const MOST_SOURCES: usize = 12;

/// A theme after the fourth must add this share of what the fourth added.
const WORTHWHILE: f64 = 0.5;

/// Two names this closely associated share a heading.
const PARTNER: f64 = 0.3;

struct Theme {
    phrase: Phrase,
    /// Its stems, stemmed again, so that more forms of a word meet.
    roots: Vec<String>,
    /// From 0 to 1 for each work that dwells on it.
    strength: BTreeMap<usize, f64>,
    /// How well it would serve as a heading.
    quality: f64,
}

/// Up to seven dimensions. A thin corpus may give fewer than a plan needs.
pub fn propose(plan: &Plan, works: &[Work]) -> Vec<Dimension> {
    let topic = unaccented(&plan.topic);
    let forms = |word| [Language::English, Language::Spanish].map(|language| language.stem(word));
    let topic: BTreeSet<_> = bare_words(&topic).flat_map(forms).collect();
    let is_topic = |stem: &String| bare_words(stem).all(|word| forms_meet(word, &topic));
    let phrases = vocabulary::phrases(works);
    let profiles = Profiles::new(&phrases, works.len());
    let restates_topic = |Phrase { stems, .. }: &Phrase| {
        stems.iter().any(is_topic)
            && stems.iter().all(|stem| is_topic(stem) || vocabulary::is_general(stem))
    };
    // A word in every title names the series, as "RFC" does.
    let titles: Vec<_> = works.iter().map(|work| work.details.title_words()).collect();
    let names_series = |phrase: &Phrase| {
        let word = unaccented(&phrase.text());
        titles.iter().all(|title| title.contains(&word))
    };
    let phrases =
        phrases.into_iter().filter(|phrase| !restates_topic(phrase) && !names_series(phrase));
    let themes: Vec<_> = phrases.filter_map(|phrase| Theme::new(phrase, &profiles)).collect();

    let overlaps = |a: &Theme, b: &Theme| {
        let mut words = a.phrase.stems.iter().zip(&a.roots);
        let shares_word =
            words.any(|(stem, root)| stem.len() > 2 && b.roots.contains(root) && !is_topic(stem));
        shares_word || a.association(b) > 0.5
    };
    let (mut open, mut chosen) = (Vec::from_iter(&themes), Vec::new());
    let (mut covered, mut bar) = (vec![0.0; works.len()], 0.0);
    while chosen.len() < *DIMENSIONS.end() {
        let gains = open.iter().map(|&theme| (theme, theme.gain(&covered)));
        let best = gains.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((theme, gain)) = best.filter(|(_, gain)| *gain >= bar) else { break };
        theme.strength.iter().for_each(|(&work, &strength)| covered[work] += strength);
        chosen.push(theme);
        open.retain(|other| !overlaps(other, theme));
        if chosen.len() == *DIMENSIONS.start() {
            bar = gain * WORTHWHILE;
        }
    }
    let mut dimensions: Vec<_> =
        chosen.iter().map(|theme| theme.dimension(&themes, &chosen, plan, works)).collect();
    if dimensions.len() < *DIMENSIONS.start() {
        let lacking = DIMENSIONS.start() - dimensions.len();
        dimensions.extend(angles::propose(plan, works, &dimensions, lacking));
    }
    dimensions
}

fn forms_meet(word: &str, stems: &BTreeSet<String>) -> bool {
    [Language::English, Language::Spanish]
        .iter()
        .any(|language| stems.contains(&language.stem(word)))
}

/// What each work's vocabulary says about it.
struct Profiles {
    /// The salience that a work's few leading phrases reach.
    leading: Vec<f64>,
    /// How alike each pair of works is, where the average pair is 1.
    likeness: Vec<Vec<f64>>,
}

impl Profiles {
    fn new(phrases: &[Phrase], works: usize) -> Self {
        let mut saliences = vec![Vec::new(); works];
        let mut products = vec![vec![0.0; works]; works];
        for phrase in phrases {
            let uses: Vec<_> = salience(phrase, works).collect();
            for &(a, in_a) in &uses {
                saliences[a].push(in_a);
                uses.iter().for_each(|&(b, in_b)| products[a][b] += (in_a * in_b).powi(2));
            }
        }
        let leading = saliences.into_iter().map(|mut all: Vec<f64>| {
            all.sort_by(|a, b| b.total_cmp(a));
            all.iter().take(5).sum::<f64>() / 5.0
        });
        let cosine = |a: usize, b: usize| {
            products[a][b] / f64::sqrt(products[a][a] * products[b][b]).max(1e-9)
        };
        let pairs = (0..works).flat_map(|a| (0..a).map(move |b| (a, b)));
        let average =
            pairs.clone().map(|(a, b)| cosine(a, b)).sum::<f64>() / pairs.count().max(1) as f64;
        let row = |a| (0..works).map(|b| cosine(a, b) / average.max(1e-9)).collect();
        Self { leading: leading.collect(), likeness: (0..works).map(row).collect() }
    }

    /// How much more alike these works are than any others. Works that merely share a word are not.
    fn coherence(&self, strength: &BTreeMap<usize, f64>) -> f64 {
        let pairs = strength.iter().flat_map(|a| strength.range(..a.0).map(move |b| (a, b)));
        let weighed = pairs.map(|((&a, in_a), (&b, in_b))| (in_a * in_b, self.likeness[a][b]));
        let (sum, total) = weighed.fold((0.0, 1e-9), |(sum, total), (weight, like)| {
            (sum + weight * like, total + weight)
        });
        f64::min(sum / total, 4.0)
    }
}

/// How much a phrase says of each work that uses it: more with use, and more if few others do.
fn salience(phrase: &Phrase, works: usize) -> impl Iterator<Item = (usize, f64)> {
    let most = phrase.weight.values().copied().fold(0.0, f64::max);
    // A work counts as a user by degrees, so that passing mentions do not make a phrase common.
    let users: f64 = phrase.weight.values().map(|weight| (weight / most.min(10.0)).min(1.0)).sum();
    let rarity = ((works as f64 + 2.0) / users.max(works as f64 / 6.0).max(2.0)).ln();
    // Longer phrases are rarer by nature, so each mention of one says more.
    let worth = if phrase.stems.len() > 1 { 1.3 } else { 1.0 };
    phrase.weight.iter().map(move |(&work, weight)| (work, weight.sqrt() * rarity * worth))
}

impl Theme {
    fn new(phrase: Phrase, profiles: &Profiles) -> Option<Self> {
        let strength = salience(&phrase, profiles.leading.len())
            .map(|(work, salience)| (work, (salience / profiles.leading[work]).min(1.0).powi(2)));
        let strength: BTreeMap<_, _> = strength.filter(|(_, strength)| *strength >= 0.05).collect();
        let headed = phrase.headed.len() as f64;
        // What most works say tells none apart, though in a small corpus much is shared.
        let spread = phrase.weight.len() as f64 / (profiles.leading.len() as f64 + 4.0);
        let quality = phrase.wholeness()
            * (1.0 - spread * spread)
            * profiles.coherence(&strength).sqrt()
            * (0.4 + 0.6 * headed / (headed + 1.0))
            * if phrase.stems.len() > 1 || phrase.is_name() { 1.0 } else { 0.8 };
        (strength.len() >= 2).then(|| {
            let roots = phrase.stems.iter().map(|stem| Language::English.stem(stem)).collect();
            Self { phrase, roots, strength, quality: quality.max(1e-6) }
        })
    }

    /// What it adds to the themes so far. Its strongest work is left out, since one work's own
    /// subject is not a theme of the corpus.
    fn gain(&self, covered: &[f64]) -> f64 {
        let added =
            self.strength.iter().map(|(&work, strength)| strength / (1.0 + 4.0 * covered[work]));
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
        let floor = members.get(1).map_or(0.0, |second| second.1 * 0.22);
        members.retain(|(work, strength)| {
            **strength >= floor * if self.phrase.announced.contains(work) { 0.5 } else { 1.0 }
        });
        members.truncate(MOST_SOURCES);

        let is_chosen = |theme: &&Self| chosen.iter().any(|other| std::ptr::eq(*theme, *other));
        let others = themes.iter().filter(|theme| !is_chosen(theme));
        let mut near: Vec<_> =
            others.map(|theme| (theme, theme.association(self) * theme.quality)).collect();
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut related: Vec<&Self> = Vec::new();
        for (candidate, _) in near.into_iter().filter(|(_, score)| *score > 0.02) {
            let within = |a: &Self, b: &Self| a.roots.iter().all(|root| b.roots.contains(root));
            let repeats = |other: &&Self| within(candidate, other) || within(other, candidate);
            if related.len() < 3 && !related.iter().chain([&self]).any(repeats) {
                related.push(candidate);
            }
        }

        let wording = wording::of(&plan.language);
        let theme = self.phrase.text();
        let partner = related.first().filter(|other| {
            self.phrase.is_name() && other.phrase.is_name() && other.association(self) >= PARTNER
        });
        let name = std::iter::once(self).chain(partner.copied()).map(|theme| theme.phrase.text());
        let name = listed(&name.collect::<Vec<_>>(), wording.and);
        let related: Vec<_> = related.into_iter().map(|other| other.phrase.text()).collect();
        let axis = if related.is_empty() { wording.theme_axis_alone } else { wording.theme_axis };
        let headed = members.iter().filter(|(work, _)| self.phrase.headed.contains(work)).count();
        Dimension {
            name: capitalised(&name),
            axis: wording::fill(
                axis,
                &[("theme", &theme), ("related", &listed(&related, wording.and))],
            ),
            why: wording::fill(
                if headed == 0 { wording.theme_why_unheaded } else { wording.theme_why },
                &[("works", &members.len()), ("headed", &headed)],
            ),
            terms: [vec![theme], related].concat(),
            sources: members.iter().filter_map(|(work, _)| plan.source(&works[**work])).collect(),
            ..Dimension::default()
        }
    }
}
