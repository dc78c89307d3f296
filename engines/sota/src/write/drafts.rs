//! Finished sections, kept with their `[Author Year]` citations so that any run can renumber them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use substrate::{
    Event, Result, Transaction, Versioned, count, files,
    text::{word_count, yaml_scalar},
};

use super::checks::Finding;
use crate::{
    plan::{Checked, Dimension, Place},
    work::Work,
};

pub const EXTRACTIVE: &str = "extractive";

#[derive(Default, Serialize, Deserialize)]
pub struct Drafts {
    pub sections: Vec<Section>,
}

impl Versioned for Drafts {
    const VERSION: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Section {
    /// The name of its dimension, which unlike the id survives a reordering.
    pub dimension: String,
    /// A digest of everything that it was written from.
    inputs: String,
    pub writer: String,
    pub outcome: Outcome,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Written { text: String, findings: Vec<Finding> },
    Failed(String),
}

/// A section that is to be written.
pub struct Task<'a> {
    pub dimension: &'a Dimension,
    pub works: Vec<&'a Work>,
    writer: String,
    inputs: String,
}

impl Drafts {
    /// Two folders may each have a plan with the same slug.
    pub fn path(place: &Place) -> PathBuf {
        let folder = files::digest(place.folder().as_os_str().as_encoded_bytes());
        format!("drafts/{}-{}.json", place.slug(), &folder[..8]).into()
    }

    pub fn load(change: &Transaction, place: &Place) -> Result<Self> {
        Ok(change.load_at(Self::path(place))?.unwrap_or_default())
    }

    pub fn save(&self, change: &mut Transaction, place: &Place) -> Result<()> {
        change.save_at(Self::path(place), self)
    }

    pub fn section(&self, task: &Task) -> Option<Section> {
        self.sections.iter().find(|section| section.inputs == task.inputs).cloned()
    }
}

impl<'a> Task<'a> {
    pub fn new(
        checked: &Checked,
        dimension: &'a Dimension,
        works: Vec<&'a Work>,
        model: Option<&str>,
    ) -> Self {
        let writer = model.unwrap_or(EXTRACTIVE).to_owned();
        let texts: Vec<_> = works.iter().map(|w| (&w.form, w.description(), &w.passages)).collect();
        let inputs =
            (&checked.plan.topic, &checked.plan.language, dimension.query(), &writer, texts);
        let inputs = files::digest(serde_json::to_vec(&inputs).unwrap_or_default());
        Self { dimension, works, writer, inputs }
    }

    pub fn finish(&self, outcome: Outcome) -> Section {
        let (inputs, writer) = (self.inputs.clone(), self.writer.clone());
        Section { dimension: self.dimension.name.clone(), inputs, writer, outcome }
    }
}

impl Section {
    pub fn text(&self) -> Option<&str> {
        match &self.outcome {
            Outcome::Written { text, .. } => Some(text),
            Outcome::Failed(_) => None,
        }
    }

    /// Its file in the cache, with the given body.
    pub fn file(&self, dimension: &Dimension, body: &str) -> String {
        let (id, name, writer) =
            (&dimension.id, yaml_scalar(&dimension.name), yaml_scalar(&self.writer));
        format!(
            "---\ntype: sota-artifact\nphase: dimension\nid: {id}\nname: {name}\nwriter: {writer}\n---\n\n{body}\n"
        )
    }
}

impl Outcome {
    pub fn event(&self, slug: &str, id: &str) -> Event {
        match self {
            Self::Written { text, findings } => {
                let (words, findings) =
                    (count(word_count(text), "word"), count(findings.len(), "finding"));
                Event::new("section", slug, format!("{id}, {words}, {findings}"))
            }
            Self::Failed(reason) => Event::new("section failed", slug, format!("{id}: {reason}")),
        }
    }
}
