//! Changing a YAML file so that its comments, order and unknown keys stay.

use serde_json::{Value as Json, json};
use substrate::text::{
    yaml::{Fault, Node, Value, parse, with_plain_spaces},
    yaml_scalar,
};
use yaml_edit::{Document, YamlFile, YamlNode};

/// One change, at a JSON pointer such as `/rows/0/id`. Keys match in any letter case, and the maps
/// on the way are made if they are missing.
#[derive(Debug, Clone)]
pub enum Edit {
    /// Gives a key or an item this value.
    Set(String, Json),
    /// Adds an item to the end of a list.
    Push(String, Json),
}

/// The text after each edit in turn. It is read again, and must differ in nothing else.
pub fn edit(text: &str, edits: &[Edit]) -> Result<String, Fault> {
    let mut wanted = data(&parse(text)?);
    let mut edited = with_plain_spaces(text, 0)?;
    for edit in edits {
        let (Edit::Set(pointer, _) | Edit::Push(pointer, _)) = edit;
        let unescaped = |step: &str| step.replace("~1", "/").replace("~0", "~");
        let path: Vec<_> = pointer.split('/').skip(1).map(unescaped).collect();
        let slot = path.iter().try_fold(&mut wanted, |value, step| below(value, step));
        let changed = slot.and_then(|slot| {
            let old = slot.take();
            *slot = match edit {
                Edit::Set(_, value) => data(&value.into()),
                Edit::Push(_, value) => old
                    .as_array()
                    .into_iter()
                    .flatten()
                    .cloned()
                    .chain([data(&value.into())])
                    .collect(),
            };
            if *slot == old && !old.is_null() {
                Some(edited.clone())
            } else {
                apply(&edited, &path, edit)
            }
        });
        edited = changed.ok_or_else(|| refusal(text, &edited))?;
    }
    if parse(&edited).is_ok_and(|root| data(&root) == wanted) {
        return Ok(edited);
    }
    Err(refusal(text, &edited))
}

fn refusal(before: &str, after: &str) -> Fault {
    let same = before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count();
    Fault::new(
        if before == after { 1 } else { same + 1 },
        "a value cannot be changed without changing another",
        "write it as plain `key: value` lines, with no anchor or alias",
    )
}

fn below<'a>(value: &'a mut Json, step: &str) -> Option<&'a mut Json> {
    if value.as_array().is_some_and(|items| !items.is_empty()) {
        return value.get_mut(step.parse::<usize>().ok()?);
    }
    if !value.is_object() {
        *value = json!({});
    }
    Some(&mut value[step.to_ascii_lowercase()])
}

/// What a node says, with every scalar as text and every key in lower case.
fn data(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(data).collect(),
        Value::Map(_) => {
            node.entries().map(|(k, _, v)| (k.to_ascii_lowercase(), data(v))).collect()
        }
    }
}

fn apply(text: &str, path: &[String], edit: &Edit) -> Option<String> {
    let value = match edit {
        Edit::Set(_, value) => value.clone(),
        Edit::Push(_, value) => json!([value]),
    };
    // What stands at step `from`, where there is nothing yet to keep.
    let fresh = |from: usize| {
        path[from..].iter().rev().fold(value.clone(), |value, key| json!({ key: value }))
    };
    let file: YamlFile = text.parse().ok()?;
    let Some(root) = file.document().and_then(|document| document.as_mapping()) else {
        return Some(format!("{}\n{}\n", text.trim_end(), written(&fresh(0))).trim_start().into());
    };
    let mut node = YamlNode::Mapping(root);
    for (at, step) in path.iter().enumerate() {
        let key = node.as_mapping().and_then(|map| {
            let mut keys = map.keys().filter_map(|key| Some(key.as_scalar()?.as_string()));
            keys.find(|key| key.eq_ignore_ascii_case(step))
        });
        let child = match &key {
            Some(key) => node.get(key),
            None => step.parse().ok().and_then(|index| node.get_item(index)),
        };
        let is_replaced = at + 1 == path.len() && matches!(edit, Edit::Set(..));
        match (child, &node) {
            (Some(child), _) if has_children(&child) && !is_replaced => node = child,
            (_, YamlNode::Mapping(map)) => {
                map.set(key.as_ref().unwrap_or(step), syntax(&fresh(at + 1))?);
                return Some(file.to_string());
            }
            _ => {
                node.as_sequence()?.set(step.parse().ok()?, syntax(&fresh(at + 1))?);
                return Some(file.to_string());
            }
        }
    }
    let Edit::Push(_, value) = edit else { return None };
    node.as_sequence()?.push(syntax(value)?);
    Some(file.to_string())
}

