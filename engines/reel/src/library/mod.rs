//! The library: the folder of finished reels, which may be shared with the operator's own files.

mod captions;
mod gallery;
mod note;
mod record;
mod subtitles;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use substrate::store::{Transaction, from_json};
use substrate::{Error, Event, Result, View, files};

pub use captions::Captions;
pub use note::web_address;
pub use record::{Quoted, Record, to_millisecond};

use crate::events::EventKind;
use crate::film::Film;
use crate::ledger::{Ledger, Rendered};

/// A reel cannot be saved while someone else's file has one of these names. A note can be done without.
const ESSENTIAL: [&str; 4] = ["mp4", "srt", "vtt", "jpg"];
/// More bytes than any reel.
pub const LARGEST: u64 = 1 << 29;
const GALLERY: &str = "index.html";

pub struct Library {
    dir: PathBuf,
    /// As the ledger knows it, which holds when the home is moved.
    name: PathBuf,
    is_configured: bool,
}

/// What a render made, ready to be saved.
pub struct Made<'a> {
    pub record: Record,
    pub film: &'a Film,
    pub video: Vec<u8>,
    pub poster: Vec<u8>,
}

/// What is at one of our file names.
enum Occupant {
    Nobody,
    Ours(Vec<u8>),
    Theirs,
}

impl Library {
    pub fn at(cx: &View, configured: Option<&Path>) -> Self {
        let dir = configured.map_or_else(|| cx.dir().join("reels"), Path::to_owned);
        let name =
            configured.map_or(Path::new(""), |dir| dir.strip_prefix(cx.home()).unwrap_or(dir));
        Self { name: name.to_owned(), is_configured: configured.is_some(), dir }
    }

    /// The default library is created with its first reel. A configured one must exist: an unmounted disk is not an empty library.
    pub fn check_exists(&self) -> Result<()> {
        if self.is_configured && !self.dir.is_dir() {
            return Err(Error::attention(format!(
                "the library {} is missing or is not a folder",
                self.dir.display()
            ))
            .hint("mount or create it, or correct `library` in the settings"));
        }
        Ok(())
    }

