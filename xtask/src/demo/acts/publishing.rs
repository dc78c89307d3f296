//! The main job: `research` commits a paper, and `xpost` and `reel` each find it there.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use pulldown_cmark::Tag;
use serde::Deserialize;

use crate::{
    demo::{
        Ending, Stage,
        exhibit::{Exhibit, Post, Thread},
        markdown,
        outcome::{Made, Pause, count},
    },
    programs::{ESPEAK, FFMPEG},
    workspace,
};

const PAPERS: &str = "site/content/whitepapers";

pub fn research(stage: &mut Stage) -> Result<Made> {
    #[derive(Deserialize)]
    struct Topic {
        slug: String,
        status: String,
    }
    #[derive(Deserialize)]
    struct Evidence {
        claims: Vec<serde::de::IgnoredAny>,
        sources: Vec<serde::de::IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Exported {
        file: PathBuf,
    }

    stage.once("add", |stage| {
        let folder = toml::Value::from(stage.plan.sources.to_string_lossy().as_ref());
        stage.init(&["--create-repo", "site", "--set", &format!("sources.folder={folder}")])?;
        stage.run(&["add", "--", &stage.plan.topic()?]).map(drop)
    })?;
    let idle = stage.tick_until_idle()?;
    let topics: Vec<Topic> = stage.json(&["roadmap"])?;
    let shipped = topics.into_iter().find(|topic| topic.status == "shipped");
    let slug = shipped.with_context(|| format!("no paper was committed: {idle}"))?.slug;
    let Exported { file } = stage.json(&["export", &slug])?;

    let (paper, evidence) =
        (format!("{PAPERS}/{slug}.md"), format!("{PAPERS}/.evidence/{slug}.json"));
    let text = workspace::read(&stage.scratch.path(&paper))?;
    let Evidence { claims, sources } =
        serde_json::from_str(&workspace::read(&stage.scratch.path(&evidence))?)?;
    let sections = markdown::sections(&text);
    let summary = sections.first().map_or("", |(_, summary)| summary);
    let kind = if stage.has_model() { "a paper" } else { "an evidence brief" };
    Ok(Made {
        headline: format!(
            "Committed {kind}: {} traced to {}.",
            count(claims.len(), "claim"),
            count(sources.len(), "source")
        ),
        taste: markdown::first(summary, |tag| matches!(tag, Tag::Paragraph | Tag::Item)),
        links: vec![
            stage.link("Read it with its evidence", file)?,
            stage.link("Markdown", paper)?,
            stage.link("Evidence file", evidence)?,
        ],
        exhibit: Exhibit::Document { markdown: text },
    })
}

pub fn xpost(stage: &mut Stage) -> Result<Made> {
    require_paper(stage)?;
    stage
        .once("init", |stage| stage.init(&["--set", "repo=site", "--set", "posts_per_paper=6"]))?;
    let idle = stage.tick_until_idle()?;
    let mut queue = stage.json::<Vec<Post>>(&["queue"])?.into_iter();
    let thread = queue.next().with_context(|| format!("no post was made: {idle}"))?;
    let findings: Vec<Post> = queue.collect();
    stage.run(&["calendar"])?;
    let slot = thread.slot_utc.get(..16).unwrap_or(&thread.slot_utc).replace('T', " at ");
    let outbox = stage.link("Text to paste", stage.state(&format!("outbox/{}.txt", thread.id)));
    let calendar = stage.link("Open the calendar", stage.state("calendar.html"))?;
    Ok(Made {
        headline: format!(
            "Scheduled a thread of {} for {slot} UTC, and {} for later days.",
            count(thread.parts.len(), "part"),
            count(findings.len(), "single finding")
        ),
        taste: thread.parts.first().cloned().unwrap_or_default(),
        // A post that awaits approval is not in the outbox.
        links: [calendar].into_iter().chain(outbox).collect(),
        exhibit: Exhibit::Thread(Thread { parts: thread.parts, findings }),
    })
}

pub fn reel(stage: &mut Stage) -> Result<Made> {
    #[derive(Deserialize)]
    struct Paper {
        slug: String,
    }
    #[derive(Deserialize)]
    struct Reel {
        voice: String,
        duration: f64,
        quotables: Vec<Spoken>,
    }
    #[derive(Deserialize)]
    struct Spoken {
        text: String,
    }

    require_paper(stage)?;
    ensure!(!FFMPEG.is_missing(), Pause::Skipped("It needs ffmpeg; add --install.".to_owned()));
    stage.once("init", |stage| {
        let voice: &[&str] = if ESPEAK.is_missing() { &["--set", "voice=none"] } else { &[] };
        let site = ["--set", "repo=site", "--set", "site_url=https://example.org/research/{slug}"];
        stage.init(&[&site, voice].concat())
    })?;
    let idle = stage.tick_until_idle()?;
    let papers: Vec<Paper> = stage.json(&["papers"])?;
    let slug = &papers.first().context("it sees no paper")?.slug;
    let file = |ending: &str| stage.state(&format!("reels/{slug}.{ending}"));
    let record = workspace::read(&file("json")).with_context(|| format!("no reel: {idle}"))?;
    let reel: Reel = serde_json::from_str(&record)?;
    let sound = match reel.voice.as_str() {
        "none" => "without a voice".to_owned(),
        voice => format!("spoken by {voice}"),
    };
    let findings: Vec<_> = reel.quotables.into_iter().map(|spoken| spoken.text).collect();
    Ok(Made {
        headline: format!(
            "Rendered {} as a {:.0}-second video, {sound}.",
            count(findings.len(), "finding"),
            reel.duration
        ),
        taste: findings.last().cloned().unwrap_or_default(),
        links: vec![
            stage.link("Open it", file("mp4"))?,
            stage.link("Transcript", stage.state("reels/index.html"))?,
            stage.link("Captions to paste", file("md"))?,
        ],
        exhibit: Exhibit::Reel { poster: stage.link("Poster", file("jpg"))?.path, findings },
    })
}

fn require_paper(stage: &Stage) -> Result<()> {
    match stage.ending("research") {
        Some(Ending::Made(_)) => Ok(()),
        Some(_) => bail!(Pause::Skipped("There is no committed paper to read.".to_owned())),
        None => bail!(Pause::Skipped("It starts once the paper is committed.".to_owned())),
    }
}
