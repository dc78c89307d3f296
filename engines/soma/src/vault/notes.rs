//! Reading a run's note back, as its owner may have edited it.

use std::{fs, ops::Range, path::PathBuf};

use substrate::{
    Error, Result, files, quote,
    text::{
        Decoded, contains_folded, front_matter,
        prose::{Block, Kind, Prose},
    },
};

use super::{RUN_NOTES, Vault};
use crate::{
    platform::{Pattern, Platform},
    reply::{Part, Post},
};

pub struct RunNote {
    pub id: String,
    pub title: String,
    pub path: PathBuf,
    pub file: Decoded,
    pub sections: Vec<Section>,
}

/// One platform's part of a note.
pub struct Section {
    pub platform: Platform,
    /// Its bytes in the file's text, heading included.
    pub range: Range<usize>,
    pub post: Post,
    pub pattern: Option<Pattern>,
    pub hook_score: Option<u8>,
    pub post_score: Option<u8>,
    /// The note says that something must be seen to before posting.
    pub has_warning: bool,
}

impl Vault {
    /// The finished runs, newest first, and an error for each note that cannot be read.
    pub fn run_notes(&self) -> (Vec<RunNote>, Vec<Error>) {
        let (mut notes, mut errors) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(self.root.join(RUN_NOTES)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".md") && !name.starts_with('.') {
                match RunNote::read(entry.path()) {
                    Ok(note) => notes.extend(note),
                    Err(error) => errors.push(error),
                }
            }
        }
        notes.sort_by(|a, b| b.id.cmp(&a.id));
        (notes, errors)
    }

    /// The run with this id, or `last`, or the one whose id or title holds these words.
    pub fn run_named(&self, typed: &str) -> Result<RunNote> {
        let (mut notes, errors) = self.run_notes();
        if typed == "last" {
            // One of these may be the run that is meant.
            errors.iter().for_each(|error| substrate::say(format!("warning: {error}")));
        }
        if let Some(at) = notes.iter().position(|note| note.id == typed || typed == "last") {
            return Ok(notes.swap_remove(at));
        }
        notes.retain(|note| note.id.contains(typed) || contains_folded(&note.title, typed));
        let unread = errors.into_iter().find(|error| error.message().contains(typed));
        let refuse = |cause| {
            Error::usage(format!("{cause} {}", quote(typed))).hint("`soma runs` lists them")
        };
        match notes.len() {
            0 => Err(unread.unwrap_or_else(|| refuse("no finished run is called".to_owned()))),
            1 => Ok(notes.remove(0)),
            several => Err(refuse(format!("{several} runs could be"))),
        }
    }
}

impl RunNote {
    /// `None` for a note that is not a run's. Its owner may rename one.
    fn read(path: PathBuf) -> Result<Option<Self>> {
        let file = files::read_text(&path)?;
        let (properties, body) = front_matter::read(&file.text).map_err(|cause| {
            Error::attention(format!("cannot read {}: {cause}", path.display()))
                .hint("correct that line")
        })?;
        let is_id = |id: &String| id.chars().all(|c| c.is_ascii_digit() || c == '-');
        let Some(id) = properties.text("run").filter(is_id) else { return Ok(None) };
        let (start, blocks) = (file.text.len() - body.len(), Prose::markdown(body).blocks);
        let chapters: Vec<_> =
            blocks.chunk_by(|_, next| !matches!(next.kind, Kind::Heading(..=2))).collect();
        let opening = chapters.first().copied().unwrap_or_default();
        let ends = chapters
            .iter()
            .skip(1)
            .map(|next| start + next[0].range.start)
            .chain([file.text.len()]);
        let sections = chapters.iter().zip(ends).filter_map(|(blocks, end)| {
            Section::read(blocks, opening, start + blocks[0].range.start..end)
        });
        let (title, sections) =
            (properties.text("trend").unwrap_or_else(|| id.clone()), sections.collect());
        Ok(Some(Self { id, title, path, file, sections }))
    }

    pub fn section(&self, platform: Platform) -> Option<&Section> {
        self.sections.iter().find(|section| section.platform == platform)
    }
}

impl Section {
    /// Notes of release 0.1.0 have their warnings in the `opening`.
    fn read(blocks: &[Block], opening: &[Block], range: Range<usize>) -> Option<Self> {
        let heading = blocks.first().filter(|block| block.kind == Kind::Heading(2))?;
        let platform =
            *Platform::ALL.iter().find(|it| heading.text.eq_ignore_ascii_case(&it.to_string()))?;
        let parts = blocks.windows(2).filter(|pair| matches!(pair[1].kind, Kind::Code(_)));
        let parts = parts.map(|pair| Part {
            name: pair[0].text.to_lowercase(),
            text: pair[1].text.trim_end().to_owned(),
        });
        let standing = blocks
            .get(1)
            .filter(|block| block.kind == Kind::Paragraph)
            .map_or("", |block| &block.text);
        let score =
            |label| standing.split(" · ").find_map(|piece| piece.strip_suffix(label)?.parse().ok());
        let label = format!("{platform}: ");
        Some(Self {
            platform,
            range,
            post: Post { hook: None, parts: parts.collect(), flags: Vec::new() },
            pattern: Pattern::mentioned(standing),
            hook_score: score("/20 as a hook"),
            post_score: score("/20 in the post"),
            has_warning: blocks
                .iter()
                .chain(opening)
                .any(|block| block.quoted && block.text.starts_with(&label)),
        })
    }
}
