//! The word counts on the page. Each takes a parse of the Markdown, so they are cached.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use substrate::{View, files};

use crate::{candidate, project::Project, rules::Structure};

/// The counts of one loop's candidates.
pub struct WordCounts<'a> {
    structure: &'a Structure,
    name: String,
    cached: Cached,
    has_grown: bool,
}

#[derive(Serialize, Deserialize)]
struct Cached {
    /// All that a count depends on but its text: the program's version and the required headings.
    basis: (String, Vec<String>),
    /// By candidate id, which is a digest of the text.
    counts: BTreeMap<String, usize>,
}

impl<'a> WordCounts<'a> {
    pub fn load(cx: &View, project: &'a Project) -> Self {
        let structure = &project.rules.structure;
        let folder = files::digest(project.folder.as_os_str().as_encoded_bytes());
        let name = format!("words-{folder:.12}.json");
        let basis = (env!("CARGO_PKG_VERSION").to_owned(), structure.headings.clone());
        let cached = cx.load_cache(&name).and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let cached = cached.filter(|cached: &Cached| cached.basis == basis);
        let cached = cached.unwrap_or(Cached { basis, counts: BTreeMap::new() });
        Self { structure, name, cached, has_grown: false }
    }

    pub fn of(&mut self, id: &str, text: &str) -> usize {
        *self.cached.counts.entry(id.to_owned()).or_insert_with(|| {
            self.has_grown = true;
            candidate::words(text, self.structure)
        })
    }

    pub fn save(self, cx: &View) {
        if self.has_grown
            && let Ok(bytes) = serde_json::to_vec(&self.cached)
        {
            cx.save_cache(&self.name, &bytes);
        }
    }
}
