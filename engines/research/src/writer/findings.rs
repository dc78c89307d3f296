//! Research before prose: the writer asks questions, reads for exact passages that answer them, and
//! asks again about what is still open.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::model::{self, Prompt, fence};
use substrate::text::{contains_folded, display_text};
use substrate::{Result, Versioned};

use super::Writer;
use crate::roadmap::tidy;
use crate::source::Tier;

const QUESTIONS: Prompt = Prompt::new("questions.md", include_str!("../../prompts/questions.md"));
const READ: Prompt = Prompt::new("read.md", include_str!("../../prompts/read.md"));
/// Passages that are read in the first round, of about 120 words each, and in each later one.
const FIRST_READING: usize = 320;
const LATER_READING: usize = 160;
const PASSAGES_IN_A_CALL: usize = 80;
const MOST_QUERIES: usize = 8;

/// What the rounds of research have found so far.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Notebook {
    /// Rounds begun.
    pub round: u32,
    /// What this round asks.
    pub questions: Vec<String>,
    /// This round's queries, once they are searched for and until their passages are read.
    pub unread: Vec<String>,
    /// Those of every round.
    pub queries: Vec<String>,
    /// The ids of the passages that were read.
    pub read: BTreeSet<String>,
    pub findings: Vec<Finding>,
    /// Nothing more is asked, or nothing new came.
    pub done: bool,
}

impl Versioned for Notebook {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// An id such as "S3.12".
    pub passage: String,
    /// Words copied exactly from that passage.
    pub quote: String,
}

#[derive(Deserialize, JsonSchema)]
struct Asked {
    #[serde(default)]
    questions: Vec<String>,
    #[serde(default)]
    queries: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Read {
    #[serde(default)]
    findings: Vec<Finding>,
    #[serde(default)]
    sources: Vec<Appraisal>,
}

#[derive(Deserialize, JsonSchema)]
struct Appraisal {
    /// An id such as "S3".
    source: String,
    tier: Tier,
}

impl Writer<'_> {
    /// Begins a round: its questions, and queries that have not been tried.
    pub fn ask(&self, notebook: &mut Notebook) -> Result<()> {
        let room = self.cx.room(&self.request(String::new()))?;
        let cards = (0..self.library.sources.len()).map(|at| self.card(at, 0));
        let values = [
            ("title", &*self.entry.title),
            ("brief", self.entry.brief.as_deref().unwrap_or("not stated")),
            ("quota", &self.entry.profile.demand()),
            ("dossier", &fence("The sources so far", &fitted(cards, room / 4))),
            ("findings", &fence("The findings so far", &notebook.listed(room / 2))),
            ("tried", &fence("Queries already tried", &notebook.queries.join("\n"))),
        ];
        notebook.round += 1;
        let request = self.request(self.cx.prompt(&QUESTIONS, &values)?);
        let asked: Asked =
            self.cx.ask(&request.label(format!("questions {}", notebook.round)))?.value;
        notebook.questions = asked.questions.iter().map(|text| tidy(text)).collect();
        for query in asked.queries.iter().map(|text| tidy(text)).filter(|text| !text.is_empty()) {
            if notebook.unread.len() < MOST_QUERIES && !notebook.queries.contains(&query) {
                notebook.queries.push(query.clone());
                notebook.unread.push(query);
            }
        }
        notebook.done = notebook.unread.is_empty();
        Ok(())
    }

    /// Reads the best passages for the round's queries that are still unread. A finding is kept
    /// only if its passage has its words. Returns what each source was taken to be.
    pub fn read(&self, notebook: &mut Notebook) -> Result<BTreeMap<usize, Tier>> {
        let library = &self.library;
        let (all, mut queries) =
            (Vec::from_iter(0..library.sources.len()), std::mem::take(&mut notebook.unread));
        queries.extend(notebook.questions.iter().cloned());
        let mut wanted = library.search(&all, &queries, library.passages.len());
        wanted.retain(|&at| !notebook.read.contains(&library.passages[at].id));
        wanted.truncate(if notebook.round == 1 { FIRST_READING } else { LATER_READING });
        wanted.sort_unstable();
        let questions = fence("The questions", &notebook.questions.join("\n"));
        let build = |passages: &str| -> Result<_> {
            let values =
                [("title", &*self.entry.title), ("questions", &questions), ("passages", passages)];
            Ok(self.request(self.cx.prompt(&READ, &values)?).max_output_tokens(super::LONG_REPLY))
        };
        let (room, mut requests, mut rest) = (self.cx.room(&build("")?)?, Vec::new(), &wanted[..]);
        while !rest.is_empty() {
            let texts =
                rest.iter().take(PASSAGES_IN_A_CALL).map(|&at| library.exhibit(at).to_string());
            let fit = model::fit(texts, room);
            let (batch, later) =
                rest.split_at(fit.left_out.first().unwrap_or(&fit.kept.len()).to_owned().max(1));
            let label = format!("reading {}.{}", notebook.round, requests.len() + 1);
            requests.push(build(&library.show(batch))?.label(label));
            rest = later;
        }
        let (known, mut tiers) = (notebook.findings.len(), BTreeMap::new());
        for answer in model::all(self.cx.ask_all::<Read>(&requests))? {
            let Read { findings, sources } = answer.value;
            notebook.findings.extend(findings.into_iter().filter_map(
                |Finding { passage, quote }| {
                    let passage = &library.passages[library.find(passage.trim())?];
                    let (quote, text) = (display_text(&quote), display_text(&passage.text));
                    let is_exact = !quote.is_empty() && contains_folded(&text, &quote);
                    is_exact.then(|| Finding { passage: passage.id.clone(), quote })
                },
            ));
            tiers.extend(
                sources.iter().filter_map(|one| Some((library.source(&one.source)?, one.tier))),
            );
        }
        notebook.read.extend(wanted.iter().map(|&at| library.passages[at].id.clone()));
        notebook.done = notebook.findings.len() == known;
        Ok(tiers)
    }
}

impl Notebook {
    /// The findings for a prompt, as many as fit in `room` tokens.
    pub(super) fn listed(&self, room: usize) -> String {
        fitted(self.findings.iter().map(|one| format!("[{}] {}", one.passage, one.quote)), room)
    }
}

fn fitted(lines: impl Iterator<Item = String>, room: usize) -> String {
    let lines = Vec::from_iter(lines);
    Vec::from_iter(model::fit(&lines, room).kept.into_iter().map(|at| lines[at].as_str()))
        .join("\n")
}
