//! What can be told of a Quotable without a model.

use super::Quotable;
use crate::pattern;
use crate::text::{is_self_contained, names, numbers};

/// What an engine weighs when it chooses among Quotables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Facts {
    pub words: usize,
    pub number: bool,
    pub name: bool,
    /// It has a code span, an address or an identifier, none of which reads well aloud.
    pub code: bool,
    pub self_contained: bool,
}

impl Quotable {
    /// What can be told of it without a model.
    pub fn facts(&self) -> Facts {
        let words = self.text.split_whitespace();
        Facts {
            words: words.filter(|word| word.contains(char::is_alphanumeric)).count(),
            number: !numbers(&self.text).is_empty(),
            name: !names(&self.text).is_empty(),
            code: self.code || pattern!(r"://|\w_\w|\w\(\)|[{}]").is_match(&self.text),
            self_contained: is_self_contained(&self.text),
        }
    }
}
