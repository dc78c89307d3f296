//! A story folder: finding it, and reading what is in it.

pub mod agent;
pub mod change;
pub mod contents;
pub mod headings;
pub mod position;
pub mod relationships;
pub mod start;
pub mod state;
pub mod template;
mod yaml;
mod yaml_edits;

use std::{
    fs,
    path::{Path, PathBuf},
};

use position::{Act, Artifact, Level};
use substrate::{
    Error, Result, files, pattern, quote,
    text::{
        self,
        yaml::{Fault, Node},
    },
};
use yaml::Shaped;
use yaml_edits::Edit;

pub const STATE_FILE: &str = ".pipeline-state.yaml";
/// The title page.
pub const FRONT_FILE: &str = "canon/front-matter.md";

/// Paths that its methods take and give start at the root and use `/`.
#[derive(Debug, Clone)]
pub struct Story {
    root: PathBuf,
}

impl Story {
    /// `given`, else the nearest folder that has a state file.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        if let Some(folder) = given {
            return Self::at(folder).ok_or_else(|| {
                Error::usage(format!("{} has no {}", folder.display(), STATE_FILE))
                    .hint(format!("start a story there with `mob new {}`", quote(folder)))
            });
        }
        let here = std::env::current_dir().map_err(|cause| Error::io("open", ".", cause))?;
        here.ancestors().find_map(Self::at).ok_or_else(|| {
            Error::usage(format!("no folder at or above {} has {}", here.display(), STATE_FILE))
                .hint("go into a story, name one with --story DIR, or start one with `mob new DIR`")
        })
    }

    pub fn at(folder: &Path) -> Option<Self> {
        let root = fs::canonicalize(folder).ok()?;
        root.join(STATE_FILE).is_file().then_some(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The name, made distinct from that of any other story.
    pub fn id(&self) -> String {
        let digest = files::digest(self.root.as_os_str().as_encoded_bytes());
        format!("{}-{}", slug(&self.name()), &digest[..8])
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Whether a file is still under `folder` once `..` and links are followed.
    pub fn is_inside(&self, relative: &str, folder: &str) -> bool {
        let real = |relative| fs::canonicalize(self.path(relative)).ok();
        real(relative).zip(real(folder)).is_some_and(|(file, folder)| file.starts_with(folder))
    }

    pub fn file(&self, relative: &str) -> Result<File> {
        let path = self.path(relative);
        let bytes = files::read_if_present(&path, text::TEXT_LIMIT)?;
        let decoded = bytes.as_ref().map(|bytes| files::decode_file(&path, bytes)).transpose()?;
        let text::Decoded { text, form } = decoded.unwrap_or_default();
        Ok(File { relative: relative.to_owned(), path, bytes, text, form })
    }

    /// As [`Self::file`], for one that may hold the whole book and so be larger than any page.
    pub fn record(&self, relative: &str) -> Result<File> {
        if !relative.ends_with(".json") {
            return self.file(relative);
        }
        let path = self.path(relative);
        let bytes = files::read_if_present(&path, u64::MAX)?;
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()).into_owned();
        Ok(File { relative: relative.to_owned(), path, bytes, text, form: text::Form::default() })
    }

    /// Empty if the file is missing.
    pub fn text(&self, relative: &str) -> Result<String> {
        Ok(self.file(relative)?.text)
    }

    /// The files and folders in a folder, in natural order, without the hidden ones.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let visible = names.filter(|name| !name.starts_with('.'));
        let mut paths: Vec<_> = visible.map(|name| format!("{folder}/{name}")).collect();
        paths.sort_by_cached_key(|path| natural(path));
        paths
    }

    /// The Markdown files at or below a folder, without the READMEs.
    pub fn pages(&self, folder: &str) -> Vec<String> {
        let below = |path: String| match self.path(&path) {
            full if full.is_dir() && !full.is_symlink() => self.pages(&path),
            _ if path.to_lowercase().ends_with(".md") && !is_readme(&path) => vec![path],
            _ => Vec::new(),
        };
        self.list(folder).into_iter().flat_map(below).collect()
    }

    /// Those that exist, in order.
    pub fn artifacts(&self) -> Vec<Artifact> {
        let tops = [Artifact::Concept, Artifact::Arc].into_iter();
        let mut found: Vec<_> = tops.filter(|top| self.path(&top.path()).is_file()).collect();
        let named = |path: String| path.parse().ok().filter(|a: &Artifact| a.path() == path);
        found.extend(self.pages("canon/acts").into_iter().filter_map(named));
        found.sort();
        found
    }

    /// The scenes with their texts, in story order.
    pub fn scenes(&self) -> Result<Vec<(Artifact, String)>> {
        let scenes = self.artifacts().into_iter().filter(|artifact| artifact.level() == Level::L5);
        scenes.map(|scene| Ok((scene, self.text(&scene.path())?))).collect()
    }

    /// In a story with acts 2a and 2b, "act 2" is the one of them that has the chapter, else 2a.
    pub fn in_existing_act(&self, artifact: Artifact) -> Artifact {
        let mut at = artifact.position();
        let Some(Act { number, part: None }) = at.act else { return artifact };
        let has = |act: &Act| {
            [Artifact::Act(*act).path(), format!("canon/acts/act-{act}")]
                .iter()
                .any(|path| self.path(path).exists())
        };
        let parts = [None].into_iter().chain(('a'..='f').map(Some));
        let acts: Vec<_> = parts.map(|part| Act { number, part }).filter(has).collect();
        let holds = |act: &&Act| {
            let stem = format!("canon/acts/act-{act}/ch{}", at.chapter.unwrap_or(0));
            self.path(&stem).exists() || self.path(&format!("{stem}-outline.md")).exists()
        };
        at.act = acts.iter().find(holds).or(acts.first()).copied().or(at.act);
        at.artifact()
    }
}

