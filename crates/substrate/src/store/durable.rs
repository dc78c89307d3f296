//! The one function through which every write goes, and the fail point that tests set in it.

use std::{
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

/// Whether a write must survive a power cut. Caches and the idle tick's notes need not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flush {
    Yes,
    No,
}

pub(crate) fn perform(path: &Path, op: Op<'_>, flush: Flush) -> Result<()> {
    let run = || {
        // A full disk can still delete.
        if let Some(fault) = Fault::due(path, !matches!(op, Op::Remove)) {
            // Half of the bytes arrive, as they may in a real crash.
            match op {
                Op::Create(bytes) => {
                    execute(path, Op::Create(&bytes[..bytes.len() / 2]), Flush::No)?
                }
                Op::Append(bytes) => {
                    execute(path, Op::Append(&bytes[..bytes.len() / 2]), Flush::No)?
                }
                Op::RenameFrom(_) | Op::Remove => {}
            }
            return Err(fault.strike());
        }
        execute(path, op, flush)
    };
    run().map_err(|cause| {
        Error::io(if matches!(op, Op::Remove) { "remove" } else { "write" }, path, cause)
    })
}

fn execute(path: &Path, op: Op<'_>, flush: Flush) -> io::Result<()> {
    match op {
        Op::Create(bytes) | Op::Append(bytes) => {
            let append = matches!(op, Op::Append(_));
            let mut options = OpenOptions::new();
            options.create(true).write(true).append(append).truncate(!append);
            let mut file = options.open(path)?;
            file.write_all(bytes)?;
            if flush == Flush::Yes {
                file.sync_data()?;
            }
            return Ok(());
        }
        Op::RenameFrom(source) => fs::rename(source, path)?,
        Op::Remove => match fs::symlink_metadata(path) {
            Ok(entry) if entry.is_dir() => fs::remove_dir_all(path)?,
            Ok(_) => fs::remove_file(path)?,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(cause) => return Err(cause),
        },
    }
    if flush == Flush::Yes {
        sync_folder_of(path);
    }
    Ok(())
}

/// Best effort: some network and shared-folder file systems cannot sync a directory.
pub(crate) fn sync_folder_of(path: &Path) {
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        let _ = folder.sync_all();
    }
}

pub(crate) fn create_folder_of(path: &Path) -> Result<()> {
    let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) else {
        return Ok(());
    };
    fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
    sync_folder_of(folder);
    Ok(())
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
    perform(&staged, Op::Create(bytes), Flush::No)?;
    perform(path, Op::RenameFrom(&staged), Flush::No)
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
