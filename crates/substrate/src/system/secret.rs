//! Keys, and their removal from anything shown or stored.

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

/// Shorter values are ordinary words and numbers, which must stay readable in the log.
const SHORTEST_HIDDEN: usize = 6;

static HIDDEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// A key. It has no `Display`, and [`redact`] knows it.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub(crate) fn new(value: &str) -> Self {
        if value.len() >= SHORTEST_HIDDEN {
            HIDDEN.lock().unwrap_or_else(PoisonError::into_inner).insert(value.to_owned());
        }
        Self(value.to_owned())
    }

    /// The key itself, to send.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[secret]")
    }
}

/// `text` without any secret that this process has read. The log and the terminal always go
/// through this; use it on outside text that is stored anywhere else.
pub fn redact(text: &str) -> String {
    let hidden = HIDDEN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut present: Vec<_> = hidden.iter().filter(|key| text.contains(key.as_str())).collect();
    present.sort_by_key(|key| std::cmp::Reverse(key.len()));
    present.into_iter().fold(text.to_owned(), |text, key| text.replace(key, "[secret]"))
}
