//! What an engine needs of the front matter of a note that it edits or follows links from.

use super::{FrontMatter, find, wikilinks};

/// What stands inside the front matter, if there is any that closes, and the body.
pub fn split(text: &str) -> (Option<&str>, &str) {
    find(text).unwrap_or((None, text))
}

impl FrontMatter {
    /// Whether the key is there, in any letter case, even with no value.
    pub fn has(&self, key: &str) -> bool {
        self.root.values(key).next().is_some()
    }

    /// What stands inside each wikilink under a key, with any `|words`.
    pub fn links(&self, key: &str) -> Vec<String> {
        let items: Vec<_> = self.items(key).collect();
        let links = items.iter().flat_map(|item| wikilinks().captures_iter(item));
        links.map(|link| link[1].to_owned()).collect()
    }
}
