//! A folder of sources: listing it, and reading its files on all cores.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use walkdir::WalkDir;

use super::{
    error::ReadError,
    library::Library,
    pdf::Pdf,
    source::{Document, Format},
};
use crate::{Error, Program, files};

/// Part of each cached PDF's name, so that a better reader does not meet old results.
const READER: u32 = 4;
const LARGEST_PDF: u64 = 64 << 20;

/// What a folder holds. Hidden files and what editors leave behind are passed over.
#[derive(Debug, Default)]
pub struct Folder {
    /// The sources, in order of path.
    pub files: Vec<PathBuf>,
    /// BibTeX files.
    pub bibs: Vec<PathBuf>,
    /// Every other file.
    pub skipped: Vec<Skipped>,
}

/// A file, or a part of one, that was not used.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    /// The file.
    pub path: PathBuf,
    /// Why, without its name.
    pub cause: String,
}

impl Skipped {
    /// With the file's name taken out of the cause.
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string().replace(&format!("cannot read {}: ", path.display()), "");
        Self { path: path.to_owned(), cause }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl Folder {
    /// Lists all under `root`, links included, but for the engine's own files and folders.
    pub fn list(root: &Path, is_ours: &dyn Fn(&Path) -> bool) -> Self {
        let is_litter = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            name.starts_with(['.', '#'])
                || name.ends_with('~')
                || name.ends_with(".bak")
                || ["node_modules", "thumbs.db", "desktop.ini"].contains(&name.as_str())
        };
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !(is_litter(entry.path()) || is_ours(entry.path()))
        };
        let mut folder = Self::default();
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            match entry {
                Ok(entry) if !entry.file_type().is_file() => {}
                Ok(entry) if Format::of(entry.path()).is_some() => {
                    folder.files.push(entry.into_path())
                }
                Ok(entry)
                    if entry.path().extension().is_some_and(|e| e.eq_ignore_ascii_case("bib")) =>
                {
                    folder.bibs.push(entry.into_path())
                }
                Ok(entry) => folder.skipped.push(Skipped::new(entry.path(), ReadError::Format)),
                // A link that leads nowhere, such as an editor's lock, never meets the filter.
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map_or("it leads to a folder above it".to_owned(), ToString::to_string);
                    let path = error.path().filter(|path| *path == root || !is_litter(path));
                    folder.skipped.extend(path.map(|path| Skipped::new(path, cause)));
                }
            }
        }
        folder
    }
}

impl Library {
    /// The entries of these files. One that cannot be read costs only itself.
    pub fn read(bibs: &[PathBuf], skipped: &mut Vec<Skipped>) -> Self {
        let mut library = Self::default();
        for path in bibs {
            match files::read_text(path) {
                Ok(file) => skipped
                    .extend(library.add(&file.text).iter().map(|fault| Skipped::new(path, fault))),
                Err(error) => skipped.push(Skipped::new(path, error.message())),
            }
        }
        library
    }
}

/// What reading needs of the running engine.
pub(crate) trait Host: Sync {
    fn program(&self, name: &str) -> Program;
    fn load_cache(&self, name: &str) -> Option<Vec<u8>>;
    fn save_cache(&self, name: &str, bytes: &[u8]);
}

/// Reads sources. `cx.documents()` gives one.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub(crate) &'a dyn Host);

impl Reader<'_> {
    /// One file. A PDF is read once, until it changes.
    pub fn read(self, path: &Path) -> Result<Document, ReadError> {
        let format = Format::of(path).ok_or(ReadError::Format)?;
        if format != Format::Pdf {
            return Document::parse(path, &files::read_text(path)?.text, format);
        }
        let file = std::fs::metadata(path).map_err(|cause| Error::io("read", path, cause))?;
        let version = format!("{READER} {path:?} {} {:?}", file.len(), file.modified().ok());
        let name = format!("pdf-{}.json", &files::digest(version)[..24]);
        if let Some(pdf) =
            self.0.load_cache(&name).and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            return Ok(Document::of_pdf(path, pdf));
        }
        let pdf = Pdf::read(&|name| self.0.program(name), &files::read(path, LARGEST_PDF)?)?;
        self.0.save_cache(&name, &serde_json::to_vec(&pdf).unwrap_or_default());
        Ok(Document::of_pdf(path, pdf))
    }

    /// A PDF that was fetched.
    pub fn pdf(self, name: &Path, bytes: &[u8]) -> Result<Document, ReadError> {
        Ok(Document::of_pdf(name, Pdf::read(&|name| self.0.program(name), bytes)?))
    }

    /// Reads the files on all cores, and keeps only what `keep` makes of each, in their order.
    pub fn each<T: Send>(
        self,
        files: &[PathBuf],
        keep: impl Fn(&Path, Document) -> T + Sync,
    ) -> (Vec<T>, Vec<Skipped>) {
        let next = AtomicUsize::new(0);
        let read = || {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let kept = |file| self.read(file).map(|document| keep(file, document));
            turns.map_while(|at| Some((at, kept(files.get(at)?)))).collect::<Vec<_>>()
        };
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let readers: Vec<_> = (0..cores).map(|_| scope.spawn(read)).collect();
            let join = |reader: std::thread::ScopedJoinHandle<_>| {
                reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            readers.into_iter().flat_map(join).collect()
        });
        results.sort_by_key(|(at, _)| *at);
        let mut skipped = Vec::new();
        let kept = results.into_iter().filter_map(|(at, result)| {
            result.map_err(|cause| skipped.push(Skipped::new(&files[at], cause))).ok()
        });
        (kept.collect(), skipped)
    }
}
