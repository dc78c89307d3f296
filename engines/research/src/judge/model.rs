//! The model as judge: does the evidence support the claim? It can only reject more than code does.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::model::{self, Prompt, Request, estimate_tokens, fence};
use substrate::{Error, Locked, Result};

use super::case::{Case, Exhibit, Kind};
use super::{ROLE, controls};
use crate::evidence::Judged;
use crate::prose::excerpt;

const PROMPT: Prompt = Prompt::new("judge.md", include_str!("../../prompts/judge.md"));
/// More claims than this in one request get less care each.
const MOST_CASES: usize = 25;

type Objections = Vec<Option<String>>;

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

#[derive(Debug, thiserror::Error)]
#[error("claim {0} needs exactly one ruling")]
struct Unruled(usize);

/// For each case the judge's objection, if it has one. A call that passes a control is discarded
/// and made once more, with other controls.
pub fn rule(
    cx: &Locked,
    unit: &str,
    round: u32,
    cases: &[Case],
    with_controls: bool,
    judged: &mut Judged,
) -> Result<Objections> {
    // The rest of the room is for the controls.
    let room = cx.room(&request(cx, unit, &[])?)? * 4 / 5;
    // The claims that need the whole paper as evidence share calls, so that few calls carry it.
    let mut order = Vec::from_iter(0..cases.len());
    order.sort_by_key(|&at| cases[at].kind != Kind::Cited);
    let cases = Vec::from_iter(order.iter().map(|&at| within(&cases[at], room / 2)));
    let batches = batches(&cases, room);
    let mut kept: Vec<Option<Objections>> = vec![None; batches.len()];
    for draw in 0..2 {
        let open = Vec::from_iter((0..batches.len()).filter(|&at| kept[at].is_none()));
        let mixed = Vec::from_iter(open.iter().map(|&at| match with_controls {
            true => controls::mix(batches[at], draw),
            false => batches[at].iter().map(|case| (case.clone(), false)).collect(),
        }));
        let mut requests = Vec::new();
        for (at, batch) in open.iter().zip(&mixed) {
            let request = request(cx, unit, batch)?.attempt(round).sample(draw);
            requests.push(request.label(format!("claims {}", at + 1)));
        }
        let answers = cx.ask_all_checked(&requests, |index, reply: Rulings| {
            (1..=mixed[index].len()).map(|number| objection(&reply, number)).collect()
        });
        let answers: Vec<model::Answer<Objections>> = model::all(answers)?;
        for ((at, batch), answer) in open.into_iter().zip(&mixed).zip(answers) {
            let (tests, real): (Vec<_>, Vec<_>) =
                batch.iter().zip(answer.value).partition(|((_, is_control), _)| *is_control);
            let Some(((passed, _), _)) = tests.iter().find(|(_, objection)| objection.is_none())
            else {
                judged.controls += tests.len();
                kept[at] = Some(real.into_iter().map(|(_, objection)| objection).collect());
                continue;
            };
            let passed = excerpt(&passed.claim());
            if draw > 0 {
                return Err(Error::bad_item(format!(
                    "this judge cannot be trusted: in two calls it passed a claim that code had made false, such as {passed}"
                ))
                .hint("give the role `judge` a stronger model"));
            }
            judged.discarded_calls += 1;
        }
    }
    let mut objections = vec![None; cases.len()];
    for (at, objection) in order.into_iter().zip(kept.into_iter().flatten().flatten()) {
        objections[at] = objection;
    }
    Ok(objections)
}

fn objection(reply: &Rulings, number: usize) -> Result<Option<String>, Unruled> {
    let mut rulings = reply.rulings.iter().filter(|ruling| ruling.claim == number);
    match (rulings.next(), rulings.next()) {
        (Some(only), None) => Ok((!only.supported).then(|| only.reason.trim().to_owned())),
        _ => Err(Unruled(number)),
    }
}

/// A claim on the whole paper sees as many of its sections as a small model has room for.
fn within<'a>(case: &Case<'a>, room: usize) -> Case<'a> {
    let mut case = case.clone();
    for clause in case.clauses.iter_mut().filter(|_| case.kind != Kind::Cited) {
        let fit = model::fit(clause.evidence.iter().map(Exhibit::to_string), room);
        clause.evidence = fit.kept.iter().map(|&at| clause.evidence[at].clone()).collect();
    }
    case
}

/// Text that several cases share is shown once, and so counted once.
fn batches<'a, 'b>(cases: &'a [Case<'b>], room: usize) -> Vec<&'a [Case<'b>]> {
    let size = |case: &Case, shown: &mut HashSet<String>| {
        let texts = case.evidence().map(Exhibit::to_string).chain(case.context.clone());
        let texts = texts.filter(|text| shown.insert(text.clone()));
        let texts = texts.chain(case.notes.clone()).chain([case.claim()]);
        texts.map(|text| estimate_tokens(&text) + 20).sum::<usize>()
    };
    let (mut batches, mut start, mut used, mut shown) = (Vec::new(), 0, 0, HashSet::new());
    for (at, case) in cases.iter().enumerate() {
        used += size(case, &mut shown);
        if at > start && (at - start == MOST_CASES || used > room) {
            batches.push(&cases[start..at]);
            shown.clear();
            (start, used) = (at, size(case, &mut shown));
        }
    }
    batches.extend((start < cases.len()).then(|| &cases[start..]));
    batches
}

fn request(cx: &Locked, unit: &str, cases: &[(Case, bool)]) -> Result<Request> {
    let (mut exhibits, mut paragraphs, mut claims) = (Vec::new(), Vec::new(), Vec::new());
    for (number, (case, _)) in (1..).zip(cases) {
        let (mut names, mut lines) = (Vec::new(), Vec::new());
        for clause in &case.clauses {
            let own = clause.evidence.iter().map(|one| name('E', &mut exhibits, one.to_string()));
            names.push(Vec::from_iter(own).join(", "));
        }
        let kind = match case.kind {
            Kind::Cited => "",
            Kind::Link => "a linking sentence; ",
            Kind::Heading => "a heading; ",
            Kind::View => "the paper's view; ",
        };
        lines.push(format!(
            "Claim {number} ({kind}evidence {}): {}",
            names.join(", "),
            case.claim()
        ));
        for (clause, names) in case.clauses.iter().zip(&names).filter(|_| names.len() > 1) {
            lines.push(format!("{names} must support: {}", clause.text));
        }
        let place = case.context.clone().map(|text| name('P', &mut paragraphs, text));
        lines.extend(place.map(|place| format!("It stands in {place}.")));
        lines.extend(case.notes.iter().map(|note| format!("A word check wonders: {note}")));
        claims.push(lines.join("\n  "));
    }
    let fenced = |letter, texts: Vec<String>| {
        (1..).zip(texts).map(move |(number, text)| fence(&format!("{letter}{number}"), &text))
    };
    let shown = Vec::from_iter(fenced('E', exhibits).chain(fenced('P', paragraphs))).join("\n\n");
    let values = [("evidence", &*shown), ("claims", &fence("Claims", &claims.join("\n\n")))];
    Ok(Request::new(unit, ROLE, cx.prompt(&PROMPT, &values)?).tries(3))
}

/// The name of a text among those shown, such as `E3`.
fn name(letter: char, shown: &mut Vec<String>, text: String) -> String {
    let at = shown.iter().position(|known| *known == text).unwrap_or_else(|| {
        shown.push(text);
        shown.len() - 1
    });
    format!("{letter}{}", at + 1)
}
