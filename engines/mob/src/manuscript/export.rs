//! `export`: the scenes as one manuscript, in the format that the file's name asks for.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use substrate::{
    Context, Error, Event, Reply, Result, child, count,
    text::{self, front_matter, word_count},
};

use super::{
    baseline::{self, BaseChapter, Baseline},
    marks,
    pandoc::{self, Tree},
    paragraphs, split,
    tracked::{self, Note, Tracker},
    update, word,
};
use crate::{
    events::EventKind,
    quotation::{Haystack, Leeway},
    review::{parked, saved::Review},
    story::{
        FRONT_FILE, Story,
        contents::{self, is_within, without_label},
        fingerprint,
        headings::{self, Division},
        position::{Artifact, Level},
    },
    trace::Memories,
};

const FORMATS: [&str; 5] = ["docx", "epub", "odt", "rtf", "pdf"];
/// Programs that pandoc can make a PDF with, those that know Unicode first.
const PDF_ENGINES: [&str; 6] =
    ["xelatex", "lualatex", "tectonic", "weasyprint", "typst", "pdflatex"];
const READER: &str = "--from=gfm-yaml_metadata_block-gfm_auto_identifiers-emoji-autolink_bare_uris";

#[derive(clap::Args)]
pub struct ExportFlags {
    /// A new .docx, .epub, .odt, .rtf or .pdf file; any other name gets Markdown [default: standard output]
    file: Option<PathBuf>,
    /// Only this act, chapter or scene, by its name or its title
    #[arg(long, value_name = "ARTIFACT")]
    only: Option<String>,
    /// In a .docx, track the changes since the import, and make parked notes comments
    #[arg(long)]
    track_changes: bool,
}

/// A title page, and each chapter's number in the book with its scenes.
struct Book {
    front: String,
    chapters: Vec<(Option<usize>, Artifact, Vec<String>)>,
}

pub fn run(cx: &Context, story: &Story, flags: &ExportFlags) -> Result<Reply> {
    let format = flags
        .file
        .as_deref()
        .and_then(Path::extension)
        .map(|ending| ending.to_string_lossy().to_lowercase());
    let format = format.as_deref().filter(|format| FORMATS.contains(format));
    if flags.track_changes && format != Some("docx") {
        return Err(Error::usage("only a .docx file can have tracked changes")
            .hint("name one, as in `mob export --track-changes book.docx`"));
    }
    let only = flags.only.as_ref().map(|typed| contents::resolve(story, typed)).transpose()?;
    let book = Book::read(story, only)?;
    let text = book.markdown(false);
    let Some(to) = &flags.file else { return Reply::new(&text, &json!({ "text": text })) };
    let path = std::path::absolute(to).map_err(|cause| Error::io("write", to, cause))?;
    let exists = || {
        Error::attention(format!("{} exists already", path.display()))
            .hint("name another file, or delete that one")
    };
    let mut summary = format!(
        "{} to {}",
        count(word_count(front_matter::split(&text).1), "word"),
        path.display()
    );
    let name = fingerprint(&text);
    let bytes = match format {
        None => text.into_bytes(),
        Some(_) if path.exists() => return Err(exists()),
        Some(format) => {
            let base = Baseline::latest(story)?;
            let style = Layout {
                format,
                has_empty_breaks: base.has_empty_breaks && matches!(format, "docx" | "odt"),
            };
            let mut tree = style.tree(cx, &book)?;
            tree.meta = book.meta(story, format, &name);
            if flags.track_changes {
                summary += &track(cx, story, &book, base, &style, &mut tree)?;
            }
            style.write(cx, &tree)?
        }
    };
    let baseline =
        (format == Some("docx")).then(|| book.baseline(cx, &name, &bytes)).transpose()?;
    cx.update(|tx| {
        if !tx
            .read_within(&path, bytes.len() as u64)
            .is_ok_and(|old| old.is_none_or(|old| old == bytes))
        {
            return Err(exists());
        }
        tx.write(&path, bytes);
        if let Some(baseline) = &baseline {
            let kept = story.path(&baseline::path(&name));
            if tx.read(&kept)?.is_none() {
                tx.save_at(kept, baseline)?;
            }
        }
        tx.log(Event::new(EventKind::Exported, story.name(), &summary));
        Ok(())
    })?;
    Ok(Reply::done(format!("Exported {summary}.")))
}

