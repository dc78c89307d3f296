//! `contents`: the chapters and scenes, with their titles, their lengths and how far each is reviewed.

use serde::Serialize;
use substrate::{
    Reply, Result, View, count, grouped,
    text::{self, word_count},
};

use crate::{
    review::{parked, saved::Review},
    story::{
        Story,
        contents::{Contents, Scene, without_label},
        position::Artifact,
        state::State,
    },
    trace::Memories,
};

/// The words by which a scene without a title is shown.
const OPENING_WORDS: usize = 6;

#[derive(Serialize)]
pub struct ChapterRow {
    artifact: String,
    title: String,
    words: usize,
    scenes: Vec<SceneRow>,
}

#[derive(Serialize)]
struct SceneRow {
    artifact: String,
    path: Artifact,
    title: String,
    words: usize,
    state: ReviewState,
    /// Parked and imported comments.
    waiting: usize,
    #[serde(skip)]
    opening: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
enum ReviewState {
    #[strum(to_string = "not reviewed")]
    Unreviewed,
    #[strum(to_string = "in review")]
    InReview,
    #[strum(to_string = "reviewed")]
    Reviewed,
    #[strum(to_string = "reviewed, but an editor gave no reply")]
    Unchecked,
    #[strum(to_string = "changed since its review")]
    Changed,
    #[strum(to_string = "stale")]
    Stale,
}

pub fn run(cx: &View, story: &Story) -> Result<Reply> {
    let chapters = rows(cx, story)?;
    let scenes = || chapters.iter().flat_map(|chapter| &chapter.scenes);
    let words: usize = chapters.iter().map(|chapter| chapter.words).sum();
    let reviewed = scenes().filter(|scene| scene.state == ReviewState::Reviewed).count();
    let total = [(chapters.len(), "chapter"), (scenes().count(), "scene"), (words, "word")];
    let total = total.map(|(number, noun)| count(number, noun)).join(", ");
    let text = match chapters.is_empty() {
        true => "The story has no scene yet. `mob import FILE…` brings in a manuscript.".to_owned(),
        false => format!("{}{total}; {reviewed} reviewed.", table(&chapters)),
    };
    Reply::new(text, &serde_json::json!({ "chapters": chapters, "words": words }))
}

pub fn rows(cx: &View, story: &Story) -> Result<Vec<ChapterRow>> {
    let (state, memories) = (State::read(story)?, Memories::read(story)?);
    let (unfinished, stale) = (Review::unfinished(cx, story)?, state.stale());
    let open = parked::questions(story, &memories, &unfinished)?;
    let row = |Scene { artifact, title, text }: Scene| {
        let state = match state.has_reviewed(artifact, &text) {
            _ if unfinished.iter().any(|review| review.artifact == artifact) => {
                ReviewState::InReview
            }
            _ if !state.was_reviewed(artifact) => ReviewState::Unreviewed,
            false => ReviewState::Changed,
            true if stale.contains(&artifact) => ReviewState::Stale,
            true if memories.of(artifact).is_unchecked => ReviewState::Unchecked,
            true => ReviewState::Reviewed,
        };
        let text = without_label(&text);
        let mut prose =
            text.lines().filter(|line| line.contains(['.', '。']) && !line.starts_with('#'));
        let line = prose.next().unwrap_or_default();
        let end = text::words(line).nth(OPENING_WORDS).map_or(line.len(), |(at, _)| at);
        SceneRow {
            artifact: artifact.to_string(),
            path: artifact,
            title,
            words: word_count(&text),
            state,
            waiting: open.iter().filter(|question| question.artifact == artifact).count(),
            opening: format!("{}…", text::inline_text(&line[..end]).trim_end_matches(['.', ','])),
        }
    };
    let chapters = Contents::read(story)?.chapters.into_iter().map(|chapter| {
        let scenes: Vec<_> = chapter.scenes.into_iter().map(row).collect();
        let words = scenes.iter().map(|scene| scene.words).sum();
        ChapterRow { artifact: chapter.artifact.to_string(), title: chapter.title, words, scenes }
    });
    Ok(chapters.collect())
}

/// A line for each chapter, and for each scene of a chapter that has several.
pub fn table(chapters: &[ChapterRow]) -> String {
    let status = |scene: &SceneRow| match scene.waiting {
        0 => format!("  [{}]", scene.state),
        waiting => format!("  [{}; {} waiting]", scene.state, count(waiting, "comment")),
    };
    let line = |artifact: &str, words: usize, title: String| {
        format!("{artifact:<15}{:>8}  {}\n", grouped(words as u64), substrate::printable(&title))
    };
    let mut text = String::new();
    for ChapterRow { artifact, title, words, scenes } in chapters {
        let title = if title.is_empty() { "(no title)" } else { title };
        if let [only] = &scenes[..] {
            let own =
                if only.title.is_empty() { String::new() } else { format!(" / {}", only.title) };
            text += &line(&only.artifact, *words, format!("{title}{own}{}", status(only)));
            continue;
        }
        text += &line(artifact, *words, title.to_owned());
        for scene in scenes {
            let title = if scene.title.is_empty() { &scene.opening } else { &scene.title };
            text += &line(&scene.artifact, scene.words, format!("  {title}{}", status(scene)));
        }
    }
    text
}
