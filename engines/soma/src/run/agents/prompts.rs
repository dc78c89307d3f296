//! The requests of the built-in agents. They are made only from the saved run, so that a
//! resumed run asks the same questions.

use std::collections::BTreeSet;

use substrate::{
    Result, View,
    clock::spoken,
    model::{self, Prompt, Request, fence},
    text::{Language, Ranker},
};

use super::schema;
use crate::{
    agent::{Agent, MissKind},
    config::Config,
    platform::Platform,
    run::{Run, Wish},
    source::{self, Source},
    text::clip,
};

const BRIEFS: [Prompt; 3] = [
    Prompt::new("ti.md", include_str!("../../../prompts/ti.md")),
    Prompt::new("hw.md", include_str!("../../../prompts/hw.md")),
    Prompt::new("cr.md", include_str!("../../../prompts/cr.md")),
];

const PLATFORMS: Prompt =
    Prompt::new("platforms.md", include_str!("../../../prompts/platforms.md"));
const REDO: Prompt = Prompt::new("redo.md", include_str!("../../../prompts/redo.md"));

/// More source text than this makes a post dearer, not better.
const MOST_SOURCE_TOKENS: usize = 12_000;
const LONGEST_PASSAGE: usize = 1_500;

pub fn request(cx: &View, config: &Config, run: &Run, agent: Agent) -> Result<Request> {
    let house = &run.house;
    let or_else = |label: &str, text: &str, absent: &str| {
        if text.is_empty() { absent.to_owned() } else { fence(label, text) }
    };
    let brief = cx.prompt(
        &BRIEFS[agent as usize],
        &[
            ("niche", house.niche.as_deref().unwrap_or("whoever follows this subject")),
            (
                "voice",
                if house.voice.is_empty() {
                    "The author has left no notes on voice."
                } else {
                    &house.voice
                },
            ),
            (
                "winners",
                &or_else(
                    "Recent winners",
                    &house.winners.join("\n"),
                    "There are no earlier winners yet.",
                ),
            ),
            ("banned", &config.banned_phrases.join("; ")),
            (
                "platforms",
                &platforms(cx, &run.platforms.0, if agent == Agent::Hw { "Hook" } else { "Post" })?,
            ),
        ],
    )?;
    let task = match &run.wish {
        Some(wish) => redo(cx, run, wish)?,
        None => task(run, agent),
    };
    let (retry, each) = (retry(run, agent), run.platforms.0.len().max(5));
    let build = |sources: &str| {
        Request::new(&run.id, agent.role(), [task.as_str(), sources, &retry].join("\n\n"))
            .system(&brief)
            .schema(schema::of(agent, &run.platforms.0))
            .max_output_tokens([2_500, 500 * each, 1_200 * each][agent as usize])
    };
    let (sources, left_out) = sources(run, cx.room(&build(""))?);
    Ok(left_out.into_iter().fold(build(&sources), Request::left_out))
}

/// For each platform, the line with this label under its heading.
pub fn platforms(cx: &View, platforms: &[Platform], label: &str) -> Result<String> {
    let text = cx.prompt(&PLATFORMS, &[])?;
    let line = |platform: &Platform| {
        let section =
            text.split("## ").find(|section| section.starts_with(&format!("{platform}\n")));
        let mut lines = section.into_iter().flat_map(str::lines);
        let said = lines.find_map(|line| line.strip_prefix(label)?.strip_prefix(':'));
        format!("- **{platform}**{}", said.unwrap_or_default())
    };
    Ok(platforms.iter().map(line).collect::<Vec<_>>().join("\n"))
}

