//! The model as judge: does the evidence support the claim? It can only reject more than code does.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::model::{self, Prompt, Request, estimate_tokens, fence};
use substrate::{Locked, Result};

use super::{Case, Exhibit, ROLE};

const PROMPT: Prompt = Prompt::new("judge.md", include_str!("../../prompts/judge.md"));
/// More claims than this in one request get less care each.
const MOST_CASES: usize = 25;

#[derive(Deserialize, JsonSchema)]
struct Rulings {
    rulings: Vec<Ruling>,
}

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    /// The claim's number.
    claim: usize,
    #[serde(default)]
    reason: String,
    supported: bool,
}

/// For each case, the judge's objection if it has one. `round` tells one hearing from the next.
pub fn hear(cx: &Locked, unit: &str, round: u32, cases: &[Case]) -> Result<Vec<Option<String>>> {
    let room = cx.room(&request(cx, unit, &[])?)?;
    let batches = batches(cases, room);
    let mut requests = Vec::new();
    for (number, batch) in (1..).zip(&batches) {
        requests.push(request(cx, unit, batch)?.attempt(round).label(format!("claims {number}")));
    }
    let answers = cx.ask_all_checked(&requests, |index, reply: Rulings| {
        (1..=batches[index].len()).map(|number| objection(&reply, number)).collect()
    });
    let answers: Vec<model::Answer<Vec<_>>> = model::all(answers)?;
    Ok(answers.into_iter().flat_map(|answer| answer.value).collect())
}

fn objection(reply: &Rulings, number: usize) -> Result<Option<String>, String> {
    let mut rulings = reply.rulings.iter().filter(|ruling| ruling.claim == number);
    match (rulings.next(), rulings.next()) {
        (Some(only), None) => Ok((!only.supported).then(|| only.reason.trim().to_owned())),
        _ => Err(format!("claim {number} needs exactly one ruling")),
    }
}

fn batches<'a>(cases: &'a [Case<'a>], room: usize) -> Vec<&'a [Case<'a>]> {
    let size = |case: &Case| {
        let exhibits = case.evidence.iter().map(Exhibit::to_string);
        let texts = exhibits.chain(case.context.clone()).chain([case.claim.clone()]);
        texts.map(|text| estimate_tokens(&text) + 20).sum::<usize>()
    };
    let (mut batches, mut start, mut used) = (Vec::new(), 0, 0);
    for (at, case) in cases.iter().enumerate() {
        if at > start && (at - start == MOST_CASES || used + size(case) > room) {
            batches.push(&cases[start..at]);
            (start, used) = (at, 0);
        }
        used += size(case);
    }
    batches.extend((start < cases.len()).then(|| &cases[start..]));
    batches
}

fn request(cx: &Locked, unit: &str, cases: &[Case]) -> Result<Request> {
    let (mut exhibits, mut claims): (Vec<String>, Vec<String>) = Default::default();
    for (number, case) in (1..).zip(cases) {
        let mut names = Vec::new();
        for text in case.evidence.iter().map(Exhibit::to_string) {
            let at = exhibits.iter().position(|known| *known == text).unwrap_or_else(|| {
                exhibits.push(text);
                exhibits.len() - 1
            });
            names.push(format!("E{}", at + 1));
        }
        let kind = if case.links { "a linking sentence; " } else { "" };
        let context = case.context.as_ref().map(|text| format!("\n  Text before it: {text}"));
        claims.push(format!(
            "Claim {number} ({kind}evidence {}): {}{}",
            names.join(", "),
            case.claim,
            context.unwrap_or_default()
        ));
    }
    let exhibits: Vec<String> =
        (1..).zip(exhibits).map(|(number, text)| fence(&format!("E{number}"), &text)).collect();
    let values =
        [("evidence", &*exhibits.join("\n\n")), ("claims", &fence("Claims", &claims.join("\n\n")))];
    Ok(Request::new(unit, ROLE, cx.prompt(&PROMPT, &values)?).tries(3))
}
