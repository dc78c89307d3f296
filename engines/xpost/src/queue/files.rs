//! The stored files beside the queue, which only a working tick reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use substrate::artifact::Fingerprint;
use substrate::store::{Stored, Versioned};
use substrate::{Error, Result, papers};

use super::Queue;
use crate::compose::Post;
use crate::publish::Trace;

/// `posts/<slug>.json`: a post's text. It stays after publication, for the drift check.
#[derive(Debug, Serialize, Deserialize)]
pub struct PostFile {
    pub title: String,
    pub post: Post,
    /// The last finding written to `drift-flags.md`, so that none is written twice.
    pub flagged: Option<String>,
}

impl Versioned for PostFile {
    const VERSION: u32 = 1;
}

impl PostFile {
    pub fn path(slug: &str) -> PathBuf {
        named("posts", slug, "json")
    }

    /// Turns a missing file into an error that names it.
    pub fn expected(found: Option<Self>, dir: &Path, slug: &str) -> Result<Self> {
        found.ok_or_else(|| {
            let quoted = substrate::quote(slug);
            Error::attention(format!(
                "the post's text, {}, is missing",
                dir.join(Self::path(slug)).display()
            ))
            .hint(format!(
                "restore it, or run `xpost cancel {quoted}` and then `xpost retry {quoted}`"
            ))
            .about(slug)
        })
    }
}

/// Where `edit` keeps a person's text until it passes the checks.
pub fn editing(slug: &str) -> PathBuf {
    named("editing", slug, "txt")
}

/// The file for `slug` in `folder`. A slug may fill a whole file name, so a long one is shortened.
pub fn named(folder: &str, slug: &str, extension: &str) -> PathBuf {
    let name = match slug.len() {
        ..=200 => format!("{slug}.{extension}"),
        _ => format!("{}.{extension}", substrate::files::digest(slug)),
    };
    Path::new(folder).join(name)
}

/// `fingerprints.json`: how to recognise each known paper under another slug.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Known {
    pub papers: BTreeMap<String, Print>,
    /// For each paper with a post, the digests of the Quotables in it, separated by spaces.
    pub quoted: BTreeMap<String, String>,
}

impl Versioned for Known {
    const VERSION: u32 = 1;
}

impl Stored for Known {
    const FILE: &'static str = "fingerprints.json";
}

impl Known {
    /// The known paper of which `paper` is a rename or a copy.
    pub fn original(&self, queue: &Queue, paper: &papers::Entry) -> Option<&str> {
        let passes_on = |slug: &str| {
            queue.entry(slug).is_some()
                || (queue.knows(slug) && queue.record(slug, &paper.blob).is_some())
        };
        let mut others = self.papers.iter().filter(|(slug, _)| **slug != paper.slug);
        others
            .find(|(slug, print)| paper.fingerprint.same_paper(&print.get()) && passes_on(slug))
            .map(|(slug, _)| slug.as_str())
    }

    /// Whether another paper's post has the Quotable with this digest.
    pub fn is_quoted(&self, slug: &str, digest: &str) -> bool {
        self.quoted.iter().any(|(other, digests)| other != slug && digests.contains(digest))
    }
}

/// A fingerprint as it is stored. A change rewrites thousands, and needs none of them decoded.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Print(String);

impl Print {
    pub fn of(fingerprint: &Fingerprint) -> Self {
        Self(fingerprint.clone().into())
    }

    pub fn get(&self) -> Fingerprint {
        self.0.clone().try_into().unwrap_or_default()
    }
}

impl TryFrom<String> for Print {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let whole =
            text.len().is_multiple_of(8) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        whole.then_some(Self(text)).ok_or("a fingerprint is groups of eight hexadecimal digits")
    }
}

/// `service.json`: what has been seen at the live service.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Seen {
    /// The ids of everything that xpost has created there.
    pub ours: BTreeSet<String>,
    /// Every other post, by id.
    pub others: BTreeMap<String, Trace>,
    /// The newest id listed from X, where the next listing starts.
    pub newest: Option<String>,
}

impl Versioned for Seen {
    const VERSION: u32 = 1;
}

impl Stored for Seen {
    const FILE: &'static str = "service.json";
}
