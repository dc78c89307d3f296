//! The book's chapters and scenes under the author's own titles, and finding one by its title.

use substrate::{
    Error, Result,
    text::{self, front_matter},
};

use super::{
    Story,
    headings::{self, Division},
    position::{Artifact, Level},
    slug,
};
use crate::markdown;

/// A line at the head of a scene that is no sentence is a title if it has no more words than this.
const TITLE_WORDS: usize = 9;
const LABEL: (&str, &str) = ("<!-- scene: ", " -->");

pub struct Contents {
    pub chapters: Vec<Chapter>,
}

pub struct Chapter {
    pub artifact: Artifact,
    /// Empty if it has none.
    pub title: String,
    pub scenes: Vec<Scene>,
}

pub struct Scene {
    pub artifact: Artifact,
    pub title: String,
    pub text: String,
}

impl Contents {
    pub fn read(story: &Story) -> Result<Self> {
        let mut chapters: Vec<Chapter> = Vec::new();
        for (artifact, text) in story.scenes()? {
            let Some(parent) = artifact.parent() else { continue };
            let (mut title, label) = (title(&text), label_of(&text).map(str::to_owned));
            if chapters.last().is_none_or(|last| last.artifact != parent) {
                let title = std::mem::take(&mut title);
                chapters.push(Chapter { artifact: parent, title, scenes: Vec::new() });
            }
            if let Some(chapter) = chapters.last_mut() {
                chapter.scenes.push(Scene { artifact, title: label.unwrap_or(title), text });
            }
        }
        Ok(Self { chapters })
    }

    pub fn scenes(&self) -> impl Iterator<Item = &Scene> + Clone {
        self.chapters.iter().flat_map(|chapter| &chapter.scenes)
    }

    /// What the author calls a chapter or a scene, such as "Chapter 6, scene 2".
    pub fn name(&self, artifact: Artifact) -> String {
        let holds = |c: &&Chapter| c.artifact == artifact || Some(c.artifact) == artifact.parent();
        match (self.chapters.iter().find(holds).filter(|c| !c.title.is_empty()), artifact) {
            (Some(chapter), Artifact::Scene(.., number)) if chapter.scenes.len() > 1 => {
                format!("{}, scene {number}", chapter.title)
            }
            (Some(chapter), _) => chapter.title.clone(),
            (None, _) => artifact.to_string(),
        }
    }

    /// A title or a part of one, "Chapter 6", or either with a scene: "Chapter 6/2", "Fog, scene 2".
    fn find(&self, typed: &str) -> Vec<Artifact> {
        let whole = self.titled(typed);
        let with_scene = || {
            let (title, scene) = typed.rsplit_once(['/', ','])?;
            let number: u32 =
                scene.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
            let scenes = self.titled(title).into_iter().filter_map(|found| match found {
                Artifact::Chapter(act, chapter) => Some(Artifact::Scene(act, chapter, number)),
                _ => None,
            });
            Some(scenes.collect::<Vec<_>>()).filter(|scenes| !scenes.is_empty())
        };
        with_scene().unwrap_or(whole)
    }

    fn titled(&self, typed: &str) -> Vec<Artifact> {
        let chapters = self.chapters.iter().map(|chapter| (chapter.artifact, &chapter.title));
        let all = chapters.clone().chain(self.scenes().map(|scene| (scene.artifact, &scene.title)));
        let those = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
            all.clone().filter(|(_, title)| fits(title)).map(|(artifact, _)| artifact).collect()
        };
        let exact = those(&|title| !title.is_empty() && slug(title) == slug(typed));
        let short = typed.to_lowercase().strip_prefix("ch").and_then(|n| n.trim().parse().ok());
        match headings::chapter_number(typed.trim()).or(short) {
            _ if !exact.is_empty() => exact,
            Some(number)
                if chapters.clone().any(|(_, t)| headings::chapter_number(t).is_some()) =>
            {
                let numbered =
                    chapters.filter(|(_, t)| headings::chapter_number(t) == Some(number));
                numbered.map(|(artifact, _)| artifact).collect()
            }
            Some(number) => {
                let counted =
                    chapters.filter(|(_, t)| headings::division(t) != Some(Division::Prologue));
                counted
                    .zip(1..)
                    .filter(|(_, own)| *own == number)
                    .map(|((found, _), _)| found)
                    .collect()
            }
            None => those(&|title| text::has_phrase(title, typed)),
        }
    }
}