    /// Nor is a folder that has no trace of the reels that were saved in it.
    pub fn check_mounted(&self, ledger: &Ledger) -> Result<()> {
        let is_same = ledger.library.as_ref().is_none_or(|name| *name == self.name);
        let has_trace = || {
            self.dir.join(GALLERY).exists()
                || ledger.rendered.keys().any(|slug| self.path(slug, "mp4").exists())
        };
        match ledger.rendered.keys().next() {
            Some(slug) if is_same && self.dir.is_dir() && !has_trace() => Err(Error::outage(format!(
                "the library {} has none of the reels that were saved in it, so it may not be mounted",
                self.dir.display()
            ))
            .hint(format!("mount it; if you emptied it, `reel render {} --force` starts it again", substrate::quote(slug)))),
            _ => Ok(()),
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn path(&self, slug: &str, extension: &str) -> PathBuf {
        self.dir.join(format!("{slug}.{extension}"))
    }

    /// The stem of every `.json` file.
    pub fn slugs(&self) -> Result<BTreeSet<String>> {
        let failed = |cause| Error::io("list", &self.dir, cause);
        let mut slugs = BTreeSet::new();
        let entries = match std::fs::read_dir(&self.dir) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(slugs),
            entries => entries.map_err(failed)?,
        };
        for entry in entries {
            let name = entry.map_err(failed)?.file_name();
            slugs.extend(
                name.to_str().and_then(|name| name.strip_suffix(".json")).map(str::to_owned),
            );
        }
        Ok(slugs)
    }

    /// A reel's record. One that is damaged, newer or someone else's is an error.
    pub fn record(&self, slug: &str) -> Result<Option<Record>> {
        let path = self.path(slug, "json");
        let read = |bytes: Vec<u8>| {
            let record: Record = from_json(&path, &bytes).map_err(|error| {
                error
                    .hint("it was left untouched; if it is not a newer reel's record, move it away")
            })?;
            // The file's name counts, since the operator may rename a reel.
            Ok(Record { slug: slug.to_owned(), ..record })
        };
        files::read_if_present(&path, 16 << 20)?.map(read).transpose()
    }

    /// Every readable record.
    pub fn records(&self) -> Result<Vec<Record>> {
        Ok(self.slugs()?.iter().filter_map(|slug| self.record(slug).ok().flatten()).collect())
    }

    /// Fails if saving this reel would replace a file that we did not write.
    pub fn check_free(&self, slug: &str, ledger: &Ledger) -> Result<()> {
        let ours = self.digests(slug, ledger)?;
        ESSENTIAL
            .iter()
            .try_for_each(|extension| replaceable(&self.path(slug, extension), &ours).map(drop))
    }

    /// Adds the whole reel to `change`, its record last, and returns the paths written.
    pub fn save(&self, change: &mut Transaction, made: Made) -> Result<Vec<PathBuf>> {
        let Made { mut record, film, video, poster } = made;
        let slug = record.slug.clone();
        let mut ledger: Ledger = change.load()?;
        let ours = self.digests(&slug, &ledger)?;
        let cues = subtitles::cues(film);
        let mut writes = Vec::new();
        for (extension, bytes) in ESSENTIAL.iter().zip([
            video,
            subtitles::srt(&cues).into(),
            subtitles::vtt(&cues).into(),
            poster,
        ]) {
            let path = self.path(&slug, extension);
            writes.push((replaceable(&path, &ours)?, path, bytes));
        }
        let (path, text) = (self.path(&slug, "md"), note::note(&record).into_bytes());
        match occupant(&path, &|bytes| ours.contains(&digest(bytes)))? {
            Occupant::Nobody => writes.push((None, path, text)),
            Occupant::Ours(was) => writes.push((Some(was), path, text)),
            Occupant::Theirs => log_kept(change, &slug, &path),
        }
        record.digests = writes.iter().map(|(_, _, bytes)| digest(bytes)).collect();

        let mut paths = Vec::new();
        for (was, path, bytes) in writes {
            change.replace(&path, was.as_deref(), bytes);
            paths.push(path);
        }
        let gallery = self.dir.join(GALLERY);
        if self.write_gallery(change, Some(&record))? {
            paths.push(gallery);
        } else {
            log_kept(change, &slug, &gallery);
        }
        change.save_at(self.path(&slug, "json"), &record)?;
        paths.push(self.path(&slug, "json"));
        ledger
            .rendered
            .insert(slug, Rendered { fingerprint: record.fingerprint, digests: record.digests });
        ledger.library = Some(self.name.clone());
        change.save(&ledger)?;
        Ok(paths)
    }

    /// Shows how the posts stand after `change`.
    pub fn refresh_gallery(&self, change: &mut Transaction) -> Result<()> {
        // Nothing is written onto an empty mount point.
        if self.dir.join(GALLERY).exists() {
            self.write_gallery(change, None)?;
        }
        Ok(())
    }

    /// What goes with a reel when it is posted: what its note says, or else what the note would say.
    pub fn captions(&self, record: &Record) -> Result<Captions> {
        let mut captions = Captions::of(record);
        if let Some(note) = files::read_text_if_present(&self.path(&record.slug, "md"))? {
            captions.read_from(&note.text);
        }
        Ok(captions)
    }

    /// Tells whether it was written, which a page of the owner's prevents.
    fn write_gallery(&self, change: &mut Transaction, new: Option<&Record>) -> Result<bool> {
        let path = self.dir.join(GALLERY);
        let was = match occupant(&path, &|bytes| {
            String::from_utf8_lossy(bytes).contains(gallery::SIGNATURE)
        })? {
            Occupant::Nobody => None,
            Occupant::Ours(was) => Some(was),
            Occupant::Theirs => return Ok(false),
        };
        let mut records = self.records()?;
        records.retain(|other| new.is_none_or(|new| new.slug != other.slug));
        records.extend(new.cloned());
        let page = gallery::page(&records, &change.load()?)?;
        change.replace(&path, was.as_deref(), page);
        Ok(true)
    }

    /// The digests of the files last written for this reel. Either the record or the ledger may have been lost.
    fn digests(&self, slug: &str, ledger: &Ledger) -> Result<BTreeSet<String>> {
        let mut digests = self.record(slug)?.map(|record| record.digests).unwrap_or_default();
        digests.extend(
            ledger.rendered.get(slug).into_iter().flat_map(|rendered| rendered.digests.clone()),
        );
        Ok(digests)
    }
}

fn log_kept(change: &mut Transaction, slug: &str, path: &Path) {
    let detail =
        format!("{} was written or edited by someone else, and is left as it is", path.display());
    substrate::say(&detail);
    change.log(Event::new(EventKind::Kept, slug, detail));
}

/// What `path` holds now, provided that we may replace it.
fn replaceable(path: &Path, ours: &BTreeSet<String>) -> Result<Option<Vec<u8>>> {
    match occupant(path, &|bytes| ours.contains(&digest(bytes)))? {
        Occupant::Nobody => Ok(None),
        Occupant::Ours(was) => Ok(Some(was)),
        Occupant::Theirs => Err(Error::bad_item(format!(
            "{} is in the way: reel did not write it, or it was edited since",
            path.display()
        ))
        .hint("move or rename it; it is never replaced")),
    }
}

fn occupant(path: &Path, is_ours: &dyn Fn(&[u8]) -> bool) -> Result<Occupant> {
    Ok(match path.symlink_metadata() {
        Ok(entry) if !entry.is_file() || entry.len() > LARGEST => Occupant::Theirs,
        _ => match files::read_if_present(path, LARGEST)? {
            None => Occupant::Nobody,
            Some(bytes) if is_ours(&bytes) => Occupant::Ours(bytes),
            Some(_) => Occupant::Theirs,
        },
    })
}

fn digest(bytes: &[u8]) -> String {
    files::digest(bytes).chars().take(16).collect()
}
