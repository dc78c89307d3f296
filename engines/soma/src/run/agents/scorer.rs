//! The judge that rates hooks and checks posts, so that no writer marks its own work. Code adds the marks up.

use std::collections::BTreeMap;

use serde::Deserialize;
use substrate::{
    Locked,
    model::{Prompt, Request, Text, fence, parse_json},
    text::one_line,
};

use super::{Called, counted, prompts, schema};
use crate::{
    agent::{Agent, Miss, MissKind},
    config::Config,
    platform::{Platform, Scores},
    reply::Post,
    run::Run,
    text::clip,
};

pub const ROLE: &str = "scorer";
const BRIEF: Prompt = Prompt::new("scorer.md", include_str!("../../../prompts/scorer.md"));
const POSTS: Prompt =
    Prompt::new("scorer-posts.md", include_str!("../../../prompts/scorer-posts.md"));

#[derive(Deserialize)]
struct Ratings {
    ratings: Vec<Rating>,
}

#[derive(Deserialize)]
struct Rating {
    platform: String,
    #[serde(default)]
    unsupported: Vec<Claim>,
    #[serde(default)]
    weakness: String,
    pattern_interrupt: u8,
    specificity: u8,
    platform_fit: u8,
    urgency: u8,
}

#[derive(Deserialize)]
struct Claim {
    claim: String,
    #[serde(default)]
    why: String,
}

#[derive(Default)]
pub struct Rated {
    pub scores: Scores,
    pub reasons: BTreeMap<Platform, String>,
    /// Each a sentence that names its platform.
    pub unsupported: Vec<String>,
}

/// What is rated: HW's hooks, or CR's with their posts.
pub fn hooks(run: &Run, agent: Agent) -> BTreeMap<Platform, String> {
    let hook = |platform, text: &str| fence(&format!("The {platform} hook"), text);
    let in_post = |(platform, post): (Platform, Post)| {
        let whole = fence(&format!("The whole {platform} post"), &post.labelled());
        (platform, format!("{}\n\n{whole}", hook(platform, &post.opening())))
    };
    match agent {
        Agent::Cr => run.posts().into_iter().map(in_post).collect(),
        _ => run.hooks().into_iter().map(|(at, it)| (at, hook(at, &it.text))).collect(),
    }
}

pub fn call(cx: &Locked<'_>, config: &Config, run: &Run, agent: Agent) -> Called<Rated> {
    let (hooks, earlier) = (hooks(run, agent), &run.turn(agent).scorer_misses);
    let (platforms, shown): (Vec<_>, Vec<_>) = hooks.into_iter().unzip();
    let mut task = shown.join("\n\n");
    if agent == Agent::Cr {
        task = format!("{}\n\n{task}", cx.prompt(&POSTS, &[])?);
    }
    if let Some(miss) = earlier.last().filter(|miss| miss.kind == MissKind::Flawed) {
        task += &format!("\n\nYour first reply was not accepted: {}", miss.reason);
    }
    let niche = run.house.niche.as_deref().unwrap_or("whoever follows this subject");
    let fits = prompts::platforms(cx, &run.platforms.0, "Fit")?;
    let brief = cx.prompt(&BRIEF, &[("niche", niche), ("platforms", &fits)])?;
    let mut facts = run.dated(&format!("The author's input: {}", run.trend.text));
    if let Some(wish) = &run.wish {
        facts += &format!("\n\nThe author added: {}", wish.words);
    }
    if !run.house.voice.is_empty() {
        facts += &format!("\n\n{}", fence("What the author says of themselves", &run.house.voice));
    }
    if run.searched() {
        facts += &format!("\n\n{}", fence("What the researcher found", run.reply(Agent::Ti)));
    }
    let request = Request::new(&run.id, ROLE, task)
        .label(format!("of {agent}"))
        .system(brief)
        .schema(schema::scorer(agent, &platforms))
        .max_output_tokens(3_000)
        .attempt(earlier.len() as u32)
        .tries(1)
        .no_retries()
        .timeout(config.timeout(None, earlier.len()));
    let (sources, left_out) = prompts::sources(run, cx.room(&request.clone().shared(&facts))?);
    let request = left_out
        .into_iter()
        .fold(request.shared(format!("{facts}\n\n{sources}")), Request::left_out);
    Ok(counted(cx.ask::<Text>(&request))?.and_then(|reply| total(&reply.text, &platforms)))
}

fn total(reply: &str, platforms: &[Platform]) -> Result<Rated, Miss> {
    let Ratings { ratings } = parse_json(reply).map_err(|flaw| MissKind::Flawed.because(flaw))?;
    let mut rated = Rated::default();
    for &platform in platforms {
        let rating = ratings.iter().find(|it| Platform::named(&it.platform) == Some(platform));
        let unrated = || MissKind::Flawed.because(format!("it does not rate the {platform} hook"));
        let rating = rating.ok_or_else(unrated)?;
        let marks =
            [rating.pattern_interrupt, rating.specificity, rating.platform_fit, rating.urgency];
        if marks.iter().any(|mark| !(1..=5).contains(mark)) {
            return Err(
                MissKind::Flawed.because(format!("a mark for {platform} is not from 1 to 5"))
            );
        }
        rated.scores.0.insert(platform, marks.iter().sum());
        rated.reasons.insert(platform, one_line(&rating.weakness));
        rated.unsupported.extend(rating.unsupported.iter().map(|Claim { claim, why }| {
            let (claim, why) = (one_line(clip(claim, 200)), one_line(clip(why, 300)));
            format!(
                "{platform}: the sources do not support \"{claim}\" ({})",
                why.trim_end_matches('.')
            )
        }));
    }
    Ok(rated)
}