fn redo(cx: &View, run: &Run, wish: &Wish) -> Result<String> {
    let post = wish.post.as_ref().map(|post| fence("The post as it stands", &post.labelled()));
    let found = Some(run.reply(Agent::Ti)).filter(|reply| !reply.is_empty());
    let found = found.map(|reply| fence("The whole reply of Trend Intelligence", reply));
    let post = post.unwrap_or("There is no post for this platform yet.".to_owned());
    let asked = cx.prompt(&REDO, &[("post", &post), ("note", &wish.words)])?;
    let input = run.dated(&format!("The author's input: {}", run.trend.text));
    Ok([Some(input), found, Some(asked)].into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}

fn task(run: &Run, agent: Agent) -> String {
    let found = || fence("The whole reply of Trend Intelligence", run.reply(Agent::Ti));
    match agent {
        Agent::Ti => {
            let stars = source::stars(&run.sources, run.started);
            let plural = if stars == 1 { "" } else { "s" };
            format!(
                "{}\n\nBy their number and age, the sources allow at most {stars} star{plural}.",
                run.dated(&run.trend.text)
            )
        }
        Agent::Hw => run.dated(&format!("The author's input: {}\n\n{}", run.trend.text, found())),
        Agent::Cr => {
            let hooks = fence("The whole reply of Hook Writer", run.reply(Agent::Hw));
            let problems = run.problems(Agent::Hw).all().join("\n- ");
            let mend = if problems.is_empty() {
                String::new()
            } else {
                format!("\n\nMend these hooks as you use them:\n- {problems}")
            };
            run.dated(&format!(
                "The author's input: {}\n\n{}\n\n{hooks}{mend}",
                run.trend.text,
                found()
            ))
        }
    }
}

/// What the second call is told about the first.
fn retry(run: &Run, agent: Agent) -> String {
    let turn = run.turn(agent);
    let Some(miss) = turn
        .misses
        .last()
        .filter(|miss| matches!(miss.kind, MissKind::Sentinel | MissKind::Flawed))
    else {
        return String::new();
    };
    let draft =
        turn.draft.as_ref().map(|draft| format!("\n\n{}", fence("That reply", &draft.text)));
    format!(
        "## Second and last try\n\nYour first reply was not accepted: {}{}\n\n\
         Write the whole reply again. Put that right, and keep what was sound.",
        miss.reason,
        draft.unwrap_or_default()
    )
}

/// The sources within `room` tokens, and a note of what was left out. Each source's opening goes
/// in first, then the passages closest to the trend.
pub fn sources(run: &Run, room: usize) -> (String, Option<String>) {
    if run.sources.is_empty() {
        return (
            "There are no other sources: the author's input is all that is known.".to_owned(),
            None,
        );
    }
    let labels: Vec<_> =
        run.sources.iter().enumerate().map(|(index, source)| label(run, index, source)).collect();
    let room =
        room.min(MOST_SOURCE_TOKENS).saturating_sub(model::estimate_tokens(&labels.concat()));
    let all: Vec<(usize, &str)> = (run.sources.iter().enumerate())
        .flat_map(|(index, source)| {
            passages(&source.text).into_iter().map(move |text| (index, text))
        })
        .collect();
    let texts = || all.iter().map(|(_, text)| *text);
    let mut order: Vec<usize> = (0..all.len()).collect();
    if model::fit(texts(), room).note().is_some() {
        let subject = format!("{} {}", run.trend.text, run.sources[0].title);
        let hits = Ranker::new(Language::English, texts()).rank(&subject, all.len());
        let rank = |at: usize| hits.iter().position(|hit| hit.index == at).unwrap_or(usize::MAX);
        order.sort_by_cached_key(|&at| (at > 0 && all[at - 1].0 == all[at].0, rank(at)));
    }
    let fit = model::fit(order.iter().map(|at| all[*at].1), room);
    let kept: BTreeSet<_> = fit.kept.iter().map(|place| order[*place]).collect();
    let shown = labels.iter().enumerate().map(|(index, label)| {
        let text: String =
            kept.iter().filter(|at| all[**at].0 == index).map(|at| all[*at].1).collect();
        fence(&format!("Source {}", index + 1), &format!("{label}\n\n{text}"))
    });
    (shown.collect::<Vec<_>>().join("\n\n"), fit.note())
}

fn label(run: &Run, index: usize, source: &Source) -> String {
    let age = source.published.map_or("no date given".to_owned(), |then| {
        format!("{}, {} ago", then.day(), spoken(run.started.since(then)))
    });
    let place = source.url.as_deref().unwrap_or(if index == 0 {
        "none; this is the author's own note"
    } else {
        "none"
    });
    let named = [("Publisher", source.publisher()), ("Author", source.author.clone())];
    let named = named.into_iter().filter_map(|(label, name)| Some(format!("\n{label}: {}", name?)));
    format!("Title: {}{}\nURL: {place}\nPublished: {age}", source.title, named.collect::<String>())
}

/// Consecutive pieces of a text, each ending at a line or a sentence where there is one.
fn passages(mut text: &str) -> Vec<&str> {
    let mut all = Vec::new();
    while !text.is_empty() {
        let most = clip(text, LONGEST_PASSAGE);
        let cut = most.rfind('\n').or_else(|| most.rfind(". ")).map(|at| at + 1);
        let end = if most.len() == text.len() || most.is_empty() {
            text.len()
        } else {
            cut.unwrap_or(most.len())
        };
        all.push(&text[..end]);
        text = &text[end..];
    }
    all
}
