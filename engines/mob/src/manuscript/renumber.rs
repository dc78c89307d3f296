//! When a draft adds, cuts or moves a chapter, the later ones change their files. Whatever names
//! them is changed to match: citations, relationships, traces and unfinished reviews.

use std::collections::{BTreeMap, BTreeSet};

use substrate::{Result, pattern};

use crate::{
    review::saved::Review,
    story::{
        Story,
        change::Change,
        position::{Artifact, Level},
        relationships,
    },
    trace,
};

/// Where each chapter and scene that does not stay goes. `None` is out of the book.
#[derive(Default)]
pub struct Moves(pub BTreeMap<Artifact, Option<Artifact>>);

impl Moves {
    pub fn add(&mut self, from: Artifact, to: Option<Artifact>) {
        if to != Some(from) {
            self.0.insert(from, to);
        }
    }

    pub fn of(&self, artifact: Artifact) -> Option<Artifact> {
        self.0.get(&artifact).copied().unwrap_or(Some(artifact))
    }

    /// `text` with the new path or short name of each artifact that moves.
    pub fn renamed(&self, text: &str) -> String {
        let named = pattern!(
            r"canon/acts/act-\w+/ch[0-9]+(?:-outline|/sc[0-9]+-draft)\.md|\bAct[0-9]+[a-z]?/Ch[0-9]+(?:/Sc[0-9]+)?"
        );
        let (mut renamed, mut at) = (String::new(), 0);
        for found in named.find_iter(text) {
            let Some(new) = found.as_str().parse().ok().and_then(|old| *self.0.get(&old)?) else {
                continue;
            };
            renamed += &text[at..found.start()];
            renamed +=
                &if found.as_str().starts_with("canon") { new.path() } else { new.to_string() };
            at = found.end();
        }
        renamed + &text[at..]
    }

    /// Changes every file but the scenes, the drafts and the state.
    pub fn apply(&self, story: &Story, change: &mut Change) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let artifact = |path: &str| path.parse().ok().filter(|own: &Artifact| own.path() == path);
        let pages = story.pages("canon").into_iter().chain([relationships::FILE.to_owned()]);
        let pages = pages.filter(|path| artifact(path).is_none_or(|own| own.level() != Level::L5));
        let mut files: Vec<_> = pages
            .map(|path| match artifact(&path) {
                Some(own) => (self.of(own).map(Artifact::path), path),
                None => (Some(path.clone()), path),
            })
            .collect();
        files.extend(self.0.iter().map(|(from, to)| (to.map(Review::path), Review::path(*from))));
        files.extend(
            trace::artifacts(story)?
                .into_iter()
                .map(|(path, own)| (self.of(own).map(|_| path.clone()), path)),
        );
        files.retain(|(_, from)| story.path(from).exists());

        let taken: BTreeSet<_> = files
            .iter()
            .filter(|(to, from)| to.as_ref() != Some(from))
            .filter_map(|(to, _)| to.clone())
            .collect();
        let mut new = Vec::new();
        for (to, from) in files {
            let file = story.record(&from)?;
            match to.filter(|to| *to != from || !taken.contains(to)) {
                Some(to) => {
                    new.push((to, self.renamed(&file.text)));
                    change.remove(&file);
                }
                None => drop(change.set_aside(&file).map(|_| change.remove(&file))?),
            }
        }
        for (path, text) in new {
            change.write(&story.record(&path)?, &text);
        }
        Ok(())
    }
}
