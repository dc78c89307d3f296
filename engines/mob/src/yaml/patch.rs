//! Changing a YAML file by splicing its text, so that comments, order and unknown keys stay.

use std::ops::Range;

use serde_json::Value as Json;
use substrate::text::yaml_scalar;

use super::{Fault, Node, Value, parse};

/// Applies `change`: an object sets its keys (or, on a list, the items it numbers), an array adds
/// its items, and anything else replaces. The result is parsed again and must hold just that.
pub fn patch(text: &str, change: &Json) -> Result<String, Fault> {
    let root = parse(text)?;
    let mut patched = String::new();
    if root.is_null() {
        patched = format!("{}{}\n", text.trim_end(), block(change, 0)).trim_start().to_owned();
    } else {
        let mut splices = Splices { text, list: Vec::new() };
        splices.visit(&root, change, 0, root.flow);
        splices.list.sort_by_key(|(range, _)| range.start);
        let mut at = 0;
        for (range, new) in &splices.list {
            patched += text.get(at..range.start).unwrap_or_default();
            patched += new;
            at = range.end;
        }
        patched += text.get(at..).unwrap_or_default();
    }
    if parse(&patched).is_ok_and(|new| data(&new) == merged(data(&root), change)) {
        return Ok(patched);
    }
    let same = text.lines().zip(patched.lines()).take_while(|(old, new)| old == new).count();
    Err(Fault::new(
        same + 1,
        "this value cannot be changed without changing another",
        "write it as plain `key: value` lines, with no anchor or alias",
    ))
}

struct Splices<'a> {
    text: &'a str,
    list: Vec<(Range<usize>, String)>,
}

impl Splices<'_> {
    /// `indent` is where the children of `node` would go if it has none yet.
    fn visit(&mut self, node: &Node, change: &Json, indent: usize, in_flow: bool) {
        match (&node.value, change) {
            (Value::Map(pairs), Json::Object(keys)) if !pairs.is_empty() => {
                let mut new = serde_json::Map::new();
                for (key, change) in keys {
                    match node.pair(key) {
                        Some((key, value)) => self.visit(value, change, key.column + 2, node.flow),
                        None => drop(new.insert(key.clone(), change.clone())),
                    }
                }
                self.extend(node, &Json::Object(new), pairs[0].0.column);
            }
            (Value::List(items), Json::Array(_)) if !items.is_empty() => {
                let before = self.text.get(..items[0].span.start).unwrap_or_default();
                let dash = before.lines().rev().find(|line| line.trim_start().starts_with('-'));
                self.extend(node, change, dash.and_then(|line| line.find('-')).unwrap_or(indent));
            }
            (Value::List(items), Json::Object(numbered)) if !items.is_empty() => {
                for (number, change) in numbered {
                    if let Some(item) = number.parse().ok().and_then(|n: usize| items.get(n)) {
                        self.visit(item, change, indent + 2, node.flow);
                    }
                }
            }
            _ if data(node) == merged(Json::Null, change) => {}
            _ if in_flow || is_inline(change) => {
                let gap = if node.span.is_empty() { " " } else { "" };
                self.list.push((node.span.clone(), format!("{gap}{}", flow(change))));
            }
            _ => {
                let before = self.text.get(..node.span.start).unwrap_or_default();
                self.list.push((before.trim_end_matches(' ').len()..node.span.end, String::new()));
                self.after_line(node.span.end, block(change, indent));
            }
        }
    }

    /// Adds keys or items to a collection that has some.
    fn extend(&mut self, node: &Node, more: &Json, indent: usize) {
        let (written, at) = (flow(more), node.last_end().unwrap_or(node.span.end));
        match &written[1..written.len() - 1] {
            "" => {}
            inside if node.flow => self.list.push((at..at, format!(", {inside}"))),
            _ => self.after_line(at, block(more, indent)),
        }
    }

    fn after_line(&mut self, at: usize, lines: String) {
        let rest = self.text.get(at..).unwrap_or_default();
        let end = at + rest.find('\n').unwrap_or(rest.len());
        self.list.push((end..end, lines));
    }
}

fn is_inline(value: &Json) -> bool {
    match value {
        Json::Object(keys) => keys.is_empty(),
        Json::Array(items) => !items.iter().any(Json::is_object),
        _ => true,
    }
}

