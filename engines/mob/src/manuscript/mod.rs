//! `import` and `export`: a manuscript into scene files, and back.

mod split;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde_json::json;
use split::Manuscript;
use substrate::{Context, Error, Event, Reply, Result, count, files, text::TEXT_LIMIT};

use crate::events::EventKind;
use crate::story::{
    Story,
    change::Change,
    natural,
    position::{Act, Artifact, Level},
    state::State,
};

const FRONT: &str = "canon/front-matter.md";
/// A Word file may hold pictures, so it may be larger than its text.
const DOCX_LIMIT: u64 = 64 << 20;

pub fn read(cx: &Context, paths: &[PathBuf]) -> Result<Manuscript> {
    let mut paths = paths.to_vec();
    // A shell lists ch10 before ch2. Any other order was chosen.
    if paths.is_sorted() {
        paths.sort_by_cached_key(|path| natural(&path.with_extension("").to_string_lossy()));
    }
    let mut manuscript = Manuscript::default();
    for path in &paths {
        let text = text_of(cx, path)?;
        if text.trim().is_empty() {
            return Err(
                Error::attention(format!("{} has no text", path.display())).hint("leave it out")
            );
        }
        manuscript.add(&text, paths.len() > 1);
    }
    Ok(manuscript)
}

fn text_of(cx: &Context, path: &Path) -> Result<String> {
    if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("docx")) {
        return Ok(files::read_text(path)?.text);
    }
    let document = files::read(path, DOCX_LIMIT)?;
    let pandoc = cx.program("pandoc").args(["--from=docx", "--to=gfm", "--wrap=none"]);
    let markdown = pandoc
        .stdin(document)
        .output_limit(TEXT_LIMIT as usize)
        .run()
        .map_err(|error| error.context(format!("cannot convert {}", path.display())))?;
    Ok(files::decode_file(path, &markdown)?.text)
}

/// Adds the chapters after those that the story has.
pub fn import(cx: &Context, story: &Story, manuscript: Manuscript) -> Result<Reply> {
    let state = State::read(story)?;
    let present = scenes(story)?;
    let texts: HashSet<_> = present.iter().map(|(_, text)| text).collect();
    let known = |chapter: &split::Chapter| chapter.scenes.iter().all(|new| texts.contains(new));
    let (repeated, mut chapters): (Vec<_>, Vec<_>) =
        manuscript.chapters.into_iter().partition(known);
    let front = story.file(FRONT)?;
    let Some(first) = chapters.first_mut() else {
        return Ok(Reply::done("The story has all of this text already, so nothing was imported."));
    };
    let has_front = !manuscript.front.is_empty() && manuscript.front != front.text;
    let front_fits = present.is_empty() && !front.exists();
    if has_front && !front_fits {
        first.scenes.insert(0, manuscript.front.clone());
    }

    let last = present.last().map(|(scene, _)| scene.position()).unwrap_or_default();
    let (mut act, mut number) = (last.act.unwrap_or(Act::FIRST), last.chapter.unwrap_or(0));
    let mut written = Vec::new();
    for chapter in &chapters {
        if chapter.opens_act && number > 0 {
            act = Act { number: act.number + 1, part: None };
        }
        number += 1;
        written.extend(
            chapter.scenes.iter().zip(1..).map(|(text, k)| (Artifact::Scene(act, number, k), text)),
        );
    }
    let words: usize = written.iter().map(|(_, text)| text.split_whitespace().count()).sum();
    let summary = [(chapters.len(), "chapter"), (written.len(), "scene"), (words, "word")];
    let summary = summary.map(|(number, noun)| count(number, noun)).join(", ");
    let position = written.last().map_or(state.position, |(scene, _)| scene.position());

    let mut change = Change::commit(story, format!("the import of {summary}"));
    if has_front && front_fits {
        change.write(&front, &manuscript.front);
    }
    for (scene, text) in &written {
        change.write(&story.file(&scene.path())?, text);
    }
    change.write(&state.file, &state.raised(position)?);
    let outputs = change.paths();
    change.apply(cx, |tx| {
        tx.log(Event::new(EventKind::Imported, story.name(), &summary));
        Ok(())
    })?;
    let skipped = match repeated.len() {
        0 => String::new(),
        number => format!(" Skipped {} that the story has already.", count(number, "chapter")),
    };
    let text = format!(
        "Imported {summary}.{skipped} The position is {position}.\n\
         Next: `mob canon draft` proposes a canon from it, and `mob session Act1/Ch1/Sc1` reviews a scene."
    );
    Reply::new(
        text,
        &json!({ "chapters": chapters.len(), "scenes": written.len(), "words": words, "outputs": outputs }),
    )
}

/// The scenes with their texts, in story order.
pub fn scenes(story: &Story) -> Result<Vec<(Artifact, String)>> {
    let scenes = story.artifacts().into_iter().filter(|artifact| artifact.level() == Level::L5);
    scenes.map(|scene| Ok((scene, story.text(&scene.path())?))).collect()
}

pub fn export(cx: &Context, story: &Story, to: Option<&Path>) -> Result<Reply> {
    let scenes = scenes(story)?;
    if scenes.is_empty() {
        return Err(Error::attention(format!("{} has no scene yet", story.root().display()))
            .hint("write one with `mob session Act1/Ch1/Sc1 --input FILE`, or use `mob import`"));
    }
    let chapters: Vec<_> = scenes.chunk_by(|a, b| a.0.parent() == b.0.parent()).collect();
    let mut parts = vec![story.text(FRONT)?];
    for (chapter, number) in chapters.iter().zip(1..) {
        for (index, (_, text)) in chapter.iter().enumerate() {
            match index {
                0 if chapters.len() > 1 && !split::has_heading(text) => {
                    parts.push(format!("## Chapter {number}"))
                }
                1.. if !text.starts_with('#') => parts.push("* * *".to_owned()),
                _ => {}
            }
            parts.push(text.clone());
        }
    }
    let parts: Vec<_> =
        parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect();
    let text = parts.join("\n\n") + "\n";
    let Some(to) = to else { return Reply::new(&text, &json!({ "text": text })) };

    let path = std::path::absolute(to).map_err(|cause| Error::io("write", to, cause))?;
    let summary =
        format!("{} to {}", count(text.split_whitespace().count(), "word"), path.display());
    cx.update(|tx| {
        let is_same = |present: Option<Vec<u8>>| present.is_none_or(|old| old == text.as_bytes());
        if !tx.read_within(&path, text.len() as u64).is_ok_and(is_same) {
            return Err(Error::attention(format!("{} exists already", path.display()))
                .hint("name another file, or delete that one"));
        }
        tx.write(&path, text.clone());
        tx.log(Event::new(EventKind::Exported, story.name(), &summary));
        Ok(())
    })?;
    Ok(Reply::done(format!("Exported {summary}.")))
}
