//! Which files make up a book, in which order, and what their names and folders say of it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use substrate::{Error, Result, View, count, files, pattern, text};

use super::{
    marks::Mark,
    pandoc::{self, Converted},
    paragraphs,
    split::{self, Manuscript},
};
use crate::story::{
    STATE_FILE, contents,
    headings::{self, Division},
    is_readme, natural,
};

const TEXT_FORMATS: [&str; 4] = ["md", "markdown", "txt", "text"];
/// What a story's own folder has besides a manuscript.
const STORY_PARTS: [&str; 6] =
    ["canon", "traces", "agents", "templates", "CLAUDE.md", crate::inbox::FILE];

/// A draft as its files have it.
#[derive(Default)]
pub struct Draft {
    pub manuscript: Manuscript,
    pub marks: Vec<Mark>,
    pub has_empty_breaks: bool,
    /// The export that it began as.
    pub began_as: Option<String>,
    /// What was not taken in.
    pub warnings: Vec<String>,
}

struct Source {
    path: PathBuf,
    /// Which of the arguments led to it.
    argument: usize,
    text: String,
}

pub fn read(cx: &View, arguments: &[PathBuf]) -> Result<Draft> {
    let (mut draft, mut sources) = (Draft::default(), Vec::new());
    let mut arguments = arguments.to_vec();
    if is_as_a_shell_sorts(&arguments) {
        sort(&mut arguments);
    }
    for (argument, given) in arguments.iter().enumerate() {
        let paths = if given.is_dir() {
            walk(cx, given, &mut draft.warnings)?
        } else {
            vec![given.clone()]
        };
        let before = sources.len();
        for path in paths {
            match draft.text_of(cx, &path)? {
                text if text.trim().is_empty() => {
                    draft.warnings.push(format!("Passed over {}: it has no text.", path.display()))
                }
                text => sources.push(Source { path, argument, text }),
            }
        }
        if sources.len() == before {
            let has =
                if given.is_dir() { "no file with text that can be imported" } else { "no text" };
            return Err(
                Error::attention(format!("{} has {has}", given.display())).hint("leave it out")
            );
        }
    }
    let folder =
        |source: &Source| std::path::absolute(&source.path).ok()?.parent().map(Path::to_owned);
    let folders: Vec<_> = sources.chunk_by(|a, b| folder(a) == folder(b)).collect();
    let top = folders.iter().filter_map(|files| folder(&files[0])).reduce(|top, next| {
        top.ancestors().find(|above| next.starts_with(above)).unwrap_or(&top).to_owned()
    });
    let mut last_part = None;
    for files in &folders {
        let own = folder(&files[0]).unwrap_or_default();
        let below = || own.ancestors().take_while(|above| Some(*above) != top.as_deref());
        let part = below().find(|above| headings::division(&name(above)) == Some(Division::Act));
        let mut opening = part.filter(|_| part != last_part.as_deref()).map(name);
        last_part = part.map(Path::to_owned);
        let is_chapter = match headings::division(&name(&own)) {
            Some(division) => {
                division != Division::Act && (sources.len() > 1 || arguments[0].is_dir())
            }
            None => below().next().is_some(),
        };
        let chapters = files.iter().filter(|file| is_a_chapter(file)).count();
        let groups: Vec<_> = if is_chapter && chapters < 2 {
            vec![(Some(name(&own)), *files)]
        } else if is_scene_numbered(files) {
            let groups = files.chunk_by(|a, b| numbers(a).first() == numbers(b).first());
            groups
                .map(|group| (Some(format!("Chapter {}", numbers(&group[0])[0])), group))
                .collect()
        } else {
            files.chunks(1).map(|file| (None, file)).collect()
        };
        for (title, group) in groups {
            let part = opening.take().map(|part| format!("# {}\n\n", text::escape_markdown(&part)));
            draft.add(part.unwrap_or_default(), title, group, sources.len() > 1);
        }
    }
    Ok(draft)
}

impl Draft {
    fn text_of(&mut self, cx: &View, path: &Path) -> Result<String> {
        let format = extension(path);
        if !pandoc::FORMATS.contains(&&*format) {
            let text = files::read_text(path)?.text;
            // A no-break space after the `#` would keep a heading from being one.
            let text = pattern!(r"(?m)^(#+)\x{a0}").replace_all(&text, "$1 ");
            return Ok(paragraphs::separated(&text, !matches!(&*format, "md" | "markdown")));
        }
        let Converted { mut text, mut marks, has_empty_breaks, pictures, draft } =
            pandoc::read(cx, path, &format)?;
        let own: Vec<_> = marks.extract_if(.., |mark| mark.is_exported).collect();
        for (at, mark) in own.iter().rev().filter_map(|mark| Some((mark.at?, mark))) {
            text.replace_range(at..at + mark.words.len(), &mark.says);
        }
        if pictures > 0 {
            self.warnings.push(format!(
                "Left out {} of {}.",
                count(pictures, "picture"),
                path.display()
            ));
        }
        self.marks.extend(marks);
        self.has_empty_breaks |= has_empty_breaks;
        self.began_as = self.began_as.take().or(draft);
        Ok(text)
    }

