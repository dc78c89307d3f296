//! The one function through which every write goes, and the fail point that tests set in it.

use std::{
    collections::BTreeSet,
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) enum Op<'a> {
    Create(&'a [u8]),
    Append(&'a [u8]),
    RenameFrom(&'a Path),
    Remove,
}

/// A write that must survive a power cut is followed by [`flush`].
pub(crate) fn perform(path: &Path, op: Op<'_>) -> Result<()> {
    let run = || {
        // A full disk can still delete.
        if let Some(fault) = Fault::due(path, !matches!(op, Op::Remove)) {
            // Half of the bytes arrive, as they may in a real crash.
            match op {
                Op::Create(bytes) => execute(path, Op::Create(&bytes[..bytes.len() / 2]))?,
                Op::Append(bytes) => execute(path, Op::Append(&bytes[..bytes.len() / 2]))?,
                Op::RenameFrom(_) | Op::Remove => {}
            }
            return Err(fault.strike());
        }
        execute(path, op)
    };
    run().map_err(|cause| {
        Error::io(if matches!(op, Op::Remove) { "remove" } else { "write" }, path, cause)
    })
}

fn execute(path: &Path, op: Op<'_>) -> io::Result<()> {
    match op {
        Op::Create(bytes) => fs::write(path, bytes),
        Op::Append(bytes) => {
            OpenOptions::new().create(true).append(true).open(path)?.write_all(bytes)
        }
        Op::RenameFrom(source) => fs::rename(source, path),
        Op::Remove => match fs::symlink_metadata(path) {
            Ok(entry) if entry.is_dir() => fs::remove_dir_all(path),
            Ok(_) => fs::remove_file(path),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(cause) => Err(cause),
        },
    }
}

/// Waits until these files' contents and these folders' entries are on the disk.
///
/// They are flushed side by side, so that the file system can serve them with one commit.
pub(crate) fn flush(paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    const AT_ONCE: usize = 8;
    let paths = Vec::from_iter(BTreeSet::from_iter(paths));
    let sync = |paths: &[PathBuf]| {
        paths.iter().try_for_each(|path| match File::open(path).and_then(|file| file.sync_all()) {
            // Some network and shared-folder file systems cannot sync a folder.
            Err(cause) if path.is_file() => Err(Error::io("write", path, cause)),
            _ => Ok(()),
        })
    };
    std::thread::scope(|scope| {
        let mut shares = paths.chunks(paths.len().div_ceil(AT_ONCE).max(1));
        let own = shares.next().unwrap_or_default();
        let others: Vec<_> = shares.map(|share| scope.spawn(move || sync(share))).collect();
        sync(own)?;
        others.into_iter().try_for_each(|other| other.join().unwrap_or(Ok(())))
    })
}

pub(crate) fn folder_of(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_owned()
}

pub(crate) fn create_folder_of(path: &Path) -> Result<()> {
    let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) else {
        return Ok(());
    };
    fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
    flush([folder_of(folder)])
}

/// Where a file's next content waits: beside it, so that the rename stays on one file system.
pub(crate) fn staged_path(path: &Path) -> PathBuf {
    let name = crate::files::digest(path.file_name().unwrap_or_default().as_encoded_bytes());
    path.with_file_name(format!(".{}.staged", &name[..16]))
}

/// Replaces one file atomically, without a journal or a flush. The caller holds a lock.
pub(crate) fn replace_unflushed(path: &Path, bytes: &[u8]) -> Result<()> {
    create_folder_of(path)?;
    let staged = staged_path(path);
    perform(&staged, Op::Create(bytes))?;
    perform(path, Op::RenameFrom(&staged))
}

/// Adds a point to the kill and full-disk sweeps. Call it just after an outside effect.
pub fn fail_point(name: &str) -> Result<()> {
    match Fault::due(Path::new(name), true) {
        Some(fault) => Err(Error::io("record", name, fault.strike())),
        None => Ok(()),
    }
}

/// `SIBLINGS_FAIL_AT=kill:N` kills the process at its Nth write, and `full:N` fills the disk
/// from that write on. Release builds ignore it.
#[derive(Clone, Copy)]
enum Fault {
    Kill,
    Full,
}

impl Fault {
    fn due(place: &Path, needs_space: bool) -> Option<Self> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        static PLAN: LazyLock<Option<(Fault, u64)>> = LazyLock::new(|| {
            let plan = std::env::var("SIBLINGS_FAIL_AT").ok().filter(|_| cfg!(debug_assertions))?;
            match plan.split_once(':')? {
                ("kill", at) => Some((Fault::Kill, at.parse().ok()?)),
                ("full", at) => Some((Fault::Full, at.parse().ok()?)),
                _ => None,
            }
        });
        let (fault, at) = (*PLAN)?;
        let write = WRITES.fetch_add(1, Ordering::SeqCst) + 1;
        if write == at {
            crate::say(format!("fail point {at}: {}", place.display()));
        }
        (write >= at && (needs_space || matches!(fault, Self::Kill))).then_some(fault)
    }

    fn strike(self) -> io::Error {
        if matches!(self, Self::Kill) {
            let _ = rustix::process::kill_process(
                rustix::process::getpid(),
                rustix::process::Signal::KILL,
            );
        }
        rustix::io::Errno::NOSPC.into()
    }
}
