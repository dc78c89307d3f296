//! The text of each draft as it last came in or went out. A later draft is compared with it, which
//! tells the author's changes from those made in the story since.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use substrate::{Result, Versioned, store};

use super::renumber::Moves;
use crate::story::{File, Story, change, position::Artifact};

const FOLDER: &str = ".mob/drafts";
/// The author's own files, which began as no export.
pub const OWN: &str = "imported";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub front: String,
    pub has_empty_breaks: bool,
    pub chapters: BTreeMap<Artifact, BaseChapter>,
}

impl Versioned for Baseline {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct BaseChapter {
    /// Chapters that came in one file or folder have the same source.
    pub source: String,
    /// The canon version that its import made; 0 if it has only been exported.
    pub imported: u64,
    pub scenes: Vec<String>,
}

pub fn path(name: &str) -> String {
    format!("{FOLDER}/{name}.json")
}

impl Baseline {
    /// Each that the story has.
    pub fn all(story: &Story) -> Result<Vec<(File, Self)>> {
        let read = |path: &String| {
            let file = story.record(path)?;
            let baseline = store::from_json(&file.path, file.bytes.as_deref().unwrap_or_default())?;
            Ok((file, baseline))
        };
        story.list(FOLDER).iter().filter(|path| path.ends_with(".json")).map(read).collect()
    }

    pub fn renumber(&mut self, moves: &Moves) {
        let chapters = std::mem::take(&mut self.chapters).into_iter();
        self.chapters =
            chapters.filter_map(|(chapter, base)| Some((moves.of(chapter)?, base))).collect();
    }

    /// Each chapter as it was last imported, from whichever draft.
    pub fn latest(story: &Story) -> Result<Self> {
        let mut latest = Self::default();
        for (_, baseline) in Self::all(story)? {
            latest.has_empty_breaks |= baseline.has_empty_breaks;
            for (chapter, base) in baseline.chapters {
                if base.imported > latest.chapters.get(&chapter).map_or(0, |known| known.imported) {
                    latest.chapters.insert(chapter, base);
                }
            }
        }
        Ok(latest)
    }

    /// Adds the chapters that no draft has, with each scene as the undo records first knew it. They
    /// were written in the story, or imported by a release that kept no drafts.
    pub fn complete(&mut self, story: &Story, scenes: &[(Artifact, String)]) -> Result<()> {
        let lacks = |scene: &Artifact| {
            scene.parent().filter(|chapter| !self.chapters.contains_key(chapter))
        };
        let missing: Vec<_> =
            scenes.iter().filter_map(|(scene, text)| Some((lacks(scene)?, scene, text))).collect();
        let mut earliest =
            if missing.is_empty() { BTreeMap::new() } else { change::earliest_texts(story)? };
        for (chapter, scene, text) in missing {
            let text = earliest.remove(&scene.path()).unwrap_or_else(|| text.clone());
            self.chapters.entry(chapter).or_default().scenes.push(text);
        }
        Ok(())
    }
}
