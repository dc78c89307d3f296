//! Finished sections, kept with their `[Author Year]` citations so that any run can renumber them.

use serde::{Deserialize, Serialize};
use substrate::{
    Event, Result, Transaction, Versioned, count, files,
    text::{word_count, yaml_scalar},
};

use crate::{
    events::Logged,
    examine::{Coverage, Finding},
    plan::{Checked, Dimension, Place},
    wording,
    work::Work,
};

/// The id of the section on disagreements and gaps.
pub const CLOSING: &str = "closing";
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
    Written {
        text: String,
        findings: Vec<Finding>,
        #[serde(default)]
        coverage: Coverage,
    },
    Failed(String),
}

/// A section that is to be written.
pub struct Task<'a> {
    pub dimension: Dimension,
    pub works: Vec<&'a Work>,
    writer: String,
    inputs: String,
}

impl Drafts {
    pub fn load(change: &Transaction, place: &Place) -> Result<Self> {
        Ok(change.load_at(place.stored("drafts"))?.unwrap_or_default())
    }

    pub fn save(&self, change: &mut Transaction, place: &Place) -> Result<()> {
        change.save_at(place.stored("drafts"), self)
    }

    pub fn section(&self, task: &Task) -> Option<Section> {
        self.sections.iter().find(|section| section.inputs == task.inputs).cloned()
    }
}

impl<'a> Task<'a> {
    /// One for each dimension, and then the closing section's.
    pub fn all(checked: &'a Checked, model: Option<&str>) -> Vec<Self> {
        let placed = checked.placed();
        // Works disagree where one speaks of another, by its author or by the name in its title.
        let names = placed.iter().flat_map(|work| {
            let author = work.details.authors.first().map(|author| author.family.clone());
            author.into_iter().chain(work.title().split_once(':').map(|(name, _)| name.to_owned()))
        });
        let mut terms = Vec::new();
        for admission in
            placed.iter().flat_map(|work| wording::in_language(work.language).admissions)
        {
            terms.extend((!terms.contains(admission)).then_some(*admission));
        }
        let closing = Dimension {
            id: CLOSING.to_owned(),
            name: wording::of(&checked.plan.language).closing.to_owned(),
            terms: terms.into_iter().map(str::to_owned).chain(names).collect(),
            ..Dimension::default()
        };
        let dimensions = checked.dimensions().map(|(dimension, works)| (dimension.clone(), works));
        let all = dimensions.chain([(closing, placed)]);
        all.map(|(dimension, works)| Self::new(checked, dimension, works, model)).collect()
    }

    pub fn new(
        checked: &Checked,
        dimension: Dimension,
        works: Vec<&'a Work>,
        model: Option<&str>,
    ) -> Self {
        let (plan, writer) = (&checked.plan, model.unwrap_or(EXTRACTIVE).to_owned());
        let texts: Vec<_> = works.iter().map(|w| (&w.form, w.description(), &w.passages)).collect();
        let inputs =
            (plan.subject(), &plan.language, plan.words, dimension.query(), &writer, texts);
        let inputs = files::digest(serde_json::to_vec(&inputs).unwrap_or_default());
        Self { dimension, works, writer, inputs }
    }

    pub fn is_closing(&self) -> bool {
        self.dimension.id == CLOSING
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
            Self::Written { text, findings, .. } => {
                let (words, findings) =
                    (count(word_count(text), "word"), count(findings.len(), "finding"));
                Event::new(Logged::Section, slug, format!("{id}, {words}, {findings}"))
            }
            Self::Failed(reason) => {
                Event::new(Logged::SectionFailed, slug, format!("{id}: {reason}"))
            }
        }
    }
}
