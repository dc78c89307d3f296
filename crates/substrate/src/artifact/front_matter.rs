//! The YAML block that may open a Markdown file.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::PaperError;

/// The top-level keys, with every value as it was typed: `1.10` stays `1.10`, and `no` stays `no`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrontMatter(Vec<(String, Value)>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Value {
    Text(String),
    List(Vec<Value>),
    Map(FrontMatter),
}

/// The front matter, if there is any, and the body. An opening `---` with no keys is a rule.
pub fn split(text: &str) -> (Option<&str>, &str) {
    let Some(rest) = after_opening(text) else { return (None, text) };
    let (mut at, mut keys) = (0, false);
    for line in rest.split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "...") {
            if keys || rest[..at].trim().is_empty() {
                return (Some(&rest[..at]), &rest[at + line.len()..]);
            }
            break;
        }
        keys |= has_key(line);
        at += line.len();
    }
    (None, text)
}

/// A file's front matter and body. Broken front matter is an error, since it may say `draft`.
pub(super) fn read(text: &str) -> Result<(FrontMatter, &str), PaperError> {
    match split(text) {
        (Some(yaml), body) => Ok((FrontMatter::parse(yaml)?, body)),
        _ if after_opening(text).and_then(|rest| rest.lines().next()).is_some_and(has_key) => {
            Err(PaperError::Unclosed)
        }
        _ => Ok((FrontMatter::default(), text)),
    }
}

fn after_opening(text: &str) -> Option<&str> {
    let (first, rest) = text.trim_start_matches('\u{feff}').trim_start().split_once('\n')?;
    (first.trim_end() == "---").then_some(rest)
}

fn has_key(line: &str) -> bool {
    line.trim_start().split_once(':').is_some_and(|(key, rest)| {
        let key = key.trim_end().trim_matches(['"', '\'']);
        let plain = key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        plain && !key.is_empty() && !rest.starts_with("//")
    })
}

impl FrontMatter {
    /// Parses what [`split`] found. Line numbers count the opening `---`.
    pub fn parse(yaml: &str) -> Result<Self, PaperError> {
        const DEEPEST: usize = 64;
        let broken = |line: usize, cause: String| PaperError::Yaml { line: line + 1, cause };
        let mut open: Vec<Vec<Value>> = vec![Vec::new()];
        let mut anchors = HashMap::new();
        for step in Parser::new_from_str(yaml) {
            let (event, span) =
                step.map_err(|error| broken(error.marker().line(), error.info()))?;
            let value = match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    let null = matches!(style, ScalarStyle::Plain { .. })
                        && matches!(&*value, "~" | "null");
                    let text = if null { String::new() } else { value.into_owned() };
                    // Only short scalars can be aliased, so aliases cannot multiply the input.
                    if anchor_id > 0 && text.len() <= 256 {
                        anchors.insert(anchor_id, text.clone());
                    }
                    Value::Text(text)
                }
                Event::Alias { anchor_id, .. } => {
                    Value::Text(anchors.get(&anchor_id).cloned().unwrap_or_default())
                }
                Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                    open.push(Vec::new());
                    if open.len() > DEEPEST {
                        return Err(broken(span.start.line(), "it is nested too deeply".into()));
                    }
                    continue;
                }
                Event::SequenceEnd { .. } => Value::List(open.pop().unwrap_or_default()),
                Event::MappingEnd { .. } => Value::Map(pairs(open.pop().unwrap_or_default())),
                _ => continue,
            };
            if let Some(parent) = open.last_mut() {
                parent.push(value);
            }
        }
        match open.pop().and_then(|document| document.into_iter().next()) {
            Some(Value::Map(keys)) => Ok(keys),
            Some(Value::Text(text)) if text.is_empty() => Ok(Self::default()),
            None => Ok(Self::default()),
            Some(_) => Err(broken(1, "it is not a list of `key: value` lines".into())),
        }
    }

    /// The value of a key, in any letter case, on one line. An empty value counts as none.
    pub fn text(&self, key: &str) -> Option<String> {
        self.values(key).find_map(|value| match value {
            Value::Text(text) => line_of(text),
            _ => None,
        })
    }

    /// The items under a key. A lone value is a list of one, and a map stands for its `name`.
    pub fn list(&self, key: &str) -> Vec<String> {
        let items = self.values(key).flat_map(|value| match value {
            Value::List(items) => items.as_slice(),
            lone => std::slice::from_ref(lone),
        });
        let name = |item: &Value| match item {
            Value::Text(text) => line_of(text),
            Value::Map(keys) => keys.text("name"),
            Value::List(_) => None,
        };
        items.filter_map(name).collect()
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &Value> {
        let named = self.0.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(key));
        named.map(|(_, value)| value)
    }
}

fn pairs(values: Vec<Value>) -> FrontMatter {
    let mut values = values.into_iter();
    let mut pairs = Vec::new();
    while let (Some(key), Some(value)) = (values.next(), values.next()) {
        if let Value::Text(key) = key {
            pairs.push((key, value));
        }
    }
    FrontMatter(pairs)
}

fn line_of(value: &str) -> Option<String> {
    let words: Vec<_> = crate::text::without_curly_quotes(value).split_whitespace().collect();
    (!words.is_empty()).then(|| words.join(" "))
}
