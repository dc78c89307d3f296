//! `runs`, `redo` and `posted`: the commands on a run that is over.

use serde::Serialize;
use serde_json::json;
use substrate::{Context, Error, Event, Reply, Result, net::Url, say};

use crate::{
    config::Config,
    events::EventKind,
    platform::Platform,
    run::redo::{self, Redone},
    vault::{Figures, Log, Posted, Vault},
};

/// One post.
#[derive(Debug, clap::Args)]
pub struct Named {
    /// Its id, a part of its id or title, or `last`
    run: String,
    /// Such as linkedin, x or newsletter
    #[arg(value_parser = Platform::parse)]
    platform: Platform,
}

#[derive(Serialize)]
struct Row<'a> {
    run_id: &'a str,
    title: &'a str,
    note: &'a std::path::Path,
    posts: Vec<PostRow>,
}

#[derive(Serialize)]
struct PostRow {
    platform: Platform,
    score: Option<u8>,
    warning: bool,
    posted: bool,
}

pub fn list(cx: &Context, vault: &Vault, most: usize) -> Result<Reply> {
    vault.check(cx)?;
    let ((notes, errors), posted) = (vault.run_notes(), vault.posted()?);
    errors.iter().for_each(|error| say(format!("warning: {error}")));
    let rows = notes.iter().take(most).map(|note| {
        let posts = note.sections.iter().map(|section| PostRow {
            platform: section.platform,
            score: section.post_score.or(section.hook_score),
            warning: section.has_warning,
            posted: posted.iter().any(|post| post.is(&note.id, section.platform)),
        });
        Row { run_id: &note.id, title: &note.title, note: &note.path, posts: posts.collect() }
    });
    let rows: Vec<_> = rows.collect();
    let entries = rows.iter().map(|row| {
        let posts = row.posts.iter().map(|post| {
            let score = post.score.map(|score| format!(" {score}")).unwrap_or_default();
            let state =
                [(post.posted, " (posted)"), (post.warning, " ⚠️")].into_iter().find(|it| it.0);
            format!("{}{score}{}", post.platform, state.map_or("", |it| it.1))
        });
        let title = substrate::text::one_line(row.title);
        format!("{}  {title}\n    {}\n", row.run_id, posts.collect::<Vec<_>>().join(" · "))
    });
    let text = if rows.is_empty() {
        "No run has finished yet. Try `soma run TEXT`.".to_owned()
    } else {
        entries.collect()
    };
    Reply::new(text, &json!({ "runs": rows }))
}

pub fn redo(
    cx: &Context,
    config: &Config,
    vault: &Vault,
    named: &Named,
    words: &str,
) -> Result<Reply> {
    if words.trim().is_empty() {
        return Err(Error::usage("the note is empty").hint("say what you want changed"));
    }
    vault.check(cx)?;
    let (locked, platform) = (cx.lock()?, named.platform);
    let old = vault.run_named(&named.run)?;
    let Redone { post, score, problems, note } =
        redo::redo(&locked, config, vault, &old, platform, words.trim())?;
    let mut blocks = Vec::from_iter(post.as_ref().map(|post| post.labelled()));
    blocks.extend(problems.iter().map(|problem| format!("⚠️ {problem}")));
    let scored = score.map(|score| format!(", scored {score}/20,")).unwrap_or_default();
    let kept =
        if old.section(platform).is_some() { " The earlier one is kept at its end." } else { "" };
    blocks.push(format!("The {platform} post{scored} is in {}.{kept}", note.display()));
    let parts = post.map(|post| post.parts);
    let data = json!({ "run_id": old.id, "platform": platform, "parts": parts, "score": score, "problems": problems, "note": note });
    Reply::new(blocks.join("\n\n"), &data)
}

pub fn posted(
    cx: &Context,
    vault: &Vault,
    named: &Named,
    url: Option<Url>,
    figures: Figures,
) -> Result<Reply> {
    vault.open(cx)?;
    let (note, platform) = (vault.run_named(&named.run)?, named.platform);
    let section = note.section(platform).ok_or_else(|| {
        Error::usage(format!("run {} has no {platform} post", note.id))
            .hint("`soma runs` lists its posts")
    })?;
    let post = Posted {
        date: cx.now().day(),
        run_id: note.id.clone(),
        platform,
        url: url.map(String::from),
        figures,
        hook_score: section.hook_score,
        post_score: section.post_score,
        pattern: section.pattern,
        hook: section.post.opening(),
    };
    let known = cx.update(|change| {
        let mut known = vault.posted()?;
        known.retain(|known| known.is(&note.id, platform));
        let before = known.first().map(Posted::row);
        post.clone().add_to(&mut known);
        let now = known.pop().unwrap_or(post);
        if before != Some(now.row()) {
            vault.append(
                change,
                Log::Posted,
                &[Posted { date: cx.now().day(), ..now.clone() }.row()],
            )?;
            change.log(Event::new(
                EventKind::Posted,
                &note.id,
                format!("{platform}, {}", now.figures),
            ));
        }
        Ok(now)
    })?;
    let result = match known.figures == Figures::default() {
        true => "Run this again with --views or --likes once you know how it did".to_owned(),
        false => format!("It has {}", known.figures),
    };
    Reply::new(
        format!("The {platform} post of “{}” is recorded as posted. {result}.", note.title),
        &known,
    )
}
