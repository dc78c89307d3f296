//! The fields of a JSON reply, each as its path and its type.

use std::collections::BTreeSet;

use serde_json::{Value, json};

pub fn fields(value: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut open = vec![(String::new(), value)];
    while let Some((path, value)) = open.pop() {
        let kind = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(items) => {
                open.extend(items.iter().map(|item| (format!("{path}[]"), item)));
                "array"
            }
            Value::Object(members) => {
                open.extend(members.iter().map(|(key, item)| (format!("{path}.{key}"), item)));
                "object"
            }
        };
        found.insert(format!("{path}: {kind}"));
    }
    found
}

/// What `then` had and `now` lacks. A field that was null may since have a value.
pub fn missing<'a>(
    then: &'a BTreeSet<String>,
    now: &'a BTreeSet<String>,
) -> impl Iterator<Item = &'a String> {
    then.difference(now).filter(|field| {
        !field.strip_suffix("null").is_some_and(|path| now.iter().any(|new| new.starts_with(path)))
    })
}

#[test]
fn a_field_may_be_added_or_filled_but_not_dropped_or_retyped() {
    let then = fields(&json!({"kept": [{"gone": 1}], "retyped": 1, "filled": null}));
    let now = fields(&json!({"kept": [{"new": 1}], "retyped": "1", "filled": "x"}));
    assert_eq!(Vec::from_iter(missing(&then, &now)), [".kept[].gone: number", ".retyped: number"]);
}
