//! Sends failed sentences back with the reason and the evidence, to be fixed or cut.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::Result;
use substrate::model::{self, Prompt, Request, fence};

use super::Writer;
use super::manuscript::{Cut, Manuscript, Paragraph, Purpose, Section};
use super::reply::{Written, sentences};
use crate::gates::QUOTABLES;

const PROMPT: Prompt = Prompt::new("repair.md", include_str!("../../prompts/repair.md"));

#[derive(Deserialize, JsonSchema)]
struct Repairs {
    fixes: Vec<Fix>,
    #[serde(default)]
    additions: Vec<Written>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Fix {
    /// The number of the sentence to replace.
    pub sentence: usize,
    /// Empty to cut it.
    pub replacement: Vec<Written>,
}

/// What one section must add for the paper as a whole to pass.
#[derive(Default)]
struct Wants {
    /// Sources that were planned for it, and that the profile needs.
    sources: Vec<usize>,
    quotable: bool,
}

impl Writer<'_> {
    /// One round, and what it cut. `None`, with nothing asked, if a writer could mend nothing.
    pub fn repair(&self, manuscript: &mut Manuscript) -> Result<Option<Vec<Cut>>> {
        let (mut requests, mut asked) = (Vec::new(), Vec::new());
        for (index, wants) in self.wants(manuscript).into_iter().enumerate() {
            let section = &manuscript.sections[index];
            let may_add = wants.quotable || !wants.sources.is_empty() || !section.news.is_empty();
            if may_add || section.sentences().any(|sentence| sentence.fault().is_some()) {
                requests.push(self.repair_request(manuscript, section, &wants)?);
                asked.push((index, may_add));
            }
        }
        if asked.is_empty() {
            return Ok(None);
        }
        let answers = model::all(self.cx.ask_all::<Repairs>(&requests))?;
        let mut fixes = HashMap::new();
        for (&(index, may_add), answer) in asked.iter().zip(answers) {
            let Repairs { fixes: own, additions } = answer.value;
            fixes.extend(own.into_iter().map(|fix| ((index, fix.sentence), fix.replacement)));
            let closing = Paragraph { sentences: sentences(additions), ..Paragraph::default() };
            manuscript.sections[index].paragraphs.extend(may_add.then_some(closing));
        }
        manuscript.sections.iter_mut().for_each(|section| section.news.clear());
        manuscript.round += 1;
        // Only failed sentences can be replaced. One that the reply passes over stays failed.
        Ok(Some(manuscript.edit(|section, number, old| {
            old.fault().and(fixes.remove(&(section, number))).map(sentences)
        })))
    }

    /// For each section. Failed sentences are counted on, since most are mended.
    fn wants(&self, manuscript: &Manuscript) -> Vec<Wants> {
        let mut cited = self.cited_sources(manuscript);
        let lacks_sources = self.shortfall(&cited).is_some();
        let lacks_quotables = self.quotables(manuscript).len() < *QUOTABLES.start();
        let of_section = |(index, section): (usize, &Section)| match section.purpose {
            Purpose::Findings if index > 0 => Wants {
                sources: (section.sources.iter().copied())
                    .filter(|&source| lacks_sources && cited.insert(source))
                    .collect(),
                quotable: lacks_quotables,
            },
            _ => Wants::default(),
        };
        manuscript.sections.iter().enumerate().map(of_section).collect()
    }

    fn repair_request(
        &self,
        manuscript: &Manuscript,
        section: &Section,
        wants: &Wants,
    ) -> Result<Request> {
        let (mut faults, mut wanted) = (Vec::new(), Vec::new());
        let all: Vec<_> = section.sentences().collect();
        for (number, sentence) in (1usize..).zip(&all) {
            let Some(fault) = sentence.fault() else { continue };
            faults.push(format!("- Sentence {number}: {fault}"));
            wanted.extend(self.library.find_all(sentence.ids()));
            // A linking sentence is mended from what it links.
            let around = all.iter().skip(number.saturating_sub(2)).take(5);
            let around = around.filter(|_| !sentence.is_cited()).flat_map(|one| one.ids());
            wanted.extend(self.library.find_all(around));
            // What mends it may be in a source that it does not cite yet.
            let cited = Vec::from_iter(self.library.sources_of(sentence.ids()));
            let queries = [sentence.text.clone(), fault.to_owned()];
            wanted.extend(self.library.hits(&cited, &queries, 3));
            wanted.extend(self.library.hits(&section.sources, &queries, 4));
        }
        for &source in &wants.sources {
            faults.push(format!(
                "- The paper cites too few sources. Add what S{} contributes to this section's aim, if anything.",
                source + 1
            ));
            wanted.extend(self.library.search(&[source], &section.queries, 3));
        }
        if !section.news.is_empty() {
            faults.push(format!(
                "- The passages {} are new since the paper was written. Add what they contribute to this section's aim, if anything, and say where they overtake it.",
                section.news.join(", ")
            ));
            wanted.extend(self.library.find_all(&section.news));
        }
        if wants.quotable {
            faults.push("- The paper has too few quotable sentences. Add one or two.".to_owned());
            wanted.extend(self.passages_for(section));
        }
        let mut seen = BTreeSet::new();
        wanted.retain(|at| seen.insert(*at));
        let values = [
            ("section", &*fence("The section", &section.numbered(1))),
            ("faults", &faults.join("\n")),
            (
                "sources",
                &fence(
                    "The sources cited",
                    self.census(manuscript).lines().next().unwrap_or_default(),
                ),
            ),
        ];
        let request = self.section_request(&PROMPT, manuscript, section, &values, &wanted)?;
        Ok(request.attempt(manuscript.round))
    }
}
