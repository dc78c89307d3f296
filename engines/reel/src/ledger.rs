//! `reels.json`: which papers were rendered or skipped, so that a renamed paper is known and our files are told from others'.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use substrate::Stamp;
use substrate::artifact::Fingerprint;
use substrate::papers::Entry;
use substrate::store::{Stored, Versioned};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub rendered: BTreeMap<String, Rendered>,
    pub skipped: BTreeMap<String, Fingerprint>,
    /// When each paper that waited at the last render was first seen. Any other is new.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub arrived: BTreeMap<String, Stamp>,
    /// The `library` setting at the last render, or empty for the default. Before this was kept, it is taken to be unchanged.
    #[serde(default)]
    pub library: Option<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rendered {
    pub fingerprint: Fingerprint,
    /// As in the reel's record, which the operator may delete to have it rendered again.
    pub digests: BTreeSet<String>,
}

impl Versioned for Ledger {
    const VERSION: u32 = 1;
}

impl Stored for Ledger {
    const FILE: &'static str = "reels.json";
}

impl Ledger {
    pub fn is_skipped(&self, entry: &Entry) -> bool {
        self.skipped.iter().any(|(slug, fingerprint)| entry.is(slug, fingerprint))
    }
}
