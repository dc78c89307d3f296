//! The checks on an opening line that a model wrote: its form, its faithfulness, and a second reading.

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::artifact::Paper;
use substrate::model::{self, Prompt, Request};
use substrate::text::{Finding, Source, x_links};
use substrate::{Error, ErrorKind, Locked, Result};

use crate::opening::MOST_WORDS;
use crate::selector;

pub const ROLE: &str = "reviewer";
const PROMPT: Prompt = Prompt::new("reviewer.md", include_str!("../prompts/reviewer.md"));
const LONGEST: usize = 120;

/// Why a hook is not used. The reel then opens as it would without a model.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is longer than {MOST_WORDS} words or {LONGEST} characters")]
    Long,
    #[error("it holds a link, a mention, a hashtag or markup")]
    Markup,
    #[error("{0}")]
    Unfaithful(Finding),
    #[error("the reviewer finds that it says more than the paper: {0}")]
    Reviewed(String),
    #[error("it could not be reviewed: {0}")]
    Unreviewed(#[source] Error),
}

#[derive(Deserialize, JsonSchema)]
struct Review {
    /// One sentence: the words that support the line, or what goes beyond them.
    reason: String,
    verdict: Support,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Support {
    Ok,
    Drift,
    Invent,
}

/// The hook, if the title and the Quotables with these `numbers` bear it out.
pub fn check(
    cx: &Locked,
    paper: &Paper,
    numbers: &[usize],
    hook: &str,
) -> Result<Result<String, Refusal>> {
    let hook = hook.split_whitespace().collect::<Vec<_>>().join(" ");
    let quotables = paper.quotables.iter().filter(|quotable| numbers.contains(&quotable.number));
    let material = quotables.fold(paper.title.clone(), |text, quotable| {
        let credit =
            quotable.source().map(|name| format!(" (Source: {name}.)")).unwrap_or_default();
        format!("{text}\n\n{}{credit}", quotable.text)
    });
    if let Err(refusal) = check_by_rule(&hook, &material) {
        return Ok(Err(refusal));
    }
    let (material, line) = (
        model::fence("The paper's title and findings", &material),
        model::fence("The opening line", &hook),
    );
    let role = if cx.model_for(ROLE).is_some() { ROLE } else { selector::ROLE };
    let request = Request::new(
        &paper.slug,
        role,
        cx.prompt(&PROMPT, &[("paper", &material), ("line", &line)])?,
    );
    Ok(match cx.ask::<Review>(&request.max_output_tokens(2048)) {
        Ok(answer) if answer.value.verdict == Support::Ok => Ok(hook),
        Ok(answer) => Err(Refusal::Reviewed(answer.value.reason)),
        Err(error) if error.kind() == ErrorKind::BadItem => Err(Refusal::Unreviewed(error)),
        Err(error) => return Err(error),
    })
}

fn check_by_rule(hook: &str, material: &str) -> Result<(), Refusal> {
    if hook.split(' ').count() > MOST_WORDS || hook.chars().count() > LONGEST {
        return Err(Refusal::Long);
    }
    let is_markup =
        |word: &str| word.starts_with(['@', '#']) || word.contains(['*', '`', '<', '[']);
    let is_new = |word: &&str| !material.contains(word.trim_end_matches(['.', ',', '?', '!']));
    if hook.split(' ').filter(is_new).any(|word| is_markup(word) || !x_links(word).is_empty()) {
        return Err(Refusal::Markup);
    }
    let mut findings =
        Source::new(material).check_all(hook).into_iter().flat_map(|(_, check)| check.findings);
    findings.next().map_or(Ok(()), |finding| Err(Refusal::Unfaithful(finding)))
}
