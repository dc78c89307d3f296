//! Kernel locks. They end with their process, so their files are never deleted.

use std::{
    fs::{File, OpenOptions},
    io,
    os::unix::fs::FileExt as _,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use fs2::FileExt;

use crate::{Error, Result, Stamp};

/// An exclusive lock, released when dropped.
#[must_use]
pub struct Lock(File);

impl Lock {
    /// The lock, or `None` if another process still holds it after `patience`.
    pub(crate) fn take(path: &Path, patience: Duration) -> Result<Option<Self>> {
        let failed = |cause| Error::io("lock", path, cause);
        let mut options = OpenOptions::new();
        options.create(true).write(true).truncate(false);
        let file = options.open(path).map_err(failed)?;
        let started = Instant::now();
        loop {
            match FileExt::try_lock_exclusive(&file) {
                Ok(()) => return Ok(Some(Self(file))),
                Err(cause) if cause.kind() != io::ErrorKind::WouldBlock => {
                    return Err(failed(cause));
                }
                Err(_) if started.elapsed() >= patience => return Ok(None),
                Err(_) => thread::sleep(
                    (started.elapsed() / 10)
                        .clamp(Duration::from_millis(1), Duration::from_millis(100)),
                ),
            }
        }
    }

    /// Waits for the lock as long as it takes, and says so.
    pub(crate) fn wait(path: &Path) -> Result<Self> {
        let mut patience = Duration::from_millis(200);
        loop {
            if let Some(lock) = Self::take(path, patience)? {
                return Ok(lock);
            }
            crate::say(format!("Waiting for {}, which another run holds.", path.display()));
            patience = Duration::from_secs(60);
        }
    }

    /// Notes in the file when its holder last made progress, for `status`.
    pub(crate) fn mark(&self, now: Stamp) {
        let _ = self.0.write_all_at(now.to_string().as_bytes(), 0);
    }

    pub(crate) fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| {
            FileExt::try_lock_shared(&file).is_err_and(|e| e.kind() == io::ErrorKind::WouldBlock)
        })
    }

    /// The holder's last [`Self::mark`].
    pub(crate) fn marked(path: &Path) -> Option<Stamp> {
        std::fs::read_to_string(path).ok()?.parse().ok()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.set_len(0);
        // A child that is being spawned shares the descriptor for a moment, so closing is not enough.
        let _ = FileExt::unlock(&self.0);
    }
}
