//! Gives the reader of sources an engine's programs and its cache.

use super::View;
use crate::{
    Program,
    document::{Host, Reader},
};

impl View {
    /// The reader of sources.
    pub fn documents(&self) -> Reader<'_> {
        Reader(self)
    }
}

impl Host for View {
    fn program(&self, name: &str) -> Program {
        (**self).program(name)
    }

    fn load_cache(&self, name: &str) -> Option<Vec<u8>> {
        (**self).load_cache(name)
    }

    fn save_cache(&self, name: &str, bytes: &[u8]) {
        (**self).save_cache(name, bytes);
    }
}
