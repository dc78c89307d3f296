//! One paper's own copy of its sources. Nothing outside it can be cited.

use std::{collections::HashSet, path::Path};

use serde::{Deserialize, Serialize};
use substrate::{Result, Stamp, Versioned};

use crate::brief::{Topic, survey};
use crate::source::{Source, Standing, folder};

/// More than the largest profile asks for.
const MOST_SOURCES: usize = 80;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Dossier {
    pub sources: Vec<Source>,
}

impl Versioned for Dossier {
    const VERSION: u32 = 1;
}

/// A dossier, and an account of what did not go into it.
#[derive(Debug, Default)]
pub struct Gathered {
    pub dossier: Dossier,
    pub files_read: usize,
    /// Files that could not be read, each with the cause.
    pub skipped: Vec<String>,
    /// Titles that cover the topic but were rejected or withdrawn.
    pub abandoned: Vec<String>,
    /// Files that name the topic only in passing.
    pub passing: usize,
    /// Words of the topic that no file has.
    pub unknown_words: Vec<String>,
}

/// Reads the folder and keeps the sources that have something to say on the topic.
pub fn gather(folder: &Path, topic: &Topic, now: Stamp) -> Result<Gathered> {
    let listing = folder::list(folder)?;
    let mut found = Gathered {
        skipped: listing.skipped,
        unknown_words: topic.words_missing_from(""),
        ..Gathered::default()
    };
    let mut candidates = Vec::new();
    let mut seen = HashSet::new();
    for file in &listing.files {
        let read = file.text().and_then(|text| {
            if !found.unknown_words.is_empty() {
                let missing = topic.words_missing_from(&text);
                found.unknown_words.retain(|word| missing.contains(word));
            }
            file.source(&text, now)
        });
        match read {
            Ok(source) => {
                found.files_read += 1;
                candidates.extend(seen.insert(source.sha256.clone()).then_some(source));
            }
            Err(cause) => found.skipped.push(cause),
        }
    }
    let (_, bearings) = survey(&candidates, topic);
    let mut relevant = Vec::new();
    for (index, (source, bearing)) in candidates.into_iter().zip(bearings).enumerate() {
        match (bearing.is_relevant(), source.standing()) {
            (false, _) => found.passing += usize::from(bearing.mentions > 0),
            (true, Standing::Abandoned) => found.abandoned.push(source.title),
            (true, _) => relevant.push((bearing.strength, index, source)),
        }
    }
    relevant.sort_by(|a, b| b.0.total_cmp(&a.0));
    relevant.truncate(MOST_SOURCES);
    relevant.sort_by_key(|(_, index, _)| *index);
    found.dossier = Dossier::of(relevant.into_iter().map(|(_, _, source)| source));
    Ok(found)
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