/// Each line begins with its line break.
fn block(value: &Json, indent: usize) -> String {
    let margin = format!("\n{}", " ".repeat(indent));
    let inner = |value: &Json| match is_inline(value) {
        true => format!(" {}", flow(value)),
        false => block(value, indent + 2),
    };
    match value {
        Json::Object(keys) => keys
            .iter()
            .map(|(key, value)| format!("{margin}{}:{}", yaml_scalar(key), inner(value)))
            .collect(),
        Json::Array(items) => {
            items.iter().map(|item| format!("{margin}- {}", inner(item).trim_start())).collect()
        }
        _ => format!("{margin}{}", flow(value)),
    }
}

fn flow(value: &Json) -> String {
    match value {
        Json::Object(keys) => {
            let pairs =
                keys.iter().map(|(key, value)| format!("{}: {}", yaml_scalar(key), flow(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        Json::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Json::String(text) => yaml_scalar(text),
        other => other.to_string(),
    }
}

/// What a node says, with every scalar as text and every key in lower case.
fn data(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(data).collect(),
        Value::Map(pairs) => {
            let name = |key: &Node| key.text().unwrap_or_default().to_ascii_lowercase();
            pairs.iter().map(|(key, value)| (name(key), data(value))).collect()
        }
    }
}

fn merged(old: Json, change: &Json) -> Json {
    match (old, change) {
        (Json::Array(mut items), Json::Object(numbered)) if !items.is_empty() => {
            for (number, change) in numbered {
                if let Some(item) = number.parse().ok().and_then(|n: usize| items.get_mut(n)) {
                    *item = merged(item.take(), change);
                }
            }
            items.into()
        }
        (old, Json::Object(changes)) => {
            let mut keys = if let Json::Object(keys) = old { keys } else { Default::default() };
            for (key, change) in changes {
                let value = keys.entry(key.to_ascii_lowercase()).or_insert(Json::Null);
                *value = merged(value.take(), change);
            }
            keys.into()
        }
        (old, Json::Array(more)) => {
            let items = if let Json::Array(items) = old { items } else { Vec::new() };
            items.into_iter().chain(more.iter().map(|item| merged(Json::Null, item))).collect()
        }
        (_, Json::Null | Json::String(_)) => change.clone(),
        (_, other) => other.to_string().into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_changed_values_move() {
        for (before, change, after) in [
            ("# top\nA: 1  # one\nz: é\n", json!({"a": 2}), "# top\nA: 2  # one\nz: é\n"),
            ("a: # none\nb:\n", json!({"a": 1, "b": 2}), "a: 1 # none\nb: 2\n"),
            ("p: {a: 1} # x", json!({"p": {"a": null, "b": "2a"}}), "p: {a: null, b: \"2a\"} # x"),
            (
                "p:\n    a: 1 # x\n# y\nq: 2\n",
                json!({"p": {"b": 2}}),
                "p:\n    a: 1 # x\n    b: 2\n# y\nq: 2\n",
            ),
            ("r: [] # x\n", json!({"r": [{"a": 1, "b": ["c"]}]}), "r: # x\n  - a: 1\n    b: [c]\n"),
            (
                "r:\n- a: |\n    t\n\nz: 1\n",
                json!({"r": [{"a": "no"}]}),
                "r:\n- a: |\n    t\n- a: \"no\"\n\nz: 1\n",
            ),
            (
                "r:\n  - a: 1\n  - {a: 2}\n",
                json!({"r": {"0": {"b": 3}, "1": {"b": 4}}}),
                "r:\n  - a: 1\n    b: 3\n  - {a: 2, b: 4}\n",
            ),
            ("# only\n", json!({"a": {"b": 1}}), "# only\na:\n  b: 1\n"),
            ("a:\n  b:", json!({"a": {"b": {"c": 1}}, "d": 2}), "a:\n  b:\n    c: 1\nd: 2"),
            ("a: 'x' # q\nb: ~\n", json!({"a": "z", "b": null}), "a: z # q\nb: ~\n"),
        ] {
            assert_eq!(patch(before, &change).as_deref(), Ok(after), "{before}");
        }
    }

    #[test]
    fn a_change_that_would_spread_through_an_alias_is_refused() {
        assert_eq!(patch("x: 0\na: &v 1\nb: *v\n", &json!({"a": 2})).unwrap_err().line, 2);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn any_text_stays_text(value in "(?s).{0,24}|[a-z :#'\"\n,{}-]{0,12}") {
            for before in ["r: [a]\n", "r:\n  - a\n"] {
                let after = patch(before, &json!({"r": [{"k": value}]})).unwrap();
                assert_eq!(data(&parse(&after).unwrap()), json!({"r": ["a", {"k": value}]}));
            }
        }
    }
}
