//! The sentences of a paper that could be Quotables, and the choice among them by rule or by a model.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::artifact::Paper;
use substrate::model::{Prompt, Request, fence};
use substrate::text::{Appeal, appeal, terms, varied};
use substrate::{Context, Result};

use crate::brief::{grammar, stance};
use crate::gates::quotable_fault;
use crate::prose::{self, markdown, plain};
use crate::writer::ROLE;

const PROMPT: Prompt = Prompt::new("quotables.md", include_str!("../../../prompts/quotables.md"));
const MOST: usize = 8;
const ENOUGH: usize = *crate::gates::QUOTABLES.start();
const MOST_CANDIDATES: usize = 60;

#[derive(Clone)]
pub struct Candidate {
    text: String,
    /// The paper's own markers.
    markers: String,
    /// Its place in the paper.
    place: (usize, usize),
    appeal: f64,
}

/// The cited sentences that keep the Quotables rule, best first, with no repeats.
pub fn candidates(paper: &Paper) -> Vec<Candidate> {
    let prose = prose::read(paper.body());
    // Each reference's marker, as the paper writes it.
    let marker = |id: &String| {
        let footnote = format!("[^{}]", paper.reference(id)?.id);
        Some(if paper.text.contains(&footnote) { footnote } else { format!("[{id}]") })
    };
    let ids = paper.references.iter().map(|one| &one.id);
    let markers: HashMap<&String, String> = ids.filter_map(|id| Some((id, marker(id)?))).collect();
    let mut all = Vec::new();
    for (at, block) in prose.blocks.iter().enumerate() {
        if !block.is_prose() || block.quoted || stance::is_set_aside(&prose, at) {
            continue;
        }
        let ranges = block.sentences();
        let upheld = stance::upheld(
            &Vec::from_iter(ranges.iter().map(|range| &block.text[range.clone()])),
            None,
        );
        for (number, range) in ranges.into_iter().enumerate() {
            let text = &block.text[range.clone()];
            let cited: Option<String> =
                block.markers_in(&range).iter().map(|id| markers.get(id).cloned()).collect();
            if let Some(markers) = cited.filter(|markers| !markers.is_empty())
                && prose::is_whole(block, &range)
                && upheld[number]
                && quotable_fault(&markdown(text)).is_none()
            {
                // What opens a paragraph has nothing before it to lean on.
                let leaning = 0.5 * f64::from(number > 0) + unexplained(text, &paper.title) as f64;
                let appeal = appeal(&plain(text), &paper.title).score - leaning;
                all.push(Candidate {
                    text: text.to_owned(),
                    markers,
                    place: (at, range.start),
                    appeal,
                });
            }
        }
    }
    let order = varied(all.iter().map(|one| (one.text.as_str(), one.appeal)), MOST_CANDIDATES);
    order.into_iter().map(|at| all[at].clone()).collect()
}

/// How many things it calls "the" something that neither it nor the title identifies.
fn unexplained(text: &str, title: &str) -> usize {
    grammar::unidentified(text).iter().filter(|(_, noun)| !terms(title).contains(noun)).count()
}

/// The good ones, as Markdown. Beyond the fewest that a paper needs, only strong ones are added.
pub fn by_rule(candidates: &[Candidate]) -> Vec<String> {
    let fair = candidates.iter().filter(|one| one.appeal >= Appeal::FAIR).enumerate();
    let chosen = fair.filter(|(before, one)| *before < ENOUGH || one.appeal >= Appeal::STRONG);
    in_order(chosen.map(|(_, one)| one).take(MOST).collect())
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    /// The numbers of the sentences chosen, best first.
    sentences: Vec<usize>,
}

/// The model gives only numbers, so what it chooses is still the paper's own text.
pub fn by_model(cx: &Context, paper: &Paper, candidates: &[Candidate]) -> Result<Vec<String>> {
    let lines = (1..).zip(candidates).map(|(number, one)| format!("{number}. {}", one.text));
    let sentences = fence("The sentences", &lines.collect::<Vec<_>>().join("\n"));
    let values = [("title", &*fence("The paper's title", &paper.title)), ("sentences", &sentences)];
    let unit = format!("{}.quotables", paper.slug);
    let request = Request::new(&unit, ROLE, cx.prompt(&PROMPT, &values)?).tries(3);
    let accept = |mut choice: Choice| {
        let mut seen = BTreeSet::new();
        choice.sentences.retain(|number| seen.insert(*number));
        let find = |number: &usize| {
            candidates.get(number.wrapping_sub(1)).ok_or(format!("there is no sentence {number}"))
        };
        choice.sentences.iter().take(MOST).map(find).collect()
    };
    let chosen = cx.lock()?.ask_checked(&request, accept)?.value;
    cx.finish_calls(&unit)?;
    Ok(in_order(chosen))
}

fn in_order(mut chosen: Vec<&Candidate>) -> Vec<String> {
    chosen.sort_by_key(|one| one.place);
    chosen.into_iter().map(|one| markdown(&one.text) + &one.markers).collect()
}
