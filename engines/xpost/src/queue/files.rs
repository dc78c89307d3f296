//! The stored files beside the queue, which only a working tick reads.

use std::collections::{BTreeMap, BTreeSet};
use std::{path::Path, rc::Rc};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use substrate::artifact::Fingerprint;
use substrate::store::{Stored, Versioned, from_json};
use substrate::{Error, Result, View, files, papers};

use super::{History, Queue};
use crate::gist::{self, Gist};
use crate::post::Post;
use crate::publish::Trace;
use crate::{Xpost, paths};

/// `posts/<id>.json`: a post's text. It stays after publication, for the drift check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostFile {
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subtitle: Option<String>,
    /// The paper's address, as the post has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    pub post: Post,
    /// The last finding written to `drift-flags.md`, so that none is written twice.
    pub flagged: Option<String>,
}

impl Versioned for PostFile {
    const VERSION: u32 = 1;
}

impl PostFile {
    pub fn load(cx: &View, id: &str) -> Result<Self> {
        Self::expected(cx.load_at(paths::post(id))?, cx, id)
    }

    /// Turns a missing file into an error that names it.
    pub fn expected(found: Option<Self>, cx: &View, id: &str) -> Result<Self> {
        found.ok_or_else(|| {
            let path = cx.dir().join(paths::post(id));
            Error::attention(format!("the post's text, {}, is missing", path.display()))
                .hint(format!("restore it, or run `xpost retry {}`", substrate::quote(id)))
                .about(id)
        })
    }
}

/// `fingerprints.json`: how to recognise a known paper under another slug, and a finding in
/// other words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Known {
    #[serde(deserialize_with = "super::sorted::map")]
    pub papers: BTreeMap<String, Print>,
    /// For each post, the [`Gist`] of every Quotable in it, separated by spaces.
    #[serde(deserialize_with = "super::sorted::map")]
    pub quoted: BTreeMap<String, String>,
    /// Version 1 had only each Quotable's wording. [`Self::parse`] adds the rest from the posts.
    #[serde(default, skip_serializing)]
    wordings_only: bool,
}

impl Versioned for Known {
    const VERSION: u32 = 2;

    fn migrate(_: u32, known: &mut Value) -> Result<(), String> {
        known.as_object_mut().map(|known| known.insert("wordings_only".into(), true.into()));
        Ok(())
    }
}

impl Stored for Known {
    const FILE: &'static str = "fingerprints.json";
}

impl Xpost {
    /// The fingerprints as they are on disk now.
    pub(crate) fn known(&self, cx: &View) -> Result<Rc<Known>> {
        let path = cx.dir().join(Known::FILE);
        match files::read_if_present(&path, u64::MAX)? {
            Some(bytes) => self.known.get(bytes, |bytes| Known::parse(cx, &path, bytes)),
            None => Ok(Rc::default()),
        }
    }
}

impl Known {
    fn parse(cx: &View, path: &Path, bytes: &[u8]) -> Result<Self> {
        let mut known: Self = from_json(path, bytes)?;
        if std::mem::take(&mut known.wordings_only) {
            for (id, gists) in &mut known.quoted {
                // Where the text is lost, the wording alone still stops an exact repeat.
                if let Ok(file) = PostFile::load(cx, id) {
                    *gists = Self::gists(&file.post.quotes);
                }
            }
        }
        Ok(known)
    }

    pub fn gists(quotes: &[String]) -> String {
        quotes.iter().map(|quote| gist::of(quote)).collect::<Vec<_>>().join(" ")
    }

    /// The findings of every post but `except`, each with that post's id.
    pub fn findings(&self, except: &str) -> Vec<(&str, Gist<'_>)> {
        let others = self.quoted.iter().filter(|(id, _)| *id != except);
        let each = others.flat_map(|(id, gists)| gists.split(' ').map(move |gist| (id, gist)));
        each.map(|(id, gist)| (id.as_str(), Gist::read(gist))).collect()
    }

    /// How many single findings of a paper have been composed.
    pub fn sequels(&self, slug: &str) -> usize {
        self.quoted.range(format!("{slug}+")..format!("{slug},")).count()
    }

    /// The known paper of which `paper` is a rename or a copy.
    pub fn original(
        &self,
        queue: &Queue,
        history: &History,
        paper: &papers::Entry,
    ) -> Option<&str> {
        let passes_on = |slug: &str| {
            queue.entry(slug).is_some()
                || (queue.knows(history, slug) && history.standing(slug, &paper.blob).is_some())
        };
        let own = Print::of(&paper.fingerprint);
        let own: BTreeSet<u64> = own.hashes().collect();
        let mut others = self.papers.iter().filter(|(slug, print)| {
            **slug != paper.slug && print.hashes().any(|hash| own.contains(&hash))
        });
        others
            .find(|(slug, print)| paper.fingerprint.same_paper(&print.get()) && passes_on(slug))
            .map(|(slug, _)| slug.as_str())
    }
}

/// A fingerprint as it is stored. A change rewrites thousands, and needs none of them decoded.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Print(String);

impl Print {
    pub fn of(fingerprint: &Fingerprint) -> Self {
        Self(fingerprint.clone().into())
    }

    pub fn get(&self) -> Fingerprint {
        self.0.clone().try_into().unwrap_or_default()
    }

    /// Each Quotable's eight digits as they stand, to tell quickly that two papers share none.
    fn hashes(&self) -> impl Iterator<Item = u64> {
        self.0.as_bytes().as_chunks().0.iter().map(|digits| u64::from_ne_bytes(*digits))
    }
}

impl TryFrom<String> for Print {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        // Counting has no branch for each digit, and so is many times faster than `all`.
        let digits = text.bytes().filter(u8::is_ascii_hexdigit).count();
        let whole = digits == text.len() && digits.is_multiple_of(8);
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
    /// The newest id listed by a service with no calendar, where the next listing starts.
    pub newest: Option<String>,
}

impl Versioned for Seen {
    const VERSION: u32 = 1;
}

impl Stored for Seen {
    const FILE: &'static str = "service.json";
}
