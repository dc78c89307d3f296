//! The operator's own folder of sources.

use std::{
    fs,
    path::{Path, PathBuf},
};

use substrate::{Error, Result, View, files};

use super::{Format, Source};

/// What a folder holds. Hidden files are passed over, and links to folders are not followed.
#[derive(Debug, Default)]
pub struct Listing {
    /// In order of path.
    pub files: Vec<File>,
    /// One line for each document that cannot be used, saying why.
    pub skipped: Vec<String>,
}

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    /// Its path inside the folder.
    name: String,
    format: Format,
}

pub fn list(folder: &Path) -> Result<Listing> {
    require(folder)?;
    let mut listing = Listing::default();
    let mut pending = vec![folder.to_owned()];
    while let Some(dir) = pending.pop() {
        let entries =
            match fs::read_dir(&dir).and_then(Iterator::collect::<std::io::Result<Vec<_>>>) {
                Ok(entries) => entries,
                Err(cause) => {
                    listing.skipped.push(Error::io("read", &dir, cause).message().to_owned());
                    continue;
                }
            };
        for entry in
            entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(entry.path());
            } else if entry.path().is_file() {
                listing.add(folder, entry.path());
            }
        }
    }
    listing.files.sort_by(|a, b| a.name.cmp(&b.name));
    listing.skipped.sort();
    Ok(listing)
}

pub fn require(folder: &Path) -> Result<()> {
    fs::read_dir(folder).map(drop).map_err(|cause| {
        Error::io("read the source folder", folder, cause)
            .hint("restore it, or name another with `research init --set sources.folder=DIR`")
    })
}

impl Listing {
    fn add(&mut self, folder: &Path, path: PathBuf) {
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
        if let Some(format) = Format::of(&path) {
            self.files.push(File { path, name, format });
        } else if ["doc", "docx", "epub", "odt", "rst", "rtf"]
            .iter()
            .any(|kind| name.to_lowercase().ends_with(kind))
        {
            self.skipped.push(format!("{name} is not Markdown, text, HTML or PDF"));
        }
    }
}

impl File {
    pub fn at(folder: Option<&Path>, path: &Path) -> Result<Self, String> {
        let mut listing = Listing::default();
        listing.add(folder.unwrap_or(Path::new("")), path.to_owned());
        listing.files.pop().ok_or(format!("{} is not Markdown, text, HTML or PDF", path.display()))
    }

    pub fn is_pdf(&self) -> bool {
        self.format == Format::Pdf
    }

    /// The error is one line for [`Listing::skipped`].
    pub fn source(&self, cx: &View) -> Result<Source, String> {
        let unreadable = |error: Error| error.message().to_owned();
        let source = if self.is_pdf() {
            let pdf = cx.documents().read(&self.path).map_err(|cause| cause.to_string());
            pdf.map(|pdf| Source::from_pdf(&self.name, pdf, cx.now()))
        } else {
            let text = files::read_text(&self.path).map_err(unreadable)?.text;
            Source::from_text(&self.name, &text, self.format, cx.now())
        };
        source.map_err(|cause| format!("{}: {cause}", self.name))
    }
}
