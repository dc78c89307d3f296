//! What the model has already said, so that judging which was cut short goes on where it stopped.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use substrate::{Result, View, files};

use super::{Odds, Pair};

const FILE: &str = "nli.json";
/// Some twenty papers' worth. Beyond that it starts afresh.
const MOST_PAIRS: usize = 5_000;

pub struct Memory<'a> {
    model: &'a str,
    odds: Mutex<HashMap<String, Odds>>,
}

impl<'a> Memory<'a> {
    pub fn load(cx: &View, model: &'a str) -> Self {
        let saved = cx.load_cache(FILE).and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let odds = saved.filter(|odds: &HashMap<_, _>| odds.len() < MOST_PAIRS);
        Self { model, odds: Mutex::new(odds.unwrap_or_default()) }
    }

    pub fn recall(&self, pair: &Pair, ask: impl FnOnce() -> Result<Odds>) -> Result<Odds> {
        let key = files::digest([self.model, &pair.premise, &pair.claim].join("\0"));
        let known = self.odds().get(&key).copied();
        let odds = known.map_or_else(ask, Ok)?;
        self.odds().insert(key, odds);
        Ok(odds)
    }

    pub fn count(&self) -> usize {
        self.odds().len()
    }

    pub fn save(&self, cx: &View) {
        cx.save_cache(FILE, serde_json::json!(*self.odds()).to_string().as_bytes());
    }

    fn odds(&self) -> MutexGuard<'_, HashMap<String, Odds>> {
        self.odds.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
