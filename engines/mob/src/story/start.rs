//! `new` and `goto`: starting a story, and moving its position.

use std::{fs, path::Path};

use substrate::{Context, Error, Event, Reply, Result, quote};

use super::{
    Story,
    change::Change,
    position::{Act, Artifact, Level, Position},
    relationships,
    state::{self, State},
};
use crate::events::EventKind;

const FILES: [(&str, &str); 5] = [
    (state::FILE, include_str!("../../templates/pipeline-state.yaml")),
    (relationships::FILE, include_str!("../../templates/relationships.yaml")),
    ("canon/index.md", include_str!("../../templates/index.md")),
    ("canon/preferences.md", include_str!("../../templates/preferences.md")),
    (".gitignore", ".mob/\n.mob.lock\n"),
];

pub fn new(cx: &Context, folder: &Path) -> Result<Reply> {
    if Story::at(folder).is_some() {
        return Err(Error::attention(format!("{} is a story already", folder.display()))
            .hint(format!("work on it with `mob --story {} session`", quote(folder))));
    }
    let story = create(cx, folder)?;
    Ok(Reply::done(format!(
        "Started a story in {}.\nNext: cd {}, then `mob session --input NOTES` with your notes, \
         or `mob import FILE…` with a manuscript.",
        story.root().display(),
        quote(folder)
    )))
}

/// Adds to `folder` those of a story's first files that it lacks.
pub fn create(cx: &Context, folder: &Path) -> Result<Story> {
    fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
    let story = Story { root: cx.register(folder)? };
    cx.update(|tx| {
        for (path, text) in FILES.iter().filter(|(path, _)| !story.path(path).exists()) {
            tx.replace(story.path(path), None, *text);
        }
        tx.log(Event::new(EventKind::Started, story.name(), story.root().display()));
        Ok(())
    })?;
    Ok(story)
}

pub fn goto(cx: &Context, story: &Story, asked: Position) -> Result<Reply> {
    let given = [asked.act.is_some(), asked.chapter.is_some(), asked.scene.is_some()];
    let flags = [("--act", Level::L3), ("--chapter", Level::L4), ("--scene", Level::L5)];
    for (given, (flag, least)) in given.into_iter().zip(flags) {
        if given && asked.level < least {
            return Err(Error::usage(format!("{flag} means nothing at {}", asked.level))
                .hint(format!("leave it out, or go to {least}")));
        }
    }
    let state = State::read(story)?;
    let mut position = completed(asked, state.position, &story.artifacts());
    position.act = position.act.and(story.in_existing_act(position.artifact()).position().act);
    let mut change = Change::movement(story, format!("the move to {position}"));
    change.write(&state.file, &state.moved(position)?);
    change.apply(cx, |tx| {
        tx.log(Event::new(
            EventKind::Moved,
            story.name(),
            format!("{} to {position}", state.position),
        ));
        Ok(())
    })?;
    let (artifact, path) = (position.artifact(), position.artifact().path());
    let next = match story.path(&path).exists() {
        true => format!("`mob session {artifact}` reviews {path}"),
        false => format!("`mob session {artifact} --input FILE` starts {path}"),
    };
    Ok(Reply::done(format!("The position is {position}. {next}.")))
}

/// A number that was left out stays as it is, or else is the first that the story has.
fn completed(asked: Position, now: Position, artifacts: &[Artifact]) -> Position {
    if asked.level < Level::L4 {
        return asked;
    }
    let chapters = artifacts.iter().map(|artifact| artifact.position());
    let chapters: Vec<_> = chapters.filter_map(|at| at.act.zip(at.chapter)).collect();
    let holders = chapters.iter().filter(|(_, chapter)| Some(*chapter) == asked.chapter);
    let holder = holders.map(|(act, _)| *act).min_by_key(|act| (Some(*act) != now.act, *act));
    let act = asked.act.or(holder).or(now.act).unwrap_or(Act::FIRST);
    let first = chapters.iter().filter(|(own, _)| *own == act).map(|(_, chapter)| *chapter).min();
    let chapter = asked.chapter.or(now.chapter.filter(|_| now.act == Some(act))).or(first);
    let scene = (asked.level == Level::L5).then(|| asked.scene.unwrap_or(1));
    Position { level: asked.level, act: Some(act), chapter: chapter.or(Some(1)), scene }
}
