//! Every eligible published paper is cut into cards that rejoin exactly, and one is rendered for real.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::Data;
use crate::scratch::{self, Scratch, Tick};

/// Thirteen of the papers have Quotables, and one of those is a draft.
const ELIGIBLE: usize = 12;

#[derive(Deserialize)]
struct Listed {
    slug: String,
    eligible: bool,
}

/// What `preview` and a reel's record have in common.
#[derive(Deserialize)]
struct Plan {
    duration: f64,
    quotables: Vec<Quoted>,
}

#[derive(Deserialize)]
struct Quoted {
    text: String,
    cards: Vec<Card>,
}

#[derive(Deserialize)]
struct Card {
    text: String,
    start: f64,
    end: f64,
}

pub fn check(data: &Data) -> Result<String> {
    let scratch = data.scratch("reel")?;
    scratch.commit_papers(data.papers()?)?;
    scratch.run("reel", &["init", "--set", "repo=site", "--set", "voice=espeak-ng"])?;
    let mut papers: Vec<Listed> = scratch.json("reel", &["papers"])?;
    papers.retain(|paper| paper.eligible);
    ensure!(papers.len() == ELIGIBLE, "{} papers are eligible, not {ELIGIBLE}", papers.len());

    let mut cards = 0;
    for Listed { slug, .. } in &papers {
        let plan = scratch.json("reel", &["preview", slug])?;
        cards += count_sound_cards(&plan).with_context(|| format!("the preview of {slug}"))?;
    }

    let tick: Tick = scratch.json("reel", &["tick"])?;
    let slug =
        tick.subject.as_ref().with_context(|| format!("the tick took no paper: {tick:?}"))?;
    let record = crate::workspace::read(&scratch.state("reel", &format!("reels/{slug}.json")))?;
    let record: Plan = serde_json::from_str(&record)?;
    count_sound_cards(&record)
        .and_then(|_| probe(&scratch, slug, record.duration))
        .context(slug.clone())?;
    Ok(format!(
        "{ELIGIBLE} papers make {cards} cards that rejoin; {slug} renders as {:.0} seconds in the right format",
        record.duration
    ))
}

fn count_sound_cards(plan: &Plan) -> Result<usize> {
    ensure!((3..=5).contains(&plan.quotables.len()), "it has {} Quotables", plan.quotables.len());
    ensure!((30.0..=90.0).contains(&plan.duration), "it lasts {} seconds", plan.duration);
    let mut clock = 0.0;
    for Quoted { text, cards } in &plan.quotables {
        let rejoined = cards.iter().map(|card| card.text.as_str()).collect::<Vec<_>>().join(" ");
        ensure!(rejoined == *text, "its cards say {rejoined:?}, not {text:?}");
        for Card { text, start, end } in cards {
            ensure!(
                clock <= *start && start < end && *end <= plan.duration,
                "{text:?} runs from {start} to {end}"
            );
            clock = *end;
        }
    }
    Ok(plan.quotables.iter().map(|quoted| quoted.cards.len()).sum())
}

fn probe(scratch: &Scratch, slug: &str, duration: f64) -> Result<()> {
    let mut ffprobe = scratch.sealed("ffprobe");
    ffprobe.args(["-v", "error", "-show_streams", "-of", "json"]);
    ffprobe.arg(scratch.state("reel", &format!("reels/{slug}.mp4")));
    let found: Value = serde_json::from_str(&scratch::stdout(ffprobe)?)?;
    for (stream, keys, expected) in [
        (0, "codec_name width height pix_fmt avg_frame_rate", "h264 1080 1920 yuv420p 30/1"),
        (1, "codec_name sample_rate", "aac 48000"),
    ] {
        let fact = |key: &str| found["streams"][stream][key].to_string().replace('"', "");
        let format = keys.split(' ').map(fact).collect::<Vec<_>>().join(" ");
        ensure!(format == expected, "a stream is {format}, not {expected}");
        let seconds: f64 = fact("duration").parse()?;
        ensure!(
            (seconds - duration).abs() <= 0.05,
            "a stream lasts {seconds} seconds, not {duration}"
        );
    }
    Ok(())
}
