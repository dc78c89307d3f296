//! YAML as a tree whose every value knows its line.

use serde_saphyr::granit_parser::{Event, Parser};
use substrate::text::{one_line, without_curly_quotes};

#[derive(Debug)]
pub struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Text(String),
    List(Vec<Node>),
    /// Keys and values in turn.
    Map(Vec<Node>),
}

/// `offset` is the number of lines above the YAML. The error is a line and a cause.
pub fn parse(yaml: &str, offset: usize) -> Result<Node, (usize, String)> {
    const DEEPEST: usize = 16;
    let mut open: Vec<(usize, Vec<Node>)> = vec![(offset + 1, Vec::new())];
    for step in Parser::new_from_str(yaml) {
        let (event, span) = step.map_err(|error| (error.marker().line() + offset, error.info()))?;
        let line = span.start.line() + offset;
        let node = match event {
            Event::Scalar { value, .. } => Node { line, value: Value::Text(scalar(&value)) },
            Event::Alias { .. } => return Err((line, "a value cannot start with `*`".to_owned())),
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                open.push((line, Vec::new()));
                if open.len() > DEEPEST {
                    return Err((line, "it is nested too deeply".to_owned()));
                }
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let (line, items) = open.pop().unwrap_or_default();
                let is_list = matches!(event, Event::SequenceEnd { .. });
                Node { line, value: if is_list { Value::List(items) } else { Value::Map(items) } }
            }
            _ => continue,
        };
        if let Some((_, parent)) = open.last_mut() {
            parent.push(node);
        }
    }
    let root = open.pop().and_then(|(_, documents)| documents.into_iter().next());
    Ok(root.unwrap_or(Node { line: offset + 1, value: Value::Map(Vec::new()) }))
}

fn scalar(typed: &str) -> String {
    if matches!(typed.trim(), "~" | "null") {
        String::new()
    } else {
        one_line(without_curly_quotes(typed))
    }
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text.as_str()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    /// The items of a list. A lone value is a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            Value::Text(text) if text.is_empty() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Each key, in lower case, with its line and its value.
    pub fn entries(&self) -> Vec<(String, usize, &Self)> {
        let Value::Map(items) = &self.value else { return Vec::new() };
        let key = |node: &Self| node.text().unwrap_or_default().to_lowercase();
        items.chunks_exact(2).map(|pair| (key(&pair[0]), pair[0].line, &pair[1])).collect()
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().into_iter().find(|(name, ..)| name == key).map(|(.., value)| value)
    }
}
