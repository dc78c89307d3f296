//! One paper's own copy of its sources. Nothing outside it can be cited.

use std::{collections::HashSet, path::Path};

use serde::{Deserialize, Serialize};
use substrate::{Result, Versioned, View, text::terms};

use crate::brief::{Topic, survey};
use crate::gates::Tier;
use crate::prose::word_count;
use crate::source::{Origin, Source, Standing, folder};

/// Of one tier; more than the largest profile asks for.
const MOST_SOURCES: usize = 80;
/// About an abstract.
const OPENING_BYTES: usize = 800;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Dossier {
    pub sources: Vec<Source>,
}

impl Versioned for Dossier {
    const VERSION: u32 = 1;
}

/// A dossier, and an account of what did not go into it.
pub struct Gathered {
    topic: Topic,
    candidates: Vec<Source>,
    /// The hashes of the candidates, and the addresses and titles of those from the network.
    seen: HashSet<String>,
    pub dossier: Dossier,
    pub read: usize,
    /// Files, pages and providers that could not be read, each with the cause.
    pub skipped: Vec<String>,
    /// Titles that cover the topic but were rejected or withdrawn.
    pub abandoned: Vec<String>,
    /// Titles from which an instruction to a model was removed.
    pub disarmed: Vec<String>,
    /// Documents that name the topic only in passing.
    pub passing: usize,
    /// Words of the topic that no document has.
    pub unknown_words: Vec<String>,
}

impl Gathered {
    pub fn new(topic: Topic) -> Self {
        Self {
            unknown_words: topic.words_missing_from(""),
            topic,
            candidates: Vec::new(),
            seen: HashSet::new(),
            dossier: Dossier::default(),
            read: 0,
            skipped: Vec::new(),
            abandoned: Vec::new(),
            disarmed: Vec::new(),
            passing: 0,
        }
    }

    pub fn read_folder(&mut self, cx: &View, folder: &Path) -> Result<()> {
        let listing = folder::list(folder)?;
        self.skipped.extend(listing.skipped);
        for file in &listing.files {
            match file.source(cx) {
                Ok(source) => self.add(source),
                Err(cause) => self.skipped.push(cause),
            }
        }
        Ok(())
    }

    /// A copy of an earlier source is dropped. Two indexes list one work at different addresses,
    /// so among search results a long title marks a copy too.
    pub fn add(&mut self, mut source: Source) {
        self.read += 1;
        self.disarmed.extend(source.disarm().then(|| source.title.clone()));
        for text in [&source.title, &source.text] {
            if !self.unknown_words.is_empty() {
                let missing = self.topic.words_missing_from(text);
                self.unknown_words.retain(|word| missing.contains(word));
            }
        }
        let mut is_new = self.seen.insert(source.sha256.clone());
        if let Some(url) = &source.url {
            is_new &=
                self.seen.insert(url.clone()) || matches!(source.origin, Origin::Folder { .. });
        }
        if source.origin == Origin::Search && word_count(&source.title) >= 5 {
            is_new &= self.seen.insert(terms(&source.title).join(" "));
        }
        self.candidates.extend(is_new.then_some(source));
    }

    /// Keeps the sources that have something to say on the topic. A model can use one that has
    /// the topic's words only here and there, so `widely` keeps those too.
    pub fn select(&mut self, widely: bool, tier: impl Fn(&Source) -> Tier) {
        let candidates = std::mem::take(&mut self.candidates);
        let (_, bearings) = survey(&candidates, &self.topic);
        let mut relevant = Vec::new();
        for (index, (source, bearing)) in candidates.into_iter().zip(bearings).enumerate() {
            let is_given = source.origin == Origin::Given;
            let is_kept = is_given || bearing.is_relevant() || widely && self.touches(&source);
            match (is_kept, source.standing()) {
                (false, _) => self.passing += usize::from(bearing.mentions > 0),
                (true, Standing::Abandoned) => self.abandoned.push(source.title),
                (true, _) if is_given => relevant.push((f64::INFINITY, index, source)),
                (true, _) => relevant.push((bearing.strength, index, source)),
            }
        }
        relevant.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Each tier has room of its own, so that a large folder cannot crowd out a quota.
        let mut taken = [0; 3];
        relevant.retain(|(.., source)| {
            let count = &mut taken[tier(source) as usize];
            *count += 1;
            *count <= MOST_SOURCES
        });
        relevant.sort_by_key(|(_, index, _)| *index);
        self.dossier = Dossier::of(relevant.into_iter().map(|(_, _, source)| source));
    }

    /// It names the topic somewhere, or opens with half of its words and has the rest.
    fn touches(&self, source: &Source) -> bool {
        let opening = &source.text[..source.text.floor_char_boundary(OPENING_BYTES)];
        self.topic.share(&source.text) > 0.5
            || self.topic.share(&format!("{} {opening}", source.title)) >= 0.5
                && self.topic.words_missing_from(&source.text).is_empty()
    }
}

impl Dossier {
    /// Numbers the sources that a reader could not otherwise tell apart.
    pub fn of(sources: impl IntoIterator<Item = Source>) -> Self {
        let mut references = HashSet::new();
        let distinct = |mut source: Source| {
            let (title, mut copy) = (source.title.clone(), 1);
            while !references.insert(source.reference()) {
                copy += 1;
                source.title = format!("{title} ({copy})");
            }
            source
        };
        Self { sources: sources.into_iter().map(distinct).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::source;

    #[test]
    fn a_model_also_gets_a_source_that_opens_with_part_of_the_topic() {
        let filler = "The wall is long. ".repeat(60);
        let kept = |widely, opening: &str, ending: &str| {
            let mut found = Gathered::new(Topic::new("Tides at night"));
            found.add(source(&format!("# Notes\n\n{opening} {filler}{ending}")));
            found.select(widely, |_| Tier::Primary);
            found.dossier.sources.len() == 1
        };
        assert!(kept(true, "Tides turn.", "Night falls."));
        assert!(!kept(false, "Tides turn.", "Night falls."));
        assert!(!kept(true, "Tides turn.", ""));
        assert!(!kept(true, "", &format!("Tides turn. {filler}Night falls.")));
    }
}
