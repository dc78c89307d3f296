//! Drafts the sections of findings side by side, each from its own passages, and then those that
//! draw on them: the paper's view and the glossary, and last the summary.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::Result;
use substrate::model::{self, Prompt, Request, fence};

use super::Writer;
use super::manuscript::{Manuscript, Paragraph, Purpose, Section, Sentence};
use super::reply::{Drafted, Unusable};
use crate::prose::word_count;

const SECTION: Prompt = Prompt::new("section.md", include_str!("../../prompts/section.md"));
const SUMMARY: Prompt = Prompt::new("summary.md", include_str!("../../prompts/summary.md"));
const VIEW: Prompt = Prompt::new("view.md", include_str!("../../prompts/view.md"));
const GLOSSARY: Prompt = Prompt::new("glossary.md", include_str!("../../prompts/glossary.md"));
/// About 5,000 words of evidence.
const PASSAGES: usize = 44;
/// For a section whose plan gives no length.
const USUAL_WORDS: usize = 500;

#[derive(Deserialize, JsonSchema)]
struct Draft {
    paragraphs: Vec<Drafted>,
}

impl Writer<'_> {
    pub fn draft(&self, manuscript: &mut Manuscript) -> Result<()> {
        let (first, later): (Vec<usize>, Vec<usize>) = (1..manuscript.sections.len())
            .partition(|&at| manuscript.sections[at].purpose == Purpose::Findings);
        for group in [first, later, vec![0]] {
            let requests = group.iter().map(|&at| self.draft_request(manuscript, at));
            let requests = requests.collect::<Result<Vec<_>>>()?;
            let answers = self.cx.ask_all_checked(&requests, |index, reply: Draft| {
                let mut paragraphs = Vec::<Paragraph>::new();
                for drafted in reply.paragraphs {
                    paragraphs.extend(drafted.paragraphs()?);
                }
                let is_cited =
                    paragraphs.iter().flat_map(|one| &one.sentences).any(Sentence::is_cited);
                let must_cite = manuscript.sections[group[index]].purpose == Purpose::Findings;
                if must_cite && !is_cited { Err(Unusable::Uncited) } else { Ok(paragraphs) }
            });
            for (&at, answer) in group.iter().zip(model::all(answers)?) {
                manuscript.sections[at].paragraphs.extend(answer.value);
            }
        }
        Ok(())
    }

    fn draft_request(&self, manuscript: &Manuscript, at: usize) -> Result<Request> {
        let section = &manuscript.sections[at];
        let (prompt, passages) = match section.purpose {
            _ if at == 0 => (SUMMARY, self.pillars(manuscript)),
            Purpose::Findings => (SECTION, self.passages_for(section)),
            Purpose::Glossary => (GLOSSARY, self.passages_for(section)),
            Purpose::View => {
                (VIEW, [self.passages_for(section), self.pillars(manuscript)].concat())
            }
        };
        let mut findings = Vec::new();
        for section in manuscript
            .sections
            .iter()
            .filter(|one| one.paragraphs.iter().any(|it| it.form.is_prose()))
        {
            findings.extend(section.paragraphs.iter().map(Paragraph::with_ids));
        }
        let room = self.cx.room(&self.request(String::new()))? / 2;
        let findings =
            Vec::from_iter(model::fit(&findings, room).kept.iter().map(|&at| &*findings[at]));
        let values = [
            ("aim", &*section.aim),
            ("words", &section.words.unwrap_or(USUAL_WORDS).to_string()),
            ("findings", &fence("The findings", &findings.join("\n"))),
            ("sources", &fence("The sources cited", &self.census(manuscript))),
        ];
        self.section_request(&prompt, manuscript, section, &values, &passages)
    }

    /// The passages of the body's quotable sentences, then those of each paragraph's first claim.
    fn pillars(&self, manuscript: &Manuscript) -> Vec<usize> {
        let mut pillars = Vec::new();
        for paragraph in manuscript.sections.iter().flat_map(|section| &section.paragraphs) {
            let cited = paragraph.sentences.iter().filter(|one| one.is_cited()).enumerate();
            pillars.extend(cited.filter(|(at, one)| *at == 0 || one.quotable).map(|(_, one)| one));
        }
        pillars.sort_by_key(|one| !one.quotable);
        let mut seen = BTreeSet::new();
        let passages = pillars.into_iter().flat_map(|one| self.library.find_all(one.ids()));
        passages.filter(|at| seen.insert(*at)).take(PASSAGES).collect()
    }

    /// Those of its findings, then what its queries find.
    pub(super) fn passages_for(&self, section: &Section) -> Vec<usize> {
        // The aim may ask for more than the queries find.
        let wants = section.aim.split(['.', ';']).filter(|want| word_count(want) >= 5);
        let queries: Vec<String> =
            section.queries.iter().cloned().chain(wants.map(str::to_owned)).collect();
        let planned = self.library.find_all(&section.passages);
        let most = PASSAGES.max(planned.len() + 12).max(section.sources.len());
        let found = self.library.search(&section.sources, &queries, PASSAGES);
        let mut seen = BTreeSet::new();
        planned.into_iter().chain(found).filter(|at| seen.insert(*at)).take(most).collect()
    }
}
