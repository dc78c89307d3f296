//! Arranges passages under a few of the sources' own headings, whichever source they are from.

use std::collections::{HashMap, HashSet};

use substrate::text::{terms, word_count};

use super::grammar;
use super::lines::{Line, Terms};
use super::select::Passage;
use crate::dossier::Dossier;
use crate::prose::plain;

const MOST_THEMES: usize = 9;
/// A heading must bring this much more than the others to be a theme: over one passage of its own.
const LEAST_GAIN: f64 = 1.3;
/// How well a passage must fit a heading to stand under it.
const LEAST_FIT: f64 = 0.45;

pub struct Theme<'a> {
    pub heading: &'a str,
    pub passages: Vec<Passage<'a>>,
}

pub fn arrange<'a>(
    passages: Vec<Passage<'a>>,
    lines: &[Line],
    dossier: &Dossier,
) -> Vec<Theme<'a>> {
    let mut headings: Vec<&str> = Vec::new();
    for heading in passages.iter().flat_map(|passage| &passage[0].paragraph.headings) {
        headings.extend((!headings.contains(&heading.as_str())).then_some(heading.as_str()));
    }
    // A heading that several sources have is part of their form, as "Results" is.
    headings.retain(|heading| {
        let is_it = |own: &String| own.eq_ignore_ascii_case(heading);
        let has = |line: &&Line| line.paragraph.headings.iter().rev().skip(1).any(is_it);
        let sources = HashSet::<usize>::from_iter(lines.iter().filter(has).map(|line| line.source));
        sources.len() < 2 || dossier.sources.iter().any(|source| source.subject() == *heading)
    });
    let fits: Vec<Vec<f64>> = headings.iter().map(|heading| fits(heading, &passages)).collect();
    // Each passage's best heading so far, and how well it fits there.
    let mut homes: Vec<(usize, f64)> = vec![(0, 0.0); passages.len()];
    for round in 0.. {
        let gain = |at: usize| {
            let gains = fits[at].iter().zip(&homes).map(|(fit, home)| (fit - home.1).max(0.0));
            (at, gains.sum::<f64>())
        };
        let is_wanted = |&(at, gain): &(usize, f64)| {
            let houses = fits[at].iter().zip(&homes).any(|(fit, home)| *fit > 0.0 && home.1 == 0.0);
            houses || round < MOST_THEMES && gain >= LEAST_GAIN
        };
        let wanted = (0..headings.len()).rev().map(gain).filter(is_wanted);
        let Some((best, _)) = wanted.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        for (home, &fit) in homes.iter_mut().zip(&fits[best]).filter(|(home, fit)| **fit > home.1) {
            *home = (best, fit);
        }
    }
    // The passages came best first, so each theme and each source stands where its best one did.
    let mut themes: Vec<Theme> = Vec::new();
    let mut ranks = HashMap::new();
    for (passage, (home, _)) in passages.into_iter().zip(homes) {
        let next = ranks.len();
        ranks.entry(passage[0].source).or_insert(next);
        match themes.iter_mut().find(|theme| theme.heading == headings[home]) {
            Some(theme) => theme.passages.push(passage),
            None => themes.push(Theme { heading: headings[home], passages: vec![passage] }),
        }
    }
    let score = |source| -(1e3 * dossier.finding(source).map_or(0.0, |found| found.score)) as i64;
    let is_series = dossier.is_series();
    let place = |passage: &Passage| {
        let line = &passage[0];
        let date = dossier.sources[line.source].date.filter(|_| is_series);
        (date, score(line.source), ranks[&line.source], line.place)
    };
    for theme in &mut themes {
        let is_guest = |passage: &Passage| {
            !passage[0].paragraph.headings.iter().any(|own| own == theme.heading)
        };
        // Quotations stand together, so that their speaker is named once.
        theme.passages.sort_by_key(|passage| {
            (is_guest(passage), place(passage).0, passage[0].is_voiced, place(passage))
        });
    }
    themes.sort_by_key(|theme| place(&theme.passages[0]));
    if !is_series {
        broad_first(&mut themes, dossier);
    }
    // An account of events is told in their order.
    if 3 * themes.iter().filter_map(period).count() > 2 * themes.len() {
        themes.sort_by_key(|theme| period(theme).unwrap_or(u16::MAX));
    } else if !is_series && themes.iter().filter(|theme| theme.passages.len() == 1).count() > 2 {
        let lone = themes.extract_if(.., |theme| theme.passages.len() == 1);
        let passages = lone.flat_map(|theme| theme.passages).collect();
        themes.push(Theme { heading: "Further findings", passages });
    }
    themes
}