impl Book {
    fn read(story: &Story, only: Option<Artifact>) -> Result<Self> {
        if let Some(plan) =
            only.filter(|only| only.level() < Level::L3 && story.path(&only.path()).exists())
        {
            return Ok(Self { front: story.text(&plan.path())?, chapters: Vec::new() });
        }
        let all = update::present(story.scenes()?);
        let (several, mut number) = (all.len() > 1, 0);
        let mut chapters = Vec::new();
        for chapter in all {
            number += usize::from(
                headings::division(&contents::title(&chapter.texts[0])) != Some(Division::Prologue),
            );
            let wanted = |scene: &Artifact| only.is_none_or(|only| is_within(*scene, only));
            let number = Some(number).filter(|_| several && wanted(&chapter.scenes[0]));
            let texts =
                chapter.scenes.iter().zip(&chapter.texts).filter(|(scene, _)| wanted(scene));
            let texts: Vec<_> = texts.map(|(_, text)| text.clone()).collect();
            chapters.extend((!texts.is_empty()).then_some((number, chapter.artifact, texts)));
        }
        if chapters.is_empty() {
            let whole = only.map_or(story.root().display().to_string(), |only| only.to_string());
            return Err(Error::attention(format!("{whole} has no scene yet")).hint(
                "write one with `mob session Act1/Ch1/Sc1 --input FILE`, or use `mob import`",
            ));
        }
        Ok(Self {
            front: if only.is_none() { story.text(FRONT_FILE)? } else { String::new() },
            chapters,
        })
    }

    /// `for_pandoc` leaves out front matter, and makes a heading of a line such as "Chapter 3".
    fn markdown(&self, for_pandoc: bool) -> String {
        let body = |text: &str| {
            if for_pandoc { front_matter::split(text).1.to_owned() } else { text.to_owned() }
        };
        let mut parts = vec![body(&self.front)];
        for (number, _, scenes) in &self.chapters {
            for (index, scene) in scenes.iter().enumerate() {
                let text = body(&paragraphs::separated(&without_label(scene), false));
                match (index, number) {
                    (0, Some(number)) if !split::has_heading(&text) => {
                        let own = front_matter::read(scene)
                            .ok()
                            .and_then(|(front, _)| front.text("title"))
                            .filter(|_| for_pandoc);
                        parts.push(format!(
                            "## {}",
                            own.map_or(format!("Chapter {number}"), |own| text::escape_markdown(
                                &own
                            ))
                        ));
                    }
                    (1.., _) if !text.starts_with('#') => parts.push("* * *".to_owned()),
                    _ => {}
                }
                parts.push(if for_pandoc && index == 0 {
                    split::with_headings(&text)
                } else {
                    text
                });
            }
        }
        let parts: Vec<_> =
            parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect();
        parts.join("\n\n") + "\n"
    }

    fn meta(&self, story: &Story, format: &str, name: &str) -> Value {
        let front = front_matter::read(&self.front).map(|(front, _)| front).unwrap_or_default();
        let mut fields: Vec<_> = ["title", "subtitle", "author", "date", "lang"]
            .into_iter()
            .filter_map(|key| Some((key, front.text(key)?)))
            .collect();
        if format == "epub" && !front.has("title") {
            fields.push((
                "title",
                Some(contents::title(&self.front))
                    .filter(|own| !own.is_empty())
                    .unwrap_or_else(|| story.name()),
            ));
        }
        fields.extend((format == "docx").then(|| (word::DRAFT_PROPERTY, name.to_owned())));
        fields.into_iter().map(|(key, text)| (key, json!({"t": "MetaString", "c": text}))).collect()
    }

