//! The judge that rates hooks, so that no writer marks its own work. Code adds the marks up.

use std::collections::BTreeMap;

use serde::Deserialize;
use substrate::{
    Locked,
    model::{Prompt, Request, Text, fence, json_in},
    text::contains_folded,
};

use super::{Called, counted, prompts, schema};
use crate::{
    agent::{Agent, MissKind},
    config::Config,
    platform::{Platform, Scores},
    reply::{self, Post},
    run::Run,
    text::clip,
};

pub const ROLE: &str = "scorer";
const BRIEF: Prompt = Prompt::new("scorer.md", include_str!("../../../prompts/scorer.md"));

#[derive(Deserialize)]
struct Ratings {
    ratings: Vec<Rating>,
}

#[derive(Deserialize)]
struct Rating {
    platform: String,
    pattern_interrupt: u8,
    specificity: u8,
    platform_fit: u8,
    urgency: u8,
}

/// The hooks to rate: HW's, or those that open CR's posts.
pub fn hooks(run: &Run, agent: Agent) -> BTreeMap<Platform, String> {
    let reply = run.reply(agent);
    match agent {
        Agent::Cr => {
            reply::posts(reply).iter().map(|(platform, post)| (*platform, opening(post))).collect()
        }
        _ => {
            reply::hooks(reply).into_iter().map(|(platform, hook)| (platform, hook.text)).collect()
        }
    }
}

pub fn call(cx: &Locked<'_>, config: &Config, run: &Run, agent: Agent) -> Called<Scores> {
    let (hooks, earlier) = (hooks(run, agent), &run.turn(agent).scorer_misses);
    let shown = hooks.iter().map(|(platform, hook)| fence(&format!("The {platform} hook"), hook));
    let mut task = shown.collect::<Vec<_>>().join("\n\n");
    if let Some(miss) = earlier.last().filter(|miss| miss.kind == MissKind::Flawed) {
        task += &format!("\n\nYour first reply was not accepted: {}", miss.reason);
    }
    let niche = run.house.niche.as_deref().unwrap_or("whoever follows this subject");
    let brief = cx.prompt(&BRIEF, &[("niche", niche)])?;
    let mut facts = run.dated(&format!("The author's input: {}", run.trend.text));
    if run.searched() {
        facts += &format!("\n\n{}", fence("What the researcher found", run.reply(Agent::Ti)));
    }
    let limits = &config.timeout_seconds;
    let request = Request::new(&run.id, ROLE, task)
        .label(format!("of {agent}"))
        .system(brief)
        .schema(schema::scorer())
        .max_output_tokens(2_000)
        // The second rating is a call of its own even when no hook has changed.
        .sample(agent as u32)
        .attempt(earlier.len() as u32)
        .tries(1)
        .no_retries()
        .timeout(limits.after(limits.scorer, earlier.len()));
    let (sources, left_out) = prompts::sources(run, cx.room(&request.clone().shared(&facts))?);
    let request = left_out
        .into_iter()
        .fold(request.shared(format!("{facts}\n\n{sources}")), Request::left_out);
    let reply = counted(cx.ask::<Text>(&request))?;
    Ok(reply.and_then(|reply| {
        total(&reply.text, &hooks).map_err(|reason| MissKind::Flawed.because(reason))
    }))
}

fn total(reply: &str, hooks: &BTreeMap<Platform, String>) -> Result<Scores, String> {
    let Ratings { ratings } = json_in(reply)?;
    let score = |&platform: &Platform| {
        let rating =
            ratings.iter().find(|rating| Platform::named(&rating.platform) == Some(platform));
        let rating = rating.ok_or(format!("it does not rate the {platform} hook"))?;
        let marks =
            [rating.pattern_interrupt, rating.specificity, rating.platform_fit, rating.urgency];
        if marks.iter().any(|mark| !(1..=5).contains(mark)) {
            return Err(format!("a mark for {platform} is not from 1 to 5"));
        }
        Ok((platform, marks.iter().sum()))
    };
    hooks.keys().map(score).collect::<Result<_, _>>().map(Scores)
}

/// The hook that CR names, if the post really has it; otherwise the post's first paragraph.
fn opening(post: &Post) -> String {
    if let Some(hook) = post.hook.as_ref().filter(|hook| contains_folded(&post.text(), hook)) {
        return hook.clone();
    }
    let main = post.parts.iter().find(|part| part.name == "script").or(post.parts.first());
    clip(main.and_then(|part| part.text.split("\n\n").next()).unwrap_or_default(), 2_200).to_owned()
}
