//! Checking a YAML file that people edit, and reporting what is wrong in it.

use std::{collections::HashMap, path::Path};

use super::{Fault, Node};
use crate::Error;

impl Fault {
    /// The error that names the file as well.
    pub fn in_file(self, path: &Path) -> Error {
        Error::attention(format!("{}, {self}", path.display()))
            .hint(format!("{}; the file was left untouched", self.fix))
    }
}

impl Node {
    /// A fault for each key, at any depth, that its map has already.
    pub fn repeated_keys(&self) -> Vec<Fault> {
        let mut seen = HashMap::new();
        let own = self.entries().filter_map(|(key, line, _)| {
            let first = seen.insert(key.to_ascii_lowercase(), line)?;
            let cause = format!("`{key}` is already set on line {first}");
            Some(Fault::new(line, cause, "keep one of the two"))
        });
        own.chain(self.children().flat_map(Self::repeated_keys)).collect()
    }
}
