//! Reading the story's YAML files, in which a value of the wrong shape is a fault.

use std::str::FromStr;

use substrate::text::yaml::{Fault, Node, Value};

pub trait Shaped {
    /// This node, which must be a map. `name` is what to call it.
    fn map(&self, name: &str) -> Result<&Node, Fault>;
    /// The map under `key`, which is empty if there is none.
    fn section(&self, key: &str) -> Result<&Node, Fault>;
    /// Every scalar value at or below this node.
    fn texts(&self) -> Vec<String>;
    /// The value of `key`, which should be like `example`.
    fn read<T: FromStr>(&self, key: &str, example: &str) -> Result<Option<T>, Fault>;
}

impl Shaped for Node {
    fn map(&self, name: &str) -> Result<&Node, Fault> {
        if matches!(self.value, Value::Map(_)) || self.items().is_empty() {
            return Ok(self);
        }
        let fix = "write it as `key: value` lines, with a space after each colon";
        Err(self.fault(format!("{name} is not a set of keys"), fix))
    }

    fn section(&self, key: &str) -> Result<&Node, Fault> {
        static NONE: Node = Node { value: Value::Null, line: 1, last_line: 1 };
        self.get(key).unwrap_or(&NONE).map(&format!("`{key}`"))
    }

    fn texts(&self) -> Vec<String> {
        let below = self.children().flat_map(Self::texts);
        self.text().map(str::to_owned).into_iter().chain(below).collect()
    }

    fn read<T: FromStr>(&self, key: &str, example: &str) -> Result<Option<T>, Fault> {
        let Some(node) = self.get(key).filter(|node| node.value != Value::Text(String::new()))
        else {
            return Ok(None);
        };
        node.text().and_then(|text| text.parse().ok()).map(Some).ok_or_else(|| {
            let found = node.text().map_or("a list or a map".to_owned(), |t| format!("`{t}`"));
            node.fault(format!("`{key}` cannot be {found}"), format!("write {example}"))
        })
    }
}
