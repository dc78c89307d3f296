//! One version of a model: the size and checksum of each file, by which a copy is known to be whole.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use substrate::{Error, Result};

use crate::neural::folder::hash;
use crate::neural::settings::Name;
use crate::neural::task::Task;

const FILE: &str = "manifest.json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// A commit of the model's repository.
    pub revision: String,
    /// In the order of [`FILES`](crate::neural::folder::FILES).
    pub files: [Listing; 3],
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Listing {
    pub size: u64,
    pub checksum: Checksum,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Checksum {
    Sha256(String),
    /// The hub knows a small file only by its id in git.
    GitBlob(String),
}

impl Manifest {
    /// A default model is pinned here, so neither the hub nor a mirror can change it. Another
    /// stays at the version that was first seen. A damaged record is as good as none.
    pub fn known(task: Task, name: &Name, folder: &Path) -> Option<Self> {
        if name.to_string() != task.default_model() {
            return serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok();
        }
        let (revision, files) = match task {
            Task::Entailment => (
                "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
                [
                    (1_090, "a6c616d6dabeacf90fd0e776c741d3f0f30a05533ccf0bd3b5b62e94cfaa8d57"),
                    (8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
                    (
                        368_877_646,
                        "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
                    ),
                ],
            ),
            Task::Similarity => (
                "c9745ed1d9f207416be6d2e6f8de32d1f16199bf",
                [
                    (612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
                    (466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
                    (
                        90_868_376,
                        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
                    ),
                ],
            ),
        };
        Some(Self {
            revision: revision.to_owned(),
            files: files
                .map(|(size, sum)| Listing { size, checksum: Checksum::Sha256(sum.into()) }),
        })
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(FILE);
        fs::write(&path, serde_json::json!(self).to_string())
            .map_err(|cause| Error::io("write", &path, cause))
    }

    /// Lets the next try ask the hub afresh.
    pub fn forget(folder: &Path) {
        drop(fs::remove_file(folder.join(FILE)));
    }
}

impl Listing {
    pub fn has_size_of(&self, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|file| file.len() == self.size)
    }

    pub fn matches(&self, path: &Path) -> Result<bool> {
        Ok(self.has_size_of(path)
            && match &self.checksum {
                Checksum::Sha256(sum) => hash(path, Sha256::new())? == *sum,
                Checksum::GitBlob(id) => {
                    hash(path, Sha1::new_with_prefix(format!("blob {}\0", self.size)))? == *id
                }
            })
    }
}

impl Checksum {
    pub fn from_etag(etag: &str) -> Option<Self> {
        let digits = etag.trim_start_matches("W/").trim_matches('"').to_ascii_lowercase();
        match digits.len() {
            _ if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => None,
            40 => Some(Self::GitBlob(digits)),
            64 => Some(Self::Sha256(digits)),
            _ => None,
        }
    }
}