/// The artifact that the author means by a short name, a path or a title.
pub fn resolve(story: &Story, typed: &str) -> Result<Artifact> {
    if let Ok(artifact) = typed.parse() {
        return Ok(story.in_existing_act(artifact));
    }
    let contents = Contents::read(story)?;
    match &contents.find(typed)[..] {
        [artifact] => Ok(*artifact),
        [] => Err(Error::usage(format!("no chapter or scene is called “{typed}”")).hint(
            "write concept, arc, Act1, Act1/Ch3, Act1/Ch3/Sc2, that file's path, or a title from `mob contents`",
        )),
        several => {
            let named = several.iter().map(|one| format!("{one} ({})", contents.name(*one)));
            Err(Error::usage(format!("“{typed}” could be {}", named.collect::<Vec<_>>().join(" or ")))
                .hint(format!("name one, such as {}", several[0])))
        }
    }
}

/// The title at the head of a scene, with its subtitle. That of a part is left out.
pub fn title(scene: &str) -> String {
    if let Some(title) = front_matter::read(scene).ok().and_then(|(front, _)| front.text("title")) {
        return title;
    }
    let lines = title_lines(scene).into_iter().map(text::inline_text);
    let lines = lines.filter(|line| headings::division(line) != Some(Division::Act));
    let lines: Vec<_> = lines.map(|line| line.trim_end_matches(['.', ':']).to_owned()).collect();
    lines[lines.len().saturating_sub(2)..].join(": ")
}

/// The lines above a scene's first sentence, without their `#`.
fn title_lines(scene: &str) -> Vec<&str> {
    let lines = front_matter::split(scene).1.lines().map(str::trim);
    let is_markup = |line: &str| line.starts_with('<') || !line.contains(char::is_alphanumeric);
    let paragraph = |line: &str| {
        scene.contains(&format!("{line}\n\n"))
            || scene.contains(&format!("{line}\n-"))
            || scene.contains(&format!("{line}\n="))
    };
    let titles = lines.filter(|line| !is_markup(line)).take(4).map_while(|line| {
        let bare = line.trim_matches(['*', '_', ' ']);
        let is_short = bare.len() < 200 && text::word_count(bare) <= TITLE_WORDS;
        let is_phrase = bare.ends_with(char::is_alphanumeric) && paragraph(line);
        let is_title = is_short
            && (is_phrase
                || headings::division(bare).is_some()
                || headings::number(bare.trim_end_matches('.')).is_some());
        markdown::heading(line).map(|(_, title)| title).or(is_title.then_some(bare))
    });
    titles.collect()
}

/// The line that gives a scene a title which is no part of the book's text.
pub fn label(title: &str) -> String {
    format!("{}{}{}\n\n", LABEL.0, text::one_line(title).replace("--", "–"), LABEL.1)
}

fn label_of(scene: &str) -> Option<&str> {
    scene.lines().take(12).find_map(|line| line.strip_prefix(LABEL.0)?.strip_suffix(LABEL.1))
}

/// A scene as the book has it.
pub fn without_label(scene: &str) -> String {
    label_of(scene).map_or(scene.to_owned(), |title| scene.replacen(&label(title), "", 1))
}

/// Whether `scene` is `artifact` or lies within it. The concept and the arc hold no scene.
pub fn is_within(scene: Artifact, artifact: Artifact) -> bool {
    scene == artifact || (artifact.level() >= Level::L3 && scene.ancestors().any(|a| a == artifact))
}