    /// The book as an import would read it from `docx`. What Word cannot hold, such as line ends and
    /// hidden comments, then counts as the story's own, and stays when the file comes home.
    fn baseline(&self, cx: &Context, name: &str, docx: &[u8]) -> Result<Baseline> {
        let mut read = split::Manuscript::default();
        read.add(&pandoc::accepted(cx, docx)?, false, 0);
        let (front, texts): (_, Vec<Vec<_>>) = if read.chapters.len() == self.chapters.len() {
            (read.front, read.chapters.into_iter().map(|chapter| chapter.scenes).collect())
        } else {
            let own = self
                .chapters
                .iter()
                .map(|(.., scenes)| scenes.iter().map(|scene| without_label(scene)).collect());
            (self.front.clone(), own.collect())
        };
        let chapters = self.chapters.iter().zip(texts).map(|((_, chapter, _), scenes)| {
            (*chapter, BaseChapter { source: name.to_owned(), imported: 0, scenes })
        });
        Ok(Baseline { front, has_empty_breaks: false, chapters: chapters.collect() })
    }
}

/// Marks the changes and the notes in `tree`, and says how many there are.
fn track(
    cx: &Context,
    story: &Story,
    book: &Book,
    mut base: Baseline,
    layout: &Layout,
    tree: &mut Tree,
) -> Result<String> {
    let (scenes, memories) = (story.scenes()?, Memories::read(story)?);
    base.complete(story, &scenes)?;
    let questions = parked::questions(story, &memories, &Review::unfinished(cx, story)?)?;
    let [mut old, mut new] =
        [(); 2].map(|()| Book { front: book.front.clone(), chapters: book.chapters.clone() });
    let mut notes = Vec::new();
    for ((_, chapter, before), (.., after)) in old.chapters.iter_mut().zip(&mut new.chapters) {
        let own: Vec<_> =
            scenes.iter().filter(|(scene, _)| scene.parent() == Some(*chapter)).collect();
        let imported = base.chapters.remove(chapter).unwrap_or_default().scenes;
        *before = match own.len() == after.len() {
            true => imported,
            false => super::matching::scenes(&imported, after)
                .into_iter()
                .flatten()
                .map(|at| imported[at].clone())
                .collect(),
        };
        for text in after {
            let Some((scene, _)) = own.iter().find(|(_, own)| own == text) else { continue };
            let (haystack, mut marks) = (Haystack::new(text, Leeway::Markup), Vec::new());
            let is_first = own[0].0 == *scene;
            for question in questions
                .iter()
                .filter(|q| q.artifact == *scene || (q.artifact == *chapter && is_first))
            {
                let comment = &question.comment;
                let cited = comment
                    .citations
                    .iter()
                    .filter(|c| c.source.starts_with(&scene.path()))
                    .map(|c| &c.quote);
                let found = comment
                    .edits
                    .iter()
                    .map(|edit| &edit.find)
                    .chain(cited)
                    .find_map(|words| haystack.find(words).into_iter().next());
                let last_line = text.trim_end().rfind('\n').unwrap_or(0)..text.len();
                // Marks that touch letters leave the Markdown round them as it was.
                let words = |place: std::ops::Range<usize>| {
                    let mut words = text::words(&text[place.clone()])
                        .map(|(at, word)| place.start + at..place.start + at + word.len());
                    let first = words.next()?;
                    Some([first.start, words.last().unwrap_or(first).end])
                };
                let Some(ends) = found.and_then(words).or_else(|| words(last_line)) else {
                    continue;
                };
                marks.extend(ends.into_iter().zip(tracked::note_marks(notes.len())));
                notes.push(Note { author: comment.speaker(), text: question.in_full() });
            }
            marks.sort_unstable();
            marks.into_iter().rev().for_each(|(at, mark)| text.insert(at, mark));
        }
    }
    let accepted = memories.accepted.iter().rev();
    let edits = accepted
        .flat_map(|comment| comment.edits.iter().map(|edit| (comment.speaker(), edit)))
        .collect();
    let mut tracker = Tracker { edits, notes: &notes, date: cx.now().to_string(), changes: 0 };
    tree.meta[word::DATE_PROPERTY] = json!({"t": "MetaString", "c": tracker.date});
    let noted = if notes.is_empty() {
        std::mem::take(&mut tree.blocks)
    } else {
        layout.tree(cx, &new)?.blocks
    };
    tree.blocks = tracker.blocks(&layout.tree(cx, &old)?.blocks, &noted);
    Ok(format!(
        ", with {} and {}",
        count(tracker.changes, "tracked change"),
        count(notes.len(), "comment")
    ))
}

