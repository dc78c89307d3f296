//! Reading files, within the size limits and with errors that name the file.

use std::{
    fs::{File, OpenOptions},
    io::{self, Read},
    os::unix::fs::{FileTypeExt, OpenOptionsExt},
    path::Path,
};

use rustix::fs::OFlags;
use sha2::{Digest, Sha256};

use crate::{
    Error, Result,
    text::decode::{Decoded, TEXT_LIMIT, decode},
};

/// A text file that a person may have saved in any form.
pub fn read_text(path: &Path) -> Result<Decoded> {
    decode_file(path, &read(path, TEXT_LIMIT)?)
}

/// As [`read_text`], with `None` for a file that does not exist.
pub fn read_text_if_present(path: &Path) -> Result<Option<Decoded>> {
    read_if_present(path, TEXT_LIMIT)?.map(|bytes| decode_file(path, &bytes)).transpose()
}

/// Decodes bytes that were read from `path`.
pub fn decode_file(path: &Path, bytes: &[u8]) -> Result<Decoded> {
    decode(bytes).map_err(|cause| {
        Error::attention(format!("cannot read {}: {cause}", path.display()))
            .hint("save it as UTF-8 text")
            .caused_by(cause)
    })
}

/// A file's bytes. One above `limit` is refused unread.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_if_present(path, limit)?.ok_or_else(|| {
        Error::io("read", path, io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
    })
}

/// As [`read`], with `None` for a file that does not exist.
pub fn read_if_present(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let failed = |cause| Error::io("read", path, cause);
    let file = match open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(failed)?,
    };
    let facts = file.metadata().map_err(failed)?;
    if facts.len() > limit {
        return Err(too_large(path, limit));
    }
    let mut bytes = Vec::new();
    let room = bytes.try_reserve_exact(usize::try_from(facts.len()).unwrap_or(usize::MAX));
    room.map_err(|_| failed(io::ErrorKind::OutOfMemory.into()))?;
    // A pipe or a device reports no length, so the read itself is bounded too.
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(path, limit));
    }
    if bytes.is_empty() && facts.file_type().is_fifo() {
        return Err(failed(io::Error::other("it is a pipe, and nothing was written to it")));
    }
    Ok(Some(bytes))
}

/// Opening a named pipe in the usual way would wait for ever for a writer.
fn open(path: &Path) -> io::Result<File> {
    let at_once = OFlags::NONBLOCK.bits().cast_signed();
    let file = OpenOptions::new().read(true).custom_flags(at_once).open(path)?;
    rustix::fs::fcntl_setfl(&file, OFlags::empty())?;
    Ok(file)
}

fn too_large(path: &Path, limit: u64) -> Error {
    let (path, mib) = (path.display(), limit >> 20);
    Error::attention(format!("cannot read {path}: it is larger than the {mib} MiB limit"))
        .hint("split it, or move it away")
}

/// SHA-256, in lower-case hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