    /// Adds one file, or with a `title` the files that are one chapter's scenes.
    fn add(&mut self, part: String, title: Option<String>, files: &[Source], several: bool) {
        let (first, heading) =
            (&files[0], |title: &str| format!("## {}\n\n", text::escape_markdown(title)));
        let is_titled = split::has_heading(&first.text);
        let Some(title) = title else {
            let own = Some(name(&first.path))
                .filter(|own| several && !is_titled && headings::division(own).is_some());
            let text = split::below_front_matter(
                &first.text,
                &(part + &own.map(|own| heading(&own)).unwrap_or_default()),
            );
            return self.manuscript.add(&text, several, first.argument);
        };
        let opens_act = !part.is_empty();
        let mut above =
            if is_titled && is_a_chapter(first) { part } else { part + &heading(&title) };
        let scenes = files.iter().flat_map(|file| {
            let own = Some(name(&file.path)).filter(|own| own.contains(char::is_alphabetic));
            let above = std::mem::take(&mut above)
                + &own.map(|own| contents::label(&own)).unwrap_or_default();
            split::scenes_of(&split::below_front_matter(&file.text, &above))
        });
        let scenes = scenes.collect();
        self.manuscript.chapters.push(split::Chapter { opens_act, scenes, source: first.argument });
    }
}

fn walk(cx: &View, folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|cause| Error::io("read", folder, cause))?;
    sort(&mut entries);
    let (is_story, mut found) = (folder.join(STATE_FILE).exists(), Vec::new());
    let states = cx.dir().parent().and_then(|states| states.canonicalize().ok());
    for path in entries {
        let (name, format) =
            (path.file_name().unwrap_or_default().to_string_lossy(), extension(&path));
        let is_ours = path.join(STATE_FILE).exists()
            || (is_story && STORY_PARTS.contains(&&*name))
            || (states.is_some() && path.canonicalize().ok() == states);
        if is_ours || name.starts_with(['.', '~']) || name.ends_with('~') || name == "__MACOSX" {
            continue;
        }
        let is_text = TEXT_FORMATS.contains(&&*format) || pandoc::FORMATS.contains(&&*format);
        if path.is_dir() && !path.is_symlink() {
            found.extend(walk(cx, &path, warnings)?);
        } else if is_text && !is_readme(&name) {
            found.push(path);
        } else {
            warnings.push(format!("Passed over {}: it is not a manuscript file.", path.display()));
        }
    }
    Ok(found)
}

/// Whether they are in the order that a shell gives in some locale. Any other order was chosen.
fn is_as_a_shell_sorts(paths: &[PathBuf]) -> bool {
    let whole = |path: &PathBuf| path.to_string_lossy().into_owned();
    let folded = |path: &PathBuf| text::unaccented(&whole(path)).to_lowercase();
    let marks_first =
        |path| -> Vec<_> { folded(path).chars().map(|c| (c.is_alphanumeric(), c)).collect() };
    paths.is_sorted()
        || paths.is_sorted_by_key(whole)
        || paths.is_sorted_by_key(marks_first)
        || paths.is_sorted_by_key(|path| folded(path).replace(|c: char| !c.is_alphanumeric(), ""))
}

/// As a reader would: 2 before 10, "Chapter Two" before "Chapter Ten", and the prologue first.
fn sort(paths: &mut [PathBuf]) {
    paths.sort_by_cached_key(|path| -> Vec<_> {
        let path = if path.is_dir() { path.clone() } else { path.with_extension("") };
        let steps = path.iter().map(|step| step.to_string_lossy().replace('_', " "));
        let key = |step: String| match headings::division(&step) {
            _ if step.starts_with(|c: char| c.is_ascii_digit()) => (1, natural(&step)),
            Some(Division::Prologue) => (0, natural(&step)),
            Some(Division::Epilogue) => (2, natural(&step)),
            Some(Division::Chapter(Some(number))) => {
                (1, natural(&format!("chapter {number} {step}")))
            }
            Some(Division::Act) => {
                let number = text::words(&step).find_map(|(_, word)| headings::number(word));
                (1, natural(&format!("part {} {step}", number.unwrap_or(0))))
            }
            _ => (1, natural(&headings::number(&step).map_or(step, |number| number.to_string()))),
        };
        steps.map(key).collect()
    });
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file's or folder's name without the number that puts it in order.
fn name(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    let name = name.unwrap_or_default().to_string_lossy().replace('_', " ");
    let bare = name.trim_start_matches(|c: char| c.is_ascii_digit() || " .-".contains(c));
    if bare.is_empty() { name.clone() } else { bare.to_owned() }
}

fn is_a_chapter(file: &Source) -> bool {
    let own = name(&file.path).to_lowercase();
    let is_short_form =
        own.strip_prefix("ch").is_some_and(|n| n.trim_matches([' ', '-']).parse::<u32>().is_ok());
    is_short_form
        || [name(&file.path), contents::title(&file.text)]
            .iter()
            .any(|title| headings::division(title).is_some())
}

fn numbers(file: &Source) -> Vec<u32> {
    let name = file.path.file_stem().unwrap_or_default().to_string_lossy();
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// Whether the files are named like `3.2 Supper` or `ch3-sc2`, and are no chapters themselves.
fn is_scene_numbered(files: &[Source]) -> bool {
    let shares_chapter = |pair: &[Source]| numbers(&pair[0]).first() == numbers(&pair[1]).first();
    let mut later =
        files.windows(2).filter(|pair| shares_chapter(pair)).map(|pair| &pair[1]).peekable();
    let counts_from_one = files
        .chunk_by(|a, b| numbers(a).first() == numbers(b).first())
        .all(|group| matches!(numbers(&group[0])[..], [0..1000, 0 | 1, ..]));
    counts_from_one
        && later.peek().is_some()
        && later.all(|file| {
            !split::has_heading(&file.text)
                || headings::chapter_number(&contents::title(&file.text)).is_none()
        })
        && !files.iter().all(|file| numbers(file).first() == numbers(&files[0]).first())
}
