//! A second model's verdict on each sentence that the writer wrote, and the test of that model.
//!
//! Every call holds a control: a sentence that code has made false. It catches a reviewer that
//! does not read, not one that reads badly.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::model::{Prompt, Request, fence};
use substrate::{Error, ErrorKind, Locked, Result, files, text};

use crate::check::Reasons;
use crate::post::Post;

pub const REVIEWER: &str = "reviewer";
const PROMPT: Prompt = Prompt::new("reviewer.md", include_str!("../../prompts/reviewer.md"));

pub enum Review {
    Passed,
    Failed(Reasons),
    /// It passed a control in both its calls. This was the last.
    Untrusted(String),
    /// The model refused to read it.
    Declined(Error),
}

/// The reviewer's reply.
#[derive(Deserialize, JsonSchema)]
struct Rulings {
    /// One entry for each claim.
    claims: Vec<Ruling>,
}

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    /// The claim's number.
    id: usize,
    /// One sentence on what supports the claim, or what goes beyond the paper.
    reason: String,
    verdict: Support,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Support {
    Ok,
    Drift,
    Invent,
}

/// A review that skips a claim is no review.
#[derive(Debug, thiserror::Error)]
#[error("claim {0} has no verdict")]
struct Skipped(usize);

/// Judges the prose of `post` against `shown`, which is all that the writer saw.
pub fn review(
    cx: &Locked,
    slug: &str,
    shown: &str,
    post: &Post,
    attempt: u32,
    controls: bool,
) -> Result<Review> {
    let written: Vec<&str> = post.prose.iter().flat_map(|prose| sentences(prose)).collect();
    let mut passed = String::new();
    for round in 0..2 {
        let control = controls.then(|| Control::new(post, &written, shown, round));
        let mut claims = written.clone();
        control.iter().for_each(|control| claims.insert(control.place, &control.claim));
        let numbered: Vec<String> =
            (1..).zip(&claims).map(|(id, claim)| format!("{id}. {claim}")).collect();
        let question = format!(
            "{}\n\n{}",
            fence("The post", &post.parts.join("\n\n---\n\n")),
            fence("The claims to judge", &numbered.join("\n"))
        );
        let request = Request::new(slug, REVIEWER, question)
            .system(cx.prompt(&PROMPT, &[])?)
            .shared(shown)
            .attempt(attempt)
            .sample(round as u32);
        let complete = |Rulings { claims: rulings }| {
            let skipped = (1..=claims.len()).find(|id| rulings.iter().all(|one| one.id != *id));
            skipped.map_or(Ok(rulings), |id| Err(Skipped(id)))
        };
        let mut rulings = match cx.ask_checked(&request, complete) {
            Ok(answer) => answer.value,
            Err(error) if error.is_refusal() => return Ok(Review::Declined(error)),
            Err(error) if error.kind() == ErrorKind::BadItem => {
                return Ok(Review::Failed(vec![format!("the post is unchecked: {error}")]));
            }
            Err(error) => return Err(error),
        };
        if let Some(Control { place, claim }) = &control {
            if rulings.iter().any(|one| one.id == place + 1 && one.verdict == Support::Ok) {
                passed.clone_from(claim);
                continue;
            }
            rulings.retain(|one| one.id != place + 1);
        }
        let reasons: Reasons = rulings.iter().filter_map(|one| one.objection(&claims)).collect();
        return Ok(if reasons.is_empty() { Review::Passed } else { Review::Failed(reasons) });
    }
    Ok(Review::Untrusted(passed))
}

impl Ruling {
    fn objection(&self, claims: &[&str]) -> Option<String> {
        let fault = match self.verdict {
            Support::Ok => return None,
            Support::Drift => "drifts from the paper",
            Support::Invent => "is not in the paper",
        };
        let claim = claims.get(self.id.wrapping_sub(1)).unwrap_or(&"a claim");
        Some(format!("the reviewer finds that “{claim}” {fault}: {}", self.reason))
    }
}

/// A false claim, and its place among the true ones.
struct Control {
    place: usize,
    claim: String,
}

impl Control {
    /// One of the post's sentences, with a figure that `shown` lacks. It depends only on the post,
    /// so a resumed run asks the same.
    fn new(post: &Post, written: &[&str], shown: &str, round: usize) -> Self {
        let digest = files::digest(post.parts.concat());
        let seed = usize::from_str_radix(&digest[..6], 16).unwrap_or(0) + round;
        // Far from the true figure, and nowhere in the material.
        let absent = |from: u64| (from..).map(|n| n.to_string()).find(|n| !shown.contains(n));
        let changed = |sentence: &str| {
            let figures = text::numbers(sentence);
            let figure = figures.iter().find(|figure| figure.unit.is_some())?;
            let start = figure.range.start + figure.text.find(|c: char| c.is_ascii_digit())?;
            let rest = &sentence[start..];
            let length = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
            let old: u32 = rest[..length].parse().ok()?;
            let new = absent(2 * u64::from(old) + 7 + round as u64)?;
            Some(format!("{}{new}{}", &sentence[..start], &rest[length..]))
        };
        let quoted = post.quotes.iter().flat_map(|quote| sentences(quote));
        let mut claims: Vec<String> =
            written.iter().copied().chain(quoted).filter_map(changed).collect();
        if claims.is_empty() {
            let sentence = written.first().unwrap_or(&"").trim_end_matches(['.', '!', '?']);
            let sample = absent(211 + seed as u64 % 700).unwrap_or_default();
            claims.push(format!("{sentence}, in a survey of {sample} experts."));
        }
        Self { place: seed % (written.len() + 1), claim: claims.swap_remove(seed % claims.len()) }
    }
}

fn sentences(prose: &str) -> impl Iterator<Item = &str> {
    text::sentences(prose).into_iter().map(|range| &prose[range])
}
