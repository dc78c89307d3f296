//! Reading files, within the size limits and with errors that name the file.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use sha2::{Digest, Sha256};

use crate::{
    Error, Result,
    text::decode::{Decoded, TEXT_LIMIT, decode},
};

/// A text file that a person may have saved in any form.
pub fn read_text(path: &Path) -> Result<Decoded> {
    read_text_if_present(path)?.ok_or_else(|| {
        Error::io("read", path, io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
    })
}

pub fn read_text_if_present(path: &Path) -> Result<Option<Decoded>> {
    read_if_present(path, TEXT_LIMIT)?.map(|bytes| decode_file(path, &bytes)).transpose()
}

/// Decodes bytes that were read from `path`.
pub fn decode_file(path: &Path, bytes: &[u8]) -> Result<Decoded> {
    decode(bytes).map_err(|cause| {
        Error::attention(format!("cannot read {}: {cause}", path.display()))
            .hint("save it as UTF-8 text")
    })
}

/// A file's bytes, or `None` if it does not exist. One above `limit` is refused unread.
pub fn read_if_present(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let failed = |cause| Error::io("read", path, cause);
    let file = match File::open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(failed)?,
    };
    let length = file.metadata().map_err(failed)?.len();
    if length <= limit {
        // A pipe reports no length, so the read itself is bounded too.
        let mut bytes = Vec::with_capacity(usize::try_from(length).unwrap_or(0));
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
        if bytes.len() as u64 <= limit {
            return Ok(Some(bytes));
        }
    }
    let (path, mib) = (path.display(), limit >> 20);
    Err(Error::attention(format!("cannot read {path}: it is larger than the {mib} MiB limit"))
        .hint("split it, or move it away"))
}

/// SHA-256, in lower-case hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
