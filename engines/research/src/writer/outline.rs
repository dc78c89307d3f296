//! Asks for the paper's plan, and holds it to the dossier and the profile.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::model::{self, Prompt, fence};
use substrate::{Error, Result};

use super::manuscript::{Form, Manuscript, Paragraph, Purpose, Section};
use super::review::form_fault;
use super::{Notebook, ROLE, Writer};
use crate::gates::searched_host;
use crate::judge::{Judged, public_name};
use crate::prose::{one_line, plain};
use crate::roadmap::tidy;

const PROMPT: Prompt = Prompt::new("outline.md", include_str!("../../prompts/outline.md"));
const MOST_SECTIONS: usize = 18;
const MOST_FOLLOW_UPS: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Plan {
    thesis: String,
    #[serde(default)]
    title: Option<String>,
    subtitle: String,
    sections: Vec<Planned>,
    #[serde(default)]
    follow_ups: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Planned {
    heading: String,
    #[serde(default)]
    purpose: Option<Purpose>,
    aim: String,
    /// Where its sources agree, disagree or have been overtaken.
    #[serde(default)]
    contrasts: Vec<String>,
    #[serde(default)]
    words: Option<usize>,
    /// Ids such as "S3".
    sources: Vec<String>,
    /// The passages of its findings, such as "S3.12".
    #[serde(default)]
    findings: Vec<String>,
    queries: Vec<String>,
}

/// Why a plan goes back to the writer.
#[derive(Debug, thiserror::Error)]
enum Unfit {
    #[error("there are more than {MOST_SECTIONS} sections")]
    TooLong,
    #[error("“{0}” {1}")]
    Heading(String, &'static str),
    #[error("the dossier has no source “{0}”")]
    Source(String),
    #[error("the sources assigned to the sections will not do: {0}")]
    Quota(String),
}

impl Writer<'_> {
    /// A manuscript whose sections have no text yet.
    pub fn outline(&self, notebook: &Notebook) -> Result<Manuscript> {
        let writer = public_name(self.cx, ROLE)?;
        let findings = notebook.listed(self.cx.room(&self.request(String::new()))? * 3 / 5);
        let quota = self.entry.profile.demand();
        let build = |dossier: &str| -> Result<_> {
            let brief = self.entry.brief.as_deref().unwrap_or("not stated");
            let values = [
                ("title", &*self.entry.title),
                ("brief", brief),
                ("quota", &quota),
                ("words", &self.words().to_string()),
                ("findings", &fence("The findings", &findings)),
                ("dossier", &fence("The dossier", dossier)),
            ];
            Ok(self
                .request(self.cx.prompt(&PROMPT, &values)?)
                .label("outline")
                .max_output_tokens(super::LONG_REPLY))
        };
        let room = self.cx.room(&build("")?)?;
        // Every source is described more briefly before any is left out.
        let (mut cards, mut fit) = (Vec::new(), model::Fit::default());
        for words in [180, 110, 50, 20, 0] {
            cards = (0..self.library.sources.len()).map(|at| self.card(at, words)).collect();
            fit = model::fit(&cards, room);
            if fit.left_out.is_empty() {
                break;
            }
        }
        let kept: Vec<&str> = fit.kept.iter().map(|&at| cards[at].as_str()).collect();
        let request =
            fit.note().into_iter().fold(build(&kept.join("\n\n"))?, model::Request::left_out);
        let accept = |plan: Plan| self.sections(&plan).map(|sections| (sections, plan));
        let (sections, plan) = self.cx.ask_checked(&request, accept)?.value;
        if sections.is_empty() {
            let why = tidy(&plan.thesis);
            return Err(Error::bad_item(format!(
                "the writer finds no paper in the sources: {why}"
            )));
        }
        let follow_ups = plan.follow_ups.iter().map(|title| plain(&one_line(title)));
        Ok(Manuscript {
            writer,
            judged: Judged::default(),
            date: self.entry.started.unwrap_or(self.cx.now()).day(),
            thesis: tidy(&plan.thesis),
            sections: std::iter::once(self.opening(&plan, &sections)).chain(sections).collect(),
            follow_ups: follow_ups
                .filter(|title| form_fault(title, Form::Title).is_none())
                .take(MOST_FOLLOW_UPS)
                .collect(),
            round: 0,
            given_up: 0,
            settled: false,
        })
    }

    /// A source in about `words` words of its own, and its headings.
    pub(super) fn card(&self, at: usize, words: usize) -> String {
        let source = &self.library.sources[at];
        let lead = self.library.lead(at).map_or("", |lead| &self.library.passages[lead].text);
        let lead: Vec<&str> = lead.split_whitespace().take(words).collect();
        let mut headings: Vec<&str> = (self.library.of_source(at))
            .filter_map(|(_, passage)| passage.trail.rsplit(" > ").next())
            .collect();
        headings.dedup();
        headings.truncate(words / 4);
        let more =
            (words > 0).then(|| format!("\n{}\nHeadings: {}", lead.join(" "), headings.join("; ")));
        format!(
            "S{} ({}{}) {}{}",
            at + 1,
            self.config.tiers.of_source(source),
            searched_host(source).map(|host| format!(", {host}")).unwrap_or_default(),
            source.credentials(),
            more.unwrap_or_default()
        )
    }

    fn words(&self) -> usize {
        self.entry.words.unwrap_or(self.config.words)
    }

    fn sections(&self, plan: &Plan) -> Result<Vec<Section>, Unfit> {
        if plan.sections.len() > MOST_SECTIONS {
            return Err(Unfit::TooLong);
        }
        let planned_words: usize =
            plan.sections.iter().filter_map(|one| one.words).fold(0, usize::saturating_add);
        let mut sections: Vec<Section> = Vec::new();
        for planned in &plan.sections {
            let (heading, purpose) =
                (one_line(&planned.heading), planned.purpose.unwrap_or_default());
            let source = |id: &String| self.library.source(id).ok_or(Unfit::Source(id.clone()));
            let mut sources: BTreeSet<usize> =
                planned.sources.iter().map(source).collect::<Result<_, _>>()?;
            sources.extend(self.library.sources_of(&planned.findings));
            let is_taken = sections.iter().any(|earlier| earlier.heading == heading);
            let lacks_sources = sources.is_empty() && purpose != Purpose::View;
            let fault =
                form_fault(&heading, Form::Heading).or(is_taken.then_some("is there twice"));
            if let Some(fault) = fault.or(lacks_sources.then_some("has no sources")) {
                return Err(Unfit::Heading(heading, fault));
            }
            let queries = planned.queries.iter().take(8).chain([&heading]).map(|text| tidy(text));
            let share =
                |words: usize| words.saturating_mul(self.words()) / planned_words.max(self.words());
            sections.push(Section {
                aim: tidy(&format!("{} {}", planned.aim, planned.contrasts.join(" "))),
                purpose,
                words: planned.words.map(share),
                sources: sources.into_iter().collect(),
                passages: planned.findings.clone(),
                news: Vec::new(),
                queries: queries.collect(),
                paragraphs: vec![Paragraph::line(Form::Heading, &heading)],
                heading,
            });
        }
        let cited = sections.iter().flat_map(|section| section.sources.clone()).collect();
        match self.shortfall(&cited).filter(|_| !sections.is_empty()) {
            Some(lack) => Err(Unfit::Quota(lack)),
            None => Ok(sections),
        }
    }

    /// The section of the title, the subtitle and the summary.
    fn opening(&self, plan: &Plan, sections: &[Section]) -> Section {
        let sources = BTreeSet::from_iter(sections.iter().flat_map(|one| one.sources.clone()));
        let title = plan.title.as_ref().filter(|_| !self.entry.title_fixed);
        let lines = [(Form::Title, title), (Form::Subtitle, Some(&plan.subtitle))].into_iter();
        let lines = lines.filter_map(|(form, text)| Some(Paragraph::line(form, &one_line(text?))));
        Section {
            heading: "Summary".to_owned(),
            words: Some((self.words() / 16).clamp(120, 400)),
            sources: sources.into_iter().collect(),
            paragraphs: lines.filter(|line| !line.text().is_empty()).collect(),
            ..Section::default()
        }
    }

    /// What the profile would lack if these were the sources cited.
    pub(super) fn shortfall(&self, sources: &BTreeSet<usize>) -> Option<String> {
        let cited: Vec<_> = sources.iter().map(|&at| &self.library.sources[at]).collect();
        self.config.tiers.shortfall(self.entry.profile, &cited)
    }
}
