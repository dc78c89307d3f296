//! Sends failed sentences back with the reason and the evidence, to be fixed or cut.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::Result;
use substrate::model::{self, Prompt, Request, fence};

use super::Writer;
use super::draft::{Written, sentences};
use super::manuscript::{Manuscript, Paragraph, Section};
use crate::gates::QUOTABLES;

const PROMPT: Prompt = Prompt::new("repair.md", include_str!("../../prompts/repair.md"));

#[derive(Deserialize, JsonSchema)]
struct Repairs {
    fixes: Vec<Fix>,
    #[serde(default)]
    additions: Vec<Written>,
}

#[derive(Deserialize, JsonSchema)]
struct Fix {
    /// The number of the sentence to replace.
    sentence: usize,
    /// Empty to cut it.
    replacement: Vec<Written>,
}

/// What one section must add for the paper as a whole to pass.
#[derive(Default)]
struct Wants {
    /// Sources that were planned for it, and that the profile needs.
    sources: Vec<usize>,
    quotable: bool,
}

impl Writer<'_> {
    /// One round. Returns false, having asked nothing, if there is nothing that a writer could mend.
    pub fn repair(&self, manuscript: &mut Manuscript) -> Result<bool> {
        let (mut requests, mut asked) = (Vec::new(), Vec::new());
        for (index, wants) in self.wants(manuscript).into_iter().enumerate() {
            let section = &manuscript.sections[index];
            let may_add = wants.quotable || !wants.sources.is_empty();
            if may_add || section.sentences().any(|sentence| sentence.fault().is_some()) {
                requests.push(self.repair_request(manuscript, section, &wants)?);
                asked.push((index, may_add));
            }
        }
        let answers = model::all(self.cx.ask_all::<Repairs>(&requests))?;
        for (&(index, may_add), answer) in asked.iter().zip(answers) {
            apply(&mut manuscript.sections[index], answer.value, may_add);
        }
        manuscript.round += u32::from(!asked.is_empty());
        Ok(!asked.is_empty())
    }

    /// For each section. Failed sentences are counted on, since most are mended.
    fn wants(&self, manuscript: &Manuscript) -> Vec<Wants> {
        let mut cited: BTreeSet<usize> =
            manuscript.sentences().flat_map(|sentence| self.sources_of(sentence)).collect();
        let lacks_sources = self.shortfall(&cited).is_some();
        let lacks_quotables = self.quotables(manuscript).len() < *QUOTABLES.start();
        let of_section = |section: &Section| Wants {
            sources: (section.sources.iter().copied())
                .filter(|&source| lacks_sources && cited.insert(source))
                .collect(),
            quotable: lacks_quotables,
        };
        let body = manuscript.sections.iter().skip(1).map(of_section);
        std::iter::once(Wants::default()).chain(body).collect()
    }

    fn repair_request(
        &self,
        manuscript: &Manuscript,
        section: &Section,
        wants: &Wants,
    ) -> Result<Request> {
        let (mut numbered, mut faults, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
        let all: Vec<_> = section.sentences().collect();
        for (number, sentence) in (1usize..).zip(&all) {
            numbered.push(format!(
                "{number}. {} [{}]",
                sentence.text,
                sentence.passages.join(", ")
            ));
            if let Some(fault) = sentence.fault() {
                faults.push(format!("- Sentence {number}: {fault}"));
                wanted.extend(self.passages_of(sentence));
                // A linking sentence is mended from what it links.
                let around = all
                    .iter()
                    .skip(number.saturating_sub(2))
                    .take(5)
                    .filter(|_| !sentence.is_cited());
                wanted.extend(around.flat_map(|one| self.passages_of(one)));
                let query = std::slice::from_ref(&sentence.text);
                let cited = Vec::from_iter(self.sources_of(sentence));
                let sources = if cited.is_empty() { &section.sources } else { &cited };
                wanted.extend(self.library.search(sources, query, 3));
            }
        }
        for &source in &wants.sources {
            faults.push(format!(
                "- The paper cites too few sources. Add what S{} contributes to this section's aim, if anything.",
                source + 1
            ));
            wanted.extend(self.library.search(&[source], &section.queries, 3));
        }
        if wants.quotable {
            faults.push("- The paper has too few quotable sentences. Add one or two.".to_owned());
            wanted.extend(self.passages_for(section));
        }
        let mut seen = BTreeSet::new();
        wanted.retain(|at| seen.insert(*at));
        let values = [
            ("section", &*fence("The section", &numbered.join("\n"))),
            ("faults", &faults.join("\n")),
        ];
        let request = self.section_request(&PROMPT, manuscript, section, &values, &wanted)?;
        Ok(request.attempt(manuscript.round))
    }
}

/// Only failed sentences can be replaced. One that the reply passes over stays failed.
fn apply(section: &mut Section, Repairs { mut fixes, additions }: Repairs, may_add: bool) {
    let mut number = 0;
    for paragraph in &mut section.paragraphs {
        for sentence in std::mem::take(&mut paragraph.sentences) {
            number += 1;
            match fixes.iter().position(|fix| fix.sentence == number && sentence.fault().is_some())
            {
                Some(at) => paragraph.sentences.extend(sentences(fixes.remove(at).replacement)),
                None => paragraph.sentences.push(sentence),
            }
        }
    }
    if may_add {
        section.paragraphs.push(Paragraph { sentences: sentences(additions), example: None });
    }
}