fn has_children(node: &YamlNode) -> bool {
    node.as_mapping().is_some_and(|map| !map.is_empty())
        || node.as_sequence().is_some_and(|list| !list.is_empty())
}

fn syntax(value: &Json) -> Option<Document> {
    written(value).parse().ok()
}

/// Maps as lines, and lists of scalars in brackets.
fn written(value: &Json) -> String {
    let is_block = |value: &Json| match value {
        Json::Object(keys) => !keys.is_empty(),
        other => other.as_array().is_some_and(|items| items.iter().any(Json::is_object)),
    };
    let indented = |value| written(value).replace('\n', "\n  ");
    let pair = |(key, value): (&String, _)| {
        let gap = if is_block(value) { "\n  " } else { " " };
        format!("{}:{gap}{}", yaml_scalar(key), indented(value))
    };
    match value {
        Json::Object(keys) if is_block(value) => {
            keys.iter().map(pair).collect::<Vec<_>>().join("\n")
        }
        Json::Array(items) if is_block(value) => {
            items.iter().map(|item| format!("- {}", indented(item))).collect::<Vec<_>>().join("\n")
        }
        Json::Array(items) => {
            format!("[{}]", items.iter().map(written).collect::<Vec<_>>().join(", "))
        }
        Json::String(text) => yaml_scalar(text),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(pointer: &str, value: Json) -> Edit {
        Edit::Set(pointer.to_owned(), value)
    }

    fn push(pointer: &str, value: Json) -> Edit {
        Edit::Push(pointer.to_owned(), value)
    }

    #[test]
    fn only_the_changed_values_move() {
        let cases = [
            ("# top\nA: 1  # one\nz: é\n", vec![set("/a", json!(2))]),
            ("a: # none\nb:\n", vec![set("/a", json!(1)), set("/b", json!(2))]),
            ("p: {a: 1} # x", vec![set("/p/a", Json::Null), set("/p/b", json!("2a"))]),
            ("p:\n    a: 1 # x\n# y\nq: 2\n", vec![set("/p/b", json!(2))]),
            ("r: [] # x\n", vec![push("/r", json!({"a": 1, "b": ["c"]}))]),
            ("r:\n- a: |\n    t\n\nz: 1\n", vec![push("/r", json!({"a": "no"}))]),
            ("r:\n  - a: 1\n  - {a: 2}\n", vec![set("/r/0/b", json!(3)), set("/r/1/b", json!(4))]),
            ("# only\n", vec![set("/a/b", json!(1))]),
            ("a:\n  b:", vec![set("/a/b/c~1d", json!(1)), set("/e", json!(2))]),
            ("a: 'x' # q\nb: ~\n", vec![set("/a", json!("z")), set("/b", Json::Null)]),
            (
                "e: {} # x\nz: 1\n",
                vec![set("/e/i", json!({"n": ["I"]})), set("/e/j", json!({"n": 1}))],
            ),
        ];
        let shown = cases.map(|(before, edits)| edit(before, &edits).unwrap());
        insta::assert_snapshot!(shown.join("\n=====\n"));
    }

    #[test]
    fn a_change_that_would_spread_through_an_alias_is_refused() {
        assert_eq!(edit("x: 0\na: &v 1\nb: *v\n", &[set("/a", json!(2))]).unwrap_err().line, 2);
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
                let after = edit(before, &[push("/r", json!({"k": value}))]).unwrap();
                assert_eq!(data(&parse(&after).unwrap()), json!({"r": ["a", {"k": value}]}));
            }
        }
    }
}
