//! An engine's finding that it has nothing to do, kept for as long as the papers stay the same.
//!
//! Starting git and reading the index are most of an idle tick. Git's own files show that a local
//! branch has not moved. They only ever confirm a commit that git has named, and no work starts on
//! their word.

use std::{fs, ops::Range, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Papers, Repository};
use crate::{Instance, Stamp, files};

const FILE: &str = "idle.json";
/// What those files cannot show, such as a change in the user's git settings, waits no longer.
const LONGEST: Duration = Duration::from_secs(60 * 60);

#[derive(Serialize, Deserialize)]
struct Idle {
    /// A digest of the engine's key, the settings, the commit and the repository's config.
    grounds: String,
    holds: Range<Stamp>,
    reason: String,
}

impl Papers {
    /// Keeps the reason, if this run has read the papers from a local branch.
    pub fn save_idle(&self, cx: &Instance, key: u64, reason: &str) {
        let Some(Ok(Some(shelf))) = self.shelf.get() else { return };
        let Some((tip, grounds)) = self.grounds(cx, key) else { return };
        if shelf.snapshot.branch == self.settings.branch && shelf.commit() == tip {
            let until = shelf.changes_at.into_iter().fold(cx.now().plus(LONGEST), Stamp::min);
            let idle = Idle { grounds, holds: cx.now()..until, reason: reason.to_owned() };
            cx.save_cache(FILE, &serde_json::to_vec(&idle).unwrap_or_default());
        }
    }

    pub fn still_idle(&self, cx: &Instance, key: u64) -> Option<String> {
        let idle: Idle = serde_json::from_slice(&cx.load_cache(FILE)?).ok()?;
        let stands = idle.holds.contains(&cx.now()) && idle.grounds == self.grounds(cx, key)?.1;
        stands.then_some(idle.reason)
    }

    /// The branch's commit, and [`Idle::grounds`].
    fn grounds(&self, cx: &Instance, key: u64) -> Option<(String, String)> {
        let repository = self.repository(cx).ok()?.filter(|repository| !repository.is_mirror())?;
        let (tip, config) = (tip_on_disk(&repository)?, repository.checkout().config_digest()?);
        let (version, settings) = (env!("CARGO_PKG_VERSION"), &self.settings);
        let grounds = files::digest(format!("{version} {key} {settings:?} {tip} {config}"));
        Some((tip, grounds))
    }
}

/// `None` where git keeps the branch elsewhere: in a reftable, or for a linked work tree.
fn tip_on_disk(repository: &Repository) -> Option<String> {
    let (dir, name) = (repository.checkout().git_dir(), repository.branch_ref());
    if let Ok(loose) = fs::read_to_string(dir.join(&name)) {
        return Some(loose.trim().to_owned());
    }
    let packed = fs::read_to_string(dir.join("packed-refs")).ok()?;
    packed.lines().find_map(|line| line.strip_suffix(&name)?.strip_suffix(' ')).map(str::to_owned)
}