/// A file of the story as it was when read. It may be missing.
#[derive(Debug, Clone)]
pub struct File {
    pub relative: String,
    pub path: PathBuf,
    pub bytes: Option<Vec<u8>>,
    pub text: String,
    form: text::Form,
}

impl File {
    pub fn exists(&self) -> bool {
        self.bytes.is_some()
    }

    /// Reads it as YAML, and names it in any fault.
    fn yaml<T>(&self, read: impl FnOnce(&Node) -> Result<T, Fault>) -> Result<T> {
        let whole = text::yaml::parse(&self.text).and_then(|root| {
            root.repeated_keys().into_iter().next().map_or_else(|| read(root.map("the file")?), Err)
        });
        whole.map_err(|fault| fault.in_file(&self.path))
    }

    /// Its text after each edit in turn.
    fn edited(&self, edits: &[Edit]) -> Result<String> {
        yaml_edits::edit(&self.text, edits).map_err(|fault| fault.in_file(&self.path))
    }
}

pub fn is_readme(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.to_lowercase().starts_with("readme"))
}

/// A key under which `ch2` sorts before `ch10`.
pub fn natural(name: &str) -> String {
    let parts = pattern!(r"[0-9]+|[^0-9]+").find_iter(name).map(|part| part.as_str());
    let padded = |part: &str| match part.starts_with(|c: char| c.is_ascii_digit()) {
        true => format!("{part:0>12}"),
        false => part.to_lowercase(),
    };
    parts.map(padded).collect()
}

/// Lower-case letters and digits, joined by hyphens, short enough for a file name.
pub fn slug(name: &str) -> String {
    let name: String = text::fold_lower(name).replace('\'', "").chars().take(60).collect();
    text::bare_words(&name).collect::<Vec<_>>().join("-")
}

/// A short fingerprint of a text.
pub fn fingerprint(text: &str) -> String {
    files::digest(text)[..12].to_owned()
}