struct Layout<'a> {
    format: &'a str,
    has_empty_breaks: bool,
}

impl Layout<'_> {
    fn tree(&self, cx: &Context, book: &Book) -> Result<Tree> {
        let mut text = text::prose::without_comments(&book.markdown(true)).into_owned();
        if self.format == "pdf" {
            // Typesetters' invisible characters stop pdflatex.
            text = text.replace(['\u{2060}', '\u{feff}', '\u{200a}'], "");
        }
        let mut tree: Tree = pandoc::tree(cx, &[READER], text)?;
        let stars =
            if self.has_empty_breaks { json!([]) } else { json!([{"t": "Str", "c": "* * *"}]) };
        for block in tree.blocks.iter_mut().filter(|block| {
            block["t"] == "HorizontalRule" && !matches!(self.format, "epub" | "pdf")
        }) {
            *block = json!({"t": "Div", "c": [["", [], [["custom-style", "SceneBreak"]]], [{"t": "Para", "c": stars}]]});
        }
        Ok(tree)
    }

    fn write(&self, cx: &Context, tree: &Tree) -> Result<Vec<u8>> {
        let headers = tree.blocks.iter().filter(|block| block["t"] == "Header");
        let headers: Vec<_> = headers
            .filter_map(|block| Some((block["c"][0].as_u64()?, marks::plain(&block["c"][2]))))
            .collect();
        let numbered = headers
            .iter()
            .find(|(_, title)| headings::chapter_number(title).is_some())
            .map(|(level, _)| *level);
        let repeated =
            (1..=3).find(|level| headers.iter().filter(|(own, _)| own == level).count() > 1);
        let level = numbered.or(repeated).unwrap_or(1).min(3);
        let folder = tempfile::tempdir()
            .map_err(|cause| Error::io("write in", std::env::temp_dir(), cause))?;
        let output = folder.path().join("book").with_extension(self.format);
        let mut args = vec![
            "--from=json".to_owned(),
            "--standalone".to_owned(),
            format!("--output={}", output.display()),
        ];
        match self.format {
            "epub" => args.push(format!("--epub-chapter-level={level}")),
            "pdf" => args.push("--variable=indent".to_owned()),
            "rtf" => {}
            format => args.push(format!("--to={format}+empty_paragraphs")),
        }
        let input = json!(tree).to_string();
        let convert = |more: &[&str]| {
            let args = args.iter().map(String::as_str).chain(more.iter().copied());
            pandoc::run(cx, &args.collect::<Vec<_>>(), input.clone()).map(drop)
        };
        match self.format {
            "pdf" => with_a_pdf_engine(|engine| convert(&[&format!("--pdf-engine={engine}")]))?,
            _ => convert(&[])?,
        }
        let bytes = std::fs::read(&output).and_then(|bytes| {
            if self.format == "docx" { word::finished(&bytes, level) } else { Ok(bytes) }
        });
        bytes.map_err(|cause| Error::io("read", &output, cause))
    }
}

/// Tries each that is installed, since a small TeX has engines without the fonts that they need.
fn with_a_pdf_engine(typeset: impl Fn(&str) -> Result<()>) -> Result<()> {
    let mut first_failure = None;
    for engine in PDF_ENGINES.into_iter().filter(|name| child::locate(name).is_ok()) {
        let Err(error) = typeset(engine) else { return Ok(()) };
        first_failure.get_or_insert(error.context(format!("{engine} cannot set the book")));
    }
    let none = || {
        let all = PDF_ENGINES.join(", ");
        Error::attention(format!("pandoc needs a PDF engine, and none of {all} is on PATH"))
            .hint("install one, or export a .docx and save that as a PDF")
    };
    Err(first_failure.unwrap_or_else(none))
}
