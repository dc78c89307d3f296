//! `soma` turns a typed trend, which has no links, into posts. Without a model it can only rate it.

use anyhow::{Context, Result};
use pulldown_cmark::Tag;

use crate::{
    demo::{
        Stage,
        exhibit::{Exhibit, Posts, Rating},
        markdown,
        outcome::{Made, count},
        sample,
    },
    workspace,
};

const PLATFORMS: [&str; 5] = ["LinkedIn", "X", "YouTube", "Instagram", "TikTok"];

pub fn play(stage: &mut Stage) -> Result<Made> {
    let trend = workspace::read(&sample("trend.txt"))?.trim().to_owned();
    stage.once("init", |stage| {
        super::copy(stage, "vault", "vault")?;
        stage.init(&["--set", "vault=vault"])
    })?;
    if stage.has_model() { write_posts(stage, trend) } else { rate(stage, trend) }
}

fn rate(stage: &mut Stage, trend: String) -> Result<Made> {
    let rating: Rating = stage.json(&["validate", &trend])?;
    Ok(Made {
        headline: format!("Rated a trend {} of 8. Writing its posts needs a model.", rating.score),
        taste: trend.clone(),
        links: Vec::new(),
        exhibit: Exhibit::Rating(Rating { trend, ..rating }),
    })
}

fn write_posts(stage: &mut Stage, trend: String) -> Result<Made> {
    stage.once("add", |stage| stage.run(&["add", &trend]).map(drop))?;
    let idle = stage.tick_until_idle()?;
    let notes = workspace::entries(&stage.scratch.path("vault/soma/runs")).unwrap_or_default();
    let note = notes.last().with_context(|| format!("no posts were written: {idle}"))?;
    stage.run(&["review"])?;

    let text = workspace::read(note)?;
    let mut sections = markdown::sections(&text);
    sections.retain(|(title, _)| PLATFORMS.contains(title));
    let first = sections.first().map_or("", |(_, post)| post);
    let opening = text.lines().take_while(|line| !line.starts_with("## "));
    let warning: Vec<_> = opening.filter_map(|line| line.strip_prefix("> - ")).collect();
    Ok(Made {
        headline: format!("Wrote and scored posts for {}.", count(sections.len(), "platform")),
        taste: markdown::first(first, |tag| matches!(tag, Tag::CodeBlock(_))),
        links: vec![
            stage.link("Open the note", note)?,
            stage.link("Scores and health", stage.state("review.html"))?,
        ],
        exhibit: Exhibit::Posts(Posts {
            trend,
            warning: warning.join("\n\n"),
            posts: sections.iter().map(|&(name, post)| (name.into(), post.into())).collect(),
        }),
    })
}
