//! Drafts every section side by side, each from its own passages, and then the summary.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use substrate::Result;
use substrate::model::{self, Prompt, Request, fence};

use super::Writer;
use super::manuscript::{Finding, Manuscript, Paragraph, Section, Sentence};
use crate::prose::{Block, word_count};
use substrate::text::prose::Options;

const SECTION: Prompt = Prompt::new("section.md", include_str!("../../prompts/section.md"));
const SUMMARY: Prompt = Prompt::new("summary.md", include_str!("../../prompts/summary.md"));
/// About 5,000 words of evidence for 450 of text.
const PASSAGES: usize = 44;
const MOST_EXAMPLE_LINES: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Drafted")]
struct Drafted<P> {
    paragraphs: Vec<P>,
}

#[derive(Deserialize, JsonSchema)]
struct Plain {
    sentences: Vec<Written>,
}

#[derive(Deserialize, JsonSchema)]
struct Illustrated {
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
            let (aim, passages) = ([("aim", section.aim.as_str())], self.passages_for(section));
            self.section_request(&SECTION, manuscript, section, &aim, &passages)
        });
        let drafted = self.write::<Illustrated>(&body.collect::<Result<Vec<_>>>()?)?;
        for (section, paragraphs) in manuscript.sections.iter_mut().skip(1).zip(drafted) {
            section.paragraphs = paragraphs;
        }
        let Some(summary) = manuscript.sections.first() else { return Ok(()) };
        let request = self.summary_request(manuscript, summary)?;
        manuscript.sections[0].paragraphs = self.write::<Plain>(&[request])?.concat();
        Ok(())
    }

    /// The summary is written from what the body rests on: its quotable sentences, then each
    /// paragraph's first claim.
    fn summary_request(&self, manuscript: &Manuscript, summary: &Section) -> Result<Request> {
        let (mut findings, mut pillars) = (Vec::new(), Vec::new());
        for section in manuscript.sections.iter().skip(1) {
            findings.push(format!("{}:", section.heading));
            for paragraph in &section.paragraphs {
                let cited = paragraph.sentences.iter().filter(|one| one.is_cited()).enumerate();
                for (_, one) in cited.filter(|(at, one)| *at == 0 || one.quotable) {
                    findings.push(format!("- {} [{}]", one.text, one.passages.join(", ")));
                    pillars.push(one);
                }
            }
        }
        pillars.sort_by_key(|one| !one.quotable);
        let mut seen = BTreeSet::new();
        let passages = pillars.into_iter().flat_map(|one| self.passages_of(one));
        let passages: Vec<usize> = passages.filter(|at| seen.insert(*at)).collect();
        let findings = fence("The findings", &findings.join("\n"));
        self.section_request(&SUMMARY, manuscript, summary, &[("findings", &findings)], &passages)
    }

    fn write<P>(&self, requests: &[Request]) -> Result<Vec<Vec<Paragraph>>>
    where
        P: DeserializeOwned + JsonSchema + Into<Paragraph>,
    {
        let answers = self.cx.ask_all_checked(requests, |_, reply: Drafted<P>| {
            let paragraphs: Vec<Paragraph> = reply.paragraphs.into_iter().map(P::into).collect();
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
        // The aim may ask for more than the queries find.
        let wants = section.aim.split(['.', ';']).filter(|want| word_count(want) >= 5);
        let queries: Vec<String> =
            section.queries.iter().cloned().chain(wants.map(str::to_owned)).collect();
        self.library.search(&section.sources, &queries, PASSAGES)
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

impl From<Plain> for Paragraph {
    fn from(drafted: Plain) -> Self {
        Self { sentences: sentences(drafted.sentences), example: None }
    }
}

impl From<Illustrated> for Paragraph {
    fn from(drafted: Illustrated) -> Self {
        let example = drafted.example.map(|code| code.trim_matches('\n').trim_end().to_owned());
        Self { sentences: sentences(drafted.sentences), example }
    }
}

/// Markup and markers are dropped, and what the gates would read as two sentences becomes two.
pub(super) fn sentences(written: Vec<Written>) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for Written { text, passages, quotable } in written {
        let block = Block::inline(
            &text,
            &Options { backticks: true, numbered: false, ..Options::default() },
        );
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
