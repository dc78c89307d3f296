//! Asks for the paper's plan, and holds it to the dossier and the profile.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::model::{self, Prompt, fence};
use substrate::text::{fold_lower, numbers};
use substrate::{Error, Result, pattern};

use super::manuscript::{Manuscript, Section};
use super::{ROLE, Writer};
use crate::gates::{searched_host, unfinished};
use crate::prose::{one_line, plain, word_count};
use crate::roadmap::tidy;

const PROMPT: Prompt = Prompt::new("outline.md", include_str!("../../prompts/outline.md"));
const MOST_SECTIONS: usize = 12;
const MOST_FOLLOW_UPS: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Plan {
    thesis: String,
    subtitle: String,
    sections: Vec<Planned>,
    #[serde(default)]
    follow_ups: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Planned {
    heading: String,
    aim: String,
    /// Ids such as "S3".
    sources: Vec<String>,
    queries: Vec<String>,
}

impl Writer<'_> {
    /// A manuscript whose sections have no text yet.
    pub fn outline(&self) -> Result<Manuscript> {
        let writer = public_name(&self.cx.require_model(ROLE)?.to_string());
        let quota = self.entry.profile.demand();
        let build = |dossier: &str| -> Result<_> {
            let brief = self.entry.brief.as_deref().unwrap_or("not stated");
            let values = [
                ("title", &*self.entry.title),
                ("brief", brief),
                ("quota", &quota),
                ("dossier", &fence("The dossier", dossier)),
            ];
            Ok(self.request(self.cx.prompt(&PROMPT, &values)?).label("outline"))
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
        let accept = |plan: Plan| Ok::<_, String>((self.sections(&plan)?, plan));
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
            judged: crate::judge::Judged::UNHEARD,
            date: self.entry.started.unwrap_or(self.cx.now()).day(),
            subtitle: one_line(&plan.subtitle),
            thesis: tidy(&plan.thesis),
            sections: std::iter::once(summary(&sections)).chain(sections).collect(),
            follow_ups: follow_ups.filter(|title| is_title(title)).take(MOST_FOLLOW_UPS).collect(),
            round: 0,
            settled: false,
        })
    }

    /// A source in about `words` words of its own, and its headings.
    fn card(&self, at: usize, words: usize) -> String {
        let source = &self.library.sources[at];
        let lead = self.library.lead(at).map_or("", |lead| &self.library.passages[lead].text);
        let lead: Vec<&str> = lead.split_whitespace().take(words).collect();
        let mut headings: Vec<&str> = (self.library.of_source(at))
            .filter_map(|(_, passage)| passage.trail.rsplit(" > ").next())
            .collect();
        headings.dedup();
        headings.truncate(words / 4);
        format!(
            "S{} ({}{}) {}\n{}\nHeadings: {}",
            at + 1,
            self.config.tiers.of_source(source),
            searched_host(source).map(|host| format!(", {host}")).unwrap_or_default(),
            source.introduction(),
            lead.join(" "),
            headings.join("; ")
        )
    }

    /// The error goes back to the model.
    fn sections(&self, plan: &Plan) -> Result<Vec<Section>, String> {
        if plan.sections.is_empty() {
            return Ok(Vec::new());
        }
        if plan.sections.len() > MOST_SECTIONS {
            return Err(format!("there are more than {MOST_SECTIONS} sections"));
        }
        self.check_title(&one_line(&plan.subtitle))?;
        let mut sections: Vec<Section> = Vec::new();
        for planned in &plan.sections {
            let heading = one_line(&planned.heading);
            self.check_title(&heading)?;
            if pattern!(r"(?i)quotable|references\W*$|^(summary|sources|bibliography|notes)$")
                .is_match(&heading)
                || sections.iter().any(|earlier| earlier.heading == heading)
            {
                return Err(format!("the heading “{heading}” is taken; word it differently"));
            }
            let sources: BTreeSet<usize> =
                planned.sources.iter().map(|id| self.source_of(id)).collect::<Result<_, _>>()?;
            if sources.is_empty() {
                return Err(format!("“{heading}” has no sources"));
            }
            let queries = planned.queries.iter().take(8).chain([&heading]).map(|text| tidy(text));
            sections.push(Section {
                aim: tidy(&planned.aim),
                sources: sources.into_iter().collect(),
                queries: queries.collect(),
                paragraphs: Vec::new(),
                heading,
            });
        }
        match self.shortfall(&sections.iter().flat_map(|section| section.sources.clone()).collect())
        {
            Some(lack) => Err(format!("the sources assigned to the sections will not do: {lack}")),
            None => Ok(sections),
        }
    }

    /// What the profile would lack if these were the sources cited.
    pub(super) fn shortfall(&self, sources: &BTreeSet<usize>) -> Option<String> {
        let cited: Vec<_> = sources.iter().map(|&at| &self.library.sources[at]).collect();
        self.config.tiers.shortfall(self.entry.profile, &cited)
    }

    fn source_of(&self, id: &str) -> Result<usize, String> {
        let number = id.trim().trim_start_matches(['S', 's']).parse::<usize>().ok();
        number
            .and_then(|number| number.checked_sub(1))
            .filter(|at| *at < self.library.sources.len())
            .ok_or_else(|| format!("the dossier has no source “{id}”"))
    }

    /// A heading carries no citation, so it may hold no figure that the sources lack.
    fn check_title(&self, title: &str) -> Result<(), String> {
        if !is_title(title) {
            return Err(format!("“{title}” must be 1 to 20 plain words, with no address"));
        }
        let is_known = |figure: &str| {
            self.library.sources.iter().any(|source| {
                fold_lower(&source.introduction()).contains(figure) || source.text.contains(figure)
            })
        };
        let mut figures = numbers(title).into_iter().map(|number| number.text);
        match figures.find(|text| text.contains(char::is_numeric) && !is_known(text)) {
            Some(figure) => Err(format!("“{title}” has {figure}, which no source has")),
            None => Ok(()),
        }
    }
}

/// A command line may hold paths, which have no place in a paper.
fn public_name(model: &str) -> String {
    if model.starts_with("command:") { "command" } else { model }.to_owned()
}

fn is_title(text: &str) -> bool {
    (1..=20).contains(&word_count(text))
        && text.len() <= 200
        && text.contains(char::is_alphanumeric)
        && unfinished(text).is_none()
        && !super::review::has_address(text)
}

fn summary(sections: &[Section]) -> Section {
    let sources: BTreeSet<usize> =
        sections.iter().flat_map(|section| section.sources.iter().copied()).collect();
    Section {
        heading: "Summary".to_owned(),
        aim: String::new(),
        sources: sources.into_iter().collect(),
        queries: Vec::new(),
        paragraphs: Vec::new(),
    }
}