/// Puts first the themes whose headings' words the rest of the brief uses most, since the others
/// build on them. Those of one source keep its order.
fn broad_first(themes: &mut [Theme], dossier: &Dossier) {
    let said = Vec::from_iter(themes.iter().flat_map(|theme| &theme.passages).copied().map(said));
    let breadth = |theme: &Theme| {
        let named = terms(&plain(theme.heading));
        let uses =
            named.iter().map(|term| said.iter().filter(|terms| terms.contains(term)).count());
        let score = dossier.finding(theme.passages[0][0].source).map_or(1.0, |found| found.score);
        let mean = uses.map(|uses| (uses as f64).sqrt()).sum::<f64>() / named.len().max(1) as f64;
        std::cmp::Reverse((1e3 * mean * score) as u64)
    };
    themes.sort_by_cached_key(breadth);
    let start = |theme: &Theme| (theme.passages[0][0].source, theme.passages[0][0].place);
    for earlier in 0..themes.len() {
        for later in earlier + 1..themes.len() {
            let (one, other) = (start(&themes[earlier]), start(&themes[later]));
            if one.0 == other.0 && one.1 > other.1 {
                themes.swap(earlier, later);
            }
        }
    }
}

fn said(passage: Passage) -> Terms {
    passage.iter().flat_map(|line| line.terms.clone()).collect()
}

/// From 0 to 1 for each passage. A heading names a theme only if the text under it bears it out,
/// which "Introduction" never does; a source's title always may.
fn fits(heading: &str, passages: &[Passage]) -> Vec<f64> {
    let named = Terms::from_iter(terms(&plain(heading)));
    let share =
        |terms: &Terms| named.intersection(terms).count() as f64 / named.len().max(1) as f64;
    let level =
        |passage: &Passage| passage[0].paragraph.headings.iter().position(|own| own == heading);
    let is_title = |passage: &Passage| {
        passage[0].paragraph.headings.last().is_some_and(|title| title == heading)
    };
    let placed = passages.iter().filter(|passage| level(passage).is_some());
    let under = Terms::from_iter(placed.flat_map(|passage| said(passage)));
    let is_theme = share(&under) >= 0.5
        && word_count(heading) <= 14
        && (named.len() > 1
            || passages.iter().filter(|passage| share(&said(passage)) > 0.0).count() > 2);
    let fit = |passage: &Passage| match level(passage) {
        _ if is_title(passage) => 0.5 + 0.3 * share(&said(passage)),
        _ if !is_theme => 0.0,
        Some(level) => 0.7 + 0.3 * share(&said(passage)) - 0.05 * level as f64,
        None => 0.7 * share(&said(passage)).powi(2) * (named.len() as f64 / 2.0).min(1.0),
    };
    passages.iter().map(fit).map(|fit| if fit < LEAST_FIT { 0.0 } else { fit }).collect()
}

/// The middle year of a theme, if many of its passages name one.
fn period(theme: &Theme) -> Option<u16> {
    let year = |passage: &Passage| passage.iter().find_map(|line| grammar::year(&line.text));
    let mut years: Vec<u16> = theme.passages.iter().filter_map(year).collect();
    years.sort_unstable();
    years.get(years.len() / 2).copied().filter(|_| 3 * years.len() >= theme.passages.len())
}
