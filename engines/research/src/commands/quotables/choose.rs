//! The sentences of a paper that could be Quotables, and the choice among them by rule or by a model.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::artifact::Paper;
use substrate::model::{Prompt, Request, fence};
use substrate::text::terms;
use substrate::{Context, Result, pattern};

use super::appeal::{Setting, appeal, explained};
use crate::brief::{Zone, zones};
use crate::gates::quotable_fault;
use crate::prose::{Block, Kind, Prose, markdown};
use crate::writer::ROLE;

const PROMPT: Prompt = Prompt::new("quotables.md", include_str!("../../../prompts/quotables.md"));
const MOST: usize = 8;
/// The least appeal of a sentence that the rules propose, and of one beyond the fifth.
const GOOD: f64 = 1.2;
const STRONG: f64 = 2.2;
const ENOUGH: usize = *crate::gates::QUOTABLES.start();
const MOST_CANDIDATES: usize = 60;
/// How far back in a paragraph a phrase can point.
const RECALLED_BYTES: usize = 2_000;

pub struct Candidate {
    text: String,
    /// The paper's own markers.
    markers: String,
    /// Its place in the paper.
    place: (usize, usize),
    appeal: f64,
    heading: Option<usize>,
    terms: BTreeSet<String>,
}

impl Candidate {
    fn repeats(&self, other: &Self) -> bool {
        5 * other.terms.intersection(&self.terms).count() >= 2 * self.terms.len()
    }
}

/// The cited sentences that keep the Quotables rule, best first, with no repeats.
pub fn candidates(paper: &Paper) -> Vec<Candidate> {
    let prose = Prose::parse(paper.body());
    let mut jargon: BTreeSet<String> =
        prose.blocks.iter().flat_map(|block| explained(&block.text)).collect();
    jargon.retain(|short| !paper.title.contains(short));
    let is_caveat = pattern!(
        r"(?i)\b(limits|limitations|caveats|does not cover|predictions?|forecasts?|outlook|to watch)\b"
    );
    let footnotes = pattern!(r"\[\^([^\]\s]+)\]").captures_iter(&paper.text);
    let footnotes: BTreeSet<&str> =
        footnotes.filter_map(|found| Some(found.get(1)?.as_str())).collect();
    let markers: HashMap<&str, String> = (paper.references.iter().map(|one| one.id.as_str()))
        .map(|id| (id, format!("[{}{id}]", if footnotes.contains(id) { "^" } else { "" })))
        .collect();
    let mut all = Vec::new();
    for (block, zone) in prose.blocks.iter().zip(zones(&prose, false)) {
        let mut trail = prose.trail(block.heading).filter(|heading| heading.level > 1);
        if zone == Zone::Aside
            || !matches!(block.kind, Kind::Paragraph | Kind::Item)
            || trail.any(|heading| is_caveat.is_match(&heading.text))
        {
            continue;
        }
        let ranges = block.sentences();
        let labelled = block.flaws.contains(&0);
        let opening = ranges.get(usize::from(labelled)).map_or(0, |range| range.start);
        // Under "2030." the present tense may be a forecast.
        if pattern!(r"^(\w+ )?[0-9]{4}\W*$").is_match(&block.text[..opening]) {
            continue;
        }
        all.extend(ranges.into_iter().filter_map(|range| {
            let setting = Setting {
                before: block
                    .text
                    .get(
                        opening.max(
                            block
                                .text
                                .floor_char_boundary(range.start.saturating_sub(RECALLED_BYTES)),
                        )..range.start,
                    )
                    .unwrap_or_default(),
                jargon: &jargon,
                in_summary: matches!(zone, Zone::Lead | Zone::Conclusion),
                in_list: block.kind == Kind::Item,
            };
            candidate(&markers, block, range, &setting)
        }));
    }
    all.sort_by(|a, b| b.appeal.total_cmp(&a.appeal));
    let mut distinct: Vec<Candidate> = Vec::new();
    for one in all {
        if distinct.len() < MOST_CANDIDATES && !distinct.iter().any(|better| one.repeats(better)) {
            distinct.push(one);
        }
    }
    distinct
}

/// `markers` has each reference's marker as the paper writes it.
fn candidate(
    markers: &HashMap<&str, String>,
    block: &Block,
    range: Range<usize>,
    setting: &Setting,
) -> Option<Candidate> {
    let marker = |id: &String| markers.get(id.as_str()).cloned();
    let text = &block.text[range.clone()];
    let markers: String = block.markers_in(&range).iter().map(marker).collect::<Option<_>>()?;
    let is_flawed = block.flaw_in(&range).is_some();
    if markers.is_empty() || is_flawed || quotable_fault(&markdown(text)).is_some() {
        return None;
    }
    Some(Candidate {
        text: text.to_owned(),
        markers,
        place: (block.offset, range.start),
        appeal: appeal(text, setting)?,
        heading: block.heading,
        terms: terms(text).into_iter().collect(),
    })
}

/// The good ones, as Markdown. A section's first sentence is worth more than another's second.
pub fn by_rule(candidates: &[Candidate]) -> Vec<String> {
    let mut left: Vec<&Candidate> = candidates.iter().filter(|one| one.appeal >= GOOD).collect();
    let mut chosen: Vec<&Candidate> = Vec::new();
    while chosen.len() < MOST {
        let value = |one: &&Candidate| {
            one.appeal
                - 0.5 * chosen.iter().filter(|other| other.heading == one.heading).count() as f64
        };
        match left.iter().map(value).enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, value)) if value >= STRONG || chosen.len() < ENOUGH => {
                chosen.push(left.remove(at))
            }
            _ => break,
        }
    }
    in_order(chosen)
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
