//! Drafts every section side by side, each from its own passages, and then the summary.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::Result;
use substrate::model::{self, Prompt, Request};

use super::Writer;
use super::manuscript::{Finding, Manuscript, Paragraph, Section, Sentence};
use crate::prose::{Block, one_line};

const PROMPT: Prompt = Prompt::new("section.md", include_str!("../../prompts/section.md"));
/// About 4,000 words of evidence for 450 of text.
const PASSAGES: usize = 36;
const SECTION_LENGTH: &str = "420 to 520 words in 3 to 5 paragraphs";
const SUMMARY_LENGTH: &str = "150 to 220 words in 2 paragraphs";
const MOST_EXAMPLE_LINES: usize = 20;

#[derive(Deserialize, JsonSchema)]
struct Drafted {
    paragraphs: Vec<DraftedParagraph>,
}

#[derive(Deserialize, JsonSchema)]
struct DraftedParagraph {
    sentences: Vec<Written>,
    /// Code to show after the paragraph, without a fence.
    #[serde(default)]
    example: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Written {
    /// One sentence, with no citation in it.
    text: String,
    /// Ids such as "S3.12", all of one source. Empty for a linking sentence.
    passages: Vec<String>,
    #[serde(default)]
    quotable: bool,
}

impl Writer<'_> {
    pub fn draft(&self, manuscript: &mut Manuscript) -> Result<()> {
        let body = manuscript.sections.iter().skip(1).map(|section| {
            self.draft_request(manuscript, section, SECTION_LENGTH, &self.passages_for(section))
        });
        let drafted = self.write(&body.collect::<Result<Vec<_>>>()?)?;
        for (section, paragraphs) in manuscript.sections.iter_mut().skip(1).zip(drafted) {
            section.paragraphs = paragraphs;
        }
        let Some(summary) = manuscript.sections.first() else { return Ok(()) };
        let request =
            self.draft_request(manuscript, summary, SUMMARY_LENGTH, &self.pillars(manuscript))?;
        manuscript.sections[0].paragraphs = self.write(&[request])?.concat();
        Ok(())
    }

    /// The passages that the body rests on: those of its quotable sentences, then those of each
    /// paragraph's first claim.
    fn pillars(&self, manuscript: &Manuscript) -> Vec<usize> {
        let paragraphs = manuscript.sections.iter().flat_map(|section| &section.paragraphs);
        let openers = paragraphs.filter_map(|one| one.sentences.iter().find(|one| one.is_cited()));
        let sentences = manuscript.sentences().filter(|one| one.quotable).chain(openers);
        let mut seen = BTreeSet::new();
        sentences.flat_map(|one| self.passages_of(one)).filter(|at| seen.insert(*at)).collect()
    }

    fn draft_request(
        &self,
        manuscript: &Manuscript,
        section: &Section,
        length: &str,
        passages: &[usize],
    ) -> Result<Request> {
        let values = [("aim", section.aim.as_str()), ("length", length)];
        self.section_request(&PROMPT, manuscript, section, &values, passages)
    }

    fn write(&self, requests: &[Request]) -> Result<Vec<Vec<Paragraph>>> {
        let answers = self.cx.ask_all_checked(requests, |_, reply: Drafted| {
            let paragraphs: Vec<Paragraph> =
                reply.paragraphs.into_iter().map(|drafted| self.paragraph(drafted)).collect();
            let mut sentences = paragraphs.iter().flat_map(|paragraph| &paragraph.sentences);
            if sentences.any(Sentence::is_cited) {
                Ok(paragraphs)
            } else {
                Err("no sentence cites a passage".to_owned())
            }
        });
        Ok(model::all(answers)?.into_iter().map(|answer| answer.value).collect())
    }

    pub(super) fn passages_for(&self, section: &Section) -> Vec<usize> {
        self.library.search(&section.sources, &section.queries, PASSAGES)
    }

    fn paragraph(&self, drafted: DraftedParagraph) -> Paragraph {
        let example = drafted.example.map(|code| code.trim_matches('\n').trim_end().to_owned());
        Paragraph { sentences: sentences(drafted.sentences), example }
    }

    /// The paragraph's code, if a passage that it cites has exactly those lines.
    pub(super) fn example<'p>(&self, paragraph: &'p Paragraph) -> Option<&'p str> {
        fn lines(text: &str) -> Vec<&str> {
            text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
        }
        let code = paragraph.example.as_deref().filter(|code| !code.contains("```"))?;
        let wanted = lines(code);
        let has_them = |at: usize| {
            lines(&self.library.passages[at].text).windows(wanted.len()).any(|run| run == wanted)
        };
        let mut cited = paragraph.sentences.iter().flat_map(|sentence| self.passages_of(sentence));
        ((1..=MOST_EXAMPLE_LINES).contains(&wanted.len()) && cited.any(has_them)).then_some(code)
    }
}

/// Markup and markers are dropped, and what the gates would read as two sentences becomes two.
pub(super) fn sentences(written: Vec<Written>) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for Written { text, passages, quotable } in written {
        let block = Block { text: one_line(&text), ..Block::default() };
        let passages: Vec<String> =
            passages.iter().map(|id| id.trim_matches(['[', ']', ' ']).to_uppercase()).collect();
        sentences.extend(block.sentences().into_iter().map(|range| Sentence {
            text: block.text[range].to_owned(),
            passages: passages.clone(),
            quotable,
            finding: Finding::Unchecked,
        }));
    }
    sentences
}
