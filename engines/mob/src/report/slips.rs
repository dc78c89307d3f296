//! What code alone can find in a whole book: misspelled names and repeated phrases.

use std::{collections::HashMap, ops::Range};

use substrate::{
    count,
    text::{self, Language},
};

use crate::{
    findings::{Finding, FindingKind, Passage},
    names::{self, Names},
    quotation::Edit,
    story::position::Artifact,
};

/// A phrase has at least this many words.
const SHORTEST: usize = 4;
/// A phrase of this many words is worth a note if it comes just twice.
const LONG: usize = 9;
const MOST_PHRASES: usize = 12;

/// One finding for each wrong spelling in each scene.
pub fn names(scenes: &[(Artifact, String)]) -> Vec<Finding> {
    let names = Names::learn(scenes.iter().map(|(_, text)| text.as_str()));
    let slips: HashMap<_, _> = names.near_misses().into_iter().collect();
    let mut usual: HashMap<&str, Option<Passage>> =
        slips.values().map(|name| (*name, None)).collect();
    let mut found: Vec<(&str, Passage)> = Vec::new();
    for (scene, text) in scenes.iter().filter(|_| !slips.is_empty()) {
        let before = found.len();
        for (at, word) in text::words(text).filter(|(_, word)| word.starts_with(char::is_uppercase))
        {
            let word = names::bare(word);
            let passage = || Passage::new(*scene, text, at..at + word.len());
            if slips.contains_key(word) && found[before..].iter().all(|(own, _)| *own != word) {
                found.push((word, passage()));
            }
            let is_prose = || {
                text[at..]
                    .lines()
                    .next()
                    .is_some_and(|rest| rest.trim_end().ends_with(['.', '”', '"']))
            };
            if let Some(first) = usual.get_mut(word).filter(|first| first.is_none() && is_prose()) {
                *first = Some(passage());
            }
        }
    }
    let finding = |(word, passage): (&str, Passage)| {
        let name = slips[word];
        let [rare, often] = [word, name].map(|word| match names.times(word) {
            1 => "once".to_owned(),
            times => count(times, "time"),
        });
        let text = format!("The book has “{word}” {rare}, and “{name}” {often}.");
        let passages = [Some(passage), usual[name].clone()].into_iter().flatten().collect();
        let finding =
            Finding::new(FindingKind::Name, word, format!("“{word}” for “{name}”"), text, passages);
        Finding { edits: vec![Edit { everywhere: true, ..Edit::new(word, name) }], ..finding }
    };
    found.into_iter().map(finding).collect()
}

/// The book's words as numbers, with one that is like no other wherever a clause ends.
struct Tokens {
    ids: Vec<u32>,
    /// The scene and the bytes of each.
    places: Vec<(u32, Range<u32>)>,
    /// By id: whether it is neither a common word nor a name.
    is_telling: Vec<bool>,
}

impl Tokens {
    fn of(scenes: &[(Artifact, String)]) -> Self {
        let mut all = Self { ids: Vec::new(), places: Vec::new(), is_telling: Vec::new() };
        let mut known: HashMap<String, u32> = HashMap::new();
        for ((_, text), scene) in scenes.iter().zip(0..) {
            let mut end = 0;
            for (at, word) in text::words(text).chain([(text.len(), "")]) {
                let gap = &text[std::mem::replace(&mut end, at + word.len())..at];
                if word.is_empty()
                    || gap.contains(['.', '!', '?', ';', '“', '”', '"', '#'])
                    || gap.contains("\n\n")
                {
                    all.ids.push(u32::MAX - all.ids.len() as u32);
                    all.places.push((scene, 0..0));
                }
                let id = *known.entry(word.to_lowercase()).or_insert(all.is_telling.len() as u32);
                if id as usize == all.is_telling.len() {
                    all.is_telling.push(false);
                }
                if word.starts_with(char::is_lowercase) && !all.is_telling[id as usize] {
                    all.is_telling[id as usize] =
                        word.len() > 3 && !Language::English.is_stop_word(word);
                }
                if !word.is_empty() {
                    all.ids.push(id);
                    all.places.push((scene, at as u32..end as u32));
                }
            }
        }
        all
    }
}

/// The most noticeable, and how many more there are.
pub fn phrases(scenes: &[(Artifact, String)]) -> (Vec<Finding>, usize) {
    let Tokens { ids, places, is_telling } = &Tokens::of(scenes);
    let run = |at: &u32| &ids[*at as usize..*at as usize + SHORTEST];
    let mut starts: Vec<_> = (0..ids.len().saturating_sub(SHORTEST) as u32).collect();
    starts.sort_unstable_by_key(|at| (run(at), *at));
    let often = (ids.len() / 15_000).max(4);
    let mut repeats = Vec::new();
    for same in starts.chunk_by(|a, b| run(a) == run(b)).filter(|same| same.len() > 1) {
        let agree = |step: isize| {
            let id = |at: &u32| ids.get((*at as usize).checked_add_signed(step)?);
            same.iter().all(|at| id(at).is_some() && id(at) == id(&same[0]))
        };
        // A phrase is taken once, from its first word.
        if agree(-1) {
            continue;
        }
        let length =
            (SHORTEST..).find(|step| *step > 200 || !agree(*step as isize)).unwrap_or(SHORTEST);
        let words = &ids[same[0] as usize..][..length];
        let telling = words
            .iter()
            .zip(&places[same[0] as usize..])
            .filter(|(id, (scene, at))| {
                is_telling[**id as usize]
                    && scenes[*scene as usize].1[at.start as usize..]
                        .starts_with(char::is_lowercase)
            })
            .count();
        if (telling >= 2 && same.len() >= often)
            || (telling >= 3 && (length >= LONG || (length > SHORTEST && same.len() > 2)))
        {
            repeats.push((telling.min(8) * (same.len() - 1), length, same));
        }
    }
    repeats.sort_by_key(|(weight, _, same)| (std::cmp::Reverse(*weight), same[0]));
    let mut covered = vec![false; ids.len()];
    repeats.retain(|(_, length, same)| {
        let spans = || same.iter().map(|at| *at as usize..*at as usize + length);
        let is_new =
            spans().filter(|span| covered[span.clone()].contains(&true)).count() * 2 < same.len();
        spans().filter(|_| is_new).for_each(|span| covered[span].fill(true));
        is_new
    });
    let finding = |(_, length, same): &(usize, usize, &[u32])| {
        let passage = |at: &u32| {
            let ((scene, first), (_, last)) =
                (&places[*at as usize], &places[*at as usize + length - 1]);
            let (scene, text) = &scenes[*scene as usize];
            Passage::new(*scene, text, first.start as usize..last.end as usize)
        };
        let passages: Vec<_> = [&same[1], &same[0]].map(passage).into();
        let said = text::one_line(&passages[1].quote);
        let text = format!("These {length} words come {}.", count(same.len(), "time"));
        Finding::new(
            FindingKind::Phrase,
            &said.to_lowercase(),
            format!("“{said}” is repeated"),
            text,
            passages,
        )
    };
    (
        repeats.iter().take(MOST_PHRASES).map(finding).collect(),
        repeats.len().saturating_sub(MOST_PHRASES),
    )
}
